package gateway

// A browser's requests are judged beside the pipeline, since a page goes on loading whatever the agent does.

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// causeTime is how long after an action a request is put down to it.
	causeTime = 10 * time.Second
	// burstTime is how long an approval goes on covering requests, once it has covered one.
	burstTime = 2 * time.Second
)

// browserState is what the check of requests knows of the agent's input.
type browserState struct {
	// cause is the last action in a browser, and press the last there that could speak for its request.
	cause, press atomic.Pointer[cause]
	// suspendedUntil is in Unix nanoseconds.
	suspendedUntil atomic.Int64
	debugPorts     atomic.Pointer[[]int]
	// asking is held while a person is being asked about a request, so that a page cannot flood them.
	asking sync.Mutex
}

type cause struct {
	id     string
	target action.Target
	risk   action.Risk
	by     action.Decider
	order  *order
	// until is in Unix nanoseconds.
	until atomic.Int64
}

func (c *cause) current(g *Gateway) *cause {
	if c == nil || time.Now().UnixNano() > c.until.Load() || c.order != g.control.Load() {
		return nil
	}
	return c
}

// told is a banner's text.
type told string

// noteCause is called before the input, whose request can be quicker than the next line.
func (p *pipeline) noteCause(judged judgement, actionID string) {
	if !judged.target.Is(action.RequestsHeld) {
		return
	}
	lasting := func(duration time.Duration) *cause {
		next := &cause{
			id: actionID, target: judged.target, risk: judged.risk, order: p.order,
			by: action.Decider{Name: action.Names(judged.by), Via: action.ViaEarlier, Ref: actionID},
		}
		next.until.Store(time.Now().Add(p.stretch(duration)).UnixNano())
		return next
	}
	p.browser.cause.Store(lasting(causeTime))
	if judged.deed.Kind != action.Type && (judged.outcome == action.Relayed || judged.risk.Tier() >= action.TierCommitment || judged.risk.Operation == action.OpTrash) {
		p.browser.press.Store(lasting(clearanceTime))
	}
}

// SuspendRequestCheck lets a browser's requests pass unjudged until a time. The zero time ends that.
func (g *Gateway) SuspendRequestCheck(until time.Time) {
	g.browser.suspendedUntil.Store(max(0, until.UnixMilli()) * int64(time.Millisecond))
}

// RequestCheckSuspended returns the end of the suspension, or the zero time.
func (g *Gateway) RequestCheckSuspended() time.Time {
	if until := time.Unix(0, g.browser.suspendedUntil.Load()); time.Now().Before(until) {
		return until
	}
	return time.Time{}
}

// AdmitHeld decides a request that a browser holds, logs it, and reports whether it may leave. It may wait for a person.
func (g *Gateway) AdmitHeld(ctx context.Context, role string, request action.Request) bool {
	inForce := g.policy.Load()
	if !inForce.ChecksRequests() || !g.RequestCheckSuspended().IsZero() {
		return true
	}
	caused, press := g.browser.cause.Load().current(g), g.browser.press.Load().current(g)
	var pressed *action.Risk
	if press != nil {
		pressed = &press.risk
	}
	held := inForce.DecideHeld(role, request, time.Now(), pressed)
	// A page has hundreds of these, and none says anything about the agent.
	if held.Verdict.Decision.Allows() && !request.Writes() && (request.Type == action.Asset || request.Type == action.OtherRequest) {
		return true
	}
	entry := g.requestEntry(role, request, inForce)
	entry.Risk, entry.Tier, entry.RequestType, entry.Redirect = held.Risk, held.Risk.Tier(), request.Type, request.Redirect
	if held.Covered {
		caused = press
		press.until.Store(min(press.until.Load(), time.Now().Add(g.stretch(burstTime)).UnixNano()))
	}
	if caused != nil {
		entry.After, entry.Target.App, entry.Target.PageURL = caused.id, caused.target.App, caused.target.PageURL
	}
	var covered *action.Decider
	if held.Covered {
		covered = &press.by
	}
	if !g.waive(&entry, held.Verdict, covered) && caused != nil && held.Verdict.Decision != action.Deny && g.config.Approver != nil {
		g.askAboutRequest(ctx, &entry, caused)
	}
	if request.Late && !entry.Relayed {
		entry.Reason += "; the browser was started with it, so it may have left before it was cut short"
	}
	entry = g.logRequest(entry)
	if !entry.Relayed && caused != nil && (request.Writes() || request.Type == action.Navigation) {
		g.tellLater("rfbgate " + entry.Summary())
	}
	return entry.Relayed
}

func (g *Gateway) tellLater(text string) {
	select {
	case g.queue <- event{message: told(text)}:
	default:
	}
}

func (g *Gateway) askAboutRequest(ctx context.Context, entry *action.Record, caused *cause) {
	if !g.browser.asking.TryLock() {
		entry.Reason += "; another request is waiting for a person"
		return
	}
	defer g.browser.asking.Unlock()
	pending := *entry
	pending.Outcome, pending.DecidedBy = action.Pending, nil
	pending.Reason += "; it follows a press on '" + action.Plain(caused.target.Name, 80) + "'"
	if pending = blotted(g, pending); g.config.Recorder.Append(pending) != nil {
		return
	}
	g.tellLater("rfbgate is " + pending.Summary())
	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	go func() {
		defer withdraw()
		select {
		case <-caused.order.replaced:
		case <-ctx.Done():
		}
	}()
	// Only the pipeline knows whether a secret is in sight, so nothing is legible.
	shot := Picture{frame: g.screen.Still(), veiled: true, sharp: caused.target.Bounds.Rectangle()}
	answer := g.config.Approver.Ask(ctx, action.Question{Record: pending, Picture: shot.Image()})
	entry.Time, entry.Outcome, entry.DecidedBy = time.Now(), answer.Outcome, answer.By
	switch {
	case answer.Outcome == action.Approved && len(answer.By) > 0 && ctx.Err() == nil:
		entry.Relayed, entry.Outcome, entry.Reason = true, action.Relayed, entry.Reason+"; approved by "+action.Names(answer.By)
		g.tellLater("")
	case answer.Outcome == action.Denied:
		entry.Reason += withReason("; denied by "+action.Names(answer.By), answer.Reason)
	default:
		entry.Reason, entry.DecidedBy = entry.Reason+"; nobody approved", []action.Decider{{Via: action.ViaGateway}}
		if answer.Outcome != action.TimedOut {
			entry.Outcome = action.Lapsed
		}
	}
}
