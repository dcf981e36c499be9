package gateway

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/policy"
)

func TestWhatARemedyDoesIsNotPutDownToTheAgent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy.yaml")
	b := newBench(t, "default", Config{})
	b.must(os.WriteFile(path, []byte(`{version: 1, rules: [{name: saved, match: {target.name: Note}, decision: announce, expect: {text: Saved, seconds: 0.1}}]}`), 0o600))
	rules, err := policy.Load(path)
	b.must(err)
	b.gateway.SetPolicy(rules)
	b.locked(func() {
		b.reading = func(query action.Query) action.Reading {
			target := action.Target{App: "chromium", Role: "entry", Name: "Note", ID: "note", States: []action.State{action.Editable, action.InPage}}
			if query.At != nil {
				target = action.Target{App: "chromium", Role: "link", Name: "Manual", URL: "https://example.com/docs", States: []action.State{action.InPage}}
			}
			survey := action.Survey{PageURL: "https://example.com/"}
			if slices.Contains(b.story, "desktop key 0x7a") {
				survey.PageURL += "checkout"
			}
			return action.Reading{Target: target, Survey: &survey}
		}
	})

	// The link's page is still awaited when the typing goes wrong.
	b.must(b.agent().Click(bold).Type("a").Sync())
	var open *action.Incident
	wait.For(b, func() error {
		if open, _ = b.gateway.Incident(); open == nil {
			return errors.New("no incident is open")
		}
		return nil
	})
	b.must(b.gateway.Recover(open.ID, action.Undo, action.Decider{Name: "owner", Via: action.ViaCLI}))

	var results []action.Result
	wait.For(b, func() error {
		if b.locked(func() { results = slices.Clone(b.results) }); len(results) < 2 {
			return errors.New("an action has no result yet")
		}
		return nil
	})
	if results[0].PageURL+results[1].PageURL != "" {
		t.Errorf("got %v", results)
	}
}
