package gateway

// An action that policy will relay only with somebody's approval gets it from
// the first of these that applies: an approval of the same commitment just
// before, a permit, --confirm allow, a standing grant, or a person (hold.go).

import (
	"reflect"
	"slices"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/policy"
)

const (
	// duplicateTime covers a retry that was on its way when the approval came.
	duplicateTime = 2 * time.Second
	// followUpTime leaves a model a turn or two to answer the application's own question.
	followUpTime = time.Minute
	// strayTime covers the keys that an agent had planned before its next screenshot.
	strayTime = 10 * time.Second
)

// approvedAction is a commitment that was relayed on somebody's approval.
type approvedAction struct {
	judgement
	at time.Time
	// byPerson is set if it waited for its answer.
	byPerson bool
}

// approvedRun is typing that a person let through as a whole.
type approvedRun struct {
	first judgement
	rest  []action.Keystroke
}

// strayTyping is a dialog's button that a space pressed in the middle of a text, and that a person refused.
// The rest of that text would ask about it at every word.
type strayTyping struct {
	button   action.Target
	deniedAt time.Time
}

func (s strayTyping) continuedBy(asked judgement) bool {
	return time.Since(s.deniedAt) < strayTime && asked.deed.Kind == action.Key && sameControl(s.button, asked.target) && s.button.Context == asked.target.Context
}

// seekApproval settles a judgement that asks. The judge that it returns keeps
// to the answer for as long as the target stays the same.
func (p *pipeline) seekApproval(asked judgement, judge func() judgement) (judgement, func() judgement, *hold) {
	answered, settled := p.approvalAtHand(asked)
	var waited *hold
	if !settled {
		wasTyping := p.journal.latest.Kind == action.Type && p.event.at.Sub(p.journal.latestAt) < action.RunGap
		if answered, waited = p.askPerson(asked); wasTyping && answered.outcome == action.Denied && asked.deed.Key == "space" && asked.target.Is(action.InDialog) {
			p.stray = strayTyping{asked.target, time.Now()}
		}
	}
	bound := func() judgement {
		p.permitInHand = len(answered.by) > 0 && answered.by[0].Via == action.ViaPermit
		defer func() { p.permitInHand = false }()
		return rebind(answered, judge())
	}
	if waited != nil && answered.relayed {
		return bound(), bound, waited
	}
	return answered, bound, waited
}

// approvalAtHand answers without a wait, if it can.
func (p *pipeline) approvalAtHand(asked judgement) (_ judgement, settled bool) {
	last, run := p.approved, p.typing.approved
	switch {
	case run != nil:
		first := run.first
		first.id, first.retries = "", 0
		return rebind(first, asked), true
	case p.stray.continuedBy(asked):
		return asked.answered(action.Refused, "typing has run into this question before, and a person said no", action.Decider{Via: action.ViaGateway}), true
	case last != nil && last.isRepeatedBy(asked, p.event.at):
		return asked.answered(action.Refused, "it repeats a press that was approved once", action.Decider{Via: action.ViaGateway}), true
	case last != nil && last.by[0].Via != action.ViaFlag && last.covers(asked):
		by := action.Decider{Name: action.Names(last.by), Via: action.ViaEarlier, Ref: last.id}
		return asked.answered(action.Relayed, "covered by the approval just before", by), true
	case asked.isConfirmation() && p.permitted(asked):
		if by, found := p.config.Permits.UsePermit(p.entry(asked)); found {
			return asked.answered(action.Relayed, "covered by a permit from "+by.Name, by), true
		}
	}
	switch {
	case p.config.AllowConfirms && asked.isConfirmation() && asked.verdict.Rule != policy.RuleIntent:
		return asked.answered(action.Relayed, "approved by --confirm allow", action.Decider{Via: action.ViaFlag}), true
	case p.config.Approver == nil:
		return asked.answered(action.Refused, "nobody approved", action.Decider{Via: action.ViaPolicy}), true
	case p.grantable(asked):
		if by, found := p.config.Approver.Granted(p.entry(asked)); found {
			return asked.answered(action.Relayed, "covered by a grant from "+by.Name, by), true
		}
	}
	return asked, false
}

// permitted reports whether an operator's permit covers a commitment.
func (p *pipeline) permitted(judged judgement) bool {
	// A permit that has just been used up still covers the action that is being checked once more.
	return judged.risk.Tier() == action.TierCommitment && judged.deed.Kind != action.Type && !judged.mixed &&
		p.config.Permits != nil && (p.permitInHand || p.config.Permits.Permits(p.entry(judged)))
}

// followsPermit reports whether an action answers the application's own question about a permitted one.
func (p *pipeline) followsPermit(judged judgement) bool {
	judged.verdict.Decision = action.Confirm
	return p.approved != nil && p.approved.by[0].Via == action.ViaPermit && p.approved.covers(judged)
}

func (p *pipeline) grantable(asked judgement) bool {
	return p.config.Approver != nil && asked.isConfirmation() && !asked.mixed && asked.target.App != "" && p.policy.Load().HonoursGrants()
}

