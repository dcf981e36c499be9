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
	// Run is the id of the run that was open, and Label that run's task, in the run's own records.
	Run   string `json:"run,omitempty"`
	Label string `json:"label,omitempty"`
	// IdempotencyKey is that of the API call that asked for the action.
	IdempotencyKey string `json:"idempotency_key,omitempty"`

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
	// Outcome says what became of the action, and DecidedBy who had the last word.
	Outcome   Outcome   `json:"outcome,omitempty"`
	DecidedBy []Decider `json:"decided_by,omitempty"`
	// Answered is when a held action stopped waiting. Time stays that of its arrival.
	Answered time.Time `json:"answered,omitzero"`
	// Retries counts the repeats of a held action, which joined its request.
	Retries int `json:"retries,omitempty"`

	// Fault is set if the gate could not read or reach the desktop, so that the refusal says nothing of the agent.
	Fault bool `json:"fault,omitempty"`

	// Snapshot names the snapshot of the VM that was taken just before.
	Snapshot string `json:"snapshot,omitempty"`

	// Result comes in a further entry, which has only the id and no Kind.
	Result *Result `json:"result,omitempty"`
	// Expect is the postcondition of a check or a run, and After the id of the action that a check or a request follows.
	Expect *Postcondition `json:"expect,omitempty"`
	After  string         `json:"after,omitempty"`

	Pictures Pictures `json:"pictures,omitzero"`
}

// IsInput tells what an agent asked for from what the gateway or an operator did.
func (r Record) IsInput() bool {
	return r.Kind != "" && r.Kind != Check && r.Kind != Cancel && r.Kind != ClipboardOut && r.Kind != Egress && r.Outcome != Done
}

// Outcome is what became of an action.
type Outcome string

// The outcomes.
const (
	Relayed Outcome = "relayed"
	Refused Outcome = "refused" // by the policy, or by the gateway's own rules
	Dropped Outcome = "dropped" // never judged: it came behind a refused or held action, or during a stop
	Pending Outcome = "pending" // it waits for a person

	Approved   Outcome = "approved" // only in an Answer; the action is then relayed or voided
	Denied     Outcome = "denied"
	TimedOut   Outcome = "timed_out"
	Voided     Outcome = "voided"      // the target changed while a person decided
	Lapsed     Outcome = "lapsed"      // the gateway or the agent was stopped first
	HandedOver Outcome = "handed_over" // an operator took the desktop

	Done Outcome = "done" // an operator's own act, or a bound of a run

	Verified Outcome = "verified" // a check found what was expected
	Failed   Outcome = "failed"
)

// Decider is a person or a mechanism that decided.
type Decider struct {
	// Name is the operator's. For a grant or an earlier approval, it is who gave that.
	Name string `json:"name,omitempty"`
	Via  Via    `json:"via"`
	// Ref is the id of the grant that was made or used, or of the earlier action.
	Ref string `json:"ref,omitempty"`
}

// Via is how a decision was reached.
type Via string

// The ways.
const (
	ViaPolicy  Via = "policy"
	ViaGateway Via = "gateway" // its own rules, a timeout included
	ViaFlag    Via = "flag"    // --confirm allow, or --mode report
	ViaGrant   Via = "grant"
	ViaPermit  Via = "permit"
	ViaEarlier Via = "earlier_approval"
	ViaCLI     Via = "cli"
	ViaConsole Via = "console"
	ViaWebhook Via = "webhook"
)

// Pictures names the screen's pictures from before and after an action, by their SHA-256.
type Pictures struct {
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}
