package serve

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	stdlog "log"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/approval"
	"github.com/rfbgate/rfbgate/internal/console"
	"github.com/rfbgate/rfbgate/internal/operator"
	"github.com/rfbgate/rfbgate/internal/webhook"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
)

// People are the flags for approvers and operators.
type People struct {
	ApprovalTimeout                  time.Duration
	Console, ConsoleCert, ConsoleKey string
	Webhook                          string
}

func (p People) check() error {
	switch {
	case p.ApprovalTimeout <= 0:
		return fmt.Errorf("got --approval-timeout %v, expected a positive one", p.ApprovalTimeout)
	case (p.ConsoleCert == "") != (p.ConsoleKey == "") || p.ConsoleCert != "" && p.Console == "":
		return errors.New("--console-cert and --console-key go together, and with --console")
	}
	return nil
}

// openChannels serves the CLI, the console and the webhook until ctx ends.
func (p People) openChannels(ctx context.Context, station *operator.Station, background *sync.WaitGroup) error {
	log, stateDir := zerolog.Ctx(ctx), station.Roster.StateDir
	if _, err := station.Roster.OwnerToken(); err != nil {
		return err
	}
	if _, err := station.Roster.Names(); err != nil {
		return err
	}
	var hook *webhook.Hook
	var answers http.Handler
	if p.Webhook != "" {
		var err error
		if hook, err = webhook.New(p.Webhook, filepath.Join(stateDir, "webhook.secret"), *log); err != nil {
			return err
		}
		answers = hook.Answers(station.Desk, station.Roster)
		background.Go(func() { hook.Run(ctx) })
	}
	station.Desk.Notify = func(request approval.Request) {
		if request.Outcome == action.Pending {
			log.Info().Str("id", request.ID).Msg("an action waits for a person; see rfbgate approvals list")
		}
		if hook != nil {
			hook.Notify(request)
		}
	}

	socket, err := operator.Listen(stateDir)
	if err != nil {
		return err
	}
	background.Go(func() { serveHTTP(ctx, socket, station.API(action.ViaCLI)) })
	if p.Console == "" {
		return nil
	}
	listener, err := p.listenForConsole(log)
	if err != nil {
		return fmt.Errorf("--console: %w", err)
	}
	background.Go(func() { serveHTTP(ctx, listener, console.Handler(station, answers)) })
	return nil
}

func (p People) listenForConsole(log *zerolog.Logger) (net.Listener, error) {
	listener, err := net.Listen("tcp", p.Console)
	if err != nil {
		return nil, err
	}
	scheme := "http"
	if p.ConsoleCert != "" {
		certificate, err := tls.LoadX509KeyPair(p.ConsoleCert, p.ConsoleKey)
		if err != nil {
			return nil, errors.Join(err, listener.Close())
		}
		scheme, listener = "https", tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
	} else if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		log.Warn().Msg("the console is off loopback with no TLS, so tokens and the screen travel in the clear")
	}
	log.Info().Str("url", scheme+"://"+listener.Addr().String()).Msg("console ready; sign in with console.token from the state folder")
	return listener, nil
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) {
	log := zerolog.Ctx(ctx)
	server := http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, ErrorLog: stdlog.New(log, "", 0),
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // its error is the listener's, which is going anyway
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		log.Error().Err(err).Stringer("address", listener.Addr()).Msg("operators can no longer connect")
	}
}
