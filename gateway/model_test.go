package gateway

import (
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/policy"
	"github.com/rfbgate/rfbgate/rfb"
	"github.com/rfbgate/rfbgate/testenv"
)

// world is all that is round a gateway, on a simulated clock: the desktop with its helper, the log and the approver.
// The desktop checks each input as it arrives.
type world struct {
	*testing.T
	mutex  sync.Mutex
	random *rand.Rand
	story  []string

	swapped, helperDown, diskFull bool
	changes                       uint64
	server                        net.Conn

	// allowed are the relayed records that input has not yet gone past.
	allowed   []action.Record
	seen      map[string]bool
	approvals int
	// sent are the agents' presses that input has not yet gone past.
	sent    []string
	at      image.Point
	buttons uint8
	keys    map[uint32]bool
	presses int
}

func (w *world) locked(change func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	change()
}

func (w *world) roll(sides int) (face int) {
	w.locked(func() { face = w.random.IntN(sides) })
	return face
}

func (w *world) targetAt(at image.Point) action.Target {
	if at.Y < 50 || at.Y >= 150 || at.X >= 200 {
		return action.Target{App: "mailer", Role: "panel", ID: "panel", WindowID: "1", States: []action.State{action.Inert}}
	}
	return button(map[bool]string{true: "Bold", false: "Send"}[at.X < 100 != w.swapped])
}

func (w *world) Inspect(_ context.Context, query action.Query) (reading action.Reading, err error) {
	time.Sleep(time.Duration(w.roll(30)) * time.Millisecond)
	w.locked(func() {
		switch reading = mailerReading(action.Query{}); {
		case w.helperDown:
			reading, err = action.Reading{}, errors.New("no helper")
		case query.Pointer:
			reading.Pointer = &action.Pointer{At: action.Point(w.at), Buttons: w.buttons}
		case query.At != nil:
			reading.Target = w.targetAt(image.Point(*query.At))
		case query.Key == "Return":
			reading.Activates = []action.Target{button("Send")}
		}
	})
	return reading, err
}

func (w *world) Keymap(context.Context, string) (action.Keymap, error) { return action.Keymap{}, nil }

func (w *world) Changes() (changes uint64) {
	w.locked(func() { changes = w.changes })
	return changes
}

func (w *world) Append(record action.Record) (err error) {
	w.locked(func() {
		if w.diskFull {
			err = errors.New("disk full")
		} else if record.Kind != "" {
			w.story = append(w.story, "log: "+record.Summary())
			if record.Relayed && !w.seen[record.ID] {
				w.allowed, w.seen[record.ID] = append(w.allowed, record), true
			}
		}
	})
	return err
}

func (w *world) Granted(action.Record) (action.Decider, bool) { return action.Decider{}, false }

func (w *world) Ask(ctx context.Context, _ action.Question) action.Answer {
	select {
	case <-ctx.Done():
		return action.Answer{Outcome: action.Lapsed}
	case <-time.After(time.Duration(w.roll(1500)) * time.Millisecond):
	}
	outcome := []action.Outcome{action.Approved, action.Approved, action.Denied, action.TimedOut}[w.roll(4)]
	if outcome == action.Approved {
		w.locked(func() { w.approvals++ })
	}
	return action.Answer{Outcome: outcome, By: []action.Decider{{Name: "owner", Via: action.ViaCLI}}}
}

// arrive holds a press to the promise: an agent sent it, a record allows it, both in order, and a commitment has an approval of its own.
func (w *world) arrive(press string, commits bool, fits func(action.Record) bool) {
	w.story, w.presses = append(w.story, "desktop: "+press), w.presses+1
	sent, allowed := slices.Index(w.sent, press), slices.IndexFunc(w.allowed, fits)
	if sent < 0 || allowed < 0 {
		w.Errorf("%s arrived; sent in that order: %t, allowed in that order: %t", press, sent >= 0, allowed >= 0)
		return
	}
	w.sent, w.allowed = w.sent[sent+1:], w.allowed[allowed:]
	if kind := w.allowed[0].Kind; kind != action.Type && kind != action.Scroll { // a run has one record
		w.allowed = w.allowed[1:]
	}
	if commits {
		if w.approvals--; w.approvals < 0 {
			w.Errorf("%s committed with no approval", press)
		}
	}
}

func (w *world) take(message rfb.Message) {
	switch message := message.(type) {
	case rfb.PointerEvent:
		w.at = image.Pt(message.X, message.Y)
		name, pressed, released := w.targetAt(w.at).Name, message.Buttons&^w.buttons, w.buttons&^message.Buttons
		if w.buttons = message.Buttons; pressed != 0 {
			w.arrive(fmt.Sprint("button ", pressed, w.at), name == "Send" && pressed == 1, func(r action.Record) bool {
				return r.At != nil && image.Point(*r.At) == w.at && (r.Kind == action.Scroll) == (pressed != 1) && (r.Target.Name == name || pressed != 1) && r.Kind != action.Cancel
			})
		} else if released == 1 {
			w.story = append(w.story, fmt.Sprint("desktop: release on ", name, w.at))
		}
	case rfb.KeyEvent:
		const escapeKey, returnKey, firstModifier = 0xff1b, 0xff0d, 0xffe1
		if delete(w.keys, message.Keysym); message.Down {
			w.keys[message.Keysym] = true
		}
		if message.Down && message.Keysym < firstModifier && (message.Keysym != escapeKey || w.buttons == 0) {
			w.arrive(fmt.Sprintf("key %#x", message.Keysym), message.Keysym == returnKey && len(w.keys) == 1, func(r action.Record) bool {
				return r.Kind == action.Type && message.Keysym < 0x7f || r.Kind == action.Paste && message.Keysym == 'v' ||
					r.Kind == action.Key && strings.HasSuffix(r.Key, "Return") == (message.Keysym == returnKey)
			})
		}
	}
}

