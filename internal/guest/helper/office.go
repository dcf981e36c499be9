package helper

import (
	"image"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

// office reads LibreOffice, whose windows mix GTK 3 widgets with its own.
type office struct{ generic }

func (o office) topLevel(in *inspection) *atspi.Node {
	top := o.generic.topLevel(in)
	in.Shift = func(ref atspi.Ref) image.Point { return o.drift(in, in.Node(ref)) }
	return top
}

// drift corrects the positions of LibreOffice's own widgets. From when a window
// opens or moves until the pointer next crosses it, they are off by the height
// of the menu bar. Their root pane always ends where the window does.
func (office) drift(in *inspection, node *atspi.Node) image.Point {
	if node == nil {
		return image.Point{}
	}
	for _, holder := range slices.Backward(append([]*atspi.Node{node}, in.Ancestors(node)...)) {
		if holder.Role == "root pane" {
			drift := in.window.Bounds.Max.Sub(in.Reported(holder).Max)
			if drift == (image.Point{}) || in.Reported(holder).Dx() != in.window.Bounds.Dx() || in.Attributes(node)["toolkit"] == "gtk" {
				break
			}
			return drift
		}
	}
	return image.Point{}
}

func (o office) hit(in *inspection, root *atspi.Node) []*atspi.Node {
	hits := o.generic.hit(in, root)
	if in.query.Hovering && in.top != nil && o.drift(in, first(hits)) != (image.Point{}) {
		// The motion ends the drift at the next frame, which may fall within this reading.
		in.sleep(2 * frameQuiet)
		in.ping()
		hits = o.generic.hit(in, in.reread(root))
	}
	return hits
}

// focus gives the document when the window's frame holds the focus, since that passes keys on.
func (o office) focus(in *inspection) *atspi.Node {
	focus := o.generic.focus(in)
	if focus != nil && focus.Role == "root pane" {
		in.Walk(focus, maxDialogNodes, func(node *atspi.Node) bool {
			if strings.HasPrefix(node.Role, "document") {
				focus = node
			}
			return node.Is(atspi.Showing) && (node.Role == "panel" || node.Role == "scroll pane")
		})
	}
	return focus
}

func (office) finish(in *inspection, _ *action.Reading) { in.warmBindings() }

// inDocument reports whether a node is a document, or part of one.
func inDocument(in *inspection, node *atspi.Node) bool {
	return slices.ContainsFunc(append(in.Ancestors(node), node), func(holder *atspi.Node) bool { return strings.HasPrefix(holder.Role, "document") })
}

func (o office) activates(in *inspection, focus *atspi.Node) []*atspi.Node {
	if plain := in.key.Modifiers&^action.Shift == 0; plain && !strings.HasPrefix(in.key.Name, "F") && inDocument(in, focus) && !buttonRoles[focus.Role] {
		return nil // these keys edit the document
	}
	return o.generic.activates(in, focus)
}

func (o office) describe(in *inspection, node *atspi.Node) action.Target {
	target := o.generic.describe(in, node)
	if inDocument(in, node) && !buttonRoles[node.Role] && !choiceRoles[node.Role] && !target.Is(action.Editable) && node.Role != "scroll bar" {
		// Typing on a sheet, a slide or a selected shape starts to edit it.
		target.States = append(without(target.States, action.Inert), action.Editable)
	}
	if in.query.At == nil && menuItemRoles[node.Role] && len(in.popups) == 0 {
		// A closed menu is not kept up to date, and its shortcuts work regardless.
		target.States = without(target.States, action.Disabled)
	}
	if node.Role == "toggle button" && target.Name == "" && target.Description == "" {
		// LibreOffice builds its combo boxes from a box that holds a bare toggle button.
		if box := in.Node(node.Parent); box != nil && box.Role == "filler" && box.ChildCount <= 3 {
			target.Role, target.Name, target.Description = "combo box", in.nameOf(box), tidy(box.Description)
			target.States = append(target.States, action.OpensMenu)
		}
	}
	return target
}
