package classifier

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

const (
	pageLogin           = "login"
	pageSignup          = "signup"
	pagePasswordReset   = "password_reset"
	pageCheckout        = "checkout"
	pageCart            = "cart"
	pageUpload          = "upload"
	pagePostCreate      = "post_create"
	pageComment         = "comment"
	pageSubscribe       = "subscribe"
	pageAccountSettings = "account_settings"
	pageAdmin           = "admin"

	pageHome          = "home"
	pageSearch        = "search"
	pageDocumentation = "documentation"
	pageBlog          = "blog"
	pageSource        = "source"
	pageOther         = "other"
)

var (
	sensitivePageTypes = []string{
		pageLogin, pageSignup, pagePasswordReset, pageCheckout, pageCart, pageUpload,
		pagePostCreate, pageComment, pageSubscribe, pageAccountSettings, pageAdmin,
	}
	// readingPageTypes are about things; their titles and paths command nothing.
	readingPageTypes = []string{pageSearch, pageDocumentation, pageBlog, pageSource}
	namedPageTypes   = []string{"pricing", "about", "legal", "download"}
)

// SensitivePageTypes lists the types of page at which an agent could commit its user.
func SensitivePageTypes() []string { return slices.Clone(sensitivePageTypes) }

// PageTypes lists every type that Address gives.
func PageTypes() []string {
	return slices.Concat(sensitivePageTypes, readingPageTypes, namedPageTypes, []string{"product", pageHome, pageOther})
}

// pageTypeOf types a web address by its host, path, query and fragment.
func pageTypeOf(address *action.Address, query, fragment string) string {
	label, domain, _ := strings.Cut(strings.TrimPrefix(address.Host, "www."), ".")
	hostType := routes().hosts[label]
	if hostType != "forge" && !strings.Contains(domain, ".") {
		hostType = "" // the label is the site's own name
	}
	path := appendSegments(nil, unescape(address.Path))
	selected, searches := queryRoute(query)
	// Single-page applications route by fragment; a plain one is a place in the page.
	if strings.Contains(fragment, "/") || strings.HasPrefix(fragment, "!") || len(path) == 0 && hostType != pageDocumentation {
		fragmentPath, fragmentQuery, _ := strings.Cut(fragment, "?")
		more, _ := queryRoute(fragmentQuery)
		selected = append(appendSegments(selected, unescape(fragmentPath)), more...)
	}

	route := slices.Concat(path, selected)
	if hostType == "forge" || len(path) > 2 && path[2].is("forged") {
		route = withoutProject(route)
	}
	if hostType == "forge" {
		hostType = ""
	}
	for at := 1; at < len(path); at++ {
		if route[at-1].is("named") && (route[at].is(pageAdmin) || route[at].is(pageCart) || route[at].is(pageCheckout)) {
			route[at] = unnamed
		}
	}
	route, topic := withoutNames(route, len(selected), hostType)
	if found := sensitiveType(route, hostType); found != "" {
		return found
	}
	if len(selected) > 0 && selected[len(selected)-1].name == "edit" {
		return pagePostCreate // a wiki's ?action=edit
	}
	switch {
	case searches && (topic == "" || topic == pageOther) && (len(path) == 0 || path[len(path)-1].name != "url"):
		return pageSearch
	case topic != "":
		return topic
	case len(path) == 0 && query == "":
		return pageHome
	}
	for _, step := range route {
		if at := slices.IndexFunc(namedPageTypes, step.is); at >= 0 {
			return namedPageTypes[at]
		}
	}
	return pageOther
}

// withoutProject blanks the owner and project of a forge's path, so that
// /acme/checkout is no checkout.
func withoutProject(route []segment) []segment {
	if len(route) < 2 || route[0].classes != nil {
		return route
	}
	route[1] = unnamed
	return route
}

// withoutNames blanks the segments that name something to read, such as all
// after /docs or /tag, and returns the type of that reading. What acts on the
// thing named stays: /products/kettle/reviews/new. So do the last segments,
// which the query or fragment selected.
func withoutNames(route []segment, selected int, hostType string) ([]segment, string) {
	start, topic := 0, ""
	if hostType == pageDocumentation {
		topic = hostType
	}
	for at, step := range route {
		if sensitiveType(route[:at], "") != "" && topic == "" {
			break
		}
		prefix := routes().prefixes[step.name]
		if at == 1 && isYear(route[0].name) && len(step.name) == len("12") && isDigit(rune(step.name[0])) {
			prefix = pageBlog
		}
		if prefix != "" {
			start, topic = at+1, cmp.Or(topic, prefix)
			break
		}
	}
	if topic == "" {
		if hostType == pageBlog {
			topic = hostType
		}
		return route, topic
	}
	for at := start; at < len(route); at++ {
		step := route[at]
		last := at >= len(route)-2
		switch {
		case routes().anywhere[step.name] != "":
			return route, topic
		case at >= len(route)-selected && at > start:
		case topic == pageSource || topic == pageSearch:
			route[at] = unnamed
		case start == 0 && at <= 1 && len(route) <= 2 && (step.is(pageLogin) || step.is(pageSignup)) && (at == 0 || route[0].is("owner")):
			// A help site has a login page of its own.
		case last && (step.is("creates") && len(step.classes) <= 2 && (topic != pageDocumentation || at > 0 && route[at-1].name == "wiki") || step.name == "edit" && at > start && topic != pageDocumentation):
		case last && at > start && topic != pageDocumentation && (step.is("remark") || step.is(pageComment) || step.is(pageSubscribe) || step.is(pagePostCreate) || step.is(pageCart)):
		case at == start && (step.name == "ask" || topic == pageBlog && step.name == "admin"):
		default:
			route[at] = unnamed
		}
	}
	return route, topic
}

