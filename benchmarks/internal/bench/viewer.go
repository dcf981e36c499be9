package bench

import (
	"bufio"
	"encoding/binary"
	"image"
	"io"
	"net"
)

// Viewer takes Raw frames as cheaply as a client can, so that it hides nothing of a server's speed.
type Viewer struct {
	net.Conn
	Size image.Point
	in   *bufio.Reader
}

// NewViewer greets a server that needs no password.
func NewViewer(conn net.Conn) *Viewer {
	v := &Viewer{Conn: conn, in: bufio.NewReaderSize(conn, 256<<10)}
	v.read(len("RFB 003.008\n"))
	Must(io.WriteString(conn, "RFB 003.008\n"))
	v.read(int(v.read(1)[0]))
	const none, shared = 1, 1
	Must(conn.Write([]byte{none}))
	v.read(4)
	Must(conn.Write([]byte{shared}))
	serverInit := v.read(24)
	v.Size = pointOf(serverInit)
	v.read(int(binary.BigEndian.Uint32(serverInit[20:])))
	return v
}

func pointOf(wire []byte) image.Point {
	return image.Pt(int(binary.BigEndian.Uint16(wire)), int(binary.BigEndian.Uint16(wire[2:])))
}

func (v *Viewer) read(count int) []byte {
	bytes := Must(v.in.Peek(count))
	Must(v.in.Discard(count))
	return bytes
}

// Ask asks for the whole screen, or for what changes in it.
func (v *Viewer) Ask(incremental bool) {
	request := []byte{3, 0, 0, 0, 0, 0}
	if incremental {
		request[1] = 1
	}
	Must(v.Write(binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(request, uint16(v.Size.X)), uint16(v.Size.Y))))
}

// TakeFrame reads as many pixels as the screen has.
func (v *Viewer) TakeFrame(incremental bool) {
	for missing, first := v.Size.X*v.Size.Y, true; missing > 0; first = false {
		if first || incremental {
			v.Ask(incremental)
		}
		for range binary.BigEndian.Uint16(v.read(4)[2:]) {
			size := pointOf(v.read(12)[4:])
			Must(v.in.Discard(4 * size.X * size.Y))
			missing -= size.X * size.Y
		}
	}
}
