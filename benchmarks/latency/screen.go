package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

const width, height = 1920, 1080

func viewerAt(address string) *bench.Viewer {
	return bench.NewViewer(bench.Must(net.Dial("tcp", address)))
}

func awaitListener(ctx context.Context, network, address string) (conn net.Conn) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	bench.Check(wait.Until(ctx, func() (err error) {
		conn, err = net.Dial(network, address)
		return err
	}))
	return conn
}

func compareFrames(ctx context.Context, server any, desktop *testenv.Desktop, gate *testenv.Gate) {
	socat, websockify := bench.Must(testenv.FreeAddress()), bench.Must(testenv.FreeAddress())
	defer bench.Must(desktop.Launch("socat", "-b", "262144", "TCP-LISTEN:"+strings.Split(socat, ":")[1]+",bind=127.0.0.1,fork,nodelay", "TCP:"+desktop.VNCAddress+",nodelay")).Stop()
	defer bench.Must(desktop.Launch("websockify", websockify, desktop.VNCAddress)).Stop()
	awaitListener(ctx, "tcp", socat).Close()
	awaitListener(ctx, "tcp", websockify).Close()
	connectAndTake := func(connect func() *bench.Viewer) func() time.Duration {
		return func() time.Duration {
			time.Sleep(100 * time.Millisecond)
			start := time.Now()
			viewer := connect()
			defer viewer.Close()
			if viewer.TakeFrame(false); viewer.Size.X != width {
				bench.Check(fmt.Errorf("got a screen of %v", viewer.Size))
			}
			return time.Since(start)
		}
	}
	at := func(address string) func() time.Duration {
		return connectAndTake(func() *bench.Viewer { return viewerAt(address) })
	}
	compare(server, "Connect and take a Raw 1080p frame", 40, path{"", at(gate.Address)}, path{"direct", at(desktop.VNCAddress)}, path{"socat", at(socat)},
		path{"websockify", connectAndTake(func() *bench.Viewer {
			socket, _, err := websocket.Dial(ctx, "ws://"+websockify, &websocket.DialOptions{Subprotocols: []string{"binary"}})
			bench.Check(err)
			return bench.NewViewer(websocket.NetConn(ctx, socket, websocket.MessageBinary))
		})})
}

func measureScreen(ctx context.Context, programs testenv.Programs, server testenv.Server) {
	desktop := bench.Must(testenv.Start(ctx, testenv.Options{Server: server, Width: width, Height: height}))
	defer desktop.Close()
	bench.Must(desktop.StartGuest(programs))
	if wanted(server, "frame") {
		mailer, gate := bench.Must(desktop.StartMailer(ctx)), bench.Must(desktop.StartGate(ctx, programs))
		compareFrames(ctx, server, desktop, gate)
		gate.Stop()
		mailer.Stop()
	}
	if !wanted(server, "video") {
		return
	}
	defer playVideo(desktop)()
	const frames = 90
	perFrame := func(address string) time.Duration {
		viewer := viewerAt(address)
		defer viewer.Close()
		viewer.TakeFrame(false)
		start := time.Now()
		for range frames {
			viewer.TakeFrame(true)
		}
		return time.Since(start) / frames
	}
	// Each viewer has the server to itself.
	compare(server, "One frame of a 60 Hz full-screen video", 5, path{"", func() time.Duration {
		gate := bench.Must(desktop.StartGate(ctx, programs))
		defer gate.Stop()
		return perFrame(gate.Address)
	}}, path{"direct", func() time.Duration { return perFrame(desktop.VNCAddress) }})
}

// playVideo repaints the whole desktop 60 times a second.
func playVideo(desktop *testenv.Desktop) (stop func()) {
	x, done := bench.Must(xgb.NewConnDisplay(desktop.Display)), make(chan struct{})
	go func() {
		root, tick := xproto.Setup(x).DefaultScreen(x).Root, time.Tick(time.Second/60)
		for colour := uint32(0); ; colour++ {
			xproto.ChangeWindowAttributes(x, root, xproto.CwBackPixel, []uint32{colour})
			xproto.ClearArea(x, false, root, 0, 0, 0, 0)
			select {
			case <-tick:
			case <-done:
				return
			}
		}
	}()
	return func() { done <- struct{}{}; x.Close() }
}

// measureQEMU has no guest. The monitor sets the video mode, as a driver would.
func measureQEMU(ctx context.Context, programs testenv.Programs) {
	desktop := bench.Must(testenv.StartBare())
	defer desktop.Close()
	desktop.VNCAddress = bench.Must(testenv.FreeAddress())
	var port int
	bench.Must(fmt.Sscanf(desktop.VNCAddress, "127.0.0.1:%d", &port))
	bench.Must(desktop.Launch("qemu-system-x86_64", "-accel", "tcg", "-nodefaults", "-m", "16", "-vga", "std", "-usb", "-device", "usb-tablet",
		"-vnc", fmt.Sprint("127.0.0.1:", port-5900), "-monitor", "unix:monitor.sock,server=on,wait=off"))
	monitor := awaitListener(ctx, "unix", filepath.Join(desktop.Dir, "monitor.sock"))
	defer monitor.Close()
	go func() { _, _ = io.Copy(io.Discard, monitor) }()
	bench.Check(wait.Until(ctx, func() error {
		const xRegister, yRegister, depthRegister, enableRegister, enabled = 1, 2, 3, 4, 0x41
		for _, set := range [][2]int{{enableRegister, 0}, {xRegister, width}, {yRegister, height}, {depthRegister, 32}, {enableRegister, enabled}} {
			bench.Must(fmt.Fprintf(monitor, "o/h 0x1ce %d\no/h 0x1cf %d\n", set[0], set[1]))
		}
		time.Sleep(2 * time.Second) // the firmware may yet set its own
		viewer := viewerAt(desktop.VNCAddress)
		defer viewer.Close()
		return map[bool]error{false: fmt.Errorf("got a screen of %v", viewer.Size)}[viewer.Size.X == width]
	}))
	compareFrames(ctx, "QEMU", desktop, bench.Must(desktop.StartGate(ctx, programs, "--guest", "none")))
}
