package helper

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
	"github.com/rfbgate/rfbgate/internal/guest/helper/tty"
)

const (
	// maxLine, in characters, is above the longest line that is judged.
	maxLine = 20000
	// screenLag outlasts the timers on which VTE reads a program's output and updates its text.
	screenLag = 120 * time.Millisecond
)

// readTerminal adds the state of the programs behind a terminal. Where a window's
// tabs cannot be told apart, each that may be in front is a rival.
func (in *inspection) readTerminal(reading *action.Reading) {
	sessions := tty.Sessions(in.window.PID, uint32(in.window.ID))
	states := in.restingStates(sessions)
	if len(states) == 0 || len(states) < len(sessions) {
		return
	}
	if node := in.described[reading.Target.ID]; node == nil {
		reading.Target.ID += fmt.Sprint("/", sessions[0].Leader) // X gives a closed window's id to the next
	} else if len(states) > 1 || states[0].Line == nil && states[0].Mode == action.AtShell {
		in.readScreen(node.Ref, reading)
		states = inFront(states, reading.LastLine)
	}
	plain := reading.Target
	for index, state := range states {
		target := plain
		if target.Terminal = &state.Terminal; state.Hidden {
			target.States = append(slices.Clip(target.States), action.Secret)
		}
		if index > 0 {
			reading.Rivals = append(reading.Rivals, target)
			continue
		}
		reading.Target = target
		switch {
		case len(states) > 1, state.Mode != action.AtShell:
			state.Shown, reading.BeforeCaret = false, ""
		case state.Line != nil:
			before := []rune(*state.Line)
			before = before[:len(before)-state.AfterCaret]
			reading.BeforeCaret = string(before[max(0, len(before)-maxBeforeCaret):])
		default:
			state.Shown = reading.LastLine != ""
		}
	}
}

// restingStates waits until earlier keys have passed through the terminal and
// been read, and until a command that they started has had a moment to end.
func (in *inspection) restingStates(sessions []tty.Session) (states []tty.State) {
	typing := in.continuesTyping()
	patience := in.stretch(longestWork)
	if typing {
		patience = frameQuiet
	}
	for rests := 0; ; {
		// The terminal is looked at first, since keys travel from it to the program.
		resting := !working(in.window.PID)
		states = states[:0]
		for _, session := range sessions {
			if state, err := session.Read(); err == nil {
				states = append(states, state)
				resting = resting && state.Resting && (state.Mode != action.Queued || typing || len(sessions) > 1)
			}
		}
		if rests++; !resting {
			rests = 0
		}
		if rests == 2 || time.Since(in.sent) > patience || rests == 0 && !in.sleep(pollStep) {
			return states
		}
	}
}

func (in *inspection) readScreen(text atspi.Ref, reading *action.Reading) {
	if !in.continuesTyping() {
		in.sleep(screenLag - time.Since(in.sent))
	}
	caret, length := in.Property(text, "Text", "CaretOffset").Int(), in.Property(text, "Text", "CharacterCount").Int()
	if caret <= 0 || length-caret > maxLine {
		return
	}
	before := in.Call(text, "Text.GetText", int32(max(0, caret-maxLine)), int32(caret)).Text()
	after := in.Call(text, "Text.GetText", int32(caret), int32(length)).Text()
	before = before[strings.LastIndexByte(before, '\n')+1:]
	runes := []rune(before)
	reading.LastLine, reading.BeforeCaret = before+strings.TrimRight(after, "\n"), string(runes[max(0, len(runes)-maxBeforeCaret):])
}

// inFront narrows a window's sessions by the line that it shows.
func inFront(states []tty.State, shown string) []tty.State {
	shows := func(state tty.State) bool {
		return state.Line != nil && strings.TrimSpace(state.Prompt+*state.Line) == strings.TrimSpace(shown)
	}
	if slices.ContainsFunc(states, shows) {
		// The screen may be behind, so a line that only begins as shown stays too.
		alike := slices.DeleteFunc(states, func(state tty.State) bool {
			return state.Line == nil || !strings.HasPrefix(strings.TrimSpace(state.Prompt+*state.Line), strings.TrimSpace(shown))
		})
		return slices.CompactFunc(alike, func(a, b tty.State) bool {
			return *a.Line == *b.Line && a.Folder == b.Folder && a.Continued == b.Continued
		})
	}
	// A shell that is in front would at least show its prompt.
	others := slices.DeleteFunc(slices.Clone(states), func(state tty.State) bool {
		return state.Line != nil && state.Shown && !strings.Contains(*state.Line, "\n") && !strings.Contains(shown, state.Prompt)
	})
	if len(others) == 0 {
		return states
	}
	return others
}
