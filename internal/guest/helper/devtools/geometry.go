package devtools

import (
	"image"
	"math"
)

type vector struct{ X, Y float64 }

// placement maps a frame's own pixels to the screen's. A style can scale, turn or mirror a frame.
type placement struct{ origin, across, down vector }

func (p placement) toScreen(at vector) vector {
	return vector{p.origin.X + at.X*p.across.X + at.Y*p.down.X, p.origin.Y + at.X*p.across.Y + at.Y*p.down.Y}
}

func (p placement) determinant() float64 { return p.across.X*p.down.Y - p.across.Y*p.down.X }

func (p placement) fromScreen(at image.Point) vector {
	x, y := float64(at.X)-p.origin.X, float64(at.Y)-p.origin.Y
	return vector{(x*p.down.Y - y*p.down.X) / p.determinant(), (y*p.across.X - x*p.across.Y) / p.determinant()}
}

// bounds returns the screen's rectangle round a box of left, top, right and bottom.
func (p placement) bounds(box [4]float64) (bounds image.Rectangle) {
	const far = 1 << 20
	low, high := vector{far, far}, vector{-far, -far}
	for _, corner := range []vector{{box[0], box[1]}, {box[2], box[1]}, {box[2], box[3]}, {box[0], box[3]}} {
		at := p.toScreen(corner)
		low, high = vector{min(low.X, max(at.X, -far)), min(low.Y, max(at.Y, -far))}, vector{max(high.X, min(at.X, far)), max(high.Y, min(at.Y, far))}
	}
	return image.Rect(int(math.Floor(low.X)), int(math.Floor(low.Y)), int(math.Ceil(high.X)), int(math.Ceil(high.Y)))
}

// filling places a frame of that size in a quadrilateral, given clockwise from its top left.
// It is not flat if perspective has made the quadrilateral no parallelogram.
func (p placement) filling(quad [8]float64, width, height float64) (_ placement, flat bool) {
	var corners [4]vector
	for index := range corners {
		corners[index] = p.toScreen(vector{quad[2*index], quad[2*index+1]})
	}
	origin := corners[0]
	inner := placement{origin, vector{(corners[1].X - origin.X) / width, (corners[1].Y - origin.Y) / width}, vector{(corners[3].X - origin.X) / height, (corners[3].Y - origin.Y) / height}}
	last := inner.toScreen(vector{width, height})
	return inner, math.Hypot(last.X-corners[2].X, last.Y-corners[2].Y) < 2 && math.Abs(inner.determinant()) > 0
}
