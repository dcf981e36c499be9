package policy

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/strictyaml"
)

// testFile holds example actions with the decisions expected for them.
type testFile struct {
	At      strictyaml.Position
	Version int        `json:"version" required:"" range:"1..1"`
	Tests   []testCase `json:"tests" required:""`
}

type testCase struct {
	At   strictyaml.Position
	Name string `json:"name" required:""`

	Role      strictyaml.Text `json:"role"`
	Action    kindName        `json:"action"`
	Button    buttonName      `json:"button"`
	Held      chord           `json:"held"`
	Key       chord           `json:"key"`
	Activates bool            `json:"activates"`
	Text      string          `json:"text"`
	Command   *string         `json:"command"`
	Intent    string          `json:"intent"`
	Target    targetSection   `json:"target" required:""`
	From      *targetSection  `json:"from"`
	Distance  *int            `json:"distance" range:"0..100000"`
	Time      *moment         `json:"time"`
	// Times repeats the action, for rate limits and the lock. The last decision counts.
	Times int `json:"times" range:"1..10001"`

	Expect decisionName `json:"expect" required:""`
	Rule   string       `json:"rule"`
}

// targetSection checks the states of a target by name.
type targetSection struct {
	action.Target
	States []stateName `json:"states"`
}

type (
	stateName  string
	buttonName string
	moment     time.Time
)

func (stateName) Choices() []string  { return names(states) }
func (buttonName) Choices() []string { return names(buttons) }

func (m *moment) UnmarshalText(text []byte) error {
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05Z07:00"} {
		if at, err := time.Parse(layout, string(text)); err == nil {
			*m = moment(at)
			return nil
		}
	}
	return fmt.Errorf("got %.40q, expected a time with its zone, such as 2030-01-31T09:30:00+01:00", text)
}

// testTime is noon on a Wednesday, so that a test gives the same result whenever it runs.
var testTime = time.Date(2030, time.January, 2, 12, 0, 0, 0, time.UTC)

// TestResult is the outcome of one example in a test file.
type TestResult struct {
	Name    string
	Line    int
	Verdict action.Verdict
	// Failure says how the verdict differs from what was expected. It is empty if the test passed.
	Failure string
}

// Test classifies and decides each example in a test file, which docs/policy.md
// describes. An error means that the file itself is at fault.
func (p *Policy) Test(path string) ([]TestResult, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	var file testFile
	if err := strictyaml.Decode(path, text, &file); err != nil {
		return nil, err
	}
	if len(file.Tests) == 0 {
		return nil, file.At.Errorf("the file has no tests")
	}
	var results []TestResult
	var problems []error
	for _, example := range file.Tests {
		if err := p.checkExample(example); err != nil {
			problems = append(problems, err)
			continue
		}
		verdict := p.run(example)
		results = append(results, TestResult{example.Name, example.At.Line, verdict, example.failure(verdict)})
	}
	if len(problems) > 0 {
		return nil, strictyaml.Join(problems)
	}
	return results, nil
}

// checkExample refuses slips that end in a denial, which would pass a test that expects one.
func (p *Policy) checkExample(example testCase) error {
	if err := p.CheckRole(cmp.Or(example.Role.Value, defaultProfile)); err != nil {
		return example.Role.At.Errorf("%w", err)
	}
	if example.Target.App == "" && example.Rule != ruleUnknownApplication {
		return example.At.Errorf(`the target has no "app"; to test an unidentified application, add "rule: %s"`, ruleUnknownApplication)
	}
	if example.Action == kindName(action.Key) && example.Key == "" {
		return example.At.Errorf(`the action is a key, but "key" is missing`)
	}
	return nil
}

func (p *Policy) run(example testCase) action.Verdict {
	request := Request{
		Action: example.action(), Target: *example.Target.target(), History: &History{},
		Role: cmp.Or(example.Role.Value, defaultProfile), Time: testTime, Typed: example.Text,
	}
	if example.Command != nil {
		request.Target.Role, request.Target.Terminal = "terminal", &action.Terminal{Mode: action.AtShell, Line: example.Command}
	}
	if example.Time != nil {
		request.Time = time.Time(*example.Time)
	}
	request.Risk = p.classifier.Classify(request.Action, request.Target)
	verdict := p.Decide(request)
	for range example.Times - 1 {
		approved := verdict.Decision != action.Deny
		request.History.Add(action.Record{Time: request.Time, Action: request.Action, Risk: request.Risk, Verdict: verdict, Relayed: approved})
		verdict = p.Decide(request)
	}
	return verdict
}

// longDrag is above any min_drag_distance.
const longDrag = 300

func (c testCase) action() action.Action {
	deed := action.Action{
		Kind: action.Kind(c.Action), Button: action.Button(c.Button), Held: string(c.Held), Key: string(c.Key),
		Activates: c.Activates, Length: utf8.RuneCountInString(c.Text), Intent: c.Intent,
	}
	implied := action.Click
	switch {
	case c.Key != "", c.Command != nil && c.Action == "":
		implied, deed.Key = action.Key, cmp.Or(deed.Key, "Return")
	case c.Text != "":
		implied = action.Type
	case c.From != nil:
		implied = action.Drag
		deed.From = c.From.target()
	}
	switch deed.Kind = cmp.Or(deed.Kind, implied); deed.Kind {
	case action.Paste:
		deed.Pasted = &c.Text
	case action.Drag:
		deed.Distance = *cmp.Or(c.Distance, new(longDrag))
		fallthrough
	case action.Click, action.DoubleClick, action.Release:
		deed.Button = cmp.Or(deed.Button, action.Left)
	}
	return deed
}

func (s targetSection) target() *action.Target {
	target := s.Target
	target.App, target.Role = strings.ToLower(target.App), strings.ToLower(target.Role)
	for _, state := range s.States {
		target.States = append(target.States, action.State(state))
	}
	if target.PageURL != "" && !target.Is(action.AddressBar) {
		target.States = append(target.States, action.InPage)
	}
	return &target
}

func (c testCase) failure(verdict action.Verdict) string {
	expected := string(c.Expect)
	if verdict.Decision == c.Expect.decision() && (c.Rule == "" || comparableText(c.Rule) == comparableText(verdict.Rule)) {
		return ""
	}
	if c.Rule != "" {
		expected += " by " + c.Rule
	}
	return fmt.Sprintf("got %s by %s (%s), expected %s", verdict.Decision, verdict.Rule, verdict.Reason, expected)
}
