package atspi

import (
	"context"
	"slices"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	maxPeers      = 1024  // far more programs than a desktop runs
	maxRecent     = 32    // enough to outlast the events of one menu opening
	maxRemembered = 20000 // roles kept per application; a large window has about 3000 objects
)

// peer is what is remembered of one application. Bus.mu guards it.
type peer struct {
	pid        uint32
	toolkit    string
	roles      map[dbus.ObjectPath]string
	parents    map[dbus.ObjectPath]Ref
	interfaces map[dbus.ObjectPath][]string
	direct     *direct
	dialled    bool
	activity   Activity
	habit      habit
	watches    []*Watch
}

// Activity is what an application's events have told. It is a hint of where
// to look, to be checked against the live tree.
type Activity struct {
	// Focused, Selected and Shown list the objects that gained those states, latest first.
	Focused, Selected, Shown []Ref
	// Descendant is the current cell or row of Container.
	Container, Descendant Ref
	// FocusMoved is when the focus last moved, and Last when any event came.
	FocusMoved, Last time.Time
}

func (b *Bus) peer(name string) *peer {
	p := b.peers[name]
	if p == nil {
		p = &peer{roles: map[dbus.ObjectPath]string{}, parents: map[dbus.ObjectPath]Ref{}, interfaces: map[dbus.ObjectPath][]string{}}
		if len(b.peers) < maxPeers {
			b.peers[name] = p
		}
	}
	return p
}

// Activity returns what an application has reported. It covers every event
// sent before the latest answer to Reader.TopLevels, which takes the same road.
func (b *Bus) Activity(app App) Activity {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.peer(app.Root.Bus).activity
}

func (b *Bus) subscribe(ctx context.Context) error {
	const object = "type='signal',interface='org.a11y.atspi.Event.Object',"
	for _, rule := range []string{
		"type='signal',sender='org.freedesktop.DBus',member='NameOwnerChanged'",
		"type='signal',interface='org.a11y.atspi.Event.Focus'",
		object + "member='StateChanged',arg0='focused'",
		object + "member='StateChanged',arg0='selected'",
		object + "member='StateChanged',arg0='showing'",
		object + "member='ActiveDescendantChanged'",
		object + "member='ChildrenChanged'",
	} {
		if err := b.conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.AddMatch", 0, rule).Err; err != nil {
			return err
		}
	}
	// Applications send only the events that somebody has registered for.
	registry := b.conn.Object(registryName, "/org/a11y/atspi/registry")
	for _, event := range []string{
		"focus:", "object:state-changed:focused", "object:state-changed:selected", "object:state-changed:showing",
		"object:active-descendant-changed", "object:children-changed",
	} {
		if err := registry.CallWithContext(ctx, registryName+".RegisterEvent", 0, event, []string{}, "").Err; err != nil {
			return err
		}
	}
	return nil
}

// listener runs on the connection's reading goroutine, which keeps events in
// order with replies.
type listener struct{ bus *Bus }

func (l listener) DeliverSignal(_, member string, signal *dbus.Signal) {
	if l.bus.note(member, signal) {
		l.bus.onFocus()
	}
}

// note records an event, and reports whether it moved the focus.
func (b *Bus) note(member string, signal *dbus.Signal) bool {
	if len(signal.Body) < 3 {
		return false
	}
	detail, _ := signal.Body[0].(string)
	gained := signal.Body[1] == int32(1)
	source := Ref{signal.Sender, signal.Path}
	b.mu.Lock()
	defer b.mu.Unlock()
	if member == "NameOwnerChanged" {
		b.apps = nil
		b.listings++
		if detail == registryName && signal.Body[1] != "" {
			go b.Close() // the registered events went with the old registry
		}
		if signal.Body[2] == "" {
			delete(b.peers, detail)
		}
		return false
	}
	p := b.peer(signal.Sender)
	p.activity.Last = time.Now()
	switch {
	case member == "ChildrenChanged":
		if signal.Path == rootPath && p.pid == 0 { // the registry's list
			b.apps = nil
			b.listings++
		}
		for _, watch := range p.watches {
			watch.note(signal.Path)
		}
	case member == "ActiveDescendantChanged" && len(signal.Body) > 3:
		p.activity.Container, p.activity.Descendant = source, refOf(signal.Body[3])
		p.activity.FocusMoved = p.activity.Last
	case member == "Focus", detail == "focused" && gained:
		p.activity.Focused, p.activity.FocusMoved = pushed(p.activity.Focused, source), p.activity.Last
		moved := b.lastFocus != source
		b.lastFocus = source
		return moved
	case detail == "selected" && gained:
		p.activity.Selected = pushed(p.activity.Selected, source)
	case detail == "showing" && gained:
		p.activity.Shown = pushed(p.activity.Shown, source)
	}
	return false
}

// pushed returns a new list, since readers hold the old one.
func pushed(list []Ref, ref Ref) []Ref {
	fresh := append(make([]Ref, 0, len(list)+1), ref)
	for _, old := range list {
		if old != ref && len(fresh) < maxRecent {
			fresh = append(fresh, old)
		}
	}
	return fresh
}

// Watch tells whether the children of some objects have changed.
type Watch struct {
	bus  *Bus
	name string
	// Until Narrow is called, early collects every change.
	early, only map[dbus.ObjectPath]bool
	changed     bool
}

// Watch begins to note changes in an application's tree. Call it before
// reading the tree, and Narrow afterwards.
func (b *Bus) Watch(name string) *Watch {
	w := &Watch{bus: b, name: name, early: map[dbus.ObjectPath]bool{}}
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.peer(name)
	p.watches = append(p.watches, w)
	return w
}

func (w *Watch) note(path dbus.ObjectPath) {
	if w.only == nil && len(w.early) < maxRemembered {
		w.early[path] = true
	}
	w.changed = w.changed || w.only[path]
}

// Narrow names the objects whose children matter.
func (w *Watch) Narrow(refs []Ref) {
	w.bus.mu.Lock()
	defer w.bus.mu.Unlock()
	w.only = make(map[dbus.ObjectPath]bool, len(refs))
	for _, ref := range refs {
		w.only[ref.Path] = true
		w.changed = w.changed || w.early[ref.Path]
	}
	w.early = nil
}

// Changed reports whether any of them has gained or lost a child.
func (w *Watch) Changed() bool {
	w.bus.mu.Lock()
	defer w.bus.mu.Unlock()
	return w.changed || !w.bus.conn.Connected()
}

// Stop ends the watch.
func (w *Watch) Stop() {
	w.bus.mu.Lock()
	defer w.bus.mu.Unlock()
	w.changed = true
	if p := w.bus.peers[w.name]; p != nil {
		p.watches = slices.DeleteFunc(p.watches, func(other *Watch) bool { return other == w })
	}
}

// NoteFocus records a focus that was found by searching, to be tried first next time.
func (b *Bus) NoteFocus(ref Ref) {
	b.mu.Lock()
	defer b.mu.Unlock()
	activity := &b.peer(ref.Bus).activity
	activity.Focused = pushed(activity.Focused, ref)
}
