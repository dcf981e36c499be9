package helper

// Each space of a text is looked at afresh, so this reading sets the pace of typing.

import (
	"slices"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
)

// textInterval is how many readings share one look at the field's text, which here only the log needs.
// At most 32 characters lie between two readings, so maxBeforeCaret still covers them all.
const textInterval = 4

// typedInto is the last reading of a plain field in a run of typing.
type typedInto struct {
	reading action.Reading
	field   atspi.Node
	window  x11.Window
	changes uint64
	reuses  int
}

// stillTyping reuses the last reading if no window has changed, and the field says that it has the focus and is what it was.
// It follows settle, which has entered the window that has the keys.
func (in *inspection) stillTyping() (action.Reading, bool) {
	last := in.helper.typedInto.Swap(nil)
	if last == nil || !in.continuesTyping() || in.query.Key == "" || len(in.popups) > 0 || len(in.apps) == 0 ||
		last.changes != in.helper.display.Changes() || last.window.ID != in.window.ID || last.window.Title != in.window.Title {
		return action.Reading{}, false
	}
	field := in.Node(last.field.Ref)
	if !field.Is(atspi.Focused) || field.States != last.field.States || field.Role != last.field.Role || field.Name != last.field.Name {
		return action.Reading{}, false
	}
	if last.reuses++; last.reuses%textInterval == 0 && !last.reading.Target.Is(action.Secret) {
		last.reading.BeforeCaret = in.BeforeCaret(field, maxBeforeCaret)
	}
	reading := last.reading
	in.helper.typedInto.Store(last)
	reading.Target.Within, reading.Target.Hints = slices.Clone(reading.Target.Within), slices.Clone(reading.Target.Hints) // bounded writes to them
	return reading, true
}

// noteTyping keeps a reading for stillTyping. In other toolkits, and in dialogs, more than the field matters.
func (in *inspection) noteTyping(reading action.Reading, changes uint64) {
	field, target := in.described[reading.Target.ID], reading.Target
	switch in.toolkit.(type) {
	case gtk3, qt:
		if field != nil && in.typing(field) && in.query.Key != "" && fieldRoles[field.Role] && in.err() == nil && len(in.popups) == 0 &&
			len(reading.Activates)+len(reading.Rivals) == 0 && !target.Is(action.InDialog) && !target.Is(action.InPage) && target.Unresolved == "" {
			in.helper.typedInto.Store(&typedInto{reading: reading, field: *field, window: in.window, changes: changes})
		}
	}
}
