package action

import "time"

// RunGap is the pause that ends a run of typing or scrolling.
const RunGap = time.Second

// Record is one entry of the action log.
type Record struct {
	// ID is shared by the entries of one action, such as the parts of a run of typing.
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Desktop string    `json:"desktop"`
	Role    string    `json:"agent_role,omitempty"`

	Action
	// Text is what was typed, if it was seen echoed in a field that is not secret.
	Text string `json:"text,omitempty"`
	// Repeats counts the presses of a run of scrolling or of dropped input.
	Repeats int `json:"repeats,omitempty"`

	Target Target `json:"target"`
	Risk   Risk   `json:"risk"`
	Tier   Tier   `json:"tier"`

	Verdict
	// Policy is the hash of the policy that decided.
	Policy string `json:"policy,omitempty"`
	// Relayed says whether the input went to the VM.
	Relayed bool `json:"relayed"`
}
