package helper

import (
	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

// qt reads Qt's widgets.
type qt struct{ generic }

func (q qt) describe(in *inspection, node *atspi.Node) action.Target {
	target := q.generic.describe(in, node)
	if (node.Role == "filler" || node.Role == "frame" && node != in.top) && node.ChildCount == 0 {
		// Layouts need no widgets in Qt, so an empty one is there to draw something.
		target.States = without(target.States, action.Inert)
		if in.program.name == "vlc" && isStage(target) {
			target.Role, target.Name = "video", "Video"
		}
	}
	return target
}
