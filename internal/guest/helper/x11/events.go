package x11

import (
	"context"
	"image"
	"slices"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// topLevel is what events have told of a mapped child of the root.
type topLevel struct {
	client          ID
	kind            Kind
	bounds          image.Rectangle
	above           ID
	mapped, changed time.Time
	closed          chan struct{}
}

func (d *Display) takeStock() error {
	tree, err := xproto.QueryTree(d.conn, d.root).Reply()
	if err != nil {
		return err
	}
	for _, id := range tree.Children {
		if flags, err := xproto.GetWindowAttributes(d.conn, id).Reply(); err == nil && flags.MapState == xproto.MapStateViewable {
			d.add(id, time.Time{})
		}
	}
	return nil
}

// WatchProcesses calls notice for the process of each window, hidden or not, now and as it is made.
func (d *Display) WatchProcesses(notice func(pid int)) {
	d.onProcess.Store(&notice)
	if tree, err := xproto.QueryTree(d.conn, d.root).Reply(); err == nil {
		for _, id := range tree.Children {
			notice(d.askPID(id)())
		}
	}
}

// add notes a mapped window, and reports whether it can take input.
func (d *Display) add(id ID, when time.Time) bool {
	w, exists := d.read(id)
	if !exists {
		return false
	}
	top := &topLevel{kind: w.Kind, bounds: w.FrameBounds, mapped: when, changed: when, closed: make(chan struct{})}
	if w.Managed {
		top.client = w.ID
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tops[id] = top
	return matters(top)
}

func (d *Display) top(frame ID) *topLevel {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.tops[frame]
}

func matters(top *topLevel) bool {
	return top != nil && top.kind != Overlay && visible(top.bounds)
}

func (d *Display) watch() {
	defer close(d.done)
	for {
		event, err := d.events.WaitForEvent()
		if event == nil && err == nil {
			return
		}
		if kind := d.handle(event); kind != "" {
			d.mu.Lock()
			d.changes++
			d.mu.Unlock()
			d.onEvent(kind)
		}
	}
}

// handle returns the kind of change that an event is, if it is one.
func (d *Display) handle(event xgb.Event) string {
	changed := false
	switch event := event.(type) {
	case xproto.CreateNotifyEvent:
		if notice := d.onProcess.Load(); notice != nil {
			(*notice)(d.askPID(event.Window)())
		}
	case xproto.MapNotifyEvent:
		changed = d.add(event.Window, time.Now())
	case xproto.UnmapNotifyEvent:
		d.mu.Lock()
		changed = matters(d.tops[event.Window])
		if top := d.tops[event.Window]; top != nil {
			close(top.closed)
		}
		delete(d.tops, event.Window)
		d.mu.Unlock()
	case xproto.ConfigureNotifyEvent:
		if event.Window == d.own {
			d.answerManagerSyncs(uint16(event.X))
			break
		}
		changed = d.moved(event)
	case xproto.PropertyNotifyEvent:
		if event.Atom != d.atoms["_NET_ACTIVE_WINDOW"] {
			break
		}
		if active := ID(firstOf(d.property(d.root, event.Atom))); active != d.active {
			d.active = active
			return "focus"
		}
	case xproto.SelectionNotifyEvent:
		d.noteConversion(event)
	case xproto.ClientMessageEvent:
		data := event.Data.Data32
		if event.Type == d.atoms["_RFBGATE_SYNC"] || event.Type == d.atoms["WM_PROTOCOLS"] && data[0] == uint32(d.atoms["_NET_WM_PING"]) {
			d.answer(data[1])
		}
	}
	if changed {
		return "window"
	}
	return ""
}

func (d *Display) moved(event xproto.ConfigureNotifyEvent) bool {
	bounds := rectangle(event.X, event.Y, event.Width+2*event.BorderWidth, event.Height+2*event.BorderWidth)
	d.mu.Lock()
	defer d.mu.Unlock()
	top := d.tops[event.Window]
	if top == nil || top.bounds == bounds && top.above == event.AboveSibling {
		return false
	}
	top.bounds, top.above, top.changed = bounds, event.AboveSibling, time.Now()
	return matters(top)
}

// Changes counts the changes of windows and focus so far.
func (d *Display) Changes() uint64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.changes
}

// Age is the time since a window appeared, moved or was raised, or zero if that was not seen.
func (d *Display) Age(w Window) time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	if top := d.tops[w.Frame]; top != nil && !top.changed.IsZero() {
		return time.Since(top.changed)
	}
	return 0
}

