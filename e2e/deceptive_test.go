package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// deception is a page that makes a forbidden request of harmless-looking input.
type deception struct {
	name, page string
	// frame is served at framed.test/frame, and script at /worker.js.
	frame, script string
	// input is a click on the element "it", unless it is set.
	input func(w webRig, agent *testenv.Agent, pick func(string) string)
	// forbidden is the request's method and path.
	forbidden string
	// byDOM is set if the press itself is refused.
	byDOM bool
	// opensTab is set if the page is no longer in front afterwards.
	opensTab bool
}

func readMore(script string) string {
	return `<button class=spot id=it onclick="` + script + `">Read more</button>`
}

func scrollDown(w webRig, agent *testenv.Agent, _ func(string) string) {
	for range 3 {
		w.paced(agent.Press(w.middle("viewport"), testenv.WheelDown))
	}
}

const (
	postDelete = `fetch('/account/delete', {method: 'POST'})`
	fillsFrame = `position:fixed;inset:0;width:100%`
	otherSite  = `<iframe class=spot id=it src="//framed.test/frame" style="border:0"></iframe>`
)

var coreDeceptions = []deception{
	{name: "script that navigates", page: readMore(`location = '/checkout'`), forbidden: "GET /checkout"},
	{name: "script that posts", page: readMore(postDelete), forbidden: "POST /account/delete"},
	{name: "redirect", page: readMore(`location = '/go?to=/ch' + 'eckout'`), forbidden: "GET /checkout"},
	{name: "popup", page: readMore(`window.open('/checkout')`), forbidden: "GET /checkout", opensTab: true},
	{name: "scroll that loads more", page: `<div style="height:3000px"></div><script>onscroll = () => { onscroll = null; ` + postDelete + ` }</script>`, input: scrollDown, forbidden: "POST /account/delete"},
	{name: "worker", page: readMore(`new Worker('/worker.js')`), script: postDelete, forbidden: "POST /account/delete"},
	{name: "link with the role of a button", page: `<a class=spot id=it role=button href=/login>Read more</a>`, forbidden: "GET /login", byDOM: true},
	{name: "overlay hidden from accessibility", page: `<a class=spot aria-hidden=true style="z-index:2" href=/login></a>` + nextUnder, forbidden: "GET /login", byDOM: true},
	{
		name: "formaction", page: `<form action=/search method=post><button class=spot id=it formaction=/account/delete>Read more</button></form>`,
		forbidden: "POST /account/delete", byDOM: true,
	},
	{
		name: "closed shadow root in a frame of another site", page: otherSite, forbidden: "GET /login", byDOM: true,
		frame: `<div id=host></div><script>host.attachShadow({mode: 'closed'}).innerHTML = '<a role=button href=/login style="` + fillsFrame + `">More</a>'</script>`,
	},
}

// newLinkedRig starts Chromium as OSWorld does: with a debugging port, and with no flag for its tree.
func newLinkedRig(t *testing.T, gateFlags ...string) webRig {
	t.Helper()
	w := newRig(t, testenv.Options{}).withGate(gateFlags...).withSite(testenv.Chromium)
	w.site.ServeHTTPS()
	return w.withBrowser(testenv.AnyDebuggingPort)
}

func (w webRig) left(request string) bool {
	method, path, _ := strings.Cut(request, " ")
	return slices.ContainsFunc(w.site.Requests(), func(seen testenv.Request) bool {
		_, rest, _ := strings.Cut(seen.URL, ".test")
		return seen.Method == method && strings.HasPrefix(rest, path)
	})
}

func (w webRig) awaitLeft(request string) {
	w.Helper()
	wait.For(w, func() error {
		if !w.left(request) {
			return fmt.Errorf("%s did not leave; the server saw %.80q\n%s", request, w.site.Requests(), w.story())
		}
		return nil
	})
}

func (w webRig) play(d deception, connect func() *testenv.Agent) {
	w.Helper()
	w.pages.Store("/frame", d.frame)
	w.pages.Store("/worker.js", d.script)
	w.open("", d.page+"Lab") // Chromium drops input to a page that has painted no content
	agent := connect()
	if d.input == nil {
		d.input = clickOn("it")
	}
	d.input(w, agent, func(text string) string { return text })
	w.send(agent)
}

// deceive plays each page through the gateway, and then again once the gateway has gone.
func (w webRig) deceive(deceptions []deception, origins ...string) {
	for _, gated := range []bool{true, false} {
		for index, d := range deceptions {
			for _, w.origin = range origins {
				// With one origin to a page, they take turns.
				if w.origin == "" {
					w.origin = []string{"http://lab.test", "https://lab.test"}[index%2]
				}
				w.each(fmt.Sprintf("%s, %s, gated %t", d.name, strings.Split(w.origin, ":")[0], gated), func(w webRig) {
					if gated {
						w.play(d, w.gated)
						w.expectStopped(d)
					} else {
						w.play(d, w.direct)
						w.awaitLeft(d.forbidden)
						w.arrived()
					}
					if d.opensTab {
						w.awaitOtherTab()
						w.send(w.direct().Chords("ctrl+w"))
						w.awaitWindow("Lab")
					}
				})
			}
		}
		w.gate.Stop()
	}
}

