package framebuffer

import (
	"bytes"
	"image"
	"time"
	"weak"
)

// maxEdits bounds a painter's list. A real update has a few hundred
// rectangles; a longer one is shown in parts.
const maxEdits = 4096

// Painter collects the parts of an update and shows them at once, so that the
// screen is neither torn nor locked while they arrive. An update that exceeds
// one screenful is shown in parts. A Painter serves one goroutine, and every
// area given to it must lie within the size last given to Resize.
type Painter struct {
	screen *Screen
	bounds image.Rectangle
	edits  []edit
	// staging is held only during an update, and its first used bytes are taken.
	staging *buffer
	used    int
}

type editKind int

const (
	editPaint editKind = iota
	editCopy
	editResize
)

type edit struct {
	kind   editKind
	area   image.Rectangle
	pixels []byte
	from   image.Point
}

// NewPainter returns a painter for the screen at its present size.
func (s *Screen) NewPainter() *Painter {
	return &Painter{screen: s, bounds: image.Rectangle{Max: s.Size()}}
}

// Resize changes the screen's size. Pixels that still fit are kept.
func (p *Painter) Resize(size image.Point) {
	p.bounds = image.Rectangle{Max: size}
	p.add(edit{kind: editResize, area: p.bounds})
}

// Paint returns room for the BGRX pixels of area, row after row. The caller
// fills all of it before its next call, or calls Discard.
func (p *Painter) Paint(area image.Rectangle) []byte {
	size := byteCount(area)
	if len(p.edits) >= maxEdits || p.staging != nil && p.used+size > len(p.staging.bytes) {
		p.Commit()
	}
	if p.staging == nil {
		p.staging = takeBuffer(byteCount(p.bounds))
	}
	pixels := p.staging.bytes[p.used : p.used+size]
	p.used += size
	p.add(edit{kind: editPaint, area: area, pixels: pixels})
	return pixels
}

// Copy fills area with the pixels whose top left corner is at from.
func (p *Painter) Copy(area image.Rectangle, from image.Point) {
	p.add(edit{kind: editCopy, area: area, from: from})
}

func (p *Painter) add(e edit) {
	if len(p.edits) >= maxEdits {
		p.Commit()
	}
	p.edits = append(p.edits, e)
}

// Commit shows what has been collected.
func (p *Painter) Commit() {
	if len(p.edits) > 0 {
		p.screen.apply(p.edits)
	}
	p.Discard()
}

// Discard forgets what has been collected.
func (p *Painter) Discard() {
	clear(p.edits)
	p.staging.recycle()
	p.edits, p.staging, p.used = p.edits[:0], nil, 0
}

func (s *Screen) apply(edits []edit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.version++
	now, changed := time.Since(s.born), false
	for _, e := range edits {
		switch e.kind {
		case editPaint:
			source := Frame{bounds: e.area, pix: e.pixels}
			changed = s.draw(e.area, &source, e.area.Min, now) || changed
		case editCopy:
			changed = s.draw(e.area, s.frame, e.from, now) || changed
		case editResize:
			changed = s.resize(e.area, now) || changed
		}
	}
	if changed {
		s.wakeViews()
	}
}

// draw copies pixels to area and reports whether any of them differed.
func (s *Screen) draw(area image.Rectangle, source *Frame, from image.Point, now time.Duration) (changed bool) {
	for step := range area.Dy() {
		if from.Y < area.Min.Y { // upwards, in case the two overlap
			step = area.Dy() - 1 - step
		}
		y := area.Min.Y + step
		old, next := s.frame.row(area.Min.X, area.Max.X, y), source.row(from.X, from.X+area.Dx(), from.Y+step)
		if bytes.Equal(old, next) {
			continue
		}
		tiles := s.tiles[y/tileSide*tilesAcross(s.frame.bounds.Dx()):]
		for column := area.Min.X / tileSide; column < tilesAcross(area.Max.X); column++ {
			if tiles[column].version == s.version {
				continue
			}
			start := max(column*tileSide-area.Min.X, 0) * BytesPerPixel
			end := min(((column+1)*tileSide-area.Min.X)*BytesPerPixel, len(old))
			if !sameColours(old[start:end], next[start:end]) {
				tiles[column].change(s.version, now)
				changed = true
			}
		}
		s.lent.recall(y / tileSide)
		copy(old, next)
	}
	return changed
}

// sameColours ignores the unused byte, which servers fill as they please.
func sameColours(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	for i := 0; i < len(a); i += BytesPerPixel {
		if a[i] != b[i] || a[i+1] != b[i+1] || a[i+2] != b[i+2] {
			return false
		}
	}
	return true
}

func (s *Screen) resize(bounds image.Rectangle, now time.Duration) (changed bool) {
	if bounds == s.frame.bounds {
		return false
	}
	frame := newFrame(bounds)
	frame.copyFrom(s.frame, bounds.Intersect(s.frame.bounds))
	s.frame, s.tiles = frame, make([]screenTile, tileCount(bounds))
	s.lent = loans{bands: make([]weak.Pointer[band], tilesAcross(bounds.Dy()))}
	for index := range s.tiles {
		s.tiles[index].change(s.version, now)
	}
	s.drawOverlay()
	return true
}
