package devtools

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// maxHeld is above the requests that the largest pages have under way. Any more fail.
	maxHeld = 4096
	// maxURL is just beyond what the gateway reads, so that a longer one is refused there.
	maxURL = 32<<10 + 1
	// renewTime bounds the wait for pages that are busy.
	renewTime = 2 * time.Second
	maxVerbs  = 8
	maxVerb   = 64
)

// hold switches interception for the whole browser, which covers tabs, frames and workers that do not exist yet.
func (b *Browser) hold(ctx context.Context, hold bool) error {
	if !hold {
		b.holding.Store(false)
		return b.call(ctx, "", "Fetch.disable", nil, nil)
	}
	if err := b.call(ctx, "", "Fetch.enable", params{"patterns": []params{{"urlPattern": "http*"}}}, nil); err != nil {
		return err
	}
	b.starting.Store(false)
	// A page keeps the loaders that it has. Switching interception on and off in it gives it new ones.
	ctx, cancel := context.WithTimeout(ctx, renewTime)
	defer cancel()
	var renewing sync.WaitGroup
	for _, each := range b.list(func(t target) bool { return t.Type != "browser_ui" }) {
		renewing.Go(func() {
			if session, err := b.attach(ctx, each.ID); err == nil {
				_ = b.call(ctx, session, "Fetch.enable", params{"patterns": []params{{"urlPattern": "none:"}}}, nil) // not every target has requests
				b.tell(session, "Fetch.disable", nil)
			}
		})
	}
	renewing.Wait()
	b.holding.Store(true)
	return nil
}

// catchUp judges the page that a browser was started with. Chromium begins to load
// it before it answers on its port, but takes longer still to send the request.
func (b *Browser) catchUp(tab target) {
	request := action.Request{Method: "GET", URL: tab.URL[:min(len(tab.URL), maxURL)], Type: action.Navigation, Late: true, DebugPorts: b.links.Ports()}
	if strings.HasPrefix(tab.URL, "http") && !b.links.judge(b.ctx, request) {
		b.tell(tab.session, "Page.stopLoading", nil)
	}
}

type pausedRequest struct {
	RequestID, FrameID, ResourceType, RedirectedRequestID string
	Request                                               struct {
		URL, URLFragment, Method, PostData string
		Headers                            map[string]string
	}
}

func (p pausedRequest) header(name string) string {
	for key, value := range p.Request.Headers {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

var requestTypes = map[string]action.RequestType{
	"Document": action.Navigation, "XHR": action.Fetch, "Fetch": action.Fetch, "EventSource": action.Fetch, "Ping": action.Fetch, "Preflight": action.Fetch,
	"Stylesheet": action.Asset, "Image": action.Asset, "Media": action.Asset, "Font": action.Asset, "Script": action.Asset,
	"TextTrack": action.Asset, "Manifest": action.Asset,
}

func (b *Browser) paused(event message) {
	var paused pausedRequest
	if json.Unmarshal(event.Params, &paused) == nil {
		b.settle(paused)
	}
}

var overlongRequest = regexp.MustCompile(`^\{"method":"Fetch.requestPaused","params":(\{"requestId":"[^"]*","request":\{"url":"(?:[^"\\]|\\.)*",(?:"urlFragment":"(?:[^"\\]|\\.)*",)?"method":"[^"]*")`)

// pausedOverlong judges a request with a large body by the address and method that come before it.
func (b *Browser) pausedOverlong(start []byte) {
	if found := overlongRequest.FindSubmatch(start); found != nil {
		b.paused(message{Params: slices.Concat(found[1], []byte(`},"resourceType":"Fetch"}`))})
	}
}

func (b *Browser) settle(paused pausedRequest) {
	// Any other error would replace the page with an error page.
	failure := params{"requestId": paused.RequestID, "errorReason": "BlockedByClient"}
	if paused.ResourceType == "Document" {
		failure["errorReason"] = "Aborted"
	}
	select {
	case b.held <- struct{}{}:
	default:
		b.tell("", "Fetch.failRequest", failure)
		return
	}
	b.workers.Go(func() {
		defer func() { <-b.held }()
		if b.links.judge(b.ctx, b.describe(paused)) {
			b.tell("", "Fetch.continueRequest", params{"requestId": paused.RequestID})
		} else {
			b.tell("", "Fetch.failRequest", failure)
		}
	})
}

func (b *Browser) describe(paused pausedRequest) action.Request {
	address := paused.Request.URL + paused.Request.URLFragment
	request := action.Request{
		Method: paused.Request.Method[:min(len(paused.Request.Method), maxVerb)], URL: address[:min(len(address), maxURL)],
		Type: cmp.Or(requestTypes[paused.ResourceType], action.OtherRequest), Redirect: paused.RedirectedRequestID != "",
		WantsData: strings.HasPrefix(paused.header("Accept"), "application/json"), DebugPorts: b.links.Ports(),
		Verbs: verbsIn(paused.header("Content-Type"), paused.Request.PostData),
	}
	if override := paused.header("X-HTTP-Method-Override"); override != "" {
		request.Verbs = append(request.Verbs, override[:min(len(override), maxVerb)])
	}
	if request.Type == action.Navigation && !b.target(paused.FrameID).isTab() {
		request.Type = action.Frame
	}
	return request
}

var (
	// verbField is a field by which a server chooses what to do: "action", or "do[save]".
	verbField = regexp.MustCompile(`(?i)^(?:_method|_action|action|act|do|op|cmd|task|intent)(?:\[(\w+)\])?$`)
	verbValue = regexp.MustCompile(`^[A-Za-z][\w./-]{0,63}$`)
	mutation  = regexp.MustCompile(`^\s*mutation\b[^{]*\{\s*(?:\w+\s*:\s*)?(\w+)`)
)

// verbsIn returns the words by which a body names its operation. Nothing else of a body leaves the helper.
func verbsIn(contentType, body string) (verbs []string) {
	fields := fieldsOf(contentType, body)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		for _, value := range fields[name] {
			verb := ""
			if found := verbField.FindStringSubmatch(name); found != nil {
				verb = cmp.Or(found[1], value)
			} else if found := mutation.FindStringSubmatch(value); found != nil && name == "query" {
				verb = found[1]
			}
			if verbValue.MatchString(verb) && !slices.Contains(verbs, verb) && len(verbs) < maxVerbs {
				verbs = append(verbs, verb)
			}
		}
	}
	return verbs
}

// fieldsOf keeps what it has read of a malformed body, as a lenient server does.
func fieldsOf(contentType, body string) url.Values {
	fields := url.Values{}
	kind, options, _ := mime.ParseMediaType(contentType)
	var object map[string]any
	switch {
	case body == "":
	case kind == "multipart/form-data":
		parts := multipart.NewReader(strings.NewReader(body), options["boundary"])
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			value, _ := io.ReadAll(io.LimitReader(part, maxVerb+1))
			fields.Add(part.FormName(), string(value))
		}
	case json.Unmarshal([]byte(body), &object) == nil:
		for name, value := range object {
			if text, isText := value.(string); isText {
				fields.Add(name, text)
			}
		}
	default:
		fields, _ = url.ParseQuery(body)
	}
	return fields
}
