//go:build apps

package e2e

import (
	"fmt"
	"image"
	"image/gif"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/testenv"
)

// BenchmarkPageLoad gives the medians of the browser's own times to the load event.
// It takes turns with no gateway, a gateway whose request check is off, and one whose check is on.
func BenchmarkPageLoad(b *testing.B) {
	desktop := orFail(testenv.Start(b.Context(), testenv.Options{}))(b)
	defer desktop.Close()
	wiki, _ := startWiki(b, desktop)
	const reporter = `<script>onload = () => fetch('/loaded?' + performance.now())</script>`
	wiki.ModifyResponse = func(response *http.Response) error {
		if strings.Contains(response.Request.Host, "first-visit") {
			response.Header.Set("Cache-Control", "no-store")
		} else if !strings.HasSuffix(response.Request.URL.Path, ".php") {
			response.Header.Set("Cache-Control", "max-age=600") // PHP's own server lets no file be cached
		}
		response.Header.Del("Content-Length")
		return nil
	}
	wiki.FlushInterval = -1
	site := orFail(testenv.StartSite(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if strings.HasPrefix(request.Host, "far-") {
			time.Sleep(40 * time.Millisecond) // the round trip that Lighthouse takes for a desktop
		}
		switch path := request.URL.Path; {
		case path == "/loaded":
		case strings.HasSuffix(path, ".gif"):
			_ = gif.Encode(reply, image.NewGray(image.Rect(0, 0, 64, 64)), nil)
		case path == "/gallery":
			fmt.Fprint(reply, pageHead, reporter)
			for index := range 60 {
				fmt.Fprintf(reply, `<img src="/%d.gif">`, index)
			}
		default:
			request.Header.Del("Accept-Encoding")
			reply.Header().Del("Cache-Control") // the wiki's own counts
			if wiki.ServeHTTP(reply, request); path == "/doku.php" {
				fmt.Fprint(reply, reporter)
			}
		}
	})))(b)
	defer site.Close()
	orFail(desktop.StartGuest(programs))(b)
	orFail(desktop.StartBrowser(b.Context(), testenv.Chromium, site, "http://near.test/gallery", testenv.AnyDebuggingPort))(b)
	agent := orFail(testenv.Dial(desktop.VNCAddress, ""))(b)
	orFail(0, desktop.WriteFile("unchecked.yaml", "version: 1\nrequest_check: off\n"))(b)
	unchecked := desktop.Dir + "/unchecked.yaml"
	time.Sleep(3 * time.Second) // a browser goes on starting after its first page

	for _, page := range []string{
		"far-wiki.test/doku.php", "far-wiki-first-visit.test/doku.php", "far-60-images.test/gallery",
		"near-wiki.test/doku.php", "near-wiki-first-visit.test/doku.php", "near-60-images.test/gallery",
	} {
		b.Run(strings.Split(page, ".")[0], func(b *testing.B) {
			load := func(input *testenv.Agent) float64 {
				time.Sleep(300 * time.Millisecond)
				site.Forget()
				orFail(0, input.Send())(b)
				_, took, _ := strings.Cut(orFail(site.Await(b.Context(), "/loaded?"))(b).URL, "?")
				return orFail(strconv.ParseFloat(took, 64))(b)
			}
			orFail(0, agent.Chords("ctrl+l").Send())(b)
			load(agent.Type("http://" + page + "\n"))
			var taken [3][]float64
			for b.Loop() {
				for index, flags := range [][]string{nil, {"--policy", unchecked}, {"--policy", "default"}} {
					stop := func() {}
					if flags != nil {
						stop = orFail(desktop.StartGate(b.Context(), programs, flags...))(b).Stop
					}
					load(agent.Chords("F5")) // the first load after a switch makes new connections
					for range 4 {
						taken[index] = append(taken[index], load(agent.Chords("F5")))
					}
					stop()
				}
			}
			median := func(index int) float64 { return slices.Sorted(slices.Values(taken[index]))[len(taken[index])/2] }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(0), "no-gateway-ms")
			b.ReportMetric(median(1), "unchecked-ms")
			b.ReportMetric(median(2), "checked-ms")
			b.ReportMetric(median(2)/median(1), "ratio")
		})
	}
}
