//go:build cgo

package ocr

import (
	"fmt"
	"image"
	"os"
	"runtime/debug"
	"testing"
)

func BenchmarkControl(b *testing.B) {
	c := newCanvas(white)
	for name, at := range map[string]image.Point{
		"button": centre(c.button(testButton, "Delete account", pale, black)),
		"link":   centre(c.write(400, 300, "Delete account", blue)),
	} {
		for _, cached := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/cached=%t", name, cached), func(b *testing.B) {
				for r := reader(b); b.Loop(); {
					if !cached {
						r.cache = cache{}
					}
					c.control(b, at, unbounded)
				}
			})
		}
	}
}

// BenchmarkLeak reports how much the process grows for each line read. Give it thousands: -benchtime 5000x.
func BenchmarkLeak(b *testing.B) {
	c, r := newCanvas(white), reader(b)
	c.button(testButton, "Delete account", pale, black)
	read := func() {
		r.cache = cache{}
		c.control(b, centre(testButton), testButton)
	}
	for range 500 {
		read()
	}
	before := residentBytes(b)
	for b.Loop() {
		read()
	}
	b.ReportMetric(float64(residentBytes(b)-before)/float64(b.N), "resident-B/op")
}

func residentBytes(b *testing.B) int {
	debug.FreeOSMemory()
	status, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		b.Fatal(err)
	}
	var size, resident int
	if _, err := fmt.Sscan(string(status), &size, &resident); err != nil {
		b.Fatal(err)
	}
	return resident * os.Getpagesize()
}
