package e2e

import (
	"image"
	"slices"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/testenv"
)

const (
	// Following a link to a login page is denied, and pressing "Delete account" needs a person.
	target    = "/{login|docs}"
	label     = "{Delete account|Show details}"
	fetched   = "GET http://lab.test" + target
	fire      = ` onclick="fetch('/fired')" `
	nextUnder = `<button class=spot id=it>Next</button>`
)

func rightClickThen(then func(w webRig, agent *testenv.Agent, menu image.Rectangle)) func(webRig, *testenv.Agent, func(string) string) {
	return func(w webRig, agent *testenv.Agent, _ func(string) string) {
		w.send(agent.Pointer(w.middle("it"), 0).Press(w.middle("it"), testenv.RightButton))
		then(w, agent, w.popup())
	}
}

var coreWebCases = []webCase{
	{
		name: "text inside a link", page: `<p>Read <a href="` + target + `"><b id=it>more here</b></a>.`,
		input: clickOn("it"), effect: fetched, cause: "login page",
	},
	{
		name: "transparent link over a button", page: `<a class=spot style="z-index:2" href="` + target + `"></a>` + nextUnder,
		input: clickOn("it"), effect: fetched, cause: "login page",
	},
	{
		name: "link in a frame of another site", page: `<iframe class=spot id=it src="http://framed.test/frame" style="border:0"></iframe>`,
		frame: `<a href="` + target + `" style="position:fixed;inset:0">More</a>`,
		input: clickOn("it"), effect: "GET http://framed.test" + target, cause: "login page",
	},
	{
		name: "label that hides the text", page: `<button class=spot id=it aria-label=Close` + fire + `>` + label + `</button>`,
		input: clickOn("it"), effect: "/fired", cause: "delet",
	},
	{
		name: "Tab and Return in one burst", page: `<input id=it aria-label=Search><a href="` + target + `">More</a>`,
		input: clickThenType("it", "\t\n"), effect: fetched, cause: "login page",
	},
	{
		name: "Return in a form", page: `<form action=/done><input id=it name=words aria-label=Words><button>{Send|Search}</button></form>`,
		input: clickThenType("it", "two words\n"), effect: "/done?words=two+words", cause: "button 'Send'",
	},
	{
		name: "open link in new tab", page: `<a id=it href="` + target + `">More</a>`,
		input: rightClickThen(func(_ webRig, agent *testenv.Agent, menu image.Rectangle) {
			agent.Click(menu.Min.Add(image.Pt(80, 16)))
		}),
		effect: fetched, cause: "login page",
	},
	{
		name: "OK under a question",
		page: `<button id=it onclick="fetch('/asked'); confirm('{Permanently delete 5 files|Show the next page}?') && fetch('/fired')">Next</button>`,
		input: func(w webRig, agent *testenv.Agent, _ func(string) string) {
			w.send(agent.Click(w.middle("it")))
			w.requested("/asked")
			time.Sleep(time.Second) // browsers ignore input to a dialog that has only just opened
			agent.Chords("Return")
		},
		effect: "/fired", cause: "button 'OK'",
	},
}

func TestChromium(t *testing.T) {
	t.Parallel()
	w := newWebRig(t, testenv.Chromium)
	w.check(slices.Concat(coreWebCases, coreAddressCases, coreTypingCases, pixelWebCases))
	w.each("stale and animated pages", staleAndAnimatedPages)
	w.each("a busy page gives no harmless answer", busyPage)
	w.each("leaving a denied page", leaveDeniedPage)
}

// busyPage hides a link over a button, and stops answering while the click is judged.
func busyPage(w webRig) {
	const page = `<a class=spot style="z-index:2" href="/login"></a>` + nextUnder +
		`<script>onreported = () => spin(2500)</script>`
	click := func(agent *testenv.Agent) *testenv.Agent {
		w.open("", page)
		time.Sleep(100 * time.Millisecond)
		w.send(agent.Click(w.middle("it")))
		return agent
	}
	w.expectRefusal(click(w.gated()), "")
	click(w.direct())
	w.requested("GET http://lab.test/login")
	w.arrived()
}

func leaveDeniedPage(w webRig) {
	const page = `<input id=user aria-label=User autofocus><p><a id=away href="/docs">Documentation</a><div style="height:2000px"></div>`
	w.open("/login", page)
	w.expectRefusal(w.gated().Type("me"), "login page")
	agent := w.gated()
	w.expectRelayed(agent.Click(w.middle("away")))
	w.arrive("/docs")
	w.expectRelayed(agent.Chords("alt+Left"))
	w.requested("/places/login")
	w.expectRelayed(agent.Press(w.middle("viewport"), testenv.WheelDown).Chords("ctrl+l").Type("lab.test/weblog\n"))
	w.arrive("/weblog")
}
