// Package bench is what the benchmarks share.
package bench

import (
	"image"
	"io"
	"net"
	"os"
	"slices"
	"time"

	"github.com/jezek/xgb"

	"github.com/rfbgate/rfbgate/framebuffer"
	"github.com/rfbgate/rfbgate/rfb"
	"github.com/rfbgate/rfbgate/testenv"
)

// xgb tells of each display that needs no authority.
func init() { xgb.Logger.SetOutput(io.Discard) }

// abandon unwinds a script that cannot go on.
type abandon struct{ error }

// Check ends the script that Try runs, unless err is nil.
func Check(err error) {
	if err != nil {
		panic(abandon{err})
	}
}

// Must is Check for a call that has a result.
func Must[Value any](value Value, err error) Value {
	Check(err)
	return value
}

// Try runs a script, and returns the error that ended it.
func Try(script func()) (err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case abandon:
			err = fault.error
		default:
			panic(fault)
		}
	}()
	script()
	return nil
}

// WithPrograms builds the two commands for the length of a script.
func WithPrograms(script func(testenv.Programs)) error {
	return Try(func() {
		dir := Must(os.MkdirTemp("", "rfbgate-programs-"))
		defer os.RemoveAll(dir)
		script(Must(testenv.Build(dir)))
	})
}

// Percentile returns the value that the given share of the others do not exceed, or 0 if there are none.
func Percentile(values []float64, percent int) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[max(len(values)*percent-1, 0)/100]
}

// Milliseconds keeps the fraction.
func Milliseconds(duration time.Duration) float64 { return duration.Seconds() * 1000 }

// Watch follows a VNC server's screen until the server ends.
func Watch(address string) *framebuffer.Screen {
	screen := framebuffer.NewScreen()
	watcher := Must(rfb.Connect(Must(net.Dial("tcp", address)), rfb.ClientConfig{}, screen))
	go func() { _ = watcher.Run() }()
	return screen
}

// AwaitStill waits as an agent does before it looks: until the screen has been still for a moment, or has had its time.
func AwaitStill(screen *framebuffer.Screen) {
	const stillTime, longestLook = 250 * time.Millisecond, 1500 * time.Millisecond
	for start := time.Now(); time.Since(start) < longestLook; time.Sleep(10 * time.Millisecond) {
		if min(time.Since(start), time.Since(screen.ChangedAt(image.Rectangle{Max: screen.Size()}))) > stillTime {
			return
		}
	}
}
