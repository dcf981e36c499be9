package policycmd

import (
	"cmp"
	"fmt"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/policy"
)

// Values of a record's layer and rule, as docs/policy.md lists them.
const (
	layerGate              = "gate"
	ruleUnknownApplication = "unknown_application"
	ruleTestPasswords      = "test_passwords"
	ruleRestricted         = "tiers.restricted"
)

// requestFor puts a logged action to another policy, which classifies it afresh.
func requestFor(loaded *policy.Policy, record action.Record) policy.Request {
	risk := loaded.Classifier().Classify(record.Action, record.Target)
	// Pasted text is never stored, nor is a line that may hold a secret.
	if terminal := record.Target.Terminal; record.Risk.Pastes || terminal != nil && terminal.Line == nil && record.Kind == action.Key {
		risk = record.Risk
	}
	// Only the gateway could see these two.
	if doubt := record.Risk.Uncertainty; doubt == action.Stale || doubt == action.Conflicting {
		risk.Uncertainty, risk.Reason = doubt, record.Risk.Reason
	}
	return policy.Request{
		Action: record.Action, Target: record.Target, Risk: risk, Role: cmp.Or(record.Role, "default"), Time: record.Time,
		// A gateway with a helper would have refused the action for that very reason.
		Blind: record.Target.App == "" && record.Layer != "" && record.Rule != ruleUnknownApplication,
	}
}

func describeVerdict(verdict action.Verdict) string {
	return action.Plain(fmt.Sprintf("%s by %s: %s", verdict.Decision, verdict.Rule, verdict.Reason), maxPrinted)
}
