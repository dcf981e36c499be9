package client

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"go.uber.org/goleak"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/wire"
	"github.com/rfbgate/rfbgate/internal/wait"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// connected returns a client whose every connection is handled by serve.
func connected(t *testing.T, serve func(net.Conn)) *Client {
	var client Client
	ready := make(chan struct{})
	go client.Run(t.Context(), func(context.Context) (net.Conn, error) {
		near, far := net.Pipe()
		go func() { serve(far); far.Close() }()
		return near, nil
	}, zerolog.Nop(), func() { close(ready) })
	<-ready
	return &client
}

// scripted says hello properly, and leaves the other requests to answer.
func scripted(answer func(net.Conn, *wire.Conn, wire.Request)) func(net.Conn) {
	return func(network net.Conn) {
		conn := wire.NewConn(network)
		for request := (wire.Request{}); conn.Read(&request) == nil; {
			if request.Op == wire.OpHello {
				_ = conn.Write(wire.Reply{ID: request.ID, Epoch: request.Epoch, Version: 1})
			} else {
				answer(network, conn, request)
			}
		}
	}
}

type echoDesktop struct{}

func (echoDesktop) Inspect(ctx context.Context, query action.Query) action.Reading {
	if query.Key == "hang" {
		<-ctx.Done()
	}
	return action.Reading{Target: action.Target{Name: query.Key}}
}

func (echoDesktop) Keymap(context.Context, string) (action.Keymap, error) {
	return action.Keymap{}, errors.New("no keymap")
}
func (echoDesktop) Status(context.Context) wire.Status { return wire.Status{Accessibility: true} }

func TestAgainstTheServer(t *testing.T) {
	var server wire.Server
	client := connected(t, func(conn net.Conn) { _ = server.Serve(t.Context(), conn, echoDesktop{}) })
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if reading, err := client.Inspect(ctx, action.Query{Key: "hang"}); err != nil || reading.Target.Name != "hang" {
		t.Errorf("the deadline did not reach the helper: %v, %v", reading, err)
	}
	if _, err := client.Keymap(t.Context(), "é"); err == nil || !strings.Contains(err.Error(), "no keymap") {
		t.Errorf("got %v", err)
	}
	near, far := net.Pipe()
	go func() { _ = server.Serve(t.Context(), far, echoDesktop{}) }()
	if status, err := Status(t.Context(), near); err != nil || !status.Accessibility {
		t.Errorf("got %v, %v", status, err)
	}
	server.Announce("focus")
	wait.For(t, func() error {
		if client.Changes() != 1 {
			return errors.New("no event")
		}
		return nil
	})
}

func TestAnswersFromAnotherEpochOrRequestAreIgnored(t *testing.T) {
	named := func(name string) *action.Reading { return &action.Reading{Target: action.Target{Name: name}} }
	client := connected(t, scripted(func(_ net.Conn, conn *wire.Conn, request wire.Request) {
		_ = conn.Write(wire.Reply{ID: request.ID, Epoch: "before the revert", Reading: named("old")})
		_ = conn.Write(wire.Reply{ID: request.ID - 1, Epoch: request.Epoch, Reading: named("repeated")})
		_ = conn.Write(wire.Reply{ID: request.ID, Epoch: request.Epoch, Reading: named("right")})
	}))
	if reading, err := client.Inspect(t.Context(), action.Query{}); err != nil || reading.Target.Name != "right" {
		t.Errorf("got %v, %v", reading, err)
	}
}

func TestAHelperThatHasGoneBackInTimeIsNotBelieved(t *testing.T) {
	seqs := make(chan uint64, 2)
	client := connected(t, scripted(func(_ net.Conn, conn *wire.Conn, request wire.Request) {
		_ = conn.Write(wire.Reply{ID: request.ID, Epoch: request.Epoch, Seq: <-seqs, Reading: &action.Reading{}})
	}))
	seqs <- 7
	seqs <- 5
	if _, err := client.Inspect(t.Context(), action.Query{}); err != nil {
		t.Fatal(err)
	}
	if _, err := client.Inspect(t.Context(), action.Query{}); !errors.Is(err, errRewound) {
		t.Errorf("got %v", err)
	}
}

