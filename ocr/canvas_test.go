//go:build cgo

package ocr

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"sync"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

var (
	white = color.RGBA{255, 255, 255, 255}
	pale  = color.RGBA{240, 240, 240, 255}
	grey  = color.RGBA{150, 150, 150, 255}
	dark  = color.RGBA{45, 45, 45, 255}
	black = color.RGBA{0, 0, 0, 255}
	blue  = color.RGBA{20, 90, 220, 255}
	red   = color.RGBA{200, 30, 40, 255}

	unbounded image.Rectangle
)

var sharedReader = sync.OnceValues(New)

func reader(t testing.TB) *Reader {
	t.Helper()
	r, err := sharedReader()
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// canvas is a Screen to draw on. It counts its crops.
type canvas struct {
	*image.RGBA
	face  font.Face
	crops *int
}

func newCanvas(ground color.Color) *canvas {
	c := &canvas{RGBA: image.NewRGBA(image.Rect(0, 0, 900, 600))}
	c.fill(c.Rect, ground)
	c.setFont(goregular.TTF, 14)
	return c
}

func loadCanvas(t testing.TB, name string) *canvas {
	t.Helper()
	file, err := os.Open("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	picture, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	c := &canvas{RGBA: image.NewRGBA(picture.Bounds())}
	draw.Draw(c, c.Rect, picture, image.Point{}, draw.Src)
	return c
}

func (c *canvas) Size() image.Point { return c.Rect.Size() }

func (c *canvas) Crop(box image.Rectangle) *image.RGBA {
	if c.crops != nil {
		*c.crops++
	}
	return c.SubImage(box).(*image.RGBA)
}

func (c *canvas) setFont(ttf []byte, size float64) {
	parsed, err := opentype.Parse(ttf)
	if err == nil {
		c.face, err = opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72, Hinting: font.HintingFull})
	}
	if err != nil {
		panic(err)
	}
}

func (c *canvas) fill(box image.Rectangle, fill color.Color) {
	draw.Draw(c, box, image.NewUniform(fill), image.Point{}, draw.Src)
}

func (c *canvas) panel(box image.Rectangle, fill color.Color) {
	c.fill(box, grey)
	c.fill(box.Inset(1), fill)
}

func (c *canvas) width(text string) int { return font.MeasureString(c.face, text).Ceil() }

// write draws text from a point on its baseline, and returns its box.
func (c *canvas) write(x, y int, text string, ink color.Color) image.Rectangle {
	(&font.Drawer{Dst: c, Src: image.NewUniform(ink), Face: c.face, Dot: fixed.P(x, y)}).DrawString(text)
	return image.Rect(x, y-c.face.Metrics().Ascent.Ceil(), x+c.width(text), y+c.face.Metrics().Descent.Ceil())
}

func (c *canvas) button(box image.Rectangle, label string, fill, ink color.Color) image.Rectangle {
	c.panel(box, fill)
	c.write(centre(box).X-c.width(label)/2, centre(box).Y+c.face.Metrics().CapHeight.Ceil()/2, label, ink)
	return box
}

func centre(box image.Rectangle) image.Point { return box.Min.Add(box.Size().Div(2)) }

func (c *canvas) control(t testing.TB, at image.Point, within image.Rectangle) Control {
	t.Helper()
	control, err := reader(t).Control(c, at, within)
	if err != nil {
		t.Fatal(err)
	}
	return control
}

// expect checks that a point has the label, which may be none, and is not blank.
func (c *canvas) expect(t *testing.T, at image.Point, label string) {
	t.Helper()
	if got := c.control(t, at, unbounded); got.Label != label || got.Blank {
		t.Errorf("at %v got %+v, expected the label %q", at, got, label)
	}
}
