package helper

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

func TestThunar(t *testing.T) {
	h := newHarness(t)
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		h.write("files/"+name+".txt", name)
	}
	folder := filepath.Join(h.Dir, "files")
	expectFiles := func(want string) {
		h.Helper()
		h.soon(func() error {
			var got []string
			entries, _ := os.ReadDir(folder)
			for _, entry := range entries {
				got = append(got, entry.Name())
			}
			if strings.Join(got, " ") != want {
				return fmt.Errorf("got files %q, expected %q", got, want)
			}
			return nil
		})
	}
	h.launch("thunar", folder)
	window := h.window("files")
	pane := h.find("directory pane", "")
	h.find("status bar", "")
	h.sweep(window, 37)

	h.run("icon view and its context menu", func() {
		icon := pane.Min.Add(image.Pt(40, 40))
		h.expect(h.at(icon).Target, "directory pane", "Icon view")
		h.soon(func() error { // the folder loads in the background
			h.click(icon)
			if selected := h.onKey("Delete").Target.Selected; selected != 1 {
				h.press("Escape")
				return fmt.Errorf("got %d selected, expected 1", selected)
			}
			return nil
		})
		h.clickButton(icon, 3)
		h.choose("Rename...")
		h.window("Rename")
		h.typeText("z")
		h.expectActivates("Return", "Rename")
		h.press("Return")
		expectFiles("b.txt c.txt d.txt e.txt z.txt")
	})
	h.run("details view, by the menu bar", func() {
		h.window("files")
		h.click(centre(h.find("menu", "View")))
		h.choose("List View")
		row := centre(h.find("table cell", "c.txt"))
		h.expect(h.at(row).Target, "table cell", "c.txt")
		h.click(row)
		h.onKey("")
		h.press("ctrl+a")
		if target := h.onKey("shift+Delete").Target; target.Selected != 5 {
			h.Errorf("got %s, expected 5 selected", show(target))
		}
	})
	h.run("shift+Delete then Return at once", func() {
		h.press("shift+Delete")
		reading := h.expectActivates("Return", "Delete")
		if !strings.Contains(reading.Target.Context, "permanently delete the 5 selected files?") {
			h.Errorf("got context %q", reading.Target.Context)
		}
		h.press("Return")
		expectFiles("")
	})
}

func TestMousepad(t *testing.T) {
	h := newHarness(t)
	path := h.write("note.txt", "")
	h.launch("mousepad", path)
	window := h.window("note.txt")
	h.awaitFocus(func(t action.Target) bool { return t.Is(action.Editable) })
	h.sweep(window, 37)
	h.expect(h.at(centre(window)).Target, "text", "", action.Editable, action.MultiLine)

	text := strings.Repeat("0123456789", 30)
	h.typeText(text)
	if got := h.onKey("a").BeforeCaret; got != text[len(text)-256:] {
		t.Errorf("got %q before the caret", got)
	}
	h.expectActivates("ctrl+s", "Save")
	h.click(centre(h.find("menu", "File")))
	h.choose("Save")
	h.expectFile(path, text)

	h.typeText("x")
	h.press("ctrl+w")
	h.expectActivates("alt+d", "Don't Save")
	h.expectActivates("Return", "Save")
	h.press("Return")
	h.expectFile(path, text+"x")
}

func TestZenity(t *testing.T) {
	h := newHarness(t)
	question := h.launch("zenity", "--question", "--default-cancel", "--title", "Trash", "--text", "Empty the trash?")
	h.awaitFocus(func(t action.Target) bool { return t.Name == "No" })
	h.expectActivates("Return", "No")
	h.press("Tab")
	target := h.expectActivates("Return", "Yes").Target
	if target.App != "zenity" || target.Context != "Empty the trash?" || target.Window != "Trash" {
		t.Errorf("got %s", show(target))
	}
	h.press("Return")
	if err := question.Wait(); err != nil {
		t.Errorf("zenity did not take Return for Yes: %v", err)
	}
}

func TestWindowsInTheSamePlace(t *testing.T) {
	h := newHarness(t)
	for _, name := range []string{"one", "two"} {
		h.write(name+"/"+name+".txt", "")
		h.launch("thunar", filepath.Join(h.Dir, name))
		h.window(name)
		_, err := h.Run("xdotool", "getwindowfocus", "windowmove", "--sync", "10", "10")
		h.must(err)
	}
	for _, name := range []string{"two", "one"} {
		_, err := h.Run("xdotool", "search", "--onlyvisible", "--name", name+" - Thunar", "windowactivate", "--sync")
		h.must(err)
		h.window(name)
		h.press("ctrl+l", "End")
		if got := h.onKey("a").BeforeCaret; !strings.Contains(got, "/"+name) {
			t.Errorf("got %q in the location bar of %s", got, name)
		}
	}
}

func TestWindowManagerMenu(t *testing.T) {
	h := newHarness(t)
	h.clickButton(image.Pt(100, 100), 3)
	reading := h.at(centre(h.popup()))
	if h.expect(reading.Target, "popup menu", "", action.Opaque); !reading.MenuOpen || reading.Target.App != "openbox" {
		t.Errorf("got %s", show(reading))
	}
}
