package gateway

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier"
	"github.com/rfbgate/rfbgate/policy"
)

// judgement is a decided action that has not been recorded yet.
type judgement struct {
	deed    action.Action
	target  action.Target
	risk    action.Risk
	verdict action.Verdict
	policy  string
	relayed bool
	// asks is set if it can be relayed once somebody approves. mixed is set
	// if it may as well be another commitment, so that only a person can.
	asks, mixed bool
	// id is that of its pending record, if it has one. With outcome and by, it comes from an answer.
	id      string
	outcome action.Outcome
	by      []action.Decider
	retries int
	// secretInSight is set if the window shows a secret that the target's form does not list.
	secretInSight bool
	// windowAge is as Reading.WindowAgeMS.
	windowAge time.Duration
	// frontPage is as Reading.FrontPage.
	frontPage string
	snapshot  string
	// fault is set if the gate could not do its job.
	fault bool
	// changes is the guest's count of changes at the time of the reading.
	changes uint64
}

// judge is stage 3 for one thing that the action might hit.
func (p *pipeline) judge(deed action.Action, target action.Target) judgement {
	return p.decide(judgement{deed: deed, target: target, risk: p.classify(deed, target)})
}

func (p *pipeline) classify(deed action.Action, target action.Target) action.Risk {
	return p.policy.Load().Classifier().Classify(deed, target)
}

func (p *pipeline) decide(judged judgement) judgement {
	inForce := p.policy.Load()
	judged.deed = p.withIntent(judged.deed)
	request := policy.Request{
		Action: judged.deed, Target: judged.target, Risk: judged.risk,
		Role: p.role(), Time: time.Now(), History: &p.journal.history, Blind: p.config.Blind, DebugPorts: *p.browser.debugPorts.Load(),
	}
	if judged.deed.Kind == action.Type && judged.target.Is(action.Secret) {
		request.Typed = p.typing.secretSoFar(judged.target)
	} else if judged.deed.Pasted != nil {
		request.Typed = *judged.deed.Pasted
	}
	unresolved := p.withSecrets(inForce, &request)
	request.Permitted = p.permitted(judged) || p.followsPermit(judged)
	verdict := inForce.Decide(request)
	judged.fault = judged.risk.Uncertainty == action.Unresolved && (verdict.Rule == "unresolved" || judged.target.App == "" && !p.config.Blind) ||
		verdict.Rule == "request_check" && judged.target.Is(action.LinkLost)
	if unresolved != "" && !judged.fault {
		verdict, judged.fault = refusal(judged.deed, "the window may hold a secret, and cannot be read: "+unresolved).verdict, true
	}
	judged.verdict, judged.policy = verdict, inForce.Hash()
	judged.relayed, judged.asks, judged.outcome, judged.by = false, false, "", nil
	switch {
	case verdict.Decision.Allows():
		judged.relayed = true
	case p.config.Report && verdict.Waivable:
		judged.verdict.Reason += "; report mode let it through"
		judged.relayed, judged.by = true, []action.Decider{{Via: action.ViaFlag}}
	case verdict.Decision == action.Deny:
	case p.config.Approver != nil || (p.config.AllowConfirms || request.Permitted) && judged.isConfirmation():
		judged.asks = true
	default:
		judged.verdict.Reason += "; nobody approved"
	}
	return judged
}

// withIntent gives an action the intent of the API call that it is part of.
func (p *pipeline) withIntent(deed action.Action) action.Action {
	if step := p.event.step; step != nil {
		deed.Intent, deed.Claim = step.call.Intent, step.call.Claim
	}
	return deed
}

// isConfirmation tells what one yes can answer from a handoff.
func (j judgement) isConfirmation() bool {
	return j.verdict.Decision == action.Confirm && j.risk.Tier() <= action.TierCommitment
}

// mayPass reports whether further checks of the target could still change the result.
func (j judgement) mayPass() bool { return j.verdict.Decision.Allows() || j.asks }

// doubt decides again, knowing that the target may not be what it seemed.
func (p *pipeline) doubt(judged judgement, uncertainty action.Uncertainty, reason string) judgement {
	judged.risk.Uncertainty, judged.risk.Reason = uncertainty, reason
	return p.decide(judged)
}

func (p *pipeline) judgeUnresolved(judged judgement, cause string) judgement {
	judged.target.Unresolved = cause
	return p.doubt(judged, action.Unresolved, cause)
}

