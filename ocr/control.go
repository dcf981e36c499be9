package ocr

import (
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"
)

const (
	// The search reaches across the widest menu, and over the largest button.
	reachX = 600
	reachY = 200

	// Background is blank if it is clear for blankClearance all round the
	// point, and is larger than anything that is drawn as a button.
	blankClearance = 20
	blankWidth     = 360
	blankHeight    = 200
	// A wallpaper's gradient may change by blankStep from pixel to pixel, and by
	// blankDrift within the clearance. The faintest icon has sharper edges.
	blankStep  = 1
	blankDrift = 8

	// maxLabelLines is the most lines on one button. More make a menu or a paragraph.
	maxLabelLines = 3
)

// Control is what the pixels show at a point. With neither Label nor Blank,
// something is there that cannot be named.
type Control struct {
	// Label is the control's text, or the phrase under the point in running
	// text. It is empty when there is no legible text.
	Label string
	// Bounds is the control's box, or its text's if it is drawn without one.
	// It is empty when no control was found.
	Bounds image.Rectangle
	// Blank is set when the point is on a large even background, clear of any box or ink.
	Blank bool
}

// Control reads the control at a point. If within is not empty, nothing outside it is looked at.
func (r *Reader) Control(screen Screen, at image.Point, within image.Rectangle) (Control, error) {
	if err := r.checkOpen(); err != nil {
		return Control{}, err
	}
	if !at.In(image.Rectangle{Max: screen.Size()}) || !within.Empty() && !at.In(within) {
		return Control{}, fmt.Errorf("point %v is outside the screen %v or the box %v", at, screen.Size(), within)
	}
	p, err := takePicture(screen, grow(pixelAt(at), reachX, reachY), within)
	if err != nil {
		return Control{}, err
	}
	s := p.surfaceNear(at)
	if s == nil {
		return Control{}, nil
	}
	here := place{r, s, s.layout(), at}
	if len(here.phrases) == 0 && s.bounds.Dy() <= maxTextHeight && s.bounds.Dx() <= 2*maxTextHeight {
		// What looked like a small button may be the stroke of a large letter.
		if outer := p.surfaceNear(at); outer != nil {
			around := place{r, outer, outer.layout(), at}
			if text, found := around.nearestPhrase(); found && s.bounds.In(text.box.Inset(-1)) && len(text.glyphs) > 2 {
				here = around
			}
		}
	}
	control, err := here.control()
	control.Bounds = control.Bounds.Intersect(p.limit)
	return control, err
}

// place is a point on a surface.
type place struct {
	reader *Reader
	*surface
	layout
	point image.Point
}

// control tries the three ways in which text belongs to a point: it is the
// only text in the box round it, it heads the point's row of a menu, or it is close by.
func (p place) control() (Control, error) {
	if lines := p.caption(); len(lines) > 0 {
		return p.label(p.bounds, lines...)
	}
	if row, found := p.menuRow(); found {
		if control, settled, err := p.readRow(row); settled || err != nil {
			return control, err
		}
	}
	if text, found := p.nearestPhrase(); found {
		return p.phraseUnderPoint(text)
	}
	switch {
	case p.blank():
		return Control{Blank: true}, nil
	case p.closed() && len(p.phrases) == 0 && len(p.objects) <= 1:
		return Control{Bounds: p.bounds}, nil
	}
	return Control{}, nil
}

func (p place) label(bounds image.Rectangle, lines ...phrase) (Control, error) {
	var texts []string
	for _, line := range lines {
		words, err := p.readLabel(line)
		if err != nil {
			return Control{}, err
		}
		if len(words) > 0 {
			texts = append(texts, join(words))
		}
	}
	return Control{Label: strings.Join(texts, " "), Bounds: bounds}, nil
}

// readLabel reads a phrase, less any icon or check mark before it that was shaped enough like a letter to get this far.
func (p place) readLabel(text phrase) ([]word, error) {
	words, err := p.reader.read(p.picture, text)
	if len(words) < 2 || words[0].right-words[0].left > 2*text.size() {
		return words, err
	}
	first := words[0]
	if first.confidence < longConfidence && words[1].confidence >= shortConfidence || symbol.MatchString(first.text) {
		words = words[1:]
	}
	return words, err
}

