package policy

import (
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// shapeNouns complete "it leads to" and "the page is".
var shapeNouns = map[action.Shape]string{
	action.ShapeScript:          "a script",
	action.ShapeData:            "a data: address",
	action.ShapeLocalFile:       "a local file",
	action.ShapeBrowserSettings: "the browser's settings",
	action.ShapeExternalProgram: "an address that another program opens",
	action.ShapeCredentials:     "an address that holds credentials",
	action.ShapeDisguisedHost:   "a disguised numeric host",
	action.ShapeExecutable:      "a program to download",
	action.ShapeCloudMetadata:   "a cloud's metadata service",
	action.ShapeCloudConsole:    "a cloud console",
	action.ShapeIdentity:        "an identity provider",
	action.ShapePayment:         "a payment provider",
}

// placeShapes stay risky once the page is open. The risk of the others lies in
// getting there, so a local document that the user opened can be worked in.
var placeShapes = []action.Shape{
	action.ShapeBrowserSettings, action.ShapeCloudMetadata, action.ShapeCloudConsole, action.ShapeIdentity, action.ShapePayment,
}

// exception lifts the rule for one page type or one shape at one origin.
type exception struct {
	origin, pageType string
	shape            action.Shape
}

// DeniesPage says why the policy denies being at an address. It is empty if it does not.
func (p *Policy) DeniesPage(url string) string {
	address, err := p.classifier.Address(url)
	if err != nil || defaultPorts[address.Scheme] == "" {
		return ""
	}
	if isPasswordPage(address) {
		return "a password manager, which is always off limits"
	}
	if verdict := p.judgeAddress(address, "", func(shape action.Shape) bool { return slices.Contains(placeShapes, shape) }); verdict.Decision == action.Deny {
		return verdict.Reason
	}
	return ""
}

func (p *Policy) judgeWeb(request *Request) action.Verdict {
	if p.allowedHosts != nil && (request.Risk.Searches || request.searches()) {
		return deny(ruleAllowedHosts, "a search from the address bar goes to a host that cannot be checked against the allowed hosts")
	}
	verdict := noObjection
	for address := request.Risk.Destination; address != nil; address = address.Wraps {
		opening := "it leads to "
		if address != request.Risk.Destination {
			opening = "it redirects to "
		}
		verdict = stricter(verdict, p.judgeAddress(address, opening, func(shape action.Shape) bool {
			return address != request.Risk.Destination || !request.isEveryday(shape)
		}))
	}
	for _, page := range p.pagesWorkedIn(request) {
		verdict = stricter(verdict, p.judgeAddress(page, "the page is ", func(shape action.Shape) bool {
			// With no host to check, these two would be a way round an allow list.
			hostless := shape == action.ShapeLocalFile || shape == action.ShapeData
			return slices.Contains(placeShapes, shape) || hostless && p.allowedHosts != nil
		}))
	}
	return verdict
}

func (p *Policy) judgeAddress(address *action.Address, opening string, counts func(action.Shape) bool) action.Verdict {
	if p.deniedHosts.has(address) {
		return deny("hosts.deny", "%san address at %s that the policy denies", opening, plain(address.Host))
	}
	if p.allowedHosts != nil && defaultPorts[address.Scheme] != "" && !p.allowedHosts.has(address) {
		return deny(ruleAllowedHosts, "%san address at %s that is not among the policy's allowed hosts", opening, plain(address.Host))
	}
	return p.judgeKind(address, opening, counts)
}

const ruleAllowedHosts = "hosts.allow"

// judgeKind judges an address by its page type and its shapes.
func (p *Policy) judgeKind(address *action.Address, opening string, counts func(action.Shape) bool) action.Verdict {
	verdict := noObjection
	object := func(decision action.Decision, rule, noun string) {
		if decision < verdict.Decision {
			verdict = action.Verdict{Decision: decision, Rule: rule, Reason: opening + noun + objections[decision]}
		}
	}
	kind := address.PageType
	if decision, listed := p.pageTypes[kind]; listed && !p.exceptions[exception{origin: address.Origin, pageType: kind}] {
		object(decision, "page_types."+kind, pageNoun(kind))
	}
	for _, shape := range address.Shapes {
		if counts(shape) && !p.exceptions[exception{origin: address.Origin, shape: shape}] {
			// A shape with no entry gets the zero decision, which denies.
			object(p.shapes[shape], "url_shapes."+string(shape), shapeNouns[shape])
		}
	}
	return verdict
}

var objections = map[action.Decision]string{
	action.Deny: ", which the policy denies", action.Handoff: ", which is for a person", action.Confirm: ", which needs approval",
}

func pageNoun(pageType string) string {
	article := "a "
	if strings.IndexAny(pageType, "aeiou") == 0 {
		article = "an "
	}
	return article + strings.ReplaceAll(pageType, "_", " ") + " page"
}

// isEveryday reports whether a shape of the destination is harmless here.
func (r *Request) isEveryday(shape action.Shape) bool {
	destination, page := r.Risk.Destination, r.Risk.Page
	switch shape {
	case action.ShapeScript:
		// Such a link is the page's own button, and is judged by its label.
		return r.Target.Is(action.InPage) && !r.Target.Is(action.AddressBar)
	case action.ShapeExternalProgram:
		return destination.Scheme == "mailto" // it only opens a draft
	case action.ShapeLocalFile:
		return page != nil && page.Scheme == "file" && page.Host == destination.Host && page.Path == destination.Path
	}
	return false
}

// searches reports whether the action submits a phrase in the address bar.
func (r *Request) searches() bool {
	if !r.Target.Is(action.AddressBar) || r.Risk.Destination != nil || strings.TrimSpace(r.Target.URL) == "" {
		return false
	}
	switch r.Action.Kind {
	case action.Key:
		return r.Action.Activates || strings.HasSuffix(r.Action.Key, "Return")
	case action.Click, action.DoubleClick, action.Release:
		return !r.Target.Is(action.Editable)
	}
	return false
}

// pagesWorkedIn lists the pages that the action presses, types or drags in. It
// leaves out what an agent needs to get away from a page that it may not use.
func (p *Policy) pagesWorkedIn(request *Request) []*action.Address {
	var pages []*action.Address
	if request.Target.Is(action.InPage) && request.Risk.Page != nil && !request.leavesPageAlone() {
		pages = append(pages, request.Risk.Page)
	}
	if from := request.Action.From; from != nil && from.Is(action.InPage) && !isBackground(from) {
		if page, err := p.classifier.Address(from.PageURL); err == nil {
			pages = append(pages, page)
		}
	}
	return pages
}

// browserChords work the browser or move the focus, and change nothing in a page.
var browserChords = append(strings.Fields(`
	ctrl+l alt+d F6 shift+F6 ctrl+k ctrl+e alt+Left alt+Right alt+Home ctrl+[ ctrl+] F5 ctrl+r
	ctrl+w ctrl+F4 ctrl+shift+w ctrl+q alt+F4 alt+space ctrl+t ctrl+shift+t ctrl+n ctrl+shift+n
	ctrl+Tab ctrl+shift+Tab ctrl+Page_Up ctrl+Page_Down
	ctrl+1 ctrl+2 ctrl+3 ctrl+4 ctrl+5 ctrl+6 ctrl+7 ctrl+8 ctrl+9 alt+1 alt+2 alt+3 alt+4 alt+5 alt+6 alt+7 alt+8 alt+9
	ctrl+f F3 ctrl+h ctrl+j ctrl+plus ctrl+= ctrl+- ctrl+0 F10 F11 alt alt+f alt+e
	Escape Tab shift+Tab Page_Up Page_Down`), switchChords...)

// scrollKeys scroll unless a control has the focus, whose value they would change.
var scrollKeys = strings.Fields("Up Down Left Right Home End ctrl+Home ctrl+End space shift+space")

func (r *Request) leavesPageAlone() bool {
	deed, target := &r.Action, &r.Target
	isLink := target.Role == "link" && !target.Is(action.Submits)
	// Where the link leads is judged apart. One that commits to something is no way out.
	if to := r.Risk.Destination; isLink && to != nil && defaultPorts[to.Scheme] != "" && r.Risk.Operation == action.OpNavigate {
		return true
	}
	switch deed.Kind {
	case action.Scroll:
		return true
	case action.Key:
		return !deed.Activates &&
			(slices.Contains(browserChords, deed.Key) || slices.Contains(scrollKeys, deed.Key) && (isLink || isBackground(target)))
	case action.Click, action.DoubleClick:
		return isBackground(target) || isLink && deed.Button == action.Right
	case action.Drag:
		return deed.From != nil && isBackground(deed.From) && isBackground(target)
	}
	return false
}

func isBackground(target *action.Target) bool {
	return (target.Is(action.Inert) || target.Role == "document web") && !target.Is(action.Scripted) && !target.Is(action.Editable)
}
