package audit

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// checkpointID marks the rows that account for rows removed by retention.
const checkpointID = "checkpoint"

// link is a row's place in the chain. As JSON it is a checkpoint: the last row that was removed.
type link struct {
	Seq  int64  `json:"through"`
	Hash string `json:"hash"`
}

func (l link) next(id, record string) link {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%d\n%s\n%s", l.Hash, l.Seq+1, id, record))
	return link{Seq: l.Seq + 1, Hash: fmt.Sprintf("%x", sum)}
}

type row struct {
	link
	id, record string
}

func (r row) decode() (record action.Record, err error) {
	if err = json.Unmarshal([]byte(r.record), &record); err != nil {
		err = fmt.Errorf("log row %d: %w", r.Seq, err)
	}
	return record, err
}

type querier interface {
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

// queryRows runs a query for seq, action_id, record and hash.
func queryRows(ctx context.Context, db querier, query string, args ...any) (all []row, _ error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var next row
		if err := rows.Scan(&next.Seq, &next.id, &next.record, &next.Hash); err != nil {
			return nil, err
		}
		all = append(all, next)
	}
	return all, rows.Err()
}

const rowsAfter = "SELECT seq, action_id, record, hash FROM entries WHERE seq > ? ORDER BY seq LIMIT ?"

// Verified describes a whole chain.
type Verified struct {
	Rows int64 `json:"rows"`
	// Removed counts the oldest rows, which retention replaced with a checkpoint.
	Removed int64  `json:"removed"`
	Head    string `json:"head"`
	// Pictures counts those that are still kept, and MissingPictures the others.
	Pictures        int `json:"pictures"`
	MissingPictures int `json:"missing_pictures"`
}

// Verify checks every row and picture. earlierHead, unless empty, must be the hash of one of the rows.
func (l *Log) Verify(ctx context.Context, earlierHead string) (found Verified, _ error) {
	snapshot, err := l.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return found, err
	}
	defer snapshot.Rollback() //nolint:errcheck // it wrote nothing
	at, err := chainStart(ctx, snapshot)
	if err != nil {
		return found, err
	}
	found.Removed = at.Seq
	metHead := earlierHead == "" || strings.EqualFold(earlierHead, at.Hash)
	checked := map[string]bool{"": true}
	for after := int64(-1 << 63); ; after = at.Seq {
		rows, err := queryRows(ctx, snapshot, rowsAfter, after, pageSize)
		if err != nil {
			return found, err
		}
		if len(rows) == 0 {
			break
		}
		for _, row := range rows {
			if row.Seq != at.Seq+1 {
				return found, fmt.Errorf("got row %d after row %d: rows were removed or put in", row.Seq, at.Seq)
			}
			if at = at.next(row.id, row.record); at != row.link {
				return found, fmt.Errorf("row %d does not match its hash: it was edited or moved", row.Seq)
			}
			found.Rows++
			metHead = metHead || strings.EqualFold(earlierHead, at.Hash)
			if err := l.verifyPictures(row, checked, &found); err != nil {
				return found, err
			}
		}
	}
	var highest int64
	switch err := snapshot.QueryRowContext(ctx, "SELECT coalesce((SELECT seq FROM sqlite_sequence), 0)").Scan(&highest); {
	case err != nil:
		return found, err
	case highest != at.Seq:
		return found, fmt.Errorf("the log ends at row %d, but had %d: rows were removed from its end", at.Seq, highest)
	case !metHead:
		return found, errors.New("no row has the given head: the log was rewritten or cut short, or retention has passed that row")
	}
	found.Head = at.Hash
	return found, nil
}

// chainStart is the link before the first row. The checkpoint that gives it is itself a later row of the chain.
func chainStart(ctx context.Context, db querier) (start link, _ error) {
	rows, err := queryRows(ctx, db, `SELECT seq, action_id, record, hash FROM entries
		WHERE action_id = ? AND record ->> 'through' = (SELECT min(seq) - 1 FROM entries)`, checkpointID)
	if err == nil && len(rows) > 0 {
		err = json.Unmarshal([]byte(rows[0].record), &start)
	}
	return start, err
}

func (l *Log) verifyPictures(entry row, checked map[string]bool, found *Verified) error {
	var named struct{ Pictures action.Pictures }
	if err := json.Unmarshal([]byte(entry.record), &named); err != nil {
		return fmt.Errorf("row %d: %w", entry.Seq, err)
	}
	for _, name := range []string{named.Pictures.Before, named.Pictures.After} {
		if checked[name] {
			continue
		}
		checked[name] = true
		switch _, err := l.Picture(name); {
		case errors.Is(err, fs.ErrNotExist):
			found.MissingPictures++
		case err != nil:
			return fmt.Errorf("row %d: %w", entry.Seq, err)
		default:
			found.Pictures++
		}
	}
	return nil
}
