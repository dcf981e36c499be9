package serve

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/internal/guest/transport"
	"github.com/rfbgate/rfbgate/internal/secret"
)

const dialTimeout = 5 * time.Second

// NoGuest is the value of --guest that chooses OCR alone.
const NoGuest = "none"

// Link says how to reach a desktop and its helper.
type Link struct {
	Upstream, UpstreamPasswordFile string
	UpstreamCA                     string
	Guest, GuestTokenFile          string
	State                          string
}

// UpstreamDialer returns a function that connects to the VNC server.
func (l Link) UpstreamDialer() (func(context.Context) (net.Conn, error), error) {
	if strings.HasPrefix(l.Upstream, "ws://") || strings.HasPrefix(l.Upstream, "wss://") {
		_, err := url.Parse(l.Upstream)
		return func(ctx context.Context) (net.Conn, error) { return dialWebSocket(ctx, l.Upstream) }, err
	}
	network := "unix"
	address, isUnix := strings.CutPrefix(l.Upstream, "unix:")
	if !isUnix {
		network = "tcp"
		if _, _, err := net.SplitHostPort(address); err != nil || strings.Contains(address, "/") {
			return nil, fmt.Errorf("got --upstream %q, expected HOST:PORT, unix:PATH or ws://HOST:PORT/PATH", l.Upstream)
		}
	}
	return func(ctx context.Context) (net.Conn, error) {
		return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	}, nil
}

// UpstreamTLS returns nil unless the VNC server must speak TLS. A server on a unix socket is called localhost.
func (l Link) UpstreamTLS() (*tls.Config, error) {
	if l.UpstreamCA == "" {
		return nil, nil
	}
	trusted, err := os.ReadFile(l.UpstreamCA)
	if err != nil {
		return nil, fmt.Errorf("--upstream-ca: %w", err)
	}
	config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "localhost"}
	if !config.RootCAs.AppendCertsFromPEM(withoutBOM(trusted)) {
		return nil, fmt.Errorf("--upstream-ca: %s holds no PEM certificate", l.UpstreamCA)
	}
	if link, err := url.Parse(l.Upstream); err == nil && link.Host != "" {
		config.ServerName = link.Hostname()
	} else if host, _, err := net.SplitHostPort(l.Upstream); err == nil && host != "unix" && host != "" {
		config.ServerName = host
	}
	return config, nil
}

// GuestConnector returns a function that connects to the helper, or waits for
// the helper to connect. Any listener that it opens lasts until ctx ends.
func (l Link) GuestConnector(ctx context.Context) (func(context.Context) (net.Conn, error), error) {
	address, listens := strings.CutPrefix(l.Guest, "listen:")
	endpoint, err := transport.Parse(address, func() (string, error) {
		if cmp.Or(l.GuestTokenFile, l.State) == "" {
			return "", errors.New("TCP needs --state or --guest-token-file")
		}
		if l.GuestTokenFile != "" {
			return secret.Read(l.GuestTokenFile)
		}
		return secret.ReadOrCreate(filepath.Join(l.State, "guest.token"))
	})
	if err != nil {
		return nil, fmt.Errorf("--guest: %w", err)
	}
	if !listens {
		return endpoint.Dial, nil
	}
	return endpoint.Listen(ctx, func(err error) { zerolog.Ctx(ctx).Warn().Err(err).Msg("rejected a guest helper") })
}
