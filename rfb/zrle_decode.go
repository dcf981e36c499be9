package rfb

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"

	"github.com/klauspost/compress/zlib"

	"github.com/rfbgate/rfbgate/framebuffer"
)

const (
	// compactSize is the size of a CPIXEL in the native format.
	compactSize = 3
	// zrleBufferSize holds a raw tile.
	zrleBufferSize = 16 << 10
	// maxZRLETail bounds what may follow a rectangle's last pixel. It is
	// normally the few bytes of a flush.
	maxZRLETail = 1024
)

// zrleDecoder decodes the ZRLE rectangles of one connection, which share a
// zlib stream.
type zrleDecoder struct {
	source   zrleSource
	inflated reader
	palette  [maxRunPalette]uint32
	pixels   [zrleTileSide * zrleTileSide]uint32
}

// zrleSource joins the rectangles' compressed data, and never reads beyond the
// current one.
type zrleSource struct {
	tail bytes.Buffer // what the last rectangle left unread
	rest io.LimitedReader
}

func (s *zrleSource) Read(into []byte) (int, error) {
	if s.tail.Len() > 0 {
		return s.tail.Read(into)
	}
	return s.rest.Read(into)
}

// decode reads one rectangle into out, as BGRX.
func (d *zrleDecoder) decode(in stream, size image.Point, out []byte) error {
	length, err := in.uint32()
	if err != nil {
		return err
	}
	d.source.rest = io.LimitedReader{R: in.Reader, N: int64(length)}
	for tile := range zrleTiles(image.Rectangle{Max: size}) {
		if tile.Min.X == 0 {
			in.renewDeadline()
		}
		if d.inflated.Reader == nil {
			inflater, err := zlib.NewReader(bufio.NewReaderSize(&d.source, zrleBufferSize))
			if err != nil {
				return cutShort(err)
			}
			d.inflated.Reader = bufio.NewReaderSize(inflater, zrleBufferSize)
		}
		pixels := d.pixels[:tile.Dx()*tile.Dy()]
		if err := d.readTile(pixels, tile.Dx()); err != nil {
			return err
		}
		for y := tile.Min.Y; y < tile.Max.Y; y, pixels = y+1, pixels[tile.Dx():] {
			row := out[(y*size.X+tile.Min.X)*framebuffer.BytesPerPixel:]
			for x, pixel := range pixels[:tile.Dx()] {
				le.PutUint32(row[x*framebuffer.BytesPerPixel:], pixel)
			}
		}
	}
	if d.source.rest.N+int64(d.source.tail.Len()) > maxZRLETail || d.inflated.Reader != nil && d.inflated.Buffered() > 0 {
		return errors.New("got more data than the rectangle has pixels")
	}
	tail, err := in.take(int(d.source.rest.N))
	d.source.tail.Write(tail)
	return err
}

func (d *zrleDecoder) readTile(pixels []uint32, width int) error {
	kind, err := d.inflated.uint8()
	switch {
	case err != nil:
		return err
	case kind == tileRaw:
		return d.readColours(pixels)
	case kind > maxPackedPalette && kind < tileRuns || kind == tileRuns+1:
		return fmt.Errorf("got tile subencoding %d, which is unused", kind)
	}
	palette := d.palette[:kind&^tileRuns]
	if err := d.readColours(palette); err != nil {
		return err
	}
	switch {
	case kind == tileSolid:
		fill(pixels, palette[0])
		return nil
	case kind < tileRuns:
		return d.readPacked(pixels, width, palette)
	}
	return d.readRuns(pixels, palette)
}

func fill(pixels []uint32, colour uint32) {
	for index := range pixels {
		pixels[index] = colour
	}
}

func (d *zrleDecoder) readColours(colours []uint32) error {
	wire, err := d.inflated.take(len(colours) * compactSize)
	if err != nil {
		return err
	}
	for index := range colours {
		colours[index] = uint32(wire[0]) | uint32(wire[1])<<8 | uint32(wire[2])<<16
		wire = wire[compactSize:]
	}
	return nil
}

func (d *zrleDecoder) readPacked(pixels []uint32, width int, palette []uint32) error {
	indexBits := packedBits(len(palette))
	for ; len(pixels) > 0; pixels = pixels[width:] {
		row, err := d.inflated.take((width*indexBits + 7) / 8)
		if err != nil {
			return err
		}
		for x := range width {
			index := row[x*indexBits/8] << (x * indexBits % 8) >> (8 - indexBits)
			if int(index) >= len(palette) {
				return outsidePalette(index, palette)
			}
			pixels[x] = palette[index]
		}
	}
	return nil
}

// readRuns reads runs of palette indexes, or of colours if palette is empty.
func (d *zrleDecoder) readRuns(pixels, palette []uint32) error {
	for len(pixels) > 0 {
		more := true
		if len(palette) == 0 {
			if err := d.readColours(pixels[:1]); err != nil {
				return err
			}
		} else {
			index, err := d.inflated.uint8()
			if err != nil {
				return err
			}
			if index, more = index&^longRun, index&longRun != 0; int(index) >= len(palette) {
				return outsidePalette(index, palette)
			}
			pixels[0] = palette[index]
		}
		length := 1
		for more {
			part, err := d.inflated.uint8()
			if err != nil {
				return err
			}
			if length, more = length+int(part), part == 0xff; length > len(pixels) {
				return fmt.Errorf("got a run of %d pixels, expected at most %d", length, len(pixels))
			}
		}
		fill(pixels[1:length], pixels[0])
		pixels = pixels[length:]
	}
	return nil
}

func outsidePalette(index byte, palette []uint32) error {
	return fmt.Errorf("got colour %d of a palette of %d", index, len(palette))
}
