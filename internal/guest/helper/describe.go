package helper

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

const (
	// maxLabelNodes bounds the search for the labels inside one control.
	maxLabelNodes = 24
	// cellsTried reaches a row's name past an icon and a check box.
	cellsTried = 3
)

func (in *inspection) describeAll(nodes []*atspi.Node) []action.Target {
	var targets []action.Target
	for _, node := range head(nodes, maxOthers+1) {
		targets = append(targets, in.toolkit.describe(in, node))
	}
	return targets
}

func (generic) describe(in *inspection, node *atspi.Node) action.Target {
	target := in.outline(node)
	if pane := in.filePane(node); pane != nil {
		target.Role, target.Name, target.Within = pane.Role, tidy(pane.Name), nil
	}
	target.Selected = in.selectedAround(node)
	if parent := in.Node(node.Parent); node.Role == "link" && target.Name == "" && parent != nil {
		for _, link := range in.Links(parent, maxOthers) {
			if link.URI == target.URL {
				target.Name = tidy(link.Text)
			}
		}
	}
	if in.query.At != nil && labelRoles[node.Role] {
		if link, found := in.LinkAt(node, in.at()); found {
			target.Role, target.Name, target.URL = "link", tidy(link.Text), link.URI
			target.States = without(target.States, action.Inert)
		}
	}
	if !in.typing(node) {
		in.dialogOf(node).addTo(in, &target)
	} else if in.dialogNode(node) != nil {
		target.States = append(target.States, action.InDialog)
	}
	return target
}

// typing reports whether the query is one of the many in a run of typing, which must be cheap.
func (in *inspection) typing(focus *atspi.Node) bool {
	return in.continuesTyping() && editable(focus)
}

func (in *inspection) continuesTyping() bool {
	return in.query.At == nil && in.query.After != nil && in.query.After.Kind == action.Type && (in.query.Key == "" || in.key.Printable())
}

// outline describes a node and its ancestors, without searching round it.
func (in *inspection) outline(node *atspi.Node) action.Target {
	target := in.facts()
	target.Role, target.Name, target.Description = node.Role, in.nameOf(node), tidy(node.Description)
	target.Bounds, target.ID = rectOf(in.Extents(node)), node.String()
	in.described[target.ID] = node
	target.States = append(target.States, in.statesOf(node)...)
	if target.Name == "" && !target.Is(action.Inert) {
		in.nameByWrapper(node, &target)
	}
	if buttonRoles[node.Role] || node.Role == "link" {
		if text := in.labelsIn(node); text != target.Name {
			target.Text = text
		}
		target.URL = in.URI(node)
	}
	for _, ancestor := range in.Ancestors(node) {
		name := tidy(ancestor.Name)
		if holdsContent(ancestor) || ancestor.Role == "frame" {
			continue
		}
		if ancestor.Role == "combo box" {
			name = in.nameOf(ancestor)
		}
		if name != "" || landmarkRoles[ancestor.Role] {
			target.Within = append(target.Within, action.Ancestor{Role: ancestor.Role, Name: name})
		}
	}
	return target
}

// nameOf returns a control's label: its own, another widget's, or those inside it.
func (in *inspection) nameOf(node *atspi.Node) string {
	name := tidy(node.Name)
	if name != "" && (fieldRoles[node.Role] && node.Role != "password text" && node.Name == in.Text(node, maxName) || in.fieldIn(node) != nil) {
		name = "" // the toolkit gave the content for want of a name
	}
	if name != "" || backgroundRoles[node.Role] || inertRoles[node.Role] || node.Role == "paragraph" {
		return name
	}
	var labels []string
	for _, label := range in.Related(node, atspi.LabelledBy) {
		labels = append(labels, label.Name)
	}
	if name = tidy(strings.Join(labels, " ")); name != "" {
		return name
	}
	if holdsContent(node) {
		return tidy(in.Attributes(node)["placeholder-text"])
	}
	if pressable(node) && node.Role != "page tab" && node.Role != "combo box" && node.Role != "menu" {
		name = in.labelsIn(node)
	}
	if name == "" && node.Role == "table cell" {
		return in.rowName(node)
	}
	return name
}

// isStage reports whether a nameless widget is too large to be a button, and so
// is where an editor or a player shows its picture.
func isStage(target action.Target) bool {
	const width, height = 200, 120
	return target.Name == "" && !target.Is(action.InDialog) && target.Bounds.Width >= width && target.Bounds.Height >= height
}

