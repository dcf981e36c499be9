// Package tty reads what runs behind a terminal's window, from /proc and the
// terminal device. It takes no input from the device, and sends it none.
package tty

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/rfbgate/rfbgate/action"
)

// shells read lines in a language close enough to bash's.
var shells = []string{"bash", "rbash", "sh", "dash", "ash", "ksh", "mksh", "zsh", "busybox"}

// Session is a terminal device and the programs on it.
type Session struct{ Leader int }

// State is a session at one moment.
type State struct {
	action.Terminal
	// Resting is set if no program in the foreground is working.
	Resting bool
	// Hidden is set at a prompt that does not echo.
	Hidden bool
	// Prompt is the last line of the shell's prompt, if Line is known.
	Prompt string
}

type process struct {
	pid, parent, group, session, device, foreground int
	name                                            string
	state                                           byte
	started                                         int
}

func readProcess(pid int) (p process, found bool) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // it may have ended
	from, to := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	fields := strings.Fields(string(stat[to+1:]))
	const startField = 19
	if from < 0 || len(fields) <= startField {
		return p, false
	}
	p = process{pid: pid, name: string(stat[from+1 : to]), state: fields[0][0]}
	for index, number := range map[int]*int{1: &p.parent, 2: &p.group, 3: &p.session, 4: &p.device, 5: &p.foreground, startField: &p.started} {
		*number, _ = strconv.Atoi(fields[index])
	}
	return p, true
}

// processes returns the living ones for which keep holds. ask sifts them first, at the cost of one system call.
func processes(ask func(pid int) bool, keep func(process) bool) (kept []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && ask(pid) {
			if p, found := readProcess(pid); found && p.state != 'Z' && keep(p) {
				kept = append(kept, p)
			}
		}
	}
	return kept
}

// Sessions returns those that a terminal program has started and that may belong to one of its windows.
func Sessions(program int, window uint32) []Session {
	leads := func(pid int) bool {
		session, _ := unix.Getsid(pid)
		return session == pid
	}
	var all, named []Session
	for _, leader := range processes(leads, func(p process) bool { return p.parent == program && p.device != 0 }) {
		all = append(all, Session{leader.pid})
		environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", leader.pid))
		if slices.Contains(strings.Split(string(environment), "\x00"), fmt.Sprint("WINDOWID=", window)) {
			named = append(named, Session{leader.pid})
		}
	}
	// A tab can be moved to another window, so the name counts only if it settles the matter.
	if len(named) == 1 {
		return named
	}
	return all
}

// Read returns the session's state.
func (s Session) Read() (State, error) {
	leader, _ := readProcess(s.Leader)
	settings, unread, err := readDevice(leader)
	if err != nil {
		return State{}, err
	}
	inSession := func(pid int) bool {
		session, _ := unix.Getsid(pid)
		return session == s.Leader
	}
	members := processes(inSession, func(process) bool { return true })
	slices.SortStableFunc(members, func(a, b process) int { return a.started - b.started })
	state := State{Resting: true}
	state.Edits = settings.Lflag&unix.ICANON == 0
	var front, shell process
	reads := false
	for _, member := range members {
		if slices.Contains(shells, member.name) && (member.group == member.pid || shell.pid == 0) {
			shell = member
		}
		if member.group == leader.foreground {
			state.Resting = state.Resting && member.state != 'R' && member.state != 'D'
			// Of a pipeline, or a program and its pager, the one that reads the terminal counts, or else the newest.
			if own := readsTerminal(member); own || !reads {
				front, reads = member, own
			}
		}
	}
	state.Program = front.name
	state.Folder, _ = os.Readlink(fmt.Sprintf("/proc/%d/cwd", shell.pid))
	state.Hidden = !state.Edits && settings.Lflag&unix.ECHO == 0
	isShell := front.pid != 0 && front.pid == shell.pid
	switch {
	case state.Hidden:
		state.Mode = action.Answering
	case unread > 0, front.pid == 0, !state.Resting && (isShell || !state.Edits):
		state.Mode, state.Resting = action.Queued, state.Resting && unread == 0
	case isShell:
		state.Mode = action.AtShell
		readShell(front, &state)
	case state.Edits:
		state.Mode = action.FullKeys
	case reads:
		state.Mode = action.Answering
	default:
		state.Mode = action.Queued
	}
	if isShell && state.Mode == action.Queued {
		state.Program = ""
	}
	return state, nil
}

// readsTerminal reports whether a process sleeps in a plain read of a terminal.
func readsTerminal(p process) bool {
	where, _ := os.ReadFile(fmt.Sprintf("/proc/%d/wchan", p.pid))
	return p.state == 'S' && (string(where) == "wait_woken" || string(where) == "n_tty_read")
}

func readDevice(leader process) (settings *unix.Termios, unread int, err error) {
	const pseudoTerminals = 136
	number := uint64(leader.device)
	if unix.Major(number) != pseudoTerminals {
		return nil, 0, errors.New("the session has no pseudo-terminal")
	}
	path := fmt.Sprintf("/proc/%d/root/dev/pts/%d", leader.pid, unix.Minor(number))
	device, err := unix.Open(path, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, 0, err
	}
	defer unix.Close(device)
	// Polling makes the kernel hand over the keys that it has buffered.
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(device), Events: unix.POLLIN}}, 0)
	if unread, err = unix.IoctlGetInt(device, unix.TIOCINQ); err != nil {
		return nil, 0, err
	}
	settings, err = unix.IoctlGetTermios(device, unix.TCGETS)
	return settings, unread, err
}
