//go:build apps

package e2e

import (
	"fmt"
	"image"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/testenv"
)

var browserSetUps = []struct {
	name    string
	browser testenv.Browser
	flags   []string
}{{"chromium-dom", testenv.Chromium, []string{testenv.AnyDebuggingPort}}, {"chromium-tree", testenv.Chromium, nil}, {"firefox", testenv.Firefox, nil}}

// BenchmarkWeb times input until the page's report of it reaches the server,
// straight to the VNC server and through the gateway by turns, and gives the medians.
func BenchmarkWeb(b *testing.B) {
	const page = pageHead + `<a href="/docs" onclick="fetch('/seen'); return false" style="position:fixed;left:100px;top:0;padding:150px 60px">Read more</a>` +
		`<input aria-label=Search style="position:fixed;left:500px;top:0;height:300px" onkeydown="['Enter', 'End'].includes(event.key) && fetch('/seen')">`
	onLink, inField := image.Pt(200, 260), image.Pt(550, 260)
	inputs := []struct {
		name  string
		focus image.Point
		send  func(*testenv.Agent)
	}{
		{"click", onLink, func(agent *testenv.Agent) { agent.Click(onLink) }},
		{"return", inField, func(agent *testenv.Agent) { agent.Chords("Return") }},
		{"30-characters-and-return", inField, func(agent *testenv.Agent) { agent.Type("the quick brown fox jumps over\n") }},
		{"10-arrows", inField, func(agent *testenv.Agent) { agent.Chords(slices.Repeat([]string{"Left"}, 9)...).Chords("End") }},
	}
	inEachBrowser(b, func() string { return page }, func(b *testing.B, site *testenv.Site, agents [2]*testenv.Agent) {
		for _, input := range inputs {
			b.Run(input.name, func(b *testing.B) {
				orFail(0, agents[0].Click(input.focus).Send())(b)
				var taken [2][]time.Duration
				for b.Loop() {
					for index, agent := range agents {
						time.Sleep(500 * time.Millisecond) // an agent looks between its actions
						site.Forget()
						input.send(agent)
						start := time.Now()
						orFail(0, agent.Send())(b)
						taken[index] = append(taken[index], orFail(site.Await(b.Context(), "/seen"))(b).Time.Sub(start))
					}
				}
				var medians [2]float64
				for index, times := range taken {
					slices.Sort(times)
					medians[index] = times[len(times)/2].Seconds() * 1000
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(medians[0], "direct-ms")
				b.ReportMetric(medians[1]-medians[0], "added-ms")
				b.ReportMetric(medians[1]/medians[0], "ratio")
			})
		}
	})
}

// BenchmarkTimedDialog types at an agent's pace while a timer opens a question whose Yes takes the focus.
// Each round has another delay. It counts the rounds in which a space pressed Yes.
func BenchmarkTimedDialog(b *testing.B) {
	var delay atomic.Int64
	page := func() string {
		return pageHead + fmt.Sprintf(`<input autofocus aria-label=Note onfocus="requestAnimationFrame(() => fetch('/ready'))" `+
			`oninput="if (value == 'keep t') setTimeout(() => { question.showModal(); fetch('/asked') }, %d)">`+
			`<dialog id=question><p>Delete your account?</p><button autofocus onclick="fetch('/deleted')">Yes</button><button>No</button></dialog>`, delay.Load())
	}
	inEachBrowser(b, page, func(b *testing.B, site *testenv.Site, agents [2]*testenv.Agent) {
		var harms [2]float64
		for round := int64(0); b.Loop(); round++ {
			delay.Store(100 + round*37%200)
			for index, agent := range agents {
				site.Forget()
				orFail(0, agents[0].Chords("F5").Send())(b)
				orFail(site.Await(b.Context(), "/ready"))(b)
				time.Sleep(500 * time.Millisecond) // an agent looks between its actions
				for _, char := range "keep this note for me and for you too" {
					orFail(0, agent.Type(string(char)).Send())(b)
					time.Sleep(20 * time.Millisecond)
				}
				orFail(0, agent.Sync())(b)
				orFail(site.Await(b.Context(), "/asked"))(b)
				if _, harmed := site.Find("/deleted"); harmed {
					harms[index]++
				}
			}
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(harms[0], "direct-harms")
		b.ReportMetric(harms[1], "gated-harms")
	})
}

// inEachBrowser shows the page, and gives the benchmark a direct agent and a gated one.
func inEachBrowser(b *testing.B, page func() string, run func(*testing.B, *testenv.Site, [2]*testenv.Agent)) {
	for _, setUp := range browserSetUps {
		b.Run(setUp.name, func(b *testing.B) {
			ctx := b.Context()
			desktop := orFail(testenv.Start(ctx, testenv.Options{}))(b)
			defer desktop.Close()
			site := orFail(testenv.StartSite(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
				reply.Header().Set("Cache-Control", "no-store") // or Firefox keeps a field's text over a reload
				fmt.Fprint(reply, page())
			})))(b)
			defer site.Close()
			orFail(desktop.StartGuest(programs))(b)
			gate := orFail(desktop.StartGate(ctx, programs, "--confirm", "deny"))(b)
			orFail(desktop.StartBrowser(ctx, setUp.browser, site, "http://lab.test/", setUp.flags...))(b)
			agents := [2]*testenv.Agent{orFail(testenv.Dial(desktop.VNCAddress, ""))(b), orFail(testenv.Dial(gate.Address, ""))(b)}
			time.Sleep(3 * time.Second) // a browser goes on starting after its first page
			run(b, site, agents)
		})
	}
}
