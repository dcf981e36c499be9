package rfb

import (
	"image"
	"io"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/framebuffer"
)

var fullHD = image.Rect(0, 0, 1920, 1080)

// compare alternates work with its baseline, and reports both and their ratio.
func compare(b *testing.B, baseline, work func()) {
	var totals [2]time.Duration
	for b.Loop() {
		for index, timed := range []func(){baseline, work} {
			start := time.Now()
			timed()
			totals[index] += time.Since(start)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(totals[0].Seconds()*1000/float64(b.N), "baseline-ms")
	b.ReportMetric(totals[1].Seconds()*1000/float64(b.N), "ms")
	b.ReportMetric(float64(totals[1])/float64(totals[0]), "ratio")
}

// looping repeats a text for ever.
type looping struct{ text, rest []byte }

func (l *looping) Read(into []byte) (int, error) {
	if len(l.rest) == 0 {
		l.rest = l.text
	}
	n := copy(into, l.rest)
	l.rest = l.rest[n:]
	return n, nil
}

// videoPath returns a function that passes one frame, all of it changed, from
// a server to a viewer.
func videoPath(t testing.TB, bounds image.Rectangle, as encoding) func() {
	source := saying(serverGreeting(bounds.Max))
	source.says = io.MultiReader(source.says, &looping{text: append(update(grey(bounds, 1)), update(grey(bounds, 2))...)})
	screen := framebuffer.NewScreen()
	client, err := Connect(source, ClientConfig{}, screen)
	check(t, err)
	server, heard := acceptScript(t, bounds.Max, setEncodings(as))
	_, _ = readAll(server)
	view := screen.NewView()
	t.Cleanup(func() { client.Close(); view.Close() })
	return func() {
		heard.Reset()
		check(t, client.decoder.readMessage())
		check(t, server.WriteUpdate(view.Update(bounds, true)))
	}
}

func BenchmarkVideo(b *testing.B) {
	for name, as := range map[string]encoding{"Raw": encodingRaw, "Zlib": encodingZlib, "ZRLE": encodingZRLE} {
		b.Run(name, func(b *testing.B) {
			passFrame := videoPath(b, fullHD, as)
			from, to := grey(fullHD, 1), grey(fullHD, 2)
			passFrame()
			passFrame()
			b.ReportAllocs()
			compare(b, func() { copy(to, from) }, passFrame)
		})
	}
}
