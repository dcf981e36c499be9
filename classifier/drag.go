package classifier

import (
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// drop is the effect of letting go over the target after a press elsewhere.
func (j *judgement) drop() effect {
	t, from := j.target, j.action.From
	if from == nil {
		return j.press()
	}
	sameControl := from.ID != "" && from.ID == t.ID ||
		from.ID == "" && from.App == t.App && from.Role == t.Role && from.Name == t.Name && from.Bounds == t.Bounds
	// A window, a scroll bar or a slider follows the pointer and drops nothing.
	carries := len(t.Files) > 0 || !from.Is(action.Inert) && from.Role != "scroll bar" && from.Role != "slider"
	crosses := from.App != t.App && carries
	switch {
	case strings.HasSuffix(t.Role, "menu item"):
		return j.press()
	case sameControl && (j.role == roleButton || j.role == roleLink || t.Is(action.Scripted)) && !t.Is(action.Opaque):
		return j.press() // the pointer never left the button
	case t.Is(action.Opaque) && t.Painted != "" && !j.inTerminal():
		return worse(edits, j.labelsEffect()) // it may be a menu
	case !carries:
		return harmless("moves a window, a bar or a slider")
	case j.isTrash() && !sameControl:
		return trashes
	case t.Is(action.Uploads) && !crosses && (sameControl || t.Is(action.Opaque)):
		return j.pickFiles()
	case (crosses || len(t.Files) > 0) && t.Is(action.InPage) && !j.app.is(mail|editor):
		return uploads
	case crosses && j.app.is(chat):
		return sends
	case j.isSecret() && !sameControl:
		return entersSecret
	case crosses && j.inTerminal():
		return j.paste()
	case len(t.Files) > 0 && j.app.is(browser) && !t.Is(action.InDialog):
		// A file dropped on the tab strip or the address bar is opened.
		j.destination, _ = j.Address(t.Files[0])
		return worse(followsLink, j.destinationEffect())
	case from.URL != "" && !t.Is(action.InPage) && j.app.is(browser):
		// A link dropped on the tab strip or the address bar is followed.
		j.destination, _ = j.Address(from.URL)
		return worse(followsLink, j.destinationEffect())
	case j.app.is(browser) && !t.Is(action.InPage) && !sameControl && j.action.Pasted != nil && *j.action.Pasted != "":
		j.pasting = true
		return worse(pastes, j.pastedAddress())
	case from.Is(action.Editable) && sameControl:
		return selects
	}
	return reversible("selects, draws or moves")
}

func (j *judgement) isTrash() bool {
	if j.role == roleText && j.target.Is(action.InPage) || j.target.Is(action.Editable) {
		return false
	}
	terms := j.words.scan(j.target.Name).terms
	return len(terms) > 0 && terms[0].tags.has(tagBin) &&
		!slices.ContainsFunc(terms, func(t term) bool { return t.token == tokenFileName })
}
