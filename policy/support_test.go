package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

const everyKey = `version: 1
extends: evaluation
roles:
  data-entry: {capabilities: [observe, click, type, commitments], without: pay, level: 2}
applications: {allow: [chromium, "libreoffice*"], deny: xterm}
hosts: {allow: [example.com], deny: ["*.ads.example.com", 10.0.0.0/8]}
page_types: {comment: confirm}
url_shapes: {executable: deny}
exceptions:
  - {origins: "https://id.example.com", page_types: signup, url_shapes: identity_provider}
prohibitions:
  - {name: no payroll, match: {target.window: "*payroll*"}, reason: payroll is for people}
require_intent: true
min_drag_distance: 12
rate_limits:
  - {name: mail, actions: [click, key], operations: send, min_tier: 3, max: 5, per: 1h}
lock: {refusals: 5, within: 1m, for: 10m}
rules:
  - name: small sums
    match: {risk.operation: pay, risk.amount: "< 20"}
    when: |
      risk.amount > 0 &&
        role == "data-entry"
    decision: announce
test_passwords: ["007"]
tiers: {navigate: execute, edit: announce, commitment: handoff, restricted: deny}
classifier:
  thresholds: {items: 3, recipients: 4, amount: 50.5}
  words: []
  pages: []
  editors: [sketchpad]
  keys: [{app: mousepad, key: F9, label: Send}]
`

func write(t testing.TB, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func tryLoad(t testing.TB, text string) (*Policy, error) {
	return Load(write(t, filepath.Join(t.TempDir(), "p.yaml"), text))
}

// load reads the part of a policy that follows its version.
func load(t testing.TB, text string) *Policy {
	t.Helper()
	loaded, err := tryLoad(t, "version: 1\n"+text)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

var (
	click      = action.Action{Kind: action.Click, Button: action.Left}
	rightClick = action.Action{Kind: action.Click, Button: action.Right}
	scroll     = action.Action{Kind: action.Scroll, Button: action.WheelDown}
	typing     = action.Action{Kind: action.Type, Length: 1}
)

func key(chord string) action.Action { return action.Action{Kind: action.Key, Key: chord} }
func pressBy(chord string) action.Action {
	return action.Action{Kind: action.Key, Key: chord, Activates: true}
}

func dragFrom(from action.Target, distance int) action.Action {
	return action.Action{Kind: action.Drag, Button: action.Left, From: &from, Distance: distance}
}

func control(app, role, name string, states ...action.State) action.Target {
	return action.Target{App: app, Role: role, Name: name, States: states}
}

func button(app, name string) action.Target { return control(app, "push button", name) }

func on(page, role, name string, states ...action.State) action.Target {
	target := control("chromium", role, name, append(states, action.InPage)...)
	target.PageURL = page
	return target
}

func linkOn(page, url string) action.Target {
	target := on(page, "link", "More")
	target.URL = url
	return target
}

func link(url string) action.Target { return linkOn("https://example.com/", url) }

func addressBar(text string) action.Target {
	target := control("chromium", "entry", "Address", action.Editable, action.AddressBar)
	target.URL = text
	return target
}

// ask classifies an action as the gateway does.
func ask(p *Policy, deed action.Action, target action.Target) Request {
	return Request{Action: deed, Target: target, Risk: p.Classifier().Classify(deed, target), Role: "default", Time: testTime}
}

// row wants "allow", a decision, or a decision and its rule: "deny hosts.deny".
type row struct {
	deed   action.Action
	target action.Target
	want   string
}

func check(t *testing.T, p *Policy, role string, rows []row) {
	t.Helper()
	for _, row := range rows {
		request := ask(p, row.deed, row.target)
		request.Role = role
		if verdict := p.Decide(request); !fits(verdict, row.want) {
			t.Errorf("%s: %s %s on %+v: got %+v, want %s", role, row.deed.Kind, row.deed.Key, row.target, verdict, row.want)
		}
	}
}

func fits(verdict action.Verdict, want string) bool {
	decision, rule, _ := strings.Cut(want, " ")
	return (decision == verdict.Decision.String() || decision == "allow" && verdict.Decision.Allows()) &&
		(rule == "" || rule == verdict.Rule) && verdict.Reason != ""
}
