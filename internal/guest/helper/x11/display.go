// Package x11 reads windows, the focus, the pointer and the keymap from an X
// server. It sends no input, and changes no window but its own hidden ones.
package x11

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"log"
	"sync"
	"sync/atomic"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/xproto"
)

// ErrGone is returned once the X server has closed the connection.
var ErrGone = errors.New("the X server is gone")

// ID names a window.
type ID = xproto.Window

var atomNames = []string{
	"WM_STATE", "WM_WINDOW_ROLE", "WM_PROTOCOLS", "_NET_WM_PING", "_NET_WM_NAME", "_NET_WM_PID", "_NET_ACTIVE_WINDOW",
	"_NET_WM_STATE", "_NET_WM_STATE_MODAL", "_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_COMBO",
	"_GTK_FRAME_EXTENTS", "AT_SPI_BUS", "_RFBGATE_SYNC",
	"PRIMARY", "CLIPBOARD", "XdndSelection", "TARGETS", "INCR", "UTF8_STRING", "text/plain", "text/plain;charset=utf-8", "text/uri-list",
}

// Display is a connection to an X server. It is safe for concurrent use.
type Display struct {
	// Events have a connection of their own, so that handling one can ask
	// questions without waiting behind the events that follow it.
	conn, events *xgb.Conn
	root, own    ID
	atoms        map[string]xproto.Atom
	kinds        map[xproto.Atom]Kind
	hasClientIDs bool
	idMask       uint32
	onEvent      func(kind string)
	done         chan struct{}
	// conversions holds a channel for each window that waits for a selection.
	conversions sync.Map
	onProcess   atomic.Pointer[func(pid int)]

	mu      sync.Mutex
	tops    map[ID]*topLevel
	active  ID
	changes uint64
	serial  uint32
	waiting map[uint32]chan struct{}
}

// xgb's logger is a global, and reports a missing Xauthority file as a fault.
var quietLogger sync.Once

// Open connects to a display. onEvent is called with "focus" or "window".
func Open(name string, onEvent func(kind string)) (*Display, error) {
	quietLogger.Do(func() { xgb.Logger = log.New(io.Discard, "", 0) })
	conn, err := xgb.NewConnDisplay(name)
	if err != nil {
		return nil, fmt.Errorf("open the X display: %w", err)
	}
	events, err := xgb.NewConnDisplay(name)
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("open the X display: %w", err)
	}
	d := &Display{
		conn: conn, events: events, onEvent: onEvent, done: make(chan struct{}),
		root:   xproto.Setup(conn).DefaultScreen(conn).Root,
		idMask: xproto.Setup(conn).ResourceIdMask,
		atoms:  map[string]xproto.Atom{}, kinds: map[xproto.Atom]Kind{},
		tops: map[ID]*topLevel{}, waiting: map[uint32]chan struct{}{},
	}
	if err := d.prepare(); err != nil {
		d.Close()
		return nil, fmt.Errorf("prepare the X display: %w", err)
	}
	go d.watch()
	go d.discardErrors()
	return d, nil
}

func (d *Display) prepare() error {
	for _, name := range atomNames {
		atom, err := d.intern(name)
		if err != nil {
			return err
		}
		d.atoms[name] = atom
	}
	for name, kind := range windowTypes {
		atom, err := d.intern(name)
		if err != nil {
			return err
		}
		d.kinds[atom] = kind
	}
	d.hasClientIDs = d.findExtension("X-Resource")

	var err error
	if d.own, err = xproto.NewWindowId(d.events); err != nil {
		return err
	}
	xproto.CreateWindow(d.events, 0, d.own, d.root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0, 0, nil)
	// Qt addresses its answer to a ping to those who select StructureNotify.
	const mask = xproto.EventMaskSubstructureNotify | xproto.EventMaskStructureNotify | xproto.EventMaskPropertyChange
	if err := xproto.ChangeWindowAttributesChecked(d.events, d.root, xproto.CwEventMask, []uint32{mask}).Check(); err != nil {
		return err
	}
	return d.takeStock()
}

func (d *Display) intern(name string) (xproto.Atom, error) {
	reply, err := xproto.InternAtom(d.conn, false, uint16(len(name)), name).Reply()
	if err != nil {
		return 0, err
	}
	return reply.Atom, nil
}