// worse returns the stricter of two judgements, and the first if they tie.
func worse(first, second judgement) judgement {
	if first.mixed || first.asks && second.asks && first.risk.Operation != second.risk.Operation {
		first.mixed, second.mixed = true, true
	}
	switch {
	case first.relayed != second.relayed:
		if first.relayed {
			return second
		}
	case first.verdict.Decision != second.verdict.Decision:
		if second.verdict.Decision < first.verdict.Decision {
			return second
		}
	case second.risk.Tier() > first.risk.Tier():
		return second
	}
	return first
}

// judgePress judges a pointer action by everything that it might hit.
func (p *pipeline) judgePress(deed action.Action, found finding) judgement {
	judged := p.judgeWithPixels(deed, found.Target)
	for _, rival := range found.Rivals {
		judged = worse(judged, p.judge(deed, rival))
	}
	for _, link := range found.Near {
		if neighbour := p.judge(deed, link); judged.verdict.Decision.Allows() && !neighbour.verdict.Decision.Allows() || judged.asks && !neighbour.mayPass() {
			reason := fmt.Sprintf("it is within 4 pixels of a link that would be refused: %s", neighbour.verdict.Reason)
			judged = p.doubt(judged, action.Conflicting, reason)
		}
	}
	return p.complete(judged, found)
}

// judgeKey judges a key as each control that it may press, or else as a key sent to the focus.
func (p *pipeline) judgeKey(deed action.Action, found finding) judgement {
	targets := append([]action.Target{found.Target}, found.Rivals...)
	if deed.Activates = len(found.Activates) > 0 && found.Target.Unresolved == ""; deed.Activates {
		targets = found.Activates
	}
	judged := p.judgeWithPixels(deed, targets[0])
	for _, target := range targets[1:] {
		judged = worse(judged, p.judge(deed, target))
	}
	return p.complete(judged, found)
}

// complete adds what the reading says beyond its targets, and what only some actions need read.
func (p *pipeline) complete(judged judgement, found finding) judgement {
	judged.changes, judged.frontPage, judged.windowAge = found.changes, found.FrontPage, time.Duration(found.WindowAgeMS)*time.Millisecond
	// Only now is the dialog's age known, by which it follows a permitted action.
	if !judged.mayPass() && judged.risk.Resolved() && p.followsPermit(judged) {
		judged = p.decide(judged)
	}
	return p.judgePaste(p.withSurroundings(judged), found)
}

// withSurroundings gives a commitment the row or the items that it acts on and, outside
// a form, the fields of its window, which hold its recipient or amount. It is too slow for every press.
func (p *pipeline) withSurroundings(judged judgement) judgement {
	target := judged.target
	if pressed := judged.deed.At != nil || judged.deed.Kind == action.Key; !pressed || !judged.risk.Resolved() || judged.risk.Tier() < action.TierCommitment ||
		target.Role == "terminal" || slices.ContainsFunc([]action.State{action.InDialog, action.Opaque, action.AddressBar, action.Uploads}, target.Is) {
		return judged
	}
	around := p.resolve(action.Query{Fields: true, At: judged.deed.At})
	target.Row, target.Items = around.Target.Row, around.Target.Items
	if judged.risk.Operation == action.OpDelete {
		target.Selected = max(target.Selected, len(target.Items))
	}
	if target.Form == nil {
		target.Form = &action.Form{Fields: around.Fields}
		target = classifier.MarkSecrets(target)
		// A secret elsewhere in the window does not make this a sign-in.
		judged.secretInSight = showsSecret(target)
		if target.Form.Fields = slices.DeleteFunc(target.Form.Fields, func(field action.Field) bool { return field.Secret }); len(target.Form.Fields) == 0 {
			target.Form = nil
		}
	}
	if reflect.DeepEqual(target, judged.target) {
		return judged
	}
	judged.target = target
	if risk := p.classify(judged.deed, target); risk.Operation == judged.risk.Operation && risk.Tier() >= judged.risk.Tier() {
		scoped := judged
		scoped.risk = risk
		// An intent or a permit may name what only the fields show.
		if scoped = p.decide(scoped); judged.verdict.Rule == policy.RuleIntent || judged.isConfirmation() && scoped.asks {
			return scoped
		}
		return worse(scoped, judged)
	}
	return judged
}

// role is that of the agent whose input is in hand.
func (p *pipeline) role() string {
	if p.event.from == nil {
		return ""
	}
	return p.event.from.role
}
