package ocr

import (
	"cmp"
	"image"
	"math"
	"slices"
)

const (
	// A flood crosses steps of colour up to maxStep, which follows a button's
	// gradient but stops at the faintest border, and strays from its first
	// colour by at most maxDrift, which stops it in a soft shadow.
	maxStep  = 4
	maxDrift = 48

	// Anything smaller than this is a check box or part of a letter.
	minSurfaceWidth  = 21
	minSurfaceHeight = 12

	// seedRadius is how far from a point on ink its ground may be: half an icon.
	seedRadius = 12
)

// surface is a connected stretch of even colour: a button's face, a menu, a page.
type surface struct {
	*picture
	id     uint16
	bounds image.Rectangle
	pixels int
}

func (s *surface) has(x, y int) bool {
	return image.Pt(x, y).In(s.bounds) && s.owner[s.index(x, y)] == s.id
}

// closed reports whether all of the surface is in view.
func (s *surface) closed() bool { return s.bounds.In(s.seen()) }

// roomy reports whether the surface could carry text. Thin strokes cannot.
func (s *surface) roomy() bool {
	return s.bounds.Dx() >= minSurfaceWidth && s.bounds.Dy() >= minSurfaceHeight &&
		(s.bounds.Dy() > maxTextHeight || 5*s.pixels >= 2*area(s.bounds))
}

// flood takes the surface at seed. It returns nil if the pixel is taken, or
// the picture has had as many floods as can be numbered.
func (p *picture) flood(seed image.Point) *surface {
	if !seed.In(p.rect) || p.owner[p.index(seed.X, seed.Y)] != 0 || p.floods == math.MaxUint16 {
		return nil
	}
	p.floods++
	s := &surface{picture: p, id: p.floods}
	first, width := p.at(seed.X, seed.Y), p.rect.Dx()
	near := func(from, to colour) bool { return to.distance(from) <= maxStep && to.distance(first) <= maxDrift }
	for stack := []image.Point{seed.Sub(p.rect.Min)}; len(stack) > 0; {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		row, owners := p.pix[at.Y*width:][:width], p.owner[at.Y*width:][:width]
		if owners[at.X] != 0 {
			continue
		}
		left, right := at.X, at.X+1
		for left > 0 && owners[left-1] == 0 && (row[left] == row[left-1] || near(row[left], row[left-1])) {
			left--
		}
		for right < width && owners[right] == 0 && (row[right-1] == row[right] || near(row[right-1], row[right])) {
			right++
		}
		for x := left; x < right; x++ {
			owners[x] = s.id
		}
		s.pixels += right - left
		s.bounds = s.bounds.Union(image.Rect(left, at.Y, right, at.Y+1).Add(p.rect.Min))
		for _, y := range [2]int{at.Y - 1, at.Y + 1} {
			if y < 0 || y >= p.rect.Dy() {
				continue
			}
			next, nextOwners := p.pix[y*width:][:width], p.owner[y*width:][:width]
			queued := false
			for x := left; x < right; x++ {
				joins := nextOwners[x] == 0 && (row[x] == next[x] || near(row[x], next[x]))
				if joins && (!queued || next[x] != next[x-1]) {
					stack = append(stack, image.Pt(x, y))
				}
				queued = joins
			}
		}
	}
	return s
}

// nearestFirst lists the offsets within seedRadius by distance.
var nearestFirst = func() []image.Point {
	var offsets []image.Point
	for y := -seedRadius; y <= seedRadius; y++ {
		for x := -seedRadius; x <= seedRadius; x++ {
			offsets = append(offsets, image.Pt(x, y))
		}
	}
	slices.SortStableFunc(offsets, func(a, b image.Point) int { return cmp.Compare(a.X*a.X+a.Y*a.Y, b.X*b.X+b.Y*b.Y) })
	return offsets
}()

// surfaceNear floods the roomy surface nearest to a point that has not been taken yet, or returns nil.
func (p *picture) surfaceNear(at image.Point) *surface {
	for _, offset := range nearestFirst {
		// A letter's soft edge would start the flood from the wrong colour, and keep pixels from its ground.
		if seed := at.Add(offset); p.even(seed) {
			if s := p.flood(seed); s != nil && s.roomy() {
				return s
			}
		}
	}
	return nil
}

// even reports whether a pixel is like its neighbours to the left and right.
func (p *picture) even(at image.Point) bool {
	if !grow(pixelAt(at), 1, 0).In(p.rect) {
		return false
	}
	i := p.index(at.X, at.Y)
	return p.pix[i].distance(p.pix[i-1]) <= maxStep/2 && p.pix[i].distance(p.pix[i+1]) <= maxStep/2
}
