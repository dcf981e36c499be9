package daemon

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/rfbgate/rfbgate/internal/guest/helper"
	"github.com/rfbgate/rfbgate/internal/guest/service"
	"github.com/rfbgate/rfbgate/internal/guest/session"
	"github.com/rfbgate/rfbgate/internal/secret"
	"github.com/rfbgate/rfbgate/internal/wait"
)

// seatCheck is how soon the service follows the screen to another session, as at a login.
const seatCheck = 500 * time.Millisecond

// Install sets up a service that reaches its gateway as the options say, or else by the usual virtio port.
func Install(options Options, out io.Writer) error {
	if options.Connect == "" {
		options.Listen = cmp.Or(options.Listen, service.DefaultAddress)
	}
	if _, err := options.endpoint(); err != nil {
		return err
	}
	token, err := secret.Read(options.TokenFile)
	if err != nil {
		return err
	}
	if options.Connect != "" {
		return service.Install(service.Options{Flag: "--connect", Address: options.Connect, Token: token}, out)
	}
	return service.Install(service.Options{Flag: "--listen", Address: options.Listen, Token: token}, out)
}

// serveSeat serves the desktop that the machine's screen shows, and ends when that shows another.
func serveSeat(ctx context.Context, options Options) error {
	seat, err := service.FindSeat()
	for err != nil && !errors.Is(err, session.ErrWayland) && wait.Sleep(ctx, seatCheck) {
		seat, err = service.FindSeat()
	}
	if err = cmp.Or(err, os.Setenv("XAUTHORITY", seat.Authority)); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		defer stop()
		for wait.Sleep(ctx, seatCheck) && service.ActiveConsole() == seat.Console {
		}
	}()
	return serve(ctx, options, func(config helper.Config) (*helper.Helper, error) {
		// A session's bus admits only its user. The accessibility bus admits root too, and X has its address.
		config.Display, config.SessionBus = seat.Display, "none:"
		return helper.New(config)
	})
}
