package ocr

import (
	"image"
	"image/color"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/image/draw"
)

const (
	// A line is scaled until its tall letters are lineSize pixels high, and given a margin.
	lineSize   = 24
	lineMargin = 10

	// Tesseract finds a letter or two in most icons, but is seldom sure of
	// them. So the shorter a reading is, the more confidence it needs.
	shortText       = 3
	digitConfidence = 85
	shortConfidence = 70
	longConfidence  = 40

	// Characters as large and square as a toolbar's icons read cleanly. A row of those icons does not.
	iconHeight      = 19
	largeConfidence = 80
)

// render draws the phrase's own marks, and nothing near them, black on white.
// It also returns the part of the screen that lies inside the margin.
func (p *picture) render(text phrase) (*image.Gray, image.Rectangle) {
	box := text.box.Inset(-2)
	ink := p.inkOf(text, box)
	size := max(text.size(), text.box.Dy()*2/3)
	scaled := image.Rectangle{Max: box.Size().Mul(lineSize).Div(size)}
	smooth := image.NewRGBA(scaled) // the scaler's fast path
	draw.CatmullRom.Scale(smooth, scaled, ink, box, draw.Src, nil)
	line := image.NewGray(image.Rectangle{Max: scaled.Inset(-lineMargin).Size()})
	for i := range line.Pix {
		line.Pix[i] = 255
	}
	for y := range scaled.Dy() {
		for x := range scaled.Dx() {
			line.Pix[line.PixOffset(x+lineMargin, y+lineMargin)] -= smooth.Pix[smooth.PixOffset(x, y)]
		}
	}
	return line, box
}

// inkOf maps how far each of a phrase's pixels is from its ground, from 0 to 255.
func (p *picture) inkOf(text phrase, box image.Rectangle) *image.Gray {
	lighter, strongest := 0, 1
	p.eachPixel(text, func(_ image.Point, c, ground colour) {
		difference := c.lightness() - ground.lightness()
		lighter += difference * abs(difference)
		strongest = max(strongest, c.contrast(ground))
	})
	ink := image.NewGray(box)
	p.eachPixel(text, func(at image.Point, c, ground colour) {
		difference := c.lightness() - ground.lightness()
		// A shadow is dark where the letters are light, or the reverse.
		if shadow := difference*lighter < 0 && 2*abs(difference) > c.contrast(ground); !shadow {
			ink.SetGray(at.X, at.Y, color.Gray{Y: uint8(255 * c.contrast(ground) / strongest)})
		}
	})
	return ink
}

func (p *picture) eachPixel(text phrase, visit func(at image.Point, c, ground colour)) {
	for _, g := range text.glyphs {
		for _, m := range g.marks {
			for _, r := range m.runs {
				for x := r.left; x < r.right; x++ {
					visit(image.Pt(x, r.y), p.at(x, r.y), m.ground)
				}
			}
		}
	}
}

// read returns the words of a phrase with their columns on the screen, or none if it is not legible text.
func (r *Reader) read(p *picture, text phrase) ([]word, error) {
	line, box := p.render(text)
	words, err := r.recognize(line)
	if err != nil || !legible(words, text) {
		return nil, err
	}
	words = slices.Clone(words)
	onScreen := func(x int) int { return box.Min.X + (x-lineMargin)*box.Dx()/(line.Rect.Dx()-2*lineMargin) }
	for i, w := range words {
		words[i].left, words[i].right = onScreen(w.left), onScreen(w.right)
	}
	return words, nil
}

func legible(words []word, text phrase) bool {
	var letters, digits, others int
	var confidence float64
	for _, w := range words {
		for _, c := range w.text {
			switch {
			case unicode.IsLetter(c):
				letters++
			case unicode.IsDigit(c):
				digits++
			default:
				others++
				continue
			}
			confidence += w.confidence
		}
	}
	count := letters + digits
	if count == 0 {
		return false
	}
	confidence /= float64(count)
	// Characters are narrower than they are tall. A row of icons is not.
	if text.box.Dx() > (count+others)*text.box.Dy()*5/4 {
		return false
	}
	switch {
	case count == 1:
		return digits == 1 && others == 0 && confidence >= digitConfidence
	case text.box.Dx() < text.box.Dy():
		return false
	case text.box.Dy() >= iconHeight && 10*text.box.Dx() > 7*(count+others)*text.box.Dy():
		return confidence >= largeConfidence
	case count <= shortText:
		return confidence >= shortConfidence
	}
	return confidence >= longConfidence
}

func join(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}
