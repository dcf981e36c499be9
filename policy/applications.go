package policy

import (
	"slices"

	"github.com/rfbgate/rfbgate/action"
)

func (p *Policy) judgeApplications(request *Request) action.Verdict {
	for _, target := range request.touched() {
		switch {
		case request.switchesAway(target):
		case listsApplication(p.deniedApps, target):
			return deny("applications.deny", "the policy denies the application %s", nameOf(target))
		// A panel, or a click on the bare desktop, is how the agent gets to an allowed application.
		case p.allowedApps == nil, target.Is(action.Launcher), target.Role == "desktop frame" && target.Is(action.Inert):
		case !listsApplication(p.allowedApps, target):
			return deny("applications.allow", "%s is not among the policy's allowed applications", nameOf(target))
		}
	}
	return noObjection
}

func listsApplication(list []glob, target *action.Target) bool {
	return len(list) > 0 && matchesAny(list, append(namesOf(target), target.Exe))
}

// touched lists the target and, for a drag, where it began.
func (r *Request) touched() []*action.Target {
	if r.Action.From != nil {
		return []*action.Target{&r.Target, r.Action.From}
	}
	return []*action.Target{&r.Target}
}

// switchChords go to the window manager, not to the window that has the focus.
var switchChords = []string{"alt+Tab", "alt+shift+Tab", "super", "super+Tab", "shift+super+Tab"}

// switchesAway reports whether the action leaves the inside of a window alone,
// so that an agent is never trapped by one that it may not use.
func (r *Request) switchesAway(window *action.Target) bool {
	switch r.Action.Kind {
	case action.Key:
		return !r.Action.Activates && slices.Contains(switchChords, r.Action.Key)
	case action.Click, action.DoubleClick:
		return isTitleBar(window)
	case action.Drag:
		// A window that is being moved drops nothing on what lies under the pointer.
		return r.Action.From != nil && isTitleBar(r.Action.From) && (isTitleBar(window) || window.Is(action.Inert))
	}
	return false
}

// isTitleBar leaves out a page, which could claim any role.
func isTitleBar(target *action.Target) bool {
	return target.Role == "title bar" && !target.Is(action.InPage)
}
