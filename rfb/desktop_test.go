package rfb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"net"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/framebuffer"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// The tests of this file run against real servers.

var realServers = []testenv.Server{testenv.TigerVNC, testenv.X11VNC}

type realDesktop struct {
	*testenv.Desktop
	t testing.TB
}

func startDesktop(t testing.TB, options testenv.Options) realDesktop {
	t.Helper()
	desktop, err := testenv.Start(t.Context(), options)
	check(t, err)
	t.Cleanup(desktop.Close)
	return realDesktop{desktop, t}
}

func (d realDesktop) run(argv ...string) string {
	d.t.Helper()
	output, err := d.Run(argv...)
	check(d.t, err)
	return output
}

func (d realDesktop) dial() net.Conn {
	conn, err := net.Dial("tcp", d.VNCAddress)
	check(d.t, err)
	return conn
}

// distant makes a connection look remote, so that ZRLE is asked for.
type distant struct{ net.Conn }

func (distant) RemoteAddr() net.Addr { return nil }

// shows compares the screen with the X server's own pixels, which lack the cursor.
func (d realDesktop) shows(screen *framebuffer.Screen) error { return d.windowShows("root", screen) }

func (d realDesktop) windowShows(window string, screen *framebuffer.Screen) error {
	output, err := d.Command("import", "-silent", "-window", window, "-depth", "8", "png24:-").Output()
	if err != nil {
		return err
	}
	decoded, err := png.Decode(bytes.NewReader(output))
	if err != nil {
		return err
	}
	truth := image.NewRGBA(decoded.Bounds())
	draw.Draw(truth, truth.Rect, decoded, image.Point{}, draw.Src)
	return samePicture(screen.Crop(everywhere), truth)
}

// showPicture opens a window with photographic, flat and patterned parts.
func (d realDesktop) showPicture() (window string) {
	d.run("convert", "-seed", "1", "-size", "150x130", "plasma:", "pattern:checkerboard", "pattern:hexagons", "+append", "picture.png")
	_, err := d.Launch("display", "-title", "picture", "-geometry", "+40+40", "picture.png")
	check(d.t, err)
	return d.run("timeout", "30", "xdotool", "search", "--sync", "--onlyvisible", "--name", "^picture$")
}

func TestRealServers(t *testing.T) {
	for _, server := range realServers {
		t.Run(server.String(), func(t *testing.T) {
			const password = "sesame"
			desktop := startDesktop(t, testenv.Options{Server: server, Width: 800, Height: 600, Password: password})
			window := desktop.showPicture()
			config := ClientConfig{Password: password}

			for _, wrong := range []string{"", "sesamf"} {
				if _, err := Connect(desktop.dial(), ClientConfig{Password: wrong}, framebuffer.NewScreen()); !errors.Is(err, ErrAuthentication) {
					t.Errorf("password %q: got %v", wrong, err)
				}
			}

			for name, dial := range map[string]func() net.Conn{
				"Raw": desktop.dial, "ZRLE": func() net.Conn { return distant{desktop.dial()} },
			} {
				t.Run(name, func(t *testing.T) {
					client, screen := follow(t, dial(), config)
					// Xtigervnc draws the cursor until the client has really moved it.
					check(t, client.Send(PointerEvent{X: 700 + len(name), Y: 500}))
					for _, corner := range []string{"40", "73", "21"} {
						desktop.run("xdotool", "windowmove", "--sync", window, corner, corner)
						wait.For(t, func() error { return desktop.shows(screen) })
					}
					check(t, client.Close())
					check(t, client.Close())
				})
			}

			t.Run("barrier", func(t *testing.T) {
				client, _ := follow(t, desktop.dial(), config)
				if fast := client.progress.method == byEcho || server == testenv.TigerVNC && client.progress.method == byLayout; !fast {
					t.Errorf("got barrier method %d", client.progress.method)
				}
				for x := 600; x < 610; x++ {
					// x11vnc passes a parsed move on to X late, unless a key event follows.
					const shift = 0xffe1
					check(t, client.Send(PointerEvent{X: x, Y: 400}, KeyEvent{Keysym: shift}))
					check(t, client.Barrier(t.Context()))
					if got := desktop.run("xdotool", "getmouselocation"); !strings.HasPrefix(got, fmt.Sprintf("x:%d y:400 ", x)) {
						t.Errorf("moved to %d,400, and X says %s", x, got)
					}
				}
			})

			t.Run("cursor", func(t *testing.T) {
				client, screen := follow(t, desktop.dial(), config)
				other, _ := follow(t, desktop.dial(), config)
				for name, move := range map[string]func(){
					"another client": func() { check(t, errors.Join(other.Send(PointerEvent{X: 500, Y: 450}), other.Barrier(t.Context()))) },
					"xdotool":        func() { desktop.run("xdotool", "mousemove", "--sync", "550", "350") },
				} {
					move()
					check(t, other.Refresh(t.Context()))
					check(t, client.Refresh(t.Context()))
					// Xtigervnc draws a pointer that others moved, whatever a client
					// asks, until that client's own next move.
					if err := desktop.shows(screen); err != nil && server == testenv.X11VNC {
						t.Errorf("moved by %s: %v", name, err)
					}
					check(t, client.Send(PointerEvent{X: 650, Y: 500}))
					check(t, client.Refresh(t.Context()))
					if err := desktop.shows(screen); err != nil {
						t.Errorf("moved by %s, then by us: %v", name, err)
					}
				}
			})
		})
	}
}

