package rfb

import (
	"image"
	"iter"
	"math/bits"

	"github.com/rfbgate/rfbgate/framebuffer"
)

// ZRLE (7.7.6) codes each tile in one of these ways. The kinds from 2 to
// maxPackedPalette, and those above tileRuns, also give a palette's size.
const (
	tileRaw   = 0
	tileSolid = 1
	tileRuns  = 128

	zrleTileSide     = 64
	maxPackedPalette = 16
	maxRunPalette    = 127
	longRun          = 0x80 // marks a palette index that a run length follows
)

func zrleTiles(area image.Rectangle) iter.Seq[image.Rectangle] {
	return func(yield func(image.Rectangle) bool) {
		for y := area.Min.Y; y < area.Max.Y; y += zrleTileSide {
			for x := area.Min.X; x < area.Max.X; x += zrleTileSide {
				if !yield(image.Rect(x, y, x+zrleTileSide, y+zrleTileSide).Intersect(area)) {
					return
				}
			}
		}
	}
}

// packedBits is the width of an index into a packed palette: 1, 2 or 4.
func packedBits(colours int) int {
	if colours > 4 {
		return 4
	}
	return bits.Len(uint(colours - 1))
}

// tileEncoder is the working memory for coding one tile.
type tileEncoder struct {
	runs    []run
	palette []uint32 // one longer than maxRunPalette once it has overflowed
	// slots is a hash table of palette indexes, each plus one.
	slots [256]uint8
}

type run struct {
	value  uint32
	length uint16
	index  uint8
}

// appendTile codes a tile in whichever way is shortest.
func (t *tileEncoder) appendTile(wire []byte, frame *framebuffer.Frame, tile image.Rectangle, c *converter) []byte {
	t.scan(frame, tile, c)
	colours := len(t.palette)
	if colours == 1 {
		return c.appendCompact(append(wire, tileSolid), t.palette[0])
	}
	rawSize := tile.Dx() * tile.Dy() * c.compactSize
	runsSize := len(t.runs) * (c.compactSize + 1)
	indexedSize := colours*c.compactSize + 2*len(t.runs)
	packedSize := colours*c.compactSize + (tile.Dx()*packedBits(colours)+7)/8*tile.Dy()
	switch {
	case colours <= maxPackedPalette && packedSize < min(rawSize, runsSize, indexedSize):
		return t.appendPacked(t.appendPalette(wire, 0, c), tile.Dx())
	case colours <= maxRunPalette && indexedSize < min(rawSize, runsSize):
		wire = t.appendPalette(wire, tileRuns, c)
		for _, run := range t.runs {
			if run.length == 1 {
				wire = append(wire, run.index)
			} else {
				wire = appendRunLength(append(wire, run.index|longRun), run.length)
			}
		}
	case runsSize < rawSize:
		wire = append(wire, tileRuns)
		for _, run := range t.runs {
			wire = appendRunLength(c.appendCompact(wire, run.value), run.length)
		}
	default:
		wire = append(wire, tileRaw)
		for _, run := range t.runs {
			for range run.length {
				wire = c.appendCompact(wire, run.value)
			}
		}
	}
	return wire
}

// scan finds a tile's runs and palette.
func (t *tileEncoder) scan(frame *framebuffer.Frame, tile image.Rectangle, c *converter) {
	t.runs, t.palette, t.slots = t.runs[:0], t.palette[:0], [256]uint8{}
	frame.Walk(tile, func(pixels []byte) {
		for len(pixels) > 0 {
			first, n := le.Uint32(pixels), framebuffer.BytesPerPixel
			for n < len(pixels) && le.Uint32(pixels[n:]) == first {
				n += framebuffer.BytesPerPixel
			}
			value, length := c.value(pixels), uint16(n/framebuffer.BytesPerPixel)
			if last := len(t.runs) - 1; last >= 0 && t.runs[last].value == value {
				t.runs[last].length += length
			} else {
				t.runs = append(t.runs, run{value: value, length: length, index: t.indexOf(value)})
			}
			pixels = pixels[n:]
		}
	})
}

func (t *tileEncoder) indexOf(value uint32) uint8 {
	if len(t.palette) > maxRunPalette {
		return 0
	}
	const goldenRatio = 0x9e3779b1
	slot := uint8(value * goldenRatio >> 24)
	for t.slots[slot] != 0 && t.palette[t.slots[slot]-1] != value {
		slot++
	}
	if t.slots[slot] == 0 {
		t.palette = append(t.palette, value)
		t.slots[slot] = uint8(len(t.palette))
	}
	return t.slots[slot] - 1
}

func (t *tileEncoder) appendPalette(wire []byte, kind byte, c *converter) []byte {
	wire = append(wire, kind+byte(len(t.palette)))
	for _, value := range t.palette {
		wire = c.appendCompact(wire, value)
	}
	return wire
}

func (t *tileEncoder) appendPacked(wire []byte, width int) []byte {
	indexBits, x, free := packedBits(len(t.palette)), 0, 0
	for _, run := range t.runs {
		for range run.length {
			if free == 0 {
				wire, free = append(wire, 0), 8
			}
			free -= indexBits
			wire[len(wire)-1] |= run.index << free
			if x++; x == width { // each row starts a byte
				x, free = 0, 0
			}
		}
	}
	return wire
}

func appendRunLength(wire []byte, length uint16) []byte {
	for length--; length >= 0xff; length -= 0xff {
		wire = append(wire, 0xff)
	}
	return append(wire, byte(length))
}
