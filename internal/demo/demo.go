// Package demo shows the gate at work on a real desktop.
package demo

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/guest/session"
	"github.com/rfbgate/rfbgate/internal/operator"
	"github.com/rfbgate/rfbgate/testenv"
)

// Run starts a desktop and a gateway, plays the script, and ends them again.
// With keep it first serves the user's own client until ctx ends.
func Run(ctx context.Context, out io.Writer, keep bool) error {
	// A closed terminal or pipe must not skip the clean-up.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	programs, err := findPrograms()
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "Starting a desktop: Xtigervnc, D-Bus, AT-SPI, Openbox and a GTK mail program.")
	// Only the gateway knows the password, so it is the only way in by VNC.
	desktop, err := testenv.Start(ctx, testenv.Options{Width: 1024, Height: 720, Password: rand.Text()[:8]})
	if err != nil {
		return err
	}
	defer desktop.Close()
	mailer, err := desktop.StartMailer(ctx)
	if err != nil {
		return err
	}
	if _, err := desktop.StartGuest(programs); err != nil {
		return err
	}
	console, err := testenv.FreeAddress()
	if err != nil {
		return err
	}
	gate, err := desktop.StartGate(ctx, programs, "--confirm", "ask", "--console", console)
	if err != nil {
		return err
	}
	shown, err := play(ctx, out, gate, mailer)
	if err != nil || !keep {
		return err
	}

	token, err := operator.Roster{StateDir: gate.State}.OwnerToken()
	if err != nil {
		return err
	}
	if err := leaveRequest(ctx, gate, mailer); err != nil {
		return err
	}
	fmt.Fprintf(out, "\nThe agent adds a subject and clicks Send again. Now you decide, in the console:\n  http://%s/#token=%s\n", console, token)
	fmt.Fprintf(out, "The gateway stays up at %s, with no password. Try: vncviewer %s\nIts state folder is %s. Ctrl+C ends it.\n",
		gate.Address, strings.Replace(gate.Address, ":", "::", 1), gate.State)
	return audit.Follow(ctx, gate.State, func(record action.Record) (err error) {
		if shown--; shown < 0 {
			_, err = fmt.Fprintln(out, "  "+record.Summary())
		}
		return err
	})
}

func findPrograms() (programs testenv.Programs, err error) {
	if programs.Gateway, err = os.Executable(); err != nil {
		return programs, err
	}
	if programs.Guest, err = exec.LookPath(filepath.Join(filepath.Dir(programs.Gateway), "rfbgate-guest")); err != nil {
		programs.Guest, err = exec.LookPath("rfbgate-guest")
	}
	if err != nil {
		return programs, fmt.Errorf("the demo needs rfbgate-guest, beside rfbgate or on the PATH: %w", err)
	}
	var missing []string
	for _, needed := range [][2]string{{"Xtigervnc", "tigervnc-standalone-server"}, {"dbus-daemon", "dbus"}, {"openbox", "openbox"}} {
		if _, err := exec.LookPath(needed[0]); err != nil {
			missing = append(missing, needed[1])
		}
	}
	if _, err := session.Launcher(); err != nil {
		missing = append(missing, "at-spi2-core")
	}
	if exec.Command(testenv.SystemPython, "-c", "import gi; gi.require_version('Gtk', '3.0')").Run() != nil {
		missing = append(missing, "python3-gi", "gir1.2-gtk-3.0")
	}
	if len(missing) > 0 {
		return programs, fmt.Errorf("the demo needs these packages (Debian's names): %s", strings.Join(missing, " "))
	}
	return programs, nil
}
