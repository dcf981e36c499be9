package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"
	"syscall"
	"time"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/rfb"
)

// maxViewers bounds the connections of one listener. Each that asks for frames
// has a copy of the screen.
const maxViewers = 64

// Access says who may connect to a listener, and as what. The zero Access admits nobody.
type Access struct {
	Password   string
	NoPassword bool
	// TLS, if set, is required, by VeNCrypt.
	TLS *tls.Config
	// Role is the policy role of everyone who connects.
	Role string
}

// Serve accepts agents until ctx ends, and closes the listener. Call it once the gateway is Ready.
func (g *Gateway) Serve(ctx context.Context, listener net.Listener, access Access) error {
	var serving sync.WaitGroup
	defer serving.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { listener.Close() })

	g.enqueue(opened{}, nil)
	slots := make(chan struct{}, maxViewers)
	var backoff wait.Backoff
	for {
		conn, err := listener.Accept()
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		case err != nil:
			g.config.Log.Warn().Err(err).Msg("cannot accept an agent")
			backoff.Sleep(ctx)
			continue
		}
		backoff.Reset()
		select {
		case slots <- struct{}{}:
			serving.Go(func() {
				g.serveAgent(ctx, conn, access)
				<-slots
			})
		default:
			g.config.Log.Warn().Stringer("agent", conn.RemoteAddr()).Int("limit", maxViewers).Msg("too many connections")
			conn.Close()
		}
	}
}

func (g *Gateway) serveAgent(ctx context.Context, network net.Conn, access Access) {
	defer network.Close()
	defer context.AfterFunc(ctx, func() { network.Close() })()
	admitted, leave := g.inlets.admit(ctx, network)
	defer leave()
	conn, err := rfb.Accept(admitted, rfb.ServerConfig{
		Password: access.Password, NoPassword: access.NoPassword, Name: "rfbgate " + g.config.Desktop, Size: g.screen.Size(), TLS: access.TLS,
		Attempt: func(correct bool) error { return g.logins.Attempt(network.RemoteAddr().String(), correct, time.Now()) },
	})
	// Health checks connect and leave without a word.
	probe := errors.Is(err, io.ErrUnexpectedEOF)
	if err == nil {
		agent := newViewer(g, conn, network, g.screen.NewView())
		agent.role = access.Role
		err = agent.serve(ctx)
	}
	entry := g.config.Log.Debug()
	if ctx.Err() == nil && !probe && !hungUp(err) {
		entry = g.config.Log.Warn()
	}
	entry.Stringer("agent", network.RemoteAddr()).Err(err).Msg("agent connection closed")
}

// ServeOperator shows the desktop over RFB to a person whom the caller has
// authenticated, until either side ends. Their input counts only while they have taken over.
func (g *Gateway) ServeOperator(ctx context.Context, network net.Conn, name string) error {
	defer network.Close()
	defer context.AfterFunc(ctx, func() { network.Close() })()
	if name == "" {
		return errors.New("an operator needs a name")
	}
	conn, err := rfb.Accept(network, rfb.ServerConfig{NoPassword: true, Name: "rfbgate " + g.config.Desktop, Size: g.screen.Size()})
	if err != nil {
		return err
	}
	person := newViewer(g, conn, network, g.screen.NewBareView())
	person.operator = name
	return person.serve(ctx)
}

func hungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// Stats is a gateway's load.
type Stats struct {
	// Viewers counts agents and operators, and Queued the events that wait for their turn.
	Viewers, Queued int
	FailedLogins    uint64
}

// Stats returns the load now.
func (g *Gateway) Stats() Stats {
	stats := Stats{Queued: len(g.queue), FailedLogins: g.logins.Failures()}
	for range g.viewers.Range {
		stats.Viewers++
	}
	return stats
}
