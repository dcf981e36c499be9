package gateway

// QEMU's VNC server does not type characters: it presses keys by their place,
// through a queue that overflows and that pointer events overtake. The door
// therefore spells each key out, and sends no faster than QEMU delivers.

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strconv"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/rfb"
)

const (
	// keyTime is QEMU's default key-delay-ms, and a quarter more for a timer that runs late.
	keyTime = 12500 * time.Microsecond
	// motionTime keeps the tablet's queue of 64 events from filling.
	motionTime = 4 * time.Millisecond
	// bounceTime is above the 25 ms within which libinput takes two clicks for one.
	bounceTime = 35 * time.Millisecond
	// layoutLife is how soon a change of the guest's keyboard layout is noticed.
	layoutLife = time.Second
	// maxNudge tells a rounding error from a pointer that something else has moved.
	maxNudge = 3

	keysymAltGr = 0xffea
)

var errNoKey = errors.New("the VM's keyboard has no key for this character")

// pacing is when what was sent to QEMU will have reached the guest.
type pacing struct {
	keysDone, movedAt, releasedAt time.Time
	// places is the guest's layout. With no helper it is nil, and taken to be that of the US.
	places   map[string]action.KeyPlace
	placesAt time.Time
}

// stroke is a keystroke as the VNC server needs it.
type stroke struct {
	keysym  uint32
	pressed action.Modifiers
	altGr   bool
}

func (d *door) toQEMU() bool { return d.upstream != nil && d.upstream.QEMU() }

// spell gives QEMU only the keysyms of unshifted US keys. It maps others to keys that type something
// else, and reads only their low 16 bits, so that a full-width hyphen would press Return.
func (d *door) spell(key action.Keystroke) (stroke, error) {
	if !d.toQEMU() {
		return stroke{keysym: key.Keysym(), pressed: key.Pressed()}, nil
	}
	if key.Char == 0 || key.Char == ' ' {
		const functionKeys = 12
		if number, _ := strconv.Atoi(strings.TrimPrefix(key.Name, "F")); number > functionKeys {
			return stroke{}, errNoKey
		}
		return stroke{keysym: key.Keysym(), pressed: key.Modifiers}, nil
	}
	place, found := d.pacing.places[string(key.Char)]
	// Under a layout with no Latin letters, toolkits go by a chord's place.
	if !found && (d.pacing.places == nil || !key.Printable()) {
		place, found = action.USPlace(key.Char)
	}
	// The helper is not trusted to name any other key.
	if plain, _ := action.USPlace([]rune(place.Key + " ")[0]); !found || plain != (action.KeyPlace{Key: place.Key}) || place.Key[0] < ' ' || place.Key[0] > '~' {
		return stroke{}, errNoKey
	}
	spelled := stroke{keysym: uint32(place.Key[0]), pressed: key.Modifiers, altGr: place.AltGr}
	if place.Shift {
		spelled.pressed |= action.Shift
	}
	return spelled, nil
}

// drain waits until the keys that were sent have left QEMU's queue.
func (d *door) drain() { time.Sleep(time.Until(d.pacing.keysDone)) }

// writePaced keeps the order between keys and the pointer, which are two devices to the guest.
func (d *door) writePaced(inputs []rfb.Input) error {
	pace, buttons := &d.pacing, d.buttons
	for _, input := range inputs {
		switch input := input.(type) {
		case rfb.KeyEvent:
			time.Sleep(time.Until(pace.releasedAt.Add(bounceTime)))
			pace.keysDone = time.Now().Add(max(0, time.Until(pace.keysDone)) + keyTime)
		case rfb.PointerEvent:
			d.drain()
			time.Sleep(time.Until(pace.movedAt.Add(motionTime)))
			const plainButtons = 1<<firstWheelBit - 1
			if input.Buttons&^buttons&plainButtons != 0 {
				time.Sleep(time.Until(pace.releasedAt.Add(bounceTime)))
			}
			if pace.movedAt = time.Now(); buttons&^input.Buttons != 0 && buttons&plainButtons != input.Buttons&plainButtons {
				pace.releasedAt = pace.movedAt
			}
			buttons = input.Buttons
		}
		if err := d.upstream.Send(input); err != nil {
			return err
		}
	}
	return nil
}

// canPress returns an error if the key cannot be made to arrive as it is.
func (p *pipeline) canPress(key action.Keystroke) error {
	if pace := &p.door.pacing; p.door.toQEMU() && !p.config.Blind && key.Char != 0 && time.Since(pace.placesAt) > layoutLife {
		ctx, cancel := context.WithTimeout(p.ctx, p.stretch(resolveTimeout))
		defer cancel()
		keymap, err := p.config.Guest.Keymap(ctx, "")
		if err != nil {
			return fmt.Errorf("the guest's keyboard layout is unknown: %w", err)
		}
		pace.places, pace.placesAt = keymap.Places, time.Now()
	}
	_, err := p.door.spell(key)
	return err
}

// calibrate measures where the guest puts the pointer, and reports whether it followed at all.
func (p *pipeline) calibrate(from image.Point) (followed bool) {
	// Both axes must change, since the guest's kernel drops a value that has not.
	to := p.screen.Size().Div(2).Add(image.Pt(17, 17))
	if span := to.Sub(from); max(span.X, -span.X) <= 2*maxNudge || max(span.Y, -span.Y) <= 2*maxNudge {
		to = to.Sub(image.Pt(34, 34))
	}
	ctx, cancel := context.WithTimeout(p.ctx, p.stretch(time.Second))
	defer cancel()
	for !followed && p.door.move(to) == nil && wait.Sleep(ctx, bounceTime) {
		if pointer := p.resolve(action.Query{Pointer: true}).Pointer; pointer != nil && distance(image.Point(pointer.At), to) <= maxNudge {
			p.door.upstream.NudgePointer(to.Sub(image.Point(pointer.At)))
			followed = true
		}
	}
	return followed
}
