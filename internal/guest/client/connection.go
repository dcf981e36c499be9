package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/wire"
)

const (
	// defaultDeadline applies to a call whose context has none.
	defaultDeadline = 5 * time.Second
	// replyGrace is how long after its deadline an answer may still arrive. The
	// helper answers on time even when an application hangs, so one that misses
	// this is itself hung, and is dropped.
	replyGrace = time.Second
	// holdTimeout covers a browser that is slow to start holding.
	holdTimeout = 20 * time.Second
	// maxJudged is as many requests as the helper holds. Any more are refused.
	maxJudged = 4096
)

var (
	errSilent  = errors.New("the guest helper does not answer")
	errRewound = errors.New("its VM has been put back to an earlier state")
)

// connection is one epoch of the conversation. Its context ends with it.
type connection struct {
	conn    *wire.Conn
	epoch   string
	ctx     context.Context
	end     context.CancelCauseFunc
	lastID  atomic.Uint64
	waiting sync.Map // request id to its channel
	judge   func(context.Context, action.Request) bool
	judged  atomic.Int64
}

func greet(ctx context.Context, network net.Conn, changes *atomic.Uint64, judge func(context.Context, action.Request) bool) (*connection, error) {
	c := &connection{conn: wire.NewConn(network), epoch: rand.Text(), judge: judge}
	c.ctx, c.end = context.WithCancelCause(ctx)
	context.AfterFunc(c.ctx, func() { c.conn.Close() })
	go func() { c.end(fmt.Errorf("the guest helper went away: %w", c.receive(changes))) }()

	reply, err := c.call(ctx, wire.Request{Op: wire.OpHello, Version: wire.Version})
	if err == nil && (reply.Version < 1 || reply.Version > wire.Version) {
		err = fmt.Errorf("got guest protocol version %d, expected 1 to %d", reply.Version, wire.Version)
	}
	if err != nil {
		c.end(err)
		return nil, err
	}
	return c, nil
}

func (c *connection) receive(changes *atomic.Uint64) error {
	for greeted, seq := false, uint64(0); ; {
		var reply wire.Reply
		switch err := c.conn.Read(&reply); {
		case !greeted && errors.Is(err, wire.ErrMalformed): // the end of an earlier conversation
			continue
		case err != nil:
			return err
		case greeted && seq != 0 && reply.Seq != seq+1:
			return errRewound
		}
		if seq = reply.Seq; reply.Epoch != c.epoch {
			continue
		}
		greeted = true
		if reply.Request != nil {
			c.giveVerdict(reply.Ticket, *reply.Request)
		} else if reply.Event != "" {
			changes.Add(1)
		} else if answered, found := c.waiting.LoadAndDelete(reply.ID); found {
			answered.(chan wire.Reply) <- reply
		}
	}
}

func (c *connection) giveVerdict(ticket uint64, request action.Request) {
	answer := func(allow bool) {
		c.judged.Add(-1)
		_ = c.conn.Write(wire.Request{Epoch: c.epoch, Op: wire.OpVerdict, Ticket: ticket, Allow: allow}) // a failure ends the connection
	}
	if c.judged.Add(1) > maxJudged || c.judge == nil {
		answer(false)
		return
	}
	go func() { answer(c.judge(c.ctx, request)) }()
}

// call passes ctx's deadline on to the helper, and waits a little past it for
// the answer, which names the cause of the delay. A cancelled call ends at once.
func (c *connection) call(ctx context.Context, request wire.Request) (wire.Reply, error) {
	allowed := defaultDeadline
	if deadline, set := ctx.Deadline(); set {
		allowed = max(time.Until(deadline), 0)
	}
	request.ID, request.Epoch, request.DeadlineMS = c.lastID.Add(1), c.epoch, int(allowed.Milliseconds())
	answered := make(chan wire.Reply, 1)
	c.waiting.Store(request.ID, answered)
	defer c.waiting.Delete(request.ID)
	if err := c.conn.Write(request); err != nil {
		return wire.Reply{}, fmt.Errorf("the guest helper went away: %w", err)
	}
	late := time.NewTimer(allowed + replyGrace)
	defer late.Stop()
	for done := ctx.Done(); ; done = nil {
		select {
		case reply := <-answered:
			if reply.Error != "" {
				return wire.Reply{}, fmt.Errorf("the guest helper failed: %.200q", reply.Error)
			}
			return reply, nil
		case <-done:
			if errors.Is(ctx.Err(), context.Canceled) {
				return wire.Reply{}, ctx.Err()
			}
		case <-late.C:
			c.end(errSilent)
		case <-c.ctx.Done():
			return wire.Reply{}, context.Cause(c.ctx)
		}
	}
}
