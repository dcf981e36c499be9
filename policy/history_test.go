package policy

import (
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

// desktop decides and logs as the gateway does, with nobody to approve.
type desktop struct {
	*testing.T
	policy  *Policy
	history History
}

func (d *desktop) do(after time.Duration, deed action.Action, target action.Target, want string) action.Verdict {
	d.Helper()
	request := ask(d.policy, deed, target)
	request.Time, request.History = testTime.Add(after), &d.history
	verdict := d.policy.Decide(request)
	if !fits(verdict, want) || verdict != d.policy.Decide(request) {
		d.Fatalf("after %s: got %+v, want %s", after, verdict, want)
	}
	d.history.Add(action.Record{Time: request.Time, Action: deed, Risk: request.Risk, Verdict: verdict, Relayed: verdict.Decision.Allows()})
	return verdict
}

func TestRateLimit(t *testing.T) {
	send := button("mousepad", "Send")
	d := desktop{T: t, policy: load(t, allowEverything)}
	d.do(0, click, send, "allow")
	d.policy = load(t, allowEverything+"rate_limits: [{name: mail, operations: send, max: 2, per: 1h}]")
	d.do(time.Minute, pressBy("Return"), send, "allow")
	for range maxCount + 10 {
		d.do(2*time.Minute, scroll, send, "allow")
	}
	if verdict := d.do(59*time.Minute, click, send, "deny rate_limits.mail"); verdict.Reason != "the limit 'mail' of 2 in 1h is used up" {
		t.Errorf("got %q", verdict.Reason)
	}
	d.do(59*time.Minute, click, button("mousepad", "Publish"), "allow")
	d.do(time.Hour, click, send, "allow")
	d.do(time.Hour, click, send, "deny")
	d.do(-time.Hour, click, send, "deny")
	for class, times := range d.history.relayed {
		if len(times) > maxCount {
			t.Errorf("%+v keeps %d times", class, len(times))
		}
	}
}

func TestLock(t *testing.T) {
	send, bold := button("mousepad", "Send"), button("mousepad", "Bold")
	d := desktop{T: t, policy: Default()}
	for range 50 {
		d.do(-time.Hour, click, send, "confirm")
	}
	d.do(-time.Hour, click, bold, "allow")

	d.policy = load(t, "lock: {refusals: 3, within: 1m, for: 10m}")
	for _, second := range []time.Duration{0, 40, 80, 90} {
		d.do(second*time.Second, click, bold, "allow")
		d.do(second*time.Second, click, send, "confirm")
	}
	if verdict := d.do(2*time.Minute, click, bold, "deny lock"); verdict.Reason != "input is locked for another 9m30s after 3 refusals" {
		t.Errorf("got %q", verdict.Reason)
	}
	for range 5 {
		d.do(11*time.Minute, click, send, "deny lock")
	}
	d.do(11*time.Minute+30*time.Second, click, bold, "allow")
}

func TestWhatHistoryCounts(t *testing.T) {
	for name, test := range map[string]struct {
		record            action.Record
		relayed, refusals int
	}{
		"allowed":     {action.Record{Verdict: action.Verdict{Decision: action.Execute}, Relayed: true}, 1, 0},
		"approved":    {action.Record{Verdict: action.Verdict{Decision: action.Confirm}, Relayed: true}, 1, 0},
		"unapproved":  {action.Record{Verdict: action.Verdict{Decision: action.Confirm}}, 0, 1},
		"report mode": {action.Record{Verdict: action.Verdict{Decision: action.Deny}, Relayed: true}, 0, 1},
		"pending":     {action.Record{Verdict: action.Verdict{Decision: action.Confirm}, Outcome: action.Pending}, 0, 0},
		"the gate's":  {action.Record{Verdict: action.Verdict{Layer: "gate"}}, 0, 0},
	} {
		var history History
		test.record.ID, test.record.Time = "one action", testTime
		history.Add(test.record)
		history.Add(test.record)
		relayed := history.count(func(actionClass) bool { return true }, testTime.Add(-time.Second))
		if relayed != test.relayed || len(history.refusals) != test.refusals {
			t.Errorf("%s: got %d relayed and %d refusals", name, relayed, len(history.refusals))
		}
	}
}
