package audit

import (
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// withoutTypedText removes typing itself, and the places where it is read back:
// form fields, command lines and the address bar.
func withoutTypedText(record action.Record) action.Record {
	record.Text = ""
	if record.Kind == action.Egress {
		record.Target.URL, _, _ = strings.Cut(record.Target.URL, "?")
		record.Risk.Destination = nil
	}
	if record.Target.Terminal != nil || record.Target.Is(action.AddressBar) {
		// Reasons quote file names and hosts from the line.
		if record.Reason != "" && record.Layer != "gate" {
			record.Reason = string(record.Risk.Operation) + "; typed text is left out"
		}
		record.Risk.Reason, record.Risk.Destination, record.Risk.Command = "", nil, nil
	}
	record.Target = emptied(record.Target)
	if record.From != nil {
		record.From = new(emptied(*record.From))
	}
	return record
}

func emptied(target action.Target) action.Target {
	if target.Is(action.AddressBar) {
		if target.URL = ""; !target.Is(action.Editable) {
			target.Name, target.Text = "", "" // a suggestion repeats the text
		}
	}
	if target.Terminal != nil {
		target.Terminal = new(*target.Terminal)
		target.Terminal.Line = nil
	}
	if target.Form != nil {
		target.Form = new(*target.Form)
		target.Form.Fields = slices.Clone(target.Form.Fields)
		for index := range target.Form.Fields {
			target.Form.Fields[index].Value = ""
		}
	}
	return target
}
