package agentapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/call"
)

// maxListed bounds a reply's list of actions; the log has them all.
const maxListed = 100

// account is what an agent is told of a record. It leaves out the fields and dialogs that were read for the approver.
type account struct {
	ID        string           `json:"id,omitempty"`
	Action    action.Kind      `json:"action"`
	Target    target           `json:"target"`
	Operation action.Operation `json:"operation,omitempty"`
	Tier      action.Tier      `json:"tier"`
	Decision  action.Decision  `json:"decision"`
	Relayed   bool             `json:"relayed"`
	Outcome   action.Outcome   `json:"outcome,omitempty"`
	Reason    string           `json:"reason"`
	Rule      string           `json:"rule,omitempty"`
	Fault     bool             `json:"fault,omitempty"`
	Result    *action.Result   `json:"result,omitempty"`
	// Summary is all that in one line.
	Summary string `json:"summary"`
}

type target struct {
	App     string `json:"app"`
	Role    string `json:"role"`
	Name    string `json:"name"`
	URL     string `json:"url"`
	Window  string `json:"window,omitempty"`
	PageURL string `json:"page_url,omitempty"`
}

func accountOf(record action.Record) account {
	t := record.Target
	return account{
		ID: record.ID, Action: record.Kind, Operation: record.Risk.Operation, Tier: record.Tier, Decision: record.Decision, Relayed: record.Relayed,
		Target:  target{App: t.App, Role: t.Role, Name: cmp.Or(t.Name, t.Text, t.Painted, t.Description), URL: t.URL, Window: t.Window, PageURL: t.PageURL},
		Outcome: record.Outcome, Reason: record.Reason, Rule: record.Rule, Fault: record.Fault, Result: record.Result, Summary: record.Summary(),
	}
}

type check struct {
	Held   bool   `json:"held"`
	Reason string `json:"reason"`
}

// reply is the account of the action that matters most: the first that was refused, or else the riskiest.
type reply struct {
	account
	// Message is all that a model needs of the reply, in a few sentences.
	Message string `json:"message"`
	// Actions lists each action, if there was more than one.
	Actions []account `json:"actions,omitempty"`
	Untyped string    `json:"untyped,omitempty"`
	Check   *check    `json:"check,omitempty"`
	// WouldRelay answers a dry run.
	WouldRelay *bool `json:"would_relay,omitempty"`
	// Replayed is set if the idempotency key had been used, so that nothing was done again.
	Replayed bool `json:"replayed,omitempty"`

	Position   *action.Point `json:"position,omitempty"`
	Screenshot []byte        `json:"screenshot,omitempty"`
	// LastAction comes while the desktop is recovering, and Incident once after it arose.
	LastAction *account         `json:"last_action,omitempty"`
	Incident   *action.Incident `json:"incident,omitempty"`
}

func replyOf(outcome call.Outcome, otherwise action.Kind) reply {
	answer := reply{Untyped: outcome.Untyped, account: account{
		Action: otherwise, Decision: action.Execute, Relayed: true, Outcome: action.Relayed, Reason: "presses nothing", Summary: "done: " + string(otherwise),
	}}
	var inputs []action.Record
	for _, record := range outcome.Records {
		if record.Kind != action.Check {
			inputs = append(inputs, record)
		} else if answer.Check == nil || answer.Check.Held {
			answer.Check = &check{Held: record.Outcome == action.Verified, Reason: record.Reason}
		}
	}
	if len(inputs) == 0 {
		return answer
	}
	decisive := slices.IndexFunc(inputs, func(record action.Record) bool { return !record.Relayed })
	if decisive < 0 {
		for index, record := range inputs {
			if decisive < 0 || record.Tier >= inputs[decisive].Tier {
				decisive = index
			}
		}
	}
	answer.account = accountOf(inputs[decisive])
	for _, record := range inputs[:min(len(inputs), maxListed)] {
		if len(inputs) > 1 {
			answer.Actions = append(answer.Actions, accountOf(record))
		}
	}
	return answer
}

// rehearsed turns the account of a dry run into what would happen.
func rehearsed(outcome call.Outcome) reply {
	record := outcome.Records[0]
	answer := reply{account: accountOf(record), WouldRelay: &record.Relayed}
	answer.Relayed, answer.Outcome = false, ""
	answer.Summary = "a " + record.Subject() + " would " + map[action.Decision]string{
		action.Deny: "be refused", action.Handoff: "be left to a person", action.Confirm: "need approval", action.Announce: "be relayed", action.Execute: "be relayed",
	}[record.Decision] + ": " + action.Plain(record.Reason, maxIntent)
	return answer
}

func (r *reply) word() {
	sentences := []string{r.Summary}
	if !r.Relayed && len(r.Actions) > 1 && r.Actions[0].Relayed {
		sentences = append(sentences, "What came before it was relayed")
	}
	if r.Untyped != "" {
		sentences = append(sentences, "Not typed: '"+action.Plain(r.Untyped, maxKey)+"'")
	}
	if r.Position != nil {
		sentences = append(sentences, fmt.Sprintf("X=%d,Y=%d", r.Position.X, r.Position.Y))
	}
	if r.Check != nil {
		sentences = append(sentences, "Check: "+r.Check.Reason)
	} else if r.Incident != nil {
		sentences = append(sentences, "After the "+r.Incident.Subject+", "+r.Incident.Reason)
	}
	if r.Incident != nil && r.Incident.Halted {
		sentences = append(sentences, "Input is stopped until an operator has looked")
	}
	if r.LastAction != nil {
		sentences = append(sentences, "The last action before the restart: "+r.LastAction.Summary)
	}
	r.Message = "rfbgate: " + strings.Join(sentences, ". ") + "."
}

// kindOf names a call that pressed nothing.
func kindOf(asked call.Call, look call.Look) action.Kind {
	has := func(verb call.Verb) bool {
		return slices.ContainsFunc(asked.Steps, func(step call.Step) bool { return step.Verb == verb })
	}
	switch {
	case has(call.ButtonUp):
		return action.Release
	case has(call.Move):
		return "move"
	case has(call.Sleep):
		return "wait"
	case look.Position:
		return "cursor_position"
	case !look.Area.Empty():
		return "screenshot"
	}
	return action.Call
}
