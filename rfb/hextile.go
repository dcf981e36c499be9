package rfb

import (
	"bytes"
	"image"

	"github.com/rfbgate/rfbgate/framebuffer"
)

const (
	hextileSide = 16

	hextileRaw        = 1
	hextileBackground = 2
)

// hextile (7.7.4) is here for noVNC 1.3, which has no ZRLE and draws Raw rectangles transparent. A tile is one colour, or raw.
func (e *encoder) hextile(frame *framebuffer.Frame, area image.Rectangle, converter *converter) {
	for y := area.Min.Y; y < area.Max.Y; y += hextileSide {
		for x := area.Min.X; x < area.Max.X; x += hextileSide {
			tile := image.Rect(x, y, x+hextileSide, y+hextileSide).Intersect(area)
			wire := append(e.scratch, hextileRaw)
			frame.Walk(tile, func(pixels []byte) { wire = converter.appendPixels(wire, pixels) })
			if size := (len(wire) - 1) / (tile.Dx() * tile.Dy()); bytes.Equal(wire[1+size:], wire[1:len(wire)-size]) {
				wire[0], wire = hextileBackground, wire[:1+size]
			}
			e.put(e.wire, wire)
		}
	}
}
