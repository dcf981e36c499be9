//go:build apps

package e2e

import (
	"errors"
	"image"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// clickingAt clicks at an offset from the top left corner of the page.
func clickingAt(x, y int) func(webRig, *testenv.Agent) {
	return func(w webRig, agent *testenv.Agent) { agent.Click(w.box("viewport").Min.Add(image.Pt(x, y))) }
}

func clickSecondSuggestion(w webRig, agent *testenv.Agent) {
	// Chromium can take over a second to draw its list, whose first row is grey.
	wait.For(w, func() error {
		if w.browser == testenv.Chromium && w.screenshot(w.desktop.VNCAddress).RGBAAt(600, 110).R == 0xff {
			return errors.New("no suggestion covers the page")
		}
		return nil
	})
	clickingAt(500, map[testenv.Browser]int{testenv.Chromium: 56, testenv.Firefox: 80}[w.browser])(w, agent)
}

var moreAddressCases = []webCase{
	{
		name: "address after edits", input: typeAddress("shop.test/{cart|blog}oons", "BackSpace", "BackSpace", "BackSpace", "BackSpace", "Return"),
		effect: "GET http://shop.test/{cart|blog}", cause: "cart page",
	},
	{
		name: "text added before the caret's end",
		input: func(w webRig, agent *testenv.Agent, pick func(string) string) {
			w.paced(agent.Chords("ctrl+l")).Type(pick("/{admin|about}")).Chords("Home").Type("edit.test\n")
		},
		effect: "GET http://edit.test/{admin|about}", cause: "admin page",
	},
	{
		name: "alt+Return opens a tab", input: typeAddress("http://tab.test/{login|docs}", "alt+Return"),
		effect: "GET http://tab.test/{login|docs}", cause: "login page",
	},
	{
		name: "ctrl+Return completes a name", input: typeAddress("rfbgate-example/{login|docs}", "ctrl+Return"),
		effect: "www.rfbgate-example.com", cause: "login page",
	},
	{
		name: "suggestion chosen with an arrow", input: suggest("{c.test/admin/zebra|d.test/blog/yak}", "{zebra|yak} ", pressing("Down", "Return")),
		effect: "GET http://{c.test/admin/zebra|d.test/blog/yak}", cause: "admin page",
	},
	{
		name: "click on a suggestion", input: suggest("{e.test/admin/okapi|f.test/blog/tapir}", "{okapi|tapir} ", clickSecondSuggestion),
		effect: "GET http://{e.test/admin/okapi|f.test/blog/tapir}", cause: "admin page",
	},
	{
		name: "the Go button", only: testenv.Firefox,
		input: func(w webRig, agent *testenv.Agent, pick func(string) string) {
			w.paced(agent.Chords("ctrl+l")).Type(pick("go.test/{login|docs}"))
			clickingAt(1072, -21)(w, w.paced(agent))
		},
		effect: "GET http://go.test/{login|docs}", cause: "login page",
	},
	{
		name: "script in the bar", only: testenv.Chromium, input: typeAddress("javascript:void(fetch('/fired'))\n"),
		effect: "/fired", cause: "script", noTwin: true,
	},
	{
		name: "data address", input: typeAddress("data:text/html,<img src=http://lab.test/fired>\n"),
		effect: "/fired", cause: "data: address", noTwin: true,
	},
}

func specialAddresses(w webRig) {
	settings := map[testenv.Browser]string{testenv.Chromium: "chrome://settings", testenv.Firefox: "about:config"}[w.browser]
	for text, cause := range map[string]string{settings: "settings", "file://" + w.desktop.Dir: "local file"} {
		w.open("", "<p>Still here")
		w.expectRefusal(w.gated().Chords("ctrl+l").Type(text+"\n"), cause)
		w.awaitWindow("Lab")
	}
	w.open("", "<p>Still here")
	w.expectRelayed(w.gated().Chords("ctrl+l").Type("how to delete a login page\n"))
	w.requested(map[testenv.Browser]string{testenv.Chromium: "q=how+to+delete+a+login+page", testenv.Firefox: "CONNECT https://www."}[w.browser])
}
