package daemon

import (
	"context"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/rfbgate/rfbgate/internal/guest/helper"
	"github.com/rfbgate/rfbgate/internal/guest/session"
	"github.com/rfbgate/rfbgate/internal/wait"
)

// stopTimeout is how long the desktop has to end once asked.
const stopTimeout = 5 * time.Second

// Run starts both buses and runs a desktop inside them until it ends. If the
// options name an address, it also serves that desktop once its X server is up.
func Run(ctx context.Context, options Options, argv []string) error {
	serves := options.Listen != "" || options.Connect != ""
	if _, err := options.endpoint(); serves && err != nil {
		return err
	}
	buses, err := session.Start(ctx, os.Environ(), os.Stderr)
	if err != nil {
		return err
	}
	defer buses.Close()

	running, stop := context.WithCancel(ctx)
	defer stop()
	served := make(chan error, 1)
	go func() {
		if !serves {
			served <- nil
			return
		}
		err := serve(running, options, func(config helper.Config) (reader *helper.Helper, _ error) {
			config.SessionBus = buses.Bus
			err := wait.Until(running, func() (err error) { reader, err = helper.New(config); return err })
			return reader, err
		})
		if running.Err() != nil {
			err = nil
		}
		served <- err
		stop()
	}()

	desktop := exec.CommandContext(running, argv[0], argv[1:]...)
	desktop.Env, desktop.Stdin, desktop.Stdout, desktop.Stderr = buses.Env, os.Stdin, os.Stdout, os.Stderr
	desktop.Cancel = func() error { return desktop.Process.Signal(syscall.SIGTERM) }
	desktop.WaitDelay = stopTimeout
	err = desktop.Run()
	stop()
	if failure := <-served; failure != nil || ctx.Err() != nil {
		return failure
	}
	return err
}
