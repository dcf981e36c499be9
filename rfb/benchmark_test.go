package rfb

import (
	"context"
	"image"
	"io"
	"net"
	"runtime"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/rfbgate/rfbgate/framebuffer"
	"github.com/rfbgate/rfbgate/testenv"
)

var fullHD = image.Rect(0, 0, 1920, 1080)

// plainViewer takes Raw frames as cheaply as a client can.
type plainViewer struct {
	stream
	t testing.TB
}

func dialPlain(t testing.TB, address string) plainViewer {
	conn, err := net.Dial("tcp", address)
	check(t, err)
	v := plainViewer{newStream(conn, 256<<10), t}
	v.renewDeadline()
	_, err = v.logIn(ClientConfig{})
	check(t, err)
	check(t, v.write([]byte{1}))
	check(t, v.skip(4+pixelFormatSize))
	_, err = v.text()
	check(t, err)
	return v
}

func (v plainViewer) takeFrame(area image.Rectangle) { v.takePixels(area, false) }

// takePixels reads as many pixels as area has.
func (v plainViewer) takePixels(area image.Rectangle, incremental bool) {
	for missing := area.Dx() * area.Dy(); missing > 0; {
		if incremental || missing == area.Dx()*area.Dy() {
			v.renewDeadline()
			check(v.t, v.write(appendUpdateRequest(nil, incremental, area)))
		}
		head, err := v.take(4)
		check(v.t, err)
		for range be.Uint16(head[2:]) {
			head, err := v.take(12)
			check(v.t, err)
			size := parseArea(head).Size()
			check(v.t, v.skip(4*size.X*size.Y))
			missing -= size.X * size.Y
		}
	}
}

// relay serves one fresh frame per request, as a gateway does.
func relay(listener net.Listener, client *ClientConn, screen *framebuffer.Screen) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		view := screen.NewView()
		server, err := Accept(conn, ServerConfig{NoPassword: true, Size: screen.Size()})
		for err == nil {
			var message Message
			message, err = server.Read()
			if request, ok := message.(UpdateRequest); ok && client.Refresh(context.Background()) == nil {
				err = server.WriteUpdate(view.Update(request.Area, request.Incremental))
			}
		}
		view.Close()
		conn.Close()
	}
}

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

func BenchmarkRealServers(b *testing.B) {
	for _, server := range realServers {
		b.Run(server.String(), func(b *testing.B) {
			desktop := startDesktop(b, testenv.Options{Server: server, Width: fullHD.Dx(), Height: fullHD.Dy()})
			desktop.showPicture()
			if server == testenv.X11VNC {
				// Otherwise it stalls all others while it times the direct viewer.
				desktop.run("x11vnc", "-sync", "-remote", "speeds:lan")
			}
			client, screen := follow(b, desktop.dial(), ClientConfig{})
			listener := listen(b)
			go relay(listener, client, screen)

			b.Run("ConnectAndFrame", func(b *testing.B) {
				from := func(address string) func() {
					return func() {
						viewer := dialPlain(b, address)
						viewer.takeFrame(fullHD)
						viewer.conn.Close()
					}
				}
				compare(b, from(desktop.VNCAddress), from(listener.Addr().String()))
			})
			direct, relayed := dialPlain(b, desktop.VNCAddress), dialPlain(b, listener.Addr().String())
			defer direct.conn.Close()
			defer relayed.conn.Close()
			b.Run("Frame", func(b *testing.B) {
				compare(b, func() { direct.takeFrame(fullHD) }, func() { relayed.takeFrame(fullHD) })
			})
			b.Run("MoveAndBarrier", func(b *testing.B) {
				move := PointerEvent{X: 900, Y: 900}
				check(b, direct.write(setEncodings(encodingRaw)))
				compare(b, func() {
					move.X++
					check(b, direct.write(move.appendTo(nil, fullHD.Max)))
					direct.takeFrame(probeArea)
				}, func() {
					move.X--
					check(b, client.Send(move))
					check(b, client.Barrier(b.Context()))
				})
			})
		})
	}
}

// playVideo repaints the whole desktop 60 times a second until the test ends.
func (d realDesktop) playVideo() {
	x, err := xgb.NewConnDisplay(d.Display)
	check(d.t, err)
	stopped := make(chan struct{})
	d.t.Cleanup(func() { <-stopped; x.Close() })
	go func() {
		defer close(stopped)
		root, tick := xproto.Setup(x).DefaultScreen(x).Root, time.Tick(time.Second/60)
		for colour := uint32(0); d.t.Context().Err() == nil; colour++ {
			xproto.ChangeWindowAttributes(x, root, xproto.CwBackPixel, []uint32{colour})
			xproto.ClearArea(x, false, root, 0, 0, 0, 0)
			<-tick
		}
	}()
}

// BenchmarkRealVideo gives the frame rate through both ends as a ratio to a
// direct viewer's. Each has the server to itself.
func BenchmarkRealVideo(b *testing.B) {
	for _, server := range realServers {
		b.Run(server.String(), func(b *testing.B) {
			desktop := startDesktop(b, testenv.Options{Server: server, Width: fullHD.Dx(), Height: fullHD.Dy()})
			desktop.playVideo()
			const frames = 30
			watch := func(address string) time.Duration {
				viewer := dialPlain(b, address)
				defer viewer.conn.Close()
				viewer.takeFrame(fullHD)
				start := time.Now()
				for range frames {
					viewer.takePixels(fullHD, true)
				}
				return time.Since(start)
			}
			var direct, relayed time.Duration
			for b.Loop() {
				direct += watch(desktop.VNCAddress)
				client, screen := follow(b, desktop.dial(), ClientConfig{})
				listener := listen(b)
				go func() {
					if conn, err := listener.Accept(); err == nil {
						_ = serve(conn, ServerConfig{NoPassword: true}, screen, nil)
					}
				}()
				relayed += watch(listener.Addr().String())
				client.Close()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(frames*b.N)/direct.Seconds(), "baseline-fps")
			b.ReportMetric(float64(frames*b.N)/relayed.Seconds(), "fps")
			b.ReportMetric(float64(direct)/float64(relayed), "ratio")
		})
	}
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

// BenchmarkMemory reports the heap of a 1080p desktop with one ZRLE viewer, as
// a ratio to its pixels, with the pooled buffer that an update borrows.
func BenchmarkMemory(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	wire := append(serverGreeting(fullHD.Max), update(grey(fullHD, 1))...)
	var open []*framebuffer.View
	takeView := func(screen *framebuffer.Screen) (*framebuffer.Frame, []image.Rectangle) {
		open = append(open, screen.NewView())
		return open[len(open)-1].Update(fullHD, false)
	}
	for b.Loop() {
		for range 8 { // uses up the idle buffers, which would go uncounted
			takeView(scribbledScreen(fullHD.Max, seeded(1)))
		}
		before, screen := heap(), framebuffer.NewScreen()
		client, err := Connect(saying(wire), ClientConfig{}, screen)
		check(b, err)
		server, _ := acceptScript(b, fullHD.Max, setEncodings(encodingZRLE))
		_, _ = readAll(server)
		check(b, server.WriteUpdate(takeView(screen)))
		client.decoder.painter.Paint(fullHD)
		used := heap() - before
		b.ReportMetric(used/1e6, "MB")
		b.ReportMetric(used/float64(4*fullHD.Dx()*fullHD.Dy()), "ratio")
		runtime.KeepAlive(server)
		client.Close()
		for _, view := range open {
			view.Close()
		}
		open = nil
	}
}
