package gateway

// An action passes through these stages, one action at a time:
//
//  1. Hold: a viewer puts each message in the queue, and run takes it out.
//     An API call puts each of its steps there (step.go).
//     pointer.go and keyboard.go find the actions among the messages.
//  2. Resolve: the guest, or OCR, says what the action would hit (resolve.go).
//  3. Classify and decide, for each thing that it might hit (judge.go).
//     If policy asks for a person, the action waits here (approval.go).
//  4. Record: the journal stores the decision and, if it allows, gives a permit.
//  5. Relay: the door writes the input upstream against that permit.
//  6. Verify: what it did is watched (watch.go), and a postcondition awaited (verify.go).
//
// perform is stages 2 to 5.

import (
	"context"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/rfb"
)

const (
	// chainPause is the silence that shows an agent has had the chance to notice a refusal.
	chainPause = 500 * time.Millisecond
	// lull is the silence after which work is done that the next action need not wait for.
	lull = 100 * time.Millisecond
	// maxAttempts bounds how often an action is judged afresh because the desktop changed meanwhile.
	maxAttempts = 4
	// graceTime is how long a shutdown goes on with the input that has arrived.
	graceTime = 2 * time.Second
)

// event is a place in the queue.
type event struct {
	message any
	from    *viewer
	at      time.Time
	// upstream is the connection at the time of arrival. Input never goes to a later one.
	upstream *rfb.ClientConn
	// order is who had the desktop then. Input never outlasts that.
	order *order
	// step is set if the input is part of an API call.
	step *step
}

// The messages that come from no agent.
type (
	reconnected struct{}
	opened      struct{}
	departed    struct{}
)

// pipeline is the state of the desktop's input, whichever connections it came
// by. One goroutine owns all of it.
type pipeline struct {
	*Gateway
	// ctx is not cancelled at shutdown, since the last releases must still be resolved.
	ctx context.Context
	// closing is closed at shutdown.
	closing <-chan struct{}
	// deadline, once set, is when the last input may be relayed.
	deadline time.Time
	door     door
	camera   camera
	journal  journal
	banner   banner
	sight    sight

	// event is the input in hand, and lastInput the time at which the one before arrived.
	event     event
	lastInput time.Time
	// peeked has left the queue and is handled next.
	peeked *event
	// refusedAt is set while RFB input is being dropped behind a refusal. An API call is dropped if it began before lastRefusal.
	refusedAt, lastRefusal time.Time

	// watched is the last relayed action, and navigating the last that may still lead to a page.
	watched, navigating *watch
	watching            sync.WaitGroup
	owed                *owedCheck
	secret              secretState
	machine             machineState

	// order is the last change of control that was obeyed, and operator the state of a takeover.
	order    *order
	operator operatorState
	// holding is set while a person is being asked, and waits counts such waits.
	holding *hold
	waits   uint64
	// cutAt is when input was last dropped for such a wait, or for a stop.
	cutAt time.Time
	// approved is the last commitment that somebody let through, until the agent does something else.
	approved *approvedAction
	stray    strayTyping
	// permitInHand is set while an action that has used a permit is judged again.
	permitInHand bool

	// adopted is set once the pointer's state on this connection is known.
	adopted   bool
	pointer   pointerState
	keyboard  action.Keyboard
	typing    typingState
	terminals map[string]*terminalInput
	// cutText is an agent's clipboard text that the desktop does not have yet.
	cutText     *string
	cutTextLost bool
	// uncopied is an API call's clipboard text that the VNC server cannot carry.
	uncopied *string
	// pasting is set while the action in hand is a paste.
	pasting  *pasting
	pastedAt time.Time
	// lagging is relayed input that the guest has not yet been seen to take in.
	lagging *laggingInput
}

func newPipeline(g *Gateway) *pipeline {
	return &pipeline{
		Gateway: g, journal: journal{recorder: g.config.Recorder}, banner: banner{screen: g.screen},
		terminals: map[string]*terminalInput{}, camera: camera{screen: g.screen, album: g.config.Album, timer: time.NewTimer(0)},
		door: door{control: &g.control},
	}
}

