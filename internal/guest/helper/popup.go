package helper

import (
	"image"

	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

const (
	// popupMisfit allows for a popup's border and shadow, summed over four edges.
	popupMisfit = 64
	// scrollArrows is the height of a long menu that its items may leave uncovered.
	scrollArrows = 96
	// maxSearched bounds a search of a window: several times the widgets of GIMP's.
	maxSearched = 3000
)

// popup finds a popup's menu. Most toolkits list no top-level for it, and
// their hit test names the control behind, so only a node whose place matches
// the X window will do. The cheapest places to look come first.
func (generic) popup(in *inspection) *atspi.Node {
	tops := showing(in.TopLevels(in.app))
	in.Measure(tops...)
	for _, top := range tops {
		if !dialogRoles[top.Role] && top.Role != "tool tip" && top.ChildCount > 0 && in.fillsPopup(in.Extents(top)) {
			return in.menuInside(top)
		}
	}
	activity := in.bus.Activity(in.app)
	for _, recent := range [][]atspi.Ref{head(activity.Selected, 2), head(activity.Focused, 2), activity.Shown} {
		for _, node := range in.Nodes(recent) {
			for _, candidate := range []*atspi.Node{node, in.Node(node.Parent)} {
				if in.isPopupMenu(candidate) {
					return candidate
				}
			}
		}
	}
	var found *atspi.Node
	for _, top := range tops {
		in.Walk(top, maxSearched, func(node *atspi.Node) bool {
			if found == nil && in.isPopupMenu(node) {
				found = node
			}
			if node.Role == "menu" && !node.Is(atspi.Selected) && !node.Is(atspi.Expanded) && !node.Is(atspi.Focused) {
				return false
			}
			return found == nil && node.Is(atspi.Showing) && !tableRoles[node.Role]
		})
		if found != nil {
			break
		}
	}
	return found
}

func (in *inspection) fillsPopup(extents image.Rectangle) bool {
	return !extents.Empty() && misfit(extents, in.window.Bounds) <= popupMisfit
}

// menuInside steps from a popup's top-level to the menu that is its only content, if there is one.
func (in *inspection) menuInside(top *atspi.Node) *atspi.Node {
	node := top
	for range atspi.MaxDepth {
		if node == nil || menuRoles[node.Role] || node.ChildCount != 1 {
			break
		}
		node = first(in.Children(node))
	}
	if node != nil && menuRoles[node.Role] {
		return node
	}
	return top
}

// isPopupMenu reports whether a node is the menu or list in the popup window.
func (in *inspection) isPopupMenu(node *atspi.Node) bool {
	if node == nil || !menuRoles[node.Role] && node.Role != "list" && node.Role != "list box" || len(in.displayed([]*atspi.Node{node})) == 0 {
		return false
	}
	if in.fillsPopup(in.Extents(node)) {
		return true
	}
	if node.Role != "menu" {
		return false
	}
	// In GTK the item that opens a menu stands for it, so only the items tell where it is.
	items, bounds := in.displayed(in.Children(node)), in.window.Bounds
	var covered image.Rectangle
	for _, item := range items {
		covered = covered.Union(in.Extents(item))
	}
	return !covered.Empty() && abs(covered.Min.X-bounds.Min.X)+abs(covered.Max.X-bounds.Max.X) <= popupMisfit/2 &&
		covered.Intersect(bounds).Dy() >= max(1, bounds.Dy()-scrollArrows)
}
