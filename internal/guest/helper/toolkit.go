package helper

import (
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

// toolkit holds the steps of an inspection that differ between toolkits. Each
// works on in.window and in.app. An implementation embeds generic and replaces
// what it must; generic code calls every step through in.toolkit.
type toolkit interface {
	// settle waits until earlier input, relayed at in.sent, has taken effect.
	// The application has already answered a ping. in.top is not set.
	settle(in *inspection, after action.Earlier)
	// topLevel returns the node of a window that is not a popup, or nil.
	topLevel(in *inspection) *atspi.Node
	// popup returns the menu or list that fills a popup window, or nil.
	popup(in *inspection) *atspi.Node
	// hit returns the control at in.at() under a top-level or popup node,
	// followed by its rivals. With none, the target is opaque.
	hit(in *inspection, root *atspi.Node) []*atspi.Node
	// focus returns the node under in.top that has the focus, or nil.
	focus(in *inspection) *atspi.Node
	// activates returns the controls that in.key would or might press. It is
	// not asked while a menu has the keys.
	activates(in *inspection, focus *atspi.Node) []*atspi.Node
	// describe turns a node into a target.
	describe(in *inspection, node *atspi.Node) action.Target
	// finish has the last word on a reading.
	finish(in *inspection, reading *action.Reading)
}

// generic is the toolkit that follows the AT-SPI specification.
type generic struct{}

func (generic) finish(*inspection, *action.Reading) {}

// toolkitOf chooses by the program and by the toolkit's own name and version, in lower case.
func toolkitOf(p program, name string) toolkit {
	if web := browserOf(p, name); web != nil {
		return web
	}
	switch {
	case p.name == "libreoffice":
		return office{}
	case strings.HasPrefix(name, "gail"):
		return gtk2{}
	case strings.HasPrefix(name, "gtk 3"):
		return gtk3{}
	case strings.HasPrefix(name, "gtk 4"):
		return gtk4{}
	case strings.HasPrefix(name, "qt"):
		return qt{}
	case strings.HasPrefix(name, "clutter"):
		return shell{}
	}
	return generic{}
}
