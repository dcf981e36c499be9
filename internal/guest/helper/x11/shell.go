package x11

import "github.com/jezek/xgb/xproto"

// A compositing shell draws on the server's overlay window, and keeps a
// "guard" window beneath all others to catch clicks on its background.
const guardTitle = "mutter guard window"

// isOverlayWindow reports whether a child of the root is the server's own.
func (d *Display) isOverlayWindow(frame ID) bool {
	return uint32(frame)&^d.idMask == 0
}

// Shell returns the window that stands for a compositing shell, if there is one.
func (d *Display) Shell() (Window, bool) {
	d.mu.Lock()
	var guard ID
	for id, top := range d.tops {
		if top.kind == Shell {
			guard = id
		}
	}
	d.mu.Unlock()
	if guard == 0 {
		return Window{}, false
	}
	return d.read(guard)
}

// ShellGrabs reports whether a shell has taken all input for a menu or a dialog.
func (d *Display) ShellGrabs() bool {
	if _, present := d.Shell(); !present {
		return false
	}
	reply, err := xproto.GetInputFocus(d.conn).Reply()
	if err != nil || reply.Focus <= xproto.InputFocusPointerRoot {
		return false
	}
	tree, err := xproto.QueryTree(d.conn, reply.Focus).Reply()
	return err == nil && tree.Parent != d.root && tree.Parent != 0 && d.isOverlayWindow(tree.Parent)
}
