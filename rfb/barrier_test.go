package rfb

import (
	"bytes"
	"context"
	"errors"
	"image"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

// begin starts a call, and returns a function that tells whether it is over.
func begin(t *testing.T, call func(context.Context) error) (over func() bool) {
	var done atomic.Bool
	go func() { done.Store(call(t.Context()) == nil) }()
	synctest.Wait()
	return func() bool { synctest.Wait(); return done.Load() }
}

var (
	layoutUpdate = update(layout(small.Max, resizedByServer))
	probeUpdate  = update(grey(probeArea, 2))
	videoUpdate  = update(grey(small, 3))
	otherUpdate  = update(grey(small.Inset(1), 4))
	pseudoUpdate = update(rectangle(image.Rectangle{}, encodingLEDState, 0))
	absolute     = update(rectangle(small.Add(image.Pt(1, 0)), encodingPointerMode))
)

func TestOnlyTheAnswerEndsTheWait(t *testing.T) {
	type wires = [][]byte
	tiger := wires{fence(fenceRequest, 0), capabilities, layoutUpdate}
	x11vnc := wires{capabilities, capabilities, layoutUpdate}
	qemu := wires{absolute, capabilities, capabilities, layoutUpdate}
	resize := update(layout(image.Pt(50, 50), resizedByServer))
	barrier, refresh := (*ClientConn).Barrier, (*ClientConn).Refresh
	for name, test := range map[string]struct {
		greeting wires
		call     func(*ClientConn, context.Context) error
		replies  wires // of which the last is the answer
	}{
		"fence":             {tiger, barrier, wires{videoUpdate, probeUpdate, layoutUpdate, fence(fenceRequest, 1), fence(0, 9), fence(0, 1)}},
		"fence, refresh":    {tiger, refresh, wires{videoUpdate, layoutUpdate, pseudoUpdate, otherUpdate, probeUpdate}},
		"echo":              {x11vnc, barrier, wires{videoUpdate, probeUpdate, layoutUpdate, capabilities}},
		"echo, refresh":     {x11vnc, refresh, wires{probeUpdate, capabilities, pseudoUpdate, videoUpdate}},
		"one echo only":     {x11vnc[1:], barrier, wires{capabilities, layoutUpdate}},
		"layout":            {qemu, barrier, wires{videoUpdate, probeUpdate, capabilities, layoutUpdate}},
		"layout, resize":    {qemu, barrier, wires{resize, resize}},
		"pixel":             {nil, barrier, wires{update(), pseudoUpdate, otherUpdate, probeUpdate}},
		"pixel, widened":    {nil, refresh, wires{update(grey(widenedProbeArea, 2))}},
		"pixel, in a video": {nil, barrier, wires{videoUpdate, videoUpdate}},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, _, server := connectMock(t, test.greeting...)
			server.heard()
			over := begin(t, func(ctx context.Context) error { return test.call(client, ctx) })
			if asked := server.heard(); len(asked) == 0 || (asked[0] == typeFence) != (name == "fence") {
				t.Errorf("%s: asked % x", name, asked)
			}
			for index, reply := range test.replies {
				if over() {
					t.Errorf("%s: over before reply %d", name, index)
				}
				server.say(reply)
			}
			if !over() {
				t.Errorf("%s: still waiting", name)
			}
		})
	}
}

func TestAnswerToACancelledCallReleasesNoLaterOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _, server := connectMock(t, layoutUpdate)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if err := client.Barrier(cancelled); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		first, second := begin(t, client.Barrier), begin(t, client.Barrier)
		server.heard()
		if server.say(layoutUpdate); first() || second() {
			t.Error("released by the old answer")
		}
		if probes := bytes.Count(server.heard(), appendUpdateRequest(nil, false, probeArea)); probes != 1 {
			t.Errorf("got %d probes for the two", probes)
		}
		if server.say(layoutUpdate); !first() || !second() {
			t.Error("still waiting")
		}

		go client.Close()
		if err := client.Refresh(t.Context()); !errors.Is(err, net.ErrClosed) {
			t.Errorf("got %v", err)
		}
	})
}

func TestConcurrentBarriersFollowTheirInput(t *testing.T) {
	const senders, keys = 4, 50
	var parsed [senders]atomic.Uint32
	near, far := net.Pipe()
	go func() {
		_ = serve(far, ServerConfig{NoPassword: true}, scribbledScreen(small.Max, seeded(1)), func(message Message) {
			parsed[message.(KeyEvent).Keysym].Add(1)
		})
	}()
	client, _ := follow(t, near, ClientConfig{})
	var group sync.WaitGroup
	for sender := range uint32(senders) {
		group.Go(func() {
			wait := []func(context.Context) error{client.Barrier, client.Refresh}[sender%2]
			for sent := range uint32(keys) {
				if err := errors.Join(client.Send(KeyEvent{Keysym: sender}), wait(t.Context())); err != nil || parsed[sender].Load() != sent+1 {
					t.Errorf("got %v with %d of %d parsed", err, parsed[sender].Load(), sent+1)
					return
				}
			}
		})
	}
	group.Wait()
}
