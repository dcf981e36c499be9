package audit

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// pruneBatch keeps each deletion short, since actions wait for it.
const pruneBatch = 500

// Retention says what is kept. A zero field sets no limit.
type Retention struct {
	Age time.Duration
	// LogBytes bounds the database's pages in use, and PictureBytes the picture files.
	LogBytes, PictureBytes int64
}

// Prune removes the oldest rows and pictures until the rest are within the limits.
func (s *Store) Prune(ctx context.Context, keep Retention) error {
	var cutoff time.Time
	if keep.Age > 0 {
		cutoff = time.Now().Add(-keep.Age)
	}
	// Pictures go first, since on a full disk that makes room for the checkpoint.
	if err := s.prunePictures(cutoff, keep.PictureBytes); err != nil {
		return err
	}
	for ctx.Err() == nil && (keep.Age > 0 || keep.LogBytes > 0) {
		last, err := s.expendable(ctx, cutoff, keep.LogBytes)
		if err != nil || last.Seq == 0 {
			return err
		}
		// A crash between the two leaves a checkpoint that nothing refers to, which does no harm.
		if err := s.append(checkpointID, last, true); err != nil {
			return err
		}
		s.mutex.Lock()
		_, err = s.db.Exec("DELETE FROM entries WHERE seq <= ?", last.Seq)
		s.mutex.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

// expendable returns the last of the next rows to remove, or the zero link. It never is a checkpoint.
func (s *Store) expendable(ctx context.Context, cutoff time.Time, maxBytes int64) (last link, _ error) {
	var used int64
	err := s.db.QueryRowContext(ctx, `SELECT (page_count - freelist_count) * page_size
		FROM pragma_page_count(), pragma_freelist_count(), pragma_page_size()`).Scan(&used)
	if err != nil {
		return last, err
	}
	rows, err := queryRows(ctx, s.db, rowsAfter, 0, pruneBatch)
	if err != nil {
		return last, err
	}
	for _, row := range rows {
		if row.id == checkpointID {
			continue
		}
		record, err := row.decode()
		if err != nil {
			return last, err
		}
		if !record.Time.Before(cutoff) && (maxBytes == 0 || used <= maxBytes) {
			break
		}
		last, used = row.link, used-int64(len(row.record))
	}
	return last, nil
}

func (s *Store) prunePictures(cutoff time.Time, maxBytes int64) error {
	dir := filepath.Join(s.dir, picturesDir)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		if total += file.Size(); file.ModTime().Before(cutoff) || maxBytes > 0 && total > maxBytes {
			err = errors.Join(err, os.Remove(filepath.Join(dir, file.Name())))
		}
	}
	return err
}
