package helper

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

const (
	// maxFormButtons covers a form that wraps a whole page.
	maxFormButtons = 64
	// maxQuestionNodes bounds the reading of a dialog in a page. Its question comes first.
	maxQuestionNodes = 200
)

// formAround returns the form that holds a node of a page. Named and search forms are landmarks.
func (b *browser) formAround(in *inspection, node *atspi.Node) *atspi.Node {
	for _, holder := range in.Ancestors(node) {
		if holder.Role == "form" || (holder.Role == "landmark" || holder.Role == "section") && in.Attributes(holder)["tag"] == "form" {
			return holder
		}
		if b.isDocument(in, holder) {
			break
		}
	}
	return nil
}

// submitButton returns the button that Return presses in a form.
func (b *browser) submitButton(in *inspection, form *atspi.Node) *atspi.Node {
	return first(b.search(in, form, 1, atspi.IsDefault))
}

func (b *browser) describeForm(in *inspection, node *atspi.Node, target *action.Target) {
	if target.Is(action.Inert) || target.Is(action.FileInput) || node.Role == "link" {
		return
	}
	if node.Is(atspi.IsDefault) {
		target.States = append(target.States, action.Submits) // also from outside its form
	}
	form := b.formAround(in, node)
	if form == nil {
		return
	}
	target.Form = &action.Form{Name: tidy(form.Name)}
	if !b.answers(in, node) || choiceRoles[node.Role] {
		return
	}
	for _, field := range b.search(in, form, maxFields, 0, fieldRoleNumbers...) {
		entry, attributes := in.fieldOf(field), in.Attributes(field)
		entry.Name, entry.Hints = cmp.Or(entry.Name, tidy(attributes["placeholder"]), tidy(attributes["html-input-name"])), hintsOf(attributes)
		target.Form.Fields = append(target.Form.Fields, entry)
	}
	// Only a form's first submit button is marked, so any plain button after it may be another.
	if node.Role == "push button" && !node.Is(atspi.IsDefault) && !node.Is(atspi.HasPopup) && !node.Is(atspi.Expandable) {
		buttons := b.search(in, form, maxFormButtons, 0, buttonRoleNumber)
		tag := in.Attributes(node)["tag"]
		if own := slices.Index(buttons, node); own > 0 && len(having(buttons[:own], atspi.IsDefault)) > 0 && (tag == "button" || tag == "input") {
			target.States = append(target.States, action.Submits)
		}
	}
}

// isFileInput goes by side effects, since neither engine publishes an input's type.
// Chromium adds the chosen file to the name after a colon, and Gecko parts it from the button's label only in the name.
func (b *browser) isFileInput(in *inspection, node *atspi.Node) bool {
	if node.Role != "push button" || node.Name == "" || node.Is(atspi.IsDefault) {
		return false
	}
	attributes := in.Attributes(node)
	if attributes["tag"] != "input" || attributes["src"] != "" {
		return false
	}
	if !b.gecko {
		return strings.Contains(node.Name, ": ") && attributes["name-from"] != "value"
	}
	text := in.Text(node, maxName)
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	return text != "" && !strings.Contains(node.Name, text) && strings.HasSuffix(squeeze(node.Name), squeeze(text))
}

func hintsOf(attributes map[string]string) []string {
	return []string{attributes["placeholder"], attributes["html-input-name"], attributes["id"]}
}

