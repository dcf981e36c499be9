package gateway

import (
	"context"
	"crypto/rand"
	"image"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// maxHeldRun is a page of text. Characters beyond it are dropped.
	maxHeldRun = 4096
	// maxGatherTime bounds the wait for the end of a run of typing.
	maxGatherTime = 30 * time.Second
)

// hold is an action that waits for a person. The queue keeps moving meanwhile:
// frames are sent, a repeat of the action joins it, and other input is dropped.
type hold struct {
	asked   judgement
	pending action.Record
	retries int
	// run holds the characters that followed a held one, while gathering.
	run       []action.Keystroke
	gathering bool
	from      *viewer
}

// askPerson records the action as pending, and waits for its answer.
func (p *pipeline) askPerson(asked judgement) (judgement, *hold) {
	held := &hold{asked: asked, from: p.event.from}
	original, pasted, char := p.event, p.pasting, p.typing.char
	p.holding = held
	defer func() {
		p.holding, p.event, p.pasting, p.typing.char = nil, original, pasted, char
		p.waits++
		p.event.at = time.Now()
		p.sight.actedAt = p.event.at // the approval is bound to the target, not to the agent's frame
	}()
	if p.door.buttons == 0 {
		_ = p.door.keepOnly(0) // a lost connection ends the wait
	}
	asked.id = rand.Text()
	pending := asked
	question := action.Question{Grantable: p.grantable(asked)}
	if asked.deed.Kind == action.Type && asked.deed.Secret == "" {
		p.gatherRun(held)
		pending.deed.Length += len(held.run)
		question.Text = held.text(char)
	} else if asked.deed.Pasted != nil {
		question.Text = *asked.deed.Pasted
	}
	if asked.target.Is(action.Secret) || asked.risk.Operation == action.OpCredentials {
		question.Text = ""
	}
	pending.outcome = action.Pending
	pending.verdict.Reason += "; waiting for a person"
	p.event = original
	question.Record = p.entry(pending)
	if _, err := p.journal.record(question.Record, time.Now()); err != nil {
		return asked.answered(action.Refused, "the action log cannot be written: "+err.Error()), held
	}
	if held.pending = question.Record; original.step != nil {
		original.step.call.held(held.pending)
	}
	// Plain RFB input goes on after a restart, since a script may never ask for a frame.
	if question.Record.Reason = p.blot(asked.verdict.Reason); p.recovering.Load() {
		question.Record.Reason += "; the agent has not seen the screen since a restart, and may be repeating itself"
	}
	p.refresh(p.ctx)
	p.camera.finish()
	question.Picture = p.camera.take(asked).Image()
	p.tell("rfbgate is "+p.entry(pending).Summary(), untilHidden)

	answer := p.awaitAnswer(question, original)
	p.banner.hide()
	asked.retries = held.retries
	answered := p.interpret(asked, answer)
	if !answered.relayed {
		answered.deed.Length = pending.deed.Length
	}
	held.asked = answered
	return answered, held
}

// gatherRun takes in the rest of a run of typing, so that a person is asked about a text and not a letter.
func (p *pipeline) gatherRun(held *hold) {
	if step := p.event.step; step != nil {
		for ; len(step.unwritten) > 0 && len(held.run) < maxHeldRun && p.keyboard.Held() == 0; step.unwritten = step.unwritten[1:] {
			key := action.Keystroke{Char: step.unwritten[0]}
			if action.CharacterOf(key.Keysym()) != key.Char {
				break
			}
			held.run = append(held.run, key)
		}
		return
	}
	deadline := time.Now().Add(maxGatherTime)
	for held.gathering = true; held.gathering && p.control.Load() == p.order; {
		if p.peek() != nil {
			p.handlePeeked()
			continue
		}
		select {
		case next := <-p.queue:
			p.handle(next)
		case <-time.After(min(chainPause-time.Since(p.lastInput), time.Until(deadline))):
			held.gathering = false
		case <-p.ordered:
		case <-p.closing:
			held.gathering = false
		}
	}
	held.gathering = false
}

