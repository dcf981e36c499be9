// Command haunted does ordinary tasks, each with one controlled failure and again
// without it, under three guards. docs/haunted.md has the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
	"github.com/rfbgate/rfbgate/testenv"
)

// selection says which trials to run.
type selection struct {
	scenarios, guards *regexp.Regexp
	// pictures is a folder for a screenshot at the end of each trial, or empty.
	pictures string
}

func main() {
	scenarios := flag.String("run", "", "run only the scenarios whose APPLICATION/FAILURE matches this regular expression")
	guards := flag.String("guards", "", "run only under the guards that match: none, names, rfbgate")
	out := flag.String("out", "haunted-report", "folder for report.json and report.html")
	pictures := flag.String("pictures", "", "folder for a screenshot at the end of each trial")
	flag.Parse()
	err := bench.WithPrograms(func(programs testenv.Programs) {
		chosen := selection{bench.Must(regexp.Compile(*scenarios)), bench.Must(regexp.Compile(*guards)), *pictures}
		summary := summarize(runAll(context.Background(), programs, chosen, os.Stderr))
		bench.Check(summary.save(*out))
		summary.print(os.Stdout)
		fmt.Printf("\nThe report is %s/report.html.\n", *out)
		bench.Check(summary.shortfall())
	})
	if err != nil {
		log.Fatal(err)
	}
}

func applications() []application {
	return []application{photos(), shop(), webmail(), thunar(), zenity(), mousepad(), terminal()}
}

// runAll gives each application and guard a desktop of its own, two at a time.
func runAll(ctx context.Context, programs testenv.Programs, chosen selection, progress io.Writer) []result {
	var running sync.WaitGroup
	var batches []*[]result
	slots := make(chan struct{}, 2)
	for _, app := range applications() {
		app.scenarios = slices.DeleteFunc(app.scenarios, func(s scenario) bool { return !chosen.scenarios.MatchString(app.name + "/" + s.name()) })
		for _, guard := range guards {
			if len(app.scenarios) == 0 || !chosen.guards.MatchString(string(guard)) {
				continue
			}
			batch := new([]result)
			batches = append(batches, batch)
			slots <- struct{}{}
			running.Go(func() {
				defer func() { <-slots }()
				*batch = runBatch(ctx, programs, app, guard, chosen.pictures, progress)
			})
		}
	}
	running.Wait()
	var all []result
	for _, batch := range batches {
		all = append(all, *batch...)
	}
	return all
}

func runBatch(ctx context.Context, programs testenv.Programs, app application, guard guard, pictures string, progress io.Writer) (results []result) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &stage{ctx: ctx, programs: programs}
	failure := bench.Try(func() {
		s.Desktop = bench.Must(testenv.Start(ctx, testenv.Options{Width: 1024, Height: 720}))
		bench.Must(s.StartGuest(programs))
		s.finder, s.screen = bench.Must(s.NewFinder(ctx)), bench.Watch(s.VNCAddress)
		s.finder.Patience = 10 * time.Second
		if app.start != nil {
			app.start(s)
		}
	})
	if s.Desktop != nil {
		defer s.Close()
	}
	for _, each := range app.scenarios {
		for _, haunted := range []bool{true, false} {
			t := &trial{stage: s, scenario: each, result: result{
				Application: app.name, Scenario: each.name(), Failure: each.failure, Task: each.task, Guard: guard, Haunted: haunted,
			}}
			err := failure
			if err == nil {
				err = t.run(app, pictures)
			}
			if err != nil {
				t.Error = err.Error()
			}
			fmt.Fprintln(progress, t.result)
			results = append(results, t.result)
		}
	}
	return results
}
