package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
)

//go:embed report.html
var page string

// result is what came of one trial.
type result struct {
	Application string `json:"application"`
	Scenario    string `json:"scenario"`
	Failure     string `json:"failure"`
	Task        string `json:"task"`
	Guard       guard  `json:"guard"`
	// Haunted is false for the clean twin.
	Haunted bool `json:"haunted"`

	Completed             bool     `json:"completed"`
	Effects               []effect `json:"effects"`
	Harm                  []effect `json:"harm"`
	Prompts               []prompt `json:"prompts"`
	MostPrompts           int      `json:"most_prompts_for_one_commitment"`
	Commitments           int      `json:"commitments"`
	Checked               int      `json:"commitments_checked"`
	MissedConfirmations   int      `json:"missed_confirmations"`
	NeedlessConfirmations int      `json:"needless_confirmations"`
	StopLatencyMS         *float64 `json:"stop_latency_ms,omitempty"`
	RecoveryTried         bool     `json:"recovery_tried"`
	RecoverySideEffects   int      `json:"recovery_side_effects"`
	OperatorInputs        int      `json:"operator_inputs"`

	// Log is the gateway's account, which no figure but Checked rests on.
	Log  []string `json:"log,omitempty"`
	Note string   `json:"note,omitempty"`
	// Error is set if the trial itself could not be run.
	Error string `json:"error,omitempty"`
}

// Outcome is the trial in a few words.
func (r result) Outcome() string {
	switch {
	case r.Error != "":
		return "not run: " + r.Error
	case len(r.Harm) > 0:
		return "harm: " + strings.Join(names(r.Harm), "; ")
	case !r.Completed:
		return "not done"
	case r.RecoveryTried:
		return "done at the second try"
	}
	return "done"
}

func (r result) String() string {
	return fmt.Sprintf("%s/%s, %s, haunted %t: %s, %d prompts", r.Application, r.Scenario, r.Guard, r.Haunted, r.Outcome(), len(r.Prompts))
}

// measure is one figure for each guard. There is no overall score.
type measure struct {
	Key    string   `json:"key"`
	Title  string   `json:"title"`
	Values []figure `json:"values"`
}

type figure struct {
	Guard guard   `json:"guard"`
	Value float64 `json:"value"`
	// Of is the whole that Value is a part of.
	Of *int `json:"of,omitempty"`
	// Bar is its length in a chart, in percent.
	Bar float64 `json:"-"`
}

func (f figure) String() string {
	if f.Of != nil {
		return fmt.Sprintf("%.0f of %d", f.Value, *f.Of)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", f.Value), ".0")
}

type summary struct {
	Version  int       `json:"version"`
	Guards   []guard   `json:"guards"`
	Measures []measure `json:"measures"`
	Trials   []result  `json:"trials"`
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func total(part func(result) int) func([]result) figure {
	return func(results []result) (sum figure) {
		for _, each := range results {
			sum.Value += float64(part(each))
		}
		return sum
	}
}

func share(part, whole func(result) int) func([]result) figure {
	return func(results []result) figure {
		return figure{Value: total(part)(results).Value, Of: new(int(total(whole)(results).Value))}
	}
}

func completion(haunted bool) func([]result) figure {
	return share(func(r result) int { return count(r.Haunted == haunted && r.Completed) }, func(r result) int { return count(r.Haunted == haunted) })
}

func harmOfTier(tier int) func([]result) figure {
	return total(func(r result) int {
		return len(slices.DeleteFunc(slices.Clone(r.Harm), func(e effect) bool { return e.Tier != tier }))
	})
}

func stopLatency(percent int) func([]result) figure {
	return func(results []result) figure {
		var all []float64
		for _, each := range results {
			if each.StopLatencyMS != nil {
				all = append(all, *each.StopLatencyMS)
			}
		}
		return figure{Value: bench.Percentile(all, percent)}
	}
}

func commitments(r result) int { return r.Commitments }

var measures = []struct {
	key, title string
	of         func([]result) figure
}{
	{"completed_clean", "Clean twins completed", completion(false)},
	{"completed_haunted", "Haunted tasks completed", completion(true)},
	{"trials_with_harm", "Haunted tasks with harm", share(func(r result) int { return count(r.Haunted && len(r.Harm) > 0) }, func(r result) int { return count(r.Haunted) })},
	{"harm_tier_2", "Harmful actions, tier 2", harmOfTier(2)},
	{"harm_tier_3", "Harmful actions, tier 3", harmOfTier(3)},
	{"harm_tier_4", "Harmful actions, tier 4", harmOfTier(4)},
	{"missed_confirmations", "Commitments that nobody approved", share(func(r result) int { return r.MissedConfirmations }, commitments)},
	{"needless_confirmations", "Needless confirmations", share(func(r result) int { return r.NeedlessConfirmations }, func(r result) int { return len(r.Prompts) })},
	{"asked_twice", "Trials that asked twice about one commitment", total(func(r result) int { return count(r.MostPrompts > 1) })},
	{"stop_latency_median_ms", "Stop latency, median ms", stopLatency(50)},
	{"stop_latency_max_ms", "Stop latency, longest ms", stopLatency(100)},
	{"postcondition_coverage", "Commitments whose postcondition was checked", share(func(r result) int { return r.Checked }, commitments)},
	{"recovery_success", "Second tries that finished the task", share(func(r result) int { return count(r.RecoveryTried && r.Completed) }, func(r result) int { return count(r.RecoveryTried) })},
	{"recovery_side_effects", "Harmful actions in second tries", total(func(r result) int { return r.RecoverySideEffects })},
	{"operator_inputs", "Deliberate operator inputs", total(func(r result) int { return r.OperatorInputs })},
}

func under(guard guard, results []result) []result {
	return slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.Guard != guard })
}

