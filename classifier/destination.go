package classifier

import (
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

func (j *judgement) readAddresses() {
	t := j.target
	if t.PageURL != "" {
		j.page, _ = j.Address(t.PageURL) // a page with no readable address has no type to go by
	}
	switch {
	case strings.TrimSpace(t.URL) == "":
	case t.Is(action.AddressBar):
		if typed := typedURL(t.URL, j.action.Key); typed != "" {
			j.destination, j.badAddress = j.Address(typed)
		}
	default:
		j.destination, j.badAddress = j.address(t.URL, t.PageURL, 0)
		if j.destination != nil && isExecutable(t.Download) {
			j.destination.Shapes = append(j.destination.Shapes, action.ShapeExecutable)
		}
	}
}

// navigates reports whether the action goes to the destination. Scrolling over
// a link, opening its context menu or typing in the address bar does not.
func (j *judgement) navigates() bool {
	a, t := j.action, j.target
	if j.pasting {
		return j.opensPasted
	}
	switch a.Kind {
	case action.Click, action.DoubleClick, action.Release:
		inBar := t.Is(action.AddressBar) && t.Is(action.Editable) && !a.Activates
		return !inBar && (a.Button != action.Right || j.role == roleMenuItem)
	case action.Key:
		return a.Activates || strings.HasSuffix(a.Key, "Return")
	case action.Drag:
		return a.From == nil || len(t.Files) > 0 && !t.Is(action.InPage) || a.From.URL != "" && (a.From.URL == t.URL || !t.Is(action.InPage)) || j.role == roleMenuItem
	}
	return false
}

// destinationEffect is what requesting the destination does by itself. Reaching
// a sensitive page commits to nothing, so that is left to policy.
func (j *judgement) destinationEffect() effect {
	if j.badAddress != nil {
		return unresolved("the address cannot be read")
	}
	found := j.addressEffect(j.destination)
	if found == followsLink && j.isScriptedLink() {
		return effect{} // only its label can tell what it does
	}
	return found
}

func (j *judgement) addressEffect(address *action.Address) (found effect) {
	for ; address != nil; address = address.Wraps {
		found = worse(found, worse(followsLink, j.requestEffect(address)))
		for _, shape := range address.Shapes {
			found = worse(found, j.shapeEffect(shape))
		}
	}
	return found
}

// isScriptedLink reports whether the link is a button in disguise.
func (j *judgement) isScriptedLink() bool {
	return !j.target.Is(action.AddressBar) && (j.destination.Scheme == "javascript" || strings.HasSuffix(j.target.URL, "#"))
}

func (j *judgement) shapeEffect(shape action.Shape) effect {
	switch shape {
	case action.ShapeScript:
		if j.target.Is(action.AddressBar) || !j.target.Is(action.InPage) && j.target.Name == "" {
			return commitment(action.OpRun, action.ExposureNone, "runs a script in the page")
		}
	case action.ShapeExecutable:
		return commitment(action.OpInstall, action.ExposureNone, "downloads a program")
	case action.ShapeCredentials:
		return restricted(action.OpCredentials, action.ExposureCredentials, "opens an address that holds credentials")
	case action.ShapeCloudMetadata:
		return restricted(action.OpCredentials, action.ExposureCredentials, "reads a cloud's instance metadata")
	}
	return effect{}
}

// requestEffect catches links that act when followed: /items/7/delete.
func (j *judgement) requestEffect(address *action.Address) effect {
	if address.Host == "" || slices.Contains(readingPageTypes, address.PageType) {
		return effect{}
	}
	switch actionIn(address) {
	case "delete":
		return commitment(action.OpDelete, action.ExposureNone, "opens an address that deletes")
	case "act":
		return commitment(action.OpCommit, action.ExposureNone, "opens an address that acts when requested")
	}
	return effect{}
}

// opensReading reports whether the target leads to an article or the like, so
// that its label is a title: "Delete a branch" in a manual's contents.
func (j *judgement) opensReading() bool {
	return j.destination != nil && !j.isScriptedLink() && slices.Contains(readingPageTypes, j.destination.PageType) &&
		j.target.URL != j.target.PageURL
}
