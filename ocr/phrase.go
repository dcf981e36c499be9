package ocr

import (
	"image"
	"slices"
)

// glyph is the marks that share columns: a letter with its dot, letters that touch, or an icon.
type glyph struct {
	box   image.Rectangle
	marks []mark
}

// phrase is a row of glyphs with nothing wider than a space between them.
type phrase struct {
	glyphs []glyph
	box    image.Rectangle
	// body runs from the top of the tall letters to the baseline. Its height
	// is the unit in which distances from text are measured.
	body image.Rectangle
}

func (p phrase) size() int { return p.body.Dy() }

// layout is what a surface carries.
type layout struct {
	phrases []phrase
	objects []image.Rectangle // icons, check boxes and other controls
}

func (s *surface) layout() layout {
	var l layout
	var letters, specks []mark
	for _, m := range s.marks() {
		switch {
		case m.speck():
			specks = append(specks, m)
		case m.object():
			l.objects = append(l.objects, m.box)
		default:
			letters = append(letters, m)
		}
	}
	rows := chain(letters)
	slices.SortStableFunc(specks, func(a, b mark) int { return a.box.Min.Y - b.box.Min.Y })
	for _, row := range rows {
		for _, p := range splitAtGaps(glyphsOf(row.withSpecks(specks))) {
			l.add(p)
		}
	}
	l.phrases = slices.DeleteFunc(l.phrases, func(p phrase) bool {
		part := l.partOfIcon(p)
		if part {
			l.objects = append(l.objects, p.box)
		}
		return part
	})
	return l
}

// partOfIcon reports whether a short phrase is one piece of an icon, with another piece against it or just under it.
func (l *layout) partOfIcon(p phrase) bool {
	const maxIconSize = 32
	reach := image.Rect(p.box.Min.X, p.box.Min.Y-1, p.box.Max.X, p.box.Max.Y+5)
	return p.box.Dx() <= maxIconSize && slices.ContainsFunc(l.objects, func(object image.Rectangle) bool {
		whole := object.Union(p.box)
		return object.Overlaps(reach) && whole.Dx() <= maxIconSize && whole.Dy() <= maxIconSize
	})
}

// row is marks that follow each other closely at one height.
type row struct {
	marks []mark
	box   image.Rectangle
}

// chain strings marks, given from left to right, into rows.
func chain(marks []mark) []row {
	var done, open []row
	for _, m := range marks {
		best := -1
		for i := 0; i < len(open); i++ {
			r := open[i]
			if m.box.Min.X-r.box.Max.X > 2*r.box.Dy() {
				done, open = append(done, r), slices.Delete(open, i, i+1)
				i--
				continue
			}
			last := r.marks[len(r.marks)-1].box
			low, high := min(last.Dy(), m.box.Dy()), max(last.Dy(), m.box.Dy())
			if low == last.Dy() && r.box.Dy() <= 2*m.box.Dy() {
				last = r.box // the last mark may be a comma or a quote
			}
			if -2*gapY(last, m.box) >= low && high <= 4*low && (best < 0 || r.box.Max.X > open[best].box.Max.X) {
				best = i
			}
		}
		if best < 0 {
			best, open = len(open), append(open, row{})
		}
		open[best] = row{append(open[best].marks, m), open[best].box.Union(m.box)}
	}
	return append(done, open...)
}

// withSpecks adds the dots and dashes that belong to the row, from specks sorted from the top down.
func (r row) withSpecks(specks []mark) []mark {
	marks := r.marks
	reach := image.Rect(r.box.Min.X-r.box.Dy()/2, r.box.Min.Y-r.box.Dy()/4, r.box.Max.X+r.box.Dy(), r.box.Max.Y+1)
	first, _ := slices.BinarySearchFunc(specks, reach.Min.Y, func(m mark, y int) int { return m.box.Min.Y - y })
	for _, m := range specks[first:] {
		if m.box.Min.Y >= reach.Max.Y {
			break
		}
		if m.box.Overlaps(reach) && m.box.Dx() <= 3*r.box.Dy()/2 {
			marks = append(marks, m)
		}
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return a.box.Min.X - b.box.Min.X })
	return marks
}

func glyphsOf(marks []mark) []glyph {
	var glyphs []glyph
	for _, m := range marks {
		if n := len(glyphs); n > 0 && -2*gapX(glyphs[n-1].box, m.box) >= min(m.box.Dx(), glyphs[n-1].box.Dx()) {
			glyphs[n-1] = glyph{glyphs[n-1].box.Union(m.box), append(glyphs[n-1].marks, m)}
		} else {
			glyphs = append(glyphs, glyph{m.box, []mark{m}})
		}
	}
	return glyphs
}

