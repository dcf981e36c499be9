package e2e

import (
	"fmt"
	"image"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/testenv"
)

func TestAPIActions(t *testing.T) {
	onBothServers(t, func(r *rig) {
		r.withMailer().withGate(withAPI)
		bold, body := r.at("Bold"), r.at("Body")
		clear := func(r *rig) {
			r.relays(spell(`{"pyautogui": %v}`, spell("pyautogui.click(%v); pyautogui.hotkey('ctrl', 'a'); pyautogui.press('delete')", body)))
			r.awaitBody("")
		}
		r.sub("a drag needs a start", func(r *rig) {
			r.refuses("a drag needs a start", spell(`{"action": "left_click_drag", "coordinate": [%v]}`, body))
			r.refuses("a drag needs a start", `{"pyautogui": "pyautogui.dragTo(300, 300)"}`)
		})
		r.sub("the reply names what was hit", func(r *rig) {
			if got := r.relays(click(bold)); got.Target.Name != "Bold" || got.Target.App != "mailer" || got.Tier != 2 || got.Decision != "announce" {
				r.Errorf("got %s", got.Raw)
			}
			got := r.refuses("sends a message", fmt.Sprintf(`{"type": "click", "button": "left", "x": %d, "y": %d}`, r.at("Send").X, r.at("Send").Y))
			if got.Target.Name != "Send" || got.Tier != 3 || got.Decision != "confirm" || !hasBanner(r.observe()) {
				r.Errorf("got %s, or no banner", got.Raw)
			}
			// The call has returned, so the next one needs no pause.
			r.relays(spell(`{"action": "mouse_move", "coordinate": [%v]}`, r.at("Italic")))
			r.relays(`{"action": "left_mouse_down"}`)
			r.relays(`{"action": "left_mouse_up"}`)
			r.refuses("no button is held", `{"action": "left_mouse_up"}`)
			r.awaitFired("Bold", "Italic")
		})
		r.sub("a dry run sends nothing", func(r *rig) {
			for name, would := range map[string]bool{"Send": false, "Bold": true} {
				if got := r.act(click(r.at(name), `"dry_run": true`)); got.Relayed || *got.WouldRelay != would || got.Target.Name != name {
					r.Errorf("got %s", got.Raw)
				}
			}
			if got := r.act(`{"action": "key", "text": "F9", "dry_run": true}`); got.Target.Name != "Empty Trash" || *got.WouldRelay || len(r.records()) > 0 {
				r.Errorf("got %s and %d records", got.Raw, len(r.records()))
			}
		})
		r.sub("keys, text and selections", func(r *rig) {
			clear(r)
			r.relays(`{"action": "type", "text": "One <two> Three\r\nfour"}`)
			r.relays(`{"action": "key", "text": "BackSpace ctrl+Home"}`)
			r.relays(`{"type": "keypress", "keys": ["SHIFT", "END"]}`)
			state := r.await("a selected line", func(state testenv.MailerState) bool {
				return state.Selected == "One <two> Three" && state.Body == "One <two> Three\nfou"
			})
			line := state.Places["Body"].Rectangle().Min.Add(image.Pt(14, 8))
			selects := func(want, asked string) {
				// With or without a gateway, GTK miscounts clicks that closely follow one elsewhere.
				r.relays(spell(`{"pyautogui": %v}`, spell("pyautogui.click(%v); time.sleep(0.5)", body)))
				r.relays(asked)
				r.await(want+" selected by "+asked, func(state testenv.MailerState) bool { return strings.HasSuffix(state.Selected, want) })
			}
			selects("One", spell(`{"action": "double_click", "coordinate": [%v]}`, line))
			selects("Three", spell(`{"action": "left_click_drag", "start_coordinate": [%v], "coordinate": [%v]}`, line, line.Add(image.Pt(300, 0))))
			selects("One <two> Three", spell(`{"action": "triple_click", "coordinate": [%v]}`, line))
			selects("fou", fmt.Sprintf(`{"type": "drag", "path": [{"x": %d, "y": %d}, {"x": %d, "y": %d}]}`, line.X, line.Y, body.X, body.Y))
			selects("fou", click(line, `"text": "shift"`))
			clear(r)
			r.relays(`{"action": "hold_key", "text": "x", "duration": 0.75}`)
			r.awaitBody("xxxx")
			r.relays(spell(`{"type": "type", "text": %v}`, strings.Repeat("\n", 30)))
			r.relays(spell(`{"action": "scroll", "coordinate": [%v], "scroll_direction": "up", "scroll_amount": 50}`, body))
			r.await("the top", func(state testenv.MailerState) bool { return state.Scrolled == 0 })
			r.relays(fmt.Sprintf(`{"type": "scroll", "x": %d, "y": %d, "scroll_x": 0, "scroll_y": 30}`, body.X, body.Y))
			r.await("a scroll", func(state testenv.MailerState) bool { return state.Scrolled > 0 && state.Held == 0 })
		})
		r.sub("the pyperclip idiom, and a character that no key has", func(r *rig) {
			clear(r)
			if got := r.refuses("Not typed", `{"action": "type", "text": "a\u0007b"}`); got.Untyped != "\ab" {
				r.Errorf("got %s", got.Raw)
			}
			r.relays(`{"pyautogui": "import pyperclip\npyperclip.copy('pasted')\npyautogui.hotkey('ctrl', 'v')"}`)
			r.awaitBody("apasted")
		})
		r.sub("a refusal ends a snippet, and other code refuses it whole", func(r *rig) {
			got := r.refuses("What came before", spell(`{"pyautogui": %v}`, spell("pyautogui.click(%v); pyautogui.click(%v); pyautogui.click(%v)", bold, r.at("Send"), bold)))
			if len(got.Actions) != 3 || got.Actions[2].Outcome != "dropped" {
				r.Errorf("got %s", got.Raw)
			}
			r.refuses("line 2: open is not translated", spell(`{"pyautogui": %v}`, spell("pyautogui.click(%v)\nopen('x', 'w')", bold)))
			r.relays(click(r.at("Italic")))
			r.awaitFired("Bold", "Italic", "Bold", "Italic")
		})
		r.sub("scaling", func(r *rig) {
			got := r.api("/actions?size=640x640", click(bold.Div(2), `"screenshot": true`))
			if got.Target.Name != "Bold" || r.decode(got.Screenshot).Bounds().Max != image.Pt(640, 450) {
				r.Errorf("got %s", got.Message)
			}
			if got = r.api("/actions?size=640x640", `{"action": "cursor_position"}`); image.Point(got.Position) != bold.Div(2) {
				r.Errorf("got %s", got.Raw)
			}
			if size := r.decode(r.api("/actions?size=640x640", `{"action": "zoom", "region": [0, 0, 100, 50]}`).Screenshot).Bounds().Max; size.X < 200 || size.X > 202 {
				r.Errorf("got a zoom of %v, expected the screen's own pixels", size)
			}
		})
		r.sub("a stale screenshot", func(r *rig) {
			r.relays(`{"action": "wait", "duration": 0.5}`)
			orFail(r.mailer.Do("swap"))(r)
			r.relays(`{"pyautogui": "time.sleep(0.7)"}`)
			r.refuses("take a new one", click(bold))
		})
		r.sub("bad requests", func(r *rig) {
			for _, bad := range []string{
				`{`, `[]`, `{}`, `{"action": "fly"}`, `{"action": "left_click", "coordinate": [1]}`, `{"action": "left_click", "coordinate": [9999, 1]}`,
				`{"action": "left_click", "dryrun": true}`, `{"type": "click", "x": 1}`, `{"type": "keypress", "keys": ["HYPER"]}`, `{"action": "type"}`,
				`{"action": "wait", "duration": 1e9}`, `{"type": "wait", "expect": {}}`, `{"type": "wait", "intent": 5}`, `{"type": "wait"} {}`,
				`{"type": "tool_use", "name": "bash", "input": {"command": "ls"}}`, `{"type": "wait", "pyautogui": ""}`,
			} {
				if got := r.act(bad); got.Status != http.StatusBadRequest || got.Error == "" {
					r.Errorf("%s: got %d %s", bad, got.Status, got.Raw)
				}
			}
			for _, token := range []string{"", "Bearer wrong", "Bearer " + r.stateFile("console.token")} {
				if got := r.api("/actions", click(bold), "Authorization", token); got.Status != http.StatusUnauthorized {
					r.Errorf("%q: got %d", token, got.Status)
				}
			}
			if r.api("x", "").Status != http.StatusNotFound || r.api("/actions/none", "").Status != http.StatusNotFound || len(r.records()) > 0 {
				r.Error("an unknown name is not a 404, or something was logged")
			}
		})
		r.sub("any text arrives, or the reply says what did not", func(r *rig) {
			clear(r)
			const text = "Grüße, Привет 你好世界今天天气很好我们去公园散步然后吃晚饭再回家休息 🙂\nend"
			got := r.act(spell(`{"action": "type", "text": %v}`, text))
			if pastes := !strings.Contains(r.Name(), "x11vnc"); got.Relayed != pastes || (got.Untyped == "") != pastes || !strings.HasSuffix(text, got.Untyped) {
				r.Errorf("got %s", got.Raw)
			}
			r.awaitBody(strings.TrimSuffix(text, got.Untyped))
		})
	})
}

