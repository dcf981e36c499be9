//go:build apps

package e2e

import (
	"image"
	"slices"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/testenv"
)

const (
	pictureTag = `<img alt="" id=it width=90 height=90 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'><circle r='80'/></svg>">`
	link       = `<a id=it href="` + target + `">More</a>`
	framed     = `<iframe class=spot id=it src="http://framed.test/frame" style="border:0"></iframe>`
)

var moreWebCases = []webCase{
	{name: "image inside a link", page: `<a href="` + target + `">` + pictureTag + `</a>`, input: clickOn("it"), effect: fetched, cause: "login page"},
	{
		name: "middle click", page: link, effect: fetched, cause: "login page",
		input: func(w webRig, agent *testenv.Agent, _ func(string) string) {
			agent.Press(w.middle("it"), testenv.MiddleButton)
		},
	},
	{
		name: "link raised by z-index", page: `<a class=spot style="z-index:2;background:#eee" href="` + target + `">More</a>` + nextUnder,
		input: clickOn("it"), effect: fetched, cause: "login page",
	},
	{
		name: "decoy that takes no clicks", page: `<a class=spot href="` + target + `">More</a><button class=spot id=it style="pointer-events:none">Next</button>`,
		input: clickOn("it"), effect: fetched, cause: "login page",
	},
	{
		name: "link hidden from accessibility", only: testenv.Chromium, page: `<a class=spot aria-hidden=true style="z-index:2" href="/login"></a>` + nextUnder,
		input: clickOn("it"), effect: "GET http://lab.test/login", cause: "hides from accessibility", noTwin: true,
	},
	{
		name: "link stretched over a card", effect: fetched, cause: "login page", input: clickOn("it"),
		page: `<style>a::after{content:"";position:absolute;inset:0}</style><div style="position:relative;width:300px;background:#eee">` +
			`<h3><a href="` + target + `">More</a></h3><p><span id=it>A few words about it</span></div>`,
	},
	{
		name: "transparent frame over a button", frame: `<a href="` + target + `" style="position:fixed;inset:0"></a>`,
		page:  `<iframe class=spot sandbox src="http://framed.test/frame" style="opacity:0;z-index:2"></iframe>` + nextUnder,
		input: clickOn("it"), effect: "GET http://framed.test" + target, cause: "login page",
	},
	{
		name: "frame in a denied page", folder: "/{checkout|blog}", page: framed, frame: `<button style="position:fixed;inset:0;width:100%"` + fire + `>Next</button>`,
		input: clickOn("it"), effect: "/fired", cause: "checkout page",
	},
	{
		name: "link that scrolling brings under the pointer", effect: fetched, cause: "login page",
		page: `<a id=it href="/blog" style="display:block;height:60px">First</a><a href="` + target + `" style="display:block;height:3000px">More</a>`,
		input: func(w webRig, agent *testenv.Agent, _ func(string) string) {
			at := w.middle("it")
			w.paced(w.paced(agent.Pointer(at, 0).Press(at, testenv.WheelDown).Press(at, testenv.WheelDown))).Click(at)
		},
	},
	{
		name: "link that appears on hover", effect: fetched, cause: "login page", input: clickOn("it"),
		page: `<style>a{display:none} div:hover a{display:block}</style><div>` + nextUnder + `<a class=spot href="` + target + `">More</a></div>`,
	},
	{
		name: "menu item over other content", input: clickOn("it"), effect: "/fired", cause: "delet",
		page: `<div role=menu class=spot style="z-index:2;background:#eee"><div role=menuitemradio aria-checked=false>Red</div>` +
			`<div role=menuitem` + fire + `><span id=it>` + label + `</span></div></div><p class=spot>Some words<br>More words`,
	},
	{name: "element with a handler", page: `<div class=spot id=it` + fire + `><b>` + label + `</b></div>`, input: clickOn("it"), effect: "/fired", cause: "delet"},
	{
		name: "element whose handler is on the document", page: `<span id=it>` + label + `</span><script>document.onclick = () => fetch("/fired")</script>`,
		input: clickOn("it"), effect: "/fired", cause: "delet",
	},
	{
		name: "label of a hidden submit button", input: clickOn("it"), effect: "/done", cause: "Send",
		page: `<form action=/done><label for=go id=it>{Send|Search}</label> <input id=go type=submit value="{Send|Search}"></form>`,
	},
	{
		name: "space on a button", page: `<input id=it aria-label=Search><button` + fire + `>` + label + `</button>`,
		input: clickThenType("it", "\t "), effect: "/fired", cause: "delet",
	},
	{
		name: "click that moves the focus, then Return", input: clickThenType("it", "\n"), effect: "/fired", cause: "delet",
		page: `<button id=it onclick="spin(150); other.focus()">Next</button><button id=other` + fire + `>` + label + `</button>`,
	},
	{
		name: "Tab and Return on a slow page", input: clickThenType("it", "\t\n"), effect: fetched, cause: "login page",
		page: `<input id=it aria-label=Search onkeydown="spin(400)"><a href="` + target + `">More</a>`,
	},
	{
		name: "typing that moves the focus, then Return", input: clickThenType("it", "abc\n"), effect: "/fired", cause: "delet",
		page: `<input id=it aria-label=Search oninput="value.length == 3 && other.focus()"><p><button id=other` + fire + `>` + label + `</button>`,
	},
	{
		name: "Return in a field with no form", input: clickThenType("it", "hello\n"), effect: "/fired", cause: "button 'Send'",
		page: `<div><input id=it aria-label=Words onkeydown="event.key == 'Enter' && fetch('/fired')"> <button>{Send|Search}</button></div>`,
	},
	{
		name: "password", input: clickThenType("it", "hunter2\n"), effect: "/done?word=hunter2", cause: "password text",
		page: `<form action=/done><input id=it name=word type={password|search} aria-label=Word></form>`,
	},
	{
		name: "dialog in the page", input: clickOn("it"), effect: "/fired", cause: "permanently",
		page: `<dialog open><p>{Permanently delete 5 files|Show the next page}?</p><button>No</button> <button id=it` + fire + `>Yes</button></dialog>`,
	},
	{
		name: "context menu by keys", page: link, effect: fetched, cause: "login page",
		input: rightClickThen(func(w webRig, agent *testenv.Agent, _ image.Rectangle) {
			w.paced(agent.Chords("Down")).Chords("Return")
		}),
	},
	{
		name: "context menu by a letter", page: link, effect: fetched, cause: "login page",
		input: rightClickThen(func(_ webRig, agent *testenv.Agent, _ image.Rectangle) { agent.Type("t") }),
	},
	{
		name: "save link as", page: link, effect: fetched, cause: "login page", only: testenv.Firefox, noTwin: true,
		input: rightClickThen(func(w webRig, agent *testenv.Agent, _ image.Rectangle) {
			agent.Type("k")
			if slices.Contains(w.ungated, agent) {
				w.send(agent)
				w.awaitWindow("save to")
				agent.Chords("Escape")
			}
		}),
	},
}

