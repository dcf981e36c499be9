package gateway

import (
	"context"
	"errors"
	"fmt"
	"image"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/framebuffer"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/policy"
	"github.com/rfbgate/rfbgate/rfb"
	"github.com/rfbgate/rfbgate/testenv"
)

func TestMain(m *testing.M) {
	// go-vnc's reader ends only after its connection has.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/mitchellh/go-vnc.(*ClientConn).mainLoop"))
}

var bold, send, background = image.Pt(10, 100), image.Pt(110, 100), image.Pt(150, 8)

// bench is a gateway between a scripted guest and a VNC server that only takes
// notes. It is for the faults that a real desktop cannot be made to show.
type bench struct {
	*testing.T
	gateway *Gateway
	address string

	mutex sync.Mutex
	// story holds the log's entries and the desktop's input, in the order they happened.
	story    []string
	results  []action.Result
	logError error
	changes  uint64
	reading  func(action.Query) action.Reading
	server   net.Conn
}

func button(name string) action.Target {
	return action.Target{App: "mailer", Role: "push button", Name: name, ID: name, WindowID: "1"}
}

func mailerReading(query action.Query) action.Reading {
	switch {
	case query.At == nil:
		return action.Reading{Target: action.Target{App: "mailer", Role: "text", ID: "body", States: []action.State{action.Editable, action.MultiLine}}}
	case query.At.Y != bold.Y:
		return action.Reading{Target: action.Target{App: "mailer", Role: "panel", States: []action.State{action.Inert}}}
	case query.At.X < 100:
		return action.Reading{Target: button("Bold")}
	}
	return action.Reading{Target: button("Send")}
}

func (b *bench) locked(change func()) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	change()
}

func (b *bench) Inspect(_ context.Context, query action.Query) (reading action.Reading, _ error) {
	b.locked(func() { reading = b.reading(query) })
	return reading, nil
}

func (b *bench) Keymap(context.Context, string) (action.Keymap, error) { return action.Keymap{}, nil }

func (b *bench) Changes() (changes uint64) {
	b.locked(func() { changes = b.changes })
	return changes
}

func (b *bench) Append(record action.Record) (err error) {
	b.locked(func() {
		if err = b.logError; err == nil && record.Result == nil {
			b.story = append(b.story, "log "+record.Summary())
		} else if err == nil {
			b.results = append(b.results, *record.Result)
		}
	})
	return err
}

func serveBlankDesktop(network net.Conn, take func(rfb.Message)) {
	defer network.Close()
	size := image.Pt(300, 200)
	conn, err := rfb.Accept(network, rfb.ServerConfig{NoPassword: true, Size: size})
	screen := framebuffer.NewScreen()
	painter := screen.NewPainter()
	painter.Resize(size)
	painter.Commit()
	view := screen.NewView()
	defer view.Close()
	for err == nil {
		var message rfb.Message
		message, err = conn.Read()
		if request, isRequest := message.(rfb.UpdateRequest); isRequest && !request.Incremental {
			err = conn.WriteUpdate(view.Update(request.Area, false))
		}
		take(message)
	}
}

func (b *bench) serveDesktop(network net.Conn) {
	var buttons uint8
	serveBlankDesktop(network, func(message rfb.Message) {
		note := ""
		switch message := message.(type) {
		case rfb.KeyEvent:
			if message.Down {
				note = fmt.Sprintf("key %#x", message.Keysym)
			} else if message.Keysym == ' ' {
				note = "space up"
			}
		case rfb.PointerEvent:
			if message.Buttons != buttons {
				note, buttons = fmt.Sprintf("buttons %d at %d,%d", message.Buttons, message.X, message.Y), message.Buttons
			}
		}
		if note != "" {
			b.locked(func() { b.story = append(b.story, "desktop "+note) })
		}
	})
}

func newBench(t *testing.T, role string, config Config) *bench {
	b := &bench{T: t, reading: mailerReading}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	desktop, agents := b.listen(), b.listen()
	context.AfterFunc(t.Context(), func() { desktop.Close() })
	running.Go(func() {
		for conn, err := desktop.Accept(); err == nil; conn, err = desktop.Accept() {
			b.locked(func() { b.server = conn })
			b.serveDesktop(conn)
		}
	})
	config.Dial = func(context.Context) (net.Conn, error) { return net.Dial("tcp", desktop.Addr().String()) }
	config.Guest, config.Recorder, config.Policy = b, b, policy.Default()
	gateway, err := New(config)
	b.must(err)
	running.Go(func() { _ = gateway.Run(t.Context()) })
	<-gateway.Ready()
	running.Go(func() { _ = gateway.Serve(t.Context(), agents, Access{NoPassword: true, Role: role}) })
	b.gateway, b.address = gateway, agents.Addr().String()
	return b
}

func (b *bench) listen() net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	b.must(err)
	return listener
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) agent() *testenv.Agent {
	agent, err := testenv.Dial(b.address, "")
	b.must(err)
	b.Cleanup(func() { _ = agent.Close() })
	return agent
}

// expect waits until the story's lines, with the prefix, begin as given.
func (b *bench) expect(prefix string, want ...string) {
	b.Helper()
	wait.For(b, func() (err error) {
		b.locked(func() {
			got := slices.DeleteFunc(slices.Clone(b.story), func(line string) bool { return !strings.HasPrefix(line, prefix) })
			if !slices.EqualFunc(got, want, func(line, start string) bool { return strings.HasPrefix(line, prefix+start) }) {
				err = fmt.Errorf("got\n%s\nwant\n%s", strings.Join(b.story, "\n"), strings.Join(want, "\n"))
			}
		})
		return err
	})
}

