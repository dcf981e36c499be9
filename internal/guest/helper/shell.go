package helper

import (
	"slices"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
)

// shell reads GNOME Shell, which draws its panel, dock, menus and dialogs on one stage as large as the screen.
type shell struct{ generic }

// hit compares extents, since containers fill the stage whether or not they
// take clicks. Of the controls at the point, the last drawn is on top.
func (s shell) hit(in *inspection, root *atspi.Node) []*atspi.Node {
	budget := maxSearched
	controls := s.controlsAt(in, root, 0, &budget)
	if budget < 0 || len(controls) == 0 && in.helper.display.ShellGrabs() {
		return nil
	}
	if len(controls) == 0 {
		return []*atspi.Node{root}
	}
	slices.Reverse(controls)
	return controls
}

func (s shell) controlsAt(in *inspection, parent *atspi.Node, depth int, budget *int) []*atspi.Node {
	var controls []*atspi.Node
	children := showing(in.Children(parent))
	if *budget -= len(children); *budget < 0 {
		return nil
	}
	in.Measure(children...)
	for _, child := range children {
		box := in.Extents(child)
		// The stage's layers do not enclose what they hold.
		if depth > 1 && !box.Empty() && !in.at().In(box) {
			continue
		}
		inner := s.controlsAt(in, child, depth+1, budget)
		if len(inner) == 0 && in.at().In(box) && (pressable(child) && child.Role != "icon" || editable(child) || child.Role == "slider" || child.Role == "notification") {
			inner = []*atspi.Node{child}
		}
		controls = append(controls, inner...)
	}
	return controls
}

func (s shell) describe(in *inspection, node *atspi.Node) action.Target {
	target := s.generic.describe(in, node)
	if target.Name == "" && node.Role == "menu" {
		target.Name = in.labelsIn(node)
	}
	return target
}

// activates needs no search for bindings, since the shell tells none.
func (shell) activates(in *inspection, focus *atspi.Node) []*atspi.Node {
	if in.key.Name != "Return" && (in.key.Char != ' ' || editable(focus)) {
		return nil
	}
	if pressable(focus) && !editable(focus) {
		return []*atspi.Node{focus}
	}
	return in.dialogOf(focus).pressables() // any of them may be the default
}

func (shell) finish(in *inspection, reading *action.Reading) {
	reading.MenuOpen = reading.MenuOpen || in.helper.display.ShellGrabs()
}

// orShell returns the shell in place of a window while its overview is open.
// That takes all input, yet leaves the X focus and stacking as they were.
func (in *inspection) orShell(window x11.Window, err error) (x11.Window, error) {
	stage, present := in.helper.display.Shell()
	if !present || window.Kind == x11.Shell || in.bus == nil {
		return window, err
	}
	var overview *atspi.Node
	if known := in.helper.overview.Load(); known != nil {
		overview = in.bus.Reader(in.ctx).Node(*known)
	}
	if overview == nil {
		overview = in.findOverview(stage)
	}
	if overview.Is(atspi.Showing) {
		return stage, err
	}
	return window, err
}

// findOverview looks for the only panel near the top of the stage that has a name, whatever the language.
func (in *inspection) findOverview(stage x11.Window) *atspi.Node {
	const depth = 3
	apps, _ := in.bus.AppsOf(in.ctx, stage.PID)
	for _, app := range apps {
		in.Toolkit(app)
		level := in.TopLevels(app)
		for range depth {
			level = in.Children(level...)
		}
		for _, node := range level {
			if node.Role == "panel" && node.Name != "" {
				in.helper.overview.Store(&node.Ref)
				return node
			}
		}
	}
	return nil
}
