package action

import (
	"image"
	"strings"
)

// Question is a held action, as it is put to a person.
type Question struct {
	Record Record
	// Text is what the action would type or paste, unless that is a secret. It is never stored.
	Text string
	// Picture is the screen when the action was held.
	Picture *image.RGBA
	// Grantable is set if a standing grant may answer such an action.
	Grantable bool
}

// Answer ends a Question. The zero Answer approves nothing.
type Answer struct {
	// Outcome is Approved, Denied, TimedOut or Lapsed.
	Outcome Outcome
	By      []Decider
	// Reason is an operator's ground for a denial, which the agent is told.
	Reason string
}

// Names lists the operators among the deciders: "alice and bob".
func Names(deciders []Decider) string {
	var names []string
	for _, decider := range deciders {
		if decider.Name != "" {
			names = append(names, decider.Name)
		}
	}
	return strings.Join(names, " and ")
}
