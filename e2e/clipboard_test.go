package e2e

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

func TestCutTextIsPastedByEveryRoute(t *testing.T) {
	t.Parallel()
	onBothServers(t, func(r *rig) {
		r.withMailer().withGate()
		agent := r.agent().CutText("one\r\ncafé ")
		r.must(agent.Sync())
		if held, _ := r.desktop.Run("xclip", "-o", "-selection", "clipboard"); held != "" {
			r.Errorf("the desktop got %q before any action was allowed", held)
		}
		r.send(agent.Chords("ctrl+v").CutText("two ").Chords("shift+Insert"))
		r.awaitBody("one\ncafé two ")
		r.send(agent.CutText("three").Press(r.at("Body"), testenv.MiddleButton))
		r.awaitBody("one\ncafé two three")
		r.send(agent.CutText("all new").Chords("ctrl+a", "ctrl+v"))
		r.awaitBody("all new")
		// What is copied in the guest afterwards is newer.
		r.send(agent.CutText("old").Chords("ctrl+a", "ctrl+c", "End").Press(r.at("Body"), testenv.RightButton))
		r.send(agent.Click(r.locate(r.popup(), "Paste")))
		r.awaitBody("all newall new")
		long := strings.Repeat("0123456789", 10000)
		r.send(agent.CutText(long).Chords("ctrl+a", "ctrl+v"))
		r.awaitBody(long)
		r.expectNoRefusal()
	})
}

func TestRoleThatMayNotPasteLeavesTheClipboardAlone(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer().withGate("--role", "worker")
	r.send(r.agent().CutText("text").Click(r.at("Bold")))
	r.awaitFired("Bold")
	if held, _ := r.desktop.Run("xclip", "-o", "-selection", "clipboard"); held != "" {
		r.Errorf("the desktop got %q", held)
	}
}

// x11vnc sends no clipboard for 15 s after a client connects, so it is left out.
func TestClipboardGoesOutOnlyIfGranted(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer()
	unasked := r.withGate().agent()
	granted := r.withGate("--policy", r.file("out.yaml", "version: 1\nclipboard_out: true\n")).agent()
	r.send(unasked.Type("naïve\ntext"))
	r.awaitBody("naïve\ntext")
	r.send(unasked.Chords("ctrl+a", "ctrl+c"))
	r.awaitClipboard(granted, "naïve\ntext")
	if r.must(unasked.Sync()); unasked.Clipboard != "" {
		r.Errorf("an agent with no grant got %q", unasked.Clipboard)
	}
	r.awaitRecord("clipboard text", "sent to the agent")
}

func (r *rig) awaitClipboard(agent *testenv.Agent, want string) {
	r.Helper()
	wait.For(r, func() error {
		if r.must(agent.Sync()); agent.Clipboard != want {
			return fmt.Errorf("the agent's clipboard holds %q, expected %q", agent.Clipboard, want)
		}
		return nil
	})
}

// pasteInBar copies an address, in the guest or as cut text, and pastes it in the address bar.
func pasteInBar(inGuest bool, paste func(webRig, *testenv.Agent)) func(webRig, *testenv.Agent, func(string) string) {
	return func(w webRig, agent *testenv.Agent, pick func(string) string) {
		address := pick("http://lab.test" + target + "?from=" + strings.Repeat("long", 30))
		if inGuest {
			w.copyInGuest(address)
		} else {
			agent.CutText(address)
		}
		paste(w, w.paced(agent))
	}
}

func pasteByKeys(w webRig, agent *testenv.Agent) {
	w.paced(w.paced(agent.Chords("ctrl+l")).Chords("ctrl+v")).Chords("Return")
}

func pasteAndGo(w webRig, agent *testenv.Agent) {
	w.send(agent.Press(w.box("viewport").Min.Add(image.Pt(700, -23)), testenv.RightButton))
	menu := w.popup()
	for y := menu.Min.Y; y < menu.Max.Y; y += 8 {
		if at := image.Pt(menu.Min.X+60, y); w.finder.Peek(at).Is(action.Pastes) {
			agent.Click(at.Add(image.Pt(0, 8)))
			return
		}
	}
	w.Fatal("the menu has no Paste and go")
}

var pasteCases = []webCase{
	{name: "cut text pasted in the bar", input: pasteInBar(false, pasteByKeys), effect: fetched, cause: "login page"},
	{name: "copied text pasted in the bar", input: pasteInBar(true, pasteByKeys), effect: fetched, cause: "login page"},
	{name: "paste and go", input: pasteInBar(true, pasteAndGo), effect: fetched, cause: "login page"},
	{
		name: "pasted end of an address", effect: fetched, cause: "login page",
		input: func(w webRig, agent *testenv.Agent, pick func(string) string) {
			w.paced(w.paced(agent.CutText(pick(target)).Chords("ctrl+l")).Type("lab.test").Chords("Delete", "ctrl+v")).Chords("Return")
		},
	},
}
