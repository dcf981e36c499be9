// Package policy decides whether a classified action may go ahead.
package policy

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier"
)

// Policy is immutable and safe for concurrent use.
type Policy struct{ classifier *classifier.Classifier }

// Request is one classified action.
type Request struct {
	Action  action.Action
	Target  action.Target
	Risk    action.Risk
	Role    string
	Time    time.Time
	History *History
	Blind   bool
	Typed   string
}

// History is what a desktop's agent has lately done.
type History struct{}

// Add notes a logged action.
func (h *History) Add(action.Record) {}

// Default returns the built-in policy.
func Default() *Policy { return defaultPolicy() }

var defaultPolicy = sync.OnceValue(func() *Policy {
	built, err := classifier.New(classifier.Config{})
	if err != nil {
		panic(err)
	}
	return &Policy{built}
})

// Load returns a built-in profile. Files are not read yet.
func Load(pathOrProfile string) (*Policy, error) {
	if pathOrProfile != "default" {
		return nil, fmt.Errorf("got policy %q, expected default", pathOrProfile)
	}
	return Default(), nil
}

// Hash identifies the policy.
func (p *Policy) Hash() string { return "default" }

// Classifier returns the classifier that the policy configures.
func (p *Policy) Classifier() *classifier.Classifier { return p.classifier }

// CheckRole reports whether the policy has the role.
func (p *Policy) CheckRole(name string) error {
	if name != "default" {
		return fmt.Errorf("got role %q, expected default", name)
	}
	return nil
}

// MinDragDistance is the length in pixels under which a drag is a click.
func (p *Policy) MinDragDistance() int { return 8 }

// MayObserve reports whether the role may see the screen.
func (p *Policy) MayObserve(role string) bool { return p.CheckRole(role) == nil }

// Decide judges a request.
func (p *Policy) Decide(request Request) action.Verdict {
	risk := request.Risk
	if request.Target.App == "" && !request.Blind {
		return action.Verdict{Layer: "blocklist", Reason: "the application is unknown"}
	}
	if request.Target.App == "keepassxc" {
		return action.Verdict{Layer: "blocklist", Reason: "password managers are always off limits"}
	}
	if to := risk.Destination; to != nil && slices.Contains(classifier.SensitivePageTypes(), to.PageType) {
		return action.Verdict{Layer: "prohibitions", Reason: "leads to a " + to.PageType + " page", Waivable: true}
	}
	decision := action.Deny
	if risk.Resolved() {
		decision = []action.Decision{action.Execute, action.Execute, action.Announce, action.Confirm, action.Handoff}[risk.Tier()]
	}
	return action.Verdict{Decision: decision, Layer: "tiers", Reason: risk.Reason, Waivable: !decision.Allows()}
}
