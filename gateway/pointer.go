package gateway

import (
	"cmp"
	"image"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/call"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/rfb"
)

// buttonNames follows the bits of a PointerEvent's mask.
var buttonNames = []action.Button{
	action.Left, action.Middle, action.Right, action.WheelUp, action.WheelDown, action.WheelLeft, action.WheelRight,
}

const (
	firstWheelBit = 3
	// GTK's limits for a double click; the other toolkits' are alike.
	doubleClickTime     = 400 * time.Millisecond
	doubleClickDistance = 5
	// longestDoubleClick is Chromium's limit.
	longestDoubleClick = 500 * time.Millisecond
	// moveBacklog is the length of the queue beyond which only the last of a row of bare moves is relayed.
	moveBacklog = 256
	// maxDragPause is enough for a program to answer one move of a drag.
	maxDragPause = 150 * time.Millisecond
	// readingLife is how long a reading serves a run of scrolling or typing, if the guest reports no change.
	readingLife = 500 * time.Millisecond
)

type pointerState struct {
	// buttons is the agent's mask, which differs from the door's after a refusal.
	buttons uint8
	// held is the relayed press whose release is still to come, and last the latest one.
	held, last *press
	// scrolled is the reading for the wheel's run at the present point.
	scrolled   finding
	scrolledAt time.Time
}

// press is a button press that went upstream.
type press struct {
	deed               action.Action
	target             action.Target
	tier               action.Tier
	permit             permit
	mask               uint8
	arrived, relayedAt time.Time
	// reach is the farthest that the pointer has been from the press.
	reach int
}

// pointerEvent splits a message into a move and button changes, in that order:
// viewers press at a new place with no move before it.
func (p *pipeline) pointerEvent(message rfb.PointerEvent) {
	// A VNC server would still be playing a flood of moves when the next press is judged.
	if len(p.queue) > moveBacklog && p.event.step == nil && p.pointer.buttons|message.Buttons == 0 {
		if next, isMove := p.peek().(rfb.PointerEvent); isMove && next.Buttons == 0 && p.peeked.from == p.event.from {
			return
		}
	}
	size := p.screen.Size()
	to := image.Pt(min(message.X, size.X-1), min(message.Y, size.Y-1))
	changed := message.Buttons ^ p.pointer.buttons
	p.pointer.buttons = message.Buttons
	if commanded := (call.Pointer{At: to, Commanded: true}); commanded != *p.commanded.Load() {
		p.commanded.Store(new(commanded))
	}
	// A move to the same place still counts, since the guest may have moved the pointer itself.
	if releasing := changed != 0 && changed&message.Buttons == 0; !releasing || to != p.door.at {
		p.move(to)
	}

	for _, down := range []bool{false, true} {
		for bit, button := range buttonNames {
			mask := uint8(1) << bit
			if changed&mask == 0 || (message.Buttons&mask != 0) != down {
				continue
			}
			deed := action.Action{Kind: action.Click, At: new(action.Point(to)), Button: button, Held: p.keyboard.Use().String()}
			switch {
			case down && bit >= firstWheelBit:
				p.scroll(deed, mask)
			case down:
				p.press(deed, mask)
			case p.pointer.held != nil && p.pointer.held.mask == mask:
				p.release(deed)
			}
		}
	}
}

func (p *pipeline) move(to image.Point) {
	upstream := p.event.upstream
	// Motion would close the menu that a held action is in, or shift a held drop.
	if p.holding != nil || !p.agentHasControl() {
		return
	}
	if upstream == nil || upstream != p.door.upstream || upstream.Relative() || !p.policy.Load().MayPoint(p.role()) {
		return
	}
	// QEMU's pointer is relative until the guest has started its tablet.
	if p.door.toQEMU() && !p.machine.halted {
		p.adoptPointer()
	}
	if held := p.pointer.held; held != nil {
		if to != p.door.at {
			p.keepPace(held)
		}
		p.extendDrag(held, to)
	}
	if to != p.door.at {
		p.pointer.scrolledAt = time.Time{}
		p.sight.beforeHover(p.screen, p.event.from, to)
	}
	_ = p.door.move(to) // a lost connection refuses the press that follows
}