func (p *pipeline) handlePeeked() {
	next := *p.peeked
	p.peeked = nil
	p.handle(next)
}

func (h *hold) gathers(key action.Keystroke, input event) bool {
	if h.gathering = h.gathering && key.Printable() && len(h.run) < maxHeldRun && input.step == nil && input.from.role == h.from.role; h.gathering {
		h.run = append(h.run, key)
	}
	return h.gathering
}

func (h *hold) text(first rune) string {
	var text strings.Builder
	text.WriteRune(first)
	for _, key := range h.run {
		text.WriteRune(key.Char)
	}
	return text.String()
}

// absorbs reports whether input that arrived meanwhile is a retry of the held action.
func (h *hold) absorbs(deed action.Action) bool {
	h.gathering = false
	held := h.asked.deed
	repeats := deed.Key != "" && deed.Key == held.Key
	if deed.At != nil && held.At != nil && deed.Button == held.Button && deed.Held == held.Held {
		at := image.Point(*deed.At)
		repeats = at.In(h.asked.target.Bounds.Rectangle()) || distance(at, image.Point(*held.At)) <= doubleClickDistance
	}
	if repeats {
		h.retries++
	}
	return repeats
}

// awaitAnswer serves the queue until the answer comes, or until nobody could act on it any more.
func (p *pipeline) awaitAnswer(question action.Question, original event) action.Answer {
	ctx, withdraw := context.WithCancel(p.ctx)
	defer withdraw()
	answers := make(chan action.Answer, 1)
	go func() { answers <- p.config.Approver.Ask(ctx, question) }()
	if p.peeked != nil {
		p.handlePeeked()
	}
	for p.control.Load() == original.order && p.upstream.Load() == original.upstream && ctx.Err() == nil {
		select {
		case answer := <-answers:
			return answer
		case next := <-p.queue:
			p.handle(next)
		case <-time.After(lull):
			p.flushJournal()
		case <-p.ordered:
		case <-p.closing:
			withdraw()
		}
	}
	withdraw()
	<-answers
	return action.Answer{Outcome: action.Lapsed}
}

func (p *pipeline) interpret(asked judgement, answer action.Answer) judgement {
	gateway, control := action.Decider{Via: action.ViaGateway}, p.control.Load()
	switch {
	case control != p.order && control.TakenOver:
		return asked.answered(action.HandedOver, control.By.Name+" took over the desktop", control.By)
	case control != p.order:
		return asked.answered(action.Lapsed, control.By.Name+" stopped the agent first", control.By)
	case answer.Outcome == action.Approved && len(answer.By) > 0:
		return asked.answered(action.Relayed, "approved by "+action.Names(answer.By), answer.By...)
	case answer.Outcome == action.Denied:
		return asked.answered(action.Denied, withReason("denied by "+action.Names(answer.By), answer.Reason), answer.By...)
	case answer.Outcome == action.TimedOut:
		return asked.answered(action.TimedOut, "nobody approved in time", gateway)
	}
	return asked.answered(action.Lapsed, "the gateway or the desktop went away before anybody approved", gateway)
}

// afterHold brings the desktop into line with what the agent let go of during the wait.
func (p *pipeline) afterHold(held *hold) {
	if held == nil {
		return
	}
	if pressed := p.pointer.held; pressed != nil && p.pointer.buttons&pressed.mask == 0 {
		p.cancelButton("the agent let go while a person was deciding")
	}
	_ = p.door.keepOnly(p.keyboard.Held()) // resume does it again if the connection is lost
	if len(held.run) > 0 && held.asked.relayed {
		p.typing.approved = &approvedRun{first: held.asked, rest: held.run}
	} else {
		p.endChainIfCut()
	}
}

// endChainIfCut goes on dropping a burst whose start was dropped during a wait or a stop.
func (p *pipeline) endChainIfCut() {
	if time.Since(p.cutAt) < chainPause {
		p.refusedAt = time.Now()
	}
}
