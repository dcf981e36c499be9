package gateway

import (
	"crypto/rand"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/policy"
)

// clearanceTime leaves an approved click or command the time to make its request.
const clearanceTime = time.Minute

// clearance is where the last approved action goes.
type clearance struct {
	addresses []*action.Address
	by        action.Decider
	until     time.Time
}

func (p *pipeline) clearRequests(approved judgement, actionID string) {
	addresses := []*action.Address{approved.risk.Destination}
	if command := approved.risk.Command; command != nil {
		addresses = append(addresses, command.Addresses...)
	}
	by := action.Decider{Name: action.Names(approved.by), Via: action.ViaEarlier, Ref: actionID}
	p.cleared.Store(&clearance{addresses: addresses, by: by, until: time.Now().Add(clearanceTime)})
}

func (c *clearance) covers(address *action.Address, hostOnly bool) bool {
	return c != nil && time.Now().Before(c.until) && slices.ContainsFunc(c.addresses, func(approved *action.Address) bool {
		return approved != nil && approved.Host == address.Host && (hostOnly || strings.TrimSuffix(approved.Path, "/") == strings.TrimSuffix(address.Path, "/"))
	})
}

// Admit decides a request that is about to leave the guest, and logs it. It waits in no queue, and asks nobody.
// resolve is called only if the policy allows the name; its error is a refusal that nothing lifts.
func (g *Gateway) Admit(role string, request action.Request, resolve func() ([]netip.AddrPort, error)) action.Record {
	inForce := g.policy.Load()
	address, verdict := inForce.DecideRequest(role, request, time.Now())
	entry := g.requestEntry(role, request, inForce)
	var covered *action.Decider
	if cleared := g.cleared.Load(); verdict.Decision != action.Deny && cleared.covers(address, request.HostOnly) {
		covered = &cleared.by
	}
	if entry.Risk.Destination = address; g.waive(&entry, verdict, covered) {
		resolved, err := resolve()
		for _, each := range resolved {
			if verdict := inForce.DecideResolved(each.Addr()); entry.Relayed && !verdict.Decision.Allows() {
				g.waive(&entry, verdict, nil)
			}
		}
		if err != nil {
			g.waive(&entry, action.Verdict{Decision: action.Deny, Layer: layerGate, Rule: "egress", Reason: err.Error()}, nil)
		}
	}
	return g.logRequest(entry)
}

func (g *Gateway) requestEntry(role string, request action.Request, inForce *policy.Policy) action.Record {
	return action.Record{
		ID: rand.Text(), Time: time.Now(), Desktop: g.config.Desktop, Role: role, Run: *g.runID.Load(), Policy: inForce.Hash(),
		Action: action.Action{Kind: action.Egress, Method: request.Method}, Target: action.Target{URL: request.URL}, Risk: gateRisk, Tier: gateRisk.Tier(),
	}
}

// logRequest returns the entry as it was stored. A request that cannot be logged is refused.
func (g *Gateway) logRequest(entry action.Record) action.Record {
	entry = blotted(g, entry)
	if err := g.config.Recorder.Append(entry); err != nil {
		entry.Relayed, entry.Reason = false, "the action log cannot be written"
	}
	return entry
}

// waive gives a request its verdict, and reports whether it may go on all the same. covered is an approval that speaks for it, or nil.
func (g *Gateway) waive(entry *action.Record, verdict action.Verdict, covered *action.Decider) bool {
	by, control := action.Decider{Via: action.ViaPolicy}, g.control.Load()
	entry.Verdict, entry.Relayed, entry.Outcome = verdict, true, action.Relayed
	switch {
	case verdict.Decision.Allows():
	case covered != nil:
		by, entry.Reason = *covered, verdict.Reason+"; covered by the approval just before"
	case verdict.Waivable && g.config.Report:
		by.Via, entry.Reason = action.ViaFlag, verdict.Reason+"; report mode let it through"
	case verdict.Waivable && control.TakenOver:
		by, entry.Reason = control.By, verdict.Reason+"; "+control.By.Name+" has taken over"
	case verdict.Decision == action.Confirm && g.config.AllowConfirms:
		by.Via, entry.Reason = action.ViaFlag, verdict.Reason+"; approved by --confirm allow"
	default:
		entry.Relayed, entry.Outcome = false, action.Refused
	}
	entry.DecidedBy = []action.Decider{by}
	return entry.Relayed
}
