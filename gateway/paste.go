package gateway

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
)

// pasting is a paste that has been judged.
type pasting struct {
	// place is where the text lands, as it was before.
	place finding
	// text is nil if it was not read.
	text      *string
	selection action.Selection
}

// judgePaste judges an action that has turned out to paste, by its text and the place where that lands.
func (p *pipeline) judgePaste(first judgement, found finding) judgement {
	if p.pasting = nil; !first.risk.Pastes || first.deed.Kind == action.Drag || first.target.Unresolved != "" {
		return first
	}
	deed, place := first.deed, found
	byControl := deed.Activates || deed.At != nil && deed.Button != action.Middle
	if byControl && (deed.At != nil || found.MenuOpen) {
		place = p.resolve(action.Query{Beneath: true})
	}
	place.Activates = nil
	var worst judgement
	for index, selection := range pastedSelections(deed, place.Target) {
		content := p.readForPaste(selection, place.Target)
		if deed.Pasted = nil; content != nil && !content.Partial {
			deed.Pasted = &content.Text
		}
		judged := p.judgeLanding(deed, place, content)
		if byControl {
			judged = worse(judged, p.judge(deed, first.target))
		}
		if index == 0 {
			worst, p.pasting = judged, &pasting{place: place, text: deed.Pasted, selection: selection}
		}
		worst = worse(worst, judged)
	}
	worst.changes = first.changes
	return worst
}

// pastedSelections lists what the action may paste, likeliest first.
func pastedSelections(deed action.Action, place action.Target) []action.Selection {
	switch {
	case deed.Button == action.Middle:
		return []action.Selection{action.Primary}
	case place.Role != "terminal" || deed.Key != "shift+Insert":
		return []action.Selection{action.Clipboard}
	case place.Is(action.Opaque):
		return []action.Selection{action.Primary}
	}
	return []action.Selection{action.Primary, action.Clipboard} // terminals differ
}

// readForPaste asks the guest only for what bears on the decision, since a large selection is slow to produce.
func (p *pipeline) readForPaste(selection action.Selection, place action.Target) *action.Content {
	switch {
	case p.cutTextIsDue():
		return &action.Content{Text: *p.cutText}
	case place.Is(action.InPage) && !place.Is(action.Secret):
		content := p.resolve(action.Query{Selection: selection, FilesOnly: true}).Content
		if content != nil {
			content.Partial = true
		}
		return content
	case place.Is(action.Editable) && !place.Is(action.AddressBar) && !place.Is(action.Secret) && place.Role != "terminal":
		return &action.Content{Partial: true}
	}
	return p.resolve(action.Query{Selection: selection}).Content
}

func (p *pipeline) judgeLanding(deed action.Action, place finding, content *action.Content) judgement {
	deed.Kind = action.Paste
	if deed.Pasted != nil {
		deed.Length = utf8.RuneCountInString(*deed.Pasted)
	}
	if content != nil && place.Target.Is(action.InPage) {
		place.Target.Files = content.Files
	}
	judged := p.judge(deed, place.Target)
	for _, rival := range place.Rivals {
		judged = worse(judged, p.judge(deed, rival))
	}
	if content == nil && place.Target.Is(action.InPage) {
		return p.judgeUnresolved(judged, "the clipboard cannot be read, and may hold files")
	}
	return judged
}

// withDropped gives a drop what the drag carries.
func (p *pipeline) withDropped(deed action.Action, found finding) (action.Action, finding) {
	target := &found.Target
	if p.config.Blind || target.Unresolved != "" {
		return deed, found
	}
	needsText := target.Role == "terminal" || !target.Is(action.InPage) && deed.From.ID != target.ID
	content := p.resolve(action.Query{Selection: action.Dragged, FilesOnly: !needsText}).Content
	// Some programs go on offering what they dragged last.
	if content != nil && content.App != deed.From.App {
		return deed, found
	}
	// What looked inert has given something to carry, even if its program will not say what.
	if from := *deed.From; from.Role != "title bar" {
		from.States = slices.DeleteFunc(slices.Clone(from.States), func(state action.State) bool { return state == action.Inert })
		deed.From = &from
	}
	if content == nil {
		return deed, found
	}
	target.Files = content.Files
	if len(content.Files) > 0 {
		deed.Pasted = new(strings.Join(content.Files, " "))
	} else if content.Text != "" && !content.Partial {
		deed.Pasted = &content.Text
	}
	return deed, found
}

// followPaste notes the effect of a relayed paste.
func (p *pipeline) followPaste(deed action.Action, pasted pasting) {
	place := pasted.place.Target
	p.pastedAt = time.Now()
	// Ctrl+V is a control character to a terminal, and so is Ctrl+Shift+V to xterm.
	mayNotPaste := place.Role == "terminal" && (deed.Key == "ctrl+v" || place.Is(action.Opaque) && deed.Key != "" && deed.Key != "shift+Insert")
	if pasted.text == nil || mayNotPaste {
		p.noteTerminalInput(pasted.place, string(unknownKey), nil)
		return
	}
	p.noteTerminalInput(pasted.place, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(*pasted.text), nil)
	p.typing.unshown = !p.awaitPasted(pasted)
}

// awaitPasted waits until a relayed paste shows in a field that Return is judged
// by. The program fetches the text later, so it could land after the next reading.
func (p *pipeline) awaitPasted(pasted pasting) (shown bool) {
	if !readsItsText(pasted.place.Target) {
		return true
	}
	words := strings.Fields(*pasted.text)
	if len(words) == 0 {
		return true
	}
	const tailLength = 8
	last := []rune(words[len(words)-1])
	tail, patience := string(last[max(0, len(last)-tailLength):]), addressPatience
	// Lines that a terminal has run are gone, and were judged with the paste.
	mayVanish := pasted.place.Target.Role == "terminal" && strings.Contains(*pasted.text, "\n")
	if mayVanish {
		patience = echoPatience
	}
	for deadline := time.Now().Add(p.stretch(patience)); time.Now().Before(deadline); wait.Sleep(p.ctx, 2*time.Millisecond) {
		found := p.resolve(action.Query{})
		if found.Target.ID != pasted.place.Target.ID && !found.MenuOpen ||
			found.BeforeCaret != pasted.place.BeforeCaret && strings.Contains(found.BeforeCaret, tail) {
			return true
		}
	}
	return mayVanish
}
