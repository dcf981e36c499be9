package classifier

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// plainExCommand fits the commands of vi that save, leave, search, substitute or change the view.
	plainExCommand = regexp.MustCompile(`^:[ %.,$0-9'<>+-]*(|(w|wq|x|q|wa|qa|wqa|xa|e)!?|(w|wq|sav) +\w[\w.-]*|noh\w*|[dyuj]|undo|redo|sort!?( [unir]+)?|` +
		`syntax (on|off)|set? +(no)?(nu|number|paste|wrap|list|ic|hls|hlsearch|et|expandtab|(ts|sw|tabstop|shiftwidth)=\d+)|` +
		`s/([^/\\]|\\[^=])*/([^/\\]|\\[^=])*(/[gic]*)?|[gv]/([^/\\]|\\.)*/d) *$`)
	// viEscape fits what runs a program in any mode, in case the mode was misjudged.
	viEscape    = regexp.MustCompile(`:[^\pL]*(sil\w*!?\s*)?(r\w*\s*|w\w*\s+)?!|\x12=`)
	pagerSearch = regexp.MustCompile(`^[/?&][^\pC]*$`)
)

// givesCommand reports whether the keys that a full-screen program gets, from
// the offset fresh on, complete a command that reaches beyond its document.
func givesCommand(program, keys string, fresh int) bool {
	lines := keys[strings.LastIndexByte(keys[:fresh], '\r')+1:]
	switch name, _, _ := strings.Cut(program, "."); name {
	case "vi", "vim", "view", "nvim", "vimdiff", "rvim":
		return viEscape.MatchString(lines) || givesExCommand(keys, fresh)
	case "nano", "rnano", "pico":
		return strings.Contains(lines, "\x14") || strings.Contains(lines, "\x12\x18") // Execute, alone or under Read File
	case "emacs", "micro", "joe", "jed", "mg", "zile", "hx", "helix", "kak":
		return strings.ContainsAny(lines, "\x1b\x05\x0b") // how their command prompts are reached
	}
	return slices.ContainsFunc(strings.Split(lines, "\r"), func(line string) bool {
		return strings.ContainsAny(line, "!|#") && !pagerSearch.MatchString(line)
	})
}

// givesExCommand follows vi from normal mode into insert mode, searches and ex commands.
func givesExCommand(keys string, fresh int) bool {
	inserting := false
	for at := 0; at < len(keys); at++ {
		switch key := keys[at]; {
		case key == '\x1b', key == '\x03', key == '\x0f':
			inserting = false
		case inserting:
		case strings.IndexByte(":!Q/?", key) >= 0:
			length := strings.IndexAny(keys[at:], "\r\x1b\x03")
			if length < 0 {
				return false
			}
			command := withoutErased(keys[at : at+length])
			at += length
			if keys[at] == '\r' && at >= fresh && !pagerSearch.MatchString(command) && !plainExCommand.MatchString(command) {
				return true
			}
		case strings.IndexByte("fFtTrm\"'`@z", key) >= 0,
			strings.IndexByte("dyvV<>=uU~", key) >= 0 && strings.IndexAny(keys[at+1:], "ia") == 0:
			// The next key is an argument.
			if at+1 < len(keys) && keys[at+1] >= ' ' {
				at++
			}
		case strings.IndexByte("iaoIAOsScCR", key) >= 0:
			inserting = true
		}
	}
	return false
}

// withoutErased applies BackSpace. If that erases the prompt's own first character, the keys are returned as they are.
func withoutErased(keys string) string {
	var kept []rune
	for _, key := range keys {
		if key != '\x7f' {
			kept = append(kept, key)
		} else if kept = kept[:len(kept)-1]; len(kept) == 0 {
			return keys
		}
	}
	return string(kept)
}
