package wire

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

// maxRequests is how many requests of one connection are worked on at once.
// A gateway asks one thing at a time.
const maxRequests = 8

// Desktop is what a Server reads.
type Desktop interface {
	Inspect(context.Context, action.Query) action.Reading
	Keymap(ctx context.Context, characters string) (action.Keymap, error)
	Status(context.Context) Status
}

// Server is the helper's end of the protocol. The zero Server is ready for use.
type Server struct {
	// Serial is set for a port that never closes, so that one conversation runs into the next.
	Serial bool
	// Hold, if set, is told whether the browser's requests are to wait for Judge.
	Hold func(bool)

	// switching keeps Hold in step with bench.
	switching sync.Mutex
	bench     bench
	// listeners holds a channel for each connection that has said hello.
	listeners sync.Map
}

// Announce sends an event to every gateway. It never blocks: any event voids
// all that a gateway has cached, so one that is still waiting covers the next.
func (s *Server) Announce(event string) {
	for events := range s.listeners.Range {
		select {
		case events.(chan string) <- event:
		default:
		}
	}
}

// Serve answers one connection until it or ctx ends.
func (s *Server) Serve(ctx context.Context, network net.Conn, desktop Desktop) error {
	var working sync.WaitGroup
	defer working.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	conn := NewConn(network)
	context.AfterFunc(ctx, func() { conn.Close() })

	out := &replies{conn: conn, seq: uint64(rand.Uint32())}
	events := make(chan string, 1)
	defer s.listeners.Delete(events)
	working.Go(func() {
		for {
			select {
			case event := <-events:
				out.send(Reply{Event: event})
			case <-ctx.Done():
				return
			}
		}
	})

	var seated *judge
	defer func() { s.unseat(seated, false) }()
	slots := make(chan struct{}, maxRequests)
	for greeted := false; ; {
		var request Request
		switch err := conn.Read(&request); {
		case s.Serial && (errors.Is(err, ErrMalformed) || err == nil && !greeted && request.Op != OpHello):
		case err != nil:
			return err
		case request.Op == OpHello && request.Version >= 1:
			s.unseat(seated, false)
			greeted, seated = true, nil
			out.send(Reply{ID: request.ID, Epoch: request.Epoch, Version: min(request.Version, Version)})
			s.listeners.Store(events, nil)
		case !greeted:
			return fmt.Errorf("got %q of version %d, expected a hello", request.Op, request.Version)
		case request.Op == OpVerdict:
			if seated != nil {
				seated.deliver(request.Ticket, request.Allow)
			}
		case request.Op == OpHold:
			if request.Hold && seated == nil {
				seated = s.seat(out)
			} else if !request.Hold {
				s.unseat(seated, true)
				s.changeBench(func() {}) // nor does an earlier gateway's going count any more
				seated = nil
			}
			out.send(Reply{ID: request.ID, Epoch: request.Epoch})
		default:
			slots <- struct{}{}
			working.Go(func() {
				out.send(answer(ctx, desktop, request))
				<-slots
			})
		}
	}
}

// replies numbers what goes out on one connection.
type replies struct {
	conn  *Conn
	mutex sync.Mutex
	seq   uint64
	// epoch is that of the last hello, which events carry.
	epoch string
}

// send leaves a failure to the read loop, which it ends.
func (r *replies) send(reply Reply) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if reply.Version != 0 {
		r.epoch = reply.Epoch
	} else if reply.Event != "" {
		reply.Epoch = r.epoch
	}
	// Before the answer to a hello too, a serial port may hold half a line.
	r.conn.begun = r.conn.begun && reply.Version == 0
	r.seq++
	reply.Seq = r.seq
	_ = r.conn.Write(reply)
}

func answer(ctx context.Context, desktop Desktop, request Request) Reply {
	ctx, cancel := context.WithTimeout(ctx, min(time.Duration(request.DeadlineMS)*time.Millisecond, MaxDeadline))
	defer cancel()
	reply := Reply{ID: request.ID, Epoch: request.Epoch}
	switch {
	case request.Op == OpInspect && request.Query != nil:
		reply.Reading = new(desktop.Inspect(ctx, *request.Query))
	case request.Op == OpKeymap:
		if keymap, err := desktop.Keymap(ctx, request.Characters); err != nil {
			reply.Error = err.Error()
		} else {
			reply.Keymap = &keymap
		}
	case request.Op == OpStatus:
		reply.Status = new(desktop.Status(ctx))
	default:
		reply.Error = fmt.Sprintf("got unknown or incomplete request %.40q", request.Op)
	}
	return reply
}
