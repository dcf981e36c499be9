package policy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

const ruleLock = "lock"

// judgeConstraints is layer 4.
func (p *Policy) judgeConstraints(request *Request) action.Verdict {
	if left := p.lockedFor(request); left > 0 {
		return deny(ruleLock, "input is locked for another %s after %d refusals", brief(left), p.lock.Refusals)
	}
	risk := request.Risk
	intent := p.judgeIntent(request)
	if intent.Decision == action.Deny {
		return intent
	}
	for _, limit := range p.rateLimits {
		if limit.covers(classOf(request.Action, risk)) && request.History.count(limit.covers, request.Time.Add(-time.Duration(limit.Per))) >= limit.Max {
			return deny("rate_limits."+limit.Name.Value, "the limit '%s' of %d in %s is used up", limit.Name.Value, limit.Max, limit.Per)
		}
	}
	switch {
	case intent.Decision == action.Confirm:
		return intent
	case !modifies(risk):
	case p.askEveryEdit:
		return action.Verdict{Decision: action.Confirm, Rule: "approvals.strict", Reason: risk.Reason}
	case p.askFirstEdit && !request.History.hasModified(request.Target.App):
		return action.Verdict{Decision: action.Confirm, Rule: "approvals.first_edit", Reason: risk.Reason + ", the first change in this application"}
	}
	if request.pastes() {
		// Whatever a rule says, an operator gets to see a paste.
		return action.Verdict{Decision: action.Announce, Rule: "paste", Reason: risk.Reason}
	}
	return noObjection
}

// RuleIntent is the Verdict.Rule of a decision that hangs on the stated intent.
const RuleIntent = "require_intent"

func (p *Policy) judgeIntent(request *Request) action.Verdict {
	deed, risk := request.Action, request.Risk
	switch {
	// Asking for a secret by name says what is meant, and so does submitting it.
	case !p.requireIntent || !risk.Resolved() || risk.Tier() < action.TierCommitment || deed.Secret != "" || p.submitsSecret(request):
	case strings.TrimSpace(deed.Intent) != "":
		if misfit := p.classifier.Misfit(deed, request.Target, risk); misfit != "" {
			return deny(RuleIntent, "%s, which does not fit the stated intent: %s", risk.Reason, misfit)
		}
	case request.Permitted:
		// A confirmation, so that the permit is used up.
		return action.Verdict{Decision: action.Confirm, Rule: RuleIntent, Reason: risk.Reason}
	default:
		return deny(RuleIntent, "%s, and the policy requires a stated intent for that", risk.Reason)
	}
	return noObjection
}

func modifies(risk action.Risk) bool { return risk.Resolved() && risk.Operation != action.OpNavigate }

func (l rateLimitSection) covers(class actionClass) bool {
	return class.tier >= l.MinTier &&
		(l.Actions == nil || slices.Contains(l.Actions, kindName(class.kind))) &&
		(l.Operations == nil || slices.Contains(l.Operations, operationName(class.operation)))
}

// lockedFor is the time until the latest burst of refusals stops counting.
func (p *Policy) lockedFor(request *Request) time.Duration {
	if p.lock == nil || request.History == nil {
		return 0
	}
	refusals := request.History.refusals
	for last := len(refusals) - 1; last >= p.lock.Refusals-1; last-- {
		left := time.Unix(0, refusals[last]).Add(time.Duration(p.lock.For)).Sub(request.Time)
		if left <= 0 {
			break
		}
		if refusals[last]-refusals[last-p.lock.Refusals+1] <= int64(p.lock.Within) {
			return left
		}
	}
	return 0
}

// brief writes a duration rounded up to a second, without zero parts: "1h", "9m30s".
func brief(span time.Duration) string {
	text := (span + time.Second - 1).Truncate(time.Second).String()
	return strings.Replace(strings.Replace(text, "m0s", "m", 1), "h0m", "h", 1)
}

// duration is a positive length of time with its unit.
type duration time.Duration

func (d duration) String() string { return brief(time.Duration(d)) }

func (d *duration) UnmarshalText(text []byte) error {
	span, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(string(text), " ", "")))
	if err != nil || span <= 0 {
		return fmt.Errorf("got %.40q, expected a length of time such as 30s, 10m or 24h", text)
	}
	*d = duration(span)
	return nil
}
