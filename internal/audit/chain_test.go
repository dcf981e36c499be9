package audit

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// clicks are an hour apart, and the last is half an hour old.
func clicks(count int) (records []action.Record) {
	for n := range count {
		at := time.Now().Add(30*time.Minute - time.Duration(count-n)*time.Hour)
		records = append(records, action.Record{ID: fmt.Sprint("a", n), Time: at, Action: action.Action{Kind: action.Click}})
	}
	return records
}

func verify(t *testing.T, dir, head string) (Verified, error) {
	t.Helper()
	log, err := OpenLog(dir)
	must(t, err)
	defer log.Close()
	return log.Verify(t.Context(), head)
}

func tamper(t *testing.T, store *Store, statements string) {
	t.Helper()
	_, err := store.db.Exec("DROP TRIGGER no_update; DROP TRIGGER no_delete;" + statements)
	must(t, err)
}

func TestVerifyFindsTampering(t *testing.T) {
	for statements, want := range map[string]string{
		`UPDATE entries SET record = replace(record, 'false', 'true') WHERE seq = 3`:                        "row 3 does not match",
		`UPDATE entries SET action_id = 'a0' WHERE seq = 3`:                                                 "row 3 does not match",
		`DELETE FROM entries WHERE seq = 3`:                                                                 "got row 4 after row 2",
		`DELETE FROM entries WHERE seq = 1`:                                                                 "got row 2 after row 0",
		`DELETE FROM entries WHERE seq = 5`:                                                                 "removed from its end",
		`DELETE FROM entries`:                                                                               "removed from its end",
		`INSERT INTO entries SELECT -1, action_id, record, hash FROM entries LIMIT 1`:                       "got row -1",
		`UPDATE entries SET seq = -seq WHERE seq IN (2, 3); UPDATE entries SET seq = 5 + seq WHERE seq < 0`: "row 2 does not match",
	} {
		dir := t.TempDir()
		store := open(t, dir, clicks(5)...)
		if found, err := verify(t, dir, ""); err != nil || found.Rows != 5 {
			t.Fatalf("got %+v, %v", found, err)
		}
		tamper(t, store, statements)
		if _, err := verify(t, dir, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, expected %q", statements, err, want)
		}
		store.Close()
		open(t, dir, clicks(1)...)
		if _, err := verify(t, dir, ""); err == nil {
			t.Errorf("%s: a later row covered it up", statements)
		}
	}
}

func TestKeptHeadFindsACarefulCut(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, clicks(3)...)
	kept, _ := verify(t, dir, "")
	must(t, store.Append(typing("later", 1, "")))
	_, err := verify(t, dir, strings.ToUpper(kept.Head))
	must(t, err)
	tamper(t, store, "DELETE FROM entries WHERE seq > 2; UPDATE sqlite_sequence SET seq = 2")
	if _, err := verify(t, dir, kept.Head); err == nil || !strings.Contains(err.Error(), "no row has the given head") {
		t.Errorf("got %v", err)
	}
}

func TestRetentionLeavesAChainThatVerifies(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, clicks(pruneBatch+100)...)
	must(t, store.AddPictures("a0", []byte("old"), []byte("new")))
	must(t, os.Chtimes(picturePath(dir, nameOf([]byte("old"))), time.Time{}, time.Now().Add(-1000*time.Hour)))
	check := func(keep Retention, least, most int) Verified {
		t.Helper()
		must(t, store.Prune(t.Context(), keep))
		found, err := verify(t, dir, "")
		if left := len(readAll(t, dir)); err != nil || left < least || left > most {
			t.Fatalf("%+v left %d actions: %+v, %v", keep, left, found, err)
		}
		return found
	}
	check(Retention{}, pruneBatch+100, pruneBatch+100)
	check(Retention{LogBytes: 200_000}, 100, pruneBatch)
	if found := check(Retention{Age: 10 * time.Hour}, 10, 10); found.Removed != pruneBatch+90 || found.Pictures != 1 || found.MissingPictures != 1 {
		t.Errorf("got %+v", found)
	}
	if found := check(Retention{PictureBytes: 1}, 10, 10); found.Pictures != 0 {
		t.Errorf("got %+v", found)
	}
	check(Retention{Age: time.Nanosecond}, 0, 0)
	must(t, store.Append(typing("next", 1, "")))
	check(Retention{}, 1, 1)
	tamper(t, store, "DELETE FROM entries WHERE seq = (SELECT min(seq) FROM entries)")
	if _, err := verify(t, dir, ""); err == nil {
		t.Error("a removal after the checkpoint passed for retention")
	}
}

