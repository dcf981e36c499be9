package helper

import (
	"slices"
	"sync/atomic"
	"time"
)

const (
	// usualRoundTrip is several times what an X server takes on real hardware. Under software emulation it takes over a millisecond.
	usualRoundTrip = 250 * time.Microsecond
	maxSlowness    = 8
	speedLife      = 10 * time.Second
)

// speed is how much longer than usual this machine needs.
type speed struct{ slowness, measuredAt atomic.Int64 }

// measureSpeed times a few round trips to the X server, unless it has lately.
func (h *Helper) measureSpeed() {
	if time.Since(time.Unix(0, h.speed.measuredAt.Load())).Abs() < speedLife {
		return
	}
	h.speed.measuredAt.Store(time.Now().UnixNano())
	trips := make([]time.Duration, 5)
	for index := range trips {
		began := time.Now()
		_, _, _ = h.display.Pointer() // only its time counts
		trips[index] = time.Since(began)
	}
	slices.Sort(trips)
	h.speed.slowness.Store(int64(min(1+trips[len(trips)/2]/usualRoundTrip, maxSlowness)))
}

// stretch lengthens a bound on a wait, on a slow machine.
func (in *inspection) stretch(usual time.Duration) time.Duration {
	return usual * time.Duration(max(1, in.helper.speed.slowness.Load()))
}