// phraseOf measures glyphs. The baseline is taken from the higher feet, which leaves out descenders.
func phraseOf(glyphs []glyph) phrase {
	p := phrase{glyphs: glyphs}
	var bottoms []int
	for _, g := range glyphs {
		p.box = p.box.Union(g.box)
		if g.box.Dy() >= minTextHeight {
			bottoms = append(bottoms, g.box.Max.Y)
		}
	}
	p.body = p.box
	if len(bottoms) == 0 {
		return p
	}
	slices.Sort(bottoms)
	baseline := bottoms[(len(bottoms)-1)/3]
	if len(bottoms) > 4 {
		baseline = bottoms[len(bottoms)/3]
	}
	top := baseline - minTextHeight
	for _, g := range glyphs {
		if abs(g.box.Max.Y-baseline) <= 1 || g.box.Dx() > 3*g.box.Dy()/2 {
			top = min(top, g.box.Min.Y)
		}
	}
	p.body.Min.Y, p.body.Max.Y = top, baseline
	return p
}

// splitAtGaps cuts a row wherever a gap is wider than a space.
func splitAtGaps(glyphs []glyph) []phrase {
	size := phraseOf(glyphs).size()
	pitch := fixedPitch(glyphs)
	var phrases []phrase
	start := 0
	for i := 1; i <= len(glyphs); i++ {
		if i < len(glyphs) {
			before, after := glyphs[i-1].box, glyphs[i].box
			if 10*gapX(before, after) <= 8*size || float64(gapX(before, after)) <= 1.6*pitch ||
				float64(offCentreX(before, after)) <= 2.3*pitch {
				continue
			}
		}
		phrases, start = append(phrases, phraseOf(glyphs[start:i])), i
	}
	return phrases
}

// fixedPitch returns the advance of a row set in a fixed-width font, whose spaces are wide, or else 0.
func fixedPitch(glyphs []glyph) float64 {
	size := phraseOf(glyphs).size()
	var steps []int // in half pixels, from letter to letter within a word
	for i := 1; i < len(glyphs); i++ {
		a, b := glyphs[i-1].box, glyphs[i].box
		if step := b.Min.X + b.Max.X - a.Min.X - a.Max.X; max(a.Dx(), b.Dx()) <= size && 2*gapX(a, b) <= size {
			steps = append(steps, step)
		}
	}
	if len(steps) < 2 {
		return 0
	}
	slices.Sort(steps)
	usual := steps[len(steps)/2]
	if 4*steps[len(steps)/8] < 3*usual || usual > 2*size {
		return 0
	}
	return float64(usual) / 2
}

// words cuts a phrase at its spaces.
func (p phrase) words() []phrase {
	var words []phrase
	start := 0
	for i := 1; i <= len(p.glyphs); i++ {
		if i == len(p.glyphs) || gapX(p.glyphs[i-1].box, p.glyphs[i].box) >= max(3, (p.size()+2)/3) {
			words, start = append(words, phraseOf(p.glyphs[start:i])), i
		}
	}
	return words
}

// add files a phrase, after taking icons and stray dots off both of its ends.
func (l *layout) add(p phrase) {
	for {
		words := p.words()
		if len(words) < 2 {
			break
		}
		first, last := words[0], words[len(words)-1]
		afterFirst, beforeLast := phraseOf(p.glyphs[len(first.glyphs):]), phraseOf(p.glyphs[:len(p.glyphs)-len(last.glyphs)])
		if first.ornaments(afterFirst) {
			l.addObject(first)
			p = afterFirst
		} else if last.ornaments(beforeLast) {
			l.addObject(last)
			p = beforeLast
		} else {
			break
		}
	}
	if p.textual() {
		l.phrases = append(l.phrases, p)
	} else {
		l.addObject(p)
	}
}

func (l *layout) addObject(p phrase) {
	if p.box.Dx() > 2 && p.box.Dy() > 2 { // the dashes of a focus ring are no object
		l.objects = append(l.objects, p.box)
	}
}

// ornaments reports whether a word at one end of some text is an icon, a check mark, an arrow or a stray dot.
func (p phrase) ornaments(text phrase) bool {
	width, height := p.box.Dx(), p.box.Dy()
	if !slices.ContainsFunc(p.glyphs, func(g glyph) bool {
		return slices.ContainsFunc(g.marks, func(m mark) bool { return !m.speck() })
	}) {
		return true
	}
	if len(p.glyphs) == 1 && 4*width >= 3*height && width <= 2*height+2 {
		// A letter stands on the baseline, and is no taller than its neighbours.
		onBaseline := abs(p.box.Max.Y-text.body.Max.Y) <= text.size()/16
		if 2*width <= 3*height || 3*height < 2*text.size() {
			return !onBaseline || 2*height > 3*text.size() && 4*height > 5*text.box.Dy()
		}
	}
	return 2*width <= 3*height && p.box.Min.Y < text.box.Min.Y && p.box.Max.Y > text.body.Max.Y && 2*height >= 3*text.size()-1
}

// textual reports whether the phrase is shaped like text rather than like one icon.
func (p phrase) textual() bool {
	width, height := p.box.Dx(), p.box.Dy()
	if height < minTextHeight+1 || height > maxTextHeight || width < 3 {
		return false
	}
	if len(p.glyphs) == 1 {
		digit := 5*width <= 4*height && len(p.glyphs[0].marks) == 1
		return digit || 10*width >= 13*height
	}
	return 10*width >= 11*height
}
