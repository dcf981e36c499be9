package policy

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

// defaultSnapshots is few, since each holds the VM's whole memory.
const defaultSnapshots = 3

// VM is what the policy asks to be done with the virtual machine. The zero VM asks for nothing.
type VM struct {
	// SnapshotFrom is the lowest tier before which a snapshot is taken, and Keep how many of those stay.
	SnapshotFrom action.Tier
	Keep         int

	PauseOnStop, PauseOnFailure bool
}

// VM returns what the policy asks to be done with the virtual machine.
func (p *Policy) VM() VM { return p.vm }

// OpensHostPort reports whether the guest may reach a port of the host, where those are closed.
func (p *Policy) OpensHostPort(port int) bool { return slices.Contains(p.hostPorts, port) }

func (b *builder) addMachine(file *document) {
	vm := &b.policy.vm
	if tier := file.VM.SnapshotFromTier; tier != nil {
		vm.SnapshotFrom, vm.Keep = *tier, cmp.Or(file.VM.KeepSnapshots, defaultSnapshots)
	}
	vm.PauseOnStop, vm.PauseOnFailure = slices.Contains(file.VM.PauseOn, "stop"), slices.Contains(file.VM.PauseOn, "failed_postcondition")
	b.policy.hostPorts = append(b.policy.hostPorts, file.Egress.HostPorts...)
}

// DecideRequest judges a request that is about to leave the guest, by the rules for a link to its address.
// The address is nil if it cannot be read.
func (p *Policy) DecideRequest(role string, request action.Request, at time.Time) (*action.Address, action.Verdict) {
	address, err := p.classifier.Address(request.URL)
	if err != nil {
		return nil, inLayer(layerRules, deny("unresolved", "its address cannot be read"))
	}
	if isPasswordPage(address) {
		return address, inLayer(layerBlocklist, passwordSite)
	}
	judged := *address
	if request.HostOnly && p.allowedHosts != nil {
		judged.Path = p.allowedHosts.pathAt(address)
	}
	verdict := p.judgeAddress(&judged, "it goes to ", func(action.Shape) bool { return true })
	asked := Request{Action: action.Action{Method: request.Method}, Role: p.spelling(role), Time: at, Target: action.Target{URL: address.URL}, Risk: p.classifier.Classify(
		action.Action{Kind: action.Click, Button: action.Left}, action.Target{Role: "link", URL: address.URL})}
	asked.Risk.Destination, asked.Risk.Reason = address, "it goes to "+plain(address.Host)
	if prohibited, found := firstMatch(aboutAddresses(p.prohibitions), &asked); found {
		verdict = stricter(prohibited, verdict)
	}
	if verdict.Decision.Allows() {
		verdict.Reason = "no rule forbids its address"
	}
	return address, inLayer(layerProhibitions, verdict)
}

// aboutAddresses leaves out the rules that say nothing of the destination. Those are about controls, and a request has none.
func aboutAddresses(rules []rule) []rule {
	return slices.DeleteFunc(slices.Clone(rules), func(each rule) bool { return !strings.Contains(each.condition, "destination.") })
}

// DecideResolved judges a number that an allowed name has turned out to have.
func (p *Policy) DecideResolved(ip netip.Addr) action.Verdict {
	if p.deniedHosts.has(&action.Address{Host: ip.String()}) {
		return inLayer(layerProhibitions, deny("hosts.deny", "its name leads to %s, which the policy denies", ip))
	}
	// Not every cloud's metadata service is link-local.
	if address, err := p.classifier.Address("http://" + netip.AddrPortFrom(ip, 80).String()); err == nil && slices.Contains(address.Shapes, action.ShapeCloudMetadata) {
		return inLayer(layerProhibitions, p.judgeAddress(address, "its name leads to ", func(action.Shape) bool { return true }))
	}
	return noObjection
}

func inLayer(layer string, verdict action.Verdict) action.Verdict {
	verdict.Layer, verdict.Waivable = layer, layer != layerBlocklist && !verdict.Decision.Allows()
	return verdict
}
