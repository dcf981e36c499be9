package helper

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// inputHops counts the threads that input passes on its way to a page, or the answer on its way back.
	inputHops = 3
	// focusEventWait covers Gecko's batching of events, for a Tab that does move the focus.
	focusEventWait = 150 * time.Millisecond
	// busyMemory is how long input is suspected of waiting in the queue of a busy page.
	busyMemory = 5 * time.Second
)

// passesThrough reports whether a key is judged alike wherever the focus is.
func passesThrough(key action.Keystroke) bool {
	return key.Modifiers&^action.Shift == 0 && editingKeys[key.Name]
}

// needsTrueFocus reports whether a query must wait for earlier input. Input is
// handled in order, so a later query that does wait covers those that did not.
func (*browser) needsTrueFocus(in *inspection) bool {
	after := in.query.After
	typing := after != nil && after.Kind == action.Type && (in.query.Key == "" || in.key.Printable())
	return after != nil && !typing && !passesThrough(in.key)
}

// settle follows input past the ping, into the page's own process. For
// Chromium, the page's own word follows in hit and focus.
func (b *browser) settle(in *inspection, after action.Earlier) {
	age := time.Since(in.sent)
	if in.query.At == nil && !b.needsTrueFocus(in) || age > busyMemory || age > in.stretch(longestWork) && (!b.gecko || in.query.At != nil) {
		return
	}
	threads := threadsOf(in.window.PID)
	limit := in.sent.Add(in.stretch(longestWork))
	refocuses := b.gecko && in.query.At == nil && after.Kind != action.Type && after.Kind != action.Scroll
	if !awaitThreads(in, threads, limit) && refocuses && in.bus.Activity(in.app).FocusMoved.Before(in.sent) {
		if !awaitThreads(in, threads, time.Now().Add(in.stretch(busyWait)-in.stretch(longestWork))) {
			in.fail(errPageBusy)
		}
		in.sent = time.Now()
	}
	if b.gecko && strings.HasSuffix(after.Key, "Tab") {
		in.awaitFocusEvent(in.stretch(focusEventWait))
	}
	quiet := pressQuiet
	if after.Kind == action.Type || after.Kind == action.Scroll || movesFocus(after) {
		quiet = 0
	}
	pause := quiet - time.Since(in.sent)
	if b.gecko && age < in.stretch(longestWork) {
		pause = max(pause, 2*frameQuiet) // it reports changes at its next frame
	}
	if pause > 0 && in.sleep(pause) {
		awaitThreads(in, threads, limit)
	}
	in.ping()
}

// threadsOf returns the stat files of the threads that carry input, in a process and its descendants.
func threadsOf(pid int) (threads []string) {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if child, err := strconv.Atoi(entry.Name()); err == nil {
			if _, fields := threadStat("/proc/" + entry.Name() + "/stat"); len(fields) > 1 {
				parent, _ := strconv.Atoi(fields[1])
				children[parent] = append(children[parent], child)
			}
		}
	}
	for family := []int{pid}; len(family) > 0; family = append(family[1:], children[family[0]]...) {
		folder := fmt.Sprintf("/proc/%d/task", family[0])
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name(), "stat")
			name, _ := threadStat(path)
			if entry.Name() == strconv.Itoa(family[0]) || name == "Compositor" || strings.HasPrefix(name, "Chrome_") || strings.HasPrefix(name, "IPC I/O") {
				threads = append(threads, path)
			}
		}
	}
	return threads
}

// threadStat returns a thread's name and the fields after it, of which the first two are its state and its parent.
func threadStat(path string) (name string, fields []string) {
	stat, _ := os.ReadFile(path) // it may have ended
	from, to := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	if from < 0 || to < from {
		return "", nil
	}
	return string(stat[from+1 : to]), strings.SplitN(strings.TrimSpace(string(stat[to+1:])), " ", 3)
}

// awaitThreads reports whether each thread has been seen idle, and so with an
// empty queue, once for every hop. They need not be idle together, which on a
// page that plays a video they never are.
func awaitThreads(in *inspection, threads []string, limit time.Time) bool {
	idle := func(path string) bool {
		_, fields := threadStat(path)
		return len(fields) == 0 || fields[0] != "R" && fields[0] != "D"
	}
	for range inputHops {
		for busy := slices.Clone(threads); ; {
			if busy = slices.DeleteFunc(busy, idle); len(busy) == 0 {
				break
			}
			if time.Now().After(limit) || !in.sleep(pollStep) {
				return false
			}
		}
	}
	return true
}
