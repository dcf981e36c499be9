package gateway

// The helper reads a shell's line where it can. Elsewhere the line is worked
// out from the keys that were relayed, or else from what the terminal shows.

import (
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// maxTerminals bounds those that are followed. Further ones have no known line.
	maxTerminals = 4096
	// maxTerminalKeys is above the longest line that is judged.
	maxTerminalKeys = 20 << 10
)

// terminalInput is what one terminal has been sent.
type terminalInput struct {
	// line holds the keys since the last Return, and prompt what was shown before the first of them.
	line, prompt string
	// earlier holds the lines that the shell has not yet run: those of an unfinished command, or typed ahead.
	earlier    string
	unfinished bool
	// used is set once a key has been seen, and lost once earlier is in doubt.
	used, lost bool

	// keys holds what a full-screen program has been sent.
	program, keys string
}

func (p *pipeline) terminalOf(target action.Target) *terminalInput {
	if p.terminals[target.ID] == nil {
		if len(p.terminals) >= maxTerminals {
			return &terminalInput{lost: true}
		}
		p.terminals[target.ID] = &terminalInput{}
	}
	return p.terminals[target.ID]
}

// loseTerminals is for after input that was not followed: no line is known from its keys any more.
func (p *pipeline) loseTerminals() {
	for _, in := range p.terminals {
		in.line, in.prompt = string(unknownKey), ""
	}
}

// completeTerminals gives each terminal of a reading its whole line.
func (p *pipeline) completeTerminals(reading *action.Reading) {
	if state := reading.Target.Terminal; state != nil {
		p.terminalOf(reading.Target).complete(state, reading.LastLine)
	}
	for _, rival := range reading.Rivals {
		if rival.Terminal != nil {
			p.terminalOf(rival).complete(rival.Terminal, reading.LastLine)
		}
	}
}

func (in *terminalInput) complete(state *action.Terminal, shown string) {
	state.Keys = in.line
	if state.Mode == action.FullKeys {
		if state.Keys, state.Line = "", nil; in.program == state.Program {
			state.Keys = in.keys
		}
		return
	}
	waits := in.unfinished || state.Mode == action.Queued
	if state.Line != nil {
		if waits = state.Continued; waits && (!in.unfinished || in.lost) {
			return
		}
	} else if !in.lost && in.used && (state.Mode != action.Queued || !state.Edits || in.keys == "") {
		state.Line, state.AfterCaret = in.deduce(*state, shown)
	}
	if state.Line != nil && waits {
		state.Line, state.Continued = new(in.earlier+*state.Line), false
	}
}

func (in *terminalInput) deduce(state action.Terminal, shown string) (line *string, afterCaret int) {
	atPrompt := state.Mode == action.AtShell && shown != ""
	typed, afterCaret, known := replay(in.line, state.Edits && state.Mode == action.AtShell)
	last := strings.TrimSpace(typed[strings.LastIndexByte(typed, '\n')+1:])
	if known && (!atPrompt || strings.Contains(shown, last)) {
		return &typed, afterCaret
	}
	if rest, found := strings.CutPrefix(shown, in.prompt); found && atPrompt && state.Edits && in.prompt != "" && !strings.Contains(in.line, "\n") {
		return &rest, 1 // where the caret is, the screen does not say
	}
	return nil, 0
}

