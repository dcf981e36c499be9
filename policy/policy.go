// Package policy decides whether a classified action may go ahead. Deciding is
// pure: it reads no clock and does no I/O. docs/policy.md describes the file.
//
// decide.go lists the five layers in order, and each layer has a file.
package policy

import (
	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier"
	"github.com/rfbgate/rfbgate/internal/strictyaml"
)

// Policy is a checked policy file with all that it extends and names. It is
// immutable and safe for concurrent use.
type Policy struct {
	hash       string
	classifier *classifier.Classifier

	roles map[string]role

	allowedApps  []glob // nil if there is no such list
	deniedApps   []glob
	allowedHosts *hostList // nil if there is no such list
	deniedHosts  hostList
	pageTypes    map[string]action.Decision
	shapes       map[action.Shape]action.Decision
	exceptions   map[exception]bool
	prohibitions []rule
	commands     classifier.Commands
	requestCheck checkMode

	uploadFolders []folder  // nil if there is no such list
	uploadHosts   *hostList // nil if there is no such list
	clipboardOut  bool
	secrets       []boundSecret

	requireIntent   bool
	minDragDistance int
	rateLimits      []rateLimitSection
	lock            *lockSection
	askFirstEdit    bool
	askEveryEdit    bool

	vm        VM
	hostPorts []int

	rules         []rule
	testPasswords []string
	tiers         [action.TierRestricted + 1]action.Decision
}

// Hash identifies the policy's text, its profile's, and that of the word lists
// and page tables that it names.
func (p *Policy) Hash() string { return p.hash }

// Classifier returns the classifier that the policy configures.
func (p *Policy) Classifier() *classifier.Classifier { return p.classifier }

// MinDragDistance is the length in pixels under which a drag is a click.
func (p *Policy) MinDragDistance() int { return p.minDragDistance }

// HonoursGrants reports whether a standing grant may answer a confirmation.
func (p *Policy) HonoursGrants() bool { return !p.askEveryEdit }

// CheckRole returns an error if the policy has no such role. Every policy has "default".
func (p *Policy) CheckRole(name string) error {
	_, err := strictyaml.Choose("role", name, p.roleNames())
	return err
}

// Holds reports whether the role has a capability, named as in a policy file.
func (p *Policy) Holds(role, name string) bool { return p.role(role).granted[capability(name)] }

// MayObserve reports whether the role may see the screen.
func (p *Policy) MayObserve(role string) bool { return p.role(role).granted[mayObserve] }

// MayPoint reports whether the role may move the pointer.
func (p *Policy) MayPoint(role string) bool {
	granted := p.role(role).granted
	return granted[mayClick] || granted[mayScroll] || granted[mayDrag]
}

// MayPaste reports whether the role may put text on the desktop's clipboard.
func (p *Policy) MayPaste(role string) bool {
	granted := p.role(role).granted
	return granted[mayType] && granted[mayPaste]
}

// MayReadClipboard reports whether the role may have text that was copied
// while the focus was on a target. The zero Target stands for any.
func (p *Policy) MayReadClipboard(role string, focus action.Target) bool {
	return p.clipboardOut && p.role(role).granted[mayClipboardOut] &&
		blockedKind(&focus) == "" && !listsApplication(p.deniedApps, &focus) && !focus.Is(action.Secret)
}
