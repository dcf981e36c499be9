// Package export writes the action log in forms for other programs and for offline review.
package export

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/audit"
)

var streams = map[string]func(context.Context, *audit.Log, io.Writer) error{"jsonl": writeLines, "csv": writeCSV, "html": writeReport}

// Write exports the log to a new private file, or with no path to stdout.
func Write(ctx context.Context, log *audit.Log, format, path string, stdout io.Writer) (err error) {
	write := streams[format]
	switch {
	case format == "video" && path == "":
		return errors.New("a video needs --output, such as run.avi")
	case format != "video" && write == nil:
		return fmt.Errorf("got --format %.40q, expected jsonl, csv, html or video", format)
	case path != "":
		file, failure := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if failure != nil {
			return failure
		}
		defer func() {
			if err = errors.Join(err, file.Close()); err != nil {
				os.Remove(path)
			}
		}()
		stdout = file
	}
	if format == "video" {
		return writeVideo(ctx, log, path)
	}
	buffered := bufio.NewWriter(stdout)
	return errors.Join(write(ctx, log, buffered), buffered.Flush())
}

func writeLines(ctx context.Context, log *audit.Log, out io.Writer) error {
	encoder := json.NewEncoder(out)
	return log.Each(ctx, func(record action.Record) error { return encoder.Encode(record) })
}

var columns = []struct {
	name  string
	value func(action.Record) string
}{
	{"id", func(r action.Record) string { return r.ID }},
	{"time", func(r action.Record) string { return r.Time.Format(time.RFC3339Nano) }},
	{"desktop", func(r action.Record) string { return r.Desktop }},
	{"agent_role", func(r action.Record) string { return r.Role }},
	{"action", func(r action.Record) string { return string(r.Kind) }},
	{"key", func(r action.Record) string { return r.Key }},
	{"text", func(r action.Record) string { return r.Text }},
	{"app", func(r action.Record) string { return r.Target.App }},
	{"window", func(r action.Record) string { return r.Target.Window }},
	{"role", func(r action.Record) string { return r.Target.Role }},
	{"name", func(r action.Record) string { return r.Target.Name }},
	{"url", func(r action.Record) string { return r.Target.URL }},
	{"page_url", func(r action.Record) string { return r.Target.PageURL }},
	{"operation", func(r action.Record) string { return string(r.Risk.Operation) }},
	{"tier", func(r action.Record) string { return strconv.Itoa(int(r.Tier)) }},
	{"decision", func(r action.Record) string { return r.Decision.String() }},
	{"relayed", func(r action.Record) string { return strconv.FormatBool(r.Relayed) }},
	{"outcome", func(r action.Record) string { return string(r.Outcome) }},
	{"decided_by", deciders},
	{"rule", func(r action.Record) string { return r.Rule }},
	{"summary", action.Record.Summary},
}

func deciders(record action.Record) string {
	var parts []string
	for _, decider := range record.DecidedBy {
		if via := strings.ReplaceAll(string(decider.Via), "_", " "); decider.Name == "" {
			parts = append(parts, via)
		} else {
			parts = append(parts, decider.Name+" ("+via+")")
		}
	}
	return strings.Join(parts, ", ")
}

func writeCSV(ctx context.Context, log *audit.Log, out io.Writer) error {
	table := csv.NewWriter(out)
	cells := make([]string, len(columns))
	for index, column := range columns {
		cells[index] = column.name
	}
	err := table.Write(cells)
	if err == nil {
		err = log.Each(ctx, func(record action.Record) error {
			for index, column := range columns {
				cells[index] = inert(column.value(record))
			}
			return table.Write(cells)
		})
	}
	table.Flush()
	return errors.Join(err, table.Error())
}

// inert keeps a spreadsheet from taking text for a formula. Some split rows at
// semicolons too, so each place where a cell may begin gets an apostrophe.
func inert(text string) string {
	var safe strings.Builder
	atStart := true
	for _, char := range text {
		if atStart && strings.ContainsRune("=+-@＝＋－＠", char) {
			safe.WriteByte('\'')
		}
		if unicode.IsControl(char) {
			char = ' '
		}
		safe.WriteRune(char)
		atStart = char == ';' || atStart && (unicode.IsSpace(char) || char == '"')
	}
	return safe.String()
}
