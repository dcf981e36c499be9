package helper

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
)

const (
	// pressQuiet covers what a press starts from a timer or an idle callback, such as a dialog.
	pressQuiet = 50 * time.Millisecond
	// frameQuiet covers the frame in which a toolkit lays out what was scrolled or typed.
	frameQuiet = 20 * time.Millisecond
	// longestWork is how long after a press a busy process is taken to be
	// working on it. A video player is busy for ever.
	longestWork = 750 * time.Millisecond
	// slowPing is a round trip that shows the application was still behind.
	slowPing = 10 * time.Millisecond
	// bystanderWait bounds the wait for a window manager, or for a program that is not the target.
	bystanderWait = 500 * time.Millisecond
	// pointerWait is far more than a VNC server needs to move the pointer.
	pointerWait = 500 * time.Millisecond
	pollStep    = time.Millisecond
	// maxRounds bounds a chain of effects: a menu closes, a dialog opens, the focus moves.
	maxRounds = 4
)

// settle waits until Query.After has taken effect. That input went through the
// window manager to the program that has the keys, and whatever it opened
// comes back the same way, so the wait is repeated until no window changes.
// It reports whether the program under the pointer has seen the pointer arrive, too.
func (in *inspection) settle() bool {
	display, after, began := in.helper.display, *in.query.After, time.Now()
	defer in.restart()
	in.syncDesktop(after)
	for range maxRounds {
		before := display.Changes()
		var target x11.Window
		if in.query.At != nil {
			target, _ = display.WindowAt(in.at())
		}
		window, hoverSeen := in.keyWindow(target), false
		if in.query.At == nil {
			in.settleIn(window, after)
		} else if target.PID == window.PID && in.at().In(target.Bounds) {
			pointer, _, err := display.Pointer()
			hoverSeen = err == nil && pointer == in.at() && target.ID == window.ID
			in.settleIn(window, after)
		} else {
			in.enter(target)
			in.settleBystander(window, after)
		}
		// If the input is old and nobody was behind with it, the window manager has nothing new from it.
		if time.Since(in.sent) > in.stretch(longestWork) && time.Since(began) < slowPing {
			in.fail(display.Sync(in.ctx))
		} else {
			in.syncDesktop(after)
		}
		if in.failure != nil || display.Changes() == before {
			return hoverSeen
		}
	}
	return false
}

func (in *inspection) keyWindow(known x11.Window) x11.Window {
	if popups := in.helper.display.Popups(); len(popups) > 0 {
		return popups[0]
	}
	window, err := in.helper.display.FocusKnowing(known)
	in.fail(err)
	return window
}

// settleBystander gives up quietly, so that one hung program does not block clicks on all the others.
func (in *inspection) settleBystander(window x11.Window, after action.Earlier) {
	ctx, cancel := context.WithTimeout(in.ctx, in.stretch(bystanderWait)-time.Since(in.sent))
	defer cancel()
	other := in.helper.newInspection(ctx, in.query)
	other.sent = in.sent
	other.settleIn(window, after)
}

func (in *inspection) settleIn(window x11.Window, after action.Earlier) {
	in.restart()
	in.enter(window)
	if window.ID == 0 {
		return
	}
	asked := time.Now()
	in.ping()
	if time.Since(asked) > in.stretch(slowPing) && time.Since(in.sent) < in.stretch(longestWork) {
		in.sent = time.Now() // it may only now have read the input
	}
	if in.failure == nil {
		in.openTree()
		in.toolkit.settle(in, after)
	}
}

func (in *inspection) syncDesktop(after action.Earlier) {
	if after.Kind != action.Type {
		ctx, cancel := context.WithTimeout(in.ctx, in.stretch(bystanderWait))
		defer cancel()
		if err := in.helper.display.SyncManager(ctx); !errors.Is(err, context.DeadlineExceeded) {
			in.fail(err)
			return
		}
	}
	in.fail(in.helper.display.Sync(in.ctx))
}

// ping waits until the window's application has read its X events.
func (in *inspection) ping() { in.fail(in.helper.display.Ping(in.ctx, in.window)) }

var focusKeys = setOf("Tab", "Left", "Right", "Up", "Down", "Home", "End", "F6")

// movesFocus reports whether input was a key that only moves the focus or the caret.
func movesFocus(after action.Earlier) bool {
	key, err := action.ParseKeystroke(after.Key)
	return err == nil && after.Kind == action.Key && key.Modifiers&^action.Shift == 0 && focusKeys[key.Name]
}

func (generic) settle(in *inspection, after action.Earlier) {
	switch {
	case after.Kind == action.Type && in.query.At == nil && (in.query.Key == "" || in.key.Printable()):
	case movesFocus(after):
		in.awaitFocusEvent(pressQuiet)
	case after.Kind == action.Type, after.Kind == action.Scroll, after.Key == "BackSpace":
		in.awaitRest(frameQuiet)
	default:
		in.awaitRest(pressQuiet)
	}
}

// awaitFocusEvent waits until the application has reported a move of the focus
// since the earlier input, or until that input is limit old.
func (in *inspection) awaitFocusEvent(limit time.Duration) {
	for len(in.apps) > 0 && time.Since(in.sent) < limit && in.bus.Activity(in.app).FocusMoved.Before(in.sent) && in.sleep(pollStep) {
	}
}

// awaitRest waits until the earlier input is quiet old and the process has
// stopped working. Unlike a fixed wait, that stretches on a loaded machine.
func (in *inspection) awaitRest(quiet time.Duration) {
	in.sleep(quiet - time.Since(in.sent))
	// A process also rests while it waits for the X server, which a ping outlasts.
	for rests := 0; rests < 2 && time.Since(in.sent) < in.stretch(longestWork) && in.failure == nil; {
		if working(in.window.PID) {
			rests = 0
			in.sleep(2 * pollStep)
		} else if rests++; rests == 1 {
			in.ping()
		}
	}
}

// awaitPointer waits until the pointer is at the point and the application there knows it.
func (in *inspection) awaitPointer() {
	display := in.helper.display
	at := in.at()
	for start := time.Now(); ; {
		pointer, _, err := display.Pointer()
		in.fail(err)
		if pointer == at {
			break
		}
		if time.Since(start) > in.stretch(pointerWait) || !in.sleep(pollStep) {
			window, _ := display.WindowAt(at)
			in.enter(window)
			in.fail(fmt.Errorf("the pointer is at %d,%d, not at %d,%d", pointer.X, pointer.Y, at.X, at.Y))
			return
		}
	}
	if window, _ := display.WindowAt(at); at.In(window.Bounds) && in.failure == nil {
		in.enter(window)
		in.ping()
	}
}
