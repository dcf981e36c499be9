package helper

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

const (
	// besideLevels is how many containers up a field's button is looked for.
	besideLevels = 3
	// besideGap is the widest gap between a field and its button: room for a few small buttons.
	besideGap = 160
)

// editingKeys belong to a text field, alone or with Shift.
var editingKeys = setOf("Left", "Right", "Up", "Down", "Home", "End", "Page_Up", "Page_Down", "BackSpace", "Tab")

func (generic) activates(in *inspection, focus *atspi.Node) []*atspi.Node {
	key := in.key
	plain := key.Modifiers&^action.Shift == 0
	switch {
	case key.Char == 0 && key.Name == "", plain && key.Name == "Tab":
		return nil
	case editable(focus) && (key.Printable() || plain && (editingKeys[key.Name] || key.Name == "Return" && multiLine(focus))):
		return nil
	}
	var pressed []*atspi.Node
	switch {
	case key.Name == "Return":
		pressed = in.returnPresses(focus)
	case key.Char == ' ' && pressable(focus):
		pressed = []*atspi.Node{focus}
	case key.Char == ' ' && focus == in.top && !in.top.Is(atspi.Active):
		pressed = in.dialogOf(focus).pressables()
	}
	if plain && (key.Name == "Return" || key.Char == ' ') && len(pressed) > 0 {
		return pressed
	}
	for _, node := range in.boundTo(key, focus) {
		if !slices.Contains(pressed, node) {
			pressed = append(pressed, node)
		}
	}
	return pressed
}

// returnPresses returns what Return, with any modifiers, would or might press.
func (in *inspection) returnPresses(focus *atspi.Node) []*atspi.Node {
	box := in.dialogOf(focus)
	if focus == in.top && !in.top.Is(atspi.Active) && box != nil {
		return box.pressables() // until it is active, a dialog does not tell where its focus is
	}
	var pressed []*atspi.Node
	if pressable(focus) && !editable(focus) {
		pressed = append(pressed, focus)
	} else if focus.Role == "label" {
		pressed = having(in.Children(focus), atspi.Focused) // its current link
	}
	switch {
	case in.top == nil && len(pressed) > 0: // a popup keeps the key from the dialog beneath
		return pressed
	case box != nil:
		// A focused button that declines to be the default passes Return on.
		return append(pressed, filter(having(box.buttons, atspi.IsDefault), func(b *atspi.Node) bool { return b != focus })...)
	case len(pressed) > 0 && !choiceRoles[focus.Role], editable(focus) && !fieldRoles[focus.Role]:
		return pressed
	}
	if defaults := in.defaultButtons(); len(defaults) > 0 || !fieldRoles[focus.Role] {
		return append(pressed, defaults...)
	}
	return in.buttonsBeside(focus)
}

// defaultButtons returns the default button of a window that is not a dialog.
func (in *inspection) defaultButtons() []*atspi.Node {
	var refs []atspi.Ref
	for _, bound := range in.bindings() {
		if bound.role == "push button" {
			refs = append(refs, bound.ref)
		}
	}
	return having(in.Nodes(refs), atspi.IsDefault|atspi.Showing)
}

// buttonsBeside returns the buttons that follow a field on its line: a chat
// box's Send, and any that stand between the two.
func (in *inspection) buttonsBeside(field *atspi.Node) []*atspi.Node {
	box := in.Extents(field)
	for _, container := range head(in.Ancestors(field), besideLevels) {
		var buttons []*atspi.Node
		in.Walk(container, maxCompared, func(node *atspi.Node) bool {
			if node.Role == "push button" && node.Is(atspi.Showing) {
				buttons = append(buttons, node)
			}
			return node.Is(atspi.Showing) && passiveRoles[node.Role]
		})
		in.Measure(buttons...)
		buttons = filter(buttons, func(button *atspi.Node) bool {
			other := in.Extents(button)
			gap := other.Min.X - box.Max.X
			return other.Min.Y < box.Max.Y && other.Max.Y > box.Min.Y && other.Max.X > box.Max.X && gap <= besideGap
		})
		if len(buttons) > 0 {
			return buttons
		}
	}
	return nil
}

// boundTo returns the controls of the window that have the key as their accelerator or mnemonic.
func (in *inspection) boundTo(key action.Keystroke, focus *atspi.Node) []*atspi.Node {
	// Qt and LibreOffice take a dialog's mnemonics without Alt when no field has the focus.
	bare := !exactMnemonics(in.toolkit) && key.Printable() && in.dialogOf(focus) != nil
	var accelerated, underlined, either []atspi.Ref
	for _, bound := range in.bindings() {
		accelerates := slices.Contains(bound.accelerators, key)
		if (bare || key.Modifiers&^action.Shift == action.Alt) && bound.underlines(key.Char) {
			underlined = append(underlined, bound.ref)
			if accelerates {
				either = append(either, bound.ref)
			}
		} else if accelerates {
			accelerated = append(accelerated, bound.ref)
		}
	}
	// Qt writes "Alt+S" for a mnemonic and an accelerator alike. In a closed
	// menu it is taken for an accelerator unless something in sight claims it.
	visible := showing(in.Nodes(underlined))
	if len(visible) == 0 {
		visible = in.Nodes(either)
	}
	return append(in.Nodes(accelerated), visible...)
}

// menuActivates returns the items of an open menu that the key would or might press.
func (in *inspection) menuActivates(items []*atspi.Node, selected *atspi.Node) []*atspi.Node {
	key := in.key
	if key.Name == "Return" || key.Char == ' ' {
		if selected == nil {
			return nil
		}
		return []*atspi.Node{selected}
	}
	if key.Char == 0 && (key.Name == "" || editingKeys[key.Name] || key.Name == "Escape") {
		return nil
	}
	items = filter(items, func(item *atspi.Node) bool { return menuItemRoles[item.Role] })
	if _, untold := in.toolkit.(gtk4); untold && key.Char != 0 && key.Modifiers&action.Ctrl == 0 {
		return in.mayUnderline(items)
	}
	var pressed, initials []*atspi.Node
	for index, text := range in.KeyBindings(items) {
		item := items[index]
		bound := parseBinding(item, text)
		switch {
		case slices.Contains(bound.accelerators, key), key.Modifiers&action.Ctrl == 0 && bound.underlines(key.Char):
			pressed = append(pressed, item)
		case bound.mnemonic == 0 && key.Printable() && strings.HasPrefix(strings.ToLower(item.Name), string(unicode.ToLower(key.Char))):
			initials = append(initials, item)
		}
	}
	if len(pressed) == 0 && !exactMnemonics(in.toolkit) {
		return head(initials, maxOthers)
	}
	return pressed
}
