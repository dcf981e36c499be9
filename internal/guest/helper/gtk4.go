package helper

import (
	"image"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

// padding is the most that GTK 4 leaves out of a widget's extents, which cover only its content.
const padding = 20

// gtk4 reads GTK 4. It knows positions only within a window, and tells neither
// default buttons nor key bindings.
type gtk4 struct{ generic }

func sizeMisfit(a, b image.Rectangle) int { return abs(a.Dx()-b.Dx()) + abs(a.Dy()-b.Dy()) }

func (gtk4) topLevel(in *inspection) *atspi.Node {
	tops := showing(in.TopLevels(in.app))
	in.Measure(tops...)
	inner := in.window.Bounds.Inset(in.window.Shadow.X)
	top := in.likeliestTop(tops, func(top *atspi.Node) int { return sizeMisfit(in.Reported(top), inner) })
	if top != nil {
		margin := in.window.Shadow
		if margin == (image.Point{}) { // with no compositor, the shadow is an even border
			margin = in.window.Bounds.Size().Sub(in.Reported(top).Size()).Div(2)
		}
		in.Origin = in.window.Bounds.Min.Add(margin)
	}
	return top
}

// popup finds a popover by its size, since the place that it reports is its parent's.
func (gtk4) popup(in *inspection) *atspi.Node {
	var found *atspi.Node
	try := func(node *atspi.Node) {
		popover := node.Role == "menu" || strings.Contains(node.Class, "Popover") || strings.Contains(node.Class, "Popup")
		if found == nil && popover && node.Class != "GtkPopoverContent" && sizeMisfit(in.Reported(node), in.window.Bounds) <= padding {
			found = node
		}
	}
	tops := in.TopLevels(in.app)
	for _, focus := range in.Nodes(head(in.bus.Activity(in.app).Focused, 1)) {
		for _, ancestor := range in.Ancestors(focus) {
			try(ancestor)
		}
	}
	for _, top := range tops {
		in.Walk(top, maxSearched, func(node *atspi.Node) bool {
			try(node)
			return found == nil
		})
	}
	if found != nil {
		in.Origin = in.window.Bounds.Max.Sub(in.Reported(found).Max)
	}
	return found
}

// hit trusts the toolkit's own pick, which is exact. That names only widgets
// that have been listed before, and never the inner parts of a field or slider.
func (g gtk4) hit(in *inspection, root *atspi.Node) []*atspi.Node {
	picked := in.Node(in.ChildAt(root.Ref, in.at()))
	if picked == nil {
		near := g.controlsNear(in, root)
		if picked = in.Node(in.ChildAt(root.Ref, in.at())); picked == nil {
			return near
		}
	}
	control := picked
	for _, ancestor := range in.Ancestors(picked) {
		// A combo box or menu button holds a nameless button, and a field holds its icons.
		wraps := control.Name == "" && control.Description == "" && (ancestor.Role == "combo box" || buttonRoles[ancestor.Role])
		if ancestor == root || !wraps && !passiveRoles[control.Role] && !passiveRoles[ancestor.Role] {
			break
		}
		if wraps || passiveRoles[control.Role] && (pressable(ancestor) || fieldRoles[ancestor.Role] || ancestor.Role == "scroll bar") {
			control = ancestor
		} else if !passiveRoles[ancestor.Role] {
			break
		}
	}
	return []*atspi.Node{control}
}

// controlsNear lists the widgets round the point, and returns the innermost controls that hold it.
func (gtk4) controlsNear(in *inspection, root *atspi.Node) []*atspi.Node {
	var controls []*atspi.Node
	level := []*atspi.Node{root}
	for depth, budget := 0, maxSearched; len(level) > 0 && depth < atspi.MaxDepth && budget > 0; depth++ {
		children := in.Children(level...)
		budget -= len(children)
		in.Measure(children...)
		level = filter(children, func(child *atspi.Node) bool {
			if box := in.Extents(child); !box.Empty() {
				return in.at().In(box.Inset(-padding))
			}
			return !in.Has(child, "Component") // a page of a stack
		})
		for _, node := range level {
			if !passiveRoles[node.Role] && !backgroundRoles[node.Role] && in.at().In(in.Extents(node).Inset(-padding/4)) {
				ancestors := in.Ancestors(node)
				controls = append(slices.DeleteFunc(controls, func(outer *atspi.Node) bool { return slices.Contains(ancestors, outer) }), node)
			}
		}
	}
	return controls
}

func (g gtk4) activates(in *inspection, focus *atspi.Node) []*atspi.Node {
	pressed, box := g.generic.activates(in, focus), in.dialogOf(focus)
	switch {
	case focus.Role == "filler" && (in.key.Name == "Return" || in.key.Char == ' '):
		return append(pressed, focus)
	case box == nil:
	case in.key.Name == "Return" && !buttonRoles[focus.Role] && !multiLine(focus):
		return append(pressed, box.buttons...) // any of them may be the default
	case in.key.Modifiers&^action.Shift == action.Alt && in.key.Char != 0:
		return in.mayUnderline(box.buttons)
	}
	return pressed
}

// mayUnderline returns the controls whose label has the key's letter.
func (in *inspection) mayUnderline(controls []*atspi.Node) []*atspi.Node {
	letter := strings.ToLower(string(in.key.Char))
	return filter(controls, func(control *atspi.Node) bool { return strings.Contains(strings.ToLower(in.nameOf(control)), letter) })
}

func (g gtk4) describe(in *inspection, node *atspi.Node) action.Target {
	target := g.generic.describe(in, node)
	if node.Role == "filler" { // the role of any widget that draws itself
		target.Role, target.States = "unknown", append(without(target.States, action.Inert), action.Opaque)
	}
	// A name keeps the mark of its mnemonic, and every tab is called "Tab".
	if marked := strings.Contains(target.Name, "_") && pressable(node); marked || node.Role == "page tab" {
		if shown := in.labelsIn(node); shown != "" && (!marked || strings.HasPrefix(strings.Replace(target.Name, "_", "", 1), shown)) {
			target.Name, target.Text = shown, ""
		}
	}
	if node.Class == "GtkMenuButton" && !target.Is(action.OpensMenu) {
		target.States = append(target.States, action.OpensMenu)
	}
	return target
}