// run is stage 1.
func (p *pipeline) run(ctx context.Context) {
	p.ctx, p.closing = context.WithoutCancel(ctx), ctx.Done()
	quiet, abandoned := time.NewTimer(lull), time.NewTimer(p.config.HoldTimeout)
	take := func(next event) {
		p.obey()
		if p.handle(next) {
			quiet.Reset(lull)
			abandoned.Reset(p.config.HoldTimeout)
		}
	}
	for ctx.Err() == nil {
		p.obey()
		if next := p.peeked; next != nil {
			p.peeked = nil
			take(*next)
			continue
		}
		select {
		case next := <-p.queue:
			take(next)
		case <-quiet.C:
			p.useLull()
		case <-abandoned.C:
			p.letGo("it was held too long")
		case <-p.camera.timer.C:
			p.camera.finish()
		case <-p.ordered:
		case <-ctx.Done():
		}
	}
	p.finishQueue()
	p.finishTyping()
	p.letGo("the gateway is stopping")
	// Hanging up on unread frames resets the connection, and the server then drops what it has not parsed.
	p.lagging = &laggingInput{}
	_ = p.awaitParsed() // there is no later chance
	p.flushJournal()
	p.watching.Wait()
	p.camera.finish()
	p.banner.hide()
}

// finishQueue decides what had arrived by the shutdown. What it has no time for is recorded as dropped.
func (p *pipeline) finishQueue() {
	p.deadline = time.Now().Add(graceTime)
	for left := len(p.queue) + 1; left > 0 && p.peek() != nil; left-- {
		p.obey()
		p.handlePeeked()
	}
}

// peek returns the next message if it has arrived, and otherwise nil.
func (p *pipeline) peek() any {
	if p.peeked == nil {
		select {
		case next := <-p.queue:
			p.peeked = &next
		default:
			return nil
		}
	}
	return p.peeked.message
}

// handle reports whether the event was input.
func (p *pipeline) handle(next event) bool {
	switch message := next.message.(type) {
	case frameRequest:
		if message.whole && message.overview(p.screen.Size()) {
			p.sight.photographed(next.from)
		}
		close(message.turn)
		return false
	case departed:
		p.sight.departed(next.from)
		return false
	case reconnected:
		p.resume(next.upstream)
		return false
	case opened:
		p.adoptPointer()
		return false
	case copied:
		<-p.queuedTexts
		if next.order == p.door.agentOrder {
			p.sendClipboard(string(message))
		}
		return false
	case strayed:
		if p.order == p.door.agentOrder {
			p.event.order, p.event.step = p.order, nil
			p.raise(message.about, nil, message.reason, false)
		}
		return false
	case told:
		if p.order == p.door.agentOrder && p.holding == nil {
			if p.banner.hide(); message != "" {
				p.tell(string(message), bannerTime)
			}
		}
		return false
	case rewound:
		p.forgetDesktop()
		close(message.done)
		return false
	case *remedy:
		message.err = p.applyRemedy(message)
		close(message.done)
		return false
	case *step:
		p.catchUp()
		p.event = next
		p.takeStep(message)
		p.event.step = nil
		close(message.done)
		return !message.last
	}

	if p.catchUp(); next.from.operator != "" {
		p.operate(next)
		return true
	}

	p.event = next
	if next.at.Sub(p.lastInput) >= chainPause && next.at.After(p.refusedAt) {
		p.refusedAt = time.Time{}
	}
	p.lastInput = next.at
	switch message := next.message.(type) {
	case rfb.PointerEvent:
		p.pointerEvent(message)
	case rfb.KeyEvent:
		p.keyEvent(message)
	case rfb.CutText:
		<-p.queuedTexts
		p.holdCutText(message.Text)
	}
	p.settleOwed(false)
	return true
}

