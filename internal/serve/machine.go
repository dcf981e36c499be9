package serve

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/gateway"
	"github.com/rfbgate/rfbgate/internal/egress"
	"github.com/rfbgate/rfbgate/internal/guest/transport"
)

// Machine is the flags for a desktop that is a VM.
type Machine struct {
	QMP, Egress string
	// CloseHost keeps the guest from the host's own ports, but for those that the policy opens.
	CloseHost bool
}

// fenceKey finds the Fence in a context. Each listener closes itself to the guest as it opens, since its port may be 0 in the flags.
type fenceKey struct{}

func listenFenced(ctx context.Context, address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if fence, found := ctx.Value(fenceKey{}).(*egress.Fence); found && err == nil {
		fence.Close(listener.Addr().String())
	}
	return listener, err
}

// openEgress starts the proxy, if there is to be one.
func (o Options) openEgress(ctx context.Context, gate *gateway.Gateway, fence *egress.Fence, background *sync.WaitGroup) error {
	if o.Egress == "" {
		return nil
	}
	var listener net.Listener
	var err error
	if path, isUnix := strings.CutPrefix(o.Egress, "unix:"); isUnix {
		listener, err = transport.ListenPrivately(path)
	} else if listener, err = listenFenced(ctx, o.Egress); err == nil && !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		zerolog.Ctx(ctx).Warn().Msg("the proxy takes no password, so let only the guest reach its address")
	}
	if err != nil {
		return fmt.Errorf("--egress: %w", err)
	}
	proxy := &egress.Proxy{Fence: fence, Admit: func(request action.Request, resolve func() ([]netip.AddrPort, error)) action.Record {
		return gate.Admit(o.Role, request, resolve)
	}}
	if o.CloseHost {
		proxy.Opens = func(port int) bool { return gate.Policy().OpensHostPort(port) }
	}
	background.Go(func() { serveHTTP(ctx, egress.Limit(listener), proxy.Handler()) })
	return nil
}
