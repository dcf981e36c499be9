// Package service sets the helper up as a system service, out of the reach of the desktop's user.
package service

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rfbgate/rfbgate/internal/guest/session"
)

const (
	// PortName is the virtio-serial port that the helper uses unless it is told otherwise.
	PortName = "org.rfbgate.agent"
	// DefaultAddress is that port in the guest. Only root can open it.
	DefaultAddress = "serial:/dev/virtio-ports/" + PortName

	programPath = "/usr/local/bin/rfbgate-guest"
	tokenPath   = "/etc/rfbgate/guest.token"
	schemas     = "/usr/share/glib-2.0/schemas"
)

// The helper only reads, so the service may write nothing, and keeps only the rights to look at other users' programs.
const unit = `[Unit]
Description=rfbgate guest helper
StartLimitIntervalSec=0

[Service]
ExecStart=%s --seat %s
Restart=always
RestartSec=2
OOMScoreAdjust=-900
NoNewPrivileges=yes
ProtectSystem=strict
ProtectHome=read-only
CapabilityBoundingSet=CAP_SYS_PTRACE CAP_DAC_OVERRIDE CAP_DAC_READ_SEARCH

[Install]
WantedBy=multi-user.target
`

// libinput takes quick clicks of QEMU's tablet for a bouncing switch, and merges them.
const quirks = "[QEMU tablet, for rfbgate]\nMatchName=QEMU*\nModelBouncingKeys=1\n"

// Options say how the service reaches its gateway.
type Options struct {
	// Flag is --listen or --connect, and Address its value.
	Flag, Address string
	Token         string
}

// Install copies this program into the system, and sets up its service and the accessibility switches.
func Install(options Options, out io.Writer) error {
	if os.Geteuid() != 0 {
		return errors.New("installing needs root: run it with sudo")
	}
	if _, err := exec.LookPath("systemctl"); err != nil {
		return errors.New("installing needs systemd, as Debian and Ubuntu have it; elsewhere, use rfbgate-guest run")
	}
	if _, err := FindSeat(); errors.Is(err, session.ErrWayland) {
		return err
	}
	if _, err := session.Launcher(); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	for _, each := range append(settings(options), file{programPath, string(program), 0o755}) {
		if err := each.write(); err != nil {
			return err
		}
		fmt.Fprintln(out, "wrote", each.path)
	}
	commands := [][]string{{"systemctl", "enable", "rfbgate-guest.service"}}
	if _, err := exec.LookPath("glib-compile-schemas"); err == nil {
		commands = append(commands, []string{"glib-compile-schemas", schemas})
	}
	// While an image is being made, systemd is not running.
	if _, err := os.Stat("/run/systemd/system"); err == nil {
		commands = append(commands, []string{"systemctl", "daemon-reload"}, []string{"systemctl", "restart", "rfbgate-guest.service"})
	}
	for _, argv := range commands {
		if output, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", strings.Join(argv, " "), err, output)
		}
	}
	_, err = fmt.Fprintln(out, "The helper is installed. Log out of the desktop and in again, so that programs get the accessibility switches.")
	return err
}

type file struct {
	path, content string
	mode          os.FileMode
}

func settings(options Options) []file {
	// systemd would expand these two in a command line.
	address := strings.NewReplacer("%", "%%", "$", "$$").Replace(options.Address)
	arguments := fmt.Sprintf("%s %q", options.Flag, address)
	var files []file
	if options.Token != "" {
		arguments, files = arguments+" --token-file "+tokenPath, []file{{tokenPath, options.Token + "\n", 0o600}}
	}
	const quirksPath = "/etc/libinput/local-overrides.quirks"
	others, _ := os.ReadFile(quirksPath) // there is usually none
	switches := strings.Join(session.Switches, "\n") + "\n"
	return append(files,
		file{"/etc/systemd/system/rfbgate-guest.service", fmt.Sprintf(unit, programPath, arguments), 0o644},
		file{"/etc/environment.d/90rfbgate.conf", switches, 0o644},
		file{"/etc/X11/Xsession.d/90rfbgate", "set -a\n" + switches + "set +a\n", 0o644},
		file{"/etc/chromium.d/rfbgate", `export CHROMIUM_FLAGS="$CHROMIUM_FLAGS --force-renderer-accessibility"` + "\n", 0o644},
		file{schemas + "/90_rfbgate.gschema.override", "[org.gnome.desktop.interface]\ntoolkit-accessibility=true\n", 0o644},
		file{quirksPath, strings.TrimLeft(strings.TrimSpace(strings.ReplaceAll(string(others), quirks, ""))+"\n\n"+quirks, "\n"), 0o644},
	)
}

// write replaces the file, which may be the program that is running.
func (f file) write() error {
	next := f.path + ".new"
	if err := os.MkdirAll(filepath.Dir(f.path), 0o755); err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(next, []byte(f.content), f.mode), os.Chmod(next, f.mode)); err != nil {
		return err
	}
	return os.Rename(next, f.path)
}
