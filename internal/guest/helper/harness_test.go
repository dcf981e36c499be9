package helper

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/process"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// patientDeadline replaces the gateway's two seconds, so that a loaded machine fails no test.
const patientDeadline = 10 * time.Second

// harness is a real desktop with a helper, and the gateway's part: it sends
// input with no pause, and tells each query what it sent last.
type harness struct {
	testing.TB
	*testenv.Desktop
	helper *Helper

	x    *xgb.Conn
	keys [][]xproto.Keysym
	last *action.Earlier
	sent time.Time

	mu     sync.Mutex
	events []string
}

func newHarness(t testing.TB) *harness {
	t.Helper()
	desktop, err := testenv.Start(t.Context(), testenv.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(desktop.Close)
	h := &harness{TB: t, Desktop: desktop}
	h.helper, err = New(Config{Display: desktop.Display, SessionBus: desktop.SessionBus, OnEvent: func(kind string) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.events = append(h.events, kind)
	}})
	h.must(err)
	t.Cleanup(func() { h.helper.Close() })
	h.x, err = xgb.NewConnDisplay(desktop.Display)
	h.must(err)
	t.Cleanup(h.x.Close)
	h.must(xtest.Init(h.x))
	h.keys, err = h.helper.display.Keysyms()
	h.must(err)
	return h
}

// run is t.Run, with the harness reporting to the subtest.
func (h *harness) run(name string, test func()) {
	parent := h.TB.(*testing.T)
	parent.Run(name, func(t *testing.T) {
		h.TB = t
		defer func() { h.TB = parent }()
		test()
	})
}

func (h *harness) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

// soon is wait.For for what needs no program to start.
func (h *harness) soon(check func() error) {
	h.Helper()
	ctx, cancel := context.WithTimeout(h.Context(), patientDeadline)
	defer cancel()
	h.must(wait.Until(ctx, check))
}

// launch starts a program, which ends with the test or subtest.
func (h *harness) launch(argv ...string) *process.Process {
	h.Helper()
	started, err := h.Launch(argv...)
	h.must(err)
	h.Cleanup(started.Stop)
	return started
}

// write puts a file in the desktop's home folder and returns its path.
func (h *harness) write(name, content string) string {
	h.Helper()
	h.must(h.WriteFile(name, content))
	return filepath.Join(h.Dir, name)
}

// takeEvents returns the events since it was last called.
func (h *harness) takeEvents() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	events := h.events
	h.events = nil
	return events
}

func (h *harness) inspect(query action.Query) action.Reading {
	if h.last != nil {
		after := *h.last
		after.AgeMS = int(time.Since(h.sent).Milliseconds())
		query.After = &after
	}
	ctx, cancel := context.WithTimeout(h.Context(), patientDeadline)
	defer cancel()
	return h.helper.Inspect(ctx, query)
}

// at moves the pointer to a point and asks what is there.
func (h *harness) at(point image.Point) action.Reading {
	h.move(point)
	return h.inspect(action.Query{At: &action.Point{X: point.X, Y: point.Y}, Hovering: true})
}

// onKey asks what a chord would do; with "", what has the focus.
func (h *harness) onKey(chord string) action.Reading { return h.inspect(action.Query{Key: chord}) }

// awaitFocus waits until the focus is as wanted.
func (h *harness) awaitFocus(wanted func(action.Target) bool) (target action.Target) {
	h.Helper()
	wait.For(h, func() error {
		if target = h.onKey("").Target; target.Unresolved != "" || !wanted(target) {
			return fmt.Errorf("the focus is %s", show(target))
		}
		return nil
	})
	return target
}

func (h *harness) fake(kind, detail byte, point image.Point) {
	root := xproto.Setup(h.x).DefaultScreen(h.x).Root
	h.must(xtest.FakeInputChecked(h.x, kind, detail, 0, root, int16(point.X), int16(point.Y), 0).Check())
}

