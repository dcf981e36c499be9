package wire

import (
	"context"
	"fmt"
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

	var hello Request
	if err := conn.Read(&hello); err != nil {
		return err
	}
	if hello.Op != OpHello || hello.Version < 1 {
		return fmt.Errorf("got %q of version %d, expected a hello", hello.Op, hello.Version)
	}
	events := make(chan string, 1)
	s.listeners.Store(events, nil)
	defer s.listeners.Delete(events)
	if err := conn.Write(Reply{ID: hello.ID, Epoch: hello.Epoch, Version: min(hello.Version, Version)}); err != nil {
		return err
	}
	working.Go(func() {
		for {
			select {
			case event := <-events:
				_ = conn.Write(Reply{Epoch: hello.Epoch, Event: event}) // a failure ends the read loop
			case <-ctx.Done():
				return
			}
		}
	})

	slots := make(chan struct{}, maxRequests)
	for {
		var request Request
		if err := conn.Read(&request); err != nil {
			return err
		}
		slots <- struct{}{}
		working.Go(func() {
			_ = conn.Write(answer(ctx, desktop, request)) // a failure ends the read loop
			<-slots
		})
	}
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