// perform takes an action through stages 2 to 5, and reports whether it was
// relayed. judge resolves and decides it; relay writes it through the door, with the modifiers to hold.
func (p *pipeline) perform(deed action.Action, judge func() judgement, relay func(permit, action.Modifiers) error) bool {
	if p.owed != nil {
		key, _ := action.ParseKeystroke(deed.Key)
		p.settleOwed(!key.Printable())
	}
	if obstacle := p.obstacle(deed); obstacle != "" {
		p.refuse(deed, obstacle)
		return false
	}
	p.pasting = nil
	modifiers := p.keyboard.Held()
	judged := judge()
	if judged.asks || p.typing.approved != nil {
		var waited *hold
		judged, judge, waited = p.seekApproval(judged, judge)
		defer p.afterHold(waited)
	}
	if judged.relayed && p.cutTextIsDue() {
		p.deliverCutText()
		judged = judge()
	}
	if p.cutTextLost && judged.risk.Pastes {
		judged, p.cutTextLost = p.judgeUnresolved(judged, reasonCutTextLost), false
	}
	var snapshot string
	if judged.relayed {
		var err error
		if snapshot, err = p.snapshotBefore(judged); err != nil {
			judged.fault = true
			judged = judged.answered(action.Refused, "the snapshot that policy asks for failed: "+err.Error(), action.Decider{Via: action.ViaGateway})
		}
	}
	// OCR and the wait for an echo take time, in which a dialog can open.
	for attempt := 1; judged.relayed && judged.changes != p.changes(); attempt++ {
		if attempt == maxAttempts {
			judged = p.judgeUnresolved(judged, "the windows keep changing")
			break
		}
		judged = judge()
	}
	if judged.asks {
		judged = p.judgeUnresolved(judged, "the target changed while it was being judged")
	}
	judged.snapshot = snapshot
	permit := p.record(judged)
	if !permit.granted() {
		return false
	}
	// Before the input, whose request can be quicker than the next line.
	if judged.outcome == action.Relayed {
		p.clearRequests(judged, permit.actionID)
	}
	p.noteCause(judged, permit.actionID)
	sentAt := time.Now()
	err := relay(permit, modifiers)
	p.camera.begin(permit.actionID, judged)
	if err != nil {
		p.retract("the desktop did not get it: " + err.Error())
		return false
	}
	p.noteRelayed(deed)
	p.noteApproved(judged, permit)
	p.follow(permit.actionID, judged, sentAt)
	if expect := judged.verdict.Postcondition; expect != nil {
		p.owed = &owedCheck{expect: *expect, about: p.watched}
	}
	if step := p.event.step; step != nil {
		step.call.relays++
	}
	if p.pasting != nil {
		p.followPaste(deed, *p.pasting)
	}
	return true
}

// obstacle says why the event in hand cannot be relayed, whatever it would hit.
func (p *pipeline) obstacle(deed action.Action) string {
	switch upstream := p.event.upstream; {
	case !p.agentHasControl():
		return reasonStopped
	case p.holding != nil:
		return reasonHeld
	case !p.deadline.IsZero() && time.Now().After(p.deadline):
		return reasonShutdown
	case upstream == nil || upstream != p.upstream.Load() || upstream != p.door.upstream:
		return reasonDisconnected
	case p.chainIsCut():
		return reasonDropped
	case p.event.step != nil && p.recovering.Load():
		return reasonRecovering
	}
	if halted := p.machineObstacle(); halted != "" || deed.At == nil || !p.event.upstream.Relative() {
		return halted
	}
	return reasonRelative
}

func (p *pipeline) chainIsCut() bool {
	if step := p.event.step; step != nil {
		return step.call.cut || step.call.begun.Before(p.lastRefusal)
	}
	return !p.refusedAt.IsZero()
}

// record is stage 4. The permit is the zero one unless the action may be relayed.
func (p *pipeline) record(judged judgement) permit {
	entry := p.entry(judged)
	permit, err := p.journal.record(entry, p.event.at)
	if err != nil {
		p.config.Log.Error().Err(err).Msg("cannot write the action log")
		entry.Relayed, entry.Outcome, entry.Reason = false, action.Refused, "the action log cannot be written: "+err.Error()
		entry.Decision, entry.Fault = action.Deny, true
	}
	if entry.ID = p.journal.latest.ID; p.event.step != nil {
		p.event.step.call.note(entry)
	}
	if !entry.Relayed {
		if err == nil && entry.Outcome != action.Dropped {
			p.camera.begin(p.journal.latest.ID, judged)
		}
		p.stopChain(entry)
	}
	return permit
}

// useLull does in a pause what would otherwise delay the next action.
func (p *pipeline) useLull() {
	if p.lagging != nil {
		_ = p.awaitParsed() // tried again, and reported, when it matters
	}
	p.checkEcho()
	p.flushJournal()
	p.settleOwed(true)
}
