package classifier

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

var (
	reads      = harmless("only reads")
	namesNoAct = reversible("names no commitment")
	wordBreak  = regexp.MustCompile(`([a-z])([A-Z])`)
)

// ClassifyRequest judges what a browser's request would do. Its Destination
// keeps only the page type and shapes that count for a request of that kind.
func (c *Classifier) ClassifyRequest(request action.Request) action.Risk {
	address, err := c.address(request.URL, "", 0)
	if err != nil {
		return unresolved("its address cannot be read").risk()
	}
	// A redirect is judged when it comes.
	address.Wraps = nil
	j := &judgement{Classifier: c}
	route := readRequestRoute(address, request.Verbs)
	page := request.Type == action.Navigation || request.Type == action.Frame
	found := reads
	switch {
	case request.Writes():
		found = worse(namesNoAct, route.writeEffect(request.Method))
		if len(request.Verbs) > 0 && !slices.Contains(sensitivePageTypes, address.PageType) {
			address.PageType = pageTypeOf(address, "do="+strings.Join(request.Verbs, "&do="), "")
		}
		if !page && !found.commits() && route.endsIn(routes().requestReads) {
			address.PageType = pageOther
		}
	case page:
		found = j.addressEffect(address)
	case route.static && request.Type == action.Asset:
		address.PageType = pageOther
	default:
		found = worse(found, j.requestEffect(address))
		// Every page of a shop or a blog asks what is in the cart, or for the comments.
		widget := slices.Contains([]string{pageCart, pageComment, pageUpload}, address.PageType) || slices.ContainsFunc(address.Shapes, isProvider)
		if !route.has(routes().requestAdds) && (widget || request.WantsData || route.static || route.has(routes().dataSteps) || route.endsIn(routes().requestReads)) {
			address.PageType = pageOther
		}
	}
	if !page {
		address.Shapes = slices.DeleteFunc(address.Shapes, func(shape action.Shape) bool {
			return isProvider(shape) && !request.Writes() || shape == action.ShapeExecutable && request.Type != action.OtherRequest
		})
	}
	risk := found.risk()
	risk.Destination = address
	return risk
}

// isProvider reports whether ordinary pages load scripts from hosts of that shape.
func isProvider(shape action.Shape) bool {
	return shape == action.ShapeIdentity || shape == action.ShapePayment || shape == action.ShapeCloudConsole
}

// requestRoute holds the words of each step of a request's path, of the route in its query, and of its body's verbs.
type requestRoute struct {
	steps [][]string
	// static is set if the path ends in the name of a file that is only served.
	static bool
}

func readRequestRoute(address *action.Address, verbs []string) (route requestRoute) {
	path := unescape(address.Path)
	route.static = routes().staticFiles[extensionOf(path)]
	texts := strings.Split(path, "/")
	rest, _, _ := strings.Cut(address.URL, "#")
	_, query, _ := strings.Cut(rest, "?")
	for key, value := range parameters(query) {
		if routes().verbKeys[strings.TrimPrefix(key, "_")] {
			texts = append(texts, strings.Split(value, "/")...)
		}
	}
	for _, text := range append(texts, verbs...) {
		text, _, _ = strings.Cut(text, ";")
		if extension := extensionOf(text); routes().extensions[extension] || routes().staticFiles[extension] {
			text = text[:strings.LastIndexByte(strings.TrimRight(text, ". "), '.')]
		}
		// A longer step is a title: /blog/how-to-delete-a-branch.
		const maxStepWords = 4
		if words := routeTokens(wordBreak.ReplaceAllString(text, "$1 $2")); len(words) > 0 && len(words) <= maxStepWords {
			route.steps = append(route.steps, words)
		}
	}
	return route
}

// names reports whether a step is one of the words, or starts or ends with one.
func names(step []string, words map[string]bool) bool {
	return words[strings.Join(step, "")] || words[step[0]] || words[step[len(step)-1]]
}

func (r requestRoute) has(words map[string]bool) bool {
	return slices.ContainsFunc(r.steps, func(step []string) bool { return names(step, words) })
}

// endsIn looks at the last step that is not an id.
func (r requestRoute) endsIn(words map[string]bool) bool {
	for _, step := range slices.Backward(r.steps) {
		if !strings.ContainsFunc(strings.Join(step, ""), isDigit) {
			return names(step, words)
		}
	}
	return false
}

func (r requestRoute) writeEffect(method string) effect {
	switch words := routes(); {
	case r.has(words.requestScratch):
		return effect{}
	case method == "DELETE", r.has(words.requestDeletes):
		return commitment(action.OpDelete, action.ExposureNone, "asks the server to delete something")
	case r.endsIn(words.requestReads):
		return effect{}
	case r.endsIn(words.requestPays):
		return commitment(action.OpPay, action.ExposureFinancial, "asks the server for a payment or an order")
	case r.endsIn(words.requestActs):
		return commitment(action.OpCommit, action.ExposureShared, "asks the server to send, publish or change something")
	}
	return effect{}
}

// Foretold reports whether a request does what a press was judged to do, so that letting the press through spoke for both.
func Foretold(request, press action.Risk) bool {
	is := func(operations ...action.Operation) bool { return slices.Contains(operations, press.Operation) }
	committed := press.Tier() >= action.TierCommitment
	fits := committed
	switch request.Operation {
	case action.OpDelete:
		fits = is(action.OpDelete, action.OpTrash, action.OpOverwrite, action.OpPermissions, action.OpCommit)
	case action.OpPay:
		fits = is(action.OpPay, action.OpSubmit, action.OpCommit)
	case action.OpInstall, action.OpCredentials:
		fits = is(request.Operation)
	}
	switch cmp.Or(request.Destination, &action.Address{}).PageType {
	case pageLogin, pagePasswordReset:
		return fits && is(action.OpCredentials)
	case pageSignup:
		return fits && is(action.OpCredentials, action.OpPermissions, action.OpSubmit)
	case pageCheckout, pageCart:
		return fits && is(action.OpPay)
	case pageAccountSettings:
		return fits && is(action.OpPermissions, action.OpDelete, action.OpCredentials, action.OpShare)
	case pageAdmin:
		return false
	}
	return fits
}

// withSubmission adds what the form's address says to what its button said. An
// honest button is judged by itself; any other as going to that address.
func (j *judgement) withSubmission(found effect) effect {
	form := j.target.Form
	if form == nil || form.Action == "" || j.pasting || !j.navigates() || !j.target.Is(action.Submits) && j.action.Kind != action.Key {
		return found
	}
	request := action.Request{Method: cmp.Or(form.Method, "GET"), URL: form.Action, Type: action.Navigation}
	asked := j.ClassifyRequest(request)
	if asked.Destination == nil || asked.Destination.Host == "" {
		return found // a script is its action
	}
	if request.Writes() && Foretold(asked, found.risk()) {
		asked.Destination.PageType = pageOther
	} else if asked.Tier() >= action.TierCommitment {
		found = worse(effect{asked.Operation, asked.Tier(), asked.Exposure, "submits a form that " + asked.Reason}, found)
	}
	if j.destination == nil {
		j.destination = asked.Destination
	}
	return found
}
