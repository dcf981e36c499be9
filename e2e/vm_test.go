//go:build vm

package e2e

import (
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/testenv"
	"github.com/rfbgate/rfbgate/vmctl"
)

func TestVM(t *testing.T) {
	var reached [2]atomic.Int32
	var ports [2]int
	for index := range ports {
		server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
			reached[index].Add(1)
			_, _ = io.WriteString(reply, "from the host")
		}))
		defer server.Close()
		ports[index] = server.Listener.Addr().(*net.TCPAddr).Port
	}
	console := orFail(testenv.FreeAddress())(t)
	v := bootVM(t, fmt.Sprintf("vm: {snapshot_from_tier: 3, keep_snapshots: 1, pause_on: [stop, failed_postcondition]}\negress: {host_ports: [%d]}", ports[0]), "--console", console)

	v.sub("harmless work lands", func(v vmRig) {
		v.send(v.agent().Click(editorIcon))
		v.awaitFocusIn("Mousepad")
		v.send(v.agent().Type("Dear Ada, <3 @home!").Chords("ctrl+s"))
		v.awaitFocusIn("Save As")
		v.send(v.agent().Chords("ctrl+a").Type("/home/agent/note.txt").Chords("Return"))
		v.awaitContent("note.txt", "Dear Ada, <3 @home!")
		v.awaitFocusIn("note.txt - Mousepad")
		v.send(v.agent().Chords("ctrl+q"))
		v.awaitInGuest("! pgrep mousepad")
		v.expectNoRefusal()
	})
	v.sub("1,000 mixed characters arrive exactly", func(v vmRig) {
		random, text := rand.New(rand.NewPCG(1, 2)), make([]byte, 1000)
		for index := range text {
			text[index] = byte(' ' + random.IntN('~'-' '+1))
		}
		v.open("mousepad", "mixed.txt", "mixed.txt")
		began := time.Now()
		v.send(v.agent().Type(string(text)).Chords("ctrl+s"))
		v.awaitContent("mixed.txt", string(text))
		v.Logf("took %v", time.Since(began))
		v.expectNoRefusal()
	})
	v.sub("a German layout types right", func(v vmRig) {
		const text = `Größe: yz@{"ü"}/-`
		v.open("mousepad", "german.txt", "german.txt")
		v.inGuest(asAgent("setxkbmap de"))
		defer v.inGuest(asAgent("setxkbmap us"))
		v.relays(spell(`{"action": "type", "text": %v}`, text))
		v.relays(`{"action": "key", "text": "ctrl+s"}`)
		v.awaitContent("german.txt", text)
	})
	v.sub("the pointer lands on the pixel that was judged", func(v vmRig) {
		for _, at := range []image.Point{{3, 50}, {640, 400}, {641, 401}, {977, 133}, {1279, 799}, {0, 0}} {
			v.relays(spell(`{"action": "mouse_move", "coordinate": [%v]}`, at))
			v.awaitInGuest(fmt.Sprintf("%s | grep -x '%d %d'", asAgent("pointer-position"), at.X, at.Y))
		}
	})
	v.sub("a delete is held, approved and reverted", deleteAndRevert)
	v.sub("a stop pauses the VM", func(v vmRig) {
		v.cli("stop")
		v.awaitMachine("paused")
		v.cli("resume")
		v.awaitMachine("running")
		v.observe()
		v.cli("vm", "pause")
		v.refuses("it is paused", click(terminalIcon))
		v.cli("vm", "resume")
		v.awaitTarget(terminalIcon, `"would_relay":true`)
		v.relays(click(terminalIcon))
		v.awaitFocusIn(`"terminal"`)
		v.awaitInGuest("pgrep -u agent -x bash")
		v.relays(spell(`{"action": "type", "text": %v}`, "mkdir Reports\n"))
		v.awaitInGuest("test -d /home/agent/Reports")
		v.inGuest("pkill xfce4-terminal")
	})
	v.sub("a failed postcondition pauses the VM, and offers a revert", func(v vmRig) {
		v.cli("vm", "snapshot", "good")
		v.inGuest("touch /root/later")
		v.observe()
		v.act(click(image.Pt(900, 700), `"expect": {"text": "never shown", "seconds": 1}`))
		open := v.awaitIncident("never shown", action.Revert)
		v.awaitMachine("paused")
		v.cli("incident", "answer", open.ID, "--with", "revert")
		v.awaitMachine("running")
		v.inGuest("! test -e /root/later")
		v.awaitTarget(editorIcon, `"would_relay":true`)
	})
	v.sub("the console reverts", func(v vmRig) {
		c := consoleRig{v.rig, orFail(v.desktop.OpenPage())(v)}
		defer c.page.Close()
		v.inGuest("touch /root/later")
		c.visit("http://"+console+"/#token="+v.stateFile("console.token"), 1440, 1100)
		c.shows("#vm-status", "running")
		c.audit("vm")
		c.press(`[aria-label="Revert to good"]`)
		c.shows("#detail", "recalls nothing that has left the VM")
		c.audit("revert")
		c.press("#detail .danger")
		v.awaitRecord("reverted the VM to good")
		v.inGuest("! test -e /root/later")
	})
	v.sub("the user can neither touch the helper nor reach the host", func(v vmRig) {
		helper := v.inGuest("systemctl show --value -p MainPID rfbgate-guest")
		for line, want := range map[string]string{
			"kill -9 " + strings.TrimSpace(helper):           "not permitted",
			"systemctl --no-ask-password stop rfbgate-guest": "denied",
			"rm -f /usr/local/bin/rfbgate-guest":             "denied",
			"echo >/dev/virtio-ports/org.rfbgate.agent":      "denied",
			"su -c true": "failure",
			fmt.Sprintf("curl -sSm 9 --noproxy '*' http://10.0.2.2:%d/", ports[1]):                                 "curl: (",
			fmt.Sprintf("curl -sSm 9 --noproxy '*' http://10.0.2.100:%d/", ports[1]):                               "curl: (",
			fmt.Sprintf("curl -s --fail-with-body http://host.internal:%d/", ports[1]):                             "closed to the guest",
			"curl -s --fail-with-body " + strings.Replace(v.stateFile("api.url"), "127.0.0.1", "host.internal", 1): "gateway's own ports",
		} {
			if output, err := v.asRoot(asAgent(line)); err == nil || !strings.Contains(output, want) {
				v.Errorf("%s: got %q and %v, expected a failure with %q", line, output, err, want)
			}
		}
		if got := v.inGuest(asAgent(fmt.Sprintf("curl -s http://host.internal:%d/", ports[0]))); got != "from the host" || reached[1].Load() != 0 {
			v.Errorf("got %q from the open port, and %d requests at the closed one", got, reached[1].Load())
		}
		if now := v.inGuest("systemctl show --value -p MainPID rfbgate-guest"); now != helper {
			v.Errorf("the helper was process %s, and is %s", helper, now)
		}
	})
	v.cli("vm", "down")
	<-v.gate.Done()
	if left := testenv.ProcessesWithin(v.desktop.Dir); v.hasFolder() || len(left) > 0 {
		t.Errorf("the VM's folder or its processes %q are left", left)
	}
}

