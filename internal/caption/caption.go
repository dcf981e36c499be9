// Package caption draws a few lines of untrusted text for the bottom of a picture.
package caption

import (
	"image"
	"image/color"
	"image/draw"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

const (
	maxLines = 3
	// maxRunes is more than three lines can show. It bounds the layout work.
	maxRunes = 600
	// Text grows with the screen, because agents read scaled-down screenshots.
	minTextHeight      = 15
	maxTextHeight      = 40
	screenWidthInTexts = 90
	lineWidthInTexts   = 50
	ellipsis           = "…"
)

// The backgrounds, on each of which white is legible.
var (
	Red   = color.RGBA{R: 0x9b, G: 0x11, B: 0x1e, A: 0xff}
	Amber = color.RGBA{R: 0x8a, G: 0x52, A: 0xff}
	Green = color.RGBA{R: 0x14, G: 0x5f, B: 0x36, A: 0xff}
)

var typeface = sync.OnceValue(func() *opentype.Font { return must(opentype.Parse(gomedium.TTF)) })

// must is for calls that fail only if the embedded font is broken.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// legible cuts text down to a bounded run of visible words.
func legible(text string) string {
	var runes []rune
	for _, char := range text {
		if len(runes) == maxRunes {
			break
		}
		if !unicode.IsGraphic(char) {
			char = ' '
		}
		runes = append(runes, char)
	}
	return strings.Join(strings.Fields(string(runes)), " ")
}

// Draw returns the caption in its place on the screen, or nil if there is no
// text or no room. The text may be of any length.
func Draw(text string, screen image.Rectangle, background color.RGBA) *image.RGBA {
	if text = legible(text); text == "" {
		return nil
	}
	height := min(max(screen.Dx()/screenWidthInTexts, minTextHeight), maxTextHeight)
	face := must(opentype.NewFace(typeface(), &opentype.FaceOptions{Size: float64(height), DPI: 72, Hinting: font.HintingFull}))
	defer face.Close()
	padding, lineHeight := height/2, height*4/3

	lines := wrap(face, text, min(lineWidthInTexts*height, screen.Dx()-4*padding))
	box := image.Rect(0, 0, 0, len(lines)*lineHeight+2*padding)
	for _, line := range lines {
		box.Max.X = max(box.Max.X, textWidth(face, line)+2*padding)
	}
	box = box.Add(image.Pt((screen.Dx()-box.Dx())/2, screen.Dy()-box.Dy()-padding))
	canvas := image.NewRGBA(box.Intersect(screen))
	if canvas.Rect.Empty() {
		return nil
	}
	draw.Draw(canvas, box, image.NewUniform(background), image.Point{}, draw.Src)
	pen := font.Drawer{Dst: canvas, Src: image.White, Face: face}
	for index, line := range lines {
		pen.Dot = fixed.P(box.Min.X+padding, box.Min.Y+padding+index*lineHeight+height)
		pen.DrawString(line)
	}
	return canvas
}

func textWidth(face font.Face, text string) int { return font.MeasureString(face, text).Ceil() }

// wrap breaks text between words where it can, and marks what it cuts off.
func wrap(face font.Face, text string, width int) []string {
	var lines []string
	for text != "" {
		end := fitting(face, text, width)
		if end < len(text) && len(lines) == maxLines-1 {
			return append(lines, text[:fitting(face, text, width-textWidth(face, ellipsis))]+ellipsis)
		}
		if end < len(text) {
			if space := strings.LastIndexByte(text[:end+1], ' '); space > end/2 {
				end = space
			}
		}
		lines = append(lines, text[:end])
		text = strings.TrimPrefix(text[end:], " ")
	}
	return lines
}

// fitting returns the length of the longest start of text that fits in width.
func fitting(face font.Face, text string, width int) int {
	var used fixed.Int26_6
	for index, char := range text {
		advance, _ := face.GlyphAdvance(char)
		if used += advance; used.Ceil() > width {
			return index
		}
	}
	return len(text)
}