// keepPace delays a drag's event as long as judging delayed its press.
// Moves that had piled up would arrive at once, and a program then starts no drag.
func (p *pipeline) keepPace(held *press) {
	if !held.arrived.IsZero() && draggable(held.target) {
		wait.Sleep(p.ctx, min(time.Until(held.relayedAt.Add(p.event.at.Sub(held.arrived))), maxDragPause))
	}
}

// extendDrag checks, as a press becomes a drag, that this agent may drag from
// there at all: sliders and brushes act long before the release.
func (p *pipeline) extendDrag(held *press, to image.Point) {
	wasDrag := p.dragging(held)
	held.reach = max(held.reach, distance(image.Point(*held.deed.At), to))
	if wasDrag || !p.dragging(held) {
		return
	}
	deed := held.deed
	deed.Kind, deed.From, deed.Distance = action.Drag, &held.target, held.reach
	start := held.target
	start.Role, start.Name, start.Text, start.Description, start.Painted, start.URL = "", "", "", "", "", ""
	start.States = []action.State{action.Inert}
	judge := func() judgement {
		judged := p.judge(deed, start)
		judged.changes = p.changes()
		return judged
	}
	if !judge().relayed && !p.resolve(action.Query{At: held.deed.At}).MenuOpen {
		p.perform(deed, judge, func(permit, action.Modifiers) error { return nil })
	}
}

func (p *pipeline) dragging(held *press) bool { return held.reach >= p.policy.Load().MinDragDistance() }

func distance(from, to image.Point) int {
	return int(math.Hypot(float64(to.X-from.X), float64(to.Y-from.Y)))
}

func (p *pipeline) press(deed action.Action, mask uint8) {
	if obstacle := p.obstacle(deed); obstacle != "" || p.door.buttons != 0 {
		p.refuse(deed, cmp.Or(obstacle, "another button is held"))
		return
	}
	if last := p.pointer.last; last != nil && last.mask == mask && distance(image.Point(*last.deed.At), image.Point(*deed.At)) <= doubleClickDistance {
		if p.event.at.Sub(last.arrived) < doubleClickTime {
			deed.Kind = action.DoubleClick
		} else {
			// Holding the first click back must not turn two clicks into a double one.
			time.Sleep(doubleClickTime - time.Since(last.relayedAt))
		}
	}
	p.finishTyping()
	var judged judgement
	waits, earlier, clicks := p.waits, p.pointer.last, 0
	p.perform(deed, func() judgement {
		found := p.resolve(action.Query{At: deed.At, Hovering: true})
		judged = p.judgePress(deed, found)
		if judged.mayPass() && p.stale(image.Point(*deed.At), judged.target, found) {
			judged = p.doubt(judged, action.Stale, "the screen has changed there since the last screenshot; take a new one")
		}
		clicks = clicksToRepeat(earlier, judged)
		return judged
	}, func(permit permit, modifiers action.Modifiers) error {
		pressed := &press{deed: deed, target: judged.target, tier: judged.risk.Tier(), permit: permit, mask: mask, arrived: p.event.at, relayedAt: time.Now()}
		p.pointer.last = pressed
		masks := append(slices.Repeat([]uint8{mask, 0}, clicks), mask)
		switch waited := p.waits != waits; {
		// Its first click is too long ago to count. One that hit another control is not repeated on this one.
		case waited && deed.Kind == action.DoubleClick && sameControl(earlier.target, judged.target):
			return p.door.setButtons(permit, modifiers, mask, 0, mask, 0)
		case waited, p.releaseIsNext(mask): // in the same write, so that nothing can open under it
			return p.door.setButtons(permit, modifiers, append(masks, 0)...)
		}
		err := p.door.setButtons(permit, modifiers, masks...)
		if err == nil {
			p.pointer.held = pressed
		}
		return err
	})
}

// clicksToRepeat mends a double or triple click that judging has drawn out. Earlier clicks that only selected
// are sent again with the last, once no toolkit would count them twice.
func clicksToRepeat(earlier *press, judged judgement) int {
	const timeToRecord = 50 * time.Millisecond
	target := judged.target
	if judged.deed.Kind != action.DoubleClick || !judged.relayed || time.Since(earlier.relayedAt) < doubleClickTime-timeToRecord ||
		earlier.tier > action.TierNavigate || judged.deed.Held != "" || !sameControl(earlier.target, target) {
		return 0
	}
	isText := target.Is(action.Editable) || target.Role == "terminal"
	clicks := 0
	switch {
	case earlier.deed.Kind == action.DoubleClick && isText:
		clicks = 2
	case earlier.deed.Kind == action.Click && (isText || target.Is(action.Selected) || target.Is(action.Inert) || target.Role == "directory pane"):
		clicks = 1
	default:
		return 0
	}
	time.Sleep(longestDoubleClick - time.Since(earlier.relayedAt))
	return clicks
}

