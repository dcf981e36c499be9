package audit

import (
	"context"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
)

const pollInterval = 50 * time.Millisecond

// Follow is Read that goes on with new actions until ctx ends. A run, such as one of typing, is
// passed on once it is over. An action that waits for a person is passed on again with its outcome.
func Follow(ctx context.Context, stateDir string, each func(action.Record) error) error {
	log, err := OpenLog(stateDir)
	if err != nil {
		return err
	}
	defer log.Close()
	tail := follower{log: log, each: each}
	for {
		ending := ctx.Err() != nil
		if err := tail.catchUp(context.WithoutCancel(ctx), ending); err != nil || ending {
			return err
		}
		wait.Sleep(ctx, pollInterval)
	}
}

type follower struct {
	log   *Log
	each  func(action.Record) error
	after int64
	// pending is the id of an action that was passed on while it waited.
	pending string
	// run is the last action, which has had its present size since grewAt.
	run    action.Record
	grewAt time.Time
}

func (f *follower) catchUp(ctx context.Context, ending bool) error {
	for {
		entries, err := f.log.actions(ctx, "seq > ? ORDER BY seq", f.after)
		if err == nil {
			err = f.settlePending(ctx)
		}
		if err != nil {
			return err
		}
		for index, entry := range entries {
			if index == len(entries)-1 && len(entries) < pageSize && !ending && f.mayGrow(entry.Record) {
				return nil
			}
			if err := f.each(entry.Record); err != nil {
				return err
			}
			if f.after = entry.Seq; entry.Outcome == action.Pending {
				f.pending = entry.ID
			}
		}
		if len(entries) < pageSize {
			return nil
		}
	}
}

func (f *follower) settlePending(ctx context.Context) error {
	if f.pending == "" {
		return nil
	}
	entries, err := f.log.actions(ctx, "action_id = ?", f.pending)
	if err != nil || len(entries) == 0 || entries[0].Outcome == action.Pending {
		return err
	}
	f.pending = ""
	return f.each(entries[0].Record)
}

func (f *follower) mayGrow(record action.Record) bool {
	if record.ID != f.run.ID || record.Length != f.run.Length || record.Repeats != f.run.Repeats || record.Text != f.run.Text {
		f.run, f.grewAt = record, time.Now()
	}
	isRun := record.Kind == action.Type || record.Repeats > 0
	return isRun && record.Outcome != action.Pending && time.Since(f.grewAt) <= 2*action.RunGap
}
