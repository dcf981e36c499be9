// Package audit keeps the action log: append-only rows in SQLite, read back as
// one record for each action.
package audit

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	_ "modernc.org/sqlite" // the driver

	"github.com/rfbgate/rfbgate/action"
)

const (
	fileName = "actions.db"
	// formatVersion is kept in SQLite's user_version.
	formatVersion = 1
)

const schema = `
BEGIN;
CREATE TABLE entries (seq INTEGER PRIMARY KEY, action_id TEXT NOT NULL, record TEXT NOT NULL) STRICT;
CREATE TRIGGER no_update BEFORE UPDATE ON entries BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON entries BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
PRAGMA user_version = 1;
COMMIT;`

// Store appends to the log of one state folder.
type Store struct {
	lock *os.File

	mutex  sync.Mutex
	db     *sql.DB
	insert *sql.Stmt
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
	store := &Store{lock: lock}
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
	s.insert, err = s.db.Prepare("INSERT INTO entries (action_id, record) VALUES (?, ?)")
	return err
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
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if record.Relayed && record.Tier >= action.TierCommitment {
		if _, err := s.db.Exec("PRAGMA synchronous = full"); err != nil {
			return err
		}
		defer s.db.Exec("PRAGMA synchronous = normal") //nolint:errcheck // staying at full is only slower
	}
	_, err = s.insert.Exec(record.ID, string(encoded))
	return err
}

// Close closes the log and frees the state folder.
func (s *Store) Close() error {
	defer s.lock.Close()
	if s.db == nil {
		return nil
	}
	return s.db.Close()
}
