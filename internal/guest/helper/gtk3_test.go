package helper

import (
	"fmt"
	"image"
	"reflect"
	"slices"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

func TestPointsInGTK3(t *testing.T) {
	h := newHarness(t)
	f := h.launchFixture()
	for _, c := range []struct {
		widget, role, name string
		inert              bool
	}{
		{"Bold", "push button", "Bold", false},
		{"File", "menu", "File", false},
		{"label", "label", "Some words", true},
		{"link", "link", "the terms", false},
		{"blank", "filler", "", true},
		{"canvas", "drawing area", "", false},
		{"combo", "combo box", "Keep", false},
		{"Above", "push button", "Above", false},
		{"Below", "push button", "Below", false},
		{"First page", "push button", "First page", false},
		{"Two", "page tab", "Two", false},
		{"row", "list item", "Format disk", false},
		{"scroll bar", "scroll bar", "", true},
		{"chat", "text", "Message", false},
		{"editor", "text", "", false},
	} {
		target := h.at(f.place(c.widget)).Target
		h.expect(target, c.role, c.name)
		if target.Is(action.Inert) != c.inert || target.App != "widgets" || target.Window != "Widgets" {
			t.Errorf("%s: got %s, expected inert %v in widgets", c.widget, show(target), c.inert)
		}
	}
	if got := h.at(f.place("Bold")).Target.Bounds.Rectangle(); got != f.box("Bold") {
		t.Errorf("got bounds %v, expected %v", got, f.box("Bold"))
	}
	if target := h.at(f.place("icon")).Target; target.Description != "Cut it out" {
		t.Errorf("got %s, expected the tooltip", show(target))
	}
	if target := h.at(f.place("link")).Target; target.URL != "https://example.org/terms" {
		t.Errorf("got %s, expected the link's address", show(target))
	}

	h.run("the page that a click has just turned to", func() {
		point := f.place("First page")
		h.click(f.place("Two"))
		h.expect(h.at(point).Target, "push button", "Second page")
	})
	h.run("a change at a point that is looked at again and again", func() {
		point, tabs := f.place("Second page"), map[string]image.Point{"First page": f.place("One"), "Second page": f.place("Two")}
		for _, page := range []string{"First page", "Second page", "First page"} {
			// The tab is not looked at, so the forecast is of the page that has gone.
			h.click(tabs[page])
			for range 3 {
				h.expect(h.at(point).Target, "push button", page)
			}
		}
	})
	h.run("a header over a scrolled table", func() {
		table := f.box("table")
		for range 8 {
			h.clickButton(centre(table), 5)
		}
		h.expect(h.at(table.Min.Add(image.Pt(60, 10))).Target, "table column header", "Title")
		h.click(centre(table))
		h.onKey("")
		h.press("shift+Down", "shift+Down")
		reading := h.onKey("Return")
		if reading.Target.Selected < 2 || len(reading.Activates) != 1 {
			h.Fatalf("got %s, expected one of several selected rows", show(reading))
		}
		h.press("Return")
		f.expectFired(fmt.Sprint(reading.Target.Selected, " selected"), reading.Activates[0].Name)
	})
	h.run("decorations and the desktop", func() {
		target := h.at(f.box("File").Min.Add(image.Pt(150, -10))).Target
		h.expect(target, "title bar", "", action.Inert)
		if target.App != "widgets" {
			h.Errorf("got %s, expected the client's program", show(target))
		}
		if target = h.at(image.Pt(1270, 890)).Target; target.App != "desktop" || !target.Is(action.Inert) {
			h.Errorf("got %s, expected the inert desktop", show(target))
		}
	})
}

func TestPopupsInGTK3(t *testing.T) {
	h := newHarness(t)
	f := h.launchFixture()
	choose := func(role, name string) {
		h.Helper()
		point := f.place(name)
		reading := h.at(point)
		h.expect(reading.Target, role, name)
		if !reading.MenuOpen || len(reading.Rivals) > 0 {
			h.Errorf("got %s, expected an open menu and no rival", show(reading))
		}
		h.press("Escape", "Escape", "Escape")
		if h.onKey("").MenuOpen && role != "push button" {
			h.Error("the menu is still open")
		}
	}
	h.run("menu bar", func() {
		h.click(f.place("File"))
		h.expect(h.at(f.place("separator")).Target, "separator", "", action.Inert)
		h.expect(h.at(f.place("Revert")).Target, "menu item", "Revert", action.Disabled)
		outside := h.at(f.place("Send"))
		if h.expect(outside.Target, "push button", "Send"); !outside.MenuOpen {
			h.Error("a point outside an open menu lacks MenuOpen")
		}
		choose("menu item", "Empty Trash")
	})
	h.run("a click where an item is about to appear", func() {
		title := f.place("File")
		h.click(title)
		item := f.place("Empty Trash")
		for range 10 {
			h.press("Escape")
			h.onKey("")
			h.click(title)
			h.expect(h.at(item).Target, "menu item", "Empty Trash")
		}
		h.press("Escape")
	})
	h.run("submenu", func() {
		h.press("alt+f")
		h.onKey("")
		h.press("h")
		within := h.at(f.place("Publish")).Target.Within
		if !slices.Equal(head(within, 2), []action.Ancestor{{Role: "menu", Name: "Share"}, {Role: "menu", Name: "File"}}) {
			h.Errorf("got ancestors %v", within)
		}
		h.expect(h.at(f.place("Share")).Target, "menu", "Share", action.OpensMenu)
		h.press("Escape", "Escape", "Escape")
	})
	h.run("context menu", func() {
		h.clickButton(f.place("Behind"), 3)
		choose("menu item", "Destroy")
	})
	h.run("a button's menu", func() {
		h.click(f.place("More"))
		choose("menu item", "Wipe")
	})
	h.run("combo box", func() {
		combo := f.box("combo")
		h.click(centre(combo))
		point := centre(combo).Add(image.Pt(0, 50))
		reading := h.at(point)
		h.expect(reading.Target, "menu item", "Shred")
		h.expectActivates("Return", "Shred")
		h.press("Return")
		f.expectFired("Shred")
	})
	h.run("popover", func() {
		h.click(f.place("Options"))
		h.at(f.place("Options"))
		h.expect(h.at(f.place("hint")).Target, "label", "a hint")
		h.expectActivates("Return", "Transfer")
		choose("push button", "Transfer")
	})
	h.run("a tooltip is no menu", func() {
		h.move(f.place("icon"))
		h.awaitWindows(2)
		if reading := h.onKey(""); reading.MenuOpen {
			h.Errorf("got %s", show(reading))
		}
	})
}

func TestKeysInGTK3(t *testing.T) {
	h := newHarness(t)
	f := h.launchFixture()
	presses := func(chord, name string) action.Reading {
		h.Helper()
		reading := h.expectActivates(chord, name)
		h.press(chord)
		f.expectFired(name)
		return reading
	}
	h.run("Tab then Return in one burst", func() {
		for range 10 {
			h.press("Tab")
			presses("Return", "Pay")
			h.press("shift+Tab")
			presses("space", "Bold")
		}
	})
	h.run("accelerators and mnemonics", func() {
		presses("ctrl+shift+e", "Empty Trash")
		presses("ctrl+s", "Save")
		presses("alt+b", "Bold")
		h.expectActivates("ctrl+e")
		h.expectActivates("alt+e")
		h.expectActivates("F9")
		presses("F8", "Grow")
		if reading := h.expectActivates("F9", "Late"); len(reading.Activates) == 1 {
			h.expect(reading.Activates[0], "menu item", "Late")
		}
	})
	h.run("in a menu", func() {
		h.expectActivates("alt+f", "File")
		h.press("alt+f")
		h.expectActivates("Return", "Save")
		h.expectActivates("Down")
		h.press("Down")
		h.expectActivates("space", "Empty Trash")
		h.expectActivates("e", "Empty Trash")
		h.expectActivates("p")
		h.press("h")
		presses("p", "Publish")
	})
	h.run("fields", func() {
		h.click(f.place("chat"))
		h.onKey("")
		h.takeEvents()
		h.typeText("hello there")
		reading := h.expectActivates("Return", "Send")
		if h.expect(reading.Target, "text", "Message", action.Editable, action.Focused); reading.BeforeCaret != "hello there" {
			h.Errorf("got %q before the caret", reading.BeforeCaret)
		}
		if events := h.takeEvents(); len(events) > 0 {
			h.Errorf("typing gave events %v", events)
		}
		h.click(f.place("editor"))
		h.expect(h.expectActivates("Return").Target, "text", "", action.Editable, action.MultiLine)
		h.expectActivates("e")
		if !slices.Contains(h.takeEvents(), "focus") {
			h.Error("moving the focus gave no event")
		}
	})
	h.run("a dialog that opens a moment later", func() {
		for range 5 {
			h.press("shift+Delete")
			reading := h.expectActivates("Return", "Yes")
			target := reading.Target
			if target.Context != "Erase 3 notes? It is for good." || !slices.Equal(target.Buttons, []string{"No", "Yes"}) || reading.WindowAgeMS == 0 {
				h.Errorf("got %s", show(reading))
			}
			h.expectActivates("alt+n", "No")
			h.expectActivates("ctrl+s")
			h.press("Return")
			f.expectFired("Erase", "Yes")
			h.expect(h.onKey("a").Target, "text", "", action.Editable)
		}
		h.click(f.place("Ask"))
		point := f.place("Yes")
		h.expect(h.at(f.place("Bold")).Target, "push button", "Bold")
		h.click(point)
		f.expectFired("Ask", "Yes")
		h.click(f.place("Ask"))
		h.expect(h.at(point).Target, "push button", "Yes", action.InDialog, action.Default)
		h.press("Escape")
		f.expectFired("Ask")
	})
	h.run("a dialog that holds the keys but not the focus", func() {
		h.onKey("")
		h.press("F7")
		reading := h.onKey("Return")
		if !reading.Target.Is(action.InDialog) || !slices.ContainsFunc(reading.Activates, func(t action.Target) bool { return t.Name == "Yes" }) {
			h.Errorf("got %s, expected Return to reach Yes", show(reading))
		}
		h.press("Return")
		f.expectFired("Yes")
	})
	h.run("a dialog that steals typing", func() {
		h.click(f.place("editor"))
		h.onKey("")
		h.typeText("stop!")
		h.expectActivates("space", "Yes")
		h.press("Escape")
		h.onKey("")
	})
	h.run("a form", func() {
		h.click(f.place("Account"))
		form := h.expectActivates("Return", "Log in").Target.Form
		want := []action.Field{
			{Name: "User", Role: "text", Value: "ada"}, {Name: "Password", Role: "password text", Secret: true}, {Name: "Remember", Role: "check box"},
		}
		if form == nil || !reflect.DeepEqual(form.Fields, want) {
			h.Errorf("got form %s", show(form))
		}
		h.press("Tab", "End")
		if reading := h.onKey("a"); !reading.Target.Is(action.Secret) || reading.BeforeCaret != "" {
			h.Errorf("got %s", show(reading))
		}
		h.press("Tab")
		h.expectActivates("space", "Remember")
		h.expectActivates("Return", "Remember", "Log in")
		h.press("Return")
		f.expectFired("Account", "Log in")
	})
}

func BenchmarkInspect(b *testing.B) {
	h := newHarness(b)
	f := h.launchFixture()
	point := f.place("Bold")
	h.click(f.place("editor"))
	h.onKey("")
	b.Run("baseline: one X and one D-Bus round trip", func(b *testing.B) {
		bus := h.helper.bus.Load()
		apps, _ := bus.AppsOf(b.Context(), f.Pid)
		for b.Loop() {
			h.must(h.helper.display.Sync(b.Context()))
			bus.Reader(b.Context()).Call(apps[0].Root, "Accessible.GetRole").Int()
		}
	})
	for _, c := range []struct {
		name  string
		query action.Query
	}{
		{"button", action.Query{At: &action.Point{X: point.X, Y: point.Y}}},
		{"typing", action.Query{Key: "a", After: &action.Earlier{Kind: action.Type}}},
		{"accelerator", action.Query{Key: "ctrl+s"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if target := h.helper.Inspect(b.Context(), c.query).Target; target.Unresolved != "" {
					b.Fatal(target.Unresolved)
				}
			}
		})
	}
}
