package policy

import (
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier"
)

// checkMode is the value of request_check. The empty one is auto.
type checkMode string

func (checkMode) Choices() []string { return []string{"auto", "required", "off"} }

// ChecksRequests reports whether a browser's requests are to be held and judged.
func (p *Policy) ChecksRequests() bool { return p.requestCheck != "off" }

func (p *Policy) judgeLink(request *Request) action.Verdict {
	switch target := &request.Target; {
	case !p.ChecksRequests() || request.switchesAway(target):
	case target.Is(action.LinkLost):
		return deny("request_check", "the link to the browser is down, so its requests cannot be checked")
	case p.requestCheck == "required" && p.classifier.IsBrowser(target.App) && !target.Is(action.RequestsHeld):
		return deny("request_check", "the policy requires the request check, and this browser has none")
	}
	return noObjection
}

// isDebugEndpoint goes by the port. Chromium answers there only to a number or to localhost.
func isDebugEndpoint(address *action.Address, ports []int) bool {
	if address == nil || len(ports) == 0 {
		return false
	}
	origin, err := url.Parse(address.Origin)
	if err != nil {
		return false
	}
	port, _ := strconv.Atoi(origin.Port())
	_, notNumeric := netip.ParseAddr(address.Host)
	return slices.Contains(ports, port) && (notNumeric == nil || strings.HasSuffix("."+address.Host, ".localhost"))
}

var debugEndpoint = deny("debugging_endpoint", "it goes to the browser's debugging endpoint, which is always off limits")

// Held is the decision on a request that a browser holds.
type Held struct {
	Risk    action.Risk
	Verdict action.Verdict
	// Covered is set if the verdict does not allow it, but the press that was let through does.
	Covered bool
}

// DecideHeld judges a request that a browser holds. press is the risk of a recent press in it, or nil.
func (p *Policy) DecideHeld(role string, request action.Request, at time.Time, press *action.Risk) Held {
	held := Held{Risk: p.classifier.ClassifyRequest(request)}
	address := held.Risk.Destination
	switch {
	case address == nil:
		held.Verdict = inLayer(layerRules, deny("unresolved", "%s", held.Risk.Reason))
		return held
	case isPasswordPage(address):
		held.Verdict = inLayer(layerBlocklist, passwordSite)
		return held
	case isDebugEndpoint(address, request.DebugPorts):
		held.Verdict = inLayer(layerBlocklist, debugEndpoint)
		return held
	}
	asked := Request{
		Action: action.Action{Kind: action.Egress, Method: request.Method}, Target: action.Target{URL: address.URL},
		Risk: held.Risk, Role: p.spelling(role), Time: at,
	}
	held.Verdict = p.judgeHeld(request, asked, *address)
	if held.Verdict.Decision.Allows() || press == nil {
		return held
	}
	// An approval answers a question, and speaks for the kind of page that it posts to. It lifts nothing else.
	rest, sameAddress := *address, press.Destination != nil && press.Destination.Host == address.Host && press.Destination.Path == address.Path
	foretold := request.Writes() && classifier.Foretold(held.Risk, *press)
	if foretold {
		rest.PageType = ""
	}
	if remaining := p.judgeHeld(request, asked, rest).Decision; foretold && remaining >= action.Confirm ||
		sameAddress && !request.Writes() && remaining != action.Deny {
		held.Covered = true
	}
	return held
}

func (p *Policy) judgeHeld(request action.Request, asked Request, address action.Address) action.Verdict {
	verdict := p.judgeAddress(&address, "it goes to ", func(action.Shape) bool { return true })
	// A page at an allowed host may take its pictures and scripts from anywhere that is not denied.
	if verdict.Rule == ruleAllowedHosts && request.Type == action.Asset && !request.Writes() {
		verdict = p.judgeKind(&address, "it goes to ", func(action.Shape) bool { return true })
	}
	if prohibited, found := firstMatch(aboutAddresses(p.prohibitions), &asked); found {
		verdict = stricter(prohibited, verdict)
	}
	verdict = inLayer(layerProhibitions, verdict)
	if tier := asked.Risk.Tier(); tier >= action.TierCommitment {
		ruled, found := firstMatch(aboutAddresses(p.rules), &asked)
		if !found {
			ruled = action.Verdict{Decision: p.tiers[tier], Rule: tierRules[tier], Reason: asked.Risk.Reason}
		}
		ofRole := inLayer(layerRole, p.judgeRole(&asked))
		ofRole.Waivable = ofRole.Waivable && ofRole.Decision != action.Deny
		verdict = stricter(stricter(ofRole, verdict), inLayer(layerRules, ruled))
	}
	if verdict.Reason == "" {
		verdict.Reason = "no rule forbids it"
	}
	return verdict
}
