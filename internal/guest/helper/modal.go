package helper

import (
	"slices"
	"time"

	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
)

// enterFocus enters the window that keys would go to, and reports whether it has a node.
func (in *inspection) enterFocus() bool {
	display := in.helper.display
	for start := time.Now(); ; in.restart() {
		window, err := in.orShell(display.Focus())
		in.fail(err)
		in.enter(window)
		if !in.openTree() || !in.findTop() {
			return false
		}
		modal := in.grabbingDialog()
		if modal == nil {
			return true
		}
		dialog, _ := in.windowOf(modal, display.Windows())
		if max(time.Since(start), display.Age(dialog)) > in.stretch(focusWait) || !in.sleep(2*pollStep) {
			in.enterDialog(modal)
			return true
		}
	}
}

// grabbingDialog returns a modal dialog that takes the keys sent to in.top.
// A toolkit grabs them as it shows the dialog, before the window manager has focused it.
func (in *inspection) grabbingDialog() *atspi.Node {
	if in.tops == nil {
		in.tops = in.TopLevels(in.app)
	}
	modals := filter(having(in.tops, atspi.Modal|atspi.Visible), func(top *atspi.Node) bool {
		return top.Ref != in.top.Ref && top.Role != "window" && !menuRoles[top.Role]
	})
	if len(modals) == 0 {
		return nil
	}
	windows := in.helper.display.Windows()
	for _, modal := range slices.Backward(modals) {
		window, mapped := in.windowOf(modal, windows)
		if !mapped || serves(window, in.window, windows) || window.TransientFor == 0 && !in.top.Is(atspi.Modal) {
			return modal
		}
	}
	return nil
}

// windowOf finds the X window of another of the application's top-levels.
func (in *inspection) windowOf(top *atspi.Node, windows []x11.Window) (x11.Window, bool) {
	size := in.Extents(top).Size()
	for _, window := range windows {
		gap := window.Bounds.Size().Sub(size)
		if window.PID == in.window.PID && window.ID != in.window.ID && window.Managed && abs(gap.X)+abs(gap.Y) <= maxMisfit/2 {
			return window, true
		}
	}
	return x11.Window{}, false
}

// serves reports whether a dialog belongs to a window, directly or through other dialogs.
func serves(dialog, owner x11.Window, windows []x11.Window) bool {
	for range windows {
		if dialog.TransientFor == owner.ID {
			return true
		}
		index := slices.IndexFunc(windows, func(w x11.Window) bool { return w.ID == dialog.TransientFor })
		if index < 0 {
			break
		}
		dialog = windows[index]
	}
	return false
}

func (in *inspection) enterDialog(modal *atspi.Node) {
	if window, mapped := in.windowOf(modal, in.helper.display.Windows()); mapped {
		app := in.app
		in.enter(window)
		in.openTree()
		in.use(app)
	}
	in.top = modal
}
