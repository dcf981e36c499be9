package policycmd

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/policy"
)

// run returns what the command prints, and then its error after "error: ".
func run(input string, args ...string) string {
	var out strings.Builder
	command := Command()
	command.SilenceUsage, command.SilenceErrors = true, true
	command.SetArgs(args)
	command.SetIn(strings.NewReader(input))
	command.SetOut(&out)
	if err := command.Execute(); err != nil {
		fmt.Fprintf(&out, "error: %v", err)
	}
	return out.String()
}

func expect(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) || strings.Contains(got, "error: ") != strings.Contains(strings.Join(wants, ""), "error: ") {
			t.Errorf("got:\n%s\nwant: %s", got, want)
		}
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestInitWritesAPolicyThatPassesItsTests(t *testing.T) {
	for _, profile := range []string{"default", "strict", "evaluation"} {
		t.Chdir(t.TempDir())
		expect(t, run("", "init", "--profile", profile), "wrote policy.yaml and policy.test.yaml")
		expect(t, run("", "check", "policy.yaml", profile), "policy.yaml is valid", profile+" is valid")
		expect(t, run("", "test", "policy.yaml"), "3 of 3 tests passed")
		expect(t, run("", "init"), "error: open policy.yaml: file exists")
	}
	expect(t, run("", "init", "policy.yml"), "error: open policy.test.yaml: file exists")
	expect(t, run("", "check", "policy.yml"), "error: open policy.yml: no such file")
	expect(t, run("", "init", "--profile", "lax", "a.yaml"), `error: got profile "lax"`)
}

func TestMistakesFail(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "bad.yaml", "version: 1\nrulez: []\n")
	expect(t, run("", "check", "bad.yaml", "default"), `error: bad.yaml:2:1: unknown key "rulez"; did you mean "rules"?`)
	expect(t, run("", "chekc", "bad.yaml"), `error: unknown command "chekc"`)

	const send = "target: {app: mousepad, role: push button, name: Send}"
	for tests, want := range map[string]string{
		"[{name: a, expect: execute, " + send + "}]":                   "t.yaml:2: a: got confirm by tiers.commitment",
		"[{name: a, expect: confirm, rule: rules.x, " + send + "}]":    "expected confirm by rules.x",
		"[{name: a, expect: deny, role: obsrever, " + send + "}]":      `did you mean "observer"?`,
		"[{name: a, expect: deny, action: key, " + send + "}]":         `"key" is missing`,
		"[{name: a, expect: deny, target: {name: Send}}]":              `no "app"`,
		"[{name: a, expect: deny, target: {app: a, states: [scret]}}]": `did you mean "secret"?`,
		"[]": "has no tests",
	} {
		write(t, "t.yaml", "version: 1\ntests: "+tests)
		expect(t, run("", "test", "default", "t.yaml"), want, "error: ")
	}
}

func TestARuleIsExpectedByItsNameAsItReads(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "p.yaml", "version: 1\nprohibitions: {name: No\u00a0editor, match: {target.app: gimp}}")
	write(t, "p.test.yaml", "version: 1\ntests: {name: a, target: {app: gimp}, expect: deny, rule: prohibitions.no editor}")
	expect(t, run("", "test", "p.yaml"), "1 of 1 tests passed")
}

func TestSchemaIsJSON(t *testing.T) {
	var schema struct{ Properties map[string]any }
	if err := json.Unmarshal([]byte(run("", "schema")), &schema); err != nil || schema.Properties["rules"] == nil {
		t.Errorf("got %v, %v", schema, err)
	}
}