func (w *world) dial(context.Context) (net.Conn, error) {
	near, far := net.Pipe()
	w.locked(func() { w.server = far })
	go serveBlankDesktop(far, func(message rfb.Message) { w.locked(func() { w.take(message) }) })
	return near, nil
}

func (w *world) note(format string, args ...any) {
	w.locked(func() {
		w.sent = append(w.sent, fmt.Sprintf(format, args...))
		w.story = append(w.story, "agent: "+w.sent[len(w.sent)-1])
	})
}

// upset changes the world at a moment when the gateway is waiting.
func (w *world) upset(what string, change func()) {
	synctest.Wait()
	w.locked(func() {
		change()
		w.story = append(w.story, "world: "+what)
	})
}

func (w *world) play(ctx context.Context, g *Gateway, steps int) {
	connect := func() *testenv.Agent {
		near, far := net.Pipe()
		go g.serveAgent(ctx, far, Access{NoPassword: true, Role: "default"})
		agent, err := testenv.Connect(near, "")
		if err != nil {
			w.Fatal(err)
		}
		return agent
	}
	agent, held := connect(), false
	for step := range steps {
		// Each step has a place of its own, which tells its press from the others.
		at := image.Pt(w.roll(36)*8, 40+step*2)
		switch face := w.roll(24); {
		case face < 8 && held:
			agent.Pointer(at, 0)
			held = false
		case face < 6:
			w.note("button 1 %v", at)
			agent.Click(at)
		case face < 8:
			w.note("button 1 %v", at)
			agent.Pointer(at, testenv.LeftButton)
			held = true
		case face < 11:
			for range 1 + w.roll(4) {
				char := 'a' + uint32(w.roll(26))
				w.note("key %#x", char)
				agent.Tap(char)
			}
		case face == 11:
			w.note("key 0xff0d")
			agent.Chords("Return")
		case face == 12 && !held:
			w.note("button 16 %v", at)
			agent.Press(at, testenv.WheelDown)
		case face == 13:
			agent.Key(0xffe3, w.roll(3) == 0)
		case face == 14:
			_ = agent.Close()
			synctest.Wait()
			agent = connect()
		case face == 15:
			w.upset("swap", func() { w.swapped, w.changes = !w.swapped, w.changes+1 })
		case face == 16:
			w.upset("helper", func() { w.helperDown, w.changes = w.random.IntN(3) == 0, w.changes+1 })
		case face == 17:
			w.upset("disk", func() { w.diskFull = w.random.IntN(3) == 0 })
		case face == 18:
			w.upset("lost desktop", func() { w.server.Close() })
		case face == 19:
			stopped := w.roll(3) == 0
			w.upset(fmt.Sprint("stopped ", stopped), func() {})
			_ = g.SetControl(ctx, Control{Stopped: stopped, By: action.Decider{Name: "owner"}}) // it fails while the disk is full
		case face == 20:
			time.Sleep(DefaultHoldTimeout + time.Second)
		}
		if err := agent.Send(); err != nil {
			w.Fatal(err)
		}
		time.Sleep(time.Duration(w.roll(2)*w.roll(1600)) * time.Millisecond)
	}
	_ = agent.Close()
}

// RFBGATE_SEEDS asks for more runs.
func TestAnyInterleavingKeepsThePromise(t *testing.T) {
	seeds, _ := strconv.Atoi(os.Getenv("RFBGATE_SEEDS"))
	presses := 0
	for seed := range max(seeds, 60) {
		synctest.Test(t, func(t *testing.T) {
			w := &world{T: t, random: rand.New(rand.NewPCG(uint64(seed), 0)), seen: map[string]bool{}, keys: map[uint32]bool{}}
			g, err := New(Config{Dial: w.dial, Guest: w, Recorder: w, Approver: w, Policy: policy.Default(), NoBanner: true})
			if err != nil {
				t.Fatal(err)
			}
			ctx, shutDown := context.WithCancel(t.Context())
			go func() { _ = g.Run(ctx) }()
			<-g.Ready()
			w.play(ctx, g, 60)
			// Half of the runs end by a shutdown, and the others by the agent's silence.
			time.Sleep(3 * time.Second)
			if seed%2 == 0 {
				shutDown()
			}
			time.Sleep(time.Minute)
			w.locked(func() {
				if presses += w.presses; w.buttons != 0 || len(w.keys) > 0 {
					t.Errorf("buttons %d and keys %x stay down", w.buttons, slices.Collect(maps.Keys(w.keys)))
				}
				if t.Failed() {
					t.Logf("seed %d:\n%s", seed, strings.Join(w.story, "\n"))
				}
			})
			shutDown()
			time.Sleep(time.Minute)
		})
	}
	if t.Logf("%d presses arrived", presses); presses < 5*max(seeds, 60) {
		t.Error("too few to prove anything")
	}
}
