package gateway

import (
	"math"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/framebuffer"
)

const (
	// layerGate marks the records of what the gateway does by its own rules, not by policy.
	layerGate      = "gate"
	reasonDropped  = "dropped, since it came straight after a refused action"
	reasonHeld     = "dropped, since an earlier action was waiting for a person"
	reasonStopped  = "dropped, since an operator had stopped the agent"
	reasonShutdown = "dropped, since the gateway was shutting down"

	reasonDisconnected = "the desktop was not connected"
	reasonRelative     = "the VM's pointer is relative, so a click could land anywhere; give it a tablet device"
	reasonRecovering   = "the gateway or the desktop has restarted; take a new screenshot first"

	// bannerTime covers the pause that agents make before their next screenshot.
	bannerTime = 15 * time.Second
	// untilHidden is for a banner that tells of a lasting state.
	untilHidden time.Duration = math.MaxInt64
)

// refusal is the judgement of an action that was never resolved.
func refusal(deed action.Action, reason string) judgement {
	judged := judgement{deed: deed, verdict: action.Verdict{Decision: action.Deny, Reason: reason, Layer: layerGate}}
	switch reason {
	case reasonDropped, reasonHeld, reasonStopped, reasonShutdown:
		judged.outcome = action.Dropped
	case reasonDisconnected, reasonRelative, errNoKey.Error():
		judged.fault = true
	case reasonRecovering:
		judged.verdict.Rule = "recovering"
	}
	return judged
}

// refuse records the refusal of an action that was never resolved.
func (p *pipeline) refuse(deed action.Action, reason string) {
	judged := refusal(deed, reason)
	if reason == reasonHeld && p.holding.absorbs(deed) {
		if step := p.event.step; step != nil {
			step.call.note(p.holding.pending)
		}
		return
	}
	if reason == reasonHeld || reason == reasonStopped {
		p.cutAt = time.Now()
	}
	p.record(judged)
}

// retract corrects the last record, whose input turned out not to have arrived.
func (p *pipeline) retract(reason string) {
	entry, err := p.journal.retract(reason)
	if err != nil {
		p.config.Log.Error().Err(err).Msg("cannot write the action log")
	}
	if step := p.event.step; step != nil {
		step.call.note(entry)
	}
	p.stopChain(entry)
}

// stopChain tells the agent of a refusal, and drops what it planned to do next.
func (p *pipeline) stopChain(refused action.Record) {
	if refused.Outcome == action.Dropped || p.holding != nil {
		return
	}
	p.config.Log.Debug().Msg(refused.Summary())
	if !p.config.Report {
		p.refusedAt, p.lastRefusal = time.Now(), time.Now()
		if p.agentHasControl() {
			p.tell("rfbgate "+refused.Summary(), bannerTime)
		}
	}
	p.typing.forgetFocus()
	p.cancelButton("an action was refused while it was held")
}

// tell shows the banner for a time.
func (p *pipeline) tell(text string, lasting time.Duration) {
	if !p.config.NoBanner {
		p.banner.show(text, lasting)
	}
}

// banner tells a plain RFB agent why nothing happened. It goes at the next relayed action.
type banner struct {
	screen *framebuffer.Screen
	expiry *time.Timer
}

func (b *banner) show(text string, lasting time.Duration) {
	b.hide()
	b.screen.ShowBanner(text)
	b.expiry = time.AfterFunc(lasting, b.screen.HideBanner)
}

func (b *banner) hide() {
	if b.expiry != nil {
		b.expiry.Stop()
		b.expiry = nil
		b.screen.HideBanner()
	}
}
