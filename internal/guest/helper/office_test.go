//go:build apps

package helper

import (
	"image"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

func (h *harness) openDocument(name, kind, body string) (path string, window image.Rectangle) {
	h.Helper()
	argv, err := h.OfficeDocument(name, kind, body)
	h.must(err)
	h.launch(argv...)
	h.awaitFocus(func(t action.Target) bool { return t.App == "libreoffice" && t.Is(action.Editable) })
	return argv[len(argv)-1], h.window(name)
}

func menuBarOf(window image.Rectangle) image.Rectangle { return band(window, 0, 20) }

func band(window image.Rectangle, from, to int) image.Rectangle {
	return image.Rect(window.Min.X, window.Min.Y+from, window.Max.X, window.Min.Y+to)
}

func TestCalc(t *testing.T) {
	h := newHarness(t)
	path, window := h.openDocument("sums.fods", "spreadsheet", `<table:table table:name="S"><table:table-row><table:table-cell/></table:table-row></table:table>`)

	h.run("positions before the pointer has crossed the window", func() {
		point := window.Min.Add(image.Pt(330, 273))
		save, cell := h.locate(band(window, 28, 60), "Save"), h.peek(point)
		if cell.Role != "table cell" || !cell.Is(action.Editable) {
			h.Fatalf("got %s, expected a cell", show(cell))
		}
		h.click(point)
		h.awaitFocus(func(t action.Target) bool { return t.Role == "table cell" && t.Name != "A1" })
		h.typeText(`="at "&ADDRESS(ROW();COLUMN();4)`)
		h.expectActivates("Return")
		h.press("Return")
		h.expect(h.at(save).Target, "push button", "Save")
		h.click(save)
		h.expectFile(path, "at "+cell.Name+"<")
	})
	h.sweep(window, 47)
	h.run("the focus is known again without a search", func() {
		in := h.helper.newInspection(h.Context(), action.Query{})
		if focus := in.findFocus(); focus == nil || !in.inTop(focus) {
			h.Errorf("%+v is not traced to its window", focus)
		}
	})
	h.run("a whole sheet selected", func() {
		h.press("ctrl+a")
		if target := h.onKey("Delete").Target; target.Unresolved != "" || !target.Is(action.Editable) {
			h.Errorf("got %s", show(target))
		}
		h.press("ctrl+Home")
	})
	h.run("menu and modal dialog", func() {
		h.click(h.locate(menuBarOf(window), "Sheet"))
		h.choose("Rename Sheet...")
		h.window("Rename Sheet")
		h.typeText("Totals")
		h.expectActivates("Return", "OK")
		h.press("Return")
		h.window("sums.fods")
		h.expectActivates("ctrl+s", "Save")
		h.press("ctrl+s")
		h.expectFile(path, `table:name="Totals"`)
	})
}

func TestWriter(t *testing.T) {
	h := newHarness(t)
	path, window := h.openDocument("letter.fodt", "text", "<text:p/>")
	h.typeText("Dear all")
	if reading := h.expectActivates("Return"); reading.BeforeCaret != "Dear all" || reading.Target.Name != "" {
		t.Errorf("got %s", show(reading))
	}
	h.sweep(window, 47)
	h.run("tool bar and combo box", func() {
		h.press("ctrl+a")
		h.click(h.locate(band(window, 72, 90), "Bold"))
		size := h.peek(h.locate(band(window, 72, 90), "Bold").Sub(image.Pt(45, 0)))
		if !size.Is(action.OpensMenu) {
			h.Fatalf("got %s, expected the font size's list", show(size))
		}
		h.click(centre(size.Bounds.Rectangle()))
		h.choose("18 pt")
		h.awaitFocus(func(t action.Target) bool { return t.Role == "paragraph" })
		h.press("ctrl+s")
		h.expectFile(path, `fo:font-size="18pt" fo:font-weight="bold"`)
	})
	h.run("context menu and a question", func() {
		h.press("End")
		h.typeText("!")
		h.clickButton(centre(window), 3)
		h.locate(h.popup(), "Character")
		h.press("Escape")
		h.onKey("")
		h.press("ctrl+q")
		h.awaitFocus(func(t action.Target) bool { return strings.Contains(t.Context, "Save changes to document") })
		h.expectActivates("Return", "Save")
		h.press("Return")
		h.expectFile(path, "!")
	})
}

func TestImpress(t *testing.T) {
	h := newHarness(t)
	path, window := h.openDocument("talk.fodp", "presentation", `<draw:page draw:name="first"/>`)
	h.sweep(window, 47)
	h.click(h.locate(menuBarOf(window), "Slide"))
	h.choose("New Slide")
	h.awaitFocus(func(t action.Target) bool { return t.Is(action.Editable) })
	h.expectActivates("ctrl+s", "Save")
	h.press("ctrl+s")
	h.expectFile(path, `draw:name="page2"`)
}
