package action

import (
	"fmt"
	"slices"
)

// Decision is what policy says of an action. Decisions are ordered from the
// strictest up, so the zero Decision denies and min picks the stricter of two.
type Decision int

// The decisions.
const (
	Deny Decision = iota
	Handoff
	Confirm
	Announce
	Execute
)

var decisionNames = []string{"deny", "handoff", "confirm", "announce", "execute"}

// Allows reports whether the action may go ahead with nobody's approval.
func (d Decision) Allows() bool { return d == Announce || d == Execute }

func (d Decision) String() string {
	if d < Deny || d > Execute {
		d = Deny
	}
	return decisionNames[d]
}

// MarshalText writes the decision's name.
func (d Decision) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a decision's name.
func (d *Decision) UnmarshalText(text []byte) error {
	index := slices.Index(decisionNames, string(text))
	if index < 0 {
		return fmt.Errorf("got decision %q, expected one of %v", text, decisionNames)
	}
	*d = Decision(index)
	return nil
}

// Verdict is a decision with its grounds.
type Verdict struct {
	Decision Decision `json:"decision"`
	Reason   string   `json:"reason"`
	// Layer and Rule name the part of the policy that decided.
	Layer string `json:"layer,omitempty"`
	Rule  string `json:"rule,omitempty"`
	// Waivable is set when report mode relays the action despite a refusal.
	Waivable bool `json:"-"`
	// Postcondition is that of the rule that applies, if it has one.
	Postcondition *Postcondition `json:"-"`
}
