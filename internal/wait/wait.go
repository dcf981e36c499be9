// Package wait waits for conditions that nothing signals.
package wait

import (
	"context"
	"fmt"
	"time"
)

const pollInterval = 10 * time.Millisecond

// Until calls check until it returns nil. If ctx ends first, the error wraps
// check's last one.
func Until(ctx context.Context, check func() error) error {
	for {
		err := check()
		if err == nil {
			return nil
		}
		if !Sleep(ctx, pollInterval) {
			return fmt.Errorf("gave up waiting: %w", err)
		}
	}
}

// Sleep reports whether the whole duration passed before ctx ended.
func Sleep(ctx context.Context, duration time.Duration) bool {
	timer := time.NewTimer(duration)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}

// Backoff spaces out retries. The zero Backoff is ready for use.
type Backoff struct{ delay time.Duration }

const (
	firstDelay   = 50 * time.Millisecond
	longestDelay = 2 * time.Second
)

// Sleep waits twice as long as the last time, up to two seconds. It reports
// whether ctx is still live.
func (b *Backoff) Sleep(ctx context.Context) bool {
	b.delay = min(max(2*b.delay, firstDelay), longestDelay)
	return Sleep(ctx, b.delay)
}

// Reset makes the next Sleep short again.
func (b *Backoff) Reset() { b.delay = 0 }

// Test is the part of testing.TB that For needs.
type Test interface {
	Context() context.Context
	Helper()
	Fatal(args ...any)
}

// testPatience is far above any real wait, so that a loaded machine fails no test.
const testPatience = 30 * time.Second

// For fails the test unless check comes to return nil.
func For(t Test, check func() error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testPatience)
	defer cancel()
	if err := Until(ctx, check); err != nil {
		t.Fatal(err)
	}
}
