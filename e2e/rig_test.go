// Package e2e tests the built commands on real desktops. The truth is what the
// application saw.
package e2e

import (
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/process"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

var programs testenv.Programs

const withPictures = "--no-pictures=false"

var errNotYet = errors.New("the screen has not changed")

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "rfbgate-programs-")
	if err == nil {
		var flags []string
		if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
			flags = []string{"-race"}
		}
		programs, err = testenv.Build(dir, flags...)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

// rig is a desktop with its helper, and whatever a test has started on it.
type rig struct {
	*testing.T
	desktop *testenv.Desktop
	guest   *process.Process
	finder  *testenv.Finder
	gate    *testenv.Gate
	mailer  *testenv.Mailer
	// address is where agents connect: the gate, or with no gate the VNC server.
	address string
	// earlier counts the records from before this subtest.
	earlier int
}

func newRig(t *testing.T, options testenv.Options) *rig {
	t.Helper()
	r := &rig{T: t}
	var err error
	r.desktop, err = testenv.Start(t.Context(), options)
	r.must(err)
	t.Cleanup(func() {
		output := r.desktop.Output()
		r.desktop.Close()
		if strings.Contains(output, "DATA RACE") || strings.Contains(output, "panic: ") || strings.Contains(output, "panic serving") {
			t.Errorf("a program failed:\n%s", output)
		}
	})
	r.address = r.desktop.VNCAddress
	r.guest, err = r.desktop.StartGuest(programs)
	r.must(err)
	r.finder, err = r.desktop.NewFinder(t.Context())
	r.must(err)
	return r
}

func onBothServers(t *testing.T, test func(*rig)) {
	for _, server := range []testenv.Server{testenv.TigerVNC, testenv.X11VNC} {
		t.Run(server.String(), func(t *testing.T) {
			t.Parallel()
			test(newRig(t, testenv.Options{Server: server}))
		})
	}
}

// sub runs a subtest on the same desktop.
func (r *rig) sub(name string, test func(*rig)) {
	r.Run(name, func(t *testing.T) {
		inner := *r
		if inner.T = t; r.gate != nil {
			inner.earlier += len(inner.records())
		}
		test(&inner)
	})
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) withGate(flags ...string) *rig {
	r.Helper()
	// Under the race detector, encoding pictures would take much of the processor.
	gate, err := r.desktop.StartGate(r.Context(), programs, append([]string{"--no-pictures"}, flags...)...)
	r.must(err)
	r.gate, r.address, r.earlier = gate, gate.Address, 0
	r.Cleanup(func() {
		gate.Stop()
		if r.Failed() {
			log, _ := r.desktop.Run(programs.Gateway, "log", "--state", gate.State)
			r.Logf("the gateway's log:\n%s", log)
		}
	})
	return r
}

func (r *rig) withMailer(env ...string) *rig {
	r.Helper()
	mailer, err := r.desktop.StartMailer(r.Context(), env...)
	r.must(err)
	r.mailer = mailer
	r.Cleanup(mailer.Stop)
	r.Cleanup(r.keepPictureOfFailure)
	return r
}

// keepPictureOfFailure saves the screen in the folder that RFBGATE_PICTURES names.
func (r *rig) keepPictureOfFailure() {
	if r.Failed() {
		r.keepPicture(r.desktop.VNCAddress)
	}
}

func (r *rig) keepPicture(address string) {
	if dir := os.Getenv("RFBGATE_PICTURES"); dir != "" {
		r.must(testenv.SavePicture(address, filepath.Join(dir, strings.ReplaceAll(r.Name(), "/", "-")+".png")))
	}
}

// agent opens a connection, which lasts until the test ends.
func (r *rig) agent() *testenv.Agent {
	r.Helper()
	agent, err := testenv.Dial(r.address, "")
	r.must(err)
	r.Cleanup(func() { _ = agent.Close() })
	return agent
}

func (r *rig) send(agent *testenv.Agent) {
	r.Helper()
	r.must(agent.Send())
}

// at waits for one of the mailer's controls to show, and returns its middle.
func (r *rig) at(name string) image.Point {
	r.Helper()
	point, err := r.mailer.Find(r.Context(), name)
	r.must(err)
	return point
}

func (r *rig) await(what string, reached func(testenv.MailerState) bool) testenv.MailerState {
	r.Helper()
	state, err := r.mailer.Await(r.Context(), what, reached)
	r.must(err)
	return state
}

func (r *rig) awaitFired(want ...string) {
	r.Helper()
	r.await(fmt.Sprintf("%q to have fired", want), func(state testenv.MailerState) bool { return slices.Equal(state.Fired, want) })
}

func (r *rig) awaitBody(want string) {
	r.Helper()
	r.await(fmt.Sprintf("the body %q", want), func(state testenv.MailerState) bool { return state.Body == want })
}

func (r *rig) records() []action.Record {
	r.Helper()
	records, err := r.gate.Records(r.Context())
	r.must(err)
	return records[r.earlier:]
}

// awaitRecord waits for a record whose summary has all the parts.
func (r *rig) awaitRecord(parts ...string) (found action.Record) {
	r.Helper()
	wait.For(r, func() error {
		for _, found = range r.records() {
			if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(found.Summary(), part) }) {
				return nil
			}
		}
		return fmt.Errorf("no record has %q", parts)
	})
	return found
}

func (r *rig) expectNoRefusal() {
	r.Helper()
	for _, record := range r.records() {
		if !record.Relayed {
			r.Errorf("needlessly %s", record.Summary())
		}
	}
}

// pause is the silence that the gate demands of an agent after a refusal.
func (r *rig) pause() {
	r.Helper()
	r.must(r.agent().Sync())
	time.Sleep(550 * time.Millisecond)
}

func (r *rig) awaitOutput(part string) {
	r.Helper()
	wait.For(r, func() error {
		if output := r.desktop.Output(); !strings.Contains(output, part) {
			return fmt.Errorf("no %q in:\n%s", part, output)
		}
		return nil
	})
}

// file writes a file in the desktop's home folder and returns its path.
func (r *rig) file(name, content string) string {
	r.Helper()
	r.must(r.desktop.WriteFile(name, content))
	return filepath.Join(r.desktop.Dir, name)
}

// launch starts a program and waits until a window whose title matches has the focus.
func (r *rig) launch(title string, argv ...string) *process.Process {
	r.Helper()
	started, err := r.desktop.Launch(argv...)
	r.must(err)
	r.Cleanup(started.Stop)
	r.Cleanup(r.keepPictureOfFailure)
	r.awaitWindow(title)
	return started
}

// awaitWindow waits until the active window's title has the part, and returns the window's bounds.
func (r *rig) awaitWindow(title string) image.Rectangle {
	r.Helper()
	return orFail(r.finder.Window(title))(r)
}

func (r *rig) awaitFocus(nameOrRole string) {
	r.Helper()
	r.must(r.finder.Focus(nameOrRole))
}

func (r *rig) locate(area image.Rectangle, name string) image.Point {
	r.Helper()
	return orFail(r.finder.Control(area, name))(r)
}

// popup waits for a menu's window, and returns its place.
func (r *rig) popup() image.Rectangle {
	r.Helper()
	bounds := orFail(r.finder.Popup())(r)
	time.Sleep(250 * time.Millisecond) // browsers ignore a click on a menu that has only just opened
	return bounds
}

func orFail[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
