// Package program is what the two commands share: diagnostics, signals and the exit status.
package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
)

// release is set by the linker in a packaged build.
var release string

// Version is that of the release, or else what Go made of the checkout.
func Version() string {
	if info, known := debug.ReadBuildInfo(); known && release == "" {
		return info.Main.Version
	}
	return release
}

// Main runs the command until it ends or is interrupted, and exits. Commands
// find their logger with zerolog.Ctx.
func Main(root *cobra.Command) {
	level := root.PersistentFlags().String("log-level", "info", "diagnostics to print: debug, info, warn or error")
	root.SilenceUsage, root.SilenceErrors, root.Version = true, true, Version()
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		parsed, err := zerolog.ParseLevel(*level)
		if err != nil {
			return fmt.Errorf("got --log-level %q, expected debug, info, warn or error", *level)
		}
		log := zerolog.New(os.Stderr).Level(parsed).With().Timestamp().Logger()
		if isatty.IsTerminal(os.Stderr.Fd()) {
			log = log.Output(zerolog.ConsoleWriter{Out: os.Stderr, TimeFormat: time.TimeOnly})
		}
		command.SetContext(log.WithContext(command.Context()))
		return nil
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	err := root.ExecuteContext(ctx)
	stop()
	if err == nil {
		return
	}
	fmt.Fprintf(os.Stderr, "%s: %v\n", root.Name(), err)
	if child, failed := errors.AsType[*exec.ExitError](err); failed && child.ExitCode() > 0 {
		os.Exit(child.ExitCode())
	}
	os.Exit(1)
}
