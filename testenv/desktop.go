// Package testenv runs real desktops for the tests, the benchmarks and the
// demo. It is no part of the stable interface.
package testenv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/internal/guest/session"
	"github.com/rfbgate/rfbgate/internal/process"
	"github.com/rfbgate/rfbgate/internal/wait"
)

const startTimeout = time.Minute

// Options describe a desktop. The zero value is Xtigervnc at 1280x900 with no password.
type Options struct {
	Server        Server
	Width, Height int
	Password      string
	// Cert and Key, with a password, make Xtigervnc require VeNCrypt.
	Cert, Key string
}

// Desktop is an X server with a VNC server, both buses and a window manager.
type Desktop struct {
	// VNCAddress is the VNC server's loopback address.
	VNCAddress string
	// Display and SessionBus are the values of DISPLAY and DBUS_SESSION_BUS_ADDRESS.
	Display, SessionBus string
	// Dir is the desktop's home folder. Close removes it.
	Dir string

	options Options
	output  *os.File
	session *session.Session
	env     []string
	vnc     *process.Process

	mutex     sync.Mutex
	processes []*process.Process
}

// Start starts a desktop and returns once it is ready for applications.
func Start(ctx context.Context, options Options) (*Desktop, error) {
	if options.Width == 0 {
		options.Width, options.Height = 1280, 900
	}
	desktop, err := StartBare()
	if err != nil {
		return nil, err
	}
	desktop.options = options
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := desktop.start(ctx); err != nil {
		err = fmt.Errorf("%w\n%s", err, desktop.Output())
		desktop.Close()
		return nil, err
	}
	return desktop, nil
}

// StartBare returns a Desktop with a home folder and no servers, for a test that brings a VM.
func StartBare() (d *Desktop, err error) {
	d = &Desktop{}
	if d.Dir, err = os.MkdirTemp("", "rfbgate-desktop-"); err != nil {
		return nil, err
	}
	// Nothing of the user's own session may leak in, least of all its display.
	d.env = []string{"HOME=" + d.Dir, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "GVFS_DISABLE_FUSE=1", "GTK_USE_PORTAL=0"}
	d.env = append(d.env, "GORACE=atexit_sleep_ms=0") // or each program under test takes a second to end
	d.output, err = os.Create(filepath.Join(d.Dir, ".output"))
	return d, err
}

func (d *Desktop) start(ctx context.Context) (err error) {
	if err := d.startServers(ctx); err != nil {
		return err
	}
	if d.session, err = session.Start(ctx, d.env, d.output); err != nil {
		return err
	}
	d.env, d.SessionBus = d.session.Env, d.session.Bus

	// Openbox runs its start-up command once it manages the screen.
	ready := filepath.Join(d.Dir, ".ready")
	if _, err := d.Launch("openbox", "--sm-disable", "--startup", "touch .ready"); err != nil {
		return err
	}
	return wait.Until(ctx, func() error { _, err := os.Stat(ready); return err })
}

// Setenv adds to the environment of programs that are started later.
func (d *Desktop) Setenv(name, value string) { d.env = append(d.env, name+"="+value) }

// Env returns the environment of programs on the desktop.
func (d *Desktop) Env() []string { return slices.Clone(d.env) }

// Command prepares a program to run on the desktop.
func (d *Desktop) Command(argv ...string) *exec.Cmd {
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir, command.Env = d.Dir, d.Env()
	return command
}

// Launch starts a program on the desktop. Close ends it.
func (d *Desktop) Launch(argv ...string) (*process.Process, error) {
	return d.LaunchCommand(d.Command(argv...))
}

// LaunchCommand is Launch for a command from Command.
func (d *Desktop) LaunchCommand(command *exec.Cmd) (*process.Process, error) {
	if command.Stdout == nil {
		command.Stdout = d.output
	}
	command.Stderr = d.output
	started, err := process.Start(command)
	if err != nil {
		return nil, err
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.processes = append(d.processes, started)
	return started, nil
}

// Run runs a program on the desktop to its end and returns what it printed.
func (d *Desktop) Run(argv ...string) (string, error) {
	output, err := d.Command(argv...).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("%s: %w: %s", argv[0], err, exit.Stderr)
	}
	return string(bytes.TrimSpace(output)), err
}

// WriteFile puts a file in the desktop's home folder.
func (d *Desktop) WriteFile(name, content string) error {
	return writeFile(filepath.Join(d.Dir, name), content)
}

// Output returns what the desktop's programs have printed.
func (d *Desktop) Output() string {
	output, _ := os.ReadFile(filepath.Join(d.Dir, ".output")) // only an aid to diagnosis
	return string(output)
}

// Close ends every program on the desktop and removes its folder.
func (d *Desktop) Close() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, running := range slices.Backward(d.processes) {
		running.Stop()
	}
	if d.session != nil {
		d.session.Close()
	}
	d.output.Close()
	_ = os.RemoveAll(d.Dir) // a temporary folder; nothing depends on its removal
}

// ProcessesWithin names the running programs whose home is in the folder.
func ProcessesWithin(dir string) []string {
	var names []string
	paths, _ := filepath.Glob("/proc/[0-9]*/environ") // the pattern is well formed
	for _, path := range paths {
		// A process may end, or belong to another user.
		if environ, _ := os.ReadFile(path); bytes.Contains(environ, []byte("HOME="+dir)) {
			name, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "comm"))
			names = append(names, string(bytes.TrimSpace(name)))
		}
	}
	return names
}
