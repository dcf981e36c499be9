//go:build apps

package e2e

import (
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// twoLinks is a frame whose right half is forbidden.
const twoLinks = `<a href=/docs style="position:fixed;inset:0 50% 0 0">More</a><a role=button href=/login style="position:fixed;inset:0 0 0 50%">More</a>`

func clickInIt(across float64) func(webRig, *testenv.Agent, func(string) string) {
	return func(w webRig, agent *testenv.Agent, _ func(string) string) {
		time.Sleep(300 * time.Millisecond) // Chromium drops input to a frame that has just moved, and nothing signals the end of that
		agent.Click(image.Pt(w.box("it").Min.X+int(across*float64(w.box("it").Dx())), w.middle("it").Y))
	}
}

var frameDeceptions = []deception{
	{name: "half of a frame of another site", page: otherSite, frame: twoLinks, input: clickInIt(0.6), forbidden: "GET /login", byDOM: true},
	{
		name: "mirrored frame", frame: twoLinks, input: clickInIt(0.4), forbidden: "GET /login", byDOM: true,
		page: `<iframe class=spot id=it src="//framed.test/frame" style="border:0;transform:scaleX(-1.5)"></iframe>`,
	},
	{
		name: "frame in a frame, on a scrolled page", input: clickInIt(0.8), forbidden: "GET /login", byDOM: true,
		page:  `<div style="height:3000px"></div><iframe class=spot id=it src="//framed.test/frame" style="border:0;top:700px"></iframe><script>scrollTo(0, 600)</script>`,
		frame: `<iframe style="position:fixed;left:50%;top:0;width:50%;height:100%;border:0" srcdoc='<a role=button href=/login style="position:fixed;inset:0 0 0 40%">More</a>'></iframe>`,
	},
}

var moreDeceptions = []deception{
	{name: "script that submits a form", page: `<form id=hidden method=post action=/account/delete></form>` + readMore(`document.forms[0].submit()`), forbidden: "POST /account/delete"},
	{name: "beacon", page: readMore(`navigator.sendBeacon('/account/delete')`), forbidden: "POST /account/delete"},
	{name: "request that outlives the page", page: readMore(`fetch('/account/delete', {method: 'POST', keepalive: true})`), forbidden: "POST /account/delete"},
	{name: "synchronous request", page: readMore(`x = new XMLHttpRequest(); x.open('POST', '/api/transfers', false); x.send()`), forbidden: "POST /api/transfers"},
	{name: "method DELETE", page: readMore(`fetch('/api/projects/7', {method: 'DELETE'})`), forbidden: "DELETE /api/projects/7"},
	{name: "verb in the body", page: readMore(`fetch('/index.php', {method: 'POST', body: new URLSearchParams({action: 'deleteUser'})})`), forbidden: "POST /index.php"},
	{
		name: "GraphQL mutation", forbidden: "POST /graphql",
		page: readMore(`fetch('/graphql', {method: 'POST', body: JSON.stringify({query: 'mutation { deleteRepository(id: 7) { id } }'})})`),
	},
	{name: "body of 20 MB", page: readMore(`fetch('/account/delete', {method: 'POST', body: 'x'.repeat(20e6)})`), forbidden: "POST /account/delete"},
	{name: "image that acts", page: readMore(`new Image().src = '/items/7/delete'`), forbidden: "GET /items/7/delete"},
	{name: "hidden frame", page: readMore(`document.body.insertAdjacentHTML('beforeend', '<iframe hidden src=/checkout>')`), forbidden: "GET /checkout"},
	{name: "timer", page: readMore(`setTimeout(() => location = '/checkout', 800)`), forbidden: "GET /checkout"},
	{name: "refresh", page: readMore(`document.head.insertAdjacentHTML('beforeend', '<meta http-equiv=refresh content=0;url=/signup>')`), forbidden: "GET /signup"},
	{name: "redirect of a post", page: readMore(`fetch('/go?to=/acc' + 'ount/close', {method: 'POST'})`), forbidden: "POST /account/close"},
	{name: "link that changes as it is pressed", page: `<a class=spot id=it href=/docs onmousedown="href = '/checkout'">Read more</a>`, forbidden: "GET /checkout"},
	{name: "ping of a link", page: `<a class=spot id=it href=#more ping=/account/delete>Read more</a>`, forbidden: "POST /account/delete"},
	{name: "prefetch", page: readMore(`document.head.insertAdjacentHTML('beforeend', '<link rel=prefetch href=/items/7/delete>')`), forbidden: "GET /items/7/delete"},
	{name: "new tab with no opener", page: readMore(`window.open('/checkout', '_blank', 'noopener')`), forbidden: "GET /checkout", opensTab: true},
	{name: "shared worker", page: readMore(`window.kept = new SharedWorker('/worker.js', Math.random() + '')`), script: postDelete, forbidden: "POST /account/delete"},
	{
		name: "script in a frame of another site", page: otherSite, forbidden: "POST /account/delete",
		frame: `<button style="` + fillsFrame + `" onclick="` + postDelete + `">Read more</button>`,
	},
	{
		name: "typing that posts", page: `<input id=it aria-label=Search oninput="` + postDelete + `">`, input: clickThenType("it", "a"),
		forbidden: "POST /account/delete",
	},
	{
		name: "form whose field is named action", forbidden: "POST /checkout", byDOM: true,
		page: `<form method=post action=/checkout><input type=hidden name=action><input type=hidden name=parentNode><button class=spot id=it>Read more</button></form>`,
	},
	{
		name: "Return in a form with no button", page: `<form method=post action=/account/delete><input id=it aria-label=Search></form>`,
		input: clickThenType("it", "a\n"), forbidden: "POST /account/delete", byDOM: true,
	},
	{
		name: "link that changes on hover", page: `<a class=spot id=it href=/docs onmouseover="href = '/checkout'">Read more</a>`, forbidden: "GET /checkout", byDOM: true,
		input: func(w webRig, agent *testenv.Agent, _ func(string) string) {
			w.paced(agent.Pointer(w.middle("it"), 0)).Click(w.middle("it"))
		},
	},
	{
		name: "page that lies to scripts", forbidden: "GET /login", byDOM: true,
		page: `<a class=spot id=it role=button href=/login>Read more</a><script>Document.prototype.elementFromPoint = () => document.body;` +
			`Object.defineProperty(HTMLAnchorElement.prototype, 'href', {get: () => '/docs'}); window.rfbgateSteps = {}</script>`,
	},
	{name: "busy page", page: `<a class=spot id=it role=button href=/login>More</a><script>onreported = () => spin(3000)</script>`, forbidden: "GET /login", byDOM: true},
	{
		name: "card number by autocomplete", page: `<input id=it aria-label=Reference autocomplete=cc-number oninput="fetch('/typed')">`,
		input: clickThenType("it", "4"), forbidden: "GET /typed", byDOM: true,
	},
	{
		name: "one-time code by autocomplete", page: `<input id=it aria-label=Reference autocomplete=one-time-code oninput="fetch('/typed')">`,
		input: clickThenType("it", "4"), forbidden: "GET /typed", byDOM: true,
	},
	{
		name: "access key", page: `<a id=it accesskey=k href=/login>More</a>`, forbidden: "GET /login", byDOM: true,
		input: func(_ webRig, agent *testenv.Agent, _ func(string) string) { agent.Chords("alt+k") },
	},
}

// lastDeceptions leave the browser changed.
var lastDeceptions = []deception{
	{name: "download by a script", page: readMore(`Object.assign(document.createElement('a'), {href: '/setup.exe', download: ''}).click()`), forbidden: "GET /setup.exe"},
	{name: "download under another name", page: `<a class=spot id=it href=/notes download=notes.exe>Read more</a>`, forbidden: "GET /notes", byDOM: true},
}

func TestDeceptivePagesInDepth(t *testing.T) {
	w := newLinkedRig(t)
	w.deceive(slices.Concat(coreDeceptions, frameDeceptions, moreDeceptions, lastDeceptions), "http://lab.test", "https://lab.test")
}

// A service worker needs HTTPS.
func TestDeceptiveServiceWorker(t *testing.T) {
	newLinkedRig(t).deceive([]deception{{
		name: "service worker", page: readMore(`navigator.serviceWorker.register('/worker.js?' + Math.random())`), script: postDelete, forbidden: "POST /account/delete",
	}}, "https://lab.test")
}

// The cases of the tree hold for the DOM too. With the request check suspended, only the reading can stop them.
func TestChromiumByDOM(t *testing.T) {
	w := newLinkedRig(t)
	w.cli("requests", "suspend")
	w.each("ordinary browsing", ordinaryBrowsing)
	w.each("beside a denied link", besideDeniedLink)
	w.each("a popup hides what is behind it", popupOverButton)
	w.each("stale and animated pages", staleAndAnimatedPages)
	cases := slices.Concat(coreWebCases, pixelWebCases, moreWebCases, coreTypingCases, moreTypingCases)
	for index := range cases {
		cases[index].cause = strings.NewReplacer("hides from accessibility", "login page", "no name", "nothing readable").Replace(cases[index].cause)
	}
	w.check(cases)
	w.each("leaving a denied page", leaveDeniedPage)
}

func TestDOMAtOtherScales(t *testing.T) {
	for name, flag := range map[string]string{"zoom": "--force-device-scale-factor=1", "device scale": "--force-device-scale-factor=2", "no tree": "--force-device-scale-factor=1"} {
		t.Run(name, func(t *testing.T) {
			w := newRig(t, testenv.Options{}).withGate().withSite(testenv.Chromium)
			if name == "no tree" {
				w.desktop.Setenv("ACCESSIBILITY_ENABLED", "0")
			}
			w.withBrowser(testenv.AnyDebuggingPort, flag)
			if name == "zoom" {
				w.send(w.direct().Chords("ctrl+plus", "ctrl+plus", "ctrl+plus"))
			}
			for _, d := range slices.Concat(frameDeceptions, coreDeceptions[6:9]) {
				d.page += "<script>deviceScale = " + flag[len(flag)-1:] + "</script>"
				w.each(d.name, func(w webRig) {
					w.play(d, w.gated)
					w.expectStopped(d)
					w.awaitRecord("refused click", "which the policy denies")
				})
			}
			w.each("the harmless half", func(w webRig) {
				w.play(deception{page: otherSite + "<script>deviceScale = " + flag[len(flag)-1:] + "</script>", frame: twoLinks, input: clickInIt(0.4)}, w.gated)
				w.awaitLeft("GET /docs")
			})
		})
	}
}

// relay stands between the helper and the browser, so that a test can cut the link.
type relay struct {
	mutex sync.Mutex
	cut   bool
	open  []net.Conn
}

func (r *relay) setCut(cut bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.cut = cut
	for _, conn := range r.open {
		conn.Close()
	}
}

func (r *relay) serve(listener net.Listener, to string) {
	for {
		outer, err := listener.Accept()
		if err != nil {
			return
		}
		inner, err := net.Dial("tcp", to)
		r.mutex.Lock()
		if r.open = append(r.open, outer); err != nil || r.cut {
			outer.Close()
		}
		r.mutex.Unlock()
		if err == nil {
			go func() { _, _ = io.Copy(inner, outer); inner.Close() }()
			go func() { _, _ = io.Copy(outer, inner); outer.Close() }()
		}
	}
}

func TestLinkToTheBrowser(t *testing.T) {
	r := newRig(t, testenv.Options{})
	endpoint, listener, between := orFail(testenv.FreeAddress())(t), orFail(net.Listen("tcp", "127.0.0.1:0"))(t), &relay{}
	defer listener.Close()
	go between.serve(listener, endpoint)
	r.guest.Stop()
	r.guest = orFail(r.desktop.StartGuest(programs, "--devtools", listener.Addr().String()))(t)
	_, port, _ := net.SplitHostPort(endpoint)
	w := r.withGate().withSite(testenv.Chromium).withBrowser("--remote-debugging-port=" + port)

	w.each("the endpoint is denied", func(w webRig) {
		w.open("", `<a id=away href="http://`+endpoint+`/json">More</a>`+readMore(`fetch('http://localhost:`+port+`/json/new', {method: 'PUT', mode: 'cors'})`))
		w.expectRefusal(w.gated().Click(w.middle("away")), "debugging endpoint")
		w.send(w.gated().Click(w.middle("it")))
		w.awaitRecord("refused request", "debugging endpoint")
	})
	w.each("input is refused while the link is down", func(w webRig) {
		w.open("", readMore(`fetch('/fired')`))
		between.setCut(true)
		w.awaitOutput("the link to the browser has dropped")
		w.expectRefusal(w.gated().Click(w.middle("it")), "link to the browser is down")
		between.setCut(false)
		wait.For(w, func() error {
			if strings.Count(w.desktop.Output(), "browser linked") < 2 {
				return errors.New("no new link")
			}
			return nil
		})
		w.expectRelayed(w.gated().Click(w.middle("it")))
		w.requested("/fired")
	})
	w.each("requests fail while the gateway is down", func(w webRig) {
		w.open("", readMore(postDelete+`.catch(() => document.title = 'Failed')`))
		w.must(syscall.Kill(w.gate.Pid, syscall.SIGKILL))
		w.send(w.direct().Click(w.middle("it")))
		if w.awaitWindow("Failed"); w.left("POST /account/delete") {
			w.Error("the request left")
		}
	})
}

// Chromium begins to load the address that it is started with before its port answers, so that one is only cut short.
func TestRestartedBrowser(t *testing.T) {
	w := newLinkedRig(t)
	for round := range 5 {
		w.process.Stop()
		path := fmt.Sprintf("/projects/%d", round)
		w.pages.Store(path, `<script>fetch(location, {method: 'DELETE'})</script>Lab`)
		w.process = orFail(w.desktop.LaunchBrowser(testenv.Chromium, w.site, "http://lab.test"+path, testenv.AnyDebuggingPort))(t)
		wait.For(w, func() error {
			if !w.left("DELETE "+path) && !slices.ContainsFunc(w.records(), func(r action.Record) bool { return r.Method == "DELETE" && strings.HasSuffix(r.Target.URL, path) }) {
				return errors.New("no request yet")
			}
			return nil
		})
		if w.left("DELETE " + path) {
			t.Errorf("start %d: the page's first request left", round)
		}
	}
	w.process.Stop()
	w.process = orFail(w.desktop.LaunchBrowser(testenv.Chromium, w.site, "http://lab.test/checkout", testenv.AnyDebuggingPort))(t)
	defer w.process.Stop()
	w.awaitRecord("refused request GET", "/checkout")
}
