// Package call is what an agent can ask of a gateway without RFB, in the form that every front end translates to.
package call

import (
	"image"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

// Call is a chain of steps. Once one is refused, the rest are dropped.
type Call struct {
	Steps  []Step
	Intent string
	Claim  *action.Claim
	// Expect is awaited after the last step.
	Expect *action.Postcondition
	// Key is the idempotency key, which is only logged.
	Key string
	// DryRun judges the first press or key, and sends nothing.
	DryRun bool
	// Refusal, if set, is logged and shown in place of any step.
	Refusal *action.Verdict
}

// Verb is what a step does.
type Verb int

// The verbs, each with the fields of Step that it reads.
const (
	Move        Verb = iota // At
	Click                   // At, Button, Count; a wheel's direction is a button
	ButtonDown              // At, Button
	ButtonUp                // At, Button
	Tap                     // Key
	KeyDown                 // Key.Modifiers
	KeyUp                   // Key.Modifiers
	Write                   // Text
	WriteSecret             // Text is its name
	Copy                    // Text, for the clipboard
	Sleep                   // Time
)

// Step is input that nothing else comes between.
type Step struct {
	Verb   Verb
	At     image.Point
	Button action.Button
	Count  int
	Key    action.Keystroke
	Text   string
	Time   time.Duration
}

// Outcome is what became of a call.
type Outcome struct {
	// Records are its actions and checks, in order. Motion has a record only if it was refused.
	Records []action.Record
	// Untyped is the text of its Write steps that did not reach the desktop.
	Untyped string
}

// Pointer is where the pointer is, for the steps that name no place.
type Pointer struct {
	At image.Point
	// Commanded is set if an agent put it there.
	Commanded bool
}
