package rfb

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"strings"
	"time"
)

var be, le = binary.BigEndian, binary.LittleEndian

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

func appendPoint(wire []byte, point image.Point) []byte {
	return be.AppendUint16(be.AppendUint16(wire, uint16(point.X)), uint16(point.Y))
}

func appendArea(wire []byte, area image.Rectangle) []byte {
	return appendPoint(appendPoint(wire, area.Min), area.Size())
}

func appendText(wire []byte, text string) []byte {
	return append(be.AppendUint32(wire, uint32(len(text))), text...)
}

func parsePoint(wire []byte) image.Point {
	return image.Pt(int(be.Uint16(wire)), int(be.Uint16(wire[2:])))
}

func parseArea(wire []byte) image.Rectangle {
	corner := parsePoint(wire)
	return image.Rectangle{Min: corner, Max: corner.Add(parsePoint(wire[4:]))}
}

// reader reads the parts of messages, for which the end of input is an error.
type reader struct{ *bufio.Reader }

// take returns the next n bytes, which are valid until the next read. n must
// fit the buffer.
func (r reader) take(n int) ([]byte, error) {
	bytes, err := r.Peek(n)
	if err != nil {
		return nil, cutShort(err)
	}
	return bytes, r.skip(n)
}

func (r reader) skip(n int) error {
	_, err := r.Discard(n)
	return cutShort(err)
}

func (r reader) uint8() (byte, error) {
	value, err := r.ReadByte()
	return value, cutShort(err)
}

func (r reader) uint32() (uint32, error) {
	bytes, err := r.take(4)
	if err != nil {
		return 0, err
	}
	return be.Uint32(bytes), nil
}

func (r reader) text() (string, error) {
	length, err := r.uint32()
	if err != nil {
		return "", err
	}
	if length > maxText {
		return "", fmt.Errorf("got a text of %d bytes, expected at most %d", length, maxText)
	}
	bytes, err := r.take(int(length))
	return strings.ToValidUTF8(string(bytes), "\uFFFD"), err
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// stream reads a connection that may be silent between messages for ever, but
// not within one.
type stream struct {
	reader
	conn net.Conn
}

func newStream(conn net.Conn, bufferSize int) stream {
	return stream{reader{bufio.NewReaderSize(conn, bufferSize)}, conn}
}

// nextMessage waits for a message and returns its type, or io.EOF.
func (s stream) nextMessage() (byte, error) {
	// Setting a deadline fails only on a closed connection, where the read tells more.
	_ = s.conn.SetReadDeadline(time.Time{})
	messageType, err := s.ReadByte()
	s.renewDeadline()
	return messageType, err
}

func (s stream) renewDeadline() { _ = s.conn.SetReadDeadline(time.Now().Add(messageTimeout)) }

// timedWriter fails when a connection takes longer than timeout over a piece.
type timedWriter struct {
	conn    net.Conn
	timeout time.Duration
}

func (w timedWriter) Write(bytes []byte) (written int, err error) {
	for written < len(bytes) && err == nil {
		_ = w.conn.SetWriteDeadline(time.Now().Add(w.timeout))
		var n int
		n, err = w.conn.Write(bytes[written:min(written+pieceSize, len(bytes))])
		written += n
	}
	return written, err
}

// signal wakes whoever waits on a channel with room for one value.
func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