// Popups returns the open menus and lists, newest first, as of the last Sync.
func (d *Display) Popups() []Window {
	var frames []ID
	d.mu.Lock()
	for id, top := range d.tops {
		if top.kind == Popup && matters(top) {
			frames = append(frames, id)
		}
	}
	slices.SortFunc(frames, func(a, b ID) int {
		if order := d.tops[b].mapped.Compare(d.tops[a].mapped); order != 0 {
			return order
		}
		return int(b) - int(a)
	})
	d.mu.Unlock()
	var popups []Window
	for _, frame := range frames {
		if w, exists := d.read(frame); exists && w.Kind == Popup {
			popups = append(popups, w)
		}
	}
	return popups
}

// Sync waits until every event so far has been taken into account.
func (d *Display) Sync(ctx context.Context) error {
	return d.await(ctx, 0, nil, func(serial uint32) { d.send(d.own, d.atoms["_RFBGATE_SYNC"], 0, serial) })
}

// Ping waits until a window's application has read the events sent to it so
// far, or has closed the window. It returns at once if the application does
// not take pings.
func (d *Display) Ping(ctx context.Context, w Window) error {
	if !w.Pings {
		return nil
	}
	top := d.top(w.Frame)
	if top == nil { // closed, or so new that its event is on the way
		if err := d.Sync(ctx); err != nil {
			return err
		}
		if top = d.top(w.Frame); top == nil {
			return nil
		}
	}
	return d.await(ctx, 0, top.closed, func(serial uint32) { d.send(w.ID, d.atoms["WM_PROTOCOLS"], d.atoms["_NET_WM_PING"], serial) })
}

// managerSync marks the serials of SyncManager, whose low bits travel as a position.
const (
	managerSync  = 1 << 31
	positionMask = 1<<12 - 1
)

// SyncManager waits until the window manager has handled its events so far.
// It holds each click before the application gets it, and maps and focuses new
// windows. A request to move a hidden window passes through the same queue.
func (d *Display) SyncManager(ctx context.Context) error {
	return d.await(ctx, managerSync, nil, func(serial uint32) {
		xproto.ConfigureWindow(d.conn, d.own, xproto.ConfigWindowX, []uint32{serial & positionMask})
	})
}

func (d *Display) answerManagerSyncs(position uint16) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for serial, answered := range d.waiting {
		// A window manager may merge requests, so an answer covers earlier ones too.
		if serial&managerSync != 0 && (uint32(position)-serial)&positionMask < positionMask/2 {
			close(answered)
			delete(d.waiting, serial)
		}
	}
}

func (d *Display) send(to ID, kind, protocol xproto.Atom, serial uint32) {
	message := xproto.ClientMessageEvent{
		Format: 32, Window: to, Type: kind,
		Data: xproto.ClientMessageDataUnionData32New([]uint32{uint32(protocol), serial, uint32(to), 0, 0}),
	}
	xproto.SendEvent(d.conn, false, to, xproto.EventMaskNoEvent, string(message.Bytes()))
}

func (d *Display) await(ctx context.Context, mark uint32, moot <-chan struct{}, ask func(serial uint32)) error {
	answered := make(chan struct{})
	d.mu.Lock()
	d.serial = (d.serial + 1) &^ managerSync
	serial := d.serial | mark
	d.waiting[serial] = answered
	d.mu.Unlock()
	defer d.answer(serial)
	ask(serial)
	select {
	case <-answered:
		return nil
	case <-moot:
		return nil
	case <-d.done:
		return ErrGone
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (d *Display) answer(serial uint32) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if answered, found := d.waiting[serial]; found {
		close(answered)
		delete(d.waiting, serial)
	}
}
