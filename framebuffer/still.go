package framebuffer

import (
	"image"
	"slices"
)

// Still is a copy of the desktop's own pixels, which nothing changes later.
type Still struct {
	bounds  image.Rectangle
	version uint64
	// bands are rows of tiles, shared with earlier stills where nothing changed.
	bands [][]byte
}

// Still copies only what has changed since an earlier still of this screen, which may be nil. If nothing has, it returns that one.
func (s *Screen) Still(earlier *Still) *Still {
	s.mu.RLock()
	defer s.mu.RUnlock()
	bounds := s.frame.bounds
	still := &Still{bounds: bounds, version: s.version}
	fits := earlier != nil && earlier.bounds == bounds
	same, across := fits, tilesAcross(bounds.Dx())
	for row := range tilesAcross(bounds.Dy()) {
		if fits && !slices.ContainsFunc(s.tiles[row*across:][:across], func(tile screenTile) bool { return tile.version > earlier.version }) {
			still.bands = append(still.bands, earlier.bands[row])
			continue
		}
		band := s.frame.pix[s.frame.offset(0, row*tileSide):s.frame.offset(0, min((row+1)*tileSide, bounds.Dy()))]
		still.bands, same = append(still.bands, slices.Clone(band)), false
	}
	if same {
		return earlier
	}
	return still
}

// Image returns an opaque copy.
func (s *Still) Image() *image.RGBA {
	picture := image.NewRGBA(s.bounds)
	rest := picture.Pix
	for _, band := range s.bands {
		swapRedAndBlue(rest, band)
		rest = rest[len(band):]
	}
	return picture
}
