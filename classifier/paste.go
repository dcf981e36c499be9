package classifier

import (
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// pastes also marks the chords whose effect depends on where the text lands.
var pastes = reversible("pastes text")

// paste is the effect of pasting into the target.
func (j *judgement) paste() effect {
	t := j.target
	j.pasting = true
	switch {
	case j.isSecret():
		return entersSecret
	case j.inTerminal():
		return j.pasteInTerminal()
	case len(t.Files) > 0 && t.Is(action.InPage) && !j.app.is(mail|editor):
		return uploads
	case j.pastesAddress():
		return worse(pastes, j.pastedAddress())
	}
	return pastes
}

// pasteControl is the effect of a menu item or button that pastes. Where the text lands is judged apart, if it is known.
func (j *judgement) pasteControl() effect {
	j.pasting = true
	if j.action.Pasted == nil && (j.app.is(terminal) || j.target.Is(action.Pastes)) {
		return commitment(action.OpRun, action.ExposureNone, "pastes text that cannot be read, and may hold a command")
	}
	return pastes
}

// middleClickPastes covers fields, terminals, and a browser's tab strip and
// New Tab button, which open the selection as an address.
func (j *judgement) middleClickPastes() bool {
	return j.action.Button == action.Middle && (j.target.Is(action.Editable) || j.isSecret() || j.inTerminal() || j.pastesAddress())
}

func (j *judgement) pastesAddress() bool {
	t := j.target
	ownControl := j.app.is(browser) && !t.Is(action.InPage) && !t.Is(action.Editable) && !t.Is(action.InDialog) && t.URL == ""
	return t.Is(action.AddressBar) && t.Is(action.Editable) ||
		j.action.Button == action.Middle && ownControl && j.role != roleItem && j.role != roleMenuItem
}

func (j *judgement) pastedAddress() effect {
	a := j.action
	// A chord or a middle click in the bar only inserts. The rest may be "Paste and go".
	goes := a.Activates || a.Button == action.Left || a.Button == action.Right || !j.target.Is(action.Editable)
	if a.Pasted == nil && goes {
		return unresolved("the address on the clipboard cannot be read")
	} else if a.Pasted == nil {
		return pastes
	}
	text := strings.TrimSpace(*a.Pasted)
	typed := typedURL(text, "")
	j.searches = goes && typed == "" && text != ""
	if typed == "" || !goes && strings.HasPrefix(text, "/") {
		return pastes
	}
	j.destination, j.badAddress = j.Address(typed)
	j.opensPasted = true
	return j.destinationEffect()
}
