// Command fleet measures one gateway process with 1, 10 and 100 desktops at 1080p. The desktops and their helpers are synthetic.
package main

import (
	"context"
	"fmt"
	"image"
	"log"
	"net"
	"path/filepath"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
	"github.com/rfbgate/rfbgate/framebuffer"
	"github.com/rfbgate/rfbgate/internal/guest/wire"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/rfb"
	"github.com/rfbgate/rfbgate/testenv"
)

const (
	idleTime = 15 * time.Second
	// clickInterval gives each action's pictures the time to be stored before the next desktop acts.
	clickInterval = 150 * time.Millisecond
	timedClicks   = 100
)

var fullHD = image.Rect(0, 0, 1920, 1080)

func main() {
	err := bench.WithPrograms(func(programs testenv.Programs) {
		fmt.Println("| Desktops | Start | Memory | For each | Idle CPU, of one core | A click | With one desktop hung |\n|---|---|---|---|---|---|---|")
		for _, count := range []int{1, 10, 100} {
			measure(programs, count)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
}

// desktop is a VNC server that shows a fixed picture, and a helper that sees a Bold button everywhere.
type desktop struct {
	screen  *framebuffer.Screen
	pressed chan struct{}
	hung    chan struct{}
	address string
}

func (d *desktop) Inspect(ctx context.Context, _ action.Query) action.Reading {
	select {
	case <-d.hung:
		<-ctx.Done()
		return action.Reading{}
	default:
		return action.Reading{Target: action.Target{App: "editor", Role: "push button", Name: "Bold", ID: "1", WindowID: "1"}}
	}
}

func (*desktop) Keymap(context.Context, string) (action.Keymap, error) { return action.Keymap{}, nil }
func (*desktop) Status(context.Context) wire.Status                    { return wire.Status{} }

func (d *desktop) serveVNC(network net.Conn) {
	view := d.screen.NewView()
	defer view.Close()
	conn, err := rfb.Accept(network, rfb.ServerConfig{NoPassword: true, Size: fullHD.Max})
	for err == nil {
		var message rfb.Message
		switch message, err = conn.Read(); message := message.(type) {
		case rfb.UpdateRequest:
			if !message.Incremental {
				err = conn.WriteUpdate(view.Update(message.Area, false))
			}
		case rfb.PointerEvent:
			if message.Buttons != 0 {
				d.pressed <- struct{}{}
			}
		}
	}
}

func listen(ctx context.Context, network, address string, serve func(net.Conn)) string {
	listener := bench.Must(net.Listen(network, address))
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	return listener.Addr().String()
}

func stripes() *framebuffer.Screen {
	screen := framebuffer.NewScreen()
	painter := screen.NewPainter()
	painter.Resize(fullHD.Max)
	pixels := painter.Paint(fullHD)
	for index := range pixels {
		pixels[index] = byte(index / 256 * 8)
	}
	painter.Commit()
	return screen
}

func measure(programs testenv.Programs, count int) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	home, screen := bench.Must(testenv.StartBare()), stripes()
	defer home.Close()
	config, desktops := "version: 1\ndefaults: {allow_no_password: true}\ndesktops:\n", make([]*desktop, count)
	for index := range desktops {
		d := &desktop{screen: screen, pressed: make(chan struct{}, 1), hung: make(chan struct{}), address: bench.Must(testenv.FreeAddress())}
		helper := listen(ctx, "unix", filepath.Join(home.Dir, fmt.Sprint(index, ".sock")), func(conn net.Conn) { _ = new(wire.Server).Serve(ctx, conn, d) })
		config += fmt.Sprintf("  d%d: {upstream: %q, guest: %q, listen: %q}\n", index, listen(ctx, "tcp", bench.Must(testenv.FreeAddress()), d.serveVNC), "unix:"+helper, d.address)
		desktops[index] = d
	}
	bench.Check(home.WriteFile("desktops.yaml", config))
	metrics, launched := bench.Must(testenv.FreeAddress()), time.Now()
	bench.Must(home.Launch(programs.Gateway, "serve", "--config", "desktops.yaml", "--state", "state", "--metrics", metrics))
	for _, d := range desktops {
		bench.Check(wait.Until(ctx, func() error { return testenv.Greets(d.address) }))
	}
	start := time.Since(launched)

	// Each desktop gets an agent that stays connected, takes a frame, and clicks.
	viewers, clicks := make([]*bench.Viewer, count), 0
	for index, d := range desktops {
		viewers[index] = bench.NewViewer(bench.Must(net.Dial("tcp", d.address)))
		viewers[index].TakeFrame(false)
	}
	sendClick := func(index int) {
		clicks++
		x := byte(clicks * 10) // never a double click
		bench.Must(viewers[index].Write([]byte{5, 1, 0, x, 0, 9, 5, 0, 0, x, 0, 9}))
	}
	timeClicks := func(among int) float64 {
		var times []float64
		for round := range timedClicks {
			sent := time.Now()
			sendClick(round % among)
			select {
			case <-desktops[round%among].pressed:
			case <-ctx.Done():
				bench.Check(fmt.Errorf("a click was lost:\n%s", home.Output()))
			}
			times = append(times, bench.Milliseconds(time.Since(sent)))
			time.Sleep(clickInterval)
		}
		return bench.Percentile(times, 50)
	}
	const cpu, memory = "process_cpu_seconds_total", "process_resident_memory_bytes"
	click := timeClicks(count)
	time.Sleep(5 * time.Second)
	worked := bench.Scrape(metrics)
	time.Sleep(idleTime)
	idled, beside := bench.Scrape(metrics), "-"
	if count > 1 {
		close(desktops[count-1].hung)
		go func() {
			for wait.Sleep(ctx, time.Second) && bench.Try(func() { bench.Must(viewers[count-1].Write([]byte{5, 1, 0, 9, 0, 9, 5, 0, 0, 9, 0, 9})) }) == nil {
			}
		}()
		beside = fmt.Sprintf("%.1f ms", timeClicks(count-1))
	}
	megabytes := max(worked.Sum(memory), idled.Sum(memory)) / 1e6
	fmt.Printf("| %d | %.1f s | %.0f MB | %.1f MB | %.2f%% | %.1f ms | %s |\n", count, start.Seconds(), megabytes, megabytes/float64(count),
		100*(idled.Sum(cpu)-worked.Sum(cpu))/idleTime.Seconds(), click, beside)
}
