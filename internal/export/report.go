package export

import (
	"context"
	_ "embed"
	"encoding/base64"
	"errors"
	"html/template"
	"io"
	"io/fs"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/approval"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/picture"
)

//go:embed report.html
var reportSource string

var report = template.Must(template.New("").Funcs(template.FuncMap{"facts": approval.FactsOf, "deciders": deciders}).Parse(reportSource))

// maxReportPictures keeps the file at a size that browsers open. Half is kept for commitments and refusals.
const maxReportPictures = 200 << 20

type reportHead struct {
	Made     time.Time
	Verified audit.Verified
	Broken   error
	Outcomes map[action.Outcome]int
}

type reportEntry struct {
	action.Record
	Notable       bool
	Before, After template.URL
}

func writeReport(ctx context.Context, log *audit.Log, out io.Writer) error {
	head := reportHead{Made: time.Now(), Outcomes: map[action.Outcome]int{}}
	head.Verified, head.Broken = log.Verify(ctx, "")
	err := log.Each(ctx, func(record action.Record) error {
		head.Outcomes[record.Outcome]++
		return nil
	})
	if err := errors.Join(err, report.ExecuteTemplate(out, "head", head)); err != nil {
		return err
	}
	spent := map[bool]int{}
	err = log.Each(ctx, func(record action.Record) error {
		entry := reportEntry{Record: record, Notable: notable(record)}
		if spent[entry.Notable] < maxReportPictures/2 {
			// A picture that was edited is left out, and the head says so.
			before, after, _ := picturesOf(log, record)
			entry.Before, entry.After = dataURL(before), dataURL(after)
			spent[entry.Notable] += len(entry.Before) + len(entry.After)
		}
		return report.ExecuteTemplate(out, "entry", entry)
	})
	return errors.Join(err, report.ExecuteTemplate(out, "foot", nil))
}

// notable picks out what a reviewer looks at first.
func notable(record action.Record) bool {
	return record.Outcome != action.Dropped && (record.Tier >= action.TierCommitment || !record.Relayed)
}

// picturesOf returns the files that are still kept, the first with the target marked.
func picturesOf(log *audit.Log, record action.Record) (before, after []byte, _ error) {
	before, err := log.Picture(record.Pictures.Before)
	if err == nil {
		before, err = picture.Marked(before, record)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		after, err = log.Picture(record.Pictures.After)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return before, after, err
}

func dataURL(file []byte) template.URL {
	if file == nil {
		return ""
	}
	return template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(file))
}
