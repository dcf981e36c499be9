package wire

// The one question that the helper asks: may this request leave the browser?

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// verdictTimeout is above any wait for a person.
	verdictTimeout = time.Hour
	// orphanTime is how long requests are still held after their gateway vanished, which covers its restart.
	orphanTime = time.Minute
	// successorWait is how long one of those waits for the next gateway before it fails.
	successorWait = 5 * time.Second
)

// bench holds the gateways that have asked to judge requests. The latest does.
type bench struct {
	mutex  sync.Mutex
	judges []*judge
	// changed is closed and replaced whenever judges changes.
	changed chan struct{}
	// orphaned is set while requests are held for nobody.
	orphaned   *time.Timer
	lastTicket uint64
}

// judge is one conversation that gives verdicts.
type judge struct {
	out     *replies
	gone    chan struct{}
	waiting sync.Map // ticket to its channel
}

func (j *judge) deliver(ticket uint64, allow bool) {
	if verdict, found := j.waiting.LoadAndDelete(ticket); found {
		verdict.(chan bool) <- allow
	}
}

func (s *Server) seat(out *replies) *judge {
	seated := &judge{out: out, gone: make(chan struct{})}
	s.changeBench(func() { s.bench.judges = append(s.bench.judges, seated) })
	return seated
}

// unseat ends a judge, if there is one. Unless it took its leave, requests do not go free at once.
func (s *Server) unseat(leaving *judge, orderly bool) {
	if leaving == nil {
		return
	}
	defer close(leaving.gone)
	s.changeBench(func() {
		s.bench.judges = slices.DeleteFunc(s.bench.judges, func(each *judge) bool { return each == leaving })
		if !orderly {
			s.bench.orphaned = time.AfterFunc(orphanTime, func() { s.changeBench(func() {}) })
		}
	})
}

func (s *Server) changeBench(change func()) {
	s.switching.Lock()
	defer s.switching.Unlock()
	b := &s.bench
	b.mutex.Lock()
	if b.orphaned != nil {
		b.orphaned.Stop()
		b.orphaned = nil
	}
	change()
	if b.changed != nil {
		close(b.changed)
	}
	b.changed = make(chan struct{})
	hold := len(b.judges) > 0 || b.orphaned != nil
	b.mutex.Unlock()
	if s.Hold != nil {
		s.Hold(hold)
	}
}

// Judge asks the gateway whether a request may leave.
func (s *Server) Judge(ctx context.Context, request action.Request) bool {
	ctx, cancel := context.WithTimeout(ctx, verdictTimeout)
	defer cancel()
	for b := &s.bench; ; {
		b.mutex.Lock()
		b.lastTicket++
		judges, orphaned, changed, ticket := slices.Clone(b.judges), b.orphaned != nil, b.changed, b.lastTicket
		b.mutex.Unlock()
		if len(judges) > 0 {
			if allow, answered := judges[len(judges)-1].ask(ctx, ticket, request); answered {
				return allow
			}
			continue
		}
		if !orphaned {
			return true
		}
		select {
		case <-changed:
		case <-time.After(successorWait):
			return false
		case <-ctx.Done():
			return false
		}
	}
}

func (j *judge) ask(ctx context.Context, ticket uint64, request action.Request) (allow, answered bool) {
	verdict := make(chan bool, 1)
	j.waiting.Store(ticket, verdict)
	defer j.waiting.Delete(ticket)
	j.out.send(Reply{Event: EventRequest, Ticket: ticket, Request: &request})
	select {
	case allow = <-verdict:
		return allow, true
	case <-j.gone:
		return false, false
	case <-ctx.Done():
		return false, true
	}
}
