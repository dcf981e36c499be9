package helper

import (
	"image"
	"slices"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
)

const (
	// maxCompared is the most children of a panel whose extents are compared.
	maxCompared = 64
	// maxColumns bounds the search for a table's column header.
	maxColumns = 32
	// tabSlack reaches from a tab's label over its padding and its close button.
	tabSlack = 48
)

func (in *inspection) readPoint(reading *action.Reading) {
	// The window that the wait for the hover entered is nearly always the one, so its program can begin to answer.
	expected := in.window
	foreseen := expected.Kind != x11.Popup && in.openTree() && len(in.apps) == 1 && in.toolkit == toolkit(gtk3{})
	if foreseen {
		in.Forecast(in.app, in.at())
		defer in.EndForecast()
	}
	window, err := in.orShell(in.helper.display.WindowAt(in.at()))
	if in.fail(err); foreseen && window.ID != expected.ID {
		in.EndForecast()
	}
	in.enter(window)
	switch {
	case window.ID == 0:
		reading.Target = in.whole("desktop frame", image.Rectangle{}, action.Inert)
		return
	case window.Managed && !in.at().In(window.Bounds):
		reading.Target = in.whole("title bar", window.FrameBounds, action.Inert)
		return
	}
	var hits []*atspi.Node
	if root := in.findRoot(); in.pointInPage(reading, root) {
		return
	} else if root != nil {
		hits = in.toolkit.hit(in, root)
	}
	if len(hits) == 0 {
		reading.Target = in.opaque()
		return
	}
	reading.Target = in.toolkit.describe(in, hits[0])
	reading.Rivals = in.describeAll(hits[1:])
}

// findRoot returns the node that fills in.window, or nil.
func (in *inspection) findRoot() *atspi.Node {
	if !in.openTree() {
		return nil
	}
	if in.window.Kind != x11.Popup {
		in.findTop()
		return in.top
	}
	for _, app := range in.apps {
		in.use(app)
		if root := in.toolkit.popup(in); root != nil {
			return root
		}
	}
	return nil
}

func (generic) hit(in *inspection, root *atspi.Node) []*atspi.Node {
	var hits []*atspi.Node
	for _, leaf := range in.descend(root, 0) {
		if control := in.controlOf(leaf); !slices.Contains(hits, control) {
			hits = append(hits, control)
		}
	}
	if in.window.Kind == x11.Popup && hits[0] == root || hits[0].Role == "page tab list" && !in.inert(hits[0]) {
		return nil
	}
	return hits
}

// descend returns the deepest node at the point. Where siblings overlap and the
// upper one shows no control, a click may fall through, so those below follow.
func (in *inspection) descend(node *atspi.Node, depth int) []*atspi.Node {
	var leaves []*atspi.Node
	if depth < atspi.MaxDepth {
		for _, child := range in.childrenAt(node) {
			leaves = append(leaves, in.descend(child, depth+1)...)
			if child.Is(atspi.Modal) || len(leaves) > maxOthers || !in.inert(in.controlOf(leaves[len(leaves)-1])) {
				break
			}
		}
	}
	if len(leaves) == 0 {
		return []*atspi.Node{node}
	}
	if last := len(leaves) - 1; last > 0 && !in.inert(in.controlOf(leaves[last])) {
		return []*atspi.Node{leaves[last]}
	}
	return leaves[:1]
}

// childrenAt returns a node's children at the point, topmost first.
func (in *inspection) childrenAt(node *atspi.Node) []*atspi.Node {
	role := node.Role
	switch {
	case tableRoles[role]:
		if header := in.columnHeaderAt(node); header != nil {
			return []*atspi.Node{header}
		}
	case node.ChildCount == 0, role == "table cell" && node.Is(atspi.Transient): // its parts only draw it
		return nil
	case role == "page tab list" && node.Listable():
		return in.pageAt(node)
	case menuRoles[role]:
		if in.window.Kind != x11.Popup {
			return nil // its items are in another window
		}
		return in.containing(in.Children(node))
	case node.ChildCount > 1 && node.ChildCount <= maxCompared && node.Listable() && (role == "panel" || node == in.top):
		// Children can overlap here, and toolkits answer with the first, which is the lowest.
		return in.containing(in.Children(node))
	}
	if child := in.Node(in.ChildAt(node.Ref, in.at())); child != nil && (child.Is(atspi.Showing) || !node.Listable()) {
		return []*atspi.Node{child}
	}
	if (node.ChildCount <= maxCompared || role == "list") && !tableRoles[role] {
		return in.containing(in.Children(node))
	}
	return nil
}

