// Package throttle slows down whoever keeps giving a wrong password or token.
package throttle

import (
	"fmt"
	"maps"
	"net/netip"
	"sync"
	"time"
)

const (
	// freeFailures leaves room for typing mistakes.
	freeFailures = 5
	firstLock    = time.Second
	longestLock  = time.Minute
	// memory is how long after its last failure a source starts afresh.
	memory = 15 * time.Minute
	// maxSources bounds the table. Any more share one entry.
	maxSources = 10_000
)

// Throttle counts failures by source address. The zero value is ready for use.
type Throttle struct {
	mutex   sync.Mutex
	sources map[netip.Prefix]standing
	total   uint64
}

type standing struct {
	failures int
	last     time.Time
}

func (s standing) lockedUntil() time.Time {
	if s.failures < freeFailures {
		return time.Time{}
	}
	return s.last.Add(min(firstLock<<min(s.failures-freeFailures, 16), longestLock))
}

// sourceOf takes an IPv6 network for one source, since each host has a whole one.
func sourceOf(address string) netip.Prefix {
	parsed, _ := netip.ParseAddrPort(address) // all that have no IP address are one source
	ip := parsed.Addr().Unmap()
	source, _ := ip.Prefix(min(ip.BitLen(), 64))
	return source
}

// Attempt notes a login from HOST:PORT, and fails while that source is locked out, whether or not it was correct.
func (t *Throttle) Attempt(address string, correct bool, now time.Time) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	source := sourceOf(address)
	if _, known := t.sources[source]; !known && len(t.sources) >= maxSources {
		maps.DeleteFunc(t.sources, func(_ netip.Prefix, old standing) bool { return now.Sub(old.last) > memory })
		if len(t.sources) >= maxSources {
			source = netip.Prefix{}
		}
	}
	before := t.sources[source]
	if !correct {
		t.total++
	}
	if wait := before.lockedUntil().Sub(now); wait > 0 {
		return fmt.Errorf("too many failed logins; try again in %v", wait.Truncate(time.Second)+time.Second)
	}
	// A success clears nothing, or a guesser could hide behind an honest agent at its address.
	if correct {
		return nil
	}
	if now.Sub(before.last) > memory {
		before = standing{}
	}
	if t.sources == nil {
		t.sources = map[netip.Prefix]standing{}
	}
	t.sources[source] = standing{before.failures + 1, now}
	return nil
}

// Failures counts all wrong passwords and tokens so far.
func (t *Throttle) Failures() uint64 {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.total
}
