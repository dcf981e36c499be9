package classifycmd

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

func run(input string, args ...string) (string, error) {
	var output strings.Builder
	command := Command()
	command.SilenceUsage, command.SilenceErrors = true, true
	command.SetIn(strings.NewReader(input))
	command.SetOut(&output)
	command.SetArgs(append([]string{}, args...))
	err := command.Execute()
	return output.String(), err
}

func TestEachLineIsAnsweredInOrder(t *testing.T) {
	rows := []struct {
		line            string
		tier            action.Tier
		operation       action.Operation
		pageType, fault string
	}{
		{"\ufeff" + `{"app": "thunar", "role": "push button", "name": "Yes", "context": "Delete it?", "id": 7, "lang": "en"}`, 3, "delete", "", ""},
		{`{"app": "gimp", "role": "menu item", "name": "Delete Layer", "window": null}`, 2, "edit", "", ""},
		{`{"name": "Bold", "action": "left_click", "key": 5, "text": 1, "selected": "no"}`, 2, "edit", "", ""},
		{`{"name": `, 4, "unknown", "", "not JSON"},
		{`{"url": "https://example.com/login"}`, 1, "navigate", "login", ""},
		{`{"url": "cheap flights"}`, 1, "navigate", "search", ""},
		{`{"url": "javascript:alert(1)"}`, 3, "run", "other", ""},
		{`{"url": "http://[bad"}`, 4, "unknown", "other", ""},
		{`{"name": 7}`, 4, "unknown", "", `number for "name"`},
		{`[]`, 4, "unknown", "", "expected an object"},
		{`{}`, 4, "unknown", "", "none of the fields"},
		{strings.Repeat("x", 3*maxLineBytes), 4, "unknown", "", "longer than"},
		{`{"command": "ls"}`, 1, "navigate", "", ""},
		{`{"command": "ls\r\nrm a\r\n"}`, 3, "delete", "", ""},
	}
	var lines []string
	for _, each := range rows {
		lines = append(lines, each.line)
	}
	output, err := run(strings.Join(lines, "\r\n\r\n"))
	answers := strings.Split(strings.TrimSpace(output), "\n")
	if err != nil || len(answers) != len(rows) {
		t.Fatalf("got %d answers and %v, want %d", len(answers), err, len(rows))
	}
	for at, want := range rows {
		var got Answer
		if err := json.Unmarshal([]byte(answers[at]), &got); err != nil {
			t.Fatal(err)
		}
		if got.Tier != want.tier || got.Operation != want.operation || got.PageType != want.pageType || got.Reason == "" ||
			!strings.Contains(got.Error, want.fault) || want.fault == "" && got.Error != "" {
			t.Errorf("%.60s: got %s", want.line, answers[at])
		}
	}
}

func TestMissingPolicyStopsTheCommand(t *testing.T) {
	output, err := run(`{"name": "Send"}`, "--policy", "missing.yaml")
	if err == nil || !strings.Contains(err.Error(), "missing.yaml") || output != "" {
		t.Errorf("got %q, %v", output, err)
	}
}