// containing returns the showing nodes at the point, topmost first.
func (in *inspection) containing(nodes []*atspi.Node) []*atspi.Node {
	nodes = in.displayed(nodes)
	nodes = filter(nodes, func(node *atspi.Node) bool { return in.at().In(in.Extents(node)) })
	slices.Reverse(nodes)
	if popovers := having(nodes, atspi.Modal); len(popovers) > 0 {
		return popovers
	}
	return nodes
}

// displayed returns the nodes that are on the screen, measured.
func (in *inspection) displayed(nodes []*atspi.Node) []*atspi.Node {
	// GTK 2 never marks a menu's items as showing, but gives them a place only while they are.
	if _, old := in.toolkit.(gtk2); !old || in.window.Kind != x11.Popup {
		nodes = showing(nodes)
	}
	in.Measure(nodes...)
	return filter(nodes, func(node *atspi.Node) bool { return !in.Extents(node).Empty() })
}

// pageAt looks into a notebook. A tab's extents are those of its label, and its child is the page.
func (in *inspection) pageAt(notebook *atspi.Node) []*atspi.Node {
	children := in.Children(notebook)
	if pages := in.containing(in.pagesOf(notebook)); len(pages) > 0 {
		return pages
	}
	if hits := in.containing(children); len(hits) > 0 {
		return hits
	}
	var nearest []*atspi.Node
	least := tabSlack
	for _, tab := range showing(children) {
		if gap := gapTo(in.Extents(tab), in.at()); tab.Role == "page tab" && gap < least {
			nearest, least = []*atspi.Node{tab}, gap
		}
	}
	return nearest
}

// pagesOf returns the page that a notebook shows. GTK 2 does not say which tab is selected.
func (in *inspection) pagesOf(notebook *atspi.Node) []*atspi.Node {
	tabs := in.Children(notebook)
	if selected := having(tabs, atspi.Selected); len(selected) > 0 {
		tabs = selected
	}
	return showing(in.Children(tabs...))
}

func gapTo(box image.Rectangle, at image.Point) int {
	return max(box.Min.X-at.X, at.X-box.Max.X, 0) + max(box.Min.Y-at.Y, at.Y-box.Max.Y, 0)
}

// columnHeaderAt is asked first because, for a point on a header, GTK names the row scrolled beneath it.
func (in *inspection) columnHeaderAt(table *atspi.Node) *atspi.Node {
	const tallestHeader = 64
	if in.at().Y-in.Extents(table).Min.Y > tallestHeader || !in.Has(table, "Table") {
		return nil
	}
	columns := in.Property(table.Ref, "Table", "NColumns").Int()
	if columns > maxColumns {
		return nil
	}
	var calls []atspi.Pending
	for column := range columns {
		calls = append(calls, in.Call(table.Ref, "Table.GetColumnHeader", int32(column)))
	}
	var refs []atspi.Ref
	for _, call := range calls {
		refs = append(refs, call.Ref())
	}
	return first(in.containing(in.Nodes(refs)))
}

// controlOf climbs from a label or image to the control that it is part of.
func (in *inspection) controlOf(leaf *atspi.Node) *atspi.Node {
	if !passiveRoles[leaf.Role] {
		return leaf
	}
	for _, ancestor := range in.Ancestors(leaf) {
		if pressable(ancestor) && in.at().In(in.Extents(ancestor)) {
			return ancestor
		}
		if !passiveRoles[ancestor.Role] || ancestor.Is(atspi.Modal) {
			break
		}
	}
	return leaf
}

// inert reports whether a click on a node itself fires nothing.
func (in *inspection) inert(node *atspi.Node) bool {
	if inertRoles[node.Role] {
		return true
	}
	if (node.Role == "panel" || node.Role == "filler") && node.ChildCount == 0 && node.Is(atspi.Focusable) {
		return false // it takes keys, so it is a control that draws itself
	}
	if node.Role == "page tab list" && in.Extents(node).Dy() > 2*tabSlack && len(in.pagesOf(node)) == 0 {
		return false // it has room for a page, but lists none
	}
	return backgroundRoles[node.Role]
}
