package gateway

// RFB has no cancel, and a bare release fires whatever is under it. So the
// gateway ends a press by closing any menu, moving to where nothing is,
// abandoning any drag, and only then releasing.

import (
	"errors"
	"image"
	"math"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/call"
	"github.com/rfbgate/rfbgate/rfb"
)

const (
	// maxMenuDepth bounds the Escapes; some toolkits close one submenu at a time.
	maxMenuDepth = 5
	// probeTimeout keeps a hung application from delaying the search for an inert point.
	probeTimeout = 200 * time.Millisecond
	// dragStartTime lets a toolkit turn motion into a drag, which only then heeds Escape.
	dragStartTime = 100 * time.Millisecond
)

var (
	escape = action.Keystroke{Name: "Escape"}

	buttonRoles = []string{"push button", "toggle button", "check box", "radio button"}
)

// letGo cancels everything that agents hold down.
func (p *pipeline) letGo(cause string) {
	p.cancelButton(cause)
	p.keyboard = action.Keyboard{}
	_ = p.door.keepOnly(0) // resume does it again if the connection is lost
}

// resume starts on a new connection. VNC servers keep what the last one held.
func (p *pipeline) resume(upstream *rfb.ClientConn) {
	p.door.upstream, p.door.modifiers, p.door.keyed = upstream, allModifiers, false
	p.lagging, p.typing, p.cutText, p.door.pacing = nil, typingState{}, nil, pacing{}
	_ = errors.Join(p.door.keepOnly(0), p.door.lift()) // the next connection tries again
	p.cancelButton("the connection to the desktop was lost")
	p.adopted = false
	p.adoptPointer()
}

// adoptPointer takes the pointer over as the guest has it, once for each
// connection. A gateway that was killed may have left a button down, which
// the first bare motion would release.
func (p *pipeline) adoptPointer() {
	if p.adopted || p.config.Blind || p.door.upstream == nil || p.door.upstream.Relative() {
		return
	}
	pointer := p.resolve(action.Query{Pointer: true}).Pointer
	if p.adopted = pointer != nil; !p.adopted {
		return
	}
	at := image.Point(pointer.At)
	p.door.at, p.door.buttons = at, pointer.Buttons&(1<<firstWheelBit-1)
	if !p.commanded.Load().Commanded {
		p.commanded.Store(&call.Pointer{At: at})
	}
	if p.door.buttons != 0 {
		// Where the press began is unknown, so it may be a drag.
		deed := action.Action{Kind: action.Click, At: &pointer.At, Button: buttonNames[bits.TrailingZeros8(p.door.buttons)]}
		p.pointer.held = &press{deed: deed, reach: math.MaxInt}
		p.cancelButton("it was found held down")
		return
	}
	// Xtigervnc paints the cursor into the pixels until this connection has moved it.
	p.door.asGateway(func() {
		if p.door.toQEMU() {
			p.adopted = p.calibrate(at)
		}
		_ = p.door.move(image.Pt(at.X^1, at.Y))
		p.refresh(p.ctx)    // or it would not notice a move that ends where it began
		_ = p.door.move(at) // the next connection tries again
	})
}

// cancelButton ends the held press, if there is one, so that it fires nothing.
func (p *pipeline) cancelButton(cause string) {
	held := p.pointer.held
	if held == nil || p.door.upstream != p.upstream.Load() || p.machine.halted {
		return
	}
	deed := action.Action{Kind: action.Cancel, At: held.deed.At, Button: held.deed.Button}
	if p.cancel(deed, held.target, held.permit, "the button was let go where it fires nothing, since "+cause,
		func(permit permit) error { return p.releaseHarmlessly(permit, held) }) {
		p.pointer.held, p.pointer.last = nil, nil
	}
}

// cancel records and makes a release of the gateway's own, and reports whether it was sent.
func (p *pipeline) cancel(deed action.Action, target action.Target, pressed permit, reason string, release func(permit) error) bool {
	entry := p.entry(judgement{
		deed: deed, target: target, relayed: true, risk: gateRisk,
		verdict: action.Verdict{Decision: action.Execute, Layer: layerGate, Reason: reason},
	})
	permit, err := p.journal.record(entry, time.Now())
	if err != nil {
		permit = pressed // a full disk must not keep anything down
	}
	p.door.asGateway(func() { err = release(permit) })
	if err != nil {
		p.config.Log.Error().Err(err).Msg("cannot cancel a press")
	}
	return err == nil
}

func (p *pipeline) releaseHarmlessly(permit permit, held *press) error {
	if err := p.door.keepOnly(0); err != nil {
		return err
	}
	if err := p.closeMenus(permit, held); err != nil {
		return err
	}
	origin := image.Point(*held.deed.At)
	rest := origin
	if !restful(held.target) || !restful(p.resolveWithin(probeTimeout, action.Query{At: held.deed.At}).Target) {
		rest = p.inertPoint()
	}
	if err := p.door.move(rest); err != nil {
		return err
	}
	// Moving away from a file, a tab or a link starts a drag of it.
	if rest != origin && draggable(held.target) {
		time.Sleep(dragStartTime)
		if err := p.tapOwn(permit, escape); err != nil {
			return err
		}
		p.resolveWithin(probeTimeout, action.Query{})
	}
	p.lagging = &laggingInput{deed: held.deed, at: time.Now()}
	return p.door.setButtons(permit, 0, 0)
}

// closeMenus presses Escape while a menu is open, and once if a drag or a menu may be.
func (p *pipeline) closeMenus(permit permit, held *press) error {
	for depth := range maxMenuDepth {
		found := p.resolveWithin(probeTimeout, action.Query{At: new(action.Point(p.door.at))})
		unsure := found.Target.Unresolved != "" || p.config.Blind || p.dragging(held) && draggable(held.target)
		if !found.MenuOpen && (depth > 0 || !unsure) {
			break
		}
		if err := p.tapOwn(permit, escape); err != nil {
			return err
		}
	}
	return nil
}

func (p *pipeline) tapOwn(permit permit, key action.Keystroke) error {
	p.lagging = &laggingInput{deed: action.Action{Kind: action.Key, Key: key.String()}, at: time.Now()}
	return p.door.tap(permit, key, 0)
}

// restful reports whether a press on the target is best ended where it began.
func restful(target action.Target) bool {
	return target.Unresolved == "" && (target.Is(action.Inert) || target.Is(action.Editable) || target.Role == "slider")
}

func draggable(target action.Target) bool {
	return !strings.Contains(target.Role, "menu") && !slices.Contains(buttonRoles, target.Role)
}

// inertPoint looks along the screen's edges for a place where a release does
// nothing. If the guest can name none, the farthest is the safest guess.
func (p *pipeline) inertPoint() image.Point {
	size := p.screen.Size()
	var candidates []image.Point
	for _, y := range []int{8, size.Y / 2, size.Y - 8} {
		for _, x := range []int{size.X / 4, size.X / 2, size.X - size.X/8, size.X - 2} {
			candidates = append(candidates, image.Pt(x, y))
		}
	}
	slices.SortStableFunc(candidates, func(a, b image.Point) int { return distance(p.door.at, b) - distance(p.door.at, a) })
	for _, candidate := range candidates {
		found := p.resolveWithin(probeTimeout, action.Query{At: new(action.Point(candidate))})
		if found.Target.App == "" {
			break
		}
		if found.Target.Unresolved == "" && found.Target.Is(action.Inert) && !found.Target.Is(action.InPage) && len(found.Rivals) == 0 {
			return candidate
		}
	}
	return candidates[0]
}
