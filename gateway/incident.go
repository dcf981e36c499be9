package gateway

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

// ErrNoIncident says that an incident has been answered or replaced.
var ErrNoIncident = errors.New("that incident is not open")

// itself is who stopped the agent after an incident.
var itself = action.Decider{Name: "rfbgate", Via: action.ViaGateway}

// remedyKeys are the remedies that the gateway carries out with one chord.
var remedyKeys = map[action.Remedy]action.Keystroke{
	action.Undo: {Modifiers: action.Ctrl, Char: 'z'}, action.GoBack: {Modifiers: action.Alt, Name: "Left"},
}

// incident is replaced, never changed.
type incident struct {
	action.Incident
	picture Picture
	// app is where the action went.
	app string
}

// remedy is an operator's answer, on its way to the pipeline.
type remedy struct {
	id     string
	chosen action.Remedy
	by     action.Decider
	err    error
	done   chan struct{}
}

// Incident returns the open incident, if there is one, and the screen as it was then.
func (g *Gateway) Incident() (*action.Incident, Picture) {
	if open := g.incident.Load(); open != nil {
		return new(open.Incident), open.picture
	}
	return nil, Picture{}
}

// Recover closes an incident with one of its remedies, and sends the key for an undo or a step back.
// Who has the desktop afterwards is for the caller to set.
func (g *Gateway) Recover(id string, chosen action.Remedy, by action.Decider) error {
	answer := &remedy{id: id, chosen: chosen, by: by, done: make(chan struct{})}
	if !g.enqueue(answer, nil) || !g.outlasts(answer.done) {
		return errClosing
	}
	return answer.err
}

// raise stops the chain behind an action that went wrong, and puts it to the operators. It retries nothing.
func (p *pipeline) raise(about *watch, expect *action.Postcondition, reason string, grave bool) action.Record {
	p.refresh(p.ctx)
	p.look(about)
	result := p.resultOf(about)
	acted := p.entry(about.judged)
	acted.Length *= about.parts
	open := incident{app: about.judged.target.App, Incident: action.Incident{
		Time: time.Now(), Subject: acted.Subject(), Reason: p.blot(reason), Changes: result.String(),
	}}
	if focus := p.resolve(action.Query{}).Target; focus.Is(action.InDialog) && focus.Context != about.judged.target.Context {
		open.Changes += "; a dialog says '" + action.Plain(p.blot(focus.Context), maxQuoted) + "'"
	}
	if about == p.watched && about.judged.risk.Recoverability == action.LastingUndo {
		open.Remedies = append(open.Remedies, action.Undo)
	}
	if about == p.navigating && result.PageURL != "" {
		open.Remedies = append(open.Remedies, action.GoBack)
	}
	if open.Snapshot = p.latestSnapshot(about.begun); open.Snapshot != "" {
		open.Remedies = append(open.Remedies, action.Revert)
	}
	open.Remedies = append(open.Remedies, action.TakeOver, action.CarryOn)

	check := p.recordCheck(expect, about, action.Failed, fmt.Sprintf("after the %s, %s; %s", open.Subject, open.Reason, open.Changes))
	p.camera.begin(check.ID, judgement{})
	open.ID, open.picture = check.ID, p.camera.take(judgement{})
	pauses := expect != nil && p.policy.Load().VM().PauseOnFailure
	open.Halted = (grave && p.config.Approver != nil || pauses) && !p.config.Report && p.halt("after the "+open.Subject+", "+open.Reason)
	p.machine.pauseDue = pauses && open.Halted
	p.incident.Store(&open)
	p.stopChain(check)
	if p.config.OnIncident != nil {
		p.config.OnIncident(open.Incident)
	}
	return check
}

// halt stops the agent, unless an operator has just changed who has the desktop.
func (p *pipeline) halt(reason string) bool {
	next := newOrder(Control{Stopped: true, By: itself, Reason: reason})
	if next.earlier = p.order; p.order.Stopped || !p.control.CompareAndSwap(p.order, next) {
		return false
	}
	close(p.order.replaced)
	return true
}

// outdateRemedies withdraws those that would now take back something else.
func (p *pipeline) outdateRemedies() {
	if open := p.incident.Load(); open != nil {
		later := *open
		later.Remedies = slices.DeleteFunc(slices.Clone(open.Remedies), func(each action.Remedy) bool { return remedyKeys[each] != action.Keystroke{} })
		p.incident.Store(&later)
	}
}

func (p *pipeline) applyRemedy(answer *remedy) error {
	open := p.incident.Load()
	switch {
	case open == nil || open.ID != answer.id:
		return ErrNoIncident
	case !slices.Contains(open.Remedies, answer.chosen):
		return fmt.Errorf("got the remedy %.40q, expected one of %v", answer.chosen, open.Remedies)
	}
	entry := p.ownEntry(action.Recover, answer.by, fmt.Sprintf("%s answered the incident after the %s with %s", answer.by.Name, open.Subject, answer.chosen))
	entry.After = open.ID
	key, presses := remedyKeys[answer.chosen]
	if presses {
		if p.holding != nil || p.door.buttons != 0 {
			return errors.New("the agent is in the middle of another action; stop it first")
		}
		p.setPaused(false)
		if err := p.canPress(key); err != nil {
			return err
		}
		entry.Key, entry.Relayed = key.String(), true
		found := p.resolve(action.Query{Key: entry.Key})
		if entry.Target = blotted(p.Gateway, found.Target); found.MenuOpen || found.Target.App != open.app || found.Target.Unresolved != "" {
			return errors.New("the focus is no longer in that application; take over instead")
		}
	}
	permit, err := p.journal.record(entry, entry.Time)
	if err == nil && presses {
		p.stopWatching()
		p.door.asGateway(func() { err = p.door.tap(permit, key, 0) })
		p.lagging = &laggingInput{deed: action.Action{Kind: action.Key, Key: entry.Key}, at: time.Now()}
	}
	if err == nil {
		p.incident.Store(nil)
	}
	return err
}
