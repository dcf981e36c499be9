package runs

import (
	"cmp"

	"github.com/rfbgate/rfbgate/action"
)

// maxCause keeps a fault's cause to one line of a table.
const maxCause = 100

// Counts sums up actions.
type Counts struct {
	// ByTier counts the actions that were judged, relayed or not.
	ByTier  [action.TierRestricted + 1]int `json:"actions_by_tier"`
	Relayed int                            `json:"actions_relayed"`
	// Refusals are by the part of the policy that refused. Faults, by their cause, are the gate's own failures.
	Refusals map[string]int `json:"refusals,omitzero"`
	Faults   map[string]int `json:"faults,omitzero"`
	// Dropped counts what was never judged, since it came behind a refusal, a wait or a stop.
	Dropped int `json:"actions_dropped"`
}

// Tally is the account of one run.
type Tally struct {
	ID     string `json:"id"`
	Label  string `json:"label"`
	Status Status `json:"status"`
	Counts
	// held has the latest finding for each postcondition.
	held map[action.Postcondition]bool
}

func count(counts *map[string]int, name string, more int) {
	if *counts == nil {
		*counts = map[string]int{}
	}
	(*counts)[name] += more
}

func (t *Tally) add(record action.Record) {
	switch {
	case record.Kind == action.RunStart || record.Kind == action.RunLabel:
		t.ID, t.Label, t.Status = record.Run, record.Label, Unfinished
	case record.Kind == action.RunFinish:
		t.ID, t.Label, t.Status = record.Run, record.Label, t.verdict()
	case record.Kind == action.Check && record.Expect != nil:
		if t.held == nil {
			t.held = map[action.Postcondition]bool{}
		}
		expect := *record.Expect
		expect.Seconds = 0
		t.held[expect] = record.Outcome == action.Verified
	case record.Kind == action.Egress && !record.Relayed:
		count(&t.Refusals, "egress: "+action.Plain(record.Rule, maxCause), 1)
	case record.IsInput():
		t.addAction(record)
	}
}

func (c *Counts) addAction(record action.Record) {
	if record.Risk.Resolved() && record.Tier >= 0 && int(record.Tier) < len(c.ByTier) {
		c.ByTier[record.Tier]++
	}
	switch {
	case record.Relayed:
		c.Relayed++
	case record.Outcome == action.Dropped:
		c.Dropped++
	case record.Fault:
		count(&c.Faults, action.Plain(record.Reason, maxCause), 1)
	case record.Risk.Uncertainty == action.Stale || record.Risk.Uncertainty == action.Conflicting:
		count(&c.Refusals, string(record.Risk.Uncertainty), 1)
	case record.Outcome != action.Pending:
		count(&c.Refusals, action.Plain(cmp.Or(record.Rule, record.Layer), maxCause), 1)
	}
}

func (t *Tally) verdict() Status {
	if len(t.held) == 0 {
		return Unverified
	}
	for _, held := range t.held {
		if !held {
			return Failed
		}
	}
	return Completed
}

func (c *Counts) include(other Counts) {
	for tier, actions := range other.ByTier {
		c.ByTier[tier] += actions
	}
	c.Relayed, c.Dropped = c.Relayed+other.Relayed, c.Dropped+other.Dropped
	for rule, refusals := range other.Refusals {
		count(&c.Refusals, rule, refusals)
	}
	for cause, faults := range other.Faults {
		count(&c.Faults, cause, faults)
	}
}
