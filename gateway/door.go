package gateway

import (
	"errors"
	"image"
	"slices"
	"sync/atomic"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/rfb"
)

// modifierKeys are the keysyms that stand for the modifiers upstream.
var modifierKeys = []struct {
	modifier action.Modifiers
	keysym   uint32
}{{action.Ctrl, 0xffe3}, {action.Alt, 0xffe9}, {action.Super, 0xffeb}, {action.Shift, 0xffe1}}

const allModifiers = action.Ctrl | action.Alt | action.Shift | action.Super

// door is the only way by which input reaches the desktop. It knows what is held down there.
type door struct {
	upstream  *rfb.ClientConn
	at        image.Point
	buttons   uint8
	modifiers action.Modifiers
	// depressed is the keysym of the one other key that may be down.
	depressed uint32
	// keyed is set once a key has been pressed on this connection.
	keyed  bool
	pacing pacing

	// control is who has the desktop now. The door is shut to agents unless that is still agentOrder.
	control    *atomic.Pointer[order]
	agentOrder *order
	// own is set while the gateway or an operator is sending.
	own bool
}

var errShut = errors.New("an operator stopped the agent")

// asGateway sends what is not an agent's input, which a stop does not hold back.
func (d *door) asGateway(send func()) {
	was := d.own
	d.own = true
	send()
	d.own = was
}

// send is the one function that writes input upstream. With no permit it
// passes only what fires nothing: motion, and keys going up.
func (d *door) send(permit permit, inputs ...rfb.Input) error {
	if d.upstream == nil {
		return errors.New("not connected")
	}
	// A stop during the wait still counts.
	if len(inputs) > 0 {
		d.drain()
	}
	for _, input := range inputs {
		key, _ := input.(rfb.KeyEvent)
		pointer, isPointer := input.(rfb.PointerEvent)
		_, isText := input.(rfb.CutText)
		if (key.Down || isText || isPointer && pointer.Buttons != d.buttons) && !permit.granted() {
			return errors.New("no permit")
		}
		if (key.Down || isText || isPointer) && !d.own && d.control.Load() != d.agentOrder {
			return errShut
		}
	}
	switch {
	case len(inputs) == 0:
		return nil
	case d.toQEMU():
		return d.writePaced(inputs)
	}
	return d.upstream.Send(inputs...)
}

func (d *door) move(to image.Point) error {
	err := d.send(permit{}, rfb.PointerEvent{Buttons: d.buttons, X: to.X, Y: to.Y})
	if !errors.Is(err, errShut) {
		d.at = to
	}
	return err
}

// setButtons goes through each of the masks in turn, where the pointer is.
func (d *door) setButtons(permit permit, held action.Modifiers, masks ...uint8) error {
	inputs := shift(d.modifiers, held)
	for _, mask := range masks {
		inputs = append(inputs, d.pointer(mask))
	}
	err := d.send(permit, inputs...)
	if err == nil {
		d.modifiers, d.buttons = held, masks[len(masks)-1]
	}
	return err
}

// tap presses and releases a key, so that the guest never repeats it. Of its
// modifiers, those that the agent holds stay down, as Alt must between Tabs.
func (d *door) tap(permit permit, key action.Keystroke, held action.Modifiers) error {
	spelled, err := d.spell(key)
	if err != nil {
		return err
	}
	inputs := shift(d.modifiers, spelled.pressed)
	// Xtigervnc's first key resets the layout, and so would lose the key just made for its character.
	if !d.keyed && key.Char > unicode.MaxASCII {
		inputs = slices.Concat(shift(d.modifiers, action.Shift), shift(action.Shift, spelled.pressed))
	}
	presses := []rfb.Input{rfb.KeyEvent{Down: true, Keysym: spelled.keysym}, rfb.KeyEvent{Keysym: spelled.keysym}}
	if spelled.altGr {
		presses = []rfb.Input{rfb.KeyEvent{Down: true, Keysym: keysymAltGr}, presses[0], presses[1], rfb.KeyEvent{Keysym: keysymAltGr}}
	}
	if spelled.keysym != 0 {
		inputs = append(inputs, presses...)
	}
	staying := spelled.pressed & held
	err = d.send(permit, append(inputs, shift(spelled.pressed, staying)...)...)
	if err == nil {
		d.modifiers, d.keyed = staying, true
	}
	return err
}

// depress leaves a key down, with no modifier, until lift.
func (d *door) depress(permit permit, key action.Keystroke) error {
	err := d.send(permit, append(shift(d.modifiers, 0), rfb.KeyEvent{Down: true, Keysym: key.Keysym()})...)
	if err == nil {
		d.modifiers, d.keyed, d.depressed = 0, true, key.Keysym()
	}
	return err
}

// lift releases the key that depress left down, if there is one.
func (d *door) lift() error {
	if d.depressed == 0 {
		return nil
	}
	err := d.send(permit{}, rfb.KeyEvent{Keysym: d.depressed})
	if err == nil {
		d.depressed = 0
	}
	return err
}

// keepOnly releases the modifiers that are down upstream and not in held.
func (d *door) keepOnly(held action.Modifiers) error {
	inputs := shift(d.modifiers, d.modifiers&held)
	d.modifiers &= held
	return d.send(permit{}, inputs...)
}

func (d *door) pointer(buttons uint8) rfb.PointerEvent {
	return rfb.PointerEvent{Buttons: buttons, X: d.at.X, Y: d.at.Y}
}

// shift returns the key events that lead from one set of modifiers to another.
func shift(from, to action.Modifiers) []rfb.Input {
	var inputs []rfb.Input
	for _, down := range []bool{false, true} {
		for _, key := range modifierKeys {
			if (from^to)&key.modifier != 0 && (to&key.modifier != 0) == down {
				inputs = append(inputs, rfb.KeyEvent{Down: down, Keysym: key.keysym})
			}
		}
	}
	return inputs
}
