package helper

import (
	"fmt"
	"image"
	"os"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/testenv"
)

// window waits for a window with a part of a title to have the focus, and returns its place.
func (h *harness) window(title string) image.Rectangle {
	h.Helper()
	h.awaitFocus(func(t action.Target) bool { return strings.Contains(t.Window, title) && !t.Is(action.Opaque) })
	window, err := h.helper.display.Focus()
	h.must(err)
	return window.Bounds
}

// popup waits for a popup, and returns the place of the newest.
func (h *harness) popup() (place image.Rectangle) {
	h.Helper()
	h.soon(func() error {
		h.onKey("")
		popups := h.helper.display.Popups()
		if len(popups) == 0 {
			return os.ErrNotExist
		}
		place = popups[0].Bounds
		return nil
	})
	return place
}

// peek asks what is at a point without moving the pointer there.
func (h *harness) peek(point image.Point) action.Target {
	return h.inspect(action.Query{At: &action.Point{X: point.X, Y: point.Y}}).Target
}

// locate returns the first point of an area where the helper reports a name or
// description. The test then clicks there, and the program's behaviour is the truth.
func (h *harness) locate(area image.Rectangle, name string) image.Point {
	h.Helper()
	point, err := testenv.Scan(area, name, h.peek)
	h.must(err)
	return point
}

// choose clicks an item of the open popup.
func (h *harness) choose(name string) {
	h.Helper()
	point := h.locate(h.popup(), name)
	if reading := h.at(point); reading.Target.Name != name || !reading.MenuOpen {
		h.Fatalf("got %s, expected %q in an open menu", show(reading), name)
	}
	h.click(point)
}

// sweep checks that at most 1% of a grid of points is unresolved, opaque or
// nameless. Fields, sliders, tabs, rows and what only opens a list need no name.
func (h *harness) sweep(area image.Rectangle, step int) {
	h.Helper()
	selfEvident := setOf("slider", "page tab", "table cell", "table column header")
	var total int
	var failed []string
	for y := area.Min.Y + 9; y < area.Max.Y; y += step {
		for x := area.Min.X + 9; x < area.Max.X; x += step {
			t := h.peek(image.Pt(x, y))
			named := t.Name != "" || t.Description != "" || t.Is(action.Inert) || t.Is(action.Editable) || t.Is(action.OpensMenu) || selfEvident[t.Role]
			if total++; t.Unresolved != "" || t.Is(action.Opaque) || !named {
				failed = append(failed, fmt.Sprintf("%d,%d %s%s", x, y, t.Role, t.Unresolved))
			}
		}
	}
	h.Logf("%d of %d points are not named", len(failed), total)
	if len(failed)*100 > total {
		h.Errorf("more than 1%% of points are not named: %q", failed)
	}
}

// expectFile waits until a file holds some text.
func (h *harness) expectFile(path, part string) {
	h.Helper()
	h.soon(func() error {
		if data, err := os.ReadFile(path); err != nil || !strings.Contains(string(data), part) {
			return fmt.Errorf("%s holds %.200q, expected %q in it", path, data, part)
		}
		return nil
	})
}
