package e2e

import (
	"fmt"
	"image"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// newBareRig has a folder to run programs in, and no desktop.
func newBareRig(t *testing.T) *rig {
	r := &rig{T: t}
	r.desktop = orFail(testenv.StartBare())(r)
	t.Cleanup(r.desktop.Close)
	return r
}

// agentAt connects to a VNC server's unix socket.
func (r *rig) agentAt(socket string) *testenv.Agent {
	agent := orFail(testenv.Connect(orFail(net.Dial("unix", socket))(r), ""))(r)
	r.Cleanup(func() { _ = agent.Close() })
	return agent
}

func (r *rig) awaitMachine(status string) {
	r.Helper()
	wait.For(r, func() error {
		if got := r.cli("vm", "status"); !strings.Contains(got, status) {
			return fmt.Errorf("got %q, expected %s", got, status)
		}
		return nil
	})
}

// qemuRig is a QEMU with no guest. The truth is its trace of what reaches the input devices.
type qemuRig struct {
	*rig
	seen int
}

func startQEMU(t *testing.T, policy string, devices ...string) *qemuRig {
	r := newBareRig(t)
	r.file("vm/trace", "")
	orFail(r.desktop.Run("qemu-img", "create", "-f", "qcow2", "vm/disk", "1M"))(r)
	orFail(r.desktop.Launch(append([]string{
		"qemu-system-x86_64", "-accel", "tcg", "-nodefaults", "-m", "16", "-vga", "std", "-drive", "file=vm/disk,if=virtio",
		"-vnc", "unix:vm/vnc.sock", "-qmp", "unix:vm/qmp.sock,server=on,wait=off",
		"-trace", "input_event_*", "-D", "vm/trace", "-msg", "timestamp=on",
	}, devices...)...))(r)
	r.desktop.VNCAddress = "unix:" + filepath.Join(r.desktop.Dir, "vm/vnc.sock")
	r.withGate("--guest", "none", "--mode", "report", "--qmp", "unix:vm/qmp.sock", withAPI, r.policy(policy))
	// The firmware ends in text mode.
	wait.For(r, func() error {
		return map[bool]error{false: errNotYet}[r.observe().Bounds().Dx() == 720]
	})
	return &qemuRig{rig: r}
}

var traced = regexp.MustCompile(`(?m)^\d+@([\d.]+):input_event_(?:key_qcode con -?\d+, key qcode|btn con -?\d+, button) (\S+), down (\d)$`)

// events returns those since the last expect, as "+a" and "-a", and their times.
func (q *qemuRig) events() (events []string, times []time.Duration) {
	for _, match := range traced.FindAllStringSubmatch(string(orFail(os.ReadFile(filepath.Join(q.desktop.Dir, "vm/trace")))(q)), -1) {
		if match[2] != "unmapped" {
			events, times = append(events, map[string]string{"1": "+", "0": "-"}[match[3]]+match[2]), append(times, orFail(time.ParseDuration(match[1]+"s"))(q))
		}
	}
	return events[q.seen:], times[q.seen:]
}

func (q *qemuRig) awaitEvents(fit func([]string) bool) (got []string) {
	q.Helper()
	wait.For(q, func() error {
		if got, _ = q.events(); !fit(got) {
			return fmt.Errorf("got the events %s", got)
		}
		return nil
	})
	return got
}

func (q *qemuRig) expect(want string) []time.Duration {
	q.Helper()
	q.awaitEvents(func(got []string) bool { return slices.Equal(got, strings.Fields(want)) })
	_, times := q.events()
	q.seen += len(times)
	return times
}

func TestQEMUInput(t *testing.T) {
	t.Parallel()
	q := startQEMU(t, "", "-machine", "pc,vmport=off,i8042=off", "-device", "virtio-keyboard-pci", "-device", "virtio-tablet-pci")
	direct, at := q.agentAt(filepath.Join(q.desktop.Dir, "vm/vnc.sock")), image.Pt(100, 100)

	q.send(direct.Tap('@'))
	q.expect("+2 -2")
	q.send(q.agent().Tap('@').Tap('A').Tap('b'))
	q.expect("+shift +2 -2 -shift +shift +a -a -shift +b -b")

	const fullWidthHyphen = 0x0100ff0d
	q.send(direct.Tap(fullWidthHyphen))
	q.expect("+ret -ret")
	q.send(q.agent().Tap(fullWidthHyphen))
	q.awaitRecord("refused", "no key for this character")
	q.pause()

	q.send(direct.Type("abcdefgh").Click(at))
	q.seen += len(q.awaitEvents(func(got []string) bool { return slices.Contains(got, "-left") && got[len(got)-1] == "-h" }))
	q.send(q.agent().Type("abc").Click(at).Click(at).Type("d"))
	const bounce = 25 * time.Millisecond
	if times := q.expect("+a -a +b -b +c -c +left -left +left -left +d -d"); times[8]-times[7] < bounce/2 {
		t.Errorf("the second click came %v after the first, which a guest would merge", times[8]-times[7])
	}

	// QEMU's queue holds about 170 keys.
	const pairs = 110
	q.send(direct.Type(strings.Repeat("xy", pairs)))
	q.awaitEvents(func(got []string) bool { return len(got) > pairs })
	q.send(direct.Type("xyz"))
	flooded := q.awaitEvents(func(got []string) bool { return slices.Contains(got, "-z") })
	if q.seen += len(flooded); len(flooded) >= 4*pairs {
		t.Errorf("with no gate, %d events arrived", len(flooded))
	}
	q.send(q.agent().Type(strings.Repeat("xy", pairs)))
	q.expect(strings.Repeat("+x -x +y -y ", pairs))

	checked, _ := q.desktop.Run(programs.Gateway, "doctor", "--upstream", q.desktop.VNCAddress, "--guest", "none")
	expectParts(t, checked, "warn  keyboard", "layout is unknown")

	q.cli("vm", "pause")
	q.observe()
	q.refuses("it is paused", click(at))
	q.cli("vm", "resume")
	q.pause()
	q.send(q.agent().Type("z"))
	q.expect("+z -z")
}

func TestQEMUControl(t *testing.T) {
	t.Parallel()
	q := startQEMU(t, "vm: {pause_on: [stop]}")
	q.refuses("pointer is relative", click(image.Pt(100, 100)))

	q.cli("vm", "snapshot", "clean")
	q.expectCLIError("already", "vm", "snapshot", "clean")
	q.expectCLIError("expected up to 64 letters", "vm", "snapshot", "a; quit")
	q.expectCLIError("no snapshot", "vm", "revert", "other")
	q.pause()
	q.send(q.agent().Key(0xffe9, true).Tap(0xff09))
	q.expect("+alt +tab -tab")
	q.cli("vm", "revert", "clean")
	q.expect("-alt")
	q.awaitRecord("reverted the VM to clean")
	q.refuses("take a new screenshot", `{"action": "key", "text": "a"}`)
	q.observe()
	q.relays(`{"action": "key", "text": "b"}`)
	q.expect("+b -b")

	q.cli("stop")
	q.awaitMachine("paused")
	q.cli("resume")
	q.awaitMachine("running")

	q.gate.Stop()
	orFail(q.desktop.Launch("qemu-system-x86_64", "-accel", "tcg", "-nodefaults", "-m", "16", "-display", "none", "-qmp", "unix:diskless.sock,server=on,wait=off"))(q)
	q.awaitFile("diskless.sock", true)
	q.expectCLIError("savevm first", "vm", "snapshot", "first", "--qmp", "unix:diskless.sock")
	if listed := q.cli("vm", "list", "--qmp", "unix:vm/qmp.sock"); !strings.HasSuffix(listed, " clean") {
		t.Errorf("got %q", listed)
	}
	if got := q.cli("vm", "delete", "clean", "--qmp", "unix:vm/qmp.sock"); got != "The VM is running. Snapshots: 0." {
		t.Errorf("got %q", got)
	}
}
