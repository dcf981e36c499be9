// Package audit keeps the action log: a hash chain of append-only rows in
// SQLite, read back as one record for each action, and the pictures that they name.
package audit

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/rfbgate/rfbgate/action"
)

const (
	fileName = "actions.db"
	// formatVersion is kept in SQLite's user_version.
	formatVersion = 1
)

// AUTOINCREMENT makes SQLite remember the highest seq, which shows a log whose end was cut off.
const schema = `
BEGIN;
CREATE TABLE entries (seq INTEGER PRIMARY KEY AUTOINCREMENT, action_id TEXT NOT NULL, record TEXT NOT NULL, hash TEXT NOT NULL) STRICT;
CREATE INDEX by_action ON entries (action_id);
CREATE INDEX pending ON entries (seq) WHERE ` + isPending + `;
CREATE TRIGGER no_update BEFORE UPDATE ON entries BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON entries
	WHEN old.seq > (SELECT coalesce(max(record ->> 'through'), 0) FROM entries WHERE action_id = '` + checkpointID + `')
	BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
PRAGMA user_version = 1;
COMMIT;`

// isPending cannot match a guest's text, whose quotes JSON escapes.
const isPending = `instr(record, '"outcome":"pending"') > 0`

// Store appends to the log of one state folder.
type Store struct {
	// NoTypedText leaves out all that an agent typed. Set it before the first Append.
	NoTypedText bool

	dir  string
	lock *os.File

	mutex  sync.Mutex
	db     *sql.DB
	insert *sql.Stmt
	// head is the last row. It is read again after a failure, which may have come after the write.
	head    link
	failure error
}

// Open opens the log in the state folder, creating both if need be. Only one
// Store can have a folder open.
func Open(stateDir string) (*Store, error) {
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return nil, err
	}
	lock, err := os.Open(stateDir)
	if err != nil {
		return nil, err
	}
	store := &Store{dir: stateDir, lock: lock}
	if err := store.open(stateDir); err != nil {
		return nil, errors.Join(fmt.Errorf("action log in %s: %w", stateDir, err), store.Close())
	}
	return store, nil
}

func (s *Store) open(stateDir string) error {
	if err := syscall.Flock(int(s.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return fmt.Errorf("another gateway is using this state folder: %w", err)
	}
	// SQLite would create the file readable by all, and gives its journal the same mode.
	file, err := os.OpenFile(filepath.Join(stateDir, fileName), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	file.Close()
	var version int
	if s.db, version, err = openDatabase(stateDir, "_pragma=journal_mode(wal)&_pragma=synchronous(normal)"); err != nil {
		return err
	}
	if version == 0 {
		if _, err := s.db.Exec(schema); err != nil {
			return err
		}
	}
	if s.insert, err = s.db.Prepare("INSERT INTO entries (seq, action_id, record, hash) VALUES (?, ?, ?, ?)"); err != nil {
		return err
	}
	if err := s.readHead(); err != nil {
		return err
	}
	return s.lapsePending()
}

// readHead goes on from the highest seq ever used, so that new rows never cover up a cut.
func (s *Store) readHead() error {
	return s.db.QueryRow(`SELECT coalesce((SELECT seq FROM sqlite_sequence), 0),
		coalesce((SELECT hash FROM entries ORDER BY seq DESC LIMIT 1), '')`).Scan(&s.head.Seq, &s.head.Hash)
}

// lapsePending closes the requests that a killed gateway left open.
func (s *Store) lapsePending() error {
	rows, err := queryRows(context.Background(), s.db, `SELECT seq, action_id, record, hash FROM entries e WHERE `+isPending+`
		AND NOT EXISTS (SELECT 1 FROM entries WHERE action_id = e.action_id AND seq > e.seq)`)
	if err != nil {
		return err
	}
	for _, row := range rows {
		record, err := row.decode()
		if err != nil {
			return err
		}
		record.Time, record.Outcome, record.DecidedBy = time.Now(), action.Lapsed, []action.Decider{{Via: action.ViaGateway}}
		record.Reason += "; the gateway went down before anybody approved"
		if err := s.Append(record); err != nil {
			return err
		}
	}
	return nil
}

func openDatabase(stateDir, options string) (db *sql.DB, version int, err error) {
	path, err := filepath.Abs(filepath.Join(stateDir, fileName))
	if err != nil {
		return nil, 0, err
	}
	source := url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=busy_timeout(2000)&" + options}
	if db, err = sql.Open("sqlite", source.String()); err != nil {
		return nil, 0, err
	}
	db.SetMaxOpenConns(1) // pragmas belong to the connection
	err = db.QueryRow("PRAGMA user_version").Scan(&version)
	if err == nil && version > formatVersion {
		err = fmt.Errorf("got format version %d, expected at most %d; use a newer rfbgate", version, formatVersion)
	}
	if err != nil {
		db.Close()
		return nil, 0, err
	}
	return db, version, nil
}

// Append stores an entry. It survives a crash of the process, and a relayed
// commitment survives a loss of power too.
func (s *Store) Append(record action.Record) error {
	if record.Kind == "" && record.Result != nil {
		return s.append(record.ID, addition{ID: record.ID, Time: record.Time, Result: record.Result}, false)
	}
	if s.NoTypedText {
		record = withoutTypedText(record)
	}
	return s.append(record.ID, record, record.Relayed && record.Tier >= action.TierCommitment || record.Outcome == action.Done)
}

// addition is a further row that adds one thing to an action.
type addition struct {
	ID       string          `json:"id"`
	Time     time.Time       `json:"time"`
	Pictures action.Pictures `json:"pictures,omitzero"`
	Result   *action.Result  `json:"result,omitempty"`
}

func (s *Store) append(id string, content any, synced bool) (err error) {
	encoded, err := json.Marshal(content)
	if err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	defer func() { s.failure = err }()
	if s.failure != nil {
		if err := s.readHead(); err != nil {
			return err
		}
	}
	if synced {
		if _, err := s.db.Exec("PRAGMA synchronous = full"); err != nil {
			return err
		}
		defer s.db.Exec("PRAGMA synchronous = normal") //nolint:errcheck // staying at full is only slower
	}
	next := s.head.next(id, string(encoded))
	if _, err = s.insert.Exec(next.Seq, id, string(encoded), next.Hash); err == nil {
		s.head = next
	}
	return err
}

// Status returns the number of the last row, and the error of the last write.
func (s *Store) Status() (seq int64, failure error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.head.Seq, s.failure
}

// Close closes the log and frees the state folder.
func (s *Store) Close() error {
	defer s.lock.Close()
	if s.db == nil {
		return nil
	}
	return s.db.Close()
}
