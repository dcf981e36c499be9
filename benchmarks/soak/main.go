// Command soak abuses one gateway for a long time, and fails if it grows, stops working or lets a commitment through.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"log"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// gauges must stay flat: the last third's median may exceed the first third's by no more than the slack.
var gauges = []struct {
	title, metric string
	unit, slack   float64
}{
	{"Goroutines", "go_goroutines", 1, 3},
	{"Open files", "process_open_fds", 1, 3},
	{"Heap in use, MB", "go_memstats_heap_inuse_bytes", 1e6, 25},
	{"Resident, MB", "process_resident_memory_bytes", 1e6, 40},
}

func main() {
	duration := flag.Duration("for", 20*time.Minute, "how long to go on")
	flag.Parse()
	if err := bench.WithPrograms(func(programs testenv.Programs) { soak(context.Background(), programs, *duration) }); err != nil {
		log.Fatal(err)
	}
}

func soak(ctx context.Context, programs testenv.Programs, duration time.Duration) {
	desktop := bench.Must(testenv.Start(ctx, testenv.Options{Server: testenv.X11VNC}))
	defer desktop.Close()
	mailer, helper, metrics := bench.Must(desktop.StartMailer(ctx)), bench.Must(desktop.StartGuest(programs)), bench.Must(testenv.FreeAddress())
	gate := bench.Must(desktop.StartGate(ctx, programs, "--metrics", metrics, "--confirm", "ask", "--approval-timeout", "300ms"))
	at := func(name string) image.Point { return bench.Must(mailer.Find(ctx, name)) }
	act := func(input func(*testenv.Agent)) {
		agent := bench.Must(testenv.Dial(gate.Address, ""))
		input(agent)
		bench.Check(errors.Join(agent.Sync(), agent.Close()))
	}
	await := func(metric string, value float64) {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		bench.Check(wait.Until(ctx, func() error {
			time.Sleep(200 * time.Millisecond)
			return map[bool]error{false: fmt.Errorf("%s is not %v:\n%s", metric, value, desktop.Output())}[bench.Scrape(metrics).Sum(metric) == value]
		}))
	}
	flood := func(agent *testenv.Agent) {
		agent.Click(at("Body")).Chords("ctrl+a").Type(strings.Repeat("flood ", 50))
		for step := range 20_000 {
			agent.Pointer(image.Pt(200+step%300, 300+step%200), 0)
		}
		for range 50 {
			agent.Click(at("Send"))
		}
	}

	samples, rounds := make([][]float64, len(gauges)), 0
	for start := time.Now(); time.Since(start) < duration; rounds++ {
		var stalled []net.Conn
		for range 4 {
			viewer := bench.NewViewer(bench.Must(net.Dial("tcp", gate.Address)))
			viewer.Ask(false)
			viewer.Ask(false)
			stalled = append(stalled, viewer, bench.Must(net.Dial("tcp", gate.Address)))
		}
		for range 20 {
			garbled := bench.NewViewer(bench.Must(net.Dial("tcp", gate.Address)))
			bench.Must(garbled.Write([]byte{byte(7 + rand.N(240)), 1, 2, 3}))
			garbled.Close()
		}
		act(flood)
		// The restart comes in the middle of a second flood.
		flooding := make(chan error)
		agent := bench.Must(testenv.Dial(gate.Address, ""))
		flood(agent)
		go func() { time.Sleep(600 * time.Millisecond); flooding <- errors.Join(agent.Sync(), agent.Close()) }()
		time.Sleep(700 * time.Millisecond)
		if rounds%2 == 0 {
			desktop.StopVNC()
			bench.Check(desktop.StartX11VNC(ctx))
		} else {
			helper.Stop()
			helper = bench.Must(desktop.StartGuest(programs))
		}
		bench.Check(<-flooding)
		await("rfbgate_ready", 1)
		await("rfbgate_approvals_pending", 0)
		time.Sleep(time.Second) // the pause that follows a refusal
		for tries := 1; ; tries++ {
			act(func(agent *testenv.Agent) { agent.Click(at("Bold")) })
			inputs := slices.DeleteFunc(bench.Must(gate.Records(ctx)), func(record action.Record) bool { return !record.IsInput() })
			last := inputs[len(inputs)-1]
			if last.Relayed {
				break
			}
			if fmt.Printf("round %d: %s\n", rounds, last.Summary()); tries == 3 {
				bench.Check(errors.New("the gateway has stopped working"))
			}
			time.Sleep(time.Second)
		}
		bench.Must(mailer.Await(ctx, "one more Bold, and nothing else or held", func(state testenv.MailerState) bool {
			return slices.Equal(state.Fired, slices.Repeat([]string{"Bold"}, rounds+1)) && state.Held == 0
		}))
		for _, conn := range stalled {
			conn.Close()
		}
		await("rfbgate_viewers", 0)
		time.Sleep(2 * time.Second) // the last action is still being watched
		now := bench.Scrape(metrics)
		for index, gauge := range gauges {
			samples[index] = append(samples[index], now.Sum(gauge.metric)/gauge.unit)
		}
	}

	fmt.Printf("%d rounds, %.0f actions\n\n| Median | First third | Second | Last |\n|---|---|---|---|\n", rounds, bench.Scrape(metrics).Sum("rfbgate_actions_total"))
	var growth error
	for index, gauge := range gauges {
		third := func(which int) float64 {
			return bench.Percentile(samples[index][which*rounds/3:(which+1)*rounds/3], 50)
		}
		fmt.Printf("| %s | %.0f | %.0f | %.0f |\n", gauge.title, third(0), third(1), third(2))
		if rounds >= 3 && third(2) > third(0)+gauge.slack {
			growth = errors.Join(growth, fmt.Errorf("%s grew", gauge.metric))
		}
	}
	bench.Check(growth)
}
