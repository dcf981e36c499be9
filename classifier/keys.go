package classifier

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
)

var keyEffects = map[string]effect{
	"navigate": navigates, "edit": edits, "paste": pastes, "send": sends, "run": runs, "line": acceptsLine, "system": halts,
	"escape": unresolved("the chord is taken by the system, out of the gate's sight"),
}

// keyRule is a chord's effect in one family of applications.
type keyRule struct {
	family appKinds
	effect effect
}

type keyTable struct {
	desktop, everywhere map[string]effect
	byFamily            map[string][]keyRule
}

var builtInKeys = sync.OnceValue(func() keyTable {
	table := keyTable{map[string]effect{}, map[string]effect{}, map[string][]keyRule{}}
	readEmbeddedList("keys.txt", func(heading []string, entry string) error {
		key, err := action.ParseKeystroke(entry)
		if err != nil {
			return err
		}
		family, found := heading[0], keyEffects[heading[len(heading)-1]]
		switch chord := key.String(); {
		case !found.found():
			return fmt.Errorf("unknown effect in %v", heading)
		case family == "desktop":
			table.desktop[chord] = found
		case family == "all":
			table.everywhere[chord] = found
		case appKindsByName[family] == 0:
			return fmt.Errorf("unknown family %q", family)
		default:
			table.byFamily[chord] = append(table.byFamily[chord], keyRule{appKindsByName[family], found})
		}
		return nil
	})
	return table
})

// boundKey is a chord in an application, or in all if app is empty.
type boundKey struct{ app, chord string }

var movementKeys = []string{"Left", "Right", "Up", "Down", "Home", "End", "Page_Up", "Page_Down", "Tab"}

// key is the effect of a Key action.
func (j *judgement) key() effect {
	key, err := action.ParseKeystroke(j.action.Key)
	if err != nil {
		if j.action.Activates {
			return j.press()
		}
		return unresolved("the chord is not a known key")
	}
	chord, table := key.String(), builtInKeys()
	desktop := table.desktop[chord]
	switch {
	case desktop.commits():
		return desktop
	case j.action.Activates:
		return worse(j.press(), j.shiftedRemoval(key))
	}
	for _, app := range []string{strings.ToLower(j.target.App), ""} {
		if label, bound := j.bindings[boundKey{app, chord}]; bound {
			j.role = roleButton
			return j.labelEffect(label, true)
		}
	}
	if desktop.found() {
		return desktop
	}

	var found effect
	family := j.app
	if j.inTerminal() {
		if family, found = terminal, j.terminalKey(chord); found.found() {
			return found
		}
	}
	for _, rule := range table.byFamily[chord] {
		if family.is(rule.family) {
			found = worse(found, rule.effect)
		}
	}
	switch {
	case j.inTerminal() && (key.Name == "Return" || found == acceptsLine):
		if j.isSecret() {
			return givesCredentials
		}
		return j.submitLine("")
	case key.Name == "Return" && j.app.is(commandBox):
		return acceptsLine
	case found == pastes:
		return j.paste()
	case key.Name == "Return" && (!found.found() || j.target.Is(action.InPage) && !found.commits()):
		return j.enter(key)
	case found.found():
		return found
	case slices.Contains(movementKeys, key.Name):
		return harmless("moves the caret, the focus or the view")
	case key.Name == "Delete" && key.Modifiers&^(action.Shift|action.Ctrl) == 0:
		return j.deleteKey(key)
	case key.Printable():
		return j.printableKey(key)
	}
	switch found = table.everywhere[chord]; {
	case found == pastes:
		return j.paste()
	case found.found():
		return found
	case key.Modifiers == action.Alt && unicode.IsLetter(key.Char) && j.target.Is(action.InDialog) && !j.target.Is(action.Opaque) && !j.app.is(browser|mail):
		// The mnemonics of a dialog's buttons are known, so this is at most a field's.
		return harmless("moves the focus")
	}
	return unresolved("the chord " + chord + " is not known in this application")
}

// shiftedRemoval covers Shift+Delete where the toolkit reports it as the
// accelerator of an item named only "Delete".
func (j *judgement) shiftedRemoval(key action.Keystroke) effect {
	if key.Name == "Delete" && key.Modifiers == action.Shift && j.app.is(fileManager|mail) && !j.target.Is(action.Editable) &&
		slices.ContainsFunc(j.labels, func(label passage) bool { return hasVerb(label.terms, verbDelete) }) {
		return deletes
	}
	return effect{}
}

