package operator

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/approval"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/picture"
)

const (
	defaultPage = 50
	maxPage     = 500
)

// line is an action as the console shows it.
type line struct {
	audit.Entry
	Subject string          `json:"subject"`
	Facts   []approval.Fact `json:"facts"`
	Place   action.Rect     `json:"place,omitzero"`
}

func (s *Station) searchLog(c call) (any, error) {
	query := c.URL.Query()
	var before, tier, limit int
	for name, value := range map[string]*int{"before": &before, "tier": &tier, "limit": &limit} {
		var err error
		if *value, err = strconv.Atoi(cmp.Or(query.Get(name), "0")); err != nil || *value < 0 {
			return nil, fmt.Errorf("got %s=%.40q, expected a whole number", name, query.Get(name))
		}
	}
	if limit > maxPage {
		return nil, fmt.Errorf("got limit=%d, expected at most %d", limit, maxPage)
	}
	words, outcomes := strings.Fields(strings.ToLower(query.Get("q"))), strings.FieldsFunc(query.Get("outcome"), func(char rune) bool { return char == ',' })
	entries, err := s.Log.Search(c.Context(), int64(before), cmp.Or(limit, defaultPage), func(record action.Record) bool {
		return int(record.Tier) >= tier && (len(outcomes) == 0 || slices.Contains(outcomes, string(record.Outcome))) && mentions(record, words)
	})
	lines := []line{}
	for _, entry := range entries {
		place := picture.Place(entry.Record)
		entry.Reason = action.Plain(entry.Reason, MaxBody)
		lines = append(lines, line{entry, entry.Subject(), approval.FactsOf(entry.Record), action.Rect{X: place.Min.X, Y: place.Min.Y, Width: place.Dx(), Height: place.Dy()}})
	}
	return lines, err
}

func mentions(record action.Record, words []string) bool {
	if len(words) == 0 {
		return true
	}
	parts := []string{record.ID, record.Summary(), string(record.Risk.Operation), record.Rule}
	for _, fact := range approval.FactsOf(record) {
		parts = append(parts, fact.Value)
	}
	text := strings.ToLower(strings.Join(parts, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

func (s *Station) logPicture(c call) (any, error) {
	record, err := s.Log.Find(c.Context(), c.PathValue("id"))
	if err != nil {
		return nil, err
	}
	switch c.PathValue("moment") {
	case "before":
		file, err := s.Log.Picture(record.Pictures.Before)
		if err != nil {
			return nil, err
		}
		return picture.Marked(file, record)
	case "after":
		return s.Log.Picture(record.Pictures.After)
	}
	return nil, fs.ErrNotExist
}
