package helper

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
)

// maxMisfit is how far, summed over four edges, a node may be from the X
// window that it stands for. Toolkits differ on decorations and shadows.
const maxMisfit = 160

// terminalClasses are terminals that have no tree.
var terminalClasses = setOf("xterm", "uxterm", "koi8rxterm", "urxvt", "rxvt", "st", "st-256color", "alacritty", "kitty",
	"mlterm", "eterm", "aterm", "zutty", "org.wezfurlong.wezterm", "cool-retro-term", "com.mitchellh.ghostty")

// enter makes a window the subject of the inspection. It asks the application nothing.
func (in *inspection) enter(window x11.Window) {
	in.window, in.top, in.apps, in.app, in.toolkit, in.link = window, nil, nil, atspi.App{}, generic{}, nil
	if window.ID == 0 {
		in.program = program{name: "desktop"}
		in.known.Store(&action.Target{App: in.program.name})
		return
	}
	in.program = programOf(window.PID)
	if in.program.interpreted && window.Class != "" {
		in.program.name = strings.ToLower(window.Class)
	}
	facts := action.Target{
		App: in.program.name, Exe: in.program.exe, Class: window.Class, Window: window.Title,
		WindowID: fmt.Sprintf("%#x", window.ID),
	}
	in.link, facts.States = in.helper.linkTo(window.PID, in.program)
	if window.Kind == x11.Popup {
		// A popup's own title and class say nothing, so it takes those of the window that it serves.
		if owner, _ := in.helper.display.Focus(); owner.PID == window.PID && owner.ID != 0 {
			facts.Class, facts.Window = owner.Class, owner.Title
		}
	}
	in.known.Store(&facts)
}

// openTree finds the window's application on the bus, and reports whether it is there.
func (in *inspection) openTree() bool {
	if in.bus == nil || in.window.ID == 0 {
		return false
	}
	var err error
	in.apps, err = in.bus.AppsOf(in.ctx, in.window.PID)
	in.fail(err)
	if len(in.apps) == 0 {
		return false
	}
	in.use(in.apps[0])
	return true
}

func (in *inspection) use(app atspi.App) {
	in.app, in.tops, in.Origin, in.Shift = app, nil, image.Point{}, nil
	in.toolkit = toolkitOf(in.program, strings.ToLower(in.Toolkit(app)))
}

// findTop sets in.top to the node of the window, and reports whether there is one.
func (in *inspection) findTop() bool {
	for _, app := range in.apps {
		in.use(app)
		if in.top = in.toolkit.topLevel(in); in.top != nil {
			return true
		}
	}
	return false
}

func (generic) topLevel(in *inspection) *atspi.Node {
	in.tops = in.TopLevels(in.app)
	tops := showing(in.tops)
	in.Measure(tops...)
	return in.likeliestTop(tops, func(top *atspi.Node) int {
		extents := in.Extents(top)
		return min(misfit(extents, in.window.Bounds), misfit(extents, in.window.FrameBounds))
	})
}

// likeliestTop picks the node that stands for in.window. Windows of one
// program often lie exactly on each other, so place alone does not decide.
func (in *inspection) likeliestTop(tops []*atspi.Node, distance func(*atspi.Node) int) *atspi.Node {
	titled := func(top *atspi.Node) bool { return top.Name != "" && top.Name == in.window.Title }
	tops = filter(tops, func(top *atspi.Node) bool {
		return top.Role != "tool tip" && (titled(top) || distance(top) <= maxMisfit)
	})
	if len(tops) < 2 {
		return first(tops)
	}
	focus, _ := in.helper.display.Focus()
	doubt := func(top *atspi.Node) int {
		score := distance(top)
		if !titled(top) {
			score += maxMisfit
		}
		if top.ChildCount == 0 {
			score += 2
		}
		if top.Is(atspi.Active) != (focus.ID == in.window.ID) {
			score++
		}
		return score
	}
	slices.SortStableFunc(tops, func(a, b *atspi.Node) int { return cmp.Compare(doubt(a), doubt(b)) })
	if doubt(tops[0]) == doubt(tops[1]) {
		in.fail(fmt.Errorf("%s has two windows with the same title and place", in.program.name))
	}
	return tops[0]
}

func misfit(a, b image.Rectangle) int {
	return abs(a.Min.X-b.Min.X) + abs(a.Min.Y-b.Min.Y) + abs(a.Max.X-b.Max.X) + abs(a.Max.Y-b.Max.Y)
}

func abs(n int) int { return max(n, -n) }

// facts returns a target that holds what X knows of the window.
func (in *inspection) facts() action.Target {
	target := *in.known.Load()
	if target.App == "" {
		target.Unresolved = "the window's program cannot be identified"
	}
	if in.window.Kind == x11.Dock {
		target.States = []action.State{action.Launcher}
	}
	return target
}

// whole describes the window itself, or a part of it that has no node.
func (in *inspection) whole(role string, bounds image.Rectangle, states ...action.State) action.Target {
	target := in.facts()
	target.Role, target.Bounds, target.States = role, rectOf(bounds), append(target.States, states...)
	target.ID = target.WindowID + "/" + role
	return target
}

// opaque describes a window whose inside cannot be seen.
func (in *inspection) opaque() action.Target {
	role, states := "window", []action.State{action.Opaque}
	switch {
	case in.window.Kind == x11.Popup:
		role = "popup menu"
	case in.window.Kind == x11.Dock:
		role = "panel"
	case in.window.Kind == x11.Dialog:
		role, states = "dialog", append(states, action.InDialog)
	case terminalClasses[strings.ToLower(in.window.Class)], terminalClasses[in.program.name]:
		role = "terminal"
	}
	return in.whole(role, in.window.Bounds, states...)
}

func rectOf(r image.Rectangle) action.Rect {
	return action.Rect{X: r.Min.X, Y: r.Min.Y, Width: r.Dx(), Height: r.Dy()}
}

func filter(nodes []*atspi.Node, keep func(*atspi.Node) bool) []*atspi.Node {
	var kept []*atspi.Node
	for _, node := range nodes {
		if keep(node) {
			kept = append(kept, node)
		}
	}
	return kept
}

func having(nodes []*atspi.Node, states atspi.States) []*atspi.Node {
	return filter(nodes, func(node *atspi.Node) bool { return node.Is(states) })
}

func showing(nodes []*atspi.Node) []*atspi.Node { return having(nodes, atspi.Showing) }

func first(nodes []*atspi.Node) *atspi.Node {
	if len(nodes) == 0 {
		return nil
	}
	return nodes[0]
}