func TestEditedPictureIsFound(t *testing.T) {
	dir := t.TempDir()
	must(t, open(t, dir, clicks(2)...).AddPictures("a0", []byte("before"), []byte("after")))
	must(t, os.WriteFile(picturePath(dir, readAll(t, dir)[0].Pictures.After), []byte("other"), 0o600))
	if _, err := verify(t, dir, ""); err == nil || !strings.Contains(err.Error(), "was edited") {
		t.Errorf("got %v", err)
	}
}

func TestPendingActionMergesAcrossOthersOrLapses(t *testing.T) {
	dir := t.TempDir()
	held, answered, left := typing("a", 9, ""), typing("a", 9, ""), typing("c", 1, "")
	held.Outcome, answered.Outcome, left.Outcome, left.Relayed = action.Pending, action.Relayed, action.Pending, false
	open(t, dir, held, typing("b", 1, `"outcome":"pending"`), answered, left).Close()
	open(t, dir).Close()
	open(t, dir)
	var got []string
	for _, record := range readAll(t, dir) {
		got = append(got, fmt.Sprint(record.ID, record.Length, record.Outcome))
	}
	if found, _ := verify(t, dir, ""); !slices.Equal(got, []string{"a9relayed", "b1", "c1lapsed"}) || found.Rows != 5 {
		t.Errorf("got %q from %d rows", got, found.Rows)
	}
}

func TestSearchPagesBackwards(t *testing.T) {
	dir := t.TempDir()
	open(t, dir, clicks(pageSize+10)...)
	log, err := OpenLog(dir)
	must(t, err)
	defer log.Close()
	matches := func(record action.Record) bool { return strings.HasSuffix(record.ID, "05") || record.ID == "a5" }
	var got []string
	for before, more := int64(0), true; more; {
		page, err := log.Search(t.Context(), before, 4, matches)
		must(t, err)
		for _, entry := range page {
			got, before = append(got, entry.ID), entry.Seq
		}
		more = len(page) == 4
	}
	if !slices.Equal(got, []string{"a505", "a405", "a305", "a205", "a105", "a5"}) {
		t.Errorf("got %q", got)
	}
}

func TestTypedTextCanBeLeftOut(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir)
	store.NoTypedText = true
	const typed = "zq7xk"
	form := &action.Form{Fields: []action.Field{{Name: "To", Value: typed}}}
	for index, record := range []action.Record{
		typing("", 5, typed),
		{Target: action.Target{Form: form}},
		{Target: action.Target{Terminal: &action.Terminal{Line: new("rm " + typed)}}, Verdict: action.Verdict{Reason: typed}, Risk: action.Risk{Reason: typed}},
		{Target: action.Target{Name: typed, URL: typed, States: []action.State{action.AddressBar}}, Risk: action.Risk{Destination: &action.Address{URL: typed}}},
	} {
		record.ID = fmt.Sprint(index)
		must(t, store.Append(record))
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range paths {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), typed) {
			all, _ := json.Marshal(readAll(t, dir))
			t.Errorf("%s holds it: %s", path, all)
		}
	}
	if len(readAll(t, dir)) != 4 || form.Fields[0].Value != typed {
		t.Error("records were lost, or the caller's form was changed")
	}
}