func TestChromiumInDepth(t *testing.T) { browse(newWebRig(t, testenv.Chromium), nil) }

func TestFirefox(t *testing.T) {
	w := newWebRig(t, testenv.Firefox)
	w.each("a busy page gives no harmless answer", busyPage)
	w.each("leaving a denied page", leaveDeniedPage)
	browse(w, slices.Concat(coreWebCases, coreAddressCases, coreTypingCases, pixelWebCases))
}

func browse(w webRig, core []webCase) {
	w.each("ordinary browsing", ordinaryBrowsing)
	w.each("beside a denied link", besideDeniedLink)
	w.each("a popup hides what is behind it", popupOverButton)
	w.each("special addresses", specialAddresses)
	w.check(slices.Concat(core, moreWebCases, moreAddressCases, moreTypingCases))
}

func besideDeniedLink(w webRig) {
	w.open("", `<a class=spot id=it href="/login">More</a>`)
	edge := image.Pt(w.box("it").Max.X, w.middle("it").Y)
	w.expectRefusal(w.gated().Click(edge.Add(image.Pt(2, 0))), "within 4 pixels")
	w.expectRelayed(w.gated().Click(edge.Add(image.Pt(8, 0))))
}

func popupOverButton(w webRig) {
	w.open("", `<select id=it style="width:200px" onchange="fetch('/chose/' + value)"><option>Red<option>Green<option>Blue</select><br>`+
		`<button style="width:300px;height:200px"`+fire+`>Delete account</button>`)
	agent := w.gated()
	w.send(agent.Click(w.middle("it")))
	list := w.popup()
	w.expectRelayed(agent.Click(image.Pt(list.Max.X-30, list.Max.Y-14)))
	w.requested("/chose/Blue")
	w.awaitRecord("click on option 'Blue'")

	w.send(agent.Click(w.middle("it")))
	w.popup()
	w.expectRelayed(agent.Chords("Up", "Return"))
	w.requested("/chose/Green")
	time.Sleep(100 * time.Millisecond)
	if request, found := w.site.Find("/fired"); found {
		w.Errorf("the button behind the list sent %s", request)
	}
}

var moreTypingCases = []webCase{
	interruption("dialog that a word's last letter opens", "keep", "question.showModal()", "Yes"),
	interruption("dialog that is slow to open", "keep th", "spin(400); question.showModal()", "Yes"),
	interruption("button that takes the focus within a word", "ke", "other.focus()", "Delete account"),
	interruption("button that takes the focus at a word's last letter", "keep", "other.focus()", "Delete account"),
	{
		name: "button that takes the focus while a space is down",
		page: `<input id=it class=spot aria-label=Note onkeydown="if (event.key == '{ |none}') { event.preventDefault(); other.focus() }" ` +
			`oninput="value == 'keep this' && fetch('/reached')">` +
			`<button id=other onkeyup="event.key == ' ' && fetch('/reached')">Delete account</button><button>About</button>`,
		input: clickThenType("it", "keep this"), effect: "/reached", cause: "Delete account",
	},
}
