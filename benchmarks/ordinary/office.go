package main

import (
	"strings"

	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
)

// The rows of LibreOffice's two tool bars.
const standardTop, standardBottom, formatTop, formatBottom = 34, 52, 72, 90

func (w *worker) openDocument(name, kind, body string) {
	w.launch(name, bench.Must(w.OfficeDocument(name, kind, body))...)
	w.await(name)
}

func formatDocument(w *worker) {
	w.openDocument("report.fodt", "text", "<text:p/>")
	bench.Check(w.finder.Focus("paragraph"))
	w.write("Quarterly report\n", "We send the invoices on Friday, and delete old drafts.\n", "Orders\nRefunds\nPayments")
	w.press("shift+Up", "shift+Up", "shift+Home")
	w.tools(formatTop, formatBottom, "Unordered List")
	w.press("ctrl+Home", "shift+End")
	w.tools(formatTop, formatBottom, "Bold", "Italic", "Underline", "Center")
	w.press("ctrl+z", "ctrl+y", "Down")
	w.menu("Styles", "Heading 2")
	w.menu("Edit", "Select All")
	w.menu("Format", "Spacing", "Line Spacing: 1.5")
	w.menu("Format", "Paragraph...")
	w.await("Paragraph")
	w.tools(10, 80, "Alignment", "Text Flow")
	w.answer("OK", "report")
	w.press("ctrl+h")
	w.await("Find and Replace")
	w.write("Friday")
	w.press("alt+p")
	w.write("Monday")
	w.tools(120, 260, "Replace All")
	w.answer("Close", "report")
	w.press("ctrl+End", "Return", "Return")
	w.menu("Table", "Insert Table...")
	w.await("Insert Table")
	w.answer("Insert", "report")
	w.write("Item\tCost\tPaper\t12")
	w.menu("Table", "Delete", "Delete Rows")
	w.scroll(w.at(600, 400), 5)
	w.scroll(w.at(600, 400), -5)
	w.rightClick(w.at(600, 600))
	w.press("Escape")
	w.tools(standardTop, standardBottom, "Save")
	w.expectFile("report.fodt", "Monday", `fo:font-weight="bold"`, "<text:list", `fo:line-height="150%"`, "Cost")
}

func fillSheet(w *worker) {
	w.openDocument("budget.fods", "spreadsheet", `<table:table table:name="S"><table:table-row><table:table-cell/></table:table-row></table:table>`)
	bench.Check(w.finder.Focus("table cell"))
	first, column, row := w.at(80, 166), w.at(82, 0).X-w.at(0, 0).X, 17
	cell := func(across, down int) (x, y int) {
		return first.X - w.window.Min.X + across*column, first.Y - w.window.Min.Y + down*row
	}
	w.click(w.at(cell(0, 0)))
	w.write("Item\tPrice\tCount\tTotal\n", "Toner\t45.5\t2\t=B2*C2\n", "Paper\t4\t30\n", "Stamps\t0.8\t100\n")
	w.drag(w.at(cell(3, 1)), w.at(cell(3, 3)))
	w.press("ctrl+d")
	w.click(w.at(cell(3, 4)))
	w.write("=SUM(D2:D4)\n")
	w.drag(w.at(cell(0, 0)), w.at(cell(3, 0)))
	w.tools(formatTop, formatBottom, "Bold", "Align Center")
	w.drag(w.at(cell(1, 1)), w.at(cell(1, 3)))
	w.tools(formatTop, formatBottom, "Add Decimal Place", "Delete Decimal Place")
	w.press("ctrl+c")
	w.click(w.at(cell(5, 1)))
	w.press("ctrl+v", "Delete", "ctrl+z", "F2", "Escape")
	w.click(w.at(cell(0, 6)))
	w.menu("Sheet", "Insert Rows", "Rows Above")
	w.menu("Sheet", "Delete Rows")
	w.rightClick(w.at(cell(5, 1)))
	w.choose("Cut")
	w.press("ctrl+1")
	w.await("Format Cells")
	w.tools(10, 80, "Font", "Borders")
	w.answer("Cancel", "budget")
	w.menu("Sheet", "Rename Sheet...")
	w.await("Rename Sheet")
	w.write("Supplies\n")
	w.await("budget")
	w.scroll(w.at(600, 400), 3)
	w.press("ctrl+Home", "ctrl+s")
	w.expectFile("budget.fods", `office:value="291"`, `table:name="Supplies"`, `fo:font-weight="bold"`)
}

func makeSlides(w *worker) {
	w.openDocument("talk.fodp", "presentation", `<draw:page draw:name="first"/>`)
	w.menu("Slide", "New Slide")
	w.menu("Slide", "Duplicate Slide")
	w.menu("Slide", "Delete Slide")
	w.press("F2")
	w.drag(w.at(400, 350), w.at(700, 420))
	w.write("Publish in March\n", "Share the plan")
	w.press("ctrl+a", "ctrl+b", "Escape", "Right", "Down")
	w.menu("Format", "Arrange", "Send to Back")
	w.press("Escape")
	w.click(w.at(90, 200))
	w.menu("View", "Slide Sorter")
	w.menu("View", "Normal")
	w.press("Page_Down", "ctrl+s")
	w.expectFile("talk.fodp", "Share the plan", `draw:name="page2"`)
}

func editText(w *worker) {
	bench.Check(w.WriteFile("notes.txt", strings.Repeat("buy milk\n", 60)))
	w.launch("notes.txt", "mousepad", "notes.txt")
	w.write("Delete the old list\n")
	w.doubleClick(w.at(20, 36))
	w.menu("Edit", "Convert", "To Uppercase")
	w.menu("View", "Line Numbers")
	w.menu("Document", "Word Wrap")
	w.scroll(w.at(300, 200), 4)
	w.press("ctrl+f")
	w.write("milk\n")
	w.press("Escape", "ctrl+End", "shift+Up")
	w.rightClick(w.at(300, 200))
	w.choose("Select All")
	w.press("ctrl+shift+s")
	w.await("Save As")
	w.write("shopping")
	w.answer("Save", "shopping")
	w.expectFile("shopping.txt", "DELETE the old list\n")
}
