package gateway

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/rfb"
)

// steadyAfter is how long a connection must last to count as a success, so
// that a server which drops each one is not hammered.
const steadyAfter = 5 * time.Second

// stayConnected keeps one shared connection to the desktop until ctx ends.
func (g *Gateway) stayConnected(ctx context.Context) error {
	var backoff wait.Backoff
	var reported string
	everConnected := false
	announceReady := sync.OnceFunc(func() { close(g.ready) })
	for {
		began := time.Now()
		err := g.holdConnection(ctx, func() {
			everConnected, reported = true, ""
			announceReady()
		})
		switch {
		case ctx.Err() != nil:
			return nil
		case !everConnected && errors.Is(err, rfb.ErrAuthentication):
			return fmt.Errorf("the desktop's VNC server: %w", err)
		case err.Error() != reported:
			reported = err.Error()
			g.config.Log.Warn().Err(err).Msg("no desktop; input is refused until it is back")
		}
		if time.Since(began) > steadyAfter {
			backoff.Reset()
		}
		if !backoff.Sleep(ctx) {
			return nil
		}
	}
}

func (g *Gateway) holdConnection(ctx context.Context, connected func()) error {
	network, err := g.config.Dial(ctx)
	if err != nil {
		return err
	}
	defer network.Close()
	defer context.AfterFunc(ctx, func() { network.Close() })()
	config := rfb.ClientConfig{Password: g.config.UpstreamPassword, TLS: g.config.UpstreamTLS, WantsClipboard: g.wantsClipboard, OnClipboard: g.noteCopied}
	upstream, err := rfb.Connect(network, config, g.screen)
	if err != nil {
		return err
	}
	g.upstream.Store(upstream)
	defer g.recovering.Store(true)
	defer g.upstream.Store(nil)
	g.enqueue(reconnected{}, nil)
	g.config.Log.Info().Stringer("size", g.screen.Size()).Msg("desktop connected")
	connected()
	return fmt.Errorf("connection lost: %w", upstream.Run())
}
