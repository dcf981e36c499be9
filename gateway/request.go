package gateway

import (
	"crypto/rand"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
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
	entry := action.Record{
		ID: rand.Text(), Time: time.Now(), Desktop: g.config.Desktop, Role: role, Run: *g.runID.Load(), Policy: inForce.Hash(),
		Action: action.Action{Kind: action.Egress, Method: request.Method}, Target: action.Target{URL: request.URL}, Risk: gateRisk, Tier: gateRisk.Tier(),
	}
	if entry.Risk.Destination = address; g.waive(&entry, verdict, request.HostOnly) {
		resolved, err := resolve()
		for _, each := range resolved {
			if verdict := inForce.DecideResolved(each.Addr()); entry.Relayed && !verdict.Decision.Allows() {
				g.waive(&entry, verdict, false)
			}
		}
		if err != nil {
			g.waive(&entry, action.Verdict{Decision: action.Deny, Layer: layerGate, Rule: "egress", Reason: err.Error()}, false)
		}
	}
	entry = blotted(g, entry)
	if err := g.config.Recorder.Append(entry); err != nil {
		entry.Relayed, entry.Reason = false, "the action log cannot be written"
	}
	return entry
}

// waive gives a request its verdict, and reports whether it may go on all the same.
func (g *Gateway) waive(entry *action.Record, verdict action.Verdict, hostOnly bool) bool {
	by, control, cleared := action.Decider{Via: action.ViaPolicy}, g.control.Load(), g.cleared.Load()
	entry.Verdict, entry.Relayed, entry.Outcome = verdict, true, action.Relayed
	switch {
	case verdict.Decision.Allows():
	case verdict.Waivable && g.config.Report:
		by.Via, entry.Reason = action.ViaFlag, verdict.Reason+"; report mode let it through"
	case verdict.Waivable && control.TakenOver:
		by, entry.Reason = control.By, verdict.Reason+"; "+control.By.Name+" has taken over"
	case verdict.Decision == action.Confirm && g.config.AllowConfirms:
		by.Via, entry.Reason = action.ViaFlag, verdict.Reason+"; approved by --confirm allow"
	case verdict.Decision != action.Deny && cleared.covers(entry.Risk.Destination, hostOnly):
		by, entry.Reason = cleared.by, verdict.Reason+"; covered by the approval just before"
	default:
		entry.Relayed, entry.Outcome = false, action.Refused
	}
	entry.DecidedBy = []action.Decider{by}
	return entry.Relayed
}
