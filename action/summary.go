package action

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Longer text is cut in a summary; the record keeps it whole.
const (
	summaryNameLength   = 80
	summaryReasonLength = 600
)

// Summary is the record as one line for a person, safe to print on a terminal:
// "refused click on button 'Send' in Mousepad: sends a message".
func (r Record) Summary() string {
	outcome := "refused "
	switch {
	case r.Outcome == Done, r.Kind == Check:
		return Plain(r.Reason, summaryReasonLength)
	case r.Outcome == Pending:
		outcome = "holding "
	case r.Relayed:
		outcome = "relayed "
	}
	return outcome + r.Subject() + ": " + Plain(r.Reason, summaryReasonLength)
}

// Subject is the action and its target: "click on button 'Send' in Mousepad".
func (r Record) Subject() string {
	line := r.deed()
	if control := r.Target.summary(); control != "" {
		line += " on " + control
	}
	if terminal := r.Target.Terminal; terminal != nil && terminal.Line != nil && *terminal.Line != "" {
		line += " '" + Plain(*terminal.Line, summaryNameLength) + "'"
	}
	if files := r.Target.Files; len(files) > 0 {
		line += " with '" + Plain(strings.Join(files, "', '"), summaryReasonLength) + "'"
	}
	if app := []rune(Plain(r.Target.App, summaryNameLength)); len(app) > 0 {
		line += " in " + string(unicode.ToUpper(app[0])) + string(app[1:])
	}
	if r.Repeats > 1 {
		line += fmt.Sprintf(" (%d times)", r.Repeats)
	}
	return line
}

func (r Record) deed() string {
	deed := strings.ReplaceAll(string(r.Kind), "_", " ")
	switch {
	case r.Kind == Egress:
		return "request " + Plain(r.Method+" "+r.Target.URL, 2*summaryNameLength)
	case r.Secret != "":
		return "typing of the secret '" + Plain(r.Secret, summaryNameLength) + "'"
	case r.Kind == Type && len([]rune(r.Text)) == r.Length:
		return "typing of '" + Plain(r.Text, summaryNameLength) + "'"
	case r.Kind == Type && r.Length == 1:
		return "typing of 1 character"
	case r.Kind == Type:
		return fmt.Sprintf("typing of %d characters", r.Length)
	case r.Kind == ClipboardIn || r.Kind == ClipboardOut:
		return fmt.Sprintf("clipboard text of length %d", r.Length)
	case r.Kind == Paste:
		return deed
	case r.Kind == Key:
		return strings.TrimSpace("key " + Plain(r.Key, summaryNameLength))
	case r.Button == Right || r.Button == Middle:
		deed = string(r.Button) + " " + deed
	}
	if r.Held != "" {
		deed = r.Held + "+" + deed
	}
	if r.At != nil && r.Target.label() == "" {
		deed += fmt.Sprintf(" at %d,%d", r.At.X, r.At.Y)
	}
	return deed
}

func (t Target) label() string { return cmp.Or(t.Name, t.Text, t.Painted, t.Description) }

func (t Target) summary() string {
	role := Plain(strings.TrimPrefix(t.Role, "push "), summaryNameLength)
	if t.label() == "" || t.Role == "terminal" {
		return role
	}
	return strings.TrimSpace(role + " '" + Plain(t.label(), summaryNameLength) + "'")
}

// Plain puts untrusted text on one line of at most limit characters, and
// spells out whatever a terminal would obey or hide.
func Plain(text string, limit int) string {
	var line strings.Builder
	for index, char := range []rune(strings.Join(strings.Fields(text), " ")) {
		switch {
		case index == limit:
			return line.String() + "…"
		case unicode.IsPrint(char):
			line.WriteRune(char)
		default:
			line.WriteString(strings.Trim(strconv.QuoteRune(char), "'"))
		}
	}
	return line.String()
}
