package ocr

import (
	"cmp"
	"image"
	"math"
	"slices"
)

const (
	// maxStep is the greatest change of colour between neighbours on one
	// surface. It follows a button's gradient but stops at the faintest border.
	maxStep = 4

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

func (s *surface) sidesInView() bool {
	return s.bounds.Min.X >= s.seen().Min.X && s.bounds.Max.X <= s.seen().Max.X
}

// roomy reports whether the surface could carry text. Thin strokes cannot.
func (s *surface) roomy() bool {
	return s.bounds.Dx() >= minSurfaceWidth && s.bounds.Dy() >= minSurfaceHeight &&
		(s.bounds.Dy() > maxTextHeight || 3*s.pixels >= area(s.bounds))
}

// flood takes the surface at seed. It returns nil if the pixel is taken, or
// the picture has had as many floods as can be numbered.
func (p *picture) flood(seed image.Point) *surface {
	if !seed.In(p.rect) || p.owner[p.index(seed.X, seed.Y)] != 0 || p.floods == math.MaxUint16 {
		return nil
	}
	p.floods++
	s := &surface{picture: p, id: p.floods}
	width := p.rect.Dx()
	near := func(from, to colour) bool { return to.contrast(from) <= maxStep && to.distance(from) <= maxStep+2 }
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
			span := row[left:right]
			next, nextOwners := p.pix[y*width+left:][:len(span)], p.owner[y*width+left:][:len(span)]
			for x := 0; x < len(span); x++ {
				if nextOwners[x] != 0 || !near(span[x], next[x]) {
					continue
				}
				stack = append(stack, image.Pt(left+x, y))
				for c := next[x]; x+1 < len(next) && next[x+1] == c; { // that seed will take these too
					x++
				}
			}
		}
	}
	if !p.oneLine() {
		s.trim()
	}
	return s
}

// trim shrinks the bounds to where the surface is three pixels thick. A flood
// runs off along any hairline that has its colour, such as a neighbour's border.
func (s *surface) trim() {
	thick := func(line image.Rectangle) bool {
		for y := line.Min.Y; y < line.Max.Y; y++ {
			for x := line.Min.X; x < line.Max.X; x++ {
				if s.has(x, y) && s.has(x-1, y-1) && s.has(x+1, y-1) && s.has(x-1, y+1) && s.has(x+1, y+1) {
					return true
				}
			}
		}
		return false
	}
	b := s.bounds.Inset(1)
	for !b.Empty() && !thick(image.Rect(b.Min.X, b.Min.Y, b.Max.X, b.Min.Y+1)) {
		b.Min.Y++
	}
	for !b.Empty() && !thick(image.Rect(b.Min.X, b.Max.Y-1, b.Max.X, b.Max.Y)) {
		b.Max.Y--
	}
	for !b.Empty() && !thick(image.Rect(b.Min.X, b.Min.Y, b.Min.X+1, b.Max.Y)) {
		b.Min.X++
	}
	for !b.Empty() && !thick(image.Rect(b.Max.X-1, b.Min.Y, b.Max.X, b.Max.Y)) {
		b.Max.X--
	}
	if b.Empty() {
		s.bounds = image.Rectangle{}
	} else {
		s.bounds = b.Inset(-1)
	}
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

// surfaceNear floods the nearest roomy surface that lies round a point and has
// not been taken yet, or returns nil. A border belongs to neither of its sides.
func (p *picture) surfaceNear(at image.Point) *surface {
	for _, offset := range nearestFirst {
		// A letter's soft edge would start the flood from the wrong colour, and keep pixels from its ground.
		if seed := at.Add(offset); p.even(seed) {
			if s := p.flood(seed); s != nil && s.roomy() && at.In(s.bounds) {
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
