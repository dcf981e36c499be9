package framebuffer

import (
	"image"
	"sync"
)

// maxAreas bounds the rectangles of an update. Damage that is more scattered
// costs less as one rectangle around it all.
const maxAreas = 512

// View is one viewer's copy of what it has been sent, so that a slow viewer
// holds no lock on the screen. Its methods are safe for concurrent use.
type View struct {
	screen  *Screen
	changed chan struct{}
	// bare views show no banner and are never blank.
	bare bool

	mu     sync.Mutex // taken before the screen's
	closed bool
	memory *buffer // behind frame; nil until the first Update
	frame  Frame
	tiles  []viewTile
	areas  []image.Rectangle
}

type viewTile struct {
	version uint64   // of the screen's tile, when current was last reset
	current tileMask // pixels sent since then
	got     tileMask // pixels ever sent
}

// NewView returns a view that has been sent nothing. Close it after use.
func (s *Screen) NewView() *View { return s.newView(false) }

// NewBareView is NewView for an operator: it shows no banner, and is never blank.
func (s *Screen) NewBareView() *View { return s.newView(true) }

func (s *Screen) newView(bare bool) *View {
	view := &View{screen: s, changed: make(chan struct{}, 1), bare: bare}
	view.changed <- struct{}{}
	s.mu.Lock()
	defer s.mu.Unlock()
	view.frame.bounds = s.frame.bounds
	s.views[view] = struct{}{}
	return view
}

// Changed receives a value when Update may have something new to return.
func (v *View) Changed() <-chan struct{} { return v.changed }

// Update brings area up to date and returns the rectangles to send: all of
// area, or if incremental only what the viewer lacks, which may be nothing.
// After a resize it returns the whole screen. The frame shows the banner.
//
// Both results are valid only until the next Update or Close, since the memory
// is used again.
func (v *View) Update(area image.Rectangle, incremental bool) (*Frame, []image.Rectangle) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.closed {
		return &Frame{}, nil
	}
	screen := v.screen
	screen.mu.RLock()
	defer screen.mu.RUnlock()

	bounds := screen.frame.bounds
	resized := bounds != v.frame.bounds
	if area = area.Intersect(bounds); resized {
		area = bounds
	}
	if resized || v.memory == nil {
		v.allocate(bounds, area)
	}
	v.areas = v.areas[:0]
	// Behind a blank screen, where and when it changes would tell a secret's length.
	hidden := screen.blank && !v.bare && v.frame.overlay == screen.overlay
	switch {
	case incremental && !hidden:
		v.findDamage(area)
	case !incremental && !area.Empty():
		v.areas = append(v.areas, area)
	}
	for _, damaged := range v.areas {
		v.take(damaged)
	}
	if !v.bare {
		v.frame.overlay = screen.overlay
	}
	return &v.frame, v.areas
}

// allocate starts afresh, with the area filled about to be overwritten.
func (v *View) allocate(bounds, filled image.Rectangle) {
	v.memory.recycle()
	v.memory = takeBuffer(byteCount(bounds))
	if filled != bounds {
		clear(v.memory.bytes)
	}
	v.frame = Frame{bounds: bounds, pix: v.memory.bytes}
	v.memory.tiles = append(v.memory.tiles[:0], make([]viewTile, tileCount(bounds))...)
	v.tiles = v.memory.tiles
}

// findDamage lists what the viewer lacks of area, joining neighbouring tiles.
func (v *View) findDamage(area image.Rectangle) {
	var run, all image.Rectangle
	for index, part := range tilesOf(v.frame.bounds, area) {
		if tile := &v.tiles[index]; tile.version == v.screen.tiles[index].version && tile.current.covers(part) {
			continue
		}
		if run.Min.Y == part.Min.Y && run.Max.X == part.Min.X && !run.Empty() {
			run.Max.X = part.Max.X
			continue
		}
		v.addRun(run)
		all, run = all.Union(run), part
	}
	v.addRun(run)
	if len(v.areas) > maxAreas {
		v.areas = append(v.areas[:0], all.Union(run))
	}
}

func (v *View) addRun(run image.Rectangle) {
	if run.Empty() || len(v.areas) > maxAreas {
		return
	}
	for index := range v.areas {
		if above := &v.areas[index]; above.Max.Y == run.Min.Y && above.Min.X == run.Min.X && above.Max.X == run.Max.X {
			above.Max.Y = run.Max.Y
			return
		}
	}
	v.areas = append(v.areas, run)
}

func (v *View) take(area image.Rectangle) {
	v.frame.copyFrom(v.screen.frame, area)
	for index, part := range tilesOf(v.frame.bounds, area) {
		tile := &v.tiles[index]
		if version := v.screen.tiles[index].version; tile.version != version {
			tile.version, tile.current = version, tileMask{}
		}
		tile.current.add(part)
		tile.got.add(part)
	}
}

// Crop is Frame.Crop of what the viewer last got, without the banner. It is
// nil if the area is off the screen, if the viewer never got some of it, or
// if the view is closed.
func (v *View) Crop(area image.Rectangle) *image.RGBA {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.memory == nil || !area.Overlaps(v.frame.bounds) {
		return nil
	}
	for index, part := range tilesOf(v.frame.bounds, area) {
		if !v.tiles[index].got.covers(part) {
			return nil
		}
	}
	bare := Frame{bounds: v.frame.bounds, pix: v.frame.pix}
	return bare.Crop(area)
}

// Close hands the view's memory on to other views, perhaps of other desktops.
// Nothing may still be reading the frame that Update returned.
func (v *View) Close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.memory.recycle()
	v.closed, v.memory, v.frame, v.tiles = true, nil, Frame{}, nil
	v.screen.mu.Lock()
	defer v.screen.mu.Unlock()
	delete(v.screen.views, v)
}
