package approval

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

// DefaultPermitLife is about one task.
const DefaultPermitLife = 10 * time.Minute

// permittable leaves out credentials, which are always a handoff.
var permittable = []action.Operation{
	action.OpSend, action.OpPublish, action.OpShare, action.OpPay, action.OpSubmit, action.OpUpload, action.OpPermissions,
	action.OpInstall, action.OpDelete, action.OpOverwrite, action.OpRun, action.OpSystem, action.OpCommit,
}

// Permit is an approval that is given before the action is asked for.
type Permit struct {
	action.Claim
	// Count is how many actions it covers; zero is one. Zero Seconds is DefaultPermitLife.
	Count   int     `json:"count,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
}

func (p *Permit) tidy() error {
	p.Operation, p.Target = action.Operation(strings.ToLower(strings.TrimSpace(string(p.Operation)))), strings.TrimSpace(p.Target)
	for index, recipient := range p.Audience {
		p.Audience[index] = strings.TrimSpace(recipient)
	}
	switch scope := p.Scope; {
	case !slices.Contains(permittable, p.Operation):
		return fmt.Errorf("got the operation %.40q, expected one of %v", p.Operation, permittable)
	case p.Target == "" && len(p.Audience) == 0:
		return errors.New("a permit needs a target or an audience")
	case p.Operation == action.OpPay && scope.Amount == 0:
		return errors.New("a permit to pay needs an amount")
	case p.Count < 0 || scope.Items < 0 || scope.Recipients < 0 || scope.Amount < 0 || slices.Contains(p.Audience, ""):
		return errors.New("a permit can have no negative count or bound, and no empty recipient")
	}
	return nil
}

// Issue stores a permit, which is then listed and revoked as a grant is.
func (g *Grants) Issue(permit Permit, by string) (Grant, error) {
	if err := permit.tidy(); err != nil {
		return Grant{}, err
	}
	grant := Grant{Permit: &permit.Claim, Covers: action.Plain(permit.String(), maxFact), By: by, MaxUses: cmp.Or(permit.Count, 1)}
	return g.store(grant, permit.Seconds, DefaultPermitLife)
}

// Permits reports whether a permit covers the action.
func (g *Grants) Permits(record action.Record) bool {
	return slices.ContainsFunc(g.List(), func(grant Grant) bool { return grant.permits(record) })
}

// UsePermit counts the action against a permit, if that can be stored.
func (g *Grants) UsePermit(record action.Record) (action.Decider, bool) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	grant, used := g.spend(record.Risk.Scope, func(grant Grant) bool { return grant.permits(record) })
	return action.Decider{Name: grant.By, Via: action.ViaPermit, Ref: grant.ID}, used
}

// permits asks for evidence: a bound is met only by a figure that was read, and what has no bound must be least.
func (g Grant) permits(record action.Record) bool {
	claim, risk := g.Permit, record.Risk
	if claim == nil || coverageOf(record).Operation != string(claim.Operation) || claim.Excess(risk) != "" {
		return false
	}
	bound, scope := claim.Scope, risk.Scope
	within := func(bound, least, read float64) bool { return bound > 0 && read > 0 || bound == 0 && read <= least }
	return (claim.Target == "" || isNamed(record, claim.Target)) &&
		(len(claim.Audience) == 0 || len(risk.Audience) > 0 && len(risk.Audience) >= scope.Recipients) &&
		within(float64(bound.Items), 1, float64(scope.Items)) && within(bound.Amount, 0, scope.Amount) &&
		within(float64(bound.Recipients), float64(max(1, len(claim.Audience))), float64(scope.Recipients))
}

// isNamed matches whole names only. In a page, which chooses its own labels, only the site's name counts.
func isNamed(record action.Record, name string) bool {
	target := record.Target
	names := []string{target.App, target.Window, target.Name}
	if page := record.Risk.Page; page != nil {
		names = []string{page.Origin, page.Host, page.URL}
	} else if terminal := target.Terminal; terminal != nil && terminal.Line != nil {
		return strings.TrimSpace(*terminal.Line) == name || target.App == name
	}
	return slices.ContainsFunc(names, func(each string) bool {
		return strings.EqualFold(strings.TrimSuffix(each, "/"), strings.TrimSuffix(name, "/"))
	})
}
