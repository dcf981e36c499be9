// Package daemon is the running guest helper: it serves a desktop to gateways.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/internal/guest/helper"
	"github.com/rfbgate/rfbgate/internal/guest/helper/devtools"
	"github.com/rfbgate/rfbgate/internal/guest/session"
	"github.com/rfbgate/rfbgate/internal/guest/transport"
	"github.com/rfbgate/rfbgate/internal/guest/wire"
	"github.com/rfbgate/rfbgate/internal/secret"
	"github.com/rfbgate/rfbgate/internal/wait"
)

// maxGateways leaves room for `rfbgate doctor` and for connections that died unnoticed.
const maxGateways = 16

// Options are the helper's flags.
type Options struct {
	Listen, Connect string
	TokenFile       string
	DevTools        string
	// Seat is set for the system service, which finds the desktop by itself.
	Seat bool
}

func (o Options) endpoint() (transport.Endpoint, error) {
	if (o.Listen == "") == (o.Connect == "") {
		return transport.Endpoint{}, errors.New("give either --listen or --connect")
	}
	if err := devtools.CheckEndpoint(o.DevTools); err != nil {
		return transport.Endpoint{}, err
	}
	return transport.Parse(cmp.Or(o.Listen, o.Connect), func() (string, error) {
		if o.TokenFile == "" {
			return "", errors.New("TCP needs --token-file, a copy of guest.token from the gateway's state folder")
		}
		return secret.Read(o.TokenFile)
	})
}

// Serve answers gateways until ctx ends or the X server goes.
func Serve(ctx context.Context, options Options) error {
	if options.Seat {
		return serveSeat(ctx, options)
	}
	if os.Getenv("DISPLAY") == "" && (os.Getenv("WAYLAND_DISPLAY") != "" || os.Getenv("XDG_SESSION_TYPE") == "wayland") {
		return session.ErrWayland
	}
	return serve(ctx, options, helper.New)
}

func serve(parent context.Context, options Options, open func(helper.Config) (*helper.Helper, error)) error {
	endpoint, err := options.endpoint()
	if err != nil {
		return err
	}
	log := *zerolog.Ctx(parent)
	server := wire.Server{Serial: endpoint.Serial()}
	reader, err := open(helper.Config{Log: log, OnEvent: server.Announce, DevTools: options.DevTools, Judge: server.Judge})
	if err != nil {
		return err
	}
	defer reader.Close()
	server.Hold = reader.HoldRequests

	var serving sync.WaitGroup
	defer serving.Wait()
	ctx, end := context.WithCancelCause(parent)
	defer end(nil)
	serving.Go(func() {
		select {
		case <-reader.Done():
			end(errors.New("the X server has gone"))
		case <-ctx.Done():
		}
	})
	answer := func(conn net.Conn) {
		log.Info().Msg("gateway connected")
		if err := server.Serve(ctx, conn, reader); ctx.Err() == nil && !errors.Is(err, io.EOF) {
			log.Warn().Err(err).Msg("gateway connection closed")
		}
	}
	if options.Connect != "" {
		dialForEver(ctx, endpoint, answer)
	} else if err := acceptForEver(ctx, endpoint, &serving, answer); ctx.Err() == nil {
		return err
	}
	if parent.Err() != nil {
		return nil
	}
	return context.Cause(ctx)
}

func dialForEver(ctx context.Context, endpoint transport.Endpoint, answer func(net.Conn)) {
	var backoff wait.Backoff
	for reported := ""; ctx.Err() == nil; backoff.Sleep(ctx) {
		conn, err := endpoint.Dial(ctx)
		if err == nil {
			backoff.Reset()
			reported = ""
			answer(conn)
		} else if err.Error() != reported {
			reported = err.Error()
			zerolog.Ctx(ctx).Warn().Err(err).Msg("no gateway; trying again")
		}
	}
}

func acceptForEver(ctx context.Context, endpoint transport.Endpoint, serving *sync.WaitGroup, answer func(net.Conn)) error {
	accept, err := endpoint.Listen(ctx, func(err error) { zerolog.Ctx(ctx).Warn().Err(err).Msg("rejected a peer") })
	if err != nil {
		return err
	}
	slots := make(chan struct{}, maxGateways)
	for {
		slots <- struct{}{}
		conn, err := accept(ctx)
		if err != nil {
			return err
		}
		serving.Go(func() {
			answer(conn)
			<-slots
		})
	}
}
