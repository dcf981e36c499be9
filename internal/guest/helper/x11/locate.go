package x11

import (
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"
)

// WindowAt returns the window that a click at the point would reach, or its
// decorations. It looks through tooltips, which leave as the pointer arrives.
func (d *Display) WindowAt(at image.Point) (Window, error) {
	for {
		reply, err := xproto.TranslateCoordinates(d.conn, d.root, d.root, int16(at.X), int16(at.Y)).Reply()
		if err != nil {
			return Window{}, ErrGone
		}
		if shell, present := d.Shell(); present && (d.isOverlayWindow(reply.Child) || d.ShellGrabs()) {
			return shell, nil
		}
		if reply.Child == 0 {
			return Window{}, nil
		}
		w, exists := d.read(reply.Child)
		if !exists {
			continue
		}
		if w.Kind != Overlay {
			return w, nil
		}
		for _, below := range d.Windows() {
			if below.Kind != Overlay && at.In(below.FrameBounds) {
				return below, nil
			}
		}
		return Window{}, nil
	}
}

// Focus returns the window that has the input focus.
func (d *Display) Focus() (Window, error) { return d.FocusKnowing(Window{}) }

// FocusKnowing is Focus, and does not read a window again that has just been read.
func (d *Display) FocusKnowing(known Window) (Window, error) {
	reply, err := xproto.GetInputFocus(d.conn).Reply()
	if err != nil {
		return Window{}, ErrGone
	}
	id := reply.Focus
	switch id {
	case xproto.InputFocusNone:
		return Window{}, nil
	case xproto.InputFocusPointerRoot, d.root:
		at, _, err := d.Pointer()
		if err != nil {
			return Window{}, err
		}
		return d.WindowAt(at)
	}
	for range maxNesting {
		if frame := d.frameOf(id); frame != 0 {
			id = frame
			break
		}
		tree, err := xproto.QueryTree(d.conn, id).Reply()
		if err != nil {
			return d.Focus() // the window has closed, and the focus has moved on
		}
		if tree.Parent == d.root {
			break
		}
		id = tree.Parent
	}
	if shell, present := d.Shell(); present && d.isOverlayWindow(id) {
		return shell, nil
	}
	if id == known.Frame && known.Managed {
		return known, nil
	}
	w, exists := d.read(id)
	if !exists {
		return d.Focus()
	}
	if !w.Managed && !visible(w.FrameBounds) && w.Class == "" {
		return Window{}, nil // where a window manager parks the focus
	}
	return w, nil
}

// frameOf returns the frame of a known application window, or zero.
func (d *Display) frameOf(client ID) ID {
	d.mu.Lock()
	defer d.mu.Unlock()
	for frame, top := range d.tops {
		if top.client == client {
			return frame
		}
	}
	return 0
}

// visible tells real windows from the specks and off-screen windows that
// toolkits map in order to hold a grab or the focus.
func visible(bounds image.Rectangle) bool {
	return bounds.Dx() > 2 && bounds.Dy() > 2 && bounds.Max.X > 0 && bounds.Max.Y > 0
}

// Windows returns the windows on the screen, topmost first.
func (d *Display) Windows() []Window {
	tree, err := xproto.QueryTree(d.conn, d.root).Reply()
	if err != nil {
		return nil
	}
	var windows []Window
	for _, frame := range slices.Backward(tree.Children) {
		if d.top(frame) == nil {
			continue
		}
		if w, exists := d.read(frame); exists && visible(w.FrameBounds) {
			windows = append(windows, w)
		}
	}
	return windows
}
