package x11

import (
	"image"
	"slices"
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/encoding/charmap"
)

const (
	maxPropertyWords = 256 // a kilobyte holds any real title
	maxFrameDepth    = 3   // window managers wrap a client in one or two windows
	maxNesting       = 32  // toolkits nest a few windows inside their own

	inputEvents = xproto.EventMaskButtonPress | xproto.EventMaskButtonRelease | xproto.EventMaskKeyPress
)

// Kind is what a window is for.
type Kind int

// The kinds of window.
const (
	Normal       Kind = iota
	Dialog            // asks something
	Popup             // a menu or list that takes the input while it is open
	Overlay           // a tooltip or drag icon, which takes no input
	Notification      // or floating tool bar, which takes clicks only on itself
	Dock              // a panel
	Desktop           // the icons and wallpaper
	Shell             // all that GNOME Shell draws
)

var windowTypes = map[string]Kind{
	"_NET_WM_WINDOW_TYPE_NORMAL": Normal, "_NET_WM_WINDOW_TYPE_DIALOG": Dialog,
	"_NET_WM_WINDOW_TYPE_POPUP_MENU": Popup, "_NET_WM_WINDOW_TYPE_DROPDOWN_MENU": Popup, "_NET_WM_WINDOW_TYPE_COMBO": Popup,
	"_NET_WM_WINDOW_TYPE_TOOLTIP": Overlay, "_NET_WM_WINDOW_TYPE_DND": Overlay,
	"_NET_WM_WINDOW_TYPE_NOTIFICATION": Notification, "_NET_WM_WINDOW_TYPE_SPLASH": Notification,
	"_NET_WM_WINDOW_TYPE_UTILITY": Notification,
	"_NET_WM_WINDOW_TYPE_DOCK":    Dock, "_NET_WM_WINDOW_TYPE_DESKTOP": Desktop,
}

// Window is an application's top-level window. The zero Window is the root.
type Window struct {
	ID ID
	// Frame is the child of the root that holds it, which is the window itself
	// if it has no decorations.
	Frame               ID
	Bounds, FrameBounds image.Rectangle
	// Shadow is the margin, left and top, that the application draws round itself.
	Shadow       image.Point
	PID          int
	Class, Title string
	// Picker is set for GTK 3's dialog for choosing files, and List for a popup of completions.
	Picker, List bool
	Kind         Kind
	TransientFor ID
	// Managed is false for a window that bypasses the window manager.
	Managed, Modal, Pings bool
}

func (d *Display) property(id ID, name xproto.Atom) xproto.GetPropertyCookie {
	return xproto.GetProperty(d.conn, false, id, name, xproto.GetPropertyTypeAny, 0, maxPropertyWords)
}

func bytesOf(cookie xproto.GetPropertyCookie) []byte {
	reply, err := cookie.Reply()
	if err != nil {
		return nil
	}
	return reply.Value
}

func wordsOf(cookie xproto.GetPropertyCookie) []uint32 {
	var words []uint32
	for data := bytesOf(cookie); len(data) >= 4; data = data[4:] {
		words = append(words, xgb.Get32(data))
	}
	return words
}

func firstOf(cookie xproto.GetPropertyCookie) uint32 {
	if words := wordsOf(cookie); len(words) > 0 {
		return words[0]
	}
	return 0
}

func latin1(data []byte) string {
	text, _ := charmap.ISO8859_1.NewDecoder().Bytes(data)
	return string(text)
}

// clientOf finds the application's window inside a frame.
func (d *Display) clientOf(frame ID) (client ID, managed bool) {
	d.mu.Lock()
	top := d.tops[frame]
	if top != nil && top.client != 0 {
		defer d.mu.Unlock()
		return top.client, true
	}
	d.mu.Unlock()

	level := []ID{frame}
	for range maxFrameDepth {
		states, trees := make([]xproto.GetPropertyCookie, len(level)), make([]xproto.QueryTreeCookie, len(level))
		for index, id := range level {
			states[index], trees[index] = d.property(id, d.atoms["WM_STATE"]), xproto.QueryTree(d.conn, id)
		}
		var next []ID
		for index, id := range level {
			if len(bytesOf(states[index])) > 0 {
				if top != nil {
					d.mu.Lock()
					top.client = id
					d.mu.Unlock()
				}
				return id, true
			}
			if tree, err := trees[index].Reply(); err == nil {
				next = append(next, tree.Children...)
			}
		}
		level = next
	}
	return frame, false
}

