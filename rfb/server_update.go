package rfb

import (
	"bufio"
	"fmt"
	"image"
	"math"

	"github.com/rfbgate/rfbgate/framebuffer"
)

// The reason and status of an ExtendedDesktopSize rectangle, which take the
// place of its position.
var (
	resizedByServer  = image.Pt(0, 0)
	resizeProhibited = image.Pt(1, 1)
)

// WriteUpdate sends areas of frame as one update, which is empty if there are
// none. If frame's size is new to the viewer, it announces that size and sends
// the whole frame, or fails if the viewer cannot follow a resize.
//
// A failure leaves the connection open, so that Read can still return input
// from a viewer that has hung up.
func (c *ServerConn) WriteUpdate(frame *framebuffer.Frame, areas []image.Rectangle) error {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	wishes, size := c.wishes.Load(), frame.Size()
	resized := size != c.size
	if resized {
		if !wishes.desktopSize && !wishes.extendedDesktopSize {
			return fmt.Errorf("the desktop changed from %dx%d to %dx%d, and the viewer cannot follow a resize",
				c.size.X, c.size.Y, size.X, size.Y)
		}
		if err := checkSize(size); err != nil {
			return err
		}
		areas = []image.Rectangle{frame.Bounds()}
	}
	pieces := c.out.cut(areas, frame.Bounds(), wishes.encoding)
	if len(pieces) >= math.MaxUint16-1 {
		return fmt.Errorf("got %d rectangles, more than an update can hold", len(pieces))
	}
	if c.out.wire == nil {
		c.out.wire = bufio.NewWriterSize(timedWriter{c.in.conn, viewerWriteTimeout}, encoderBufferSize)
	}

	// A new size shares its update with the pixels. Sent alone, it would be
	// taken for a black screenshot.
	c.size = size
	c.out.beginUpdate(len(pieces) + int(flag(resized)))
	switch {
	case resized && wishes.desktopSize:
		c.out.beginRectangle(frame.Bounds(), encodingDesktopSize)
	case resized:
		c.out.layout(size, resizedByServer)
	}
	for _, piece := range pieces {
		c.out.rectangle(frame, piece, wishes)
	}
	c.painted = true
	return c.flush()
}

// writeRefusal answers SetDesktopSize. Before the first update it leaves that
// to WriteUpdate, since viewers take their first update for the picture.
func (c *ServerConn) writeRefusal() {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	if c.painted {
		_ = c.flush() // the next WriteUpdate fails likewise
	}
}

func (c *ServerConn) flush() error {
	if c.refusalOwed.Swap(false) {
		c.out.beginUpdate(1)
		c.out.layout(c.size, resizeProhibited)
	}
	if err := c.out.wire.Flush(); err != nil {
		return fmt.Errorf("writing an update: %w", err)
	}
	return nil
}