// contentActivates returns what a key would or might press in a page.
func (b *browser) contentActivates(in *inspection, focus *atspi.Node) []*atspi.Node {
	enter, plain := in.key.Name == "Return", in.key.Modifiers&^action.Shift == 0
	field := editable(focus) || fieldRoles[focus.Role]
	var pressed []*atspi.Node
	switch {
	case b.isDocument(in, focus), !enter && (in.key.Char != ' ' || field || focus.Role == "link"):
		return nil
	case !field && (b.interactive(in, focus) || in.Extents(focus).Dy() <= tallestButton && b.visibleText(in, focus) != ""):
		pressed = append(pressed, focus)
		if !enter || !choiceRoles[focus.Role] && focus.Role != "combo box" {
			return pressed
		}
	case !field:
		return nil
	case multiLine(focus) && plain:
		// Return starts a new line, except in a chat box.
		if in.key.Modifiers == 0 && in.Extents(focus).Dy() <= tallestButton {
			return b.buttonsBeside(in, focus)
		}
		return nil
	}
	var buttons []*atspi.Node
	if form := b.formAround(in, focus); form != nil {
		if button := b.submitButton(in, form); button != nil {
			buttons = append(buttons, button)
		}
	}
	if len(buttons) == 0 && field {
		buttons = b.buttonsBeside(in, focus)
	}
	if field && b.searches(in, focus) {
		// The field says more than a magnifying glass with no name does.
		buttons = filter(buttons, func(button *atspi.Node) bool { return tidy(button.Name) != "" })
	}
	return append(pressed, buttons...)
}

// buttonsBeside returns the buttons that follow a field on its line.
func (b *browser) buttonsBeside(in *inspection, field *atspi.Node) []*atspi.Node {
	box := in.Extents(field)
	for _, container := range head(in.Ancestors(field), cardLevels) {
		buttons := b.search(in, container, maxFormButtons, atspi.Showing, buttonRoleNumber)
		in.Measure(buttons...)
		buttons = filter(buttons, func(button *atspi.Node) bool {
			other := in.Extents(button)
			return other.Min.Y < box.Max.Y && other.Max.Y > box.Min.Y && other.Max.X > box.Max.X && other.Min.X-box.Max.X <= besideGap
		})
		if len(buttons) > 0 || b.isDocument(in, container) {
			return buttons
		}
	}
	return nil
}

// dialogAround returns the dialog that holds a node, be it the program's or a page's.
func (b *browser) dialogAround(in *inspection, node *atspi.Node) *atspi.Node {
	for _, holder := range b.lineage(in, node) {
		if dialogRoles[holder.Role] || b.gecko && holder.Role == "panel" && b.isDocument(in, holder) && b.marked(in, holder, "xml-roles", "dialog") {
			return holder
		}
	}
	return in.dialogNode(node)
}

// readDialog is the generic reading, but for text, which Gecko keeps in its container.
func (b *browser) readDialog(in *inspection, holder *atspi.Node) *dialog {
	if box := in.dialogs[holder.Ref]; box != nil {
		return box
	}
	box := &dialog{node: holder}
	var texts []*atspi.Node
	if b.gecko {
		texts = append(texts, holder)
	}
	in.Walk(holder, maxQuestionNodes, func(node *atspi.Node) bool {
		switch role := node.Role; {
		case !node.Is(atspi.Showing):
		case role == "push button":
			box.buttons = append(box.buttons, node)
		case fieldRoles[role], choiceRoles[role], role == "combo box":
			box.fields = append(box.fields, node)
		case editable(node), menuRoles[role]:
		case labelRoles[role] && node.Name != "":
			texts = append(texts, node)
		default:
			if b.gecko {
				texts = append(texts, node)
			}
			return true
		}
		return false
	})
	box.labels = filter(texts, func(node *atspi.Node) bool {
		return labelRoles[node.Role] || strings.Trim(in.Text(node, maxName), embeddedChild+" \n") != ""
	})
	for _, nodes := range [][]*atspi.Node{box.labels, box.buttons, box.fields} {
		in.Measure(nodes...)
		slices.SortStableFunc(nodes, func(a, b *atspi.Node) int {
			one, other := in.Extents(a), in.Extents(b)
			return cmp.Or(cmp.Compare(one.Min.Y, other.Min.Y), cmp.Compare(one.Min.X, other.Min.X))
		})
	}
	in.dialogs[holder.Ref] = box
	return box
}