// nameByWrapper names a control after a container that holds nothing else.
// Tool bars put the tooltip there.
func (in *inspection) nameByWrapper(node *atspi.Node, target *action.Target) {
	const wrappers = 3
	for _, wrapper := range head(in.Ancestors(node), wrappers) {
		if wrapper.ChildCount != 1 || !passiveRoles[wrapper.Role] && wrapper.Role != "tool bar" || wrapper.Is(atspi.Modal) {
			return
		}
		target.Name, target.Description = tidy(wrapper.Name), cmp.Or(target.Description, tidy(wrapper.Description))
		if target.Name != "" {
			return
		}
	}
}

// rowName names an icon or check box in a table after the first text on its row.
func (in *inspection) rowName(cell *atspi.Node) string {
	table := in.Node(cell.Parent)
	if table == nil || !tableRoles[table.Role] || !in.Has(table, "Table") {
		return ""
	}
	row := in.Call(table.Ref, "Table.GetRowAtIndex", int32(in.Call(cell.Ref, "Accessible.GetIndexInParent").Int())).Int()
	for column := range min(cellsTried, in.Property(table.Ref, "Table", "NColumns").Int()) {
		if other := in.Node(in.Call(table.Ref, "Table.GetAccessibleAt", int32(row), int32(column)).Ref()); other != nil && !holdsContent(other) {
			if name := cmp.Or(tidy(other.Name), in.labelsIn(other)); name != "" {
				return name
			}
		}
	}
	return ""
}

// labelsIn joins the labels inside a control.
func (in *inspection) labelsIn(control *atspi.Node) string {
	var labels []string
	in.Walk(control, maxLabelNodes, func(node *atspi.Node) bool {
		if labelRoles[node.Role] && node.Is(atspi.Showing) || node.Role == "table cell" {
			labels = append(labels, node.Name)
		}
		return passiveRoles[node.Role]
	})
	return tidy(strings.Join(slices.Compact(slices.DeleteFunc(labels, func(label string) bool { return label == "" })), " "))
}

func (in *inspection) statesOf(node *atspi.Node) []action.State {
	var states []action.State
	add := func(state action.State, holds bool) {
		if holds {
			states = append(states, state)
		}
	}
	add(action.Editable, editable(node))
	add(action.MultiLine, editable(node) && multiLine(node))
	add(action.Secret, node.Role == "password text")
	add(action.Focused, node.Is(atspi.Focused))
	add(action.Default, node.Is(atspi.IsDefault))
	add(action.Disabled, !node.Is(atspi.Sensitive) && !node.Is(atspi.Enabled))
	add(action.Checked, node.Is(atspi.Checked) || node.Role == "toggle button" && node.Is(atspi.Pressed))
	add(action.Selected, node.Is(atspi.Selected))
	add(action.OpensMenu, node.Is(atspi.HasPopup) || node.Role == "menu" || node.Role == "combo box" ||
		node.Role == "push button menu" || node.Role == "menu item" && node.ChildCount > 0 && in.holdsMenu(node))
	// For a key, the focus is not what fires, so nothing is known to be inert.
	add(action.Inert, in.query.At != nil && in.inert(node))
	return states
}

func (in *inspection) holdsMenu(item *atspi.Node) bool {
	return slices.ContainsFunc(in.Children(item), func(child *atspi.Node) bool { return menuRoles[child.Role] })
}

func without(states []action.State, state action.State) []action.State {
	return slices.DeleteFunc(states, func(other action.State) bool { return other == state })
}

// selectionAround returns the table, list or file pane that holds a
// node or, for a command, the one that last had the focus.
func (in *inspection) selectionAround(node *atspi.Node) *atspi.Node {
	if menuItemRoles[node.Role] || buttonRoles[node.Role] {
		for _, ref := range head(in.bus.Activity(in.app).Focused, 8) {
			if last := in.Node(ref); last != nil && !menuItemRoles[last.Role] && !buttonRoles[last.Role] {
				node = last
				break
			}
		}
	}
	if pane := in.filePane(node); pane != nil {
		return pane
	}
	if rowRoles[node.Role] {
		node = first(filter(head(in.Ancestors(node), 2), func(parent *atspi.Node) bool { return !rowRoles[parent.Role] }))
	}
	return node
}

// selectedAround counts the items that are selected there.
func (in *inspection) selectedAround(node *atspi.Node) int {
	switch node = in.selectionAround(node); {
	case node != nil && node.Role == "directory pane":
		return countSelected(in.fileStatus(node))
	case !node.Is(atspi.Showing):
		return 0
	case tableRoles[node.Role] && in.Has(node, "Table") && in.Property(node.Ref, "Table", "NColumns").Int() <= maxColumns:
		// A spreadsheet has more columns, and would count its million rows one by one.
		return max(0, in.Property(node.Ref, "Table", "NSelectedRows").Int())
	case listRoles[node.Role] && in.Has(node, "Selection"):
		return max(0, in.Property(node.Ref, "Selection", "NSelectedChildren").Int())
	}
	return 0
}
