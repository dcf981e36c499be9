package helper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"sync/atomic"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
	"github.com/rfbgate/rfbgate/internal/guest/helper/devtools"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
)

const (
	// longestInspection applies when the caller's deadline is later, or absent.
	longestInspection = 20 * time.Second
	// unwindTime lets an inspection that met its deadline say what it was waiting for.
	unwindTime = 20 * time.Millisecond
	// maxAttempts bounds how often a reading is taken again because windows or the focus changed during it.
	maxAttempts = 3
)

// inspection is the state of one query. It belongs to one goroutine.
type inspection struct {
	// Reader reads the tree. It is nil if there is no accessibility bus.
	*atspi.Reader

	helper *Helper
	ctx    context.Context
	bus    *atspi.Bus
	query  action.Query
	// key is Query.Key, parsed, and sent is when Query.After was relayed.
	key  action.Keystroke
	sent time.Time

	// popups are the open menus and lists, newest first.
	popups []x11.Window

	// These describe the window that would take the input. See enter.
	window  x11.Window
	program program
	apps    []atspi.App // empty if the program has no tree
	app     atspi.App
	toolkit toolkit
	// link is nil unless the program is a browser with a DevTools link.
	link *devtools.Browser
	// top is the window's node, and nil in a popup.
	top *atspi.Node
	// tops are the application's top-levels, if finding top listed them.
	tops []*atspi.Node

	dialogs map[atspi.Ref]*dialog
	// described maps Target.ID to its node.
	described map[string]*atspi.Node
	// wrappers counts steps into focused containers, which a circular tree would make endless.
	wrappers int
	failure  error
	// known holds the X facts, for an answer that cannot wait for the rest.
	known *atomic.Pointer[action.Target]
}

// Inspect says what an action would hit. Whatever goes wrong, or misses ctx's
// deadline, is given as the cause in Target.Unresolved.
func (h *Helper) Inspect(ctx context.Context, query action.Query) action.Reading {
	ctx, cancel := context.WithTimeout(ctx, longestInspection)
	defer cancel()
	in := h.newInspection(ctx, query)
	answer := make(chan action.Reading, 1)
	select {
	case h.slots <- struct{}{}:
		// X calls take no deadline, so they are made where they can be abandoned.
		go func() {
			defer func() { <-h.slots }()
			h.measureSpeed()
			reading := in.run()
			reading.Slowness, reading.DebugPorts = int(h.speed.slowness.Load()), h.links.Ports()
			answer <- reading
		}()
	case <-ctx.Done():
	}
	select {
	case reading := <-answer:
		return bounded(reading)
	case <-ctx.Done():
	}
	select {
	case reading := <-answer:
		return bounded(reading)
	case <-time.After(unwindTime):
		return bounded(in.unresolved(ctx.Err()))
	}
}

func (h *Helper) newInspection(ctx context.Context, query action.Query) *inspection {
	in := &inspection{
		helper: h, ctx: ctx, bus: h.bus.Load(), query: query, toolkit: generic{},
		dialogs: map[atspi.Ref]*dialog{}, described: map[string]*atspi.Node{}, known: new(atomic.Pointer[action.Target]),
	}
	in.known.Store(&action.Target{})
	if in.bus != nil {
		in.Reader = in.bus.Reader(ctx)
	}
	if query.After != nil {
		in.sent = time.Now().Add(-time.Duration(min(max(query.After.AgeMS, 0), 1e9)) * time.Millisecond)
	}
	return in
}

func (in *inspection) run() (reading action.Reading) {
	defer func() {
		// Trees come from programs that may be hostile; one must not end the helper.
		if fault := recover(); fault != nil {
			in.helper.config.Log.Error().Any("fault", fault).Msg("an inspection failed")
			reading = in.unresolved(errors.New("the helper failed to read the application"))
		}
	}()
	if err := in.check(); err != nil {
		return in.unresolved(err)
	}
	if in.query.Pointer {
		at, buttons, err := in.helper.display.Pointer()
		if err != nil {
			return in.unresolved(err)
		}
		return action.Reading{Pointer: &action.Pointer{At: action.Point(at), Buttons: buttons}}
	}
	hoverSeen := in.query.After != nil && in.settle()
	if in.query.Selection != "" {
		content, err := in.readSelection()
		if err != nil {
			return in.unresolved(err)
		}
		return action.Reading{Content: content}
	}
	awaitsHover := in.query.Hovering && in.query.At != nil && !hoverSeen
	if awaitsHover {
		in.awaitPointer()
	}
	display := in.helper.display
	if in.query.After == nil || awaitsHover { // settling ends with one
		in.fail(display.Sync(in.ctx))
	}
	for attempt := 1; in.failure == nil; attempt++ {
		before := in.changes()
		reading = in.read()
		in.fail(display.Sync(in.ctx))
		if in.changes() == before || attempt == maxAttempts || in.ctx.Err() != nil {
			break
		}
		in.restart()
	}
	if err := in.err(); err != nil {
		return in.unresolved(err)
	}
	return reading
}

