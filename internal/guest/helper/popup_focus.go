package helper

import (
	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

// readPopupFocus answers for an open menu or list. A list of completions
// leaves the keys with its field: then it returns only what the key may pick.
func (in *inspection) readPopupFocus(reading *action.Reading) (picks []action.Target, done bool) {
	in.enter(in.popups[0])
	root := in.findRoot()
	switch {
	case root == nil:
		reading.Target = in.opaque()
		// It may be a list of suggestions, under which a field for a secret keeps the keys.
		if in.key.Printable() {
			popup := in.window
			if field := in.focusBeneath(); field != nil && editable(field) {
				reading.Rivals = []action.Target{in.toolkit.describe(in, field)}
			}
			in.enter(popup)
		}
		return nil, true
	case menuRoles[root.Role]:
		in.readMenuFocus(reading, root)
		return nil, true
	}
	inner := root
	if !root.Is(atspi.Focused) {
		inner = in.focusUnder(root)
	}
	if inner != nil {
		in.readFocusAt(reading, in.currentIn(inner))
		return nil, true
	}
	if in.key.Name == "Return" {
		lists := []*atspi.Node{root}
		in.Walk(root, maxDialogNodes, func(node *atspi.Node) bool {
			lists = append(lists, node)
			return !tableRoles[node.Role] && !listRoles[node.Role]
		})
		for _, list := range filter(lists, func(node *atspi.Node) bool { return tableRoles[node.Role] || listRoles[node.Role] }) {
			if row := in.selectedRow(list); row != nil {
				picks = append(picks, in.toolkit.describe(in, row))
			}
		}
	}
	return picks, false
}

// itemsOf returns what a menu shows. GTK 4 keeps its items in nested boxes.
func (in *inspection) itemsOf(menu *atspi.Node) []*atspi.Node {
	var items []*atspi.Node
	in.Walk(menu, maxDialogNodes, func(node *atspi.Node) bool {
		if !backgroundRoles[node.Role] {
			items = append(items, node)
		}
		return backgroundRoles[node.Role]
	})
	return in.displayed(items)
}

// readMenuFocus answers for open menus. The keys are with the innermost menu
// that has a selected item, since one that hovering opened has none.
func (in *inspection) readMenuFocus(reading *action.Reading, innermost *atspi.Node) {
	var items []*atspi.Node
	var selected *atspi.Node
	for index, menu := 0, innermost; menu != nil; {
		own := in.itemsOf(menu)
		items = append(items, own...)
		if _, old := in.toolkit.(gtk2); old { // its items' states lag behind
			selected = in.Node(in.Call(menu.Ref, "Selection.GetSelectedChild", int32(0)).Ref())
		} else {
			selected = first(append(having(own, atspi.Selected), having(own, atspi.Focused)...))
		}
		if index++; selected != nil || index == len(in.popups) {
			break
		}
		in.enter(in.popups[index])
		menu = in.findRoot()
	}
	if selected == nil {
		in.enter(in.popups[0])
		in.findRoot()
		reading.Target = in.toolkit.describe(in, innermost)
	} else {
		reading.Target = in.toolkit.describe(in, selected)
	}
	if in.query.Key != "" {
		reading.Activates = in.describeAll(in.menuActivates(items, selected))
	}
}
