package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/audit"
)

// Task sums up the runs that have one label. The actions outside any run have the label "".
type Task struct {
	Label string         `json:"label"`
	Runs  map[Status]int `json:"runs"`
	Counts
}

// Tasks reads the logs of state folders, and returns their tasks in the order of their labels.
func Tasks(ctx context.Context, stateDirs []string) ([]Task, error) {
	tallies := map[string]*Tally{}
	for _, dir := range stateDirs {
		err := audit.Read(ctx, dir, func(record action.Record) error {
			if tallies[record.Run] == nil && (record.Run != "" || record.IsInput()) {
				tallies[record.Run] = &Tally{}
			}
			if tally := tallies[record.Run]; tally != nil {
				tally.add(record)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	byLabel := map[string]*Task{}
	for id, tally := range tallies {
		label := cmp.Or(tally.Label, id) // retention may have removed a run's start
		if byLabel[label] == nil {
			byLabel[label] = &Task{Label: label, Runs: map[Status]int{}, Counts: Counts{Refusals: map[string]int{}, Faults: map[string]int{}}}
		}
		if byLabel[label].include(tally.Counts); id != "" {
			byLabel[label].Runs[cmp.Or(tally.Status, Unfinished)]++
		}
	}
	var tasks []Task
	for _, label := range slices.Sorted(maps.Keys(byLabel)) {
		tasks = append(tasks, *byLabel[label])
	}
	return tasks, nil
}

// WriteJSON writes one task a line.
func WriteJSON(out io.Writer, tasks []Task) error {
	for _, task := range tasks {
		if err := json.NewEncoder(out).Encode(task); err != nil {
			return err
		}
	}
	return nil
}

// WriteTable writes the tasks for a person, and then their refusals and faults by kind.
func WriteTable(out io.Writer, tasks []Task) error {
	const maxShown = 48
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TASK\tCOMPLETED\tFAILED\tUNVERIFIED\tUNFINISHED\tTIER 0-1\tTIER 2\tTIER 3\tTIER 4\tREFUSED\tGATE FAULTS")
	var all Counts
	for _, task := range tasks {
		all.include(task.Counts)
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n", cmp.Or(action.Plain(task.Label, maxShown), "(no run)"),
			task.Runs[Completed], task.Runs[Failed], task.Runs[Unverified], task.Runs[Unfinished],
			task.ByTier[0]+task.ByTier[1], task.ByTier[2], task.ByTier[3], task.ByTier[4], sum(task.Refusals), sum(task.Faults))
	}
	for index, counts := range []map[string]int{all.Refusals, all.Faults} {
		fmt.Fprintf(table, "\n%s: %d\n", []string{"Refused by policy", "Faults of the gate"}[index], sum(counts))
		for _, name := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
			fmt.Fprintf(table, "%7d  %s\n", counts[name], name)
		}
	}
	return table.Flush()
}

func sum(counts map[string]int) (total int) {
	for _, each := range counts {
		total += each
	}
	return total
}
