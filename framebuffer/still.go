package framebuffer

import (
	"image"
	"slices"
	"weak"
)

// Still is the desktop's own pixels at one moment. It shares the screen's memory, and takes its own only for what changes later.
type Still struct {
	screen *Screen
	bounds image.Rectangle
	bands  []*band
}

// band is a row of tiles. The screen's lock guards it.
type band struct{ pix []byte }

// loans is what stills share with the screen. A still that is dropped costs nothing further.
type loans struct {
	bands  []weak.Pointer[band]
	latest weak.Pointer[Still]
}

// Still returns the same value for as long as that is kept and the screen does not change.
func (s *Screen) Still() *Still {
	s.mu.Lock()
	defer s.mu.Unlock()
	if still := s.lent.latest.Value(); still != nil {
		return still
	}
	still := &Still{screen: s, bounds: s.frame.bounds}
	for row, lent := range s.lent.bands {
		shared := lent.Value()
		if shared == nil {
			shared = &band{s.frame.pix[s.frame.offset(0, row*tileSide):s.frame.offset(0, min((row+1)*tileSide, still.bounds.Dy()))]}
			s.lent.bands[row] = weak.Make(shared)
		}
		still.bands = append(still.bands, shared)
	}
	s.lent.latest = weak.Make(still)
	return still
}

// recall gives the stills a copy of a band that is about to be drawn in.
func (l *loans) recall(row int) {
	if shared := l.bands[row].Value(); shared != nil {
		shared.pix = slices.Clone(shared.pix)
	}
	l.bands[row], l.latest = weak.Pointer[band]{}, weak.Pointer[Still]{}
}

// Image returns an opaque copy.
func (s *Still) Image() *image.RGBA { return s.copyTo(make([]byte, byteCount(s.bounds))) }

// Lend passes use an opaque copy that it may change but not keep, since the memory is used again.
func (s *Still) Lend(use func(*image.RGBA)) {
	memory := takeBuffer(byteCount(s.bounds))
	defer memory.recycle()
	use(s.copyTo(memory.bytes))
}

func (s *Still) copyTo(pix []byte) *image.RGBA {
	rest := pix
	for _, band := range s.bands {
		s.screen.mu.RLock()
		swapRedAndBlue(rest, band.pix)
		rest = rest[len(band.pix):]
		s.screen.mu.RUnlock()
	}
	return &image.RGBA{Pix: pix, Stride: s.bounds.Dx() * BytesPerPixel, Rect: s.bounds}
}
