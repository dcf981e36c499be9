package service

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/rfbgate/rfbgate/internal/guest/session"
)

// Seat is the X server that the machine's own screen shows.
type Seat struct {
	Display, Authority string
	// Console is the virtual terminal that it is on.
	Console string
}

// ActiveConsole names the virtual terminal that is showing, such as "tty7".
func ActiveConsole() string {
	name, _ := os.ReadFile("/sys/class/tty/tty0/active") // a container has none
	return strings.TrimSpace(string(name))
}

// FindSeat takes only an X server that has the active console open. One that a user starts, to stand in for the real one, cannot.
func FindSeat() (Seat, error) {
	console := ActiveConsole()
	sockets, _ := filepath.Glob("/tmp/.X11-unix/X*") // the patterns here are well formed
	for _, socket := range sockets {
		process := fmt.Sprintf("/proc/%d", ownerOf(socket))
		program, _ := os.Readlink(process + "/exe")
		files, _ := filepath.Glob(process + "/fd/*")
		isConsole := func(file string) bool {
			path, _ := os.Readlink(file) // it may have been closed
			return path == "/dev/"+console
		}
		if !strings.HasPrefix(program, "/usr/") || filepath.Base(program) != "Xorg" || !slices.ContainsFunc(files, isConsole) {
			continue
		}
		seat := Seat{Display: ":" + strings.TrimPrefix(filepath.Base(socket), "X"), Authority: os.DevNull, Console: console}
		line, _ := os.ReadFile(process + "/cmdline")
		argv := strings.Split(string(line), "\x00")
		if flag := slices.Index(argv, "-auth"); flag >= 0 && flag+1 < len(argv) {
			seat.Authority = argv[flag+1]
		}
		return seat, nil
	}
	if compositors, _ := filepath.Glob("/run/user/*/wayland-[0-9]"); compositors != nil {
		return Seat{}, session.ErrWayland
	}
	return Seat{}, errors.New("no X server is on the machine's screen yet")
}

// ownerOf returns the process that listens at a socket, or 0.
func ownerOf(socket string) (pid int) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return 0
	}
	defer conn.Close()
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(descriptor uintptr) { // on failure pid stays 0
			if peer, err := unix.GetsockoptUcred(int(descriptor), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
				pid = int(peer.Pid)
			}
		})
	}
	return pid
}
