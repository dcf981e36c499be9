package helper

import (
	"cmp"
	"image"
	"slices"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

// maxCells tells a list from a spreadsheet, which freezes if asked to enumerate a selection.
const maxCells = 1 << 22

// focusWait is how long a new dialog, or a newly focused window, is given to learn that it has the focus.
const focusWait = 400 * time.Millisecond

func (in *inspection) readFocus(reading *action.Reading) {
	var suggestions []action.Target
	if in.query.Beneath && len(in.popups) > 0 {
		if focus := in.focusBeneath(); focus != nil {
			in.readFocusAt(reading, focus)
			return
		}
	} else if len(in.popups) > 0 && !in.completesInPicker() {
		var done bool
		if suggestions, done = in.readPopupFocus(reading); done {
			return
		}
	}
	if in.focusInPage(reading) {
		return
	}
	focus := in.findFocus()
	if focus == nil {
		reading.Target = in.opaque()
		if in.window.ID == 0 {
			reading.Target = in.whole("desktop frame", image.Rectangle{}, action.Inert)
		}
		return
	}
	in.readFocusAt(reading, focus)
	reading.Activates = append(suggestions, reading.Activates...)
}

// focusBeneath returns the control that had the focus before a menu took the keys.
func (in *inspection) focusBeneath() *atspi.Node {
	if !in.enterFocus() {
		return nil
	}
	for _, ref := range in.bus.Activity(in.app).Focused {
		node := in.NodeWithAncestors(ref)
		if node.Is(atspi.Showing) && node != in.top && !menuItemRoles[node.Role] && !menuRoles[node.Role] && node.Role != "menu bar" && in.inTop(node) {
			return node
		}
	}
	return nil
}

// findFocus returns the node that keys would go to, or nil if its window has none.
func (in *inspection) findFocus() *atspi.Node {
	for start := time.Now(); in.enterFocus(); in.restart() {
		if focus := in.toolkit.focus(in); focus != nil {
			return focus
		}
		// No widget has the focus while a window has yet to learn that it is
		// active, as after a grab, nor in a search that the focus overtook.
		moving := !in.top.Is(atspi.Active) && len(in.popups) == 0 || time.Since(in.bus.Activity(in.app).FocusMoved) < time.Since(start)+frameQuiet
		if in.ping(); !moving || time.Since(start) > in.stretch(focusWait) || !in.sleep(2*pollStep) {
			return in.top
		}
	}
	return nil
}

func (in *inspection) readFocusAt(reading *action.Reading, focus *atspi.Node) {
	reading.Target = in.toolkit.describe(in, focus)
	if editable(focus) && !reading.Target.Is(action.Secret) {
		reading.BeforeCaret = in.BeforeCaret(focus, maxBeforeCaret)
	}
	if in.query.Key != "" {
		reading.Activates = in.describeAll(in.toolkit.activates(in, focus))
	}
}

// focus tries the nodes that last reported the focus, and else searches the window.
func (generic) focus(in *inspection) *atspi.Node {
	for _, ref := range head(in.bus.Activity(in.app).Focused, 4) {
		if node := in.NodeWithAncestors(ref); in.hasFocus(node) && node != in.top && in.inTop(node) {
			return in.currentIn(in.deepestFocus(node))
		}
	}
	return in.currentIn(in.focusUnder(in.top))
}

// hasFocus sees through parts that claim the focus while their widget lacks
// it: a link in a GTK label, a GTK 2 tab, and the button last hovered in a
// LibreOffice tool bar.
func (in *inspection) hasFocus(node *atspi.Node) bool {
	if !node.Is(atspi.Focused) {
		return false
	}
	widget := ""
	switch in.toolkit.(type) {
	case gtk2:
		widget = "page tab list"
	case gtk3:
		widget = "label"
	case office:
		if in.Attributes(node)["toolkit"] != "gtk" && buttonRoles[node.Role] {
			widget = "tool bar"
		}
	default:
		return true
	}
	parent := in.Node(node.Parent)
	return parent == nil || parent.Role != widget || parent.Is(atspi.Focused)
}

// focusUnder searches for the deepest focused node.
func (in *inspection) focusUnder(root *atspi.Node) *atspi.Node {
	var found *atspi.Node
	in.Walk(root, maxSearched, func(node *atspi.Node) bool {
		if found == nil && in.hasFocus(node) && (in.top == nil || !menuItemRoles[node.Role]) {
			found = node
		}
		return found == nil && onScreen(node) && node.Role != "menu bar" && node.Role != "menu"
	})
	if found == nil {
		return nil
	}
	in.bus.NoteFocus(found.Ref)
	return in.deepestFocus(found)
}

// deepestFocus looks inside a wrapper or document, which claims the focus of what it holds.
func (in *inspection) deepestFocus(node *atspi.Node) *atspi.Node {
	if field := in.fieldIn(node); field != nil {
		return field
	}
	if in.wrappers++; in.wrappers < atspi.MaxDepth && (passiveRoles[node.Role] || node.Role == "root pane" || node.Role == "tool bar" || node.Role == "document text") {
		return cmp.Or(in.focusUnder(node), node)
	}
	return node
}

// fieldIn returns the text field of a combo box that has one.
func (in *inspection) fieldIn(node *atspi.Node) *atspi.Node {
	if node.Role != "combo box" {
		return nil
	}
	return first(filter(showing(in.Children(node)), editable))
}

// inTop reports whether a node is in the window. LibreOffice's own widgets
// lead up to a copy of the window, which has its title and no parent.
func (in *inspection) inTop(node *atspi.Node) bool {
	ancestors := in.Ancestors(node)
	if slices.Contains(ancestors, in.top) {
		return true
	}
	last := len(ancestors) - 1
	return last >= 0 && ancestors[last].Parent.None() && in.top.Name != "" && ancestors[last].Name == in.top.Name
}

// onScreen reports whether a search should enter a node. A notebook that hides its tabs still shows a page.
func onScreen(node *atspi.Node) bool {
	return node.Is(atspi.Showing) || node.Role == "page tab"
}

// currentIn steps from a focused table or list to its current row.
func (in *inspection) currentIn(focus *atspi.Node) *atspi.Node {
	if focus == nil || !tableRoles[focus.Role] && !listRoles[focus.Role] {
		return focus
	}
	if activity := in.bus.Activity(in.app); activity.Container == focus.Ref {
		if cell := in.Node(activity.Descendant); cell.Is(atspi.Focused) || cell.Is(atspi.Selected) {
			return cell
		}
	}
	if row := in.selectedRow(focus); row != nil {
		return row
	}
	return focus
}

// selectedRow returns the first named cell of a table's or list's selection.
func (in *inspection) selectedRow(container *atspi.Node) *atspi.Node {
	if container.ChildCount > maxCells || !in.Has(container, "Selection") {
		return nil
	}
	var unnamed *atspi.Node
	for index := range int32(cellsTried) {
		cell := in.Node(in.Call(container.Ref, "Selection.GetSelectedChild", index).Ref())
		if cell == nil {
			break
		}
		if in.nameOf(cell) != "" {
			return cell
		}
		unnamed = cell
	}
	return unnamed
}
