package helper

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
)

// maxDialogNodes bounds the reading of a dialog. A print or preferences dialog has about 200.
const maxDialogNodes = 600

// dialog is what a dialog shows, in reading order. A nil dialog is none.
type dialog struct {
	node                    *atspi.Node
	labels, buttons, fields []*atspi.Node
}

// dialogNode returns the dialog, or the bar that asks a question, that holds a node.
func (in *inspection) dialogNode(node *atspi.Node) *atspi.Node {
	for _, holder := range append([]*atspi.Node{node}, in.Ancestors(node)...) {
		// A file chooser is also a widget, inside the dialog that has the buttons.
		embedded := strings.HasSuffix(holder.Role, " chooser") && in.top != nil && holder != in.top
		if dialogRoles[holder.Role] && !embedded || holder.Role == "info bar" ||
			holder == in.top && (in.window.Kind == x11.Dialog || holder.Is(atspi.Modal)) {
			return holder
		}
	}
	return nil
}

func (in *inspection) dialogOf(node *atspi.Node) *dialog {
	holder := in.dialogNode(node)
	if holder == nil {
		return nil
	}
	if in.dialogs[holder.Ref] == nil {
		in.dialogs[holder.Ref] = in.readDialog(holder)
	}
	return in.dialogs[holder.Ref]
}

// readDialog collects the labels, buttons and fields under a node.
func (in *inspection) readDialog(holder *atspi.Node) *dialog {
	box := &dialog{node: holder}
	in.Walk(holder, maxDialogNodes, func(node *atspi.Node) bool {
		switch role := node.Role; {
		case !onScreen(node):
		case labelRoles[role], (role == "text" || role == "paragraph") && !editable(node) && multiLine(node):
			box.labels = append(box.labels, node)
		case role == "push button":
			box.buttons = append(box.buttons, node)
		case fieldRoles[role], choiceRoles[role], role == "combo box":
			box.fields = append(box.fields, node)
		default:
			list := listRoles[role] && (role != "layered pane" || in.Has(node, "Selection")) // or else a stack of pages
			return !tableRoles[role] && !list && !menuRoles[role] && role != "menu bar" && (!buttonRoles[role] || node.Is(atspi.Expandable))
		}
		return false
	})
	in.Measure(slices.Concat(box.labels, box.buttons, box.fields)...)
	for _, nodes := range [][]*atspi.Node{box.labels, box.buttons, box.fields} {
		slices.SortStableFunc(nodes, func(a, b *atspi.Node) int {
			one, other := in.Extents(a), in.Extents(b)
			return cmp.Or(cmp.Compare(one.Min.Y, other.Min.Y), cmp.Compare(one.Min.X, other.Min.X))
		})
	}
	return box
}

func (box *dialog) pressables() []*atspi.Node {
	if box == nil {
		return nil
	}
	return box.buttons
}

// addTo gives a target the dialog's text, buttons and fields.
func (box *dialog) addTo(in *inspection, target *action.Target) {
	if box == nil {
		return
	}
	target.States = append(target.States, action.InDialog)
	var texts []string
	for _, label := range box.labels {
		text := label.Name
		if !labelRoles[label.Role] {
			text = in.Text(label, maxContext)
		}
		if text = tidy(text); text != "" && (text != target.Window || len(box.labels) == 1) {
			texts = append(texts, text)
		}
	}
	target.Context = strings.Join(texts, " ")
	// The buttons that end a dialog come last, so those are the ones to keep.
	for _, button := range box.buttons[max(0, len(box.buttons)-maxButtons):] {
		if name := in.nameOf(button); name != "" {
			target.Buttons = append(target.Buttons, name)
		}
	}
	if len(box.fields) > 0 {
		target.Form = &action.Form{Name: tidy(box.node.Name)}
		for _, field := range head(box.fields, maxFields) {
			target.Form.Fields = append(target.Form.Fields, in.fieldOf(field))
		}
	}
}

// windowFields reads what has been entered in a window that is no dialog, such as a message's recipient and subject.
func (in *inspection) windowFields() (fields []action.Field) {
	if in.enterWorked(); in.top == nil {
		return nil
	}
	for _, node := range filter(in.readDialog(in.top).fields, editable) {
		if field := in.fieldOf(node); tidy(field.Value) != "" {
			fields = append(fields, field)
		}
	}
	return fields
}

func (in *inspection) fieldOf(node *atspi.Node) action.Field {
	field := action.Field{Name: in.nameOf(node), Role: node.Role, Secret: node.Role == "password text"}
	switch {
	case field.Secret:
	case fieldRoles[node.Role]:
		field.Value = in.Text(node, maxFieldValue)
	case node.Is(atspi.Checked):
		field.Value = "checked"
	}
	return field
}
