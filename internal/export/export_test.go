package export

import (
	"bytes"
	"encoding/csv"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/picture"
)

const hostile = `=HYPERLINK("x")<script>alert(1)</script>`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sample is a relayed click and a denied one, between which the desktop shrank.
func sample(t *testing.T) *audit.Log {
	dir := t.TempDir()
	store := must(audit.Open(dir))
	defer store.Close()
	for index, outcome := range []action.Outcome{action.Relayed, action.Denied} {
		file := must(picture.Encode(image.NewRGBA(image.Rect(0, 0, 640>>index, 480>>index))))
		record := action.Record{
			ID: string(outcome), Action: action.Action{Kind: action.Click}, Outcome: outcome, Relayed: index == 0,
			Target: action.Target{Name: hostile}, DecidedBy: []action.Decider{{Name: "owner", Via: action.ViaCLI}},
		}
		must(0, store.Append(record))
		must(0, store.AddPictures(record.ID, file, file))
	}
	log := must(audit.OpenLog(dir))
	t.Cleanup(log.Close)
	return log
}

func exported(t *testing.T, format string) []byte {
	path := filepath.Join(t.TempDir(), "out")
	must(0, Write(t.Context(), sample(t), format, path, nil))
	if err := Write(t.Context(), sample(t), format, path, nil); !os.IsExist(err) {
		t.Errorf("writing over a file: %v", err)
	}
	return must(os.ReadFile(path))
}

func TestTextStaysText(t *testing.T) {
	rows := must(csv.NewReader(bytes.NewReader(exported(t, "csv"))).ReadAll())
	if len(rows) != 3 || rows[0][10] != "name" || rows[2][10] != "'"+hostile || rows[2][17] != "denied" || rows[2][18] != "owner (cli)" {
		t.Errorf("got %q", rows)
	}
	if page := string(exported(t, "html")); strings.Contains(page, "<script") || strings.Count(page, `src="data:image/jpeg`) != 4 {
		t.Errorf("got %.3000s", page)
	}
	if lines := exported(t, "jsonl"); bytes.Count(lines, []byte("\n")) != 2 {
		t.Errorf("got %s", lines)
	}
	for text, want := range map[string]string{
		"+1": "'+1", "-1": "'-1", "@a": "'@a", " \t=1": "  '=1", "\r=1": " '=1", "a;=1": "a;'=1", `a;"=1`: `a;"'=1`, "＝1": "'＝1", "a=b-c@d": "a=b-c@d",
	} {
		if got := inert(text); got != want {
			t.Errorf("%q: got %q, expected %q", text, got, want)
		}
	}
}

func TestVideoCaptionsEachDecision(t *testing.T) {
	var story string
	const jpegStart = "\xff\xd8\xff"
	for _, rest := range bytes.Split(exported(t, "video"), []byte(jpegStart))[1:] {
		frame := must(picture.Decode(append([]byte(jpegStart), rest...)))
		if at := frame.RGBAAt(320, 470); frame.Rect.Dx() == 640 && at.G > 70 && at.R < 50 {
			story += "green "
		} else if at.R > 120 && at.G < 50 {
			story += "red "
		}
	}
	if story != "green green red red red red " {
		t.Errorf("got %s", story)
	}
}