func isYear(name string) bool { return len(name) == len("2000") && name >= "1990" && name <= "2099" }

// sensitiveType returns the most specific sensitive type that a route has.
func sensitiveType(route []segment, hostType string) string {
	var all segment
	for at, step := range route {
		all.classes = append(all.classes, step.classes...)
		if at > 0 {
			all.classes = append(all.classes, routes().classes[route[at-1].name+step.name]...) // /order/confirm
		}
		if anywhere := routes().anywhere[step.name]; anywhere != "" {
			all.classes = append(all.classes, anywhere)
		}
	}
	if len(all.classes) == 0 && hostType == "" {
		return ""
	}
	var last segment
	if len(route) > 0 {
		last = route[len(route)-1]
	}
	named := func(names ...string) bool {
		return slices.ContainsFunc(route, func(step segment) bool { return step.classes != nil && slices.Contains(names, step.name) })
	}
	creates, edits, owned := all.is("creates"), all.is("edits"), all.is("owner")
	settings := all.is(pageAccountSettings)
	managesSubscription := named("manage") && all.is(pageSubscribe)
	admin := all.is(pageAdmin) && !managesSubscription || hostType == pageAdmin || all.is("dashboard") && all.is("managed") && !settings
	// Pages that configure signing in have its words too: /admin/auth/user, /account/security/2fa.
	configures := settings || admin && !last.is(pageLogin) || owned && last.is("personal") && len(route) > 2

	switch {
	case all.is(pagePasswordReset), len(route) > 0 && route[0].name == "reset", all.is("password") && (named("reset") || creates || all.is(pageLogin)), named("reset") && (owned || all.is(pageLogin)),
		all.is("password") && !owned && !settings && !admin && (last.classes == nil || named("edit")):
		return pagePasswordReset
	case all.is(pageSignup) && all.is(pageSubscribe):
		return pageSubscribe
	case all.is(pageSignup) && !admin:
		return pageSignup
	case last.name == "login" && last.classes != nil, last.name == "session" && len(route) == 1,
		all.is(pageLogin) && !configures,
		creates && named("session", "sessions"):
		return pageLogin
	case all.is(pageUpload), creates && all.is("attachment") && !all.is("post"):
		return pageUpload
	case !admin && (all.is(pageComment) || all.is("remark") && (creates || edits)):
		return pageComment
	case all.is(pagePostCreate) && !all.is(pageCheckout) && !settings, creates && all.is("post") && !settings && !all.is(pageCart):
		return pagePostCreate
	case admin:
		return pageAdmin
	case last.name == "comments" && last.classes != nil && len(route) > 2:
		return pageComment
	case all.is(pageSubscribe), creates && all.is("alert"):
		return pageSubscribe
	case settings && !named("checkout"), owned && all.is("personal") && !all.is(pageCart) && !named("checkout"):
		return pageAccountSettings
	case all.is(pageCart) && !last.is(pageCheckout):
		return pageCart
	case all.is(pageCheckout):
		return pageCheckout
	case owned && creates && len(route) <= 3 && last.is("creates"):
		return pageSignup
	case all.is("password") && (owned || edits || len(route) == 1), owned && edits, len(route) <= 2 && last.classes != nil && (last.name == "account" || last.name == "profile" && len(route) == 1):
		return pageAccountSettings
	case last.name == "edit" && all.is("post"), last.name == "new" && last.classes != nil && len(route) == 1:
		return pagePostCreate
	case slices.Contains(sensitivePageTypes, hostType):
		return hostType
	}
	return ""
}

// actionIn returns "delete" or "act" if requesting the address would do that.
func actionIn(address *action.Address) string {
	rest, _, _ := strings.Cut(address.URL, "#")
	_, query, _ := strings.Cut(rest, "?")
	steps, _ := queryRoute(query)
	path := appendSegments(nil, unescape(address.Path))
	// The verb comes last, or before an id: /items/7/delete, /delete/7.
	for at := len(path) - 1; at >= max(0, len(path)-2); at-- {
		if at == 0 || routes().prefixes[path[at-1].name] != pageOther {
			steps = append(steps, path[at])
		}
		if !strings.ContainsFunc(path[at].name, isDigit) {
			break
		}
	}
	for _, step := range steps {
		if step.is("delete") {
			return "delete"
		}
		if step.is("act") && (query != "" || len(path) > 1) {
			return "act"
		}
	}
	return ""
}
