// Package session starts the two D-Bus buses that accessibility needs, for
// desktops that have none.
package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/rfbgate/rfbgate/internal/process"
	"github.com/rfbgate/rfbgate/internal/wait"
)

const startTimeout = 20 * time.Second

// Distributions keep the launcher outside PATH, each in its own place.
var launcherPaths = []string{
	"/usr/libexec/at-spi-bus-launcher", "/usr/lib/at-spi2-core/at-spi-bus-launcher", "/usr/lib/at-spi-bus-launcher",
}

// Session is a session bus and an accessibility bus.
type Session struct {
	// Env is the environment for programs in the session.
	Env []string
	// Bus is the session bus's address.
	Bus string

	dir       string
	output    *os.File
	processes []*process.Process
}

// Start starts both buses on top of the environment env and switches
// accessibility on. The buses write their messages to output.
func Start(ctx context.Context, env []string, output *os.File) (*Session, error) {
	dir, err := os.MkdirTemp("", "rfbgate-bus-")
	if err != nil {
		return nil, err
	}
	s := &Session{dir: dir, output: output, Bus: "unix:path=" + dbus.EscapeBusAddressValue(filepath.Join(dir, "bus"))}
	s.Env = slices.Concat([]string{"XDG_RUNTIME_DIR=" + dir}, env, Switches, []string{"DBUS_SESSION_BUS_ADDRESS=" + s.Bus})
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := s.startBuses(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Session) startBuses(ctx context.Context) error {
	launcher, err := Launcher()
	if err != nil {
		return err
	}
	if err := s.launch("dbus-daemon", "--session", "--nofork", "--address="+s.Bus); err != nil {
		return fmt.Errorf("%w; install the package dbus", err)
	}
	var bus *dbus.Conn
	if err := wait.Until(ctx, func() (err error) { bus, err = dbus.Connect(s.Bus); return err }); err != nil {
		return fmt.Errorf("session bus: %w", err)
	}
	defer bus.Close()

	// The launcher's socket has a fixed name under XDG_RUNTIME_DIR. A private
	// one keeps it from replacing that of another session of the same user.
	if err := s.launch("env", "XDG_RUNTIME_DIR="+s.dir, launcher, "--launch-immediately"); err != nil {
		return err
	}
	err = wait.Until(ctx, func() error {
		return bus.Object("org.a11y.Bus", "/org/a11y/bus").CallWithContext(ctx, "org.freedesktop.DBus.Properties.Set",
			dbus.FlagNoAutoStart, "org.a11y.Status", "IsEnabled", dbus.MakeVariant(true)).Err
	})
	if err != nil {
		return fmt.Errorf("accessibility bus: %w", err)
	}
	return nil
}

// Launcher returns the path of the program that starts the accessibility bus.
func Launcher() (string, error) {
	for _, path := range launcherPaths {
		if _, err := exec.LookPath(path); err == nil {
			return path, nil
		}
	}
	return "", errors.New("at-spi-bus-launcher is missing; install the package at-spi2-core")
}

func (s *Session) launch(argv ...string) error {
	command := exec.Command(argv[0], argv[1:]...)
	command.Env, command.Stdout, command.Stderr = s.Env, s.output, s.output
	started, err := process.Start(command)
	if err == nil {
		s.processes = append(s.processes, started)
	}
	return err
}

// Close ends both buses and the services that they started.
func (s *Session) Close() {
	for _, running := range slices.Backward(s.processes) {
		running.Stop()
	}
	_ = os.RemoveAll(s.dir) // a temporary folder; nothing depends on its removal
}
