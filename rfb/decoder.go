package rfb

import (
	"fmt"
	"image"
	"io"
	"slices"

	"github.com/rfbgate/rfbgate/framebuffer"
)

// decoder reads what a VNC server sends.
type decoder struct {
	client  *ClientConn
	in      stream
	painter *framebuffer.Painter
	zrle    *zrleDecoder
	bounds  image.Rectangle
	// missing counts the pixels still to come of the first frame.
	missing   int
	connected bool
	update    updateSummary
	abilities abilities
}

func (d *decoder) readMessage() error {
	messageType, err := d.in.nextMessage()
	if err == nil {
		switch messageType {
		case typeUpdate:
			err = d.readUpdate()
		case typeBell:
		case typeServerCutText:
			err = d.readCutText()
		case typeFence:
			err = d.readFence()
		default:
			err = fmt.Errorf("got message type %d, which was not asked for", messageType)
		}
	}
	if err != nil {
		d.painter.Discard()
		return fmt.Errorf("reading from the VNC server: %w", err)
	}
	return nil
}

func (d *decoder) readUpdate() error {
	head, err := d.in.take(3)
	if err != nil {
		return err
	}
	// Asking now lets the server prepare the next update while we read this one.
	d.client.requestUpdate()
	d.update = updateSummary{}
	for range be.Uint16(head[1:]) {
		d.in.renewDeadline()
		head, err := d.in.take(12)
		if err != nil {
			return err
		}
		area, as := parseArea(head), encoding(be.Uint32(head[8:]))
		if err := d.readRectangle(area, as); err != nil {
			return fmt.Errorf("rectangle %v in encoding %d: %w", area, as, err)
		}
	}
	if d.connected = d.connected || d.missing <= 0; d.connected {
		d.painter.Commit()
	}
	d.client.noteUpdate(d.update)
	return nil
}

func (d *decoder) readRectangle(area image.Rectangle, as encoding) error {
	switch as {
	case encodingRaw, encodingZRLE, encodingCopyRect:
		if area.Max.X > d.bounds.Max.X || area.Max.Y > d.bounds.Max.Y {
			return fmt.Errorf("it lies outside the screen %v", d.bounds)
		}
		if as == encodingCopyRect {
			return d.readCopy(area)
		}
		return d.readPixels(area, as)
	case encodingDesktopSize:
		return d.resize(area.Size())
	case encodingExtendedDesktopSize:
		return d.readLayout(area)
	case encodingCursor:
		if max(area.Dx(), area.Dy()) > maxCursorSide {
			return fmt.Errorf("expected a cursor of at most %d pixels a side", maxCursorSide)
		}
		maskRow := (area.Dx() + 7) / 8
		return d.in.skip((area.Dx()*framebuffer.BytesPerPixel + maskRow) * area.Dy())
	case encodingPointerPosition:
		return nil
	case encodingPointerMode:
		d.abilities.pointerModes = true
		d.client.relative.Store(area.Min.X == 0)
		return nil
	case encodingLEDState:
		return d.in.skip(1)
	}
	return fmt.Errorf("encoding %d was not asked for", as)
}

func (d *decoder) readPixels(area image.Rectangle, as encoding) error {
	if d.missing > 0 {
		d.missing -= area.Dx() * area.Dy()
	}
	d.update.notePixels(area)
	pixels := d.painter.Paint(area)
	if as == encodingZRLE {
		if d.zrle == nil {
			d.zrle = new(zrleDecoder)
		}
		return d.zrle.decode(d.in, area.Size(), pixels)
	}
	for piece := range slices.Chunk(pixels, pieceSize) {
		d.in.renewDeadline()
		if _, err := io.ReadFull(d.in.Reader, piece); err != nil {
			return cutShort(err)
		}
	}
	return nil
}

func (d *decoder) readCopy(area image.Rectangle) error {
	wire, err := d.in.take(4)
	if err != nil {
		return err
	}
	from := parsePoint(wire)
	if end := from.Add(area.Size()); end.X > d.bounds.Max.X || end.Y > d.bounds.Max.Y {
		return fmt.Errorf("its source %v lies outside the screen %v", from, d.bounds)
	}
	d.painter.Copy(area, from)
	return nil
}

func (d *decoder) readLayout(area image.Rectangle) error {
	head, err := d.in.take(4)
	if err != nil {
		return err
	}
	if err := d.in.skip(int(head[0]) * screenLayoutSize); err != nil {
		return err
	}
	if area.Min == resizedByServer {
		d.update.layout, d.abilities.layouts = true, true
	}
	return d.resize(area.Size())
}

func (d *decoder) resize(size image.Point) error {
	if err := checkSize(size); err != nil || size == d.bounds.Max {
		return err
	}
	d.bounds.Max = size
	d.painter.Resize(size)
	d.update.resized = true
	if !d.connected {
		d.missing = size.X * size.Y
	}
	d.client.mu.Lock()
	defer d.client.mu.Unlock()
	d.client.size = size
	return nil
}

func (d *decoder) readFence() error {
	head, err := d.in.take(8)
	if err != nil {
		return err
	}
	flags, length := be.Uint32(head[3:]), int(head[7])
	if length > maxFencePayload {
		return fmt.Errorf("got a fence of %d bytes, expected at most %d", length, maxFencePayload)
	}
	payload, err := d.in.take(length)
	if err != nil {
		return err
	}
	return d.client.noteFence(flags, payload)
}
