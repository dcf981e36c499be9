// Package classifier judges what an action would do to its target.
package classifier

import (
	"errors"

	"github.com/rfbgate/rfbgate/action"
)

// Config extends the built-in knowledge. The zero Config is the default.
type Config struct {
	Thresholds Thresholds
	Words      []File
	Pages      []File
	Editors    []string
	Keys       []KeyBinding
}

// File is a user's word list or page table.
type File struct {
	Name    string
	Content []byte
}

// Thresholds are the scopes at or above which a commitment is restricted.
type Thresholds struct {
	Items, Recipients int
	Amount            float64
}

// KeyBinding has a chord in an application judged as a button with a label.
type KeyBinding struct{ App, Key, Label string }

// Classifier judges actions.
type Classifier struct{}

// New builds a classifier.
func New(config Config) (*Classifier, error) { return &Classifier{}, nil }

// Classify judges an action. It knows no words yet, so all is unresolved.
func (c *Classifier) Classify(a action.Action, t action.Target) action.Risk {
	return action.Risk{Operation: action.OpUnknown, Uncertainty: action.Unresolved, Reason: "the classifier has no words yet"}
}

// Address reads a URL as a browser does.
func (c *Classifier) Address(rawURL string) (*action.Address, error) {
	return nil, errors.New("addresses are not read yet")
}

// SensitivePageTypes lists the page types at which an agent could commit its user.
func SensitivePageTypes() []string {
	return []string{"login", "signup", "password_reset", "checkout", "cart", "upload", "post_create", "comment", "subscribe", "account_settings", "admin"}
}

// PageTypes lists every page type.
func PageTypes() []string {
	return append(SensitivePageTypes(), "home", "search", "documentation", "blog", "pricing", "product", "about", "legal", "download", "other")
}
