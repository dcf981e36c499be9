// Package framebuffer is the shadow screen: the gateway's copy of a desktop's
// pixels, what changed when, and each viewer's own copy of what it was sent.
package framebuffer

import (
	"image"
	"image/color"
)

// BytesPerPixel is the size of a pixel: blue, green, red and an unused byte.
const BytesPerPixel = 4

// Frame is a picture in BGRX pixels.
type Frame struct {
	bounds image.Rectangle
	pix    []byte
	// overlay hides a part of the picture without destroying it.
	overlay *Frame
}

func newFrame(bounds image.Rectangle) *Frame {
	return &Frame{bounds: bounds, pix: make([]byte, byteCount(bounds))}
}

func byteCount(area image.Rectangle) int { return area.Dx() * area.Dy() * BytesPerPixel }

// Size returns the width and height.
func (f *Frame) Size() image.Point { return f.bounds.Size() }

// Bounds implements image.Image.
func (f *Frame) Bounds() image.Rectangle { return f.bounds }

// ColorModel implements image.Image.
func (f *Frame) ColorModel() color.Model { return color.RGBAModel }

// At implements image.Image.
func (f *Frame) At(x, y int) color.Color {
	switch point := image.Pt(x, y); {
	case !point.In(f.bounds):
		return color.RGBA{}
	case f.overlay != nil && point.In(f.overlay.bounds):
		return f.overlay.At(x, y)
	}
	pixel := f.row(x, x+1, y)
	return color.RGBA{R: pixel[2], G: pixel[1], B: pixel[0], A: 0xff}
}

// Crop returns an opaque copy of an area, clipped to the frame and in the
// frame's coordinates.
func (f *Frame) Crop(area image.Rectangle) *image.RGBA {
	crop := image.NewRGBA(area.Intersect(f.bounds))
	rest := crop.Pix
	f.Walk(area, func(pixels []byte) {
		swapRedAndBlue(rest, pixels)
		rest = rest[len(pixels):]
	})
	return crop
}

// Walk passes the pixels of an area, clipped to the frame, to visit in reading
// order and in as few pieces as it can. visit must not change or keep them.
func (f *Frame) Walk(area image.Rectangle, visit func(pixels []byte)) {
	area = area.Intersect(f.bounds)
	var hidden image.Rectangle
	if f.overlay != nil {
		hidden = area.Intersect(f.overlay.bounds)
	}
	if hidden.Empty() {
		f.walkBeneath(area, visit)
		return
	}
	f.walkBeneath(image.Rect(area.Min.X, area.Min.Y, area.Max.X, hidden.Min.Y), visit)
	for y := hidden.Min.Y; y < hidden.Max.Y; y++ {
		visit(f.row(area.Min.X, hidden.Min.X, y))
		visit(f.overlay.row(hidden.Min.X, hidden.Max.X, y))
		visit(f.row(hidden.Max.X, area.Max.X, y))
	}
	f.walkBeneath(image.Rect(area.Min.X, hidden.Max.Y, area.Max.X, area.Max.Y), visit)
}

func (f *Frame) walkBeneath(area image.Rectangle, visit func(pixels []byte)) {
	switch {
	case area.Empty():
	case area.Dx() == f.bounds.Dx():
		visit(f.pix[f.offset(area.Min.X, area.Min.Y):][:byteCount(area)])
	default:
		for y := area.Min.Y; y < area.Max.Y; y++ {
			visit(f.row(area.Min.X, area.Max.X, y))
		}
	}
}

func (f *Frame) offset(x, y int) int {
	return ((y-f.bounds.Min.Y)*f.bounds.Dx() + x - f.bounds.Min.X) * BytesPerPixel
}

func (f *Frame) row(left, right, y int) []byte { return f.pix[f.offset(left, y):f.offset(right, y)] }

func (f *Frame) copyFrom(source *Frame, area image.Rectangle) {
	if area == f.bounds && area == source.bounds {
		copy(f.pix, source.pix)
		return
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		copy(f.row(area.Min.X, area.Max.X, y), source.row(area.Min.X, area.Max.X, y))
	}
}

// swapRedAndBlue converts between BGRX and opaque RGBA, either way.
func swapRedAndBlue(to, from []byte) {
	for ; len(from) >= BytesPerPixel; to, from = to[BytesPerPixel:], from[BytesPerPixel:] {
		*(*[BytesPerPixel]byte)(to) = [BytesPerPixel]byte{from[2], from[1], from[0], 0xff}
	}
}
