// Package atspi reads accessibility trees over D-Bus. It calls no method that
// acts on a control.
package atspi

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"
)

const (
	prefix       = "org.a11y.atspi."
	registryName = "org.a11y.atspi.Registry"
	rootPath     = "/org/a11y/atspi/accessible/root"
	nullPath     = "/org/a11y/atspi/null"
	properties   = "org.freedesktop.DBus.Properties."
)

// Ref names an accessible object. The zero Ref names none.
type Ref struct {
	Bus  string
	Path dbus.ObjectPath
}

// None reports whether the reference is null.
func (r Ref) None() bool { return r.Bus == "" || r.Path == "" || r.Path == nullPath }

func (r Ref) String() string {
	return r.Bus + strings.TrimPrefix(string(r.Path), "/org/a11y/atspi/accessible")
}

// App is an application on the bus. A process that uses two toolkits is two Apps.
type App struct {
	Root Ref
	PID  int
}

// Bus is a connection to the accessibility bus. It is safe for concurrent use.
type Bus struct {
	conn    *dbus.Conn
	onFocus func()

	mu sync.Mutex
	// apps is nil when the registry must be asked again.
	apps      []App
	listings  uint64
	peers     map[string]*peer
	lastFocus Ref
}

// Enable switches accessibility on, and returns the address of its bus.
func Enable(ctx context.Context, sessionBus string) (string, error) {
	var session *dbus.Conn
	var err error
	if sessionBus == "" {
		session, err = dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	} else {
		session, err = dbus.Dial(sessionBus, dbus.WithContext(ctx))
	}
	if err != nil {
		return "", fmt.Errorf("connect to the session bus: %w", err)
	}
	defer session.Close()
	if err := greet(session); err != nil {
		return "", fmt.Errorf("connect to the session bus: %w", err)
	}
	launcher := session.Object("org.a11y.Bus", "/org/a11y/bus")
	var address string
	if err := launcher.CallWithContext(ctx, "org.a11y.Bus.GetAddress", 0).Store(&address); err != nil {
		return "", fmt.Errorf("ask for the accessibility bus: %w", err)
	}
	if err := launcher.CallWithContext(ctx, properties+"Set", 0, "org.a11y.Status", "IsEnabled", dbus.MakeVariant(true)).Err; err != nil {
		return "", fmt.Errorf("switch accessibility on: %w", err)
	}
	return address, nil
}

func greet(conn *dbus.Conn) error {
	if err := conn.Auth(nil); err != nil {
		return err
	}
	return conn.Hello()
}

// Connect joins the bus and follows its events. ctx bounds only the joining.
func Connect(ctx context.Context, address string, onFocus func()) (*Bus, error) {
	b := &Bus{onFocus: onFocus, peers: map[string]*peer{}}
	conn, err := dbus.Dial(address, dbus.WithSignalHandler(listener{b}))
	if err != nil {
		return nil, fmt.Errorf("connect to the accessibility bus: %w", err)
	}
	b.conn = conn
	defer context.AfterFunc(ctx, b.Close)()
	if err = greet(conn); err == nil {
		err = b.subscribe(ctx)
	}
	if err != nil {
		b.Close()
		return nil, fmt.Errorf("join the accessibility bus: %w", err)
	}
	return b, nil
}

// Done is closed when the connection has ended.
func (b *Bus) Done() <-chan struct{} { return b.conn.Context().Done() }

// Close disconnects.
func (b *Bus) Close() { b.conn.Close() }

// AppsOf returns the applications of a process. It asks no application
// anything, so one that hangs is still found.
func (b *Bus) AppsOf(ctx context.Context, pid int) ([]App, error) {
	others := func(app App) bool { return app.PID != pid }
	b.mu.Lock()
	apps, listing := slices.DeleteFunc(slices.Clone(b.apps), others), b.listings
	b.mu.Unlock()
	if len(apps) > 0 {
		return apps, nil
	}
	var roots []Ref
	if err := b.conn.Object(registryName, rootPath).CallWithContext(ctx, prefix+"Accessible.GetChildren", 0).Store(&roots); err != nil {
		return nil, fmt.Errorf("list the accessible applications: %w", err)
	}
	for _, root := range roots {
		if owner := b.pidOf(ctx, root.Bus); owner != 0 {
			apps = append(apps, App{Root: root, PID: owner})
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	b.mu.Lock()
	if b.listings == listing {
		b.apps = slices.Clone(apps)
	}
	b.mu.Unlock()
	return slices.DeleteFunc(apps, others), nil
}

func (b *Bus) pidOf(ctx context.Context, name string) int {
	b.mu.Lock()
	pid := b.peer(name).pid
	b.mu.Unlock()
	if pid == 0 && b.conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, name).Store(&pid) == nil {
		b.mu.Lock()
		b.peer(name).pid = pid
		b.mu.Unlock()
	}
	return int(pid)
}