// changes moves on with whatever outdates a reading. The focus can move within a window, which matters to a key.
func (in *inspection) changes() uint64 {
	if in.query.Key == "" {
		return in.helper.display.Changes()
	}
	return in.helper.display.Changes() + in.helper.focusMoves.Load()
}

func (in *inspection) check() (err error) {
	if in.query.Key != "" {
		in.key, err = action.ParseKeystroke(in.query.Key)
	}
	if in.query.At != nil {
		size, err := in.helper.display.Size()
		if err != nil {
			return err
		}
		if at := in.at(); !at.In(image.Rectangle{Max: size}) {
			return fmt.Errorf("the point %d,%d is outside the %dx%d screen", at.X, at.Y, size.X, size.Y)
		}
	}
	return err
}

func (in *inspection) read() action.Reading {
	in.popups = in.helper.display.Popups()
	reading := action.Reading{MenuOpen: len(in.popups) > 0}
	if in.query.Fields {
		return in.surroundings()
	}
	if in.query.Survey != "" {
		at, buttons, err := in.helper.display.Pointer()
		in.fail(err)
		return action.Reading{Survey: in.survey(), Pointer: &action.Pointer{At: action.Point(at), Buttons: buttons}}
	}
	changes := in.helper.display.Changes()
	if same, still := in.stillTyping(); still {
		return same
	}
	if in.query.At != nil {
		in.readPoint(&reading)
	} else {
		in.readFocus(&reading)
	}
	if age := in.helper.display.Age(in.window); age > 0 {
		reading.WindowAgeMS = max(1, int(age.Milliseconds()))
	}
	if len(in.apps) > 0 && in.err() == nil {
		in.toolkit.finish(in, &reading)
	}
	if reading.Target.Role == "terminal" && !reading.Target.Is(action.InPage) && in.err() == nil {
		in.readTerminal(&reading)
	}
	if in.err() == nil {
		in.readUpload(&reading)
	}
	in.noteTyping(reading, changes)
	return reading
}

// restart drops all that was read from the tree, and any error in reading it.
func (in *inspection) restart() {
	clear(in.dialogs)
	clear(in.described)
	in.wrappers = 0
	if in.bus != nil {
		in.Reader = in.bus.Reader(in.ctx)
	}
}

// reread drops the nodes read so far, and returns a fresh copy of one.
func (in *inspection) reread(node *atspi.Node) *atspi.Node {
	in.Forget()
	if in.top != nil {
		in.top = cmp.Or(in.Node(in.top.Ref), in.top)
	}
	return cmp.Or(in.Node(node.Ref), node)
}

func (in *inspection) at() image.Point { return image.Pt(in.query.At.X, in.query.At.Y) }

// fail makes the target unresolved, unless err is nil. The first cause stands.
func (in *inspection) fail(err error) {
	if in.failure == nil {
		in.failure = err
	}
}

func (in *inspection) err() error {
	if in.failure == nil && in.Reader != nil {
		return in.Err()
	}
	return in.failure
}

func (in *inspection) unresolved(err error) action.Reading {
	target := *in.known.Load()
	subject := target.App
	if subject == "" {
		subject = "the desktop"
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		target.Unresolved = subject + " is not responding"
	case errors.Is(err, atspi.ErrLeft):
		target.Unresolved = subject + " closed while it was being read"
	default:
		target.Unresolved = err.Error()
	}
	return action.Reading{Target: target}
}

// sleep waits, and reports whether the inspection can go on.
func (in *inspection) sleep(duration time.Duration) bool {
	if duration > 0 {
		select {
		case <-time.After(duration):
		case <-in.ctx.Done():
			in.fail(in.ctx.Err())
		}
	}
	return in.err() == nil
}
