package framebuffer

import "image"

const (
	// A step in brightness of strongEdge is a stroke of a glyph or icon. It counts
	// as still there if a step of faintEdge is, as when a control is greyed out.
	strongEdge = 48
	faintEdge  = 10
	// border is left out at the sides, where hovering and focus draw frames.
	border = 3
	// Fewer lost strokes than these are a caret, a tick or one digit.
	minLostEdges   = 40
	minLostPercent = 25
)

// Differ reports whether two crops show different things where they overlap.
// It compares upright strokes alone, so that a change of colour, an underline
// or a frame is no difference, and another label or icon is.
func Differ(a, b *image.RGBA) bool {
	area := a.Rect.Intersect(b.Rect)
	edges, lost := 0, 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X + border; x < area.Max.X-border-1; x++ {
			stepA, stepB := step(a, x, y), step(b, x, y)
			if max(stepA, stepB) >= strongEdge {
				edges++
				if min(stepA, stepB) < faintEdge {
					lost++
				}
			}
		}
	}
	return lost >= minLostEdges && lost*100 >= edges*minLostPercent
}

// step is the change in brightness from a pixel to the one on its right.
func step(picture *image.RGBA, x, y int) int {
	pixels := picture.Pix[picture.PixOffset(x, y):]
	change := (int(pixels[0]) + 2*int(pixels[1]) + int(pixels[2]) - int(pixels[4]) - 2*int(pixels[5]) - int(pixels[6])) / 4
	return max(change, -change)
}