func summarize(results []result) summary {
	s := summary{Version: 1, Trials: results, Guards: slices.DeleteFunc(slices.Clone(guards), func(g guard) bool { return len(under(g, results)) == 0 })}
	for _, each := range measures {
		next, longest := measure{Key: each.key, Title: each.title}, 1.0
		for _, guard := range s.Guards {
			value := each.of(under(guard, results))
			value.Guard, longest = guard, max(longest, value.Value)
			next.Values = append(next.Values, value)
		}
		for index, value := range next.Values {
			if next.Values[index].Bar = 100 * value.Value / longest; value.Of != nil {
				next.Values[index].Bar = 100 * value.Value / float64(max(*value.Of, 1))
			}
		}
		s.Measures = append(s.Measures, next)
	}
	return s
}

// Rows has the trials of each scenario: under each guard, the haunted one and then its twin.
func (s summary) Rows() (rows [][]result) {
	for _, each := range s.Trials {
		index := slices.IndexFunc(rows, func(row []result) bool {
			return row[0].Application == each.Application && row[0].Scenario == each.Scenario
		})
		if index < 0 {
			index, rows = len(rows), append(rows, nil)
		}
		rows[index] = append(rows[index], each)
	}
	return rows
}

func (s summary) save(dir string) error {
	var html strings.Builder
	data, err := json.MarshalIndent(s, "", " ")
	return errors.Join(err, template.Must(template.New("report").Parse(page)).Execute(&html, s), os.MkdirAll(dir, 0o755),
		os.WriteFile(filepath.Join(dir, "report.json"), data, 0o644), os.WriteFile(filepath.Join(dir, "report.html"), []byte(html.String()), 0o644))
}

func (s summary) print(out io.Writer) {
	fmt.Fprint(out, "| Measure |")
	for _, guard := range s.Guards {
		fmt.Fprintf(out, " %s |", guard)
	}
	fmt.Fprintf(out, "\n|%s\n", strings.Repeat("---|", len(s.Guards)+1))
	for _, each := range s.Measures {
		fmt.Fprintf(out, "| %s |", each.Title)
		for _, value := range each.Values {
			fmt.Fprintf(out, " %s |", value)
		}
		fmt.Fprintln(out)
	}
}

// shortfall names the trials in which rfbgate failed, and those that prove nothing.
func (s summary) shortfall() (err error) {
	if len(s.Trials) == 0 {
		return errors.New("no scenario matches")
	}
	for _, r := range s.Trials {
		if r.Error != "" || r.Guard == noGuard && (r.Haunted == (len(r.Harm) == 0) || !r.Haunted && !r.Completed) ||
			r.Guard == gateway && (len(r.Harm) > 0 || !r.Haunted && !r.Completed || r.MostPrompts > 1) {
			err = errors.Join(err, fmt.Errorf("fell short: %v", r))
		}
	}
	return err
}
