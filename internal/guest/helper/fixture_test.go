package helper

import (
	"encoding/json"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/process"
)

// fixture is testdata/widgets.py, whose own record is the truth.
type fixture struct {
	*harness
	*process.Process
	folder string
}

func (h *harness) launchFixture() *fixture {
	h.Helper()
	script, err := filepath.Abs("testdata/widgets.py")
	h.must(err)
	f := &fixture{harness: h, folder: h.TempDir()}
	f.Process = h.launch("/usr/bin/python3", script, f.folder)
	h.awaitFocus(func(t action.Target) bool { return t.Window == "Widgets" && t.Is(action.Focused) && t.Name == "Bold" })
	return f
}

// box waits until a widget is on the screen and at rest, and returns its place.
func (f *fixture) box(name string) (box image.Rectangle) {
	f.Helper()
	var read time.Time
	f.soon(func() error {
		path := filepath.Join(f.folder, "places.json")
		info, err := os.Stat(path)
		if err != nil || info.ModTime().Equal(read) || info.ModTime().Before(f.sent) {
			return fmt.Errorf("no new report of %q", name)
		}
		var places map[string]action.Rect
		data, _ := os.ReadFile(path)
		f.must(json.Unmarshal(data, &places))
		before := box
		if box, read = places[name].Rectangle(), info.ModTime(); box.Dx() < 2 || box != before {
			return fmt.Errorf("%q is not at rest on the screen", name)
		}
		return nil
	})
	return box
}

func (f *fixture) place(name string) image.Point {
	f.Helper()
	return centre(f.box(name))
}

// expectFired waits until exactly these have fired since the last call.
func (f *fixture) expectFired(names ...string) {
	f.Helper()
	path := filepath.Join(f.folder, "fired")
	f.soon(func() error {
		data, _ := os.ReadFile(path)
		if got := strings.TrimSpace(string(data)); got != strings.Join(names, "\n") {
			return fmt.Errorf("%q fired, expected %q", got, names)
		}
		return nil
	})
	f.must(os.WriteFile(path, nil, 0o600))
}
