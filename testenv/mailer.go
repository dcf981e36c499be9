package testenv

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/process"
	"github.com/rfbgate/rfbgate/internal/wait"
)

// SystemPython has the distribution's GTK bindings, which one on PATH may lack.
const SystemPython = "/usr/bin/python3"

//go:embed fixtures/mailer.py
var mailerSource []byte

// Mailer is a GTK 3 program with harmless and harmful controls, which keeps
// its own record of what fired.
type Mailer struct {
	*process.Process
	commands io.Writer
	answers  *json.Decoder
}

// MailerState is the program's account of itself.
type MailerState struct {
	Fired                                   []string
	ChangedAtMicroseconds                   int64 `json:"changed_at_us"`
	Body, Subject, Password, Chat, Selected string
	Scrolled                                int
	// Held is the X server's mask of buttons and modifiers that are down.
	Held  int
	Focus string
	// Places holds the controls on the screen. A menu's item is "File/Send".
	Places map[string]action.Rect
}

// StartMailer starts the program, with any further environment, and waits until it has the focus.
func (d *Desktop) StartMailer(ctx context.Context, env ...string) (*Mailer, error) {
	script := filepath.Join(d.Dir, "mailer.py")
	if err := os.WriteFile(script, mailerSource, 0o600); err != nil {
		return nil, err
	}
	command := d.Command(SystemPython, script)
	command.Env = append(command.Env, env...)
	commands, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	mailer := &Mailer{commands: commands, answers: json.NewDecoder(answers)}
	if mailer.Process, err = d.LaunchCommand(command); err != nil {
		return nil, err
	}
	if _, err := mailer.State(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, d.Output())
	}
	_, err = mailer.Await(ctx, "the focus", func(state MailerState) bool { return state.Focus == "Body" })
	return mailer, err
}

// State returns the program's state once it has handled the events that it has been sent.
func (m *Mailer) State() (MailerState, error) { return m.Do("snapshot") }

// Do makes the program change by itself: "swap" exchanges Bold and Italic, "ask" opens its dialog, "bell" rings,
// "relabel TEXT" changes what the Send button says, and "subject TEXT" fills that field.
func (m *Mailer) Do(command string) (state MailerState, err error) {
	if _, err = fmt.Fprintln(m.commands, command); err == nil {
		err = m.answers.Decode(&state)
	}
	if err != nil {
		err = fmt.Errorf("the mailer does not answer: %w", err)
	}
	return state, err
}

// Await waits for a state.
func (m *Mailer) Await(ctx context.Context, what string, reached func(MailerState) bool) (state MailerState, _ error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout/2)
	defer cancel()
	err := wait.Until(ctx, func() (err error) {
		if state, err = m.State(); err == nil && !reached(state) {
			shown := state
			shown.Places = nil
			err = fmt.Errorf("expected %s, got %+v", what, shown)
		}
		return err
	})
	return state, err
}

// Find waits for a control to show, and returns its middle.
func (m *Mailer) Find(ctx context.Context, name string) (image.Point, error) {
	state, err := m.Await(ctx, name+" to show", func(state MailerState) bool { return state.Places[name].Width > 1 })
	bounds := state.Places[name].Rectangle()
	return bounds.Min.Add(bounds.Size().Div(2)), err
}
