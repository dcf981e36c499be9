package gateway

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/rfb"
)

// Control says who has the desktop. The zero Control gives it to the agents.
type Control struct {
	// Stopped refuses all of the agents' input.
	Stopped bool
	// TakenOver, with Stopped, also blanks the agents' screens and relays the input of the operator By.
	TakenOver bool
	By        action.Decider
	// Reason is what the agents are told.
	Reason string
}

// order is one change of control.
type order struct {
	Control
	// obeyed is closed once nothing that was held before is still down.
	obeyed chan struct{}
	// replaced is closed when the next order is given.
	replaced chan struct{}
	// earlier is the order that this one replaced, until both have been obeyed.
	earlier *order
}

func newOrder(control Control) *order {
	return &order{Control: control, obeyed: make(chan struct{}), replaced: make(chan struct{})}
}

// operatorState follows the input of a takeover, which is relayed with no judgement and is never stored.
type operatorState struct {
	permit   permit
	keyboard action.Keyboard
	presses  int
	typed    bool
}

// SetControl hands the desktop over. No input that an agent has sent so far is
// relayed after the call has begun. It returns once held buttons and keys have
// been let go, or when ctx ends.
func (g *Gateway) SetControl(ctx context.Context, control Control) error {
	if control.TakenOver && (!control.Stopped || control.By.Name == "") {
		return errors.New("a takeover needs Stopped and the operator's name")
	}
	next, earlier := newOrder(control), g.control.Load()
	for next.earlier = earlier; !g.control.CompareAndSwap(earlier, next); next.earlier = earlier {
		earlier = g.control.Load()
	}
	close(earlier.replaced)
	select {
	case g.ordered <- struct{}{}:
	default:
	}
	select {
	case <-next.obeyed:
		return nil
	case <-g.stopped:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("input is cut off, but a button may still be held: %w", ctx.Err())
	}
}

// Control returns who has the desktop.
func (g *Gateway) Control() Control { return g.control.Load().Control }

// Connected reports whether the desktop can be reached.
func (g *Gateway) Connected() bool { return g.upstream.Load() != nil }

// agentHasControl reports whether the agents have had the desktop ever since the input in hand arrived.
func (p *pipeline) agentHasControl() bool {
	return p.event.order == p.door.agentOrder && p.event.order == p.control.Load()
}

// obey carries out the changes of control that have been made since the last call.
func (p *pipeline) obey() { p.obeyThrough(p.control.Load()) }

func (p *pipeline) obeyThrough(next *order) {
	if next == p.order {
		return
	}
	first := next.earlier == nil
	if !first {
		p.obeyThrough(next.earlier)
		next.earlier = nil
	}
	defer close(next.obeyed)
	p.letGo("an operator stepped in")
	p.cutText, p.approved, p.owed, p.order, p.door.agentOrder = nil, nil, nil, next, nil
	p.typing.unseen = nil // what shows in the field from now on may be an operator's
	p.typing.forgetFocus()
	ended := p.operator
	p.operator = operatorState{}
	if ended.typed {
		p.camera.veilAfter(action.Target{})
	}
	if ended.presses > 0 {
		p.secret = secretState{}
		p.loseTerminals()
	}
	p.stopWatching()
	p.camera.finish()
	p.camera.off = next.TakenOver

	if !next.Stopped || next.TakenOver {
		p.incident.Store(nil)
	}

	entry := p.ownEntry("", next.By, "")
	switch p.banner.hide(); {
	case next.TakenOver:
		entry.Kind, entry.Relayed, entry.Reason = action.Takeover, true, next.By.Name+" took over the desktop"
		p.tell("rfbgate: an operator has taken over the desktop. Wait until the screen comes back.", untilHidden)
	case next.Stopped:
		entry.Kind, entry.Reason = action.Stop, next.By.Name+" stopped the agent"
		p.tell(withReason("rfbgate: an operator has stopped all input", next.Reason), untilHidden)
	default:
		entry.Kind, entry.Reason = action.Resume, next.By.Name+" gave the desktop back to the agent"
		p.door.agentOrder = next
		p.endChainIfCut()
	}
	p.screen.Blank(next.TakenOver)
	p.pauseFor(next.Control)
	if first {
		return
	}
	if entry.Reason = withReason(entry.Reason, next.Reason); ended.permit.granted() {
		entry.Reason += fmt.Sprintf("; the takeover had %d presses and keys", ended.presses)
	}
	var err error
	if p.operator.permit, err = p.journal.record(entry, entry.Time); err != nil {
		p.config.Log.Error().Err(err).Msg("cannot write the action log")
	}
}

func withReason(text, reason string) string {
	if reason == "" {
		return text
	}
	return text + ": " + reason
}

// operate relays the input of the operator who has taken over, and ignores that of others.
func (p *pipeline) operate(input event) {
	state := &p.operator
	if input.order != p.order || input.order != p.control.Load() || !state.permit.granted() ||
		input.from.operator != p.order.By.Name || input.upstream == nil || input.upstream != p.door.upstream {
		return
	}
	// A lost connection needs no answer here: the operator sees that the screen has frozen.
	p.door.asGateway(func() {
		switch message := input.message.(type) {
		case rfb.PointerEvent:
			p.operatePointer(message)
		case rfb.KeyEvent:
			if key, complete, _ := state.keyboard.Event(message.Keysym, message.Down); complete {
				state.presses, state.typed = state.presses+1, true
				_ = p.canPress(key) // it reads the layout; the door then refuses what that lacks
				_ = p.door.tap(state.permit, key, state.keyboard.Held())
			} else {
				_ = p.door.keepOnly(state.keyboard.Held())
			}
		}
	})
}

func (p *pipeline) operatePointer(message rfb.PointerEvent) {
	state, size := &p.operator, p.screen.Size()
	at := image.Pt(min(message.X, size.X-1), min(message.Y, size.Y-1))
	if held := p.pointer.held; held != nil {
		held.reach = max(held.reach, distance(image.Point(*held.deed.At), at))
	}
	if p.door.move(at) != nil || message.Buttons == p.door.buttons {
		return
	}
	if message.Buttons == 0 {
		p.pointer.held = nil
	} else if p.pointer.held == nil {
		state.presses++
		p.pointer.held = &press{deed: action.Action{Kind: action.Click, At: new(action.Point(at))}, permit: state.permit}
	}
	_ = p.door.setButtons(state.permit, state.keyboard.Use(), message.Buttons)
}
