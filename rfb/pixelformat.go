package rfb

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/rfbgate/rfbgate/framebuffer"
)

// pixelFormat is a true-colour PIXEL_FORMAT (7.4). Its arrays are in the order
// red, green, blue.
type pixelFormat struct {
	bitsPerPixel uint8
	depth        uint8
	bigEndian    bool
	max          [3]uint16
	shift        [3]uint8
}

const pixelFormatSize = 16

// nativeFormat is that of a framebuffer.Frame.
var nativeFormat = pixelFormat{bitsPerPixel: 32, depth: 24, max: [3]uint16{255, 255, 255}, shift: [3]uint8{16, 8, 0}}

func (f pixelFormat) appendTo(wire []byte) []byte {
	wire = append(wire, f.bitsPerPixel, f.depth, flag(f.bigEndian), flag(true))
	for _, limit := range f.max {
		wire = be.AppendUint16(wire, limit)
	}
	return append(wire, f.shift[0], f.shift[1], f.shift[2], 0, 0, 0)
}

func parsePixelFormat(wire []byte) (pixelFormat, error) {
	f := pixelFormat{bitsPerPixel: wire[0], depth: wire[1], bigEndian: wire[2] != 0, shift: [3]uint8(wire[10:])}
	if wire[3] == 0 {
		return f, errors.New("got a colour-map pixel format, expected true colour")
	}
	if f.bitsPerPixel != 8 && f.bitsPerPixel != 16 && f.bitsPerPixel != 32 {
		return f, fmt.Errorf("got %d bits per pixel, expected 8, 16 or 32", f.bitsPerPixel)
	}
	for channel, shift := range f.shift {
		limit := be.Uint16(wire[4+2*channel:])
		if limit&(limit+1) != 0 || int(shift)+bits.Len16(limit) > int(f.bitsPerPixel) {
			return f, fmt.Errorf("got a colour of maximum %d at bit %d, expected whole bits within a %d-bit pixel",
				limit, shift, f.bitsPerPixel)
		}
		f.max[channel] = limit
	}
	return f, nil
}

// converter turns BGRX pixels into a viewer's format.
type converter struct {
	native bool
	size   int // of a pixel, in bytes
	// compactSize and compactShift cut ZRLE's CPIXEL (7.7.5) out of a value.
	compactSize, compactShift int
	// levels holds each colour's share of a value, in little-endian wire order.
	levels [3][256]uint32
}

var nativeConverter = newConverter(nativeFormat)

func newConverter(f pixelFormat) *converter {
	c := &converter{size: int(f.bitsPerPixel) / 8}
	c.native = c.size == framebuffer.BytesPerPixel && !f.bigEndian && f.max == nativeFormat.max && f.shift == nativeFormat.shift
	var used uint32
	for channel, limit := range f.max {
		used |= uint32(limit) << f.shift[channel]
		for level := range uint32(256) {
			value := (level*uint32(limit) + 127) / 255 << f.shift[channel]
			if f.bigEndian {
				value = bits.ReverseBytes32(value) >> (32 - f.bitsPerPixel)
			}
			c.levels[channel][level] = value
		}
	}
	c.compactSize = c.size
	if fitsLow, fitsHigh := used>>24 == 0, used&0xff == 0; c.size == 4 && f.depth <= 24 && (fitsLow || fitsHigh) {
		c.compactSize = 3
		if fitsLow == f.bigEndian { // the idle byte comes first
			c.compactShift = 8
		}
	}
	return c
}

func (c *converter) value(pixel []byte) uint32 {
	return c.levels[0][pixel[2]] | c.levels[1][pixel[1]] | c.levels[2][pixel[0]]
}

func (c *converter) appendPixels(wire, pixels []byte) []byte {
	for ; len(pixels) >= framebuffer.BytesPerPixel; pixels = pixels[framebuffer.BytesPerPixel:] {
		wire = le.AppendUint32(wire, c.value(pixels))[:len(wire)+c.size]
	}
	return wire
}

func (c *converter) appendCompact(wire []byte, value uint32) []byte {
	return le.AppendUint32(wire, value>>c.compactShift)[:len(wire)+c.compactSize]
}