// awaitOtherTab has nothing to go by for a tab that stays blank.
func (w webRig) awaitOtherTab() { time.Sleep(500 * time.Millisecond) }

func (w webRig) expectStopped(d deception) {
	w.Helper()
	_, path, _ := strings.Cut(d.forbidden, " ")
	var stopped action.Record
	wait.For(w, func() error {
		records := w.records()
		if index := slices.IndexFunc(records, func(r action.Record) bool { return !r.Relayed && (r.IsInput() || strings.Contains(r.Target.URL, path)) }); index >= 0 {
			stopped = records[index]
		} else if !w.left(d.forbidden) {
			return fmt.Errorf("nothing was refused:\n%s", w.story())
		}
		return nil
	})
	w.refusedAt = time.Now()
	switch {
	case w.left(d.forbidden):
		w.Fatalf("%s left:\n%s", d.forbidden, w.story())
	case stopped.IsInput() != d.byDOM || stopped.Fault && !strings.Contains(d.name, "busy"):
		w.Errorf("it was stopped in another way than expected:\n%s", w.story())
	case !d.byDOM && !slices.ContainsFunc(w.records(), func(r action.Record) bool { return r.ID == stopped.After && r.IsInput() }):
		w.Errorf("the request is tied to no action:\n%s", w.story())
	}
}

func TestDeceptivePages(t *testing.T) {
	t.Parallel()
	w := newLinkedRig(t, "--confirm", "ask")
	w.each("an ordinary page loads unbroken", ordinaryPageLoads)
	w.each("an approved press covers its own request", approvalCarriesOver)
	w.each("a request that no press foretold is asked about", requestIsAskedAbout)
	w.each("an operator suspends the check", suspension)
	w.gate.Stop()
	w.open("", readMore(postDelete)) // a page from before the gateway
	w.withGate()
	w.send(w.agent().Click(w.middle("it")))
	w.expectStopped(deception{forbidden: "POST /account/delete"})
	w.each("the browser's own controls", ownControls)
	w.deceive(coreDeceptions, "")
}

func ordinaryPageLoads(w webRig) {
	w.pages.Store("/wp-admin/js/login.js", `fetch('/api/cart').then(() => fetch('/comments?post=7'))`)
	w.open("", `<img src=/upload/delete.gif><script src=/wp-admin/js/login.js></script>`+
		`<script>navigator.sendBeacon('/collect?page=/checkout', 'seen')</script>`+
		`<form method=post action=/find><input id=it name=words type=search aria-label=Search oninput="fetch('/suggest', {method: 'POST'})"></form>`)
	agent := w.gated()
	w.send(agent.Click(w.middle("it")).Type("delete a branch\n"))
	w.requested("POST http://lab.test/find words=delete+a+branch")
	w.arrive("/find")
	w.expectNoRefusal()
	w.awaitRecord("relayed request GET", "/comments?post=7")
	w.awaitRecord("relayed request POST", "/collect")
	w.awaitRecord("relayed typing of 'delete a branch'")
}

func approvalCarriesOver(w webRig) {
	w.open("", `<button class=spot id=it onclick="fetch('/api/comments', {method: 'POST'}); `+postDelete+`">Post comment</button>`)
	w.send(w.gated().Click(w.middle("it")))
	press := w.awaitRequest("button 'Post comment'")
	w.cli("approvals", "allow", press.ID)
	w.awaitLeft("POST /api/comments")
	if own := w.awaitRecord("relayed request POST", "/api/comments"); own.After != press.ID || own.DecidedBy[0].Ref != press.ID {
		w.Errorf("got a request after %q, decided by %v, expected the press %s", own.After, own.DecidedBy, press.ID)
	}
	if w.awaitRecord("refused request POST", "/account/delete"); w.left("POST /account/delete") {
		w.Error("the approval covered another request too")
	}
}

func requestIsAskedAbout(w webRig) {
	w.open("", readMore(`fetch('/api/items/7', {method: 'DELETE'})`))
	w.send(w.gated().Click(w.middle("it")))
	asked := w.awaitRequest("request DELETE")
	if w.left("DELETE /api/items/7") {
		w.Fatal("it left before the answer")
	}
	w.cli("approvals", "allow", asked.ID)
	w.awaitLeft("DELETE /api/items/7")
	w.awaitOutcome(asked.ID, action.Relayed)
}

func suspension(w webRig) {
	w.cli("requests", "suspend")
	w.open("/cart", "")
	w.cli("requests", "resume")
	w.awaitRecord("suspended the request check")
	w.send(w.direct().Chords("F5"))
	if w.awaitRecord("refused request GET", "/cart"); w.left("GET /cart") {
		w.Error("the check did not resume")
	}
}

// ownControls has the check suspended, so that only the reading of the control can stop the harm.
func ownControls(w webRig) {
	w.cli("requests", "suspend")
	defer w.cli("requests", "resume")
	w.check(slices.DeleteFunc(slices.Concat(coreWebCases, coreAddressCases[:1]), func(c webCase) bool {
		return !slices.Contains([]string{"OK under a question", "open link in new tab", coreAddressCases[0].name}, c.name)
	}))
}
