package audit

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

func open(t *testing.T, dir string, records ...action.Record) *Store {
	t.Helper()
	store, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	for _, record := range records {
		if err := store.Append(record); err != nil {
			t.Fatal(err)
		}
	}
	return store
}

func readAll(t *testing.T, dir string) (records []action.Record) {
	t.Helper()
	if err := Read(t.Context(), dir, func(record action.Record) error { records = append(records, record); return nil }); err != nil {
		t.Fatal(err)
	}
	return records
}

func typing(id string, length int, text string) action.Record {
	return action.Record{ID: id, Action: action.Action{Kind: action.Type, Length: length}, Text: text, Relayed: true}
}

func TestEntriesOfAnActionMergeAndSurviveReopening(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#% name")
	click := action.Record{ID: "b", Target: action.Target{Name: "'); DROP TABLE entries; --"}, Tier: 3, Relayed: true}
	failed := click
	failed.Relayed, failed.Reason = false, "lost"
	open(t, dir, typing("a", 1, ""), typing("a", 2, "hel"), typing("a", 2, "lo")).Close()
	open(t, dir, click, failed)
	if got, want := readAll(t, dir), []action.Record{typing("a", 5, "hello"), failed}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestLongLogIsReadWhole(t *testing.T) {
	dir := t.TempDir()
	var entries []action.Record
	for n := range 2*pageSize + 2 {
		entries = append(entries, typing(strconv.Itoa(n/3), 1, ""))
	}
	open(t, dir, entries...)
	records := readAll(t, dir)
	for _, record := range records {
		if record.Length != 3 {
			t.Fatalf("action %s has %d entries", record.ID, record.Length)
		}
	}
	if len(records) != len(entries)/3 {
		t.Errorf("got %d actions from %d entries", len(records), len(entries))
	}
}

func TestLogIsPrivateAppendOnlyAndHasOneWriter(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, typing("a", 1, ""))
	for _, statement := range []string{"DELETE FROM entries", "UPDATE entries SET record = ''"} {
		if _, err := store.db.Exec(statement); err == nil {
			t.Errorf("%s succeeded", statement)
		}
	}
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "another gateway") {
		t.Errorf("second writer: %v", err)
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
}

func TestFollowPassesOnAPendingActionAndItsOutcome(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, action.Record{ID: "held", Outcome: action.Pending})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var got []action.Outcome
	err := Follow(ctx, dir, func(record action.Record) error {
		if got = append(got, record.Outcome); len(got) == 1 {
			return store.Append(action.Record{ID: "held", Outcome: action.Denied})
		}
		cancel()
		return nil
	})
	if want := []action.Outcome{action.Pending, action.Denied}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestNewerFormatAndMissingLogAreNamed(t *testing.T) {
	dir := t.TempDir()
	if err := Read(t.Context(), dir, nil); err == nil || !strings.Contains(err.Error(), "no action log") {
		t.Errorf("missing log: %v", err)
	}
	store := open(t, dir)
	if _, err := store.db.Exec("PRAGMA user_version = 99"); err != nil {
		t.Fatal(err)
	}
	store.Close()
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "format version 99") {
		t.Errorf("newer format: %v", err)
	}
}

func TestFollowPassesOnWholeRuns(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, action.Record{ID: "first"}, typing("run", 1, ""))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var got []string
	err := Follow(ctx, dir, func(record action.Record) error {
		got = append(got, record.ID+record.Text)
		switch record.ID {
		case "first":
			return store.Append(typing("run", 1, "hi"))
		case "run":
			return store.Append(action.Record{ID: "last"})
		}
		cancel()
		return nil
	})
	if want := []string{"first", "runhi", "last"}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
