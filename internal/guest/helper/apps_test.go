//go:build apps

package helper

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

func (h *harness) picture() string {
	h.Helper()
	_, err := h.Run("convert", "-size", "600x360", "gradient:red-blue", "-depth", "8", "picture.png")
	h.must(err)
	return filepath.Join(h.Dir, "picture.png")
}

func TestGIMP(t *testing.T) {
	h := newHarness(t)
	h.launch("gimp", "--no-splash", "--no-fonts", h.picture())
	window := h.window("picture")
	h.expect(h.at(centre(window)).Target, "canvas", "Image")
	h.sweep(image.Rect(window.Min.X, window.Min.Y, window.Max.X-210, window.Max.Y), 41) // all but the nameless brush previews

	h.run("a tooltip is read without an error dialog", func() {
		tool := h.locate(band(window, 56, 80), "Move Tool")
		h.move(tool)
		h.move(tool.Add(image.Pt(1, 1)))
		h.awaitWindows(2)
		if reading := h.onKey("ctrl+z"); reading.MenuOpen || reading.Target.Unresolved != "" {
			h.Errorf("got %s", show(reading))
		}
		h.move(centre(window))
		h.awaitWindows(1)
	})
	h.run("menu, and an icon in a dock", func() {
		h.click(h.locate(menuBarOf(window), "Layer"))
		h.choose("Duplicate Layer")
		h.window("2 layers")
		h.click(h.locate(image.Rect(window.Max.X-200, window.Max.Y-26, window.Max.X, window.Max.Y), "Delete this layer"))
		h.window("1 layer)")
	})
	h.run("context menu by its keys", func() {
		h.clickButton(centre(window), 3)
		h.popup()
		h.expectActivates("l", "Layer")
		h.press("l")
		h.expectActivates("u", "Duplicate Layer")
		h.press("u")
		h.window("2 layers")
	})
	h.run("question", func() {
		h.expectActivates("ctrl+w", "Close View")
		h.press("ctrl+w")
		h.awaitFocus(func(t action.Target) bool {
			return strings.Contains(t.Context, "Save the changes") && t.Name == "Cancel"
		})
		h.expectActivates("alt+d", "Discard Changes")
		h.press("alt+d")
		h.window("GNU Image Manipulation Program")
	})
}

func TestVLC(t *testing.T) {
	if os.Geteuid() == 0 { // VLC does not run as root
		if err := testenv.RerunUnprivileged(t.Output(), "-test.run", "^TestVLC$"); err != nil {
			t.Fatal(err)
		}
		return
	}
	h := newHarness(t)
	player := h.launch("vlc", "--no-qt-privacy-ask", "--no-metadata-network-access", "--image-duration=-1", "--aout=none", h.picture())
	var window image.Rectangle
	h.soon(func() error {
		if window = h.window("picture.png"); window.Dy() < 400 || h.peek(centre(window)).Role != "video" {
			return fmt.Errorf("no video in %v", window)
		}
		return nil
	})
	h.sweep(window, 23)

	h.run("menu, dialog and combo box", func() {
		h.expectActivates("ctrl+p", "Preferences")
		h.click(h.locate(menuBarOf(window), "Tools"))
		h.choose("Preferences")
		dialog := h.window("Preferences")
		h.click(h.locate(image.Rect(centre(dialog).X+100, dialog.Min.Y+300, centre(dialog).X+120, dialog.Max.Y), "When minimized"))
		h.choose("Always")
		h.expectActivates("alt+s", "Save")
		h.press("alt+s")
		h.expectFile(filepath.Join(h.Dir, ".config/vlc/vlcrc"), "\nqt-notification=2")
	})
	h.run("an editable combo box keeps its text out of its name", func() {
		h.window("picture.png")
		h.press("ctrl+n")
		h.window("Open Media")
		h.typeText("private")
		reading := h.onKey("a")
		if !reading.Target.Is(action.Editable) || reading.BeforeCaret != "private" || strings.Contains(show(reading.Target), "private") {
			h.Errorf("got %s", show(reading))
		}
		h.press("Escape")
	})
	h.run("context menu", func() {
		h.window("picture.png")
		h.clickButton(window.Min.Add(image.Pt(100, 100)), 3)
		h.choose("Quit")
		h.must(player.Wait())
	})
}