// symbol matches what cannot be a label's first word: a letter that is no word, or marks with at most one character.
var symbol = regexp.MustCompile(`^([^AIa\d$€£]|[Vv]{2}|[^\pL\d$€£]+\pL?|\pL[^\pL\d]+)$`)

// caption returns the surface's text, from the top down, if the surface is one control.
func (p place) caption() []phrase {
	if !p.closed() {
		return nil
	}
	lines := p.captionLines()
	if len(lines) == 0 {
		return nil
	}
	text, size := lines[0].box, lines[0].size()
	for i, line := range lines[1:] {
		above := lines[i]
		size = max(size, line.size())
		if gapY(above.body, line.body) < 0 || line.body.Max.Y-above.body.Max.Y > 2*size+1 || offCentreX(above.box, line.box) > 2 {
			return nil
		}
		text = text.Union(line.box)
	}
	content := text
	for _, object := range p.objects {
		if max(gapX(object, text), gapY(object, text)) <= 3*size/2 && object.Dx() <= 5*size {
			content = content.Union(object)
		} else if p.touches(object) || len(p.objects) > 2 {
			return nil // a bar that holds a title and some icons
		}
	}
	oneRow := p.bounds.Dy() <= text.Dy()+3*size && p.bounds.Dx() <= maxMenuWidth
	centred := offCentreX(content, p.bounds) <= size && offCentreY(content, p.bounds) <= size &&
		(p.bounds.Dx() < blankWidth || p.bounds.Dy() < 2*reachY)
	if !oneRow && !centred {
		return nil
	}
	// An icon after the text, such as a tab's cross, is a control of its own.
	for _, object := range p.objects {
		if object.Min.X >= text.Max.X && 3*object.Dy() > 2*size && p.point.In(object.Inset(-2)) && !centred && !p.arrow(object, size) {
			return nil
		}
	}
	return lines
}

// captionLines returns the surface's text if it is a few unbroken lines. A line
// in the middle of a box may have wider spaces than others: it is no menu bar.
func (p place) captionLines() []phrase {
	rows := readingOrder(slices.Clone(p.phrases))
	if len(rows) > maxLabelLines {
		return nil
	}
	var lines []phrase
	for _, row := range rows {
		line := row[0]
		for _, next := range row[1:] {
			if 3*gapX(line.box, next.box) > 4*max(line.size(), next.size()) {
				return nil
			}
			line = phraseOf(slices.Concat(line.glyphs, next.glyphs))
		}
		if len(row) > 1 && offCentreX(line.box, p.bounds) > 3 {
			return nil
		}
		lines = append(lines, line)
	}
	return lines
}

// touches reports whether the point is on an icon, or in the padding that a flat button would give it.
func (p place) touches(object image.Rectangle) bool {
	return p.point.In(object.Inset(-min(max(object.Dx(), object.Dy())/2, 8)))
}

func (p place) blank() bool {
	if p.bounds.Dx() < blankWidth || p.bounds.Dy() < blankHeight {
		return false
	}
	if p.hugeButton() {
		return false
	}
	if p.bounds.Dx() <= maxMenuWidth && slices.ContainsFunc(p.phrases, func(text phrase) bool { return p.rowOffset(text) <= 4*text.size() }) {
		return false // perhaps the empty end of a menu's row
	}
	clearing := pixelAt(p.point).Inset(-blankClearance).Intersect(p.limit)
	for y := clearing.Min.Y; y < clearing.Max.Y; y++ {
		for x := clearing.Min.X; x < clearing.Max.X; x++ {
			c := p.at(x, y)
			if !p.has(x, y) || c.distance(p.at(p.point.X, p.point.Y)) > blankDrift ||
				max(c.distance(p.at(x-1, y)), c.distance(p.at(x, y-1))) > blankStep {
				return false
			}
		}
	}
	return true
}

// hugeButton reports whether the surface has both sides in view and only a short text or an icon midway between them.
func (p place) hugeButton() bool {
	var content image.Rectangle
	for _, text := range p.phrases {
		content = content.Union(text.box)
	}
	for _, object := range p.objects {
		content = content.Union(object)
	}
	return p.sidesInView() && !content.Empty() && content.Dy() <= 2*maxTextHeight && offCentreX(content, p.bounds) <= blankClearance
}
