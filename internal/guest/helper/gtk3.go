package helper

import (
	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

// gtk3 reads GTK 3, which moves the focus before it reads its next event, and
// draws popovers inside the window.
type gtk3 struct{ generic }

func (g gtk3) settle(in *inspection, after action.Earlier) {
	if !movesFocus(after) {
		g.generic.settle(in, after)
	}
}

// popovers returns the open popovers that take the input.
func (gtk3) popovers(in *inspection) []*atspi.Node {
	if in.top == nil || in.top.ChildCount < 2 {
		return nil
	}
	return having(in.Children(in.top), atspi.Showing|atspi.Modal)
}

func (g gtk3) finish(in *inspection, reading *action.Reading) {
	reading.MenuOpen = reading.MenuOpen || len(g.popovers(in)) > 0
}
