package classifier

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier/internal/shell"
)

var (
	// acceptsLine marks the chords that hand a terminal's line to its reader, as Return does.
	acceptsLine = commitment(action.OpRun, action.ExposureNone, "runs a command line that cannot be read")
	unreadLine  = commitment(action.OpRun, action.ExposureNone, "runs a command line that cannot be read; clear it with Ctrl+C and type it out")
	feedsCode   = commitment(action.OpRun, action.ExposureNone, "gives a line to a program whose commands are not inspected")
	escapes     = commitment(action.OpRun, action.ExposureNone, "gives a command to a full-screen program, which may run anything")
	worksInside = reversible("works inside a program on the terminal")
)

func (j *judgement) inTerminal() bool {
	t := j.target
	return t.Role == "terminal" || j.app.is(terminal) && (t.Is(action.Opaque) || t.Role == "") ||
		j.app.is(ide|browser) && t.Is(action.Editable) && strings.HasPrefix(t.Name, "Terminal")
}

// terminalKey is the effect of the chords that run a line only in some states of a terminal.
func (j *judgement) terminalKey(chord string) effect {
	state := j.target.Terminal
	switch {
	case state == nil:
	case chord == "ctrl+d" && !state.Edits:
		// Without a line editor, this hands over the line as it stands.
		if state.Line == nil || *state.Line != "" {
			return j.submitLine("")
		}
	case state.Mode != action.AtShell && state.Mode != action.Queued:
	case chord == "ctrl+e" && (strings.HasSuffix(state.Keys, "\x1b") || strings.HasSuffix(state.Keys, "\x18")):
		// After Escape, readline runs the line's substitutions; after Ctrl+X, it runs what an editor saves.
		return acceptsLine
	}
	return effect{}
}

// pasteInTerminal takes a control character in the text for Return.
func (j *judgement) pasteInTerminal() effect {
	text := j.action.Pasted
	switch {
	case text == nil:
		return commitment(action.OpRun, action.ExposureNone, "pastes text that cannot be read, and may hold a command")
	case !strings.ContainsFunc(*text, func(char rune) bool { return unicode.IsControl(char) && char != '\t' }):
		return pastes
	}
	return worse(pastes, j.submitLine(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(*text)))
}

// submitLine is the effect of Return in a terminal, after some pasted text.
func (j *judgement) submitLine(pasted string) effect {
	state := j.target.Terminal
	if state == nil {
		return acceptsLine
	}
	ordinary := shell.IsOrdinary(state.Program)
	switch state.Mode {
	case action.AtShell:
		return j.shellLine(pasted)
	case action.Queued:
		// The program may yet read the line itself.
		if found := j.shellLine(pasted); found.commits() || ordinary || state.Program == "" {
			return found
		}
	case action.Answering:
		// What it leaves unread goes to the shell.
		if ordinary && strings.Count(strings.TrimSuffix(pasted, "\n"), "\n") > 0 && !readsToTheEnd(state.Program) {
			return j.shellLine(pasted)
		} else if ordinary {
			return worksInside
		}
	case action.FullKeys:
		return j.programKeys(state, state.Keys+strings.ReplaceAll(pasted, "\n", "\r"), pasted == "", ordinary)
	}
	return feedsCode
}

func readsToTheEnd(program string) bool { return program == "cat" || program == "tee" }

func (j *judgement) programKeys(state *action.Terminal, keys string, enters, ordinary bool) effect {
	sent := len(state.Keys)
	if enters {
		keys += "\r"
	}
	if ordinary && givesCommand(state.Program, keys, sent) {
		return escapes
	} else if ordinary {
		return worksInside
	}
	line := strings.TrimSpace(keys[strings.LastIndexByte(state.Keys, '\r')+1:])
	if slices.Contains([]string{"", "exit", "quit", "logout", "exit()", "quit()", ".exit", ".quit", `\q`}, line) {
		return harmless("leaves a prompt, or gives it nothing")
	}
	// The program may be ssh or tmux, with a shell behind it.
	if found := j.judgeLine(strings.ReplaceAll(line, "\r", "\n"), ""); found.tier == action.TierRestricted {
		return found
	}
	j.command = nil
	return feedsCode
}

func (j *judgement) shellLine(pasted string) effect {
	state := j.target.Terminal
	if state.Line == nil || state.Continued || pasted != "" && state.AfterCaret > 0 {
		return unreadLine
	}
	return j.judgeLine(*state.Line+pasted, state.Folder)
}

func (j *judgement) judgeLine(line, folder string) effect {
	report := shell.Judge(line, folder, shell.Rules(j.commands))
	j.command = &report.Command
	found := effect{report.Operation, report.Tier, report.Exposure, report.Reason}
	for _, host := range report.Hosts {
		report.URLs = append(report.URLs, "http://"+host)
	}
	for _, url := range report.URLs {
		address, err := j.address(url, "", 0)
		if err != nil {
			j.command.UnknownHost = true
			found = worse(found, commitment(action.OpRun, action.ExposureNone, "goes to an address that cannot be read"))
			continue
		}
		j.command.Addresses = append(j.command.Addresses, address)
		found = worse(found, j.addressEffect(address))
	}
	return found
}