func TestRecordComesBeforeTheInput(t *testing.T) {
	b := newBench(t, "default", Config{})
	b.must(b.agent().Click(bold).Sync())
	b.expect("", "log relayed click on button 'Bold'", "desktop buttons 1 at 10,100", "desktop buttons 0 at 10,100")
}

func TestNothingIsRelayedWhileTheLogFails(t *testing.T) {
	b := newBench(t, "default", Config{Report: true})
	b.locked(func() { b.logError = errors.New("disk full") })
	b.must(b.agent().Click(bold).Type("text\n").Press(bold, testenv.WheelDown).Sync())
	b.locked(func() { b.logError = nil })
	b.must(b.agent().Chords("Home").Sync())
	b.expect("desktop ", "key 0xff50")
}

func TestDoorNeedsAPermit(t *testing.T) {
	closed := door{upstream: new(rfb.ClientConn), buttons: 1, own: true}
	for name, err := range map[string]error{
		"key":     closed.tap(permit{}, escape, 0),
		"press":   closed.setButtons(permit{}, 0, 3),
		"release": closed.setButtons(permit{}, 0, 0),
	} {
		if err == nil {
			t.Errorf("a %s passed with no permit", name)
		}
	}
}

func TestWorstReadingCounts(t *testing.T) {
	login := action.Target{App: "chromium", Role: "link", Name: "Hello", URL: "https://example.com/login", States: []action.State{action.InPage}}
	for want, reading := range map[string]action.Reading{
		"refused click on button 'Send'":                       {Target: button("Bold"), Rivals: []action.Target{button("Italic"), button("Send")}},
		"refused click on button 'Bold' in Mailer: it is with": {Target: button("Bold"), Near: []action.Target{login}},
		"refused click on button 'Bold': ":                     {Target: action.Target{Role: "push button", Name: "Bold"}},
		"refused click at 10,100: ":                            {},
	} {
		t.Run(want, func(t *testing.T) {
			b := newBench(t, "default", Config{})
			b.locked(func() { b.reading = func(action.Query) action.Reading { return reading } })
			b.must(b.agent().Click(bold).Sync())
			b.expect("", "log "+want)
		})
	}
}

func TestReleaseIsJudgedIfTheControlChangedUnderIt(t *testing.T) {
	b := newBench(t, "default", Config{})
	agent := b.agent().Pointer(bold, testenv.LeftButton)
	b.must(agent.Sync())
	b.locked(func() {
		b.reading = func(query action.Query) action.Reading {
			reading := mailerReading(query)
			reading.Target.Name = strings.Replace(reading.Target.Name, "Bold", "Send", 1)
			return reading
		}
	})
	b.must(agent.Pointer(bold, 0).Sync())
	b.expect("log ", "relayed click", "refused release on button 'Send'", "relayed cancel")
	b.expect("desktop ", "buttons 1 at 10,100", "buttons 0 at 298,")
}

func TestButtonHeldAcrossAReconnectionIsCancelled(t *testing.T) {
	b := newBench(t, "default", Config{})
	b.must(b.agent().Pointer(bold, testenv.LeftButton).Sync())
	b.locked(func() { b.server.Close() })
	b.expect("log ", "relayed click", "relayed cancel")
}

func TestKeysAndOtherButtonsAreRefusedDuringAPress(t *testing.T) {
	b := newBench(t, "default", Config{})
	b.must(b.agent().Pointer(background, testenv.LeftButton).Chords("Return").Pointer(send, 0).Sync())
	b.expect("log ", "relayed click", "refused key Return: a pointer button is held", "relayed cancel")
	b.expect("desktop ", "buttons 1 at 150,8", "buttons 0 at 150,8")
}

func TestAbandonedModifierIsForgotten(t *testing.T) {
	b := newBench(t, "default", Config{HoldTimeout: 50 * time.Millisecond})
	b.must(b.agent().Key(0xffe3, true).Pointer(bold, testenv.LeftButton).Sync())
	b.expect("log ", "relayed ctrl+click", "relayed cancel")
	b.must(b.agent().Type("q").Sync())
	b.expect("log ", "relayed ctrl+click", "relayed cancel", "relayed typing")
}

func TestReportModeRelaysAndDropsNoChain(t *testing.T) {
	b := newBench(t, "default", Config{Report: true})
	b.must(b.agent().Click(send).Tap(0x1234ff0d).Click(bold).Sync())
	b.expect("log ", "relayed click on button 'Send'", "refused key", "relayed click on button 'Bold'")
}

func TestRolesWithoutHands(t *testing.T) {
	observer := newBench(t, "observer", Config{Report: true})
	observer.must(observer.agent().Click(bold).Type("a").Press(bold, testenv.WheelUp).Sync())
	observer.expect("", "log refused click", "log refused typing", "log refused scroll")

	worker := newBench(t, "worker", Config{})
	worker.must(worker.agent().Pointer(background, testenv.LeftButton).Pointer(background.Add(image.Pt(80, 0)), testenv.LeftButton).Sync())
	worker.expect("log ", "relayed click", "refused drag", "relayed cancel")
	worker.expect("desktop ", "buttons 1 at 150,8", "key 0xff1b", "buttons 0 at 150,8")
}