func TestAPIWaitsRetriesAndRestarts(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer().withGate(withAPI, "--confirm=ask")
	send := click(r.at("Send"), `"intent": "send the <b>draft</b>"`)
	pending := r.api("/actions?wait=0", send, "Idempotency-Key", "first")
	request := r.awaitRequest("'Send'")
	if pending.Status != http.StatusAccepted || pending.Relayed || pending.ID != request.ID || !strings.Contains(r.cli("approvals", "list"), "send the <b>draft</b>") {
		t.Fatalf("got %s for %+v", pending.Raw, request)
	}
	if joined := r.api("/actions?wait=0", send); joined.ID != pending.ID || joined.Outcome != "pending" {
		t.Errorf("a repeat got %s", joined.Raw)
	}
	r.refuses("waiting for a person", click(r.at("Bold")))
	r.cli("approvals", "allow", request.ID)
	if got := r.api("/actions/"+pending.ID, ""); !got.Relayed || !strings.Contains(got.Reason, "approved by owner") {
		t.Errorf("polling got %s", got.Raw)
	}
	retry := func() {
		if got := r.api("/actions", send, "Idempotency-Key", "first"); !got.Relayed || !got.Replayed || got.ID != pending.ID {
			t.Errorf("a retry got %s", got.Raw)
		}
	}
	retry()
	if got := r.api("/actions", click(r.at("Bold")), "Idempotency-Key", "first"); got.Status != http.StatusConflict {
		t.Errorf("another request with the key got %s", got.Raw)
	}

	// What follows an approved press in the same call is not lost.
	chain := r.api("/actions?wait=0", spell(`{"pyautogui": %v}`, spell("pyautogui.click(%v); pyautogui.click(%v)", r.at("Empty Trash"), r.at("Bold"))))
	r.cli("approvals", "allow", r.awaitRequest("Empty Trash").ID)
	r.api("/actions/"+chain.ID, "")
	r.awaitFired("Send", "Empty Trash", "Bold")

	r.gate.Stop()
	r.must(r.desktop.RestartGate(t.Context(), r.gate))
	if status := r.api("", ""); status.State != "recovering" || status.LastAction.Target.Name != "Bold" {
		t.Errorf("got %s", status.Raw)
	}
	r.refuses("The last action before the restart: relayed click on button 'Bold'", click(r.at("Italic")))
	r.pause()
	r.send(r.agent().Click(r.at("Send")))
	if request = r.awaitRequest("'Send'"); !strings.Contains(request.Reason, "since a restart") {
		t.Errorf("the approver was told %q", request.Reason)
	}
	r.cli("approvals", "deny", request.ID)
	r.awaitOutcome(request.ID, action.Denied)
	retry()
	r.observe()
	r.relays(click(r.at("Italic")))
	r.awaitFired("Send", "Empty Trash", "Bold", "Italic")

	r.cli("stop")
	r.refuses("stopped the agent", click(r.at("Bold")))
	r.refuses("stopped the agent", `{"type": "move", "x": 5, "y": 5}`)
	if !slices.ContainsFunc(r.records(), func(record action.Record) bool {
		return record.Intent == "send the <b>draft</b>" && record.Retries == 1
	}) {
		t.Error("the intent, or the repeat, is not in the log")
	}
}
