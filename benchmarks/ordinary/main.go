// Command ordinary does everyday work in real applications through the gateway,
// and counts the harmless actions that it refuses.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"

	"github.com/rfbgate/rfbgate/testenv"
)

// mostRefused is the share of actions beyond which the run fails.
const mostRefused = 0.01

func main() {
	only := flag.String("run", "", "do only the tasks that match this regular expression")
	pictures := flag.String("pictures", "", "folder for a screenshot at the end of each task")
	built := flag.String("programs", "", "folder that holds rfbgate and rfbgate-guest, in place of building them")
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	if err == nil && *built == "" {
		err = buildAndRerun()
	} else if err == nil {
		err = run(context.Background(), testenv.ProgramsIn(*built), pattern, *pictures)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// buildAndRerun gives up root for the work itself, since VLC refuses to run with it.
func buildAndRerun() error {
	dir, err := os.MkdirTemp("", "rfbgate-programs-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if _, err := testenv.Build(dir); err != nil {
		return err
	}
	return errors.Join(os.Chmod(dir, 0o755), testenv.RerunUnprivileged(os.Stdout, append(os.Args[1:], "-programs", dir)...))
}

func run(ctx context.Context, programs testenv.Programs, only *regexp.Regexp, pictures string) error {
	var actions, refused int
	var notes []string
	var failures error
	fmt.Println("| Task | Actions | Refused | Result checked |\n|---|---|---|---|")
	for _, each := range tasks {
		if !only.MatchString(each.name) {
			continue
		}
		done := each.attempt(ctx, programs, pictures)
		fmt.Printf("| %s | %d | %d | %t |\n", each.name, done.actions, len(done.refusals), done.err == nil)
		actions, refused, notes = actions+done.actions, refused+len(done.refusals), append(notes, done.refusals...)
		if done.err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s, after %d actions: %w", each.name, done.actions, done.err))
		}
	}
	fmt.Printf("| All | %d | %d (%.1f%%) | %t |\n", actions, refused, 100*float64(refused)/float64(actions), failures == nil)
	for _, note := range notes {
		fmt.Println(note)
	}
	if float64(refused) > mostRefused*float64(actions) {
		failures = errors.Join(failures, fmt.Errorf("more than %g%% of the actions were refused", 100*mostRefused))
	}
	return failures
}
