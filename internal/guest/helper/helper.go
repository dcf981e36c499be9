// Package helper reads a desktop through X11 and AT-SPI.
package helper

import (
	"context"
	"errors"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/action"
)

// Config says which desktop to read. Empty strings mean the environment.
type Config struct {
	Display    string
	SessionBus string
	Log        zerolog.Logger
	OnEvent    func(kind string)
}

// Helper answers questions about one desktop.
type Helper struct{ done chan struct{} }

// Status is the helper's account of its own health.
type Status struct {
	Screen        action.Point `json:"screen"`
	Accessibility bool         `json:"accessibility"`
	Problems      []Problem    `json:"problems,omitempty"`
}

// Problem is something that keeps the helper from reading an application.
type Problem struct {
	What string `json:"what"`
	Mend string `json:"mend"`
}

// New connects to the desktop.
func New(Config) (*Helper, error) { return &Helper{done: make(chan struct{})}, nil }

// Done is closed when the X server is gone.
func (h *Helper) Done() <-chan struct{} { return h.done }

// Close disconnects.
func (h *Helper) Close() {}

// Inspect says what an action would hit.
func (h *Helper) Inspect(context.Context, action.Query) action.Reading {
	return action.Reading{Target: action.Target{Unresolved: "the helper cannot read the desktop yet"}}
}

// Keymap says which of the characters the keyboard lacks.
func (h *Helper) Keymap(context.Context, string) (action.Keymap, error) {
	return action.Keymap{}, errors.New("the helper cannot read the keymap yet")
}

// Status reports what can be read.
func (h *Helper) Status(context.Context) Status { return Status{} }
