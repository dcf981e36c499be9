package e2e

import (
	"fmt"
	"image"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

const (
	hostile   = `<img src=x onerror="window.hacked=1">`
	axeSource = "../internal/console/node_modules/axe-core/axe.min.js"
)

// consoleRig works the console by keyboard alone.
type consoleRig struct {
	*rig
	page *testenv.Page
}

func (c consoleRig) eval(script string) string {
	c.Helper()
	return orFail(c.page.Eval(script))(c)
}

func (c consoleRig) until(condition string) {
	c.Helper()
	wait.For(c, func() error {
		if got, err := c.page.Eval("!!(" + condition + ")"); got != "true" {
			text, _ := c.page.Eval("document.body.innerText")
			return fmt.Errorf("not yet %s (%w) in %s", condition, err, text)
		}
		return nil
	})
}

func (c consoleRig) shows(selector, text string) {
	c.Helper()
	c.until(fmt.Sprintf("document.querySelector(%q).checkVisibility() && document.querySelector(%[1]q).innerText.includes(%q)", selector, text))
}

func (c consoleRig) keys(keys ...string) {
	c.Helper()
	for _, key := range keys {
		c.must(c.page.Press(key))
	}
}

func (c consoleRig) write(text string) { c.keys(strings.Split(text, "")...) }

func (c consoleRig) tabTo(selector string) {
	c.Helper()
	c.until(fmt.Sprintf("document.querySelector(%q)?.matches(':enabled')", selector))
	for range 100 {
		if c.eval(fmt.Sprintf("document.activeElement.matches(%q)", selector)) == "true" {
			return
		}
		c.keys("Tab")
	}
	c.Fatalf("Tab does not reach %s", selector)
}

func (c consoleRig) press(selector string) {
	c.Helper()
	c.tabTo(selector)
	c.keys("Enter")
}

// audit runs axe-core in both colour schemes, and keeps pictures if RFBGATE_PICTURES names a folder.
func (c consoleRig) audit(name string) {
	c.Helper()
	if c.eval("typeof axe") != `"object"` {
		c.eval(string(orFail(os.ReadFile(axeSource))(c)) + ";0")
	}
	c.until("[...document.images].every(image => image.naturalWidth)")
	for _, scheme := range []string{"dark", "light"} {
		c.must(c.page.Call("Emulation.setEmulatedMedia", map[string]any{"features": []any{map[string]string{"name": "prefers-color-scheme", "value": scheme}}}, nil))
		if found := c.eval("axe.run({preload: false}).then(r => r.violations.map(v => [v.id, v.nodes.map(n => n.html)]))"); found != "[]" {
			c.Errorf("%s, %s: %s", name, scheme, found)
		}
		if dir := os.Getenv("RFBGATE_PICTURES"); dir != "" {
			c.must(os.WriteFile(filepath.Join(dir, name+"-"+scheme+".png"), orFail(c.page.Screenshot())(c), 0o600))
		}
	}
}

func (c consoleRig) visit(url string, width, height int) {
	c.must(c.page.Call("Emulation.setDeviceMetricsOverride", map[string]any{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil))
	c.must(c.page.Call("Page.navigate", map[string]any{"url": url}, nil))
}

func TestConsole(t *testing.T) {
	t.Parallel()
	address, overWebSocket := orFail(testenv.FreeAddress())(t), orFail(testenv.FreeAddress())(t)
	r := newRig(t, testenv.Options{Width: 1024, Height: 720}).asking("--console", address, "--log-level", "debug", withPictures, withAPI, "--listen-ws", overWebSocket)
	c := consoleRig{r, orFail(r.desktop.OpenPage())(t)}
	t.Cleanup(c.page.Close)

	c.visit("http://"+address+"/", 1440, 1100)
	c.tabTo("#token")
	c.write("guess")
	c.keys("Enter")
	c.shows("#sign-in-error", "not an operator's token")
	c.audit("sign-in")
	c.write(r.cli("operators", "add", "night-shift"))
	c.keys("Enter")
	c.shows("#operator", "night-shift")

	c.answersRequests()
	c.searchesTheLog()
	c.stopsAndTakesOver()
	c.answersAnIncident()
	c.isAnAgentWithNoVNC(overWebSocket)

	c.visit("http://"+address+"/?#token="+strings.TrimSpace(string(orFail(os.ReadFile(filepath.Join(r.gate.State, "console.token")))(t))), 360, 1400)
	c.shows("#operator", "owner")
	r.pause()
	r.askToSend()
	c.shows("#requests", "Allow once")
	c.audit("narrow")
	c.until("document.documentElement.scrollWidth <= innerWidth && !location.hash")

	report := filepath.Join(t.TempDir(), "report.html")
	r.cli("log", "export", "--format", "html", "--output", report)
	c.visit("file://"+report, 1200, 1400)
	c.shows("main", hostile)
	c.until("document.images.length > 4 && !window.hacked")
	c.audit("report")
	if len(c.page.Complaints) > 0 {
		t.Errorf("the browser complained: %q", c.page.Complaints)
	}
}

func (c consoleRig) answersRequests() {
	c.send(c.agent().Type("Dear team"))
	orFail(c.mailer.Do("relabel Send " + hostile))(c)
	c.await("the long label", func(state testenv.MailerState) bool { return state.Places["Send"].Width > 200 })
	ask := func() {
		c.pause()
		c.send(c.agent().Click(c.at("Send")))
		c.shows("#requests", hostile)
	}
	ask()
	c.shows("#announcement", hostile)
	c.until("!document.getElementById('marker').hidden")
	c.expectLiveScreen(c.at("Body"))
	c.audit("request")
	c.press(".deny")
	c.write("not yet")
	c.keys("Enter")
	c.awaitRecord("denied by night-shift: not yet")
	c.until("document.activeElement.id == 'approvals-title'")

	ask()
	c.press(".allow")
	c.awaitFired("Send")
	c.clickBold("Send")

	ask()
	c.press(".always")
	c.keys("Tab", "3")
	c.audit("always")
	c.keys("Enter")
	c.awaitFired("Send", "Bold", "Send")
	c.shows("#grants", "0 of 3")
	c.audit("grants")
	c.press("#grants button")
	c.shows("#no-grants", "None")
	c.awaitRecord("night-shift revoked")
}

// expectLiveScreen compares a white pixel and a black one of noVNC's canvas.
func (c consoleRig) expectLiveScreen(white image.Point) {
	c.Helper()
	const red = "document.querySelector('canvas').getContext('2d').getImageData(%d, %d, 1, 1).data[0] == %d"
	c.until(fmt.Sprintf(red, white.X, white.Y, 255) + "&&" + fmt.Sprintf(red, 512, 710, 0))
}

func (c consoleRig) searchesTheLog() {
	c.tabTo("[name=q]")
	c.write("NOT yet")
	c.until("document.querySelectorAll('#records tr').length == 1")
	c.shows("#records", "night-shift (console)")
	c.press("#records button")
	c.until("document.querySelectorAll('dialog[open] img').length == 2")
	c.audit("detail")
	c.keys("Escape")
	c.tabTo("[name=outcome]")
	c.write("W")
	c.shows("#no-records", "No action matches")
	c.until("!window.hacked && !document.querySelector('img[src=x]')")
}

func (c consoleRig) stopsAndTakesOver() {
	c.press("#stop")
	c.shows("#control", "Stopped by night-shift")
	c.must(c.agent().Click(c.at("Italic")).Sync())
	c.press("#resume")
	c.shows("#control", "Agent running")

	c.pause()
	c.send(c.agent().Click(c.at("Password")).Type("guess"))
	request := c.awaitRequest("Password")
	c.shows("#requests", "Two different operators")
	c.press("#requests .buttons button:nth-child(2)")
	c.awaitOutcome(request.ID, action.HandedOver)
	c.press("#enter-screen")
	c.write(secret)
	c.await("the operator's password", func(state testenv.MailerState) bool { return state.Password == secret })
	c.must(c.agent().Type("agent").Click(c.at("Italic")).Sync())
	if seen := orFail(c.agent().Capture(image.Rect(0, 0, 1024, 640)))(c); slices.ContainsFunc(seen.Pix, func(value byte) bool { return value != 0 && value != 255 }) {
		c.Error("the agent's screen is not blank")
	}
	c.expectLiveScreen(c.at("Body"))
	c.clickOnScreen(c.at("Empty Trash"))
	c.awaitFired("Send", "Bold", "Send", "Empty Trash")
	c.audit("takeover")
	c.keys("F8")
	c.press("#resume")
	c.awaitRecord("night-shift gave the desktop back", strconv.Itoa(len(secret)+1)+" presses and keys")
	c.shows("#screen-note", "View only")
	c.clickOnScreen(c.at("Empty Trash"))
	c.clickBold("Send", "Bold", "Send", "Empty Trash")
	c.await("the password, unchanged", func(state testenv.MailerState) bool { return state.Password == secret })
	c.expectSecretNowhere()
}

func (c consoleRig) clickOnScreen(at image.Point) {
	c.eval("document.querySelector('canvas').scrollIntoView({block: 'center'})")
	event := map[string]any{"button": "left", "clickCount": 1}
	for axis, offset := range map[string]int{"x": at.X, "y": at.Y} {
		event[axis] = orFail(strconv.ParseFloat(c.eval(fmt.Sprintf("(box => box.%s + %d * box.width / 1024)(document.querySelector('canvas').getBoundingClientRect())", axis, offset)), 64))(c)
	}
	for buttons, kind := range []string{"mousePressed", "mouseReleased"} {
		event["type"], event["buttons"] = kind, 1-buttons
		c.must(c.page.Call("Input.dispatchMouseEvent", event, nil))
	}
}

func (c consoleRig) answersAnIncident() {
	c.cli("permits", "add", "send", "--target", "mailer")
	c.shows("#grants", "Send 'mailer'")
	c.observe()
	c.relays(click(c.at("Send reply"), spell(`"expect": {"text": %v, "seconds": 0.2}`, "sent "+hostile)))
	c.shows("#incident", "sent "+hostile)
	c.shows("#control", "Stopped by rfbgate")
	c.audit("incident")
	c.press("#incident .buttons button:last-child")
	c.shows("#control", "Agent running")
}

func (c consoleRig) isAnAgentWithNoVNC(address string) {
	site := orFail(testenv.StartSite(http.FileServer(http.Dir("../internal/console/web/novnc"))))(c)
	defer site.Close()
	c.visit("http://"+site.Address+"/", 1200, 900)
	c.shows("body", "rfb.min.js")
	c.relays(click(c.at("Chat")))
	c.eval(fmt.Sprintf(`import("/rfb.min.js").then(({default: RFB}) => {
		const agent = new RFB(document.body, "ws://%s");
		agent.addEventListener("connect", () => [0x68, 0x69, 0xff0d].forEach((keysym) => agent.sendKey(keysym)));
	})`, address))
	c.await("noVNC's keys", func(state testenv.MailerState) bool { return state.Chat == "hi" })
	c.cli("approvals", "deny", c.awaitRequest("key Return").ID)
}
