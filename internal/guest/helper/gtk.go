package helper

import (
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

// popoverSlide outlasts the 150 ms in which a popover slides into place.
const popoverSlide = 200 * time.Millisecond

// gtk2 reads GTK 2, through its GAIL module.
type gtk2 struct{ generic }

func (g gtk2) describe(in *inspection, node *atspi.Node) action.Target {
	target := g.generic.describe(in, node)
	if in.program.name == "gimp" && node.Role == "panel" && node.Is(atspi.Focusable) && isStage(target) {
		target.Role, target.Name, target.States = "canvas", "Image", without(target.States, action.Inert)
	}
	return target
}

func (gtk2) finish(in *inspection, _ *action.Reading) { in.warmBindings() }

// gtk3 reads GTK 3, which moves the focus before it reads its next event, and
// draws popovers inside the window.
type gtk3 struct{ generic }

func (g gtk3) settle(in *inspection, after action.Earlier) {
	if !movesFocus(after) {
		g.generic.settle(in, after)
	}
}

// exactMnemonics reports whether a letter presses only what underlines it: in
// a menu, or with Alt. Other toolkits also go by initials, and need no Alt in a dialog.
func exactMnemonics(t toolkit) bool {
	switch t.(type) {
	case gtk2, gtk3:
		return true
	}
	return false
}

// popovers returns the open popovers that take the input.
func (gtk3) popovers(in *inspection) []*atspi.Node {
	if in.top == nil || in.top.ChildCount < 2 {
		return nil
	}
	return having(in.Children(in.top), atspi.Showing|atspi.Modal)
}

func (g gtk3) hit(in *inspection, root *atspi.Node) []*atspi.Node {
	if wait := popoverSlide - time.Since(in.sent); wait > 0 && len(g.popovers(in)) > 0 {
		in.sleep(wait)
		root = in.reread(root)
	}
	return g.generic.hit(in, root)
}

func (g gtk3) finish(in *inspection, reading *action.Reading) {
	reading.MenuOpen = reading.MenuOpen || len(g.popovers(in)) > 0
}
