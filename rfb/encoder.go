package rfb

import (
	"bufio"
	"bytes"
	"image"
	"io"

	"github.com/klauspost/compress/zlib"

	"github.com/rfbgate/rfbgate/framebuffer"
)

const (
	encoderBufferSize = 64 << 10
	// bandHeight cuts compressed rectangles, which must be held whole to learn
	// their length. It also lets the viewer decode one while we encode the next.
	bandHeight = zrleTileSide
)

// encoder writes updates, reusing its buffers. It ignores write errors, which
// wire keeps until it is flushed.
type encoder struct {
	wire    *bufio.Writer
	pieces  []image.Rectangle
	scratch []byte

	// Each encoding has one zlib stream for the life of the connection.
	zlibStream, zrleStream *zlib.Writer
	compressed             bytes.Buffer
	tile                   *tileEncoder
}

// cut returns the rectangles in which to send areas.
func (e *encoder) cut(areas []image.Rectangle, bounds image.Rectangle, as encoding) []image.Rectangle {
	e.pieces = e.pieces[:0]
	for _, area := range areas {
		for area = area.Intersect(bounds); !area.Empty(); {
			piece := area
			if as != encodingRaw {
				piece.Max.Y = min(area.Min.Y+bandHeight, area.Max.Y)
			}
			e.pieces = append(e.pieces, piece)
			area.Min.Y = piece.Max.Y
		}
	}
	return e.pieces
}

func (e *encoder) put(to io.Writer, scratch []byte) {
	_, _ = to.Write(scratch)
	e.scratch = scratch[:0]
}

func (e *encoder) beginUpdate(rectangles int) {
	e.put(e.wire, be.AppendUint16(append(e.scratch, typeUpdate, 0), uint16(rectangles)))
}

func (e *encoder) beginRectangle(area image.Rectangle, as encoding) {
	e.put(e.wire, be.AppendUint32(appendArea(e.scratch, area), uint32(as)))
}

// layout writes an ExtendedDesktopSize rectangle with a single monitor.
func (e *encoder) layout(size, reasonAndStatus image.Point) {
	screen := image.Rectangle{Max: size}
	e.beginRectangle(screen.Add(reasonAndStatus), encodingExtendedDesktopSize)
	const monitorID, monitorFlags = 0, 0
	monitor := be.AppendUint32(append(e.scratch, 1, 0, 0, 0), monitorID)
	e.put(e.wire, be.AppendUint32(appendArea(monitor, screen), monitorFlags))
}

func (e *encoder) rectangle(frame *framebuffer.Frame, area image.Rectangle, wishes *wishes) {
	e.beginRectangle(area, wishes.encoding)
	switch wishes.encoding {
	case encodingZlib:
		if e.zlibStream == nil {
			e.zlibStream = e.newStream()
		}
		e.pixels(e.zlibStream, frame, area, wishes.converter)
		e.endCompressed(e.zlibStream)
	case encodingZRLE:
		if e.zrleStream == nil {
			e.zrleStream, e.tile = e.newStream(), new(tileEncoder)
		}
		for tile := range zrleTiles(area) {
			e.put(e.zrleStream, e.tile.appendTile(e.scratch, frame, tile, wishes.converter))
		}
		e.endCompressed(e.zrleStream)
	case encodingHextile:
		e.hextile(frame, area, wishes.converter)
	default:
		e.pixels(e.wire, frame, area, wishes.converter)
	}
}

func (e *encoder) pixels(to io.Writer, frame *framebuffer.Frame, area image.Rectangle, converter *converter) {
	frame.Walk(area, func(pixels []byte) {
		if converter.native {
			_, _ = to.Write(pixels)
			return
		}
		for len(pixels) > 0 {
			n := min(len(pixels), encoderBufferSize)
			e.put(to, converter.appendPixels(e.scratch, pixels[:n]))
			pixels = pixels[n:]
		}
	})
}

func (e *encoder) newStream() *zlib.Writer {
	stream, _ := zlib.NewWriterLevel(&e.compressed, zlib.BestSpeed) // fails only for an unknown level
	return stream
}

func (e *encoder) endCompressed(stream *zlib.Writer) {
	_ = stream.Flush()
	e.put(e.wire, be.AppendUint32(e.scratch, uint32(e.compressed.Len())))
	_, _ = e.wire.Write(e.compressed.Bytes())
	e.compressed.Reset()
}