// discardErrors empties the queue in which xgb reports requests that named a
// window which had just been destroyed. A full queue would stall all replies.
func (d *Display) discardErrors() {
	for {
		if event, err := d.conn.WaitForEvent(); event == nil && err == nil {
			return
		}
	}
}

// Done is closed when the connection has ended.
func (d *Display) Done() <-chan struct{} { return d.done }

// Close disconnects.
func (d *Display) Close() {
	d.conn.Close()
	d.events.Close()
}

// Size returns the size of the screen.
func (d *Display) Size() (image.Point, error) {
	reply, err := xproto.GetGeometry(d.conn, xproto.Drawable(d.root)).Reply()
	if err != nil {
		return image.Point{}, ErrGone
	}
	return image.Pt(int(reply.Width), int(reply.Height)), nil
}

// Pointer returns the pointer's position, and the mask of its first three buttons.
func (d *Display) Pointer() (at image.Point, buttons uint8, _ error) {
	reply, err := xproto.QueryPointer(d.conn, d.root).Reply()
	if err != nil {
		return image.Point{}, 0, ErrGone
	}
	return image.Pt(int(reply.RootX), int(reply.RootY)), uint8(reply.Mask / xproto.ButtonMask1 & 0b111), nil
}

// Keysyms returns the keysyms of every keycode.
func (d *Display) Keysyms() ([][]xproto.Keysym, error) {
	setup := xproto.Setup(d.conn)
	count := int(setup.MaxKeycode-setup.MinKeycode) + 1
	reply, err := xproto.GetKeyboardMapping(d.conn, setup.MinKeycode, byte(count)).Reply()
	if err != nil {
		return nil, fmt.Errorf("read the keymap: %w", err)
	}
	keys, width := make([][]xproto.Keysym, count), int(reply.KeysymsPerKeycode)
	for index := range keys {
		keys[index] = reply.Keysyms[index*width : (index+1)*width]
	}
	return keys, nil
}

// AccessibilityBus returns the bus address that the root window advertises, if any.
func (d *Display) AccessibilityBus() string {
	return string(bytesOf(d.property(d.root, d.atoms["AT_SPI_BUS"])))
}

// Xwayland reports whether the server only serves the X programs of a Wayland session.
// Before it had an extension of that name, it named its input devices so.
func (d *Display) Xwayland() bool {
	if d.findExtension("XWAYLAND") {
		return true
	}
	const deviceName = "xwayland-pointer"
	if !d.findExtension("XInputExtension") {
		return false
	}
	const listInputDevices = 2
	cookie := d.conn.NewCookie(true, true)
	d.conn.NewRequest([]byte{d.conn.Extensions["XInputExtension"], listInputDevices, 1, 0}, cookie)
	devices, _ := cookie.Reply() // a server that has gone is found out later
	return bytes.Contains(devices, []byte(deviceName))
}

// Group returns which of several keyboard layouts is in use, from 0.
func (d *Display) Group() int {
	const groupShift = 13
	reply, err := xproto.QueryPointer(d.conn, d.root).Reply()
	if err != nil {
		return 0
	}
	return int(reply.Mask >> groupShift & 0b11)
}

// findExtension does what an extension's Init does, less the writes to
// globals that other connections are reading. X-Resource has no events or errors.
func (d *Display) findExtension(name string) bool {
	reply, err := xproto.QueryExtension(d.conn, uint16(len(name)), name).Reply()
	if err != nil || !reply.Present {
		return false
	}
	d.conn.Extensions[name] = reply.MajorOpcode
	return true
}

// askPID starts to ask which process made a window. The server's word is
// taken over the window's own, which any client can set to anything.
func (d *Display) askPID(id ID) func() int {
	if !d.hasClientIDs {
		claimed := d.property(id, d.atoms["_NET_WM_PID"])
		return func() int { return int(firstOf(claimed)) }
	}
	cookie := res.QueryClientIds(d.conn, 1, []res.ClientIdSpec{{Client: uint32(id), Mask: res.ClientIdMaskLocalClientPID}})
	return func() int {
		reply, err := cookie.Reply()
		if err != nil || len(reply.Ids) == 0 || len(reply.Ids[0].Value) == 0 {
			return 0
		}
		return int(reply.Ids[0].Value[0])
	}
}
