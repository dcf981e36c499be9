package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/runs"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

func (r *rig) expectResult(id, want string) {
	r.Helper()
	wait.For(r, func() error {
		for _, record := range r.records() {
			if record.ID == id && record.Result != nil && !strings.Contains(record.Result.String(), want) {
				r.Fatalf("after the %s: got %q, expected %q", record.Subject(), record.Result, want)
			} else if record.ID == id && record.Result != nil {
				return nil
			}
		}
		return errors.New("no result was recorded")
	})
}

func (r *rig) awaitIncident(part string, remedies ...action.Remedy) action.Incident {
	r.Helper()
	wait.For(r, func() error {
		if r.status().Incident == nil {
			return errors.New("no incident is open")
		}
		return nil
	})
	var open action.Incident
	r.must(json.Unmarshal([]byte(r.cli("incident", "show", "--json", "-o", "incident.jpg")), &open))
	if !strings.Contains(open.Reason+"; "+open.Changes, part) || !slices.Equal(open.Remedies, append(remedies, action.TakeOver, action.CarryOn)) || !r.exists("incident.jpg") {
		r.Fatalf("got %+v, expected %q and %v", open, part, remedies)
	}
	return open
}

func TestOutcomes(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer()
	r.withGate(withAPI, "--confirm=ask", r.policy(`rules:
  - {name: emptying, match: {target.name: Empty Trash}, decision: announce, expect: {text: Trash emptied, seconds: 0.3}}`))

	r.sub("what happened is recorded", func(r *rig) {
		r.expectResult(r.relays(`{"action": "type", "text": "Dear team"}`).ID, "the text is in the field")
		r.expectResult(r.relays(click(r.at("View Old Mail…"), `"expect": {"text": "delete 3 OLD messages"}`)).ID, "the screen changed")
		r.expectResult(r.relays(click(r.at("No"), `"expect": {"gone": "Yes"}`)).ID, "the dialog closed")
		r.relays(click(r.at("Bold"), `"screenshot": true`))
		r.relays(spell(`{"action": "mouse_move", "coordinate": [%v], "screenshot": true}`, r.at("View Later…").Add(image.Pt(120, 0))))
		r.expectResult(r.relays(`{"action": "scroll", "scroll_direction": "down", "scroll_amount": 1}`).ID, "the screen did not change")
	})
	r.sub("a wrong guess about a harmless press is reported", func(r *rig) {
		got := r.relays(click(r.at("View Old Mail…"), `"expect": {"text": "Archive", "seconds": 0.5}`))
		if got.Check.Held || got.Incident == nil || got.Incident.Halted || !hasBanner(r.observe()) {
			r.Errorf("got %s, or no banner", got.Raw)
		}
		open := r.awaitIncident("a dialog says 'Permanently delete 3 old messages?'")
		r.relays(click(r.at("No")))
		r.expectCLIError("expected one of", "incident", "answer", open.ID, "--with", "undo")
		r.cli("incident", "answer", open.ID, "--with", "carry-on")
		r.expectCLIError("not there", "incident", "answer", open.ID, "--with", "carry_on")
	})
	r.sub("a rule's postcondition stops a plain agent", func(r *rig) {
		r.pause()
		r.send(r.agent().Click(r.at("Empty Trash")).Click(r.at("Italic")))
		open := r.awaitIncident("that text does not show")
		r.refuses("stopped the agent", click(r.at("Italic")))
		r.cli("incident", "answer", open.ID, "--with", "carry_on")
		r.clickBold("No", "Bold", "No", "Empty Trash")
	})
	r.sub("a run is completed only by its postconditions", func(r *rig) {
		finish := func(label, expect, want string, actions ...string) {
			id := r.api("/runs", spell(`{"label": "draft"`)+expect+"}").ID
			for _, each := range actions {
				r.act(each)
			}
			r.api("/runs/"+id+"/label", spell(`{"label": %v}`, label))
			if got := r.api("/runs/"+id+"/finish", "{}"); got.RunStatus != want {
				r.Errorf("%s: got %s, expected %s", label, got.Raw, want)
			}
		}
		finish("a\x1b[2J", "", "unverified", click(r.at("Bold")))
		finish("b", `, "expect": {"text": "Dear team"}`, "completed", `{"pyautogui": "import os; os.remove('x')"}`)
		finish("b", `, "expect": {"text": "Sent", "seconds": 0.1}`, "failed")
		finish("c", `, "expect": {"text": "Dear team"}`, "failed", `{"secret": "none", "expect": {"text": "Dear"}}`)
		r.api("/runs", `{"label": "c"}`)
		r.guest.Stop()
		r.refuses("helper", click(r.at("Bold")))

		var got []string
		for line := range strings.Lines(r.cli("report", "--json")) {
			var task runs.Task
			r.must(json.Unmarshal([]byte(line), &task))
			got = append(got, fmt.Sprintf("%q %v %v %v %d", task.Label, task.Runs, task.ByTier, task.Refusals, len(task.Faults)))
		}
		want := []string{
			`"a\x1b[2J" map[unverified:1] [0 0 1 0 0] map[] 0`, `"b" map[completed:1 failed:1] [0 0 0 0 0] map[pyautogui:1] 0`,
			`"c" map[failed:1 unfinished:1] [0 0 1 0 0] map[secrets:1] 1`,
		}
		if table := r.cli("report"); !slices.Equal(got[1:], want) || strings.Contains(table, "\x1b") || !strings.Contains(table, "Faults of the gate: 1") {
			r.Errorf("got\n%s\n%s", strings.Join(got, "\n"), table)
		}
		r.cli("log", "verify")
	})
}