// noteTerminalInput follows relayed keys or pasted text, and command is what they were judged to run.
func (p *pipeline) noteTerminalInput(place finding, keys string, command *action.Command) {
	state := place.Target.Terminal
	if state == nil {
		return
	}
	in := p.terminalOf(place.Target)
	if in.used = true; state.Mode == action.FullKeys {
		in.addProgramKeys(state.Program, keys)
		return
	}
	switch ends := keys == "\x04" && !state.Edits; {
	case keys == "\x03", !state.Edits && (keys == "\x1a" || keys == "\x1c"):
		*in = terminalInput{used: true}
	case keys == "\r", keys == "\x0f", ends:
		in.lost = in.unfinished && (in.lost || ends)
		in.line, in.earlier, in.unfinished, in.program, in.keys = "", "", command != nil && command.Unfinished, "", ""
		if state.Line != nil && (in.unfinished || state.Mode == action.Queued) {
			in.earlier = *state.Line + "\n"
		}
		if keys == "\x0f" { // it also fetches the next line of the history
			in.line = string(unknownKey)
		}
	case len(in.line)+len(keys) > maxTerminalKeys:
		in.line = string(unknownKey)
	default:
		if in.line == "" {
			if in.prompt = ""; state.Mode == action.AtShell {
				in.prompt = place.LastLine
			}
		}
		in.lost = in.lost || in.unfinished && keys == "\x04"
		if in.line += keys; state.Mode == action.Answering {
			in.line = in.line[strings.LastIndexByte(in.line, '\n')+1:]
		}
	}
}

func (in *terminalInput) addProgramKeys(program, keys string) {
	if in.program != program || keys == "\x1b" {
		*in = terminalInput{used: true, program: program}
	}
	if in.keys += strings.ReplaceAll(keys, "\n", "\r"); len(in.keys) > maxTerminalKeys {
		in.keys = in.keys[strings.LastIndexByte(in.keys, '\r')+1:]
	}
	if len(in.keys) > maxTerminalKeys {
		in.keys = ":!" // too long to follow, so the worst is assumed
	}
}

// The keys that have no character are given private ones.
const (
	unknownKey rune = 0xf0000 + iota
	recallKey       // changes the line, and leaves a caret that was at the end there
	leftKey
	rightKey
	homeKey
	endKey
	deleteKey
)

var terminalKeys = map[string]rune{
	"Return": '\r', "ctrl+m": '\r', "ctrl+j": '\r', "Escape": '\x1b', "ctrl+[": '\x1b', `ctrl+\`: '\x1c', "BackSpace": '\x7f',
	"Tab": recallKey, "Up": recallKey, "Down": recallKey, "Left": leftKey, "Right": rightKey, "Home": homeKey, "End": endKey, "Delete": deleteKey,
}

func terminalKey(key action.Keystroke) string {
	switch char, named := terminalKeys[key.String()]; {
	case named:
		return string(char)
	case key.Printable():
		return string(key.Char)
	case key.Name == "Return":
		return "\x0f" // it may have accepted the line
	case key.Modifiers == action.Ctrl && key.Char >= 'a' && key.Char <= 'z':
		return string(key.Char - 'a' + 1)
	}
	return string(unknownKey)
}

// replay applies keys to an empty line, as a line editor does or, with none, the terminal's driver.
func replay(keys string, editor bool) (text string, afterCaret int, known bool) {
	var line []rune
	caret, known, atEnd := 0, true, true
	for _, key := range keys {
		switch {
		case key == '\x15' && (atEnd || !editor) && !slices.Contains(line, '\n'):
			line, caret, known = nil, 0, true
		case key == '\x7f' && caret == 0:
		case key == '\x7f' && line[caret-1] != '\n':
			line, caret = slices.Delete(line, caret-1, caret), caret-1
		case key == '\n' || key >= ' ' && key != '\x7f' && key < unknownKey:
			line, caret = slices.Insert(line, caret, key), caret+1
		case !editor || slices.Contains(line, '\n'):
			known, atEnd = false, false
		case key == leftKey || key == '\x02':
			caret, atEnd = max(caret-1, 0), false
		case key == rightKey || key == '\x06':
			known = known && caret < len(line) // at the end, some shells accept a suggestion
			caret = min(caret+1, len(line))
		case key == homeKey || key == '\x01':
			caret, atEnd = 0, false
		case key == endKey || key == '\x05':
			caret, atEnd = len(line), true
		case key == deleteKey:
			line = slices.Delete(line, caret, min(caret+1, len(line)))
		case key == '\x0b':
			line, atEnd = line[:caret], true
		case key == '\x0c':
		default:
			known, atEnd = false, atEnd && key == recallKey
		}
	}
	return string(line), len(line) - caret, known
}