func TestGTK4(t *testing.T) {
	h := newHarness(t)
	h.launch("gtk4-widget-factory")
	window := h.window("Widget Factory")
	h.run("a button that was never listed, by its padding", func() {
		point := window.Min.Add(image.Pt(433, 66))
		before := h.at(point).Target
		h.expect(before, "push button", "togglebutton")
		h.click(point)
		if after := h.at(point).Target; after.ID != before.ID || !after.Is(action.Focused) {
			h.Errorf("got %s after a click on %s", show(after), show(before))
		}
	})
	h.run("fields", func() {
		password := window.Min.Add(image.Pt(200, 298))
		h.expect(h.at(password).Target, "password text", "Password…", action.Secret)
		h.click(window.Min.Add(image.Pt(200, 254)))
		h.onKey("")
		h.typeText(" one")
		if got := h.onKey("a").BeforeCaret; got != "entry one" {
			h.Errorf("got %q before the caret", got)
		}
	})
	h.run("a combo box's list is opaque, not what is behind it", func() {
		h.click(window.Min.Add(image.Pt(490, 253)))
		h.expect(h.at(centre(h.popup()).Add(image.Pt(0, 15))).Target, "unknown", "", action.Opaque)
		h.press("Escape")
	})
	h.run("popover menu and dialog", func() {
		h.onKey("")
		h.click(window.Min.Add(image.Pt(1186, 27)))
		h.choose("About Widget Factory")
		h.window("About")
		if target := h.onKey("").Target; !target.Is(action.InDialog) || !strings.Contains(target.Context, "GTK Widget Factory") {
			h.Errorf("got %s", show(target))
		}
	})
}

func TestPanelLauncher(t *testing.T) {
	h := newHarness(t)
	launcher := h.write("note.desktop", "[Desktop Entry]\nType=Application\nName=Note\nExec=mousepad\n")
	h.launch("tint2", "-c", h.write("tint2rc", "panel_items = LT\npanel_size = 100% 40\npanel_position = bottom center horizontal\n"+
		"launcher_icon_size = 32\nlauncher_tooltip = 1\nlauncher_item_app = "+launcher+"\n"))
	h.awaitWindows(1)
	point := image.Pt(16, 880)
	h.move(point)
	h.awaitWindows(2) // its tooltip, which declares no type
	reading := h.at(point)
	if h.expect(reading.Target, "panel", "", action.Launcher); reading.MenuOpen || reading.Target.App != "tint2" {
		t.Errorf("got %s", show(reading))
	}
	h.click(point)
	h.window("Mousepad")
}

func TestTerminal(t *testing.T) {
	h := newHarness(t)
	h.launch("xfce4-terminal", "--disable-server", "--title", "shell", "--geometry", "40x12", "-x", "sh")
	window := h.window("shell")
	h.expect(h.at(centre(window)).Target, "terminal", "Terminal", action.Editable)
	command := "echo a line that is longer than one row of the screen"
	h.typeText(command)
	h.soon(func() error { // the echo comes back through the shell
		if got := h.expectActivates("Return").BeforeCaret; !strings.HasSuffix(got, command) {
			return fmt.Errorf("got %q before the caret", got)
		}
		return nil
	})
	h.clickButton(centre(window), 3)
	h.choose("Open Terminal")
	h.awaitWindows(2)
}

func TestGNOMEShell(t *testing.T) {
	h := newHarness(t)
	h.launch("env", "DBUS_SYSTEM_BUS_ADDRESS="+h.SessionBus, "XDG_SESSION_TYPE=x11", "LIBGL_ALWAYS_SOFTWARE=1",
		"gnome-shell", "--x11", "--replace", "--sm-disable")
	awaitPoint := func(point image.Point, app, name string) {
		h.Helper()
		wait.For(t, func() error {
			if target := h.peek(point); target.App != app || target.Name != name {
				return fmt.Errorf("got %s, expected %q in %s", show(target), name, app)
			}
			return nil
		})
	}
	activities := image.Pt(50, 15)
	awaitPoint(centre(h.find("toggle button", "Show Applications")), "gnome-shell", "Show Applications")
	h.launch("mousepad")
	wait.For(t, func() error { // the shell starts in its overview
		if h.press("Escape"); h.onKey("").Target.App != "mousepad" {
			return os.ErrNotExist
		}
		return nil
	})
	text := centre(h.window("Mousepad"))
	h.expect(h.at(text).Target, "text", "", action.Editable)

	h.expect(h.at(activities).Target, "toggle button", "Activities")
	h.click(activities)
	awaitPoint(text, "gnome-shell", "Untitled 1 - Mousepad")
	h.press("Escape")
	awaitPoint(text, "mousepad", "")

	_, err := h.Run("dbus-send", "--session", "--type=method_call", "--dest=org.gnome.Shell", "/org/gnome/SessionManager/EndSessionDialog",
		"org.gnome.SessionManager.EndSessionDialog.Open", "uint32:0", "uint32:0", "uint32:600", "array:objpath:")
	h.must(err)
	button := centre(h.find("push button", "Log Out"))
	awaitPoint(button, "gnome-shell", "Log Out")
	h.expectActivates("Return", "Cancel")
	h.press("Return")
	awaitPoint(button, "mousepad", "")
}