// Owner returns the process of the window that a dialog serves.
func (d *Display) Owner(dialog Window) int {
	if dialog.TransientFor == 0 {
		return dialog.PID
	}
	return d.askPID(dialog.TransientFor)()
}

// read describes the window in a child of the root. It fails if that has just been destroyed.
func (d *Display) read(frame ID) (Window, bool) {
	id, managed := d.clientOf(frame)
	var (
		attributes    = xproto.GetWindowAttributes(d.conn, frame)
		frameGeometry = xproto.GetGeometry(d.conn, xproto.Drawable(frame))
		geometry      = xproto.GetGeometry(d.conn, xproto.Drawable(id))
		origin        = xproto.TranslateCoordinates(d.conn, id, d.root, 0, 0)
		class         = d.property(id, xproto.AtomWmClass)
		title         = d.property(id, d.atoms["_NET_WM_NAME"])
		oldTitle      = d.property(id, xproto.AtomWmName)
		role          = d.property(id, d.atoms["WM_WINDOW_ROLE"])
		types         = d.property(id, d.atoms["_NET_WM_WINDOW_TYPE"])
		states        = d.property(id, d.atoms["_NET_WM_STATE"])
		protocols     = d.property(id, d.atoms["WM_PROTOCOLS"])
		transientFor  = d.property(id, xproto.AtomWmTransientFor)
		shadow        = d.property(id, d.atoms["_GTK_FRAME_EXTENTS"])
		pid           = d.askPID(id)
	)
	purpose := string(bytesOf(role))
	w := Window{
		ID: id, Frame: frame, Managed: managed, PID: pid(), Title: string(bytesOf(title)), TransientFor: ID(firstOf(transientFor)),
		Modal:  slices.Contains(wordsOf(states), uint32(d.atoms["_NET_WM_STATE_MODAL"])),
		Picker: purpose == "GtkFileChooserDialog",
		Pings:  slices.Contains(wordsOf(protocols), uint32(d.atoms["_NET_WM_PING"])),
	}
	flags, err1 := attributes.Reply()
	outer, err2 := frameGeometry.Reply()
	inner, err3 := geometry.Reply()
	corner, err4 := origin.Reply()
	if err1 != nil || err2 != nil || err3 != nil || err4 != nil {
		return Window{}, false
	}
	w.FrameBounds = rectangle(outer.X, outer.Y, outer.Width+2*outer.BorderWidth, outer.Height+2*outer.BorderWidth)
	w.Bounds = rectangle(corner.DstX, corner.DstY, inner.Width, inner.Height)
	if w.Title == "" {
		w.Title = latin1(bytesOf(oldTitle))
	}
	if names := strings.Split(latin1(bytesOf(class)), "\x00"); len(names) > 1 {
		w.Class = names[1]
	}
	if margins := wordsOf(shadow); len(margins) == 4 {
		w.Shadow = image.Pt(int(margins[0]), int(margins[2]))
	}
	declared := wordsOf(types)
	w.Kind = d.kindOf(declared, flags.OverrideRedirect, managed)
	if w.Kind == Notification && purpose == "Popup" && flags.OverrideRedirect {
		w.Kind = Popup // a panel of Gecko's, such as its main menu
	}
	w.List = slices.Contains(declared, uint32(d.atoms["_NET_WM_WINDOW_TYPE_COMBO"]))
	if w.Kind == Popup && w.Title == guardTitle {
		w.Kind, w.Title = Shell, ""
	}
	if w.Kind == Popup && len(declared) == 0 && flags.AllEventMasks&inputEvents == 0 && !w.Pings {
		// A bare window that listens to nothing, such as tint2's tooltip.
		if tree, err := xproto.QueryTree(d.conn, id).Reply(); err == nil && len(tree.Children) == 0 {
			w.Kind = Overlay
		}
	}
	return w, true
}

func (d *Display) kindOf(types []uint32, bypasses, managed bool) Kind {
	kind := Normal
	for _, atom := range types {
		if known, found := d.kinds[xproto.Atom(atom)]; found {
			kind = known
			break
		}
	}
	switch {
	case bypasses && !managed && (kind == Normal || kind == Dialog):
		return Popup
	case managed && kind == Popup:
		return Normal // a torn-off menu
	}
	return kind
}

func rectangle(x, y int16, width, height uint16) image.Rectangle {
	return image.Rect(int(x), int(y), int(x)+int(width), int(y)+int(height))
}