// releaseIsNext reports whether the next event lets the button go where it is.
func (p *pipeline) releaseIsNext(mask uint8) bool {
	if step := p.event.step; step != nil {
		return step.Verb == call.Click
	}
	release, _ := p.event.message.(rfb.PointerEvent)
	release.Buttons &^= mask
	return p.peek() == release
}

// release decides whether letting the button go merely ends the click that was
// allowed, or is an action of its own.
func (p *pipeline) release(deed action.Action) {
	held := p.pointer.held
	if p.holding != nil {
		return // the button stays down until the answer
	}
	relay := func(permit permit, modifiers action.Modifiers) error {
		err := p.door.setButtons(permit, modifiers, 0)
		if err == nil {
			p.pointer.held = nil
		}
		return err
	}
	var found *finding
	if p.obstacle(deed) == "" {
		if p.dragging(held) {
			p.keepPace(held)
		}
		found = new(p.resolve(action.Query{At: deed.At, Hovering: true}))
		if p.endsClick(held, *found) {
			if relay(held.permit, p.keyboard.Held()) == nil {
				p.noteRelayed(held.deed)
			}
			return
		}
	}
	deed.Kind = action.Release
	if p.dragging(held) && (found == nil || p.drops(held, *found)) {
		deed.Kind, deed.From, deed.Distance = action.Drag, &held.target, held.reach
	}
	var judged judgement
	relayed := p.perform(deed, func() judgement {
		if found.changes != p.changes() {
			*found = p.resolve(action.Query{At: deed.At, Hovering: true})
		}
		if deed.Kind == action.Drag {
			judged = p.judgePress(p.withDropped(deed, *found))
		} else {
			judged = p.judgePress(deed, *found)
		}
		return judged
	}, relay)
	if relayed && deed.Kind == action.Drag && judged.risk.Pastes {
		p.noteTerminalInput(*found, string(unknownKey), nil)
	}
}

// drops tells the end of a drag from a slide into a menu. GTK 4 shows what is dragged in a window that passes for one.
func (p *pipeline) drops(held *press, found finding) bool {
	if !found.MenuOpen || isMenuItem(found.Target) || found.Target.Is(action.Opaque) {
		return !found.MenuOpen && !isMenuItem(found.Target)
	}
	carried := p.resolve(action.Query{Selection: action.Dragged, FilesOnly: true}).Content
	return carried == nil || carried.App == held.target.App
}

func (p *pipeline) endsClick(held *press, found finding) bool {
	target := found.Target
	switch {
	case p.dragging(held) || target.App == "" && !p.config.Blind:
		return false
	case target.Is(action.Opaque):
		// Any release in a menu that cannot be read may press something new.
		return !found.MenuOpen || target.WindowID == held.target.WindowID && held.reach == 0
	case target.Unresolved == "" && target.ID == held.target.ID && target.Name == held.target.Name:
		return true
	}
	// With no menu open, X gives the release to the window that was pressed.
	return held.reach == 0 && !found.MenuOpen && !target.Is(action.InPage) && target.WindowID != held.target.WindowID
}

func isMenuItem(target action.Target) bool { return strings.HasSuffix(target.Role, "menu item") }

// scroll relays one step of the wheel, whose release means nothing.
func (p *pipeline) scroll(deed action.Action, mask uint8) {
	deed.Kind = action.Scroll
	p.finishTyping()
	state := &p.pointer
	p.perform(deed, func() judgement {
		inRun := p.lagging != nil && p.lagging.deed.Kind == action.Scroll && time.Since(state.scrolledAt) < readingLife
		if !inRun || state.scrolled.changes != p.changes() {
			state.scrolled, state.scrolledAt = p.resolve(action.Query{At: deed.At, Hovering: true}), time.Now()
		}
		judged := p.judge(deed, state.scrolled.Target)
		judged.changes = state.scrolled.changes
		return judged
	}, func(permit permit, modifiers action.Modifiers) error {
		return p.door.setButtons(permit, modifiers, p.door.buttons|mask, p.door.buttons)
	})
}
