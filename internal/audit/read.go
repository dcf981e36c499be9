package audit

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

// pageSize keeps each read short, so that a slow reader never holds up SQLite's checkpoints.
const pageSize = 500

// Log reads the log of a state folder, whether or not a gateway is writing it.
type Log struct {
	dir string
	db  *sql.DB
}

// Entry is an action with its place in the log.
type Entry struct {
	Seq int64 `json:"seq"`
	action.Record
}

// OpenLog opens a log for reading.
func OpenLog(stateDir string) (*Log, error) {
	if _, err := os.Stat(filepath.Join(stateDir, fileName)); err != nil {
		return nil, fmt.Errorf("no action log in %s: %w", stateDir, err)
	}
	db, _, err := openDatabase(stateDir, "mode=ro")
	if err != nil {
		return nil, fmt.Errorf("action log in %s: %w", stateDir, err)
	}
	return &Log{dir: stateDir, db: db}, nil
}

// Close closes the log.
func (l *Log) Close() { _ = l.db.Close() } // nothing was written

// Read calls each with every action in the log of a state folder, in order.
func Read(ctx context.Context, stateDir string, each func(action.Record) error) error {
	log, err := OpenLog(stateDir)
	if err != nil {
		return err
	}
	defer log.Close()
	return log.Each(ctx, each)
}

// Each calls each with every action, in order.
func (l *Log) Each(ctx context.Context, each func(action.Record) error) error {
	return l.Since(ctx, 0, each)
}

// Since is Each for the actions after a seq.
func (l *Log) Since(ctx context.Context, after int64, each func(action.Record) error) error {
	for {
		entries, err := l.actions(ctx, "seq > ? ORDER BY seq", after)
		if err != nil || len(entries) == 0 {
			return err
		}
		for _, entry := range entries {
			if err := each(entry.Record); err != nil {
				return err
			}
			after = entry.Seq
		}
	}
}

// Search returns up to limit matching actions from before a seq, or from the end if that is 0, newest first.
func (l *Log) Search(ctx context.Context, before int64, limit int, matches func(action.Record) bool) ([]Entry, error) {
	found := []Entry{}
	for before = cmp.Or(before, math.MaxInt64); ; {
		entries, err := l.actions(ctx, "seq < ? ORDER BY seq DESC", before)
		if err != nil || len(entries) == 0 {
			return found, err
		}
		for index := len(entries) - 1; index >= 0; index-- {
			if matches(entries[index].Record) {
				found = append(found, entries[index])
			}
			if len(found) == limit {
				return found, nil
			}
		}
		before = entries[0].Seq
	}
}

// Find returns one action.
func (l *Log) Find(ctx context.Context, id string) (action.Record, error) {
	entries, err := l.actions(ctx, "action_id = ?", id)
	if err != nil || len(entries) == 0 {
		return action.Record{}, cmp.Or(err, fmt.Errorf("no action %.40q: %w", id, fs.ErrNotExist))
	}
	return entries[0].Record, nil
}

// actions returns, oldest first, a page of the actions whose first rows the end of a query selects.
// An addition is never a first one, though retention may have left it alone.
func (l *Log) actions(ctx context.Context, selection string, argument any) (entries []Entry, _ error) {
	rows, err := queryRows(ctx, l.db, `WITH firsts AS (
			SELECT seq, action_id FROM entries e WHERE action_id != ? AND record ->> 'action' IS NOT NULL
			AND NOT EXISTS (SELECT 1 FROM entries WHERE action_id = e.action_id AND seq < e.seq) AND `+selection+` LIMIT ?)
		SELECT e.seq, e.action_id, record, hash FROM firsts JOIN entries e USING (action_id) ORDER BY firsts.seq, e.seq`,
		checkpointID, argument, pageSize)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		record, err := row.decode()
		if err != nil {
			return nil, err
		}
		if last := len(entries) - 1; last >= 0 && entries[last].ID == record.ID {
			entries[last].Record = merge(entries[last].Record, record)
		} else {
			entries = append(entries, Entry{Seq: row.Seq, Record: record})
		}
	}
	return entries, nil
}

// merge adds a further row to an action.
func merge(record, next action.Record) action.Record {
	switch {
	case next.Pictures != action.Pictures{}:
		record.Pictures = action.Pictures{Before: cmp.Or(record.Pictures.Before, next.Pictures.Before), After: next.Pictures.After}
	case next.Result != nil:
		record.Result = next.Result
	case record.Outcome == action.Pending:
		next.Time, next.Answered = record.Time, next.Time
		return next
	default:
		record.Length += next.Length
		record.Repeats += next.Repeats
		record.Text += next.Text
		record.Verdict, record.Relayed, record.Outcome, record.Fault = next.Verdict, next.Relayed, next.Outcome, next.Fault
	}
	return record
}

// Describe is a record as a line for a terminal.
func Describe(record action.Record) string {
	return record.Time.Local().Format(time.DateTime) + " " + record.Summary()
}