func (j judgement) answered(outcome action.Outcome, account string, by ...action.Decider) judgement {
	j.asks, j.relayed, j.outcome, j.by = false, outcome == action.Relayed, outcome, by
	j.verdict.Reason += "; " + account
	return j
}

// rebind carries an approval over to a fresh judgement, or voids it.
func rebind(approved, fresh judgement) judgement {
	change := whatChanged(approved, fresh)
	switch {
	case change != "":
		approved.verdict.Reason += ", but " + change
	case !fresh.relayed && (!fresh.asks || fresh.verdict.Decision < approved.verdict.Decision):
		approved.verdict.Reason += ", but now " + fresh.verdict.Reason
	default:
		approved.changes = fresh.changes
		return approved
	}
	approved.relayed, approved.outcome = false, action.Voided
	return approved
}

// whatChanged names a difference between two judgements that an approver would care about.
func whatChanged(was, now judgement) string {
	before, after := was.target, now.target
	switch {
	case after.Unresolved != "":
		return "the target is no longer known: " + after.Unresolved
	case was.deed.Kind != now.deed.Kind || !sameControl(before, after):
		return "another control is there now"
	case before.URL != after.URL || before.PageURL != after.PageURL || before.Window != after.Window || before.Context != after.Context:
		return "its page, window or question changed"
	// Typing changes its own field, and so its form and line.
	case was.deed.Kind != action.Type && (!reflect.DeepEqual(before.Form, after.Form) || !reflect.DeepEqual(before.Terminal, after.Terminal)):
		return "what was filled in changed"
	case was.deed.Pasted != nil && now.deed.Pasted != nil && *was.deed.Pasted != *now.deed.Pasted:
		return "the clipboard changed"
	case before.Row != after.Row:
		return "its row changed"
	case before.Selected != after.Selected || !slices.Equal(before.Items, after.Items) || !slices.Equal(before.Files, after.Files) || was.risk.Scope != now.risk.Scope:
		return "its scope changed"
	case was.risk.Operation != now.risk.Operation || was.risk.Tier() < now.risk.Tier():
		return "its effect changed"
	}
	return ""
}

func sameControl(a, b action.Target) bool {
	byPixels := a.Is(action.FromPixels) || b.Is(action.FromPixels)
	return a.App == b.App && a.WindowID == b.WindowID && a.ID == b.ID && a.Role == b.Role && a.Name == b.Name && a.Text == b.Text &&
		(!byPixels || a.Painted == b.Painted)
}

// noteApproved is called after each relayed action.
func (p *pipeline) noteApproved(judged judgement, permit permit) {
	switch {
	case judged.outcome == action.Relayed && judged.risk.Tier() >= action.TierCommitment && judged.deed.Kind != action.Type:
		byPerson := judged.id != ""
		judged.id = permit.actionID
		p.approved = &approvedAction{judgement: judged, at: time.Now(), byPerson: byPerson}
	case judged.deed.Kind == action.Key && !judged.deed.Activates && judged.risk.Tier() <= action.TierNavigate &&
		judged.target.Is(action.InDialog) && judged.deed.Key != "Escape":
		// Moving to the dialog's other button is no new business.
	default:
		p.approved = nil
	}
}

func (a *approvedAction) isRepeatedBy(next judgement, arrived time.Time) bool {
	if a.byPerson {
		return arrived.Sub(a.at) < duplicateTime && sameControl(a.target, next.target) && reflect.DeepEqual(a.target.Terminal, next.target.Terminal)
	}
	return next.deed.Kind == action.DoubleClick && sameControl(a.target, next.target)
}

// covers reports whether next answers the application's own "Are you sure?" about the approved action.
func (a *approvedAction) covers(next judgement) bool {
	was, now, since := a.target, next.target, time.Since(a.at)
	opened := now.WindowID != was.WindowID && next.windowAge > 0 && next.windowAge <= since ||
		now.WindowID == was.WindowID && now.Is(action.InPage) && now.Context != was.Context && now.PageURL == was.PageURL
	return a.by[0].Via != action.ViaEarlier && since < followUpTime && opened && now.Is(action.InDialog) && now.App == was.App &&
		!next.mixed && next.risk.Operation == a.risk.Operation && next.risk.Tier() <= a.risk.Tier() &&
		next.verdict.Decision >= a.verdict.Decision && noLarger(next.risk.Scope, a.risk.Scope)
}

// noLarger takes an approval with no count, as of "Empty Trash", to be of all the items. No amount is never any amount.
func noLarger(scope, approved action.Scope) bool {
	return (approved.Items == 0 || scope.Items <= approved.Items) && scope.Recipients <= max(approved.Recipients, 1) &&
		scope.Amount <= approved.Amount && (scope.Amount == 0 || scope.Currency == approved.Currency)
}

// typeApproved relays the rest of a run of typing that was held as a whole.
func (p *pipeline) typeApproved() {
	run := p.typing.approved
	if run == nil {
		return
	}
	for _, key := range run.rest {
		p.typeCharacter(action.Action{Kind: action.Key, Key: key.String()}, key)
	}
	p.typing.approved = nil
	p.endChainIfCut()
}
