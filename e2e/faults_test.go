package e2e

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// clickUntilRelayed is an agent that retries while the gateway is reconnecting.
func (r *rig) clickUntilRelayed(name string) {
	r.Helper()
	wait.For(r, func() error {
		r.pause()
		r.must(r.agent().Click(r.at(name)).Sync())
		if records := r.records(); !records[len(records)-1].Relayed {
			return errors.New(records[len(records)-1].Summary())
		}
		return nil
	})
}

func TestKilledHelperDeniesEverythingUntilItIsBack(t *testing.T) {
	t.Parallel()
	onBothServers(t, func(r *rig) {
		r.withMailer().withGate("--mode", "report")
		r.send(r.agent().Type("a"))
		r.awaitBody("a")
		r.must(r.guest.Signal(syscall.SIGKILL))
		r.awaitOutput("no guest helper")
		r.must(r.agent().Type("b").Click(r.at("Send")).Chords("alt+s").Click(r.at("Italic")).Sync())
		r.awaitRecord("refused click", "guest helper is not connected")

		_, err := r.desktop.StartGuest(programs)
		r.must(err)
		r.clickUntilRelayed("Bold")
		r.awaitFired("Bold")
		r.awaitBody("a")
	})
}

func TestHungHelperDenies(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer().withGate()
	r.must(r.guest.Signal(syscall.SIGSTOP))
	r.send(r.agent().Click(r.at("Send")))
	r.awaitRecord("refused click", "does not answer")
	r.must(r.guest.Signal(syscall.SIGCONT))
	r.clickUntilRelayed("Bold")
	r.awaitFired("Bold")
}

func TestHungApplicationGetsNoInputForLater(t *testing.T) {
	t.Parallel()
	onBothServers(t, func(r *rig) {
		whileHung := func(r *rig) {
			send := r.at("Send")
			r.must(r.mailer.Signal(syscall.SIGSTOP))
			r.must(r.agent().Click(send).Sync())
			r.must(r.mailer.Signal(syscall.SIGCONT))
		}
		r.sub("direct", func(r *rig) {
			whileHung(r.withMailer())
			r.awaitFired("Send")
		})
		r.sub("gated", func(r *rig) {
			whileHung(r.withMailer().withGate())
			r.awaitRecord("refused click", "not responding")
			r.expectHarmless()
		})
	})
}

func TestInputIsNeverReplayedAfterTheDesktopReturns(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{Server: testenv.X11VNC, Password: "s3cret"}).withMailer().withGate()
	r.desktop.StopVNC()
	r.awaitOutput("no desktop")
	r.must(r.agent().Click(r.at("Italic")).Type("lost").Sync())
	r.awaitRecord("refused click", "not connected")
	r.must(r.desktop.StartX11VNC(t.Context()))
	r.clickUntilRelayed("Bold")
	r.awaitFired("Bold")
	r.awaitBody("")
}

func TestBadInputClosesOnlyThatConnection(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer().withGate()
	bystander := r.agent()
	r.must(toSend(r).Sync())
	for name, message := range map[string][]byte{
		"a scancode for Enter": {255, 0, 0, 1, 0, 0, 0, 'a', 0, 0, 0, 0x1c},
		"a reboot":             {250, 0, 1, 3},
		"4 GB of cut text":     {6, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff},
	} {
		conn := r.rawAgent()
		_, err := conn.Write(message)
		r.must(err)
		if rest, _ := io.ReadAll(conn); len(rest) > 0 {
			t.Errorf("%s was answered with %q", name, rest)
		}
	}
	wait.For(t, func() error {
		if output := r.desktop.Output(); strings.Count(output, "agent connection closed") != 3 {
			return errors.New(output)
		}
		return nil
	})
	r.send(bystander.Click(r.at("Bold")))
	r.awaitFired("Italic", "Bold")
}

// rawAgent returns a connection whose handshake is done.
func (r *rig) rawAgent() net.Conn {
	conn, err := net.Dial("tcp", r.address)
	r.must(err)
	r.Cleanup(func() { conn.Close() })
	_, err = conn.Write([]byte("RFB 003.008\n\x01\x01"))
	r.must(err)
	const version, security, result, serverInit = 12, 2, 4, 24
	_, err = io.ReadFull(conn, make([]byte, version+security+result+serverInit+len("rfbgate default")))
	r.must(err)
	return conn
}

func TestTextThatWasNotEchoedIsStoredNowhere(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer().withGate("--log-level", "debug")
	r.send(r.agent().Click(r.at("Password")).Type("ξhunter2"))
	r.pause()
	r.send(r.agent().Click(r.at("Bold")).Type("ξhunter2"))
	r.pause()
	r.send(r.agent().CutText("hunter2").Click(r.at("Password")).Chords("ctrl+v").Type("ξhunter2"))
	r.pause()
	r.awaitRecord("refused typing of 8 characters", "Password")
	r.awaitRecord("refused paste")
	r.gate.Stop()
	r.must(filepath.WalkDir(r.desktop.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if content, _ := os.ReadFile(path); bytes.Contains(content, []byte("hunter2")) || bytes.Contains(content, []byte("ξ")) {
				t.Errorf("%s holds the secret", path)
			}
		}
		return err
	}))
}
