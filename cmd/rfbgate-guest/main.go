// Command rfbgate-guest tells a gateway what is on the desktop that it runs in. It only reads, and holds a browser's requests.
package main

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/internal/guest/daemon"
	"github.com/rfbgate/rfbgate/internal/guest/session"
	"github.com/rfbgate/rfbgate/internal/program"
)

func main() {
	// A query is a chain of round trips. With more threads each also wakes another core, which the desktop needs.
	runtime.GOMAXPROCS(1)

	var options daemon.Options
	root := &cobra.Command{
		Use:     "rfbgate-guest",
		Short:   "Tell an rfbgate gateway what is under the pointer and what has the focus",
		Example: "  rfbgate-guest --listen unix:/run/user/1000/rfbgate.sock",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return daemon.Serve(command.Context(), options) },
	}
	flags := root.PersistentFlags()
	flags.StringVar(&options.Listen, "listen", "", "wait for a gateway at unix:PATH, tcp:HOST:PORT or serial:DEVICE")
	flags.StringVar(&options.Connect, "connect", "", "dial a gateway at unix:PATH or tcp:HOST:PORT")
	flags.StringVar(&options.TokenFile, "token-file", "", "file with the token that TCP needs")

	const devtoolsHelp = "HOST:PORT of Chromium's debugging endpoint (default that of each browser that has one)"
	root.Flags().StringVar(&options.DevTools, "devtools", "", devtoolsHelp)
	root.Flags().BoolVar(&options.Seat, "seat", false, "as root, serve whichever X session the machine's screen shows")

	install := &cobra.Command{
		Use: "install", Short: "Set up the helper as a service, and switch accessibility on, in a Debian or Ubuntu guest", Args: cobra.NoArgs,
		Example: "  sudo ./rfbgate-guest install\n  sudo ./rfbgate-guest install --listen tcp:0.0.0.0:7900 --token-file guest.token",
		RunE:    func(command *cobra.Command, _ []string) error { return daemon.Install(options, command.OutOrStdout()) },
	}
	run := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARGUMENT...]",
		Short: "Start D-Bus and accessibility, and run a desktop inside them",
		Long: "Start a session bus and an accessibility bus, switch accessibility on, and run COMMAND until it ends.\n" +
			"With --listen or --connect, also serve the desktop. DISPLAY must name the display, even if COMMAND starts it.",
		Example: "  DISPLAY=:1 rfbgate-guest run --listen unix:/tmp/guest.sock -- ./start-desktop.sh",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(command *cobra.Command, argv []string) error { return daemon.Run(command.Context(), options, argv) },
	}
	run.Flags().StringVar(&options.DevTools, "devtools", "", devtoolsHelp)
	run.Flags().SetInterspersed(false)
	switches := &cobra.Command{
		Use: "switches", Short: "Print the environment variables that make programs publish their controls", Args: cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			fmt.Fprintln(command.OutOrStdout(), strings.Join(session.Switches, "\n"))
		},
	}
	root.AddCommand(run, install, switches)
	program.Main(root)
}
