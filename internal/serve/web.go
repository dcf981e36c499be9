package serve

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	stdlog "log"
	"net"
	"net/http"
	"time"

	"github.com/rs/zerolog"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
)

// Web is the flags of one HTTP listener. With no Address it is off.
type Web struct{ Address, Cert, Key string }

func (w Web) check(flag string) error {
	if (w.Cert == "") != (w.Key == "") || w.Cert != "" && w.Address == "" {
		return fmt.Errorf("%[1]s-cert and %[1]s-key go together, and with %[1]s", flag)
	}
	return nil
}

func (w Web) listen(ctx context.Context, name string) (_ net.Listener, url string, _ error) {
	listener, err := listenFenced(ctx, w.Address)
	if err != nil {
		return nil, "", err
	}
	scheme := "http"
	if w.Cert != "" {
		certificate, err := tls.LoadX509KeyPair(w.Cert, w.Key)
		if err != nil {
			return nil, "", errors.Join(err, listener.Close())
		}
		scheme, listener = "https", tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
	} else if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		zerolog.Ctx(ctx).Warn().Msg("the " + name + " is off loopback with no TLS, so tokens and the screen travel in the clear")
	}
	return listener, scheme + "://" + listener.Addr().String(), nil
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) {
	log := zerolog.Ctx(ctx)
	server := http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, ErrorLog: stdlog.New(log, "", 0),
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // its error is the listener's, which is going anyway
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		log.Error().Err(err).Stringer("address", listener.Addr()).Msg("a listener has failed")
	}
}
