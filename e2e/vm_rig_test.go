//go:build vm

package e2e

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/internal/process"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// probeService gives the test a root shell in the guest, on a serial port of its own.
const probeService = `cat >/etc/systemd/system/probe.service <<X
[Unit]
StartLimitIntervalSec=0
[Service]
ExecStart=/bin/sh -c 'exec sh <>/dev/virtio-ports/probe >&0 2>&0'
Restart=always
RestartSec=1
[Install]
WantedBy=multi-user.target
X
systemctl enable probe.service
cat >/usr/local/bin/as-agent <<'X'
#!/bin/sh
exec xargs -0 -a /proc/$(pgrep -o tint2)/environ sh -c 'exec setpriv --reuid agent --regid agent --init-groups env -i "$@" sh -c "$0"' "cd; $1"
X
cat >/usr/local/bin/pointer-position <<'X'
#!/usr/bin/perl
use IO::Socket::UNIX;
$x = IO::Socket::UNIX->new("/tmp/.X11-unix/X0");
print $x pack("a2v5", "l", 11);
read $x, $head, 8;
read $x, $setup, 4 * unpack("x6v", $head);
($vendor, $formats) = unpack("x16vx3C", $setup);
print $x pack("Cxv", 38, 2), substr($setup, 32 + ($vendor + 3 & ~3) + 8 * $formats, 4);
read $x, $pointer, 32;
printf "%d %d\n", unpack("x16v2", $pointer);
X
chmod +x /usr/local/bin/*
`

// The panel's launchers.
var editorIcon, terminalIcon = image.Pt(22, 20), image.Pt(98, 20)

// vmRig is a guest that `rfbgate vm up` has booted.
type vmRig struct {
	*rig
	probe *bufio.ReadWriter
}

func bootVM(t *testing.T, policy string, flags ...string) vmRig {
	r := newBareRig(t)
	state, address := filepath.Join(r.desktop.Dir, "state"), orFail(testenv.FreeAddress())(r)
	up := exec.Command(programs.Gateway, append([]string{
		"vm", "up", "--accel", "tcg", "--state", state, "--listen", address, withAPI, r.policy(policy), "--provision", r.file("probe.sh", probeService),
		"--qemu-arg=-chardev", "--qemu-arg=socket,id=p,path=probe.sock,server=on,wait=off",
		"--qemu-arg=-device", "--qemu-arg=virtserialport,chardev=p,name=probe",
	}, flags...)...)
	cache := orFail(os.UserCacheDir())(r)
	up.Stderr, up.Env = t.Output(), append(os.Environ(), "HOME="+r.desktop.Dir, "XDG_CACHE_HOME="+cache)
	r.gate, r.address = &testenv.Gate{Process: orFail(process.Start(up))(r), Address: address, State: state}, address
	r.Cleanup(r.gate.Stop)
	// The first run builds the image.
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Minute)
	defer cancel()
	go func() { <-r.gate.Done(); cancel() }()
	r.must(wait.Until(ctx, func() error { return testenv.Greets(address) }))
	conn := orFail(net.Dial("unix", filepath.Join(state, "vm", "probe.sock")))(r)
	r.Cleanup(func() { conn.Close() })
	v := vmRig{r, bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))}
	v.awaitInGuest("pgrep tint2")
	v.awaitTarget(editorIcon, "tint2")
	return v
}

func (v vmRig) sub(name string, test func(vmRig)) {
	v.rig.sub(name, func(r *rig) {
		inner := vmRig{r, v.probe}
		defer func() {
			if !r.Failed() {
				return
			}
			r.keepPicture(r.address)
			for _, record := range r.records() {
				r.Log(record.Summary())
			}
		}()
		test(inner)
	})
}

// asRoot runs a line in the guest.
func (v vmRig) asRoot(line string) (string, error) {
	const end = "probe-status="
	fmt.Fprintf(v.probe, "(%s) </dev/null; printf '\\n%s%%s\\n' $?\n", line, end)
	v.must(v.probe.Flush())
	for output := ""; ; {
		line := orFail(v.probe.ReadString('\n'))(v)
		status, ended := strings.CutPrefix(line, end)
		if !ended {
			output += line
		} else if output = strings.TrimSuffix(output, "\n"); status == "0\n" {
			return output, nil
		} else {
			return output, errors.New(output + " exit status " + status)
		}
	}
}

func asAgent(line string) string { return "as-agent '" + strings.ReplaceAll(line, "'", `'\''`) + "'" }

func (v vmRig) inGuest(line string) string {
	v.Helper()
	return orFail(v.asRoot(line))(v)
}

// eventually has the patience that software emulation needs.
func (v vmRig) eventually(check func() error) {
	v.Helper()
	ctx, cancel := context.WithTimeout(v.Context(), 90*time.Second)
	defer cancel()
	v.must(wait.Until(ctx, func() error {
		err := check()
		if err != nil {
			time.Sleep(300 * time.Millisecond) // each look takes the guest's processor
		}
		return err
	}))
}

func (v vmRig) awaitInGuest(line string) {
	v.Helper()
	v.eventually(func() error {
		_, err := v.asRoot(line)
		return err
	})
}

func (v vmRig) awaitContent(path, want string) {
	v.Helper()
	v.eventually(func() error {
		if got, _ := v.asRoot("cat /home/agent/" + path); got != want {
			return fmt.Errorf("%s: got %q, expected %q", path, got, want)
		}
		return nil
	})
}

func (v vmRig) awaitDryRun(body, part string) {
	v.Helper()
	v.eventually(func() error {
		v.observe()
		if got := v.act(body); !strings.Contains(got.Raw, part) {
			return fmt.Errorf("expected %q, got %s", part, got.Raw)
		}
		return nil
	})
}

func (v vmRig) awaitTarget(at image.Point, part string) {
	v.Helper()
	v.awaitDryRun(click(at, `"dry_run": true`), part)
}

func (v vmRig) awaitFocusIn(part string) {
	v.Helper()
	v.awaitDryRun(`{"action": "key", "text": "End", "dry_run": true}`, part)
}

// open starts a program as the desktop's user, until the subtest ends.
func (v vmRig) open(program, arguments, focus string) {
	v.Helper()
	pid := v.inGuest(asAgent(program + " " + arguments + " >/dev/null 2>&1 & echo $!"))
	v.Cleanup(func() { v.inGuest("kill -9 " + strings.TrimSpace(pid) + "; true") })
	v.awaitFocusIn(focus)
}

// direct goes round the gate, as only the owner of the state folder can.
func (v vmRig) direct() *testenv.Agent {
	return v.agentAt(filepath.Join(v.gate.State, "vm", "vnc.sock"))
}

func (v vmRig) hasFolder() bool {
	_, err := os.Stat(filepath.Join(v.gate.State, "vm"))
	return err == nil
}
