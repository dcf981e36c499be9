package framebuffer

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

func labelled(text string, ink, paper uint8, marks ...image.Rectangle) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, 120, 30))
	pen := image.NewUniform(color.Gray{Y: ink})
	draw.Draw(picture, picture.Rect, image.NewUniform(color.Gray{Y: paper}), image.Point{}, draw.Src)
	(&font.Drawer{Dst: picture, Src: pen, Face: basicfont.Face7x13, Dot: fixed.P(10, 20)}).DrawString(text)
	for _, mark := range marks {
		draw.Draw(picture, mark, pen, image.Point{}, draw.Src)
	}
	return picture
}

func TestOnlyAnotherLabelDiffers(t *testing.T) {
	seen := labelled("Next page", 0, 240)
	for name, row := range map[string]struct {
		now     *image.RGBA
		differs bool
	}{
		"another label": {labelled("Delete all", 0, 240), true},
		"no label":      {labelled("", 0, 240), true},
		"shifted":       {labelled("   Next page", 0, 240), true},
		"highlighted":   {labelled("Next page", 255, 60), false},
		"greyed out":    {labelled("Next page", 200, 240), false},
		"underlined":    {labelled("Next page", 0, 240, image.Rect(10, 22, 73, 23)), false},
		"a caret":       {labelled("Next page", 0, 240, image.Rect(76, 7, 77, 22)), false},
	} {
		if got := Differ(seen, row.now); got != row.differs {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
