package framebuffer

import (
	"image"
	"math/bits"
	"sync"
	"time"
)

// A tile remembers in which of the latest slots of time it changed, the
// newest in bit 0. An area is restless when it changed early, midway and late
// in the last second, and in more slots than a blinking caret would.
const (
	slotLength    = 100 * time.Millisecond
	lateSlots     = 0b000_0000_1111
	midwaySlots   = 0b000_0111_0000
	earlySlots    = 0b111_1000_0000
	restlessSlots = 4
)

// Screen is the shadow of one desktop. A Painter writes it, and it outlives
// the connections that do so. It is safe for concurrent use.
type Screen struct {
	born time.Time

	mu    sync.RWMutex
	frame *Frame
	tiles []screenTile
	lent  loans
	// version counts the edits, whether of pixels or of the banner.
	version    uint64
	bannerText string
	blank      bool
	overlay    *Frame // never changed once drawn, so views share it
	views      map[*View]struct{}
}

type screenTile struct {
	version   uint64        // of the last edit that viewers must be sent
	changedAt time.Duration // since the screen was born
	history   uint16        // as of changedAt
}

func (t *screenTile) historyAt(now time.Duration) uint16 {
	return t.history << (now/slotLength - t.changedAt/slotLength)
}

func (t *screenTile) change(version uint64, now time.Duration) {
	*t = screenTile{version: version, changedAt: now, history: t.historyAt(now) | 1}
}

// NewScreen returns a screen of no size.
func NewScreen() *Screen {
	return &Screen{born: time.Now(), frame: &Frame{}, views: map[*View]struct{}{}}
}

// Size returns the width and height.
func (s *Screen) Size() image.Point {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.frame.Size()
}

// Crop is Frame.Crop of the desktop's own pixels, which never hold the banner.
func (s *Screen) Crop(area image.Rectangle) *image.RGBA {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.frame.Crop(area)
}

// ChangedAt returns when a pixel last changed in the 16-pixel tiles that area
// touches. It is the zero time for an area that is off the screen.
func (s *Screen) ChangedAt(area image.Rectangle) time.Time {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if !area.Overlaps(s.frame.bounds) {
		return time.Time{}
	}
	var latest time.Duration
	for index := range tilesOf(s.frame.bounds, area) {
		latest = max(latest, s.tiles[index].changedAt)
	}
	return s.born.Add(latest)
}

// ChangedSince returns the rectangle round all the tiles whose pixels have changed after a time.
func (s *Screen) ChangedSince(since time.Time) (changed image.Rectangle) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for index, part := range tilesOf(s.frame.bounds, s.frame.bounds) {
		if s.tiles[index].changedAt > since.Sub(s.born) {
			changed = changed.Union(part)
		}
	}
	return changed
}

// Restless reports whether something in area has kept changing for the last
// second and still does, as a video or a spinner would.
func (s *Screen) Restless(area image.Rectangle) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	now := time.Since(s.born)
	var history uint16
	for index := range tilesOf(s.frame.bounds, area) {
		history |= s.tiles[index].historyAt(now)
	}
	return history&earlySlots != 0 && history&midwaySlots != 0 && history&lateSlots != 0 &&
		bits.OnesCount16(history&(earlySlots|midwaySlots|lateSlots)) >= restlessSlots
}

func (s *Screen) wakeViews() {
	for view := range s.views {
		select {
		case view.changed <- struct{}{}:
		default:
		}
	}
}
