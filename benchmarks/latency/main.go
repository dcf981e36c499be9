// Command latency measures what the gate adds to a click and to a burst of
// typing, beside a direct connection to the same desktop.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/testenv"
)

const (
	// thinkTime spaces the actions as an agent would, and keeps clicks from being double clicks.
	thinkTime = 450 * time.Millisecond
	burstText = "The quick brown fox jumps over the lazy dog. "
	burstSize = 500
	bursts    = 9
)

func main() {
	clicks := flag.Int("clicks", 100, "clicks to time on each path")
	flag.Parse()
	if err := run(context.Background(), *clicks); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, clicks int) error {
	dir, err := os.MkdirTemp("", "rfbgate-programs-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	programs, err := testenv.Build(dir)
	if err != nil {
		return err
	}
	fmt.Println("| Server | Work | Direct, median / p99 | Gated, median / p99 | Added | Ratio |\n|---|---|---|---|---|---|")
	for _, server := range []testenv.Server{testenv.TigerVNC, testenv.X11VNC} {
		if err := measure(ctx, programs, server, clicks); err != nil {
			return err
		}
	}
	return nil
}

func measure(ctx context.Context, programs testenv.Programs, server testenv.Server, clicks int) error {
	desktop, err := testenv.Start(ctx, testenv.Options{Server: server})
	if err != nil {
		return err
	}
	defer desktop.Close()
	mailer, err := desktop.StartMailer(ctx)
	if err != nil {
		return err
	}
	if _, err := desktop.StartGuest(programs); err != nil {
		return err
	}
	gate, err := desktop.StartGate(ctx, programs)
	if err != nil {
		return err
	}
	var agents [2]*testenv.Agent
	for index, address := range []string{desktop.VNCAddress, gate.Address} {
		if agents[index], err = testenv.Dial(address, ""); err != nil {
			return err
		}
		defer agents[index].Close()
	}

	err = compare(server, "500 characters, until the field holds them", bursts, func(path int) (time.Duration, error) {
		return timeBurst(ctx, agents[path], mailer)
	})
	if err != nil {
		return err
	}
	return compare(server, "Move and click, until the handler runs", clicks, func(path int) (time.Duration, error) {
		return timeClick(ctx, agents[path], mailer, []string{"Bold", "Italic"}[path])
	})
}

// compare alternates between the direct path (0) and the gated one (1), so that both meet the same load.
func compare(server testenv.Server, work string, rounds int, timed func(path int) (time.Duration, error)) error {
	var milliseconds [2][]float64
	for round := range 2 * rounds {
		took, err := timed(round % 2)
		if err != nil {
			return err
		}
		milliseconds[round%2] = append(milliseconds[round%2], took.Seconds()*1000)
	}
	direct, gated := slices.Sorted(slices.Values(milliseconds[0])), slices.Sorted(slices.Values(milliseconds[1]))
	median, tail := rounds/2, (rounds*99-1)/100
	fmt.Printf("| %s | %s | %.1f / %.1f ms | %.1f / %.1f ms | %.1f ms | %.1f |\n", server, work,
		direct[median], direct[tail], gated[median], gated[tail], gated[median]-direct[median], gated[median]/direct[median])
	return nil
}

func timeClick(ctx context.Context, agent *testenv.Agent, mailer *testenv.Mailer, button string) (time.Duration, error) {
	at, err := mailer.Find(ctx, button)
	if err != nil {
		return 0, err
	}
	return timeChange(ctx, agent.Click(at), mailer, func(state testenv.MailerState) bool {
		return len(state.Fired) > 0 && state.Fired[len(state.Fired)-1] == button
	})
}

func timeBurst(ctx context.Context, agent *testenv.Agent, mailer *testenv.Mailer) (time.Duration, error) {
	_, err := timeChange(ctx, agent.Chords("ctrl+a", "BackSpace"), mailer, func(state testenv.MailerState) bool { return state.Body == "" })
	if err != nil {
		return 0, err
	}
	text := strings.Repeat(burstText, burstSize)[:burstSize]
	return timeChange(ctx, agent.Type(text), mailer, func(state testenv.MailerState) bool { return state.Body == text })
}

// timeChange sends the agent's input, and returns the time until its last effect by the mailer's own clock.
func timeChange(ctx context.Context, agent *testenv.Agent, mailer *testenv.Mailer, done func(testenv.MailerState) bool) (time.Duration, error) {
	sent := time.Now()
	if err := agent.Send(); err != nil {
		return 0, err
	}
	time.Sleep(thinkTime)
	state, err := mailer.Await(ctx, "the input's effect", done)
	return time.UnixMicro(state.ChangedAtMicroseconds).Sub(sent), err
}
