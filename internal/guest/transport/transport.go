// Package transport connects the gateway and the guest helper, whichever of
// them dials. A unix socket is guarded by its file mode, and TCP by a token.
package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"
	"syscall"
	"time"
)

const (
	connectTimeout = 5 * time.Second
	// maxHandshakes bounds the strangers that can be in a handshake at once.
	maxHandshakes = 32
)

// Endpoint is an address with its protection.
type Endpoint struct {
	network, address string
	tls              *tls.Config
}

// Parse reads "unix:PATH", "serial:DEVICE" or "tcp:HOST:PORT". Only TCP asks for the token.
func Parse(address string, token func() (string, error)) (Endpoint, error) {
	network, rest, _ := strings.Cut(address, ":")
	endpoint := Endpoint{network: network, address: rest}
	if (network == "unix" || network == "serial") && rest != "" {
		return endpoint, nil
	}
	if _, _, err := net.SplitHostPort(rest); network != "tcp" || err != nil {
		return Endpoint{}, fmt.Errorf("got address %q, expected unix:PATH or tcp:HOST:PORT, or for the helper to listen, serial:DEVICE", address)
	}
	secret, err := token()
	if err == nil {
		endpoint.tls, err = tokenTLS(secret)
	}
	return endpoint, err
}

// Dial connects to the endpoint.
func (e Endpoint) Dial(ctx context.Context) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: connectTimeout}
	if e.tls == nil {
		return dialer.DialContext(ctx, e.network, e.address)
	}
	return (&tls.Dialer{NetDialer: dialer, Config: e.tls}).DialContext(ctx, e.network, e.address)
}

// Listen listens until ctx ends. It returns a function that waits for the next
// authenticated peer, and tells rejected of each peer that fails.
func (e Endpoint) Listen(ctx context.Context, rejected func(error)) (func(context.Context) (net.Conn, error), error) {
	if e.Serial() {
		return listenSerial(ctx, e.address)
	}
	listener, err := e.bind()
	if err != nil {
		return nil, err
	}
	ctx, end := context.WithCancelCause(ctx)
	context.AfterFunc(ctx, func() { listener.Close() })
	peers := make(chan net.Conn)
	go func() {
		slots := make(chan struct{}, maxHandshakes)
		for {
			slots <- struct{}{}
			conn, err := listener.Accept()
			if err != nil {
				end(err)
				return
			}
			go func() {
				defer func() { <-slots }()
				if err := e.admit(ctx, conn, peers); err != nil {
					conn.Close()
					rejected(fmt.Errorf("%s: %w", conn.RemoteAddr(), err))
				}
			}()
		}
	}()
	return func(caller context.Context) (net.Conn, error) {
		select {
		case conn := <-peers:
			return conn, nil
		case <-caller.Done():
			return nil, caller.Err()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}, nil
}

func (e Endpoint) admit(ctx context.Context, conn net.Conn, peers chan<- net.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if e.tls != nil {
		secured := tls.Server(conn, e.tls)
		if err := secured.HandshakeContext(ctx); err != nil {
			return err
		}
		conn = secured
	}
	select {
	case peers <- conn:
		return nil
	case <-ctx.Done():
		return errors.New("another peer is connected")
	}
}

// ListenPrivately listens at a unix socket that only its owner can open.
func ListenPrivately(path string) (net.Listener, error) {
	return Endpoint{network: "unix", address: path}.bind()
}

func (e Endpoint) bind() (net.Listener, error) {
	if e.network == "unix" {
		removeDeadSocket(e.address)
	}
	config := net.ListenConfig{Control: func(network, _ string, raw syscall.RawConn) (err error) {
		if network != "unix" {
			return nil
		}
		// Linux gives the file the socket's mode, so it is never open to others.
		return errors.Join(raw.Control(func(fd uintptr) { err = syscall.Fchmod(int(fd), 0o600) }), err)
	}}
	return config.Listen(context.Background(), e.network, e.address)
}

// removeDeadSocket clears away what a killed process left. Listening reports any failure.
func removeDeadSocket(path string) {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != fs.ModeSocket {
		return
	}
	conn, err := net.Dial("unix", path)
	if err == nil {
		conn.Close()
	} else if errors.Is(err, syscall.ECONNREFUSED) {
		_ = os.Remove(path)
	}
}
