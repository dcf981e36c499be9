// Package classifier judges what an action would do to its target: the
// operation, the four risk values and a plain reason. It is deterministic, does
// no I/O, and decides nothing; policy does that.
//
// A press goes through these files: text.go and scan.go turn a label into
// terms, clause.go finds its verb and object, meaning.go weighs the two
// together, and press.go, label.go, command.go, dialog.go and form.go put that
// in its role, menu, dialog and form.
package classifier

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier/internal/shell"
)

// Config extends the built-in knowledge. The zero Config is the default.
type Config struct {
	Thresholds Thresholds
	// Words are word lists and Pages are CSV tables of exact pages, both as
	// docs/classifier.md describes them.
	Words []File
	Pages []File
	// Editors names more applications whose canvas is harmless.
	Editors  []string
	Keys     []KeyBinding
	Commands Commands
}

// Commands are a policy's own shell commands. Each is a program and perhaps
// some of its arguments, in which a star stands for anything but a slash.
type Commands struct{ Allow, Confirm, Deny []string }

// File is a user's word list or page table. Errors cite its Name.
type File struct {
	Name    string
	Content []byte
}

// Thresholds are the scopes at or above which a commitment is restricted.
// Zero means the default: 20 items, 10 recipients, an amount of 1000.
type Thresholds struct {
	Items, Recipients int
	// Amount is compared with the figure shown, whatever its currency.
	Amount float64
}

var defaultThresholds = Thresholds{Items: 20, Recipients: 10, Amount: 1000}

// KeyBinding has a chord in an application judged as a button with a label.
// With no App it holds in every application.
type KeyBinding struct{ App, Key, Label string }

// Classifier judges actions. It is safe for concurrent use.
type Classifier struct {
	thresholds Thresholds
	words      *lexicon
	apps       map[string]appKinds
	bindings   map[boundKey]string
	pages      pageTable
	commands   Commands
}

// New builds a classifier. The embedded lists are read once per process.
func New(config Config) (*Classifier, error) {
	limits := config.Thresholds
	if limits.Items < 0 || limits.Recipients < 0 || limits.Amount < 0 || math.IsNaN(limits.Amount) {
		return nil, fmt.Errorf("got thresholds %+v, expected none below zero", limits)
	}
	c := &Classifier{
		thresholds: Thresholds{
			Items:      cmp.Or(limits.Items, defaultThresholds.Items),
			Recipients: cmp.Or(limits.Recipients, defaultThresholds.Recipients),
			Amount:     cmp.Or(limits.Amount, defaultThresholds.Amount),
		},
		apps:     maps.Clone(builtInApps()),
		bindings: map[boundKey]string{},
		commands: config.Commands,
	}
	for _, app := range config.Editors {
		c.apps[strings.ToLower(strings.TrimSpace(app))] |= editor
	}
	for _, binding := range config.Keys {
		key, err := action.ParseKeystroke(binding.Key)
		if err != nil {
			return nil, fmt.Errorf("key binding for %q: %w", binding.App, err)
		}
		if !isLabel(binding.Label) {
			return nil, fmt.Errorf("key binding %s for %q: got no label, expected one such as \"Send\"", key, binding.App)
		}
		c.bindings[boundKey{strings.ToLower(strings.TrimSpace(binding.App)), key.String()}] = binding.Label
	}
	// Read now, so that the first action does not wait for them.
	routes()
	builtInKeys()
	secretPhrases()
	shell.Load()
	var err error
	if c.words, err = builtInLexicon().extended(config.Words); err != nil {
		return nil, err
	}
	if c.pages, err = readPageTables(config.Pages); err != nil {
		return nil, err
	}
	return c, nil
}

// judgement is the working state of one call of Classify.
type judgement struct {
	*Classifier
	action action.Action
	target action.Target

	app               appKinds
	role              roleKind
	destination, page *action.Address
	// badAddress says why the target's URL could not be read.
	badAddress error

	context *passage  // see dialogText
	labels  []passage // those judged so far
	// isOK is set while the label in hand is "OK", which may merely close a dialog.
	isOK       bool
	fromPixels bool

	// These become the fields of Risk that have like names.
	pasting, searches bool
	prepares          action.Operation
	command           *action.Command
	// opensPasted is set if the destination is the pasted text.
	opensPasted bool
}

// Classify judges an action on its target.
func (c *Classifier) Classify(a action.Action, t action.Target) action.Risk {
	t.Role = strings.ToLower(strings.TrimSpace(t.Role))
	j := &judgement{
		Classifier: c, action: a, target: t,
		app: c.kindsOf(t.App), role: roleKinds[t.Role], fromPixels: t.Is(action.FromPixels),
	}
	j.readAddresses()

	found := j.withSubmission(j.effect())
	risk := found.risk()
	if risk.Resolved() && (found.commits() || found == trashes) {
		risk.Scope, risk.Audience = j.scope(found), j.audience()
		risk.Reason = j.describe(found, risk.Scope)
		if found.commits() && c.thresholds.exceeded(risk.Scope) {
			risk.Consequence = action.ConsequenceSevere
		}
		if found == trashes && risk.Scope.Items >= c.thresholds.Items {
			risk.Consequence = action.ConsequenceMajor
		}
		if found.commits() && j.dialogText().offersTimedUndo() {
			risk.Recoverability = action.TimedUndo
		}
	}
	if risk.Resolved() && j.fromPixels {
		risk.Uncertainty = action.PixelsOnly
	}
	risk.Page, risk.Pastes, risk.Searches, risk.Prepares, risk.Command = j.page, j.pasting, j.searches, j.prepares, j.command
	if j.navigates() {
		risk.Destination = j.destination
	}
	return risk
}

func (j *judgement) effect() effect {
	if j.target.Unresolved != "" {
		return unresolved(j.target.Unresolved)
	}
	switch j.action.Kind {
	case action.Click, action.DoubleClick, action.Release:
		return j.press()
	case action.Drag:
		return j.drop()
	case action.Scroll:
		return harmless("scrolls")
	case action.Type:
		return j.typing()
	case action.Paste:
		return j.paste()
	case action.Key:
		return j.key()
	}
	return unresolved(fmt.Sprintf("the kind of action %q is not known", j.action.Kind))
}

func (p passage) offersTimedUndo() bool {
	all := tagsOf(p.terms)
	return all.has(tagUndoable) && all.has(tagUnit)
}