func TestOutcomesInABrowser(t *testing.T) {
	t.Parallel()
	w := newWebRig(t, testenv.Chromium)
	w.gate.Stop()
	w.withGate(withAPI, "--confirm=ask")
	w.pages.Store("/moved", `<script>location.replace("/checkout")</script>`)
	const links = `<a id=plain href=/docs>Manual</a> <a id=moved href=/moved>Read more</a> <textarea id=note aria-label=Note oninput="fetch('/note?' + value)"></textarea>`

	w.open("", links)
	got := w.relays(click(w.middle("plain"), `"expect": {"url": "http://lab.test/docs", "text": "Another page", "gone": "Manual"}`))
	if !got.Check.Held {
		t.Errorf("got %s", got.Raw)
	}
	w.expectResult(got.ID, "the page is http://lab.test/docs; that is the page that was judged")

	w.open("", links)
	w.send(w.agent().Click(w.middle("moved")))
	open := w.awaitIncident("it led to a checkout page", action.GoBack)
	w.expectResult(w.awaitRecord("relayed click on link 'Read more'").ID, "that is not the page that was judged")
	if !hasBanner(w.observe()) {
		t.Error("the agent was not told")
	}
	w.site.Forget()
	w.cli("incident", "answer", open.ID, "--with", "back")
	w.arrive(w.path)

	w.observe()
	w.relays(click(w.middle("note")))
	w.relays(`{"action": "type", "text": "oops", "expect": {"text": "Saved", "seconds": 0.3}}`)
	w.requested("/note?oops")
	w.site.Forget()
	w.cli("incident", "answer", w.awaitIncident("the text is in the field", action.Undo).ID, "--with", "undo")
	if undone := w.requested("/note?"); strings.Contains(undone.URL, "oops") {
		t.Errorf("got %s", undone)
	}

	// Leaving a denied page by the address bar is no incident, however slow the next one is.
	w.open("/checkout", links)
	w.relays(click(image.Pt(900, 700)))
	left := w.relays(`{"pyautogui": "pyautogui.hotkey('ctrl', 'l'); pyautogui.write('lab.test/docs\\n')"}`)
	w.expectResult(left.Actions[2].ID, "the page is http://lab.test/docs")
	if w.status().Incident != nil {
		t.Errorf("got %+v", w.status().Incident)
	}
}