func (h *harness) move(point image.Point) { h.fake(xproto.MotionNotify, 0, point) }

func (h *harness) click(point image.Point) { h.clickButton(point, 1) }

// clickButton clicks an X button: 3 is the right one, 4 and 5 the wheel.
func (h *harness) clickButton(point image.Point, button byte) {
	h.move(point)
	h.fake(xproto.ButtonPress, button, point)
	h.fake(xproto.ButtonRelease, button, point)
	h.last, h.sent = &action.Earlier{Kind: action.Click}, time.Now()
}

// press sends chords in one burst.
func (h *harness) press(chords ...string) {
	h.Helper()
	for _, chord := range chords {
		key, err := action.ParseKeystroke(chord)
		h.must(err)
		h.strike(key)
		h.last, h.sent = &action.Earlier{Kind: action.Key, Key: key.String()}, time.Now()
	}
}

// typeText types ASCII in one burst.
func (h *harness) typeText(text string) {
	for _, char := range text {
		h.strike(action.Keystroke{Char: char})
	}
	h.last, h.sent = &action.Earlier{Kind: action.Type}, time.Now()
}

func (h *harness) strike(key action.Keystroke) {
	var codes []byte
	add := func(keysym uint32) {
		index := slices.IndexFunc(h.keys, func(keysyms []xproto.Keysym) bool { return slices.Contains(keysyms[:2], xproto.Keysym(keysym)) })
		if index < 0 {
			h.Fatalf("no key has keysym %#x", keysym)
		}
		codes = append(codes, byte(xproto.Setup(h.x).MinKeycode)+byte(index))
	}
	for bit, keysym := range []uint32{0xffe3, 0xffe9, 0xffe1, 0xffeb} { // in the order of action.Modifiers
		if key.Pressed()&(1<<bit) != 0 {
			add(keysym)
		}
	}
	if key.Keysym() != 0 {
		add(key.Keysym())
	}
	for _, code := range codes {
		h.fake(xproto.KeyPress, code, image.Point{})
	}
	for _, code := range slices.Backward(codes) {
		h.fake(xproto.KeyRelease, code, image.Point{})
	}
}

// find waits for a showing control and returns its place, as libatspi reads
// it by walking the tree: a source that shares no code with the helper. An
// empty role or name matches any.
func (h *harness) find(role, name string) (place image.Rectangle) {
	h.Helper()
	script, err := filepath.Abs("testdata/find.py")
	h.must(err)
	wait.For(h, func() error {
		output, err := h.Run("/usr/bin/python3", script, role, name)
		var rect action.Rect
		if err == nil {
			err = json.Unmarshal([]byte(output), &rect)
		}
		place = rect.Rectangle()
		return err
	})
	return place
}

// expect checks a target's role and name, and that it has the states.
func (h *harness) expect(target action.Target, role, name string, states ...action.State) {
	h.Helper()
	matches := target.Unresolved == "" && target.Role == role && target.Name == name
	for _, state := range states {
		matches = matches && target.Is(state)
	}
	if !matches {
		h.Errorf("got %s, expected %s %q %v", show(target), role, name, states)
	}
}

// expectActivates checks the names of all that a chord would press.
func (h *harness) expectActivates(chord string, names ...string) action.Reading {
	h.Helper()
	reading := h.onKey(chord)
	var got []string
	for _, target := range reading.Activates {
		got = append(got, target.Name)
	}
	if reading.Target.Unresolved != "" || !slices.Equal(got, names) {
		h.Errorf("%s on %s activates %q, expected %q", chord, show(reading.Target), got, names)
	}
	return reading
}

func centre(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

func show(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// awaitWindows waits until so many windows, popups and tooltips are on the screen.
func (h *harness) awaitWindows(count int) {
	h.Helper()
	wait.For(h, func() error {
		if windows := h.helper.display.Windows(); len(windows) != count {
			return fmt.Errorf("got windows %+v, expected %d", windows, count)
		}
		return nil
	})
}