func TestRefreshShowsWhatXtigervncHasDrawn(t *testing.T) {
	desktop := startDesktop(t, testenv.Options{Width: 800, Height: 600})
	client, screen := follow(t, desktop.dial(), ClientConfig{})
	for red := range 10 {
		desktop.run("xsetroot", "-solid", fmt.Sprintf("#%02x0000", red+1))
		check(t, client.Refresh(t.Context()))
		if got := screen.Crop(image.Rect(700, 500, 701, 501)).Pix[0]; int(got) != red+1 {
			t.Errorf("got red %d, expected %d", got, red+1)
		}
	}
}

func TestRealResize(t *testing.T) {
	for server, sizes := range map[testenv.Server][]string{
		testenv.TigerVNC: {"640x480", "1280x720"},
		testenv.X11VNC:   {"640x480"}, // Xvfb cannot grow
	} {
		t.Run(server.String(), func(t *testing.T) {
			desktop := startDesktop(t, testenv.Options{Server: server, Width: 800, Height: 600})
			desktop.showPicture()
			client, screen := follow(t, desktop.dial(), ClientConfig{})
			check(t, client.Refresh(t.Context()))
			if server == testenv.X11VNC {
				desktop.run("xrandr", "--newmode", "640x480", "0", "640", "0", "0", "0", "480", "0", "0", "0")
				desktop.run("xrandr", "--addmode", "screen", "640x480")
			}
			for index, size := range sizes {
				desktop.run("xrandr", "-s", size)
				check(t, client.Send(PointerEvent{X: 600 + index, Y: 400}))
				wait.For(t, func() error {
					ctx, cancel := context.WithTimeout(t.Context(), messageTimeout)
					defer cancel()
					check(t, errors.Join(client.Barrier(ctx), client.Refresh(ctx)))
					return desktop.shows(screen)
				})
				if got := screen.Size(); fmt.Sprintf("%dx%d", got.X, got.Y) != size {
					t.Errorf("got %v, expected %s", got, size)
				}
			}
		})
	}
}

// TestTigerVNCViewerShowsOurPixels has an independent decoder read our encodings.
func TestTigerVNCViewerShowsOurPixels(t *testing.T) {
	desktop := startDesktop(t, testenv.Options{Width: 800, Height: 600})
	random := seeded(1)
	for _, preferred := range []string{"Raw", "ZRLE"} {
		t.Run(preferred, func(t *testing.T) {
			screen, listener := scribbledScreen(image.Pt(600, 400), random), listen(t)
			address := strings.Replace(listener.Addr().String(), ":", "::", 1)
			viewer := desktop.Command("xtigervncviewer", "-AutoSelect=0", "-PreferredEncoding="+preferred, address)
			viewer.Env = append(viewer.Env, "VNC_PASSWORD=sesame")
			running, err := desktop.LaunchCommand(viewer)
			check(t, err)
			defer running.Stop()
			conn, err := listener.Accept()
			check(t, err)
			go func() { _ = serve(conn, ServerConfig{Password: "sesame", Name: preferred}, screen, func(Message) {}) }()
			window := desktop.run("timeout", "30", "xdotool", "search", "--sync", "--onlyvisible", "--name", "^"+preferred+" - ")

			for _, size := range []image.Point{{600, 400}, {555, 333}} {
				resizeScreen(screen, size)
				for tile := range zrleTiles(image.Rectangle{Max: size}) {
					scribble(screen, tile, random)
				}
				wait.For(t, func() error { return desktop.windowShows(window, screen) })
			}
		})
	}
}
