package ocr

import (
	"image"
	"math"
	"slices"
	"strings"
)

const (
	// maxPhraseWidth, in letter heights, is about 70 characters. Of a longer line, the part round the point is read.
	maxPhraseWidth = 50

	// minHueCosine is that of the widest angle between two inks of one hue. A link's differs more from its text's.
	minHueCosine = 0.975
)

// nearestPhrase finds the text that the point is on or beside, on a surface
// that several controls share. It finds none if another is about as near.
func (p place) nearestPhrase() (phrase, bool) {
	point := pixelAt(p.point)
	distance := func(box image.Rectangle) int { return max(gapX(box, point)+1, 0) + max(gapY(box, point)+1, 0) }
	var best phrase
	var bestBox image.Rectangle
	nearest, second := math.MaxInt, math.MaxInt
	for _, text := range p.phrases {
		box := p.withIcon(text)
		d := distance(box)
		if d < nearest && p.point.In(grow(box, 2*text.size(), 5*text.size()/4)) {
			best, bestBox, nearest, d = text, box, d, nearest
		}
		second = min(second, d)
	}
	if best.glyphs == nil {
		return phrase{}, false
	}
	for _, object := range p.objects {
		if !object.In(bestBox) && !bestBox.In(object) {
			second = min(second, distance(object))
		}
	}
	alone := nearest == 0 && second > 0 || second > nearest+nearest/4+1
	return best, alone && !p.fenced(bestBox)
}

// withIcon extends a phrase's body over the check box or icon that leads it.
func (p place) withIcon(text phrase) image.Rectangle {
	size := text.size()
	for _, object := range p.objects {
		if object.Max.X <= text.box.Min.X && gapX(object, text.box) <= 3*size/2 &&
			offCentreY(object, text.body) <= size/2 && max(object.Dx(), object.Dy()) <= 5*size/2 {
			return text.body.Union(object)
		}
	}
	return text.body
}

// fenced reports whether a line or an edge runs between the point and a box.
func (p place) fenced(box image.Rectangle) bool {
	box = box.Inset(-1)
	x, y := min(max(p.point.X, box.Min.X), box.Max.X-1), min(max(p.point.Y, box.Min.Y), box.Max.Y-1)
	for column := min(x, p.point.X); column < max(x, p.point.X); column++ {
		if p.foreign(image.Rect(column, box.Min.Y, column+1, box.Max.Y)) {
			return true
		}
	}
	for row := min(y, p.point.Y); row < max(y, p.point.Y); row++ {
		if p.foreign(image.Rect(box.Min.X-2, row, box.Max.X+2, row+1)) {
			return true
		}
	}
	return false
}

// foreign reports whether no pixel of a box is on the surface.
func (s *surface) foreign(box image.Rectangle) bool {
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if s.has(x, y) {
				return false
			}
		}
	}
	return true
}

// phraseUnderPoint reads the words round the point that share its ink, as far as a separator or a sentence's end.
func (p place) phraseUnderPoint(text phrase) (Control, error) {
	text = p.sameInk(text)
	words, err := p.readLabel(text)
	bounds := p.withIcon(text).Union(text.box)
	for i := 0; i < len(words)-1; i++ {
		w, next := words[i], words[i+1]
		separator := len([]rune(w.text)) == 1 && strings.ContainsAny(w.text, "|·•»>")
		sentenceEnd := len(w.text) > 4 && strings.ContainsAny(w.text[len(w.text)-1:], ".?!") && next.text != strings.ToLower(next.text)
		if !separator && !sentenceEnd {
			continue
		}
		end, cut := i+1, (w.right+next.left)/2
		if separator {
			end, cut = i, (w.left+w.right)/2
		}
		if p.point.X < cut {
			words, bounds.Max.X = words[:end], cut
			break
		}
		words, bounds.Min.X, i = words[i+1:], cut, -1
	}
	label := join(words)
	if strings.Contains(label, "+") && chord.MatchString(label) && !strings.Contains(label, " ") {
		label = "" // the shortcut of a row whose label was not found
	}
	return Control{Label: label, Bounds: bounds.Union(pixelAt(p.point))}, err
}

// sameInk narrows a phrase to the words round the point that have one hue.
func (p place) sameInk(text phrase) phrase {
	words := text.words()
	point := pixelAt(p.point)
	centre := 0
	for i, w := range words {
		if gapX(w.box, point) < gapX(words[centre].box, point) {
			centre = i
		}
	}
	hue, half := p.hue(words[centre]), maxPhraseWidth*text.size()/2
	belongs := func(w phrase) bool {
		return sameHue(hue, p.hue(w)) && (text.box.Dx() <= 2*half || gapX(w.box, point) <= half)
	}
	first, last := centre, centre
	for first > 0 && belongs(words[first-1]) {
		first--
	}
	for last < len(words)-1 && belongs(words[last+1]) {
		last++
	}
	var glyphs []glyph
	for _, w := range words[first : last+1] {
		glyphs = slices.Concat(glyphs, w.glyphs)
	}
	return phraseOf(glyphs)
}

func sameHue(a, b [3]float64) bool { return a[0]*b[0]+a[1]*b[1]+a[2]*b[2] >= minHueCosine }

// hue is the direction in which a word's ink departs from its ground, as a unit vector.
func (p *picture) hue(text phrase) [3]float64 {
	var sum [3]float64
	p.eachPixel(text, func(_ image.Point, c, ground colour) {
		for i, value := range c.channels() {
			sum[i] += float64(value - ground.channels()[i])
		}
	})
	length := max(math.Sqrt(sum[0]*sum[0]+sum[1]*sum[1]+sum[2]*sum[2]), 1)
	return [3]float64{sum[0] / length, sum[1] / length, sum[2] / length}
}
