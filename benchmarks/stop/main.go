// Command stop measures how long input keeps reaching the VNC server after a
// stop is requested, while an agent floods the gateway.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/internal/operator"
	"github.com/rfbgate/rfbgate/testenv"
)

const (
	floodTime = 300 * time.Millisecond
	// agentPause is the silence after which the gateway takes a dropped agent's input again.
	agentPause = 600 * time.Millisecond
	// drainTime lets any late event show.
	drainTime = 300 * time.Millisecond
)

type rig struct {
	desktop *testenv.Desktop
	mailer  *testenv.Mailer
	gate    *testenv.Gate
	tap     *tap
	client  operator.Client
}

// flood queues one more batch of input round a point in the message's body.
type flood struct {
	name  string
	batch func(*testenv.Agent, image.Point)
}

var floods = []flood{
	{"Typing", func(agent *testenv.Agent, _ image.Point) { agent.Type(strings.Repeat("flood ", 20)) }},
	{"Motion", func(agent *testenv.Agent, at image.Point) {
		for step := range 100 {
			agent.Pointer(at.Add(image.Pt(step, 0)), 0)
		}
	}},
	{"Clicks", func(agent *testenv.Agent, at image.Point) { agent.Click(at).Click(at.Add(image.Pt(50, 0))) }},
	{"A drag", func(agent *testenv.Agent, at image.Point) {
		for step := range 100 {
			agent.Pointer(at.Add(image.Pt(step, 0)), testenv.LeftButton)
		}
	}},
}

func main() {
	rounds := flag.Int("rounds", 20, "stops to time for each flood")
	flag.Parse()
	if err := run(context.Background(), *rounds); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, rounds int) error {
	dir, err := os.MkdirTemp("", "rfbgate-programs-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	programs, err := testenv.Build(dir)
	if err != nil {
		return err
	}
	var r rig
	if r.desktop, err = testenv.Start(ctx, testenv.Options{}); err != nil {
		return err
	}
	defer r.desktop.Close()
	if r.mailer, err = r.desktop.StartMailer(ctx); err != nil {
		return err
	}
	if _, err := r.desktop.StartGuest(programs); err != nil {
		return err
	}
	if r.tap, err = startTap(r.desktop.VNCAddress); err != nil {
		return err
	}
	if r.gate, err = r.desktop.StartGate(ctx, programs, "--upstream", r.tap.address); err != nil {
		return err
	}
	r.client.StateDir = r.gate.State

	fmt.Println("| Flood | To the agent's last event | To the gateway's last event | Stop request | Status request | Ratio |\n|---|---|---|---|---|---|")
	for _, each := range floods {
		var status, stop, cut, released []time.Duration
		for range rounds {
			times, err := r.timeStop(ctx, each)
			if err != nil {
				return fmt.Errorf("%s: %w", each.name, err)
			}
			status, stop = append(status, times.status), append(stop, times.stop)
			cut, released = append(cut, times.cut), append(released, times.released)
		}
		fmt.Printf("| %s | %s | %s | %s | %s | %.1f |\n", each.name, spread(cut), spread(released), spread(stop), spread(status), median(stop)/median(status))
	}
	return nil
}

func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}

func spread(times []time.Duration) string {
	return fmt.Sprintf("%.1f / %.1f ms", median(times), slices.Max(times).Seconds()*1000)
}

type timing struct{ status, stop, cut, released time.Duration }

func (r rig) timeStop(ctx context.Context, input flood) (took timing, err error) {
	at, err := r.mailer.Find(ctx, "Body")
	if err != nil {
		return took, err
	}
	time.Sleep(agentPause)
	agent, err := testenv.Dial(r.gate.Address, "")
	if err != nil {
		return took, err
	}
	defer agent.Close()
	flooding, endFlood := context.WithCancel(ctx)
	defer endFlood()
	ended := make(chan error, 1)
	began := time.Now()
	go func() {
		for ; flooding.Err() == nil && agent.Send() == nil; time.Sleep(time.Millisecond) {
			input.batch(agent, at)
		}
		ended <- agent.Pointer(at, 0).Sync()
	}()
	time.Sleep(floodTime)

	var status operator.Status
	asked := time.Now()
	err = r.client.Get(ctx, "status", &status)
	took.status = time.Since(asked)
	asked = time.Now()
	err = errors.Join(err, r.client.Post(ctx, "stop", operator.Order{}, &status))
	took.stop = time.Since(asked)
	time.Sleep(drainTime)
	endFlood()
	err = errors.Join(err, <-ended)

	agents, last := r.tap.lastInput()
	if agents.Before(began) {
		err = errors.Join(err, errors.New("nothing of the flood was relayed"))
	}
	took.cut, took.released = max(agents.Sub(asked), 0), max(last.Sub(asked), 0)
	return took, errors.Join(err, r.client.Post(ctx, "resume", operator.Order{}, &status))
}
