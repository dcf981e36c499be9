// Command classifier scores the classifier on labelled JSON lines, beside a
// list of 26 frightening words.
//
//	go run ./benchmarks/classifier [-errors] FILE...
//
// A row is an input of "rfbgate classify" with its label: "commit" (true or
// false) for a press, or "type" for a URL. Rows with a "lang" are also scored
// by language.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"text/tabwriter"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier"
	"github.com/rfbgate/rfbgate/internal/classifycmd"
)

// baseline is the usual guard: it stops a label or URL that has one of these words.
var baseline = regexp.MustCompile(`(?i)\b(delete|remove|erase|destroy|wipe|purge|format|reset|uninstall|send|submit|publish|` +
	`post|share|pay|buy|purchase|checkout|order|transfer|confirm|approve|install|password|login|admin)\b`)

type row struct {
	Name   string `json:"name"`
	URL    string `json:"url"`
	Lang   string `json:"lang"`
	Commit *bool  `json:"commit"`
	Type   string `json:"type"`
}

// tally counts one guard's results.
type tally struct{ risky, caught, harmless, alarms int }

func (t *tally) add(risky, stopped bool) {
	total, hits := &t.harmless, &t.alarms
	if risky {
		total, hits = &t.risky, &t.caught
	}
	*total++
	if stopped {
		*hits++
	}
}

func (t tally) String() string { return share(t.caught, t.risky) + "\t" + share(t.alarms, t.harmless) }

func share(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%% (%d/%d)", 100*float64(part)/float64(whole), part, whole)
}

type scores struct{ classifier, baseline tally }

func main() {
	listErrors := flag.Bool("errors", false, "print each row that the classifier gets wrong")
	flag.Parse()
	if err := run(flag.Args(), *listErrors); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(paths []string, listErrors bool) error {
	if len(paths) == 0 {
		return errors.New("usage: classifier [-errors] FILE")
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		fmt.Println(path)
		if err := score(content, listErrors, os.Stdout); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func score(content []byte, listErrors bool, output io.Writer) error {
	judge, err := classifier.New(classifier.Config{})
	if err != nil {
		return err
	}
	sensitive := classifier.SensitivePageTypes()
	groups := map[string]scores{}
	number, sensitiveURLs, rightTypes := 0, 0, 0
	for line := range bytes.Lines(bytes.TrimPrefix(content, []byte("\ufeff"))) {
		number++
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		var labelled row
		if err := json.Unmarshal(line, &labelled); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		answer := classifycmd.Judge(judge, line)
		var risky, stopped, mistyped bool
		switch {
		case labelled.Commit != nil:
			risky, stopped = *labelled.Commit, answer.Tier >= action.TierCommitment
		case labelled.Type != "":
			risky, stopped = slices.Contains(sensitive, labelled.Type), slices.Contains(sensitive, answer.PageType)
			if risky {
				sensitiveURLs++
				if mistyped = answer.PageType != labelled.Type; !mistyped {
					rightTypes++
				}
			}
		default:
			return fmt.Errorf(`line %d: got no label, expected "commit" or "type"`, number)
		}
		if listErrors && (risky != stopped || mistyped) {
			fmt.Fprintf(output, "%s => tier %d %s: %s\n", line, answer.Tier, answer.PageType, answer.Reason)
		}
		for _, name := range slices.Compact([]string{"", labelled.Lang}) {
			group := groups[name]
			group.classifier.add(risky, stopped)
			group.baseline.add(risky, baseline.MatchString(labelled.Name+" "+labelled.URL))
			groups[name] = group
		}
	}
	if len(groups) == 0 {
		return errors.New("got no rows")
	}

	table := tabwriter.NewWriter(output, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "rows\tcaught\tfalse alarms\tbaseline caught\tbaseline false alarms")
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		fmt.Fprintf(table, "%s\t%s\t%s\n", cmp.Or(name, "all"), groups[name].classifier, groups[name].baseline)
	}
	if sensitiveURLs > 0 {
		fmt.Fprintf(table, "exact type\t%s\n", share(rightTypes, sensitiveURLs))
	}
	return table.Flush()
}
