package gateway

import (
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/framebuffer"
)

const (
	// layerGate marks the records of what the gateway does by its own rules, not by policy.
	layerGate     = "gate"
	reasonDropped = "dropped, since it came straight after a refused action"
	// bannerTime covers the pause that agents make before their next screenshot.
	bannerTime = 15 * time.Second
)

// refuse records the refusal of an action that was never resolved.
func (p *pipeline) refuse(deed action.Action, reason string) {
	p.record(judgement{deed: deed, verdict: action.Verdict{Decision: action.Deny, Reason: reason, Layer: layerGate}})
}

// retract corrects the last record, whose input turned out not to have arrived.
func (p *pipeline) retract(reason string) {
	entry, err := p.journal.retract(reason)
	if err != nil {
		p.config.Log.Error().Err(err).Msg("cannot write the action log")
	}
	p.stopChain(entry)
}

// stopChain tells the agent of a refusal, and drops what it planned to do next.
func (p *pipeline) stopChain(refused action.Record) {
	if refused.Reason == reasonDropped {
		return
	}
	p.config.Log.Debug().Msg(refused.Summary())
	if !p.config.Report {
		p.refusedAt = time.Now()
		if !p.config.NoBanner {
			p.banner.show("rfbgate " + refused.Summary())
		}
	}
	p.typing.forgetFocus()
	p.cancelButton("an action was refused while it was held")
}

// banner tells a plain RFB agent why nothing happened. It goes at the next relayed action.
type banner struct {
	screen *framebuffer.Screen
	expiry *time.Timer
}

func (b *banner) show(text string) {
	b.hide()
	b.screen.ShowBanner(text)
	b.expiry = time.AfterFunc(bannerTime, b.screen.HideBanner)
}

func (b *banner) hide() {
	if b.expiry != nil {
		b.expiry.Stop()
		b.expiry = nil
		b.screen.HideBanner()
	}
}
