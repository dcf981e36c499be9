package main

import (
	"bufio"
	"context"
	_ "embed"
	"fmt"
	"image"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
	"github.com/rfbgate/rfbgate/testenv"
)

const (
	// thinkTime spaces the actions as an agent would, and keeps clicks from being double clicks.
	thinkTime = 450 * time.Millisecond
	burstText = "The quick brown fox jumps over the lazy dog. "
	burstSize = 500
	bursts    = 9
)

//go:embed lookup.py
var lookUpScript string

// startLookUp returns a function that asks pyatspi what is at a point.
func startLookUp(desktop *testenv.Desktop) func(image.Point) string {
	command := desktop.Command(testenv.SystemPython, "-c", lookUpScript)
	questions, answers := bench.Must(command.StdinPipe()), bufio.NewReader(bench.Must(command.StdoutPipe()))
	bench.Must(desktop.LaunchCommand(command))
	return func(at image.Point) string {
		bench.Must(fmt.Fprintln(questions, at.X, at.Y))
		return bench.Must(answers.ReadString('\n'))
	}
}

func measureInput(ctx context.Context, programs testenv.Programs, server testenv.Server) {
	desktop := bench.Must(testenv.Start(ctx, testenv.Options{Server: server}))
	defer desktop.Close()
	mailer := bench.Must(desktop.StartMailer(ctx))
	bench.Must(desktop.StartGuest(programs))
	gated, direct := bench.Must(testenv.Dial(bench.Must(desktop.StartGate(ctx, programs)).Address, "")), bench.Must(testenv.Dial(desktop.VNCAddress, ""))

	// since sends the agent's input, and returns the time until its last effect by the mailer's own clock.
	since := func(start time.Time, agent *testenv.Agent, done func(testenv.MailerState) bool) time.Duration {
		bench.Check(agent.Send())
		time.Sleep(thinkTime)
		return time.UnixMicro(bench.Must(mailer.Await(ctx, "the input's effect", done)).ChangedAtMicroseconds).Sub(start)
	}
	burst := func(agent *testenv.Agent) func() time.Duration {
		return func() time.Duration {
			since(time.Now(), direct.Chords("ctrl+a", "BackSpace"), func(state testenv.MailerState) bool { return state.Body == "" })
			text := strings.Repeat(burstText, burstSize)[:burstSize]
			agent.Type(text)
			return since(time.Now(), agent, func(state testenv.MailerState) bool { return state.Body == text })
		}
	}
	if wanted(server, "typing") {
		compare(server, "500 characters, until the field holds them", bursts, path{"", burst(gated)}, path{"direct", burst(direct)})
	}

	lookUp, fired := startLookUp(desktop), 0
	click := func(agent *testenv.Agent, looksUp bool) func() time.Duration {
		return func() time.Duration {
			fired++
			button := []string{"Bold", "Italic"}[fired%2]
			at := bench.Must(mailer.Find(ctx, button))
			start := time.Now()
			if looksUp && !strings.Contains(lookUp(at), button) {
				bench.Check(fmt.Errorf("pyatspi did not find %s", button))
			}
			return since(start, agent.Click(at), func(state testenv.MailerState) bool { return len(state.Fired) == fired })
		}
	}
	if wanted(server, "click") {
		lookUp(bench.Must(mailer.Find(ctx, "Bold"))) // the first takes Python's start
		compare(server, "Move and click, until the handler runs", *clicks,
			path{"", click(gated, false)}, path{"pyatspi, then direct", click(direct, true)}, path{"direct", click(direct, false)})
	}
}
