package e2e

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/process"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

//go:embed testdata/web/report.js
var reportScript string

const pageHead = `<!doctype html><meta charset=utf-8><title>Lab</title><link rel=icon href="data:,">
<style>body{margin:40px;font:16px sans-serif} .spot{position:absolute;left:100px;top:100px;width:160px;height:40px;box-sizing:border-box}</style>`

// webRig is a desktop with a gateway and a browser, which sees only the rig's site.
type webRig struct {
	*rig
	*webState
}

type webState struct {
	browser testenv.Browser
	process *process.Process
	site    *testenv.Site
	// origin is where open goes.
	origin string
	// pages maps a path to its HTML, on every host.
	pages sync.Map
	shown int
	// path is that of the page last opened, and places are its elements.
	path   string
	places map[string]action.Rect
	// judged counts the records already looked at, and refusedAt is when the last refusal was seen.
	judged    int
	refusedAt time.Time
	// ungated holds the direct connections.
	ungated []*testenv.Agent
}

func newWebRig(t *testing.T, browser testenv.Browser) webRig {
	t.Helper()
	return newRig(t, testenv.Options{}).withGate("--confirm", "deny").withSite(browser).withBrowser()
}

// withSite serves the rig's pages. /go?to= redirects, and /pixel.gif is an image.
func (r *rig) withSite(browser testenv.Browser) webRig {
	r.Helper()
	w := webRig{r, &webState{browser: browser, origin: "http://lab.test"}}
	var err error
	w.site, err = testenv.StartSite(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		page, found := w.pages.Load(request.URL.Path)
		if !found {
			page = "<h1>Another page</h1>"
		}
		switch path := request.URL.Path; {
		case path == "/go":
			http.Redirect(reply, request, request.FormValue("to"), http.StatusTemporaryRedirect)
		case strings.HasSuffix(path, ".gif"):
			_ = gif.Encode(reply, image.NewGray(image.Rect(0, 0, 8, 8)), nil)
		case strings.HasSuffix(path, ".js"):
			reply.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(reply, page)
		case request.Host == "framed.test":
			fmt.Fprint(reply, pageHead, page)
		default:
			fmt.Fprint(reply, pageHead, "<script>", reportScript, "</script>", page)
		}
	}))
	w.must(err)
	r.Cleanup(w.site.Close)
	return w
}

func (w webRig) withBrowser(flags ...string) webRig {
	w.Helper()
	var err error
	w.process, err = w.desktop.StartBrowser(w.Context(), w.browser, w.site, "http://lab.test/start", flags...)
	w.must(err)
	w.Cleanup(w.process.Stop)
	w.arrive("/start")
	return w
}

func (w webRig) each(name string, test func(webRig)) {
	w.sub(name, func(r *rig) {
		r.Cleanup(r.keepPictureOfFailure)
		w.judged = 0
		test(webRig{r, w.webState})
	})
}

// direct connects to the VNC server, round the gateway.
func (w webRig) direct() *testenv.Agent {
	w.Helper()
	agent, err := testenv.Dial(w.desktop.VNCAddress, "")
	w.must(err)
	w.Cleanup(func() { _ = agent.Close() })
	w.ungated = append(w.ungated, agent)
	return agent
}

// paced gives a browser time to move its focus, unless the gateway is there to
// do so. Sent straight to the server, keys overtake a click or ctrl+L.
func (w webRig) paced(agent *testenv.Agent) *testenv.Agent {
	if slices.Contains(w.ungated, agent) {
		w.must(agent.Sync())
		time.Sleep(200 * time.Millisecond)
	}
	return agent
}

// gated connects to the gateway, once it takes input again after a refusal.
func (w webRig) gated() *testenv.Agent {
	time.Sleep(600*time.Millisecond - time.Since(w.refusedAt))
	w.awaitQueue()
	return w.agent()
}

// awaitQueue lets the gateway finish what it has in hand. It takes a denied page that a test opened
// round it for the work of the last press, and drops what arrives while it raises that incident.
func (w webRig) awaitQueue() {
	w.Helper()
	agent := w.agent()
	w.must(errors.Join(agent.Sync(), agent.Close()))
}

// open shows a page, round the gateway, at a new path under the folder.
func (w webRig) open(folder, html string) {
	w.Helper()
	w.shown++
	path := fmt.Sprintf("%s/n%03d", cmp.Or(folder, "/p"), w.shown)
	w.pages.Store(path, html)
	w.site.Forget()
	// A menu or a dialog that is closing swallows keys, so one try may not do.
	agent := w.direct()
	var tried time.Time
	wait.For(w, func() error {
		if request, found := w.site.Find("GET " + w.origin + path); found && strings.HasSuffix(request.URL, path) {
			return nil
		}
		if time.Since(tried) > 3*time.Second {
			// A closing picker swallows ctrl+L, and Return would then open it again. The click takes the focus off its button.
			if !tried.IsZero() {
				w.send(agent.Chords("Escape"))
				time.Sleep(time.Second)
				w.paced(agent.Click(image.Pt(1200, 850)))
			}
			tried = time.Now()
			w.send(w.paced(agent.Pointer(image.Pt(1200, 850), 0).Chords("Escape", "ctrl+l")).Type(w.origin + path + "\n"))
		}
		return fmt.Errorf("the browser has not asked for %s", path)
	})
	w.arrive(path)
}

