package helper

import (
	"strings"
	"unicode/utf8"

	"github.com/rfbgate/rfbgate/action"
)

// The limits of a reading. Lengths are in characters.
const (
	maxName        = 512  // a label, title or description
	maxContext     = 2048 // a dialog's text: several paragraphs
	maxURL         = 8192 // servers refuse longer ones
	maxBeforeCaret = 256  // the last few words typed
	maxFieldValue  = 1024 // a line of several dozen recipients
	maxWithin      = 12
	maxButtons     = 24
	maxFields      = 48
	maxOthers      = 24 // rivals, near links, or controls that a key may press
)

// clip cuts text to a limit, and mends bytes that are not UTF-8.
func clip(text string, limit int) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if len(text) <= limit || utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit])
}

// tidy puts a label on one line, without the marks that stand for embedded objects.
func tidy(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "\uFFFC", " ")), " ")
}

func head[T any](list []T, limit int) []T { return list[:min(len(list), limit)] }

// bounded applies every limit to a reading.
func bounded(reading action.Reading) action.Reading {
	if max(len(reading.Rivals), len(reading.Activates)) > maxOthers && reading.Target.Unresolved == "" {
		// Dropping one unjudged could drop the worst.
		reading.Target.Unresolved = "too many controls could take this action"
	}
	bound(&reading.Target)
	for _, list := range []*[]action.Target{&reading.Rivals, &reading.Near, &reading.Activates} {
		*list = head(*list, maxOthers)
		for index := range *list {
			bound(&(*list)[index])
		}
	}
	reading.BeforeCaret, reading.Fields = clip(reading.BeforeCaret, maxBeforeCaret), boundFields(reading.Fields)
	reading.FrontPage = clip(reading.FrontPage, maxURL)
	return reading
}

func bound(t *action.Target) {
	for _, text := range []*string{&t.App, &t.Exe, &t.Class, &t.Window, &t.Role, &t.Name, &t.Description, &t.Text, &t.Unresolved, &t.ID, &t.Autocomplete, &t.Download, &t.Row} {
		*text = clip(*text, maxName)
	}
	t.Context, t.URL, t.PageURL = clip(t.Context, maxContext), clip(t.URL, maxURL), clip(t.PageURL, maxURL)
	t.Hints = boundHints(t.Hints)
	t.Within, t.Buttons = head(t.Within, maxWithin), head(t.Buttons, maxButtons)
	for index := range t.Within {
		t.Within[index].Name = clip(t.Within[index].Name, maxName)
	}
	t.Items = head(t.Items, maxFields)
	for _, texts := range [][]string{t.Buttons, t.Items} {
		for index := range texts {
			texts[index] = clip(texts[index], maxName)
		}
	}
	if t.Form != nil {
		t.Form.Name, t.Form.Fields = clip(t.Form.Name, maxName), boundFields(t.Form.Fields)
	}
}

func boundFields(fields []action.Field) []action.Field {
	fields = head(fields, maxFields)
	for index := range fields {
		field := &fields[index]
		field.Name, field.Value, field.Hints = clip(field.Name, maxName), clip(field.Value, maxFieldValue), boundHints(field.Hints)
	}
	return fields
}

func boundHints(hints []string) (kept []string) {
	const maxHint = 80
	for _, hint := range hints {
		if hint != "" {
			kept = append(kept, clip(hint, maxHint))
		}
	}
	return kept
}
