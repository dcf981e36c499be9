package helper

// "Delete" does not say what it deletes. That is written in its row, or is whatever has been selected or ticked.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

const (
	// tallestRow tells a row from a table that lays out a whole page.
	tallestRow = 240
	// rowLevels is how far above a control its row may be.
	rowLevels          = 6
	maxListRows        = 100
	checkBoxRoleNumber = 7
)

// surroundings answers Query.Fields.
func (in *inspection) surroundings() action.Reading {
	var reading action.Reading
	if in.query.At != nil {
		in.readPoint(&reading)
	} else {
		in.readFocus(&reading)
	}
	subject, control := action.Target{Row: reading.Target.Row, Items: reading.Target.Items}, in.described[reading.Target.ID]
	if control != nil && (buttonRoles[control.Role] || control.Role == "link") {
		subject.Row = in.rowText(control, reading.Target.Name)
	}
	if control != nil && subject.Row == "" && reading.Target.Selected > 0 {
		subject.Items = in.selectedNames(in.selectionAround(control), reading.Target.Selected)
	}
	fields := in.windowFields()
	if control != nil && subject.Row == "" && len(subject.Items) == 0 && in.top != nil {
		subject.Items = in.tickedNames()
	}
	return action.Reading{Target: subject, Fields: fields}
}

func (in *inspection) rowAround(node *atspi.Node) *atspi.Node {
	row := first(filter(head(in.Ancestors(node), rowLevels), func(holder *atspi.Node) bool { return holder.Role == "list item" || holder.Role == "table row" }))
	if row == nil || in.Extents(row).Dy() > tallestRow {
		return nil
	}
	return row
}

// rowText leaves out the control's own label.
func (in *inspection) rowText(control *atspi.Node, label string) string {
	row := in.rowAround(control)
	if row == nil {
		return ""
	}
	if b, isBrowser := in.toolkit.(*browser); isBrowser {
		return tidy(strings.Replace(b.visibleText(in, row), label, "", 1))
	}
	var names []string
	in.Walk(row, maxLabelNodes, func(node *atspi.Node) bool {
		if node.Role != "push button" && !editable(node) {
			names = append(names, node.Name)
		}
		return node.Name == "" && node.Role != "push button"
	})
	return tidy(strings.Join(names, " "))
}

func (in *inspection) selectedNames(holder *atspi.Node, count int) (names []string) {
	if holder == nil {
		return nil
	}
	if holder.Role == "directory pane" {
		if status := in.fileStatus(holder); quotedName.MatchString(status) {
			name, _, _ := strings.Cut(status, " | ")
			return []string{tidy(name)}
		}
		return nil
	}
	// A table lists each cell of each selected row.
	stride := max(1, in.Property(holder.Ref, "Selection", "NSelectedChildren").Int()/count)
	for index := range min(count, maxFields) {
		if item := in.Node(in.Call(holder.Ref, "Selection.GetSelectedChild", int32(index*stride)).Ref()); item != nil {
			names = append(names, in.nameOf(item))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// tickedNames leaves out boxes that are in no row, which are settings.
func (in *inspection) tickedNames() (names []string) {
	var boxes []*atspi.Node
	if b, isBrowser := in.toolkit.(*browser); isBrowser {
		if _, page := b.frontPage(in); page != nil {
			boxes = b.search(in, page, maxFields, atspi.Checked, checkBoxRoleNumber)
		}
	} else {
		boxes = in.tickedIn(in.top)
	}
	for _, box := range head(boxes, maxFields) {
		if in.rowAround(box) != nil {
			names = append(names, cmp.Or(in.rowText(box, ""), in.nameOf(box)))
		}
	}
	return names
}

func (in *inspection) tickedIn(root *atspi.Node) (boxes []*atspi.Node) {
	in.Walk(root, maxDialogNodes, func(node *atspi.Node) bool {
		if node.Role == "check box" && node.Is(atspi.Checked) {
			boxes = append(boxes, node)
		}
		// GTK's list box has a widget for each row, though it claims to make them on demand.
		if node.Role == "list box" && !node.Listable() && root == in.top {
			for index := range min(node.ChildCount, maxListRows) {
				if row := in.Node(in.Call(node.Ref, "Accessible.GetChildAtIndex", int32(index)).Ref()); row != nil {
					boxes = append(boxes, in.tickedIn(row)...)
				}
			}
		}
		return onScreen(node) && !tableRoles[node.Role] && !menuRoles[node.Role] && node.Role != "menu bar" && !buttonRoles[node.Role]
	})
	return boxes
}
