package framebuffer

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
	bannerLines = 3
	// bannerRunes is more than three lines can show. It bounds the layout work.
	bannerRunes = 600
	// Text grows with the screen, because agents read scaled-down screenshots.
	minTextHeight      = 15
	maxTextHeight      = 40
	screenWidthInTexts = 90
	lineWidthInTexts   = 50
	ellipsis           = "…"
)

var bannerColour = color.RGBA{R: 0x9b, G: 0x11, B: 0x1e, A: 0xff}

var bannerFont = sync.OnceValue(func() *opentype.Font { return must(opentype.Parse(gomedium.TTF)) })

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
		if len(runes) == bannerRunes {
			break
		}
		if !unicode.IsGraphic(char) {
			char = ' '
		}
		runes = append(runes, char)
	}
	return strings.Join(strings.Fields(string(runes)), " ")
}

// drawBanner returns the banner in its place on the screen, or nil if there is
// no text or no room.
func drawBanner(text string, screen image.Rectangle) *Frame {
	if text == "" {
		return nil
	}
	height := min(max(screen.Dx()/screenWidthInTexts, minTextHeight), maxTextHeight)
	face := must(opentype.NewFace(bannerFont(), &opentype.FaceOptions{Size: float64(height), DPI: 72, Hinting: font.HintingFull}))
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
	draw.Draw(canvas, box, image.NewUniform(bannerColour), image.Point{}, draw.Src)
	pen := font.Drawer{Dst: canvas, Src: image.White, Face: face}
	for index, line := range lines {
		pen.Dot = fixed.P(box.Min.X+padding, box.Min.Y+padding+index*lineHeight+height)
		pen.DrawString(line)
	}
	swapRedAndBlue(canvas.Pix, canvas.Pix)
	return &Frame{bounds: canvas.Rect, pix: canvas.Pix}
}

func textWidth(face font.Face, text string) int { return font.MeasureString(face, text).Ceil() }

// wrap breaks text between words where it can, and marks what it cuts off.
func wrap(face font.Face, text string, width int) []string {
	var lines []string
	for text != "" {
		end := fitting(face, text, width)
		if end < len(text) && len(lines) == bannerLines-1 {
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