func TestASerialPortWithHalfLinesLeftInIt(t *testing.T) {
	client := connected(t, func(conn net.Conn) {
		_, _ = io.WriteString(conn, `{"id":1,"epoch":"old","rea`)
		_ = (&wire.Server{Serial: true}).Serve(t.Context(), littered{conn, io.MultiReader(strings.NewReader(`{"id":9,"op":"status"}`+"\n"+`{"id":10,"o`), conn)}, echoDesktop{})
	})
	if reading, err := client.Inspect(t.Context(), action.Query{Key: "now"}); err != nil || reading.Target.Name != "now" {
		t.Errorf("got %v, %v", reading, err)
	}
}

type littered struct {
	net.Conn
	from io.Reader
}

func (l littered) Read(data []byte) (int, error) { return l.from.Read(data) }

func TestMisbehavingHelperIsAnError(t *testing.T) {
	for want, answer := range map[string]func(net.Conn, *wire.Conn, wire.Request){
		"does not answer":   func(net.Conn, *wire.Conn, wire.Request) {},
		"went away":         func(raw net.Conn, _ *wire.Conn, _ wire.Request) { raw.Close() },
		"invalid character": func(raw net.Conn, _ *wire.Conn, _ wire.Request) { _, _ = io.WriteString(raw, "junk\n") },
		"over 1048576":      func(raw net.Conn, _ *wire.Conn, _ wire.Request) { _, _ = raw.Write(make([]byte, 2*wire.MaxLine)) },
		"empty answer": func(_ net.Conn, conn *wire.Conn, r wire.Request) {
			_ = conn.Write(wire.Reply{ID: r.ID, Epoch: r.Epoch})
		},
		"65 controls": func(_ net.Conn, conn *wire.Conn, r wire.Request) {
			_ = conn.Write(wire.Reply{ID: r.ID, Epoch: r.Epoch, Reading: &action.Reading{Near: make([]action.Target, 65)}})
		},
	} {
		t.Run(want, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			defer cancel()
			if _, err := connected(t, scripted(answer)).Inspect(ctx, action.Query{}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func FuzzHelperOutput(f *testing.F) {
	f.Add(`{"id":1,"epoch":"e","version":1}` + "\n" + `{"epoch":"e","event":"focus"}` + "\n")
	f.Add(`{"id":1,"epoch":"e","seq":4,"reading":{"target":{"app":"a","states":["inert"],"form":{"fields":[{"name":"n"}]}},"rivals":[{}]}}` + "\n" +
		`{"epoch":"e","seq":5,"event":"request","ticket":1,"request":{"method":"GET","url":"http://a.test/"}}` + "\n")
	f.Fuzz(func(t *testing.T, output string) {
		near, far := net.Pipe()
		defer near.Close()
		go func() { _, _ = io.WriteString(far, output); far.Close() }()
		conn := &connection{conn: wire.NewConn(near), epoch: "e"}
		conn.waiting.Store(uint64(1), make(chan wire.Reply, 1))
		if conn.receive(new(atomic.Uint64)) == nil {
			t.Error("the end of the stream was no error")
		}
	})
}

func TestAHungHelperIsStillNamedOnceItsConnectionIsDropped(t *testing.T) {
	var greeted atomic.Bool
	client := connected(t, func(conn net.Conn) {
		if greeted.Swap(true) {
			_, _ = io.Copy(io.Discard, conn)
		} else {
			scripted(func(net.Conn, *wire.Conn, wire.Request) {})(conn)
		}
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, first := client.Inspect(ctx, action.Query{})
	wait.For(t, func() error {
		if client.Connected() {
			return errors.New("it is still connected")
		}
		return nil
	})
	if _, second := client.Inspect(t.Context(), action.Query{}); !errors.Is(first, errSilent) || !errors.Is(second, errSilent) {
		t.Errorf("got %v, and then %v", first, second)
	}
}