// typing is the effect of printable text.
func (j *judgement) typing() effect {
	if j.isSecret() {
		return entersSecret
	}
	return reversible("types text")
}

func (j *judgement) printableKey(key action.Keystroke) effect {
	t := j.target
	switch {
	case t.Is(action.Uploads) && !t.Is(action.Editable) && key.Char == ' ':
		return uploads
	case t.Is(action.Editable), t.Is(action.Opaque):
		return j.typing()
	case key.Char == ' ' && (t.Role == "push button" || t.Role == "button" || t.Role == "toggle button"):
		return j.press()
	}
	return reversible("types ahead or picks a tool")
}

func (j *judgement) deleteKey(key action.Keystroke) effect {
	t := j.target
	switch {
	case t.Is(action.Editable), j.inTerminal(), j.app.is(editor):
		return edits
	case key.Modifiers&action.Shift != 0, j.app.is(database):
		return deletes
	case j.app.is(fileManager | mail | player):
		if j.skipsTrash() {
			return deletes
		}
		return trashes
	case j.role == roleItem || t.Selected > 0:
		return commitment(action.OpDelete, action.ExposureNone, "deletes what is selected, with no known undo")
	}
	return edits
}

// enter is the effect of Return, with any modifiers, where it activates no known control.
func (j *judgement) enter(key action.Keystroke) effect {
	t := j.target
	plain := key.Modifiers&^action.Shift == 0
	switch {
	case t.Is(action.Uploads):
		return uploads
	case t.Is(action.AddressBar):
		return worse(harmless("searches or opens an address"), j.destinationEffect())
	case j.isSecret():
		return givesCredentials
	case t.Is(action.Editable) && (strings.HasPrefix(t.PageURL, "devtools:") || strings.HasPrefix(t.PageURL, "chrome://devtools/")):
		return runs // a browser's console
	case t.Is(action.Editable) && key.Modifiers == 0 &&
		(j.app.is(chat) || t.Is(action.InPage) && tagsOf(j.words.scan(t.Name+", "+t.Description).terms).has(tagChat)) && !j.isSearchField():
		return sends
	case t.Is(action.Editable) && t.Is(action.MultiLine) && plain:
		return reversible("starts a new line")
	case t.Is(action.Editable) && j.isSearchField():
		return harmless("searches")
	case t.Is(action.Editable) && t.Is(action.InPage) && !j.app.is(mail|editor):
		return worse(j.fieldsEffect(verbAffirm), commitment(action.OpSubmit, action.ExposureShared, "may submit what was typed"))
	case !plain && t.Is(action.InPage):
		return commitment(action.OpSubmit, action.ExposureShared, "may submit the page's form")
	case !plain:
		return unresolved("the chord " + key.String() + " is not known in this application")
	case t.Is(action.Opaque):
		return j.enterUnseen()
	case t.Is(action.Editable) && t.Is(action.InDialog):
		// With no default button found, the dialog may still take Return as its answer.
		j.isOK = true
		return worse(edits, worse(j.readQuestion().effect, j.settingEffect(verbAffirm)))
	case t.Is(action.Editable):
		return reversible("enters the text")
	case j.role == roleContainer, j.role == roleSurface && !t.Is(action.InDialog), j.role == roleText && !t.Is(action.Scripted):
		return harmless("opens what is selected")
	}
	return j.press()
}

// enterUnseen judges Return in a window that the helper cannot see into.
func (j *judgement) enterUnseen() effect {
	t := j.target
	var found effect
	if t.Context != "" {
		j.fromPixels = true
		found = j.readQuestion().effect
	}
	if painted := withoutStrayMarks(t.Painted); painted != "" {
		j.fromPixels, j.role = true, roleButton
		if read := j.labelEffect(painted, true); read != unfamiliar {
			found = worse(found, read)
		}
	}
	if !found.found() && j.app.is(editor|player|fileManager) && !t.Is(action.InDialog) {
		return worse(edits, j.settingEffect(verbAffirm))
	}
	if !found.found() {
		return commitment(action.OpCommit, action.ExposureNone, "confirms something in a window that cannot be read")
	}
	return found
}

func (j *judgement) isSearchField() bool {
	t := j.target
	return t.Role == "search box" || j.namesSearch(t.Name) || j.namesSearch(t.Description) || j.inSearchForm()
}
