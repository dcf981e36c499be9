// Package client is the gateway's end of the guest protocol.
package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/wire"
	"github.com/rfbgate/rfbgate/internal/wait"
)

// maxCandidates bounds the controls in one reading, each of which is judged.
const maxCandidates = 64

// Client keeps a connection to the helper. The zero Client is ready for Run.
type Client struct {
	// OnRewind, if set, is called when the helper turns out to have gone back in time. It must not block.
	OnRewind func()
	// Judge, if set, says whether a browser's request may leave. It is asked once Hold has been called.
	Judge func(context.Context, action.Request) bool

	holding atomic.Bool
	current atomic.Pointer[connection]
	changes atomic.Uint64
	// hung is set if the last connection ended in silence.
	hung atomic.Bool
}

// Run connects, and connects again whenever the helper goes, until ctx ends.
// It calls ready the first time that the helper answers.
func (c *Client) Run(ctx context.Context, connect func(context.Context) (net.Conn, error), log zerolog.Logger, ready func()) {
	ready = sync.OnceFunc(ready)
	var backoff wait.Backoff
	var reported string
	for {
		err := c.converse(ctx, connect, func() {
			log.Info().Msg("guest helper connected")
			backoff.Reset()
			reported = ""
			ready()
		})
		if errors.Is(err, errRewound) && c.OnRewind != nil {
			c.OnRewind()
		}
		if ctx.Err() == nil && err.Error() != reported {
			reported = err.Error()
			log.Warn().Err(err).Msg("no guest helper; input is refused until it answers")
		}
		if !backoff.Sleep(ctx) {
			return
		}
	}
}

func (c *Client) converse(ctx context.Context, connect func(context.Context) (net.Conn, error), connected func()) error {
	network, err := connect(ctx)
	var conn *connection
	if err == nil {
		conn, err = greet(ctx, network, &c.changes, c.Judge)
	}
	if err != nil {
		c.hung.Store(errors.Is(err, errSilent))
		return err
	}
	c.current.Store(conn)
	c.Hold(ctx, c.holding.Load())
	connected()
	<-conn.ctx.Done()
	c.hung.Store(errors.Is(context.Cause(conn.ctx), errSilent))
	c.current.Store(nil)
	c.changes.Add(1)
	return context.Cause(conn.ctx)
}

// Hold has the helper hold a browser's requests for Judge, or release them, on this connection and on later ones.
func (c *Client) Hold(ctx context.Context, hold bool) {
	c.holding.Store(hold)
	if c.Judge != nil {
		ctx, cancel := context.WithTimeout(ctx, holdTimeout)
		defer cancel()
		// A helper that cannot do it marks no browser as held, which is what the policy goes by.
		_, _ = c.call(ctx, wire.Request{Op: wire.OpHold, Hold: hold})
	}
}

// Resync drops the connection, with every answer that is still to come. The next has a new epoch.
func (c *Client) Resync() {
	if conn := c.current.Load(); conn != nil {
		conn.end(errors.New("the VM is being reverted"))
	}
}

// Connected reports whether the helper has answered and is still there.
func (c *Client) Connected() bool { return c.current.Load() != nil }

// Changes counts the focus and window events, and the losses of the helper.
// A reading is out of date once the count has moved.
func (c *Client) Changes() uint64 { return c.changes.Load() }

// Inspect asks what an action would hit.
func (c *Client) Inspect(ctx context.Context, query action.Query) (action.Reading, error) {
	reply, err := c.call(ctx, wire.Request{Op: wire.OpInspect, Query: &query})
	reading, err := payload(reply.Reading, err)
	if count := len(reading.Rivals) + len(reading.Near) + len(reading.Activates); count > maxCandidates {
		return action.Reading{}, fmt.Errorf("the guest helper named %d controls, expected at most %d", count, maxCandidates)
	}
	return reading, err
}

// Keymap asks which of the characters the guest's keyboard lacks.
func (c *Client) Keymap(ctx context.Context, characters string) (action.Keymap, error) {
	reply, err := c.call(ctx, wire.Request{Op: wire.OpKeymap, Characters: characters})
	return payload(reply.Keymap, err)
}

// Status asks the helper on a new connection how well it can see its desktop, and hangs up.
func Status(ctx context.Context, network net.Conn) (wire.Status, error) {
	conn, err := greet(ctx, network, new(atomic.Uint64), nil)
	if err != nil {
		return wire.Status{}, err
	}
	defer conn.end(nil)
	reply, err := conn.call(ctx, wire.Request{Op: wire.OpStatus})
	return payload(reply.Status, err)
}

func (c *Client) call(ctx context.Context, request wire.Request) (wire.Reply, error) {
	conn := c.current.Load()
	switch {
	case conn == nil && c.hung.Load():
		return wire.Reply{}, errSilent
	case conn == nil:
		return wire.Reply{}, errors.New("the guest helper is not connected")
	}
	return conn.call(ctx, request)
}

func payload[Payload any](value *Payload, err error) (none Payload, _ error) {
	if err != nil {
		return none, err
	}
	if value == nil {
		return none, errors.New("the guest helper sent an empty answer")
	}
	return *value, nil
}
