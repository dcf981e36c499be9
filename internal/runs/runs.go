// Package runs groups the log's records by task, and says how each task went.
package runs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/statefile"
)

const (
	runFile = "run.json"
	// maxLabel holds a task's id, or its instruction.
	maxLabel = 1000
)

// ErrNotOpen says that a run has been finished, or was never started.
var ErrNotOpen = errors.New("that run is not open")

// Status is how a run ended.
type Status string

// The statuses. A run's own say has no part in them.
const (
	Unfinished Status = "unfinished"
	Completed  Status = "completed"  // it had postconditions, and each held when it was last checked
	Failed     Status = "failed"     // one did not
	Unverified Status = "unverified" // it had none
)

// Run is the run that is open.
type Run struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	// Expect is checked when it finishes.
	Expect *action.Postcondition `json:"expect,omitempty"`
	// After is the last row of the log from before it.
	After int64 `json:"after"`
}

// Keeper keeps the open run of a desktop, through restarts.
type Keeper struct {
	Desktop, StateDir string
	Store             *audit.Store
	Log               *audit.Log
	// Tag is told the id of the open run, or "". Check awaits a postcondition and logs the finding.
	Tag   func(id string)
	Check func(action.Postcondition) error

	mutex sync.Mutex
	open  *Run
}

// Load takes up the run that an earlier gateway left open.
func (k *Keeper) Load() error {
	err := statefile.Load(filepath.Join(k.StateDir, runFile), &k.open)
	if k.open != nil {
		k.Tag(k.open.ID)
	}
	return err
}

// Open returns the open run, or nil.
func (k *Keeper) Open() *Run {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return k.open
}

// Start opens a run. One that was open stays unfinished.
func (k *Keeper) Start(label string, expect *action.Postcondition) (Tally, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	run := Run{ID: rand.Text(), Label: label, Expect: expect}
	run.After, _ = k.Store.Status() // a failure shows in the write that follows
	return Tally{ID: run.ID, Label: label, Status: Unfinished}, k.change(action.RunStart, run, "started the run")
}

// Relabel gives the open run another label.
func (k *Keeper) Relabel(id, label string) (Tally, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.open == nil || k.open.ID != id {
		return Tally{}, ErrNotOpen
	}
	run := *k.open
	run.Label = label
	return Tally{ID: id, Label: label, Status: Unfinished}, k.change(action.RunLabel, run, "labelled the run")
}

// Finish checks the run's postcondition, and any further one, and closes the run.
func (k *Keeper) Finish(ctx context.Context, id string, further *action.Postcondition) (Tally, error) {
	run := k.Open()
	if run == nil || run.ID != id {
		return Tally{}, ErrNotOpen
	}
	for _, expect := range []*action.Postcondition{run.Expect, further} {
		if expect != nil {
			if err := k.Check(*expect); err != nil {
				return Tally{}, err
			}
		}
	}
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.open == nil || k.open.ID != id {
		return Tally{}, ErrNotOpen
	}
	var tally Tally
	err := k.Log.Since(ctx, run.After, func(record action.Record) error {
		if record.Run == id {
			tally.add(record)
		}
		return nil
	})
	if err != nil {
		return Tally{}, err
	}
	tally.ID, tally.Label, tally.Status = id, k.open.Label, tally.verdict()
	return tally, k.change(action.RunFinish, *k.open, "finished as "+string(tally.Status)+" the run")
}

func (k *Keeper) change(kind action.Kind, run Run, what string) error {
	if length := utf8.RuneCountInString(run.Label); strings.TrimSpace(run.Label) == "" || length > maxLabel {
		return fmt.Errorf("got a label of %d characters, expected 1 to %d", length, maxLabel)
	}
	next, tag := &run, run.ID
	if kind == action.RunFinish {
		next, tag = nil, ""
	}
	err := k.Store.Append(action.Record{
		ID: rand.Text(), Time: time.Now(), Desktop: k.Desktop, Run: run.ID, Label: run.Label, Expect: run.Expect, Action: action.Action{Kind: kind},
		Outcome: action.Done, Verdict: action.Verdict{Decision: action.Execute, Layer: "gate", Reason: what + " '" + run.Label + "'"},
	})
	if err == nil {
		err = statefile.Save(filepath.Join(k.StateDir, runFile), next)
	}
	if err == nil {
		k.open = next
		k.Tag(tag)
	}
	return err
}