func TestExplain(t *testing.T) {
	expect(t, run("", "explain", "default", "--app", "Mousepad", "--name", "Send"),
		"refused click on button 'Send' in Mousepad", "  1 blocklist     no objection", "> 5 rules         confirm by tiers.commitment")
	expect(t, run("", "explain", "default", "--url", "example.com/login"), "> 3 prohibitions  deny by page_types.login")
	expect(t, run("", "explain", "default", "--app", "mousepad", "--typing", "--role", "worker"), "> 2 role          deny by roles.worker")
	expect(t, run("", "explain", "default", "--app", "zenity", "--secret", "--json"), `{"decision":"handoff"`, `"tier":4`)
	expect(t, run("", "explain", "default", "--app", "mousepad", "--key", "Ctrl+S"), "relayed key ctrl+s")
	expect(t, run("", "explain", "default"), "error: describe an action")

	records := `{"action": "click", "target": {"app": "keepassxc\u001b[2J", "role": "push button", "name": "Copy"}}
		{"action": "click", "layer": "gate", "reason": "dropped"}`
	got := run(records, "explain", "default", "-")
	expect(t, got, "> 1 blocklist", "by its own rules")
	if strings.Contains(got, "\x1b") {
		t.Errorf("an escape reaches the terminal: %q", got)
	}
	expect(t, run("", "explain", "default", "-"), "error: record 1: expected a line")
	expect(t, run(records+"{", "explain", "default", "-"), "error: record 3")
}

func TestReplay(t *testing.T) {
	t.Chdir(t.TempDir())
	const oldPolicy = "version: 1\ntest_passwords: abc\n"
	write(t, "old.yaml", oldPolicy)
	write(t, "new.yaml", oldPolicy+`applications: {deny: thunar}
rate_limits: [{name: mail, operations: send, max: 1, per: 1h}]
rules: [{name: mail, match: {risk.operation: send}, decision: announce}]
classifier: {editors: sketchpad}`)
	old, err := policy.Load("old.yaml")
	if err != nil {
		t.Fatal(err)
	}
	store, err := audit.Open("state")
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	log := func(app, role, name string, adjust func(*policy.Request)) {
		count++
		request := policy.Request{
			Action: action.Action{Kind: action.Click}, Target: action.Target{App: app, Role: role, Name: name}, Role: "default", Time: time.Now(),
		}
		request.Risk = old.Classifier().Classify(request.Action, request.Target)
		if adjust != nil {
			adjust(&request)
		}
		verdict := old.Decide(request)
		if name == "dropped" {
			verdict = action.Verdict{Layer: layerGate}
		}
		record := action.Record{
			ID: fmt.Sprint(count), Time: request.Time, Role: request.Role, Action: request.Action, Target: request.Target, Risk: request.Risk,
			Verdict: verdict, Relayed: verdict.Decision.Allows(),
		}
		if err := store.Append(record); err != nil {
			t.Fatal(err)
		}
	}
	log("thunar", "push button", "Back", nil)
	log("mousepad", "push button", "Send", nil)
	log("mousepad", "push button", "Send", nil)
	log("sketchpad", "canvas", "", nil)
	log("mousepad", "push button", "dropped", nil)
	log("mousepad", "push button", "Bold", func(r *policy.Request) { r.Risk.Uncertainty = action.Stale })
	log("", "push button", "Next", nil)
	log("", "push button", "Next", func(r *policy.Request) { r.Blind = true })
	log("zenity", "password text", "", func(r *policy.Request) {
		r.Action.Kind, r.Target.States, r.Typed = action.Type, []action.State{action.Editable, action.Secret}, "abc"
		r.Risk = old.Classifier().Classify(r.Action, r.Target)
	})
	if err := store.Close(); err != nil {
		t.Fatal(err)
	}

	expect(t, run("", "replay", "old.yaml", "--state", "state"), "actions: 9, stricter: 0, looser: 0, not judged again: 2")
	expect(t, run("", "replay", "new.yaml", "--state", "state"),
		"now deny by applications.deny", "was confirm, now announce by rules.mail", "was confirm, now deny by rate_limits.mail",
		"was deny, now announce by tiers.edit", "actions: 9, stricter: 2, looser: 2, not judged again: 2")
	if lines := strings.Split(strings.TrimSpace(run("", "replay", "new.yaml", "--state", "state", "--json")), "\n"); len(lines) != 4 || !json.Valid([]byte(lines[3])) {
		t.Errorf("got %q", lines)
	}
	expect(t, run("", "replay", "default", "--state", "nowhere"), "error: no action log")
}
