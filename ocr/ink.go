package ocr

import (
	"image"
	"slices"
)

const (
	// Text is read from minTextHeight, the small letters of a 9 px font, to
	// maxTextHeight, a large heading.
	minTextHeight = 5
	maxTextHeight = 64

	// minContrast is below that of the palest disabled text.
	minContrast = 20

	// maxMarks is several times the letters on a screen full of text. A surface with more is a texture.
	maxMarks = 50_000
)

// run is a stretch of pixels in one row.
type run struct{ y, left, right int }

// mark is a connected patch that a surface encloses: a letter, some letters
// that touch, an icon, or another control.
type mark struct {
	box      image.Rectangle // round its strong pixels
	runs     []run           // all of its pixels
	ground   colour          // the surface beside it
	contrast int             // of its strongest pixel
}

// marks returns the surface's marks from left to right.
func (s *surface) marks() []mark {
	var marks []mark
	for _, runs := range s.patches() {
		var box image.Rectangle
		for _, r := range runs {
			box = box.Union(image.Rect(r.left, r.y, r.right, r.y+1))
		}
		if !box.In(s.bounds.Inset(1)) {
			continue // not enclosed: this is what lies round the surface
		}
		m := mark{box: box, runs: runs, ground: s.at(runs[0].left-1, runs[0].y)}
		if box.Dy() > maxTextHeight || s.tighten(&m) {
			marks = append(marks, m)
		}
	}
	if len(marks) > maxMarks {
		return nil
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return a.box.Min.X - b.box.Min.X })
	return marks
}

// patches groups the pixels in the surface's bounds that are not its own, joining diagonal neighbours.
func (s *surface) patches() [][]run {
	var runs []run
	var parent []int
	root := func(i int) int {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	above := 0
	for y := s.bounds.Min.Y; y < s.bounds.Max.Y; y++ {
		owners, rowStart := s.owner[s.index(s.bounds.Min.X, y):][:s.bounds.Dx()], len(runs)
		for x := 0; x < len(owners); x++ {
			if owners[x] == s.id {
				continue
			}
			r := run{y: y, left: s.bounds.Min.X + x}
			for x < len(owners) && owners[x] != s.id {
				x++
			}
			r.right = s.bounds.Min.X + x
			this := len(runs)
			runs, parent = append(runs, r), append(parent, this)
			for above < rowStart && runs[above].right < r.left {
				above++
			}
			for i := above; i < rowStart && runs[i].left <= r.right; i++ {
				a, b := root(i), root(this)
				parent[max(a, b)] = min(a, b)
			}
		}
		above = rowStart
	}
	var patches [][]run
	place := make([]int, len(runs))
	for i, r := range runs {
		if root(i) == i {
			place[i] = len(patches)
			patches = append(patches, nil)
		}
		patches[place[root(i)]] = append(patches[place[root(i)]], r)
	}
	return patches
}

// tighten measures a mark's contrast and trims its soft edge from its box. It
// reports false for a faint speck.
func (p *picture) tighten(m *mark) bool {
	for _, r := range m.runs {
		for _, c := range p.pix[p.index(r.left, r.y):][:r.right-r.left] {
			m.contrast = max(m.contrast, c.contrast(m.ground))
		}
	}
	if m.contrast < minContrast || m.framed() {
		return m.box.Dy() >= minSurfaceHeight || m.contrast >= minContrast
	}
	var box image.Rectangle
	for _, r := range m.runs {
		for x := r.left; x < r.right; x++ {
			if 3*p.at(x, r.y).contrast(m.ground) >= m.contrast {
				box = box.Union(pixelAt(image.Pt(x, r.y)))
			}
		}
	}
	m.box = box
	return true
}

// framed reports whether the mark fills its box, as another control does.
func (m mark) framed() bool {
	if m.box.Dy() < minSurfaceHeight || m.box.Dx() < minSurfaceHeight {
		return false
	}
	pixels := 0
	for _, r := range m.runs {
		pixels += r.right - r.left
	}
	// Rounded ends may take the corners of a square as tall as the mark.
	corners := m.box.Dy() * m.box.Dy() / 4
	if m.box.Dx() < 3*m.box.Dy()/2 {
		corners = area(m.box) / 16
	}
	return pixels >= area(m.box)-corners && len(m.runs) <= m.box.Dy()+2
}

// speck reports whether the mark is too low to be a letter: a dot, a dash or an underline.
func (m mark) speck() bool { return m.box.Dy() < minTextHeight }

// object reports whether the mark cannot be text.
func (m mark) object() bool {
	button := m.box.Dy() >= 18 && m.box.Dx() >= 3*m.box.Dy()/2
	square := m.box.Dx() == m.box.Dy()
	return m.box.Dy() > maxTextHeight || m.contrast < minContrast || (button || square) && m.framed()
}