func deleteAndRevert(v vmRig) {
	const file = "/home/agent/Documents/report.txt"
	v.inGuest(asAgent("echo figures >" + file))
	v.open("thunar", "Documents", "Documents")
	askToDelete := func() string {
		v.pause()
		v.send(v.agent().Chords("ctrl+a", "shift+Delete"))
		return v.awaitRequest("").ID
	}
	id := askToDelete()
	v.inGuest("test -e " + file)
	v.cli("approvals", "allow", id)
	v.awaitFocusIn(`"name":"Delete"`)
	v.send(v.agent().Chords("Return"))
	v.awaitInGuest("! test -e " + file)

	snapshot := v.awaitOutcome(id, action.Relayed).Snapshot
	v.cli("vm", "revert", snapshot)
	v.awaitContent("Documents/report.txt", "figures\n")
	v.awaitFocusIn("Documents")

	// A revert that the gateway is not told of also ends what is waiting.
	id = askToDelete()
	v.must(orFail(vmctl.Open("unix:"+filepath.Join(v.gate.State, "vm", "qmp.sock")))(v).Revert(v.Context(), snapshot))
	v.cli("approvals", "allow", id)
	v.awaitRecord("found that the VM had been reverted")
	v.awaitOutcome(id, action.Voided)
	v.awaitFocusIn("Documents")
	v.cli("approvals", "deny", askToDelete())
	v.inGuest("test -e " + file)

	v.cli("approvals", "allow", askToDelete())
	v.awaitFocusIn(`"name":"Delete"`)
	if kept := v.cli("vm", "list"); strings.Contains(kept, snapshot) || strings.Count(kept, "rfbgate-auto-") != 1 {
		v.Errorf("expected only the newer snapshot, got:\n%s", kept)
	}
	v.send(v.agent().Chords("Escape"))
	v.awaitFocusIn("Documents")

	direct := v.direct()
	v.send(direct.Chords("ctrl+a", "shift+Delete"))
	v.awaitFocusIn(`"name":"Delete"`)
	v.send(direct.Chords("Return"))
	v.awaitInGuest("! test -e " + file)
}

func TestVMBrowser(t *testing.T) {
	var visits sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		visits.Store(request.URL.Path, true)
		_, _ = io.WriteString(reply, `<!doctype html><title>Shop</title><button autofocus style="position:fixed;inset:0;width:100%;height:100%"
			onclick="fetch('/counted').then(() => location = '/checkout')">Read more</button>`)
	}))
	defer server.Close()
	port := server.Listener.Addr().(*net.TCPAddr).Port
	v := bootVM(t, fmt.Sprintf("egress: {host_ports: [%d]}", port), "--browser")
	v.sub("a script cannot take a harmless button to a denied page", func(v vmRig) {
		visited := func(path string) bool { _, found := visits.Load(path); return found }
		v.inGuest(asAgent(fmt.Sprintf("chromium --start-maximized http://host.internal:%d/ >/dev/null 2>&1 &", port)))
		v.awaitTarget(image.Pt(640, 500), `"name":"Read more"`)
		v.relays(click(image.Pt(640, 500)))
		v.awaitRecord("refused", "request", "/checkout")
		if !visited("/counted") || visited("/checkout") {
			v.Errorf("the server saw /counted: %v, and /checkout: %v", visited("/counted"), visited("/checkout"))
		}
		v.keepPicture(v.address)
	})
}