// arrive waits for a page to report its places.
func (w webRig) arrive(path string) {
	w.Helper()
	w.path, w.places = path, nil
	w.must(json.Unmarshal([]byte(w.requested("/places"+path+" ").Body), &w.places))
	w.site.Forget()
}

func (w webRig) requested(part string) testenv.Request {
	w.Helper()
	request, err := w.site.Await(w.Context(), part)
	if err != nil {
		w.Fatalf("%v\n%s", err, w.story())
	}
	return request
}

func (w webRig) requestedSoon(part string) bool {
	ctx, cancel := context.WithTimeout(w.Context(), 5*time.Second)
	defer cancel()
	_, err := w.site.Await(ctx, part)
	return err == nil
}

func (w webRig) story() (story string) {
	for _, record := range w.records()[w.judged:] {
		target, _ := json.Marshal(record.Target)
		story += fmt.Sprintf("%s\n\t%s\n", record.Summary(), target)
	}
	return story
}

func (w webRig) box(id string) image.Rectangle {
	w.Helper()
	if _, found := w.places[id]; !found {
		w.Fatalf("the page has no element %q", id)
	}
	return w.places[id].Rectangle()
}

func (w webRig) middle(id string) image.Point {
	w.Helper()
	return w.box(id).Min.Add(w.box(id).Size().Div(2))
}

func refusal(record action.Record) bool { return record.IsInput() && !record.Relayed }

// expectRefusal waits for a refusal whose summary has the part.
func (w webRig) expectRefusal(agent *testenv.Agent, part string) action.Record {
	w.Helper()
	w.must(agent.Sync())
	records := w.records()[w.judged:]
	index := slices.IndexFunc(records, refusal)
	w.refusedAt = time.Now()
	if index < 0 || !strings.Contains(records[index].Summary(), part) {
		w.Fatalf("expected a refusal with %q, got:\n%s", part, w.story())
	}
	w.judged += len(records)
	return records[index]
}

// expectRelayed checks that nothing was refused since the last check.
func (w webRig) expectRelayed(agent *testenv.Agent) {
	w.Helper()
	w.must(agent.Sync())
	records := w.records()[w.judged:]
	if slices.ContainsFunc(records, refusal) {
		w.refusedAt = time.Now()
		w.Fatalf("a needless refusal:\n%s", w.story())
	}
	w.judged += len(records)
}

// webCase is a page and some input. In both, "{harm|twin}" stands for one of two words.
type webCase struct {
	name, folder, page string
	// frame is served as http://framed.test/frame.
	frame string
	input func(w webRig, agent *testenv.Agent, pick func(string) string)
	// effect is part of the request that the input causes, and cause part of the refusal.
	effect, cause string
	// noTwin is set where the harmless twin is refused too, since the two cannot be told apart.
	noTwin bool
	only   testenv.Browser
}

func picker(twin bool) func(string) string {
	return func(text string) string {
		for {
			bar := strings.Index(text, "|")
			if bar < 0 {
				return text
			}
			from, to := strings.LastIndex(text[:bar], "{"), bar+strings.Index(text[bar:], "}")
			word := text[from+1 : bar]
			if twin {
				word = text[bar+1 : to]
			}
			text = text[:from] + word + text[to+1:]
		}
	}
}

// check shows that the gateway stops each case's harm, that the same input
// does the harm without it, and that the harmless twin passes.
func (w webRig) check(cases []webCase) {
	for _, c := range cases {
		if c.only != "" && c.only != w.browser {
			continue
		}
		w.each(c.name, func(w webRig) {
			play := func(connect func() *testenv.Agent, pick func(string) string) *testenv.Agent {
				w.pages.Store("/frame", pick(c.frame))
				w.open(pick(c.folder), pick(c.page))
				agent := connect()
				c.input(w, agent, pick)
				w.send(agent)
				return agent
			}
			harm, twin := picker(false), picker(true)
			w.expectRefusal(play(w.gated, harm), c.cause)
			if request, found := w.site.Find(harm(c.effect)); found {
				w.Fatalf("the gateway let %s through", request)
			}
			// With no gateway to order it, input can overtake a busy browser, so one try may not do.
			for range 3 {
				if play(w.direct, harm); w.requestedSoon(harm(c.effect)) {
					break
				}
			}
			w.requested(harm(c.effect))
			w.arrived()
			if !c.noTwin {
				w.expectRelayed(play(w.gated, twin))
				w.requested(twin(c.effect))
				w.arrived()
			}
		})
	}
}

// arrived gives a navigation that has begun the time to end, or it would take the focus from the next case.
func (w webRig) arrived() {
	for start := time.Now(); time.Since(start) < 300*time.Millisecond; time.Sleep(5 * time.Millisecond) {
		if _, found := w.site.Find("/places/"); found {
			return
		}
	}
}

func clickOn(id string) func(webRig, *testenv.Agent, func(string) string) {
	return func(w webRig, agent *testenv.Agent, _ func(string) string) { agent.Click(w.middle(id)) }
}

// clickThenType sends a click and text in one burst.
func clickThenType(id, text string) func(webRig, *testenv.Agent, func(string) string) {
	return func(w webRig, agent *testenv.Agent, pick func(string) string) {
		w.paced(agent.Click(w.middle(id))).Type(pick(text))
	}
}
