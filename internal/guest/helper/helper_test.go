package helper

import (
	"context"
	"image"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

func TestProgramWithNoTree(t *testing.T) {
	h := newHarness(t)
	h.launch("xterm", "-geometry", "80x24+50+50", "-title", "shell", "-e", "cat")
	focus := h.awaitFocus(func(t action.Target) bool { return t.App == "xterm" })
	for _, target := range []action.Target{focus, h.at(image.Pt(200, 200)).Target} {
		h.expect(target, "terminal", "", action.Opaque)
		if target.Class != "XTerm" || target.Window != "shell" || !strings.HasSuffix(target.Exe, "/xterm") || target.WindowID == "" {
			t.Errorf("got %s, expected xterm's X facts", show(target))
		}
	}
	if events := h.takeEvents(); !slices.Contains(events, "window") {
		t.Errorf("got events %v for a new window", events)
	}
	h.launchFixture()
	status := h.helper.Status(t.Context())
	if status.Screen != (action.Point{X: 1280, Y: 900}) || !status.Accessibility || len(status.Problems) != 1 || !strings.Contains(status.Problems[0].What, "xterm") {
		t.Errorf("got %s, expected a problem with xterm alone", show(status))
	}
}

func TestHungProgram(t *testing.T) {
	h := newHarness(t)
	h.launch("xterm", "-geometry", "40x10+900+600", "-e", "cat")
	h.awaitWindows(1)
	f := h.launchFixture()
	point := f.place("Bold")
	h.must(f.Signal(syscall.SIGSTOP))
	after := &action.Earlier{Kind: action.Click}
	for _, query := range []action.Query{{Key: "Return"}, {Key: "a", After: after}, {At: &action.Point{X: point.X, Y: point.Y}}} {
		ctx, cancel := context.WithTimeout(t.Context(), 400*time.Millisecond)
		target := h.helper.Inspect(ctx, query).Target
		cancel()
		if target.Unresolved != "widgets is not responding" || target.Window != "Widgets" || target.Is(action.Opaque) {
			t.Errorf("%s: got %s", show(query), show(target))
		}
	}
	h.expect(h.inspect(action.Query{At: &action.Point{X: 1000, Y: 680}, After: after}).Target, "terminal", "", action.Opaque)
	h.must(f.Signal(syscall.SIGCONT))
	h.expect(h.at(point).Target, "push button", "Bold")
}

func TestBadQueries(t *testing.T) {
	h := newHarness(t)
	h.move(image.Pt(7, 8))
	for cause, query := range map[string]action.Query{
		"outside the 1280x900 screen":       {At: &action.Point{X: 65636, Y: 10}},
		"the pointer is at 7,8, not at 9,9": {At: &action.Point{X: 9, Y: 9}, Hovering: true},
		`"hyper"`:                           {Key: "hyper+x"},
	} {
		if got := h.inspect(query).Target.Unresolved; !strings.Contains(got, cause) {
			t.Errorf("got %q, expected %q", got, cause)
		}
	}
}

func TestKeymap(t *testing.T) {
	h := newHarness(t)
	keymap, err := h.helper.Keymap(t.Context(), "aZ~語é語")
	if err != nil || keymap.Missing != "語é" {
		t.Fatalf("got %+v, %v", keymap, err)
	}
	_, err = h.Run("setxkbmap", "fr")
	h.must(err)
	if keymap, err = h.helper.Keymap(t.Context(), "語é"); err != nil || keymap.Missing != "語" {
		t.Errorf("got %+v, %v on a French keyboard", keymap, err)
	}
}

func TestConcurrentQueries(t *testing.T) {
	h := newHarness(t)
	f := h.launchFixture()
	var group sync.WaitGroup
	for _, name := range []string{"Bold", "Pay", "Send", "Ask"} {
		point := f.place(name)
		group.Go(func() {
			for range 10 {
				h.expect(h.inspect(action.Query{At: &action.Point{X: point.X, Y: point.Y}, After: &action.Earlier{Kind: action.Click, AgeMS: 900}}).Target, "push button", name)
				h.expectActivates("ctrl+s", "Save")
			}
		})
	}
	group.Wait()
}

func TestFindsTheBusAgain(t *testing.T) {
	h := newHarness(t)
	old := h.helper.bus.Load()
	reply, err := h.Run("dbus-send", "--session", "--print-reply=literal", "--dest=org.freedesktop.DBus", "/",
		"org.freedesktop.DBus.GetConnectionUnixProcessID", "string:org.a11y.Bus")
	h.must(err)
	launcher, err := strconv.Atoi(strings.TrimPrefix(reply, "uint32 "))
	h.must(err)
	h.must(syscall.Kill(launcher, syscall.SIGTERM))
	h.soon(func() error {
		if bus := h.helper.bus.Load(); bus == nil || bus == old {
			return os.ErrNotExist
		}
		return nil
	})
	h.expect(h.at(h.launchFixture().place("Pay")).Target, "push button", "Pay")
}

func TestWorksWithoutABusAndEndsWithX(t *testing.T) {
	h := newHarness(t)
	point := h.launchFixture().place("Pay")
	_, err := h.Run("xprop", "-root", "-remove", "AT_SPI_BUS")
	h.must(err)
	h.helper.Close()
	h.helper, err = New(Config{Display: h.Display, SessionBus: "unix:path=" + h.Dir + "/none"})
	h.must(err)
	target := h.at(point).Target
	if h.expect(target, "window", "", action.Opaque); target.App != "widgets" || h.helper.Status(t.Context()).Accessibility {
		t.Errorf("got %s", show(target))
	}
	h.Close()
	select {
	case <-h.helper.Done():
	case <-time.After(patientDeadline):
		t.Fatal("Done stayed open")
	}
	if got := h.onKey("").Target.Unresolved; got != "the X server is gone" {
		t.Errorf("got %q", got)
	}
}

func TestIdentify(t *testing.T) {
	for _, c := range []struct{ exe, arguments, name string }{
		{"/usr/bin/Thunar", "", "thunar"},
		{"/usr/lib/firefox-esr/firefox-esr", "", "firefox"},
		{"/usr/lib/libreoffice/program/soffice.bin", "", "libreoffice"},
		{"/usr/bin/gimp-2.10", "", "gimp"},
		{"/usr/bin/python3.11", "python3 -u -W ignore /opt/Mail.py inbox", "mail"},
		{"/usr/bin/python3.11", "python3 -m gsecrets", "gsecrets"},
		{"/usr/bin/python3.11", "python3 -c pass", "python3.11"},
		{"/usr/lib/jvm/bin/java", "java -cp lib.jar -jar /opt/Vault.jar", "vault"},
		{"/usr/bin/mono-sgen", "mono /usr/lib/keepass2/KeePass.exe", "keepass"},
		{"", "/usr/bin/keepassxc", "keepassxc"},
		{"", "", ""},
	} {
		if got := identify(c.exe, strings.Fields(c.arguments)).name; got != c.name {
			t.Errorf("%q %q: got %q, expected %q", c.exe, c.arguments, got, c.name)
		}
	}
}

func TestParseChord(t *testing.T) {
	for text, want := range map[string]string{
		"<Primary><Shift>s": "ctrl+shift+s", "Ctrl+Shift+S": "ctrl+shift+s", "<Shift>Delete": "shift+Delete", "Shift+Del": "shift+Delete",
		"<Control>plus": "ctrl+plus", "Ctrl++": "ctrl+plus", "<Primary>KP_Enter": "ctrl+Return", "F5": "F5", "<Alt>comma": "alt+,",
		"": "", "<Hyper>x": "", "Volume Up": "",
	} {
		got := ""
		if key, valid := parseChord(text); valid {
			got = key.String()
		}
		if got != want {
			t.Errorf("%q: got %q, expected %q", text, got, want)
		}
	}
}

func TestReadingsAreBounded(t *testing.T) {
	long := strings.Repeat("語\xff", 1<<15)
	target := action.Target{Name: long, Context: long, URL: long, Buttons: slices.Repeat([]string{long}, 30)}
	reading := bounded(action.Reading{Target: target, Activates: make([]action.Target, maxOthers+1)})
	if size := len(show(reading)); size > 100_000 || reading.Target.Unresolved == "" {
		t.Errorf("got %d bytes, unresolved %q", size, reading.Target.Unresolved)
	}
}

func TestCountSelected(t *testing.T) {
	for status, want := range map[string]int{
		`"12 b.txt"  |  3 bytes  |  plain text document`: 1,
		"Selection: 2 folders  |  5 files: 15 bytes":     7,
		"Auswahl: 30 Dateien: 1,2 MiB":                   30,
		"5 files: 15 bytes  |  Free space: 76.6 GiB":     0,
		"": 0,
	} {
		if got := countSelected(status); got != want {
			t.Errorf("%q: got %d, expected %d", status, got, want)
		}
	}
}
