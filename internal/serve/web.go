package serve

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	stdlog "log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/rs/zerolog"
)

const (
	headerTimeout = 10 * time.Second
	// replyGrace is how long a shutdown waits for replies that are being written.
	replyGrace  = time.Second
	idleTimeout = 2 * time.Minute
)

// Web is the flags of one HTTP listener. With no Address it is off.
type Web struct{ Address, Cert, Key string }

func (w Web) check(flag string) error {
	if (w.Cert == "") != (w.Key == "") || w.Cert != "" && w.Address == "" {
		return fmt.Errorf("%[1]s-cert and %[1]s-key go together, and with %[1]s", flag)
	}
	if _, err := w.tlsConfig(); err != nil {
		return fmt.Errorf("%s-cert: %w", flag, err)
	}
	return nil
}

// tlsConfig is nil with no certificate.
func (w Web) tlsConfig() (*tls.Config, error) {
	if w.Cert == "" {
		return nil, nil
	}
	chain, chainErr := os.ReadFile(w.Cert)
	key, keyErr := os.ReadFile(w.Key)
	certificate, err := tls.X509KeyPair(withoutBOM(chain), withoutBOM(key))
	return &tls.Config{Certificates: []tls.Certificate{certificate}}, cmp.Or(chainErr, keyErr, err)
}

func withoutBOM(content []byte) []byte { return bytes.TrimPrefix(content, []byte("\ufeff")) }

func (w Web) listen(ctx context.Context, name string) (_ net.Listener, url string, _ error) {
	listener, err := listenFenced(ctx, w.Address)
	if err != nil {
		return nil, "", err
	}
	scheme := "http"
	if w.Cert != "" {
		config, err := w.tlsConfig()
		if err != nil {
			return nil, "", errors.Join(err, listener.Close())
		}
		scheme, listener = "https", tls.NewListener(listener, config)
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
	closed := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(closed)
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), replyGrace)
		defer cancel()
		_, _ = server.Shutdown(grace), server.Close() // their errors are the listener's, which is going anyway
	})
	defer func() {
		if !stop() {
			<-closed
		}
	}()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		log.Error().Err(err).Stringer("address", listener.Addr()).Msg("a listener has failed")
	}
}
