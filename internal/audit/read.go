package audit

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
)

const (
	// pageSize keeps each read short, so that a slow reader never holds up checkpoints.
	pageSize     = 500
	pollInterval = 50 * time.Millisecond
)

// Read calls each with every action in the log, in order.
func Read(ctx context.Context, stateDir string, each func(action.Record) error) error {
	log, err := openReader(stateDir, each)
	if err != nil {
		return err
	}
	defer log.db.Close()
	if err := log.catchUp(ctx); err != nil {
		return err
	}
	return log.emit()
}

// Follow is Read that goes on with new actions until ctx ends. A run, such as
// one of typing, is passed on once it is over.
func Follow(ctx context.Context, stateDir string, each func(action.Record) error) error {
	log, err := openReader(stateDir, each)
	if err != nil {
		return err
	}
	defer log.db.Close()
	for {
		if err := log.catchUp(context.WithoutCancel(ctx)); err != nil {
			return err
		}
		mayGrow := log.latest.Kind == action.Type || log.latest.Repeats > 0
		if !mayGrow || time.Since(log.grewAt) > 2*action.RunGap {
			if err := log.emit(); err != nil {
				return err
			}
		}
		if !wait.Sleep(ctx, pollInterval) {
			return log.emit()
		}
	}
}

// Describe is a record as a line for a terminal.
func Describe(record action.Record) string {
	return record.Time.Local().Format(time.DateTime) + " " + record.Summary()
}

// reader merges the entries of an action, which stand next to each other.
type reader struct {
	db     *sql.DB
	each   func(action.Record) error
	seq    int64
	latest action.Record
	grewAt time.Time
}

func openReader(stateDir string, each func(action.Record) error) (*reader, error) {
	if _, err := os.Stat(filepath.Join(stateDir, fileName)); err != nil {
		return nil, fmt.Errorf("no action log in %s: %w", stateDir, err)
	}
	db, _, err := openDatabase(stateDir, "mode=ro")
	if err != nil {
		return nil, fmt.Errorf("action log in %s: %w", stateDir, err)
	}
	return &reader{db: db, each: each}, nil
}

func (r *reader) catchUp(ctx context.Context) error {
	for {
		entries, err := r.nextPage(ctx)
		if err != nil || len(entries) == 0 {
			return err
		}
		for _, entry := range entries {
			if err := r.merge(entry); err != nil {
				return err
			}
		}
	}
}

func (r *reader) nextPage(ctx context.Context) ([]action.Record, error) {
	rows, err := r.db.QueryContext(ctx, "SELECT seq, record FROM entries WHERE seq > ? ORDER BY seq LIMIT ?", r.seq, pageSize)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var entries []action.Record
	for rows.Next() {
		var encoded []byte
		if err := rows.Scan(&r.seq, &encoded); err != nil {
			return nil, err
		}
		var entry action.Record
		if err := json.Unmarshal(encoded, &entry); err != nil {
			return nil, fmt.Errorf("log entry %d: %w", r.seq, err)
		}
		entries = append(entries, entry)
	}
	return entries, rows.Err()
}

// merge adds up the counts of an action's entries, and keeps the last one's outcome.
func (r *reader) merge(entry action.Record) error {
	r.grewAt = time.Now()
	if entry.ID != r.latest.ID {
		err := r.emit()
		r.latest = entry
		return err
	}
	r.latest.Length += entry.Length
	r.latest.Repeats += entry.Repeats
	r.latest.Text += entry.Text
	r.latest.Verdict, r.latest.Relayed = entry.Verdict, entry.Relayed
	return nil
}

func (r *reader) emit() error {
	record := r.latest
	r.latest = action.Record{}
	if record.ID == "" {
		return nil
	}
	return r.each(record)
}
