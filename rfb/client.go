package rfb

import (
	"context"
	"crypto/tls"
	"fmt"
	"image"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rfbgate/rfbgate/framebuffer"
)

// upstreamBufferSize is modest because large rectangles bypass the buffer.
const upstreamBufferSize = 32 << 10

// ClientConfig says how to log in to a desktop's VNC server.
type ClientConfig struct {
	// Password is used if the server takes one. Only its first eight bytes count.
	Password string
	// TLS, if set, is required of the server, by VeNCrypt.
	TLS *tls.Config
	// OnClipboard gets text that is copied on the desktop, of up to 1 MiB, while
	// WantsClipboard holds. Set both or neither. They must not block.
	OnClipboard    func(text string)
	WantsClipboard func() bool
}

// ClientConn is the connection to a desktop's VNC server. Its methods are safe
// for concurrent use, but Run is called once.
type ClientConn struct {
	conn      net.Conn // beneath any TLS, so that closing it never waits
	config    ClientConfig
	name      string
	open      bool
	encodings []encoding
	relative  atomic.Bool
	// life ends with the connection, and keeps the cause.
	life context.Context
	end  context.CancelCauseFunc

	decoder decoder // belongs to Connect, then to Run

	writeMu sync.Mutex
	input   []byte

	// The decoder never writes, or it could deadlock with a server that is
	// itself writing. It notes what is owed, and wakes writeOwed.
	wake chan struct{}

	mu         sync.Mutex
	size       image.Point
	owed       []byte
	owesUpdate bool // an incremental request
	progress   progress
	// offset is added to the pointer's position.
	offset image.Point
	// offered is the text that the server has been told of, and fetches when a program pastes.
	offered string
}

// Connect performs a client's handshake, sharing the desktop with others, and
// returns once a whole frame is in screen. It closes conn if that fails;
// closing conn is also the way to interrupt it.
func Connect(conn net.Conn, config ClientConfig, screen *framebuffer.Screen) (*ClientConn, error) {
	c := &ClientConn{conn: conn, config: config, wake: make(chan struct{}, 1)}
	c.life, c.end = context.WithCancelCause(context.Background())
	c.decoder = decoder{client: c, in: newStream(conn, upstreamBufferSize), painter: screen.NewPainter()}
	if err := c.handshake(config); err != nil {
		return nil, c.fail(fmt.Errorf("handshake with the VNC server: %w", err))
	}
	go c.writeOwed()
	late := time.AfterFunc(handshakeTimeout, func() {
		_ = c.fail(fmt.Errorf("the VNC server sent no whole frame within %v", handshakeTimeout))
	})
	defer late.Stop()
	for !c.decoder.connected {
		if err := c.decoder.readMessage(); err != nil {
			return nil, c.fail(err)
		}
	}
	c.progress.choose(c.decoder.abilities)
	if c.QEMU() {
		c.offset = image.Pt(1, 1)
	}
	return c, nil
}

func (c *ClientConn) handshake(config ClientConfig) error {
	in := &c.decoder.in
	_ = c.conn.SetDeadline(time.Now().Add(handshakeTimeout))
	var err error
	if c.open, err = in.logIn(config); err != nil {
		return err
	}
	const shared = 1
	if err := in.write([]byte{shared}); err != nil {
		return err
	}
	serverInit, err := in.take(4 + pixelFormatSize)
	if err != nil {
		return err
	}
	size := parsePoint(serverInit)
	if c.name, err = in.text(); err != nil {
		return err
	}
	if err := c.decoder.resize(size); err != nil {
		return err
	}

	c.owed = nativeFormat.appendTo([]byte{typeSetPixelFormat, 0, 0, 0})
	c.encodings = encodingsFor(c.conn.RemoteAddr())
	for range echoTrials {
		c.owed = appendEncodings(c.owed, append(c.encodings, encodingExtendedDesktopSize))
	}
	c.owed = appendUpdateRequest(c.owed, false, image.Rectangle{Max: size})
	signal(c.wake)
	return nil
}

// encodingsFor leaves ZRLE out on the same machine, where compressing costs
// more than copying. TigerVNC uses it whenever it is listed, even after Raw.
func encodingsFor(server net.Addr) []encoding {
	list := []encoding{
		encodingZRLE, encodingCopyRect, encodingRaw,
		encodingDesktopSize,
		// These serve as barriers.
		encodingFence, encodingExtendedClipboard,
		// Without these two, servers draw the cursor into the pixels.
		encodingCursor, encodingPointerPosition,
		// Without the LED state, servers type a capital by toggling Caps Lock.
		encodingLEDState, encodingPointerMode,
	}
	tcp, isTCP := server.(*net.TCPAddr)
	if _, isUnix := server.(*net.UnixAddr); isUnix || isTCP && tcp.IP.IsLoopback() {
		return list[1:]
	}
	return list
}

func appendEncodings(wire []byte, list []encoding) []byte {
	wire = be.AppendUint16(append(wire, typeSetEncodings, 0), uint16(len(list)))
	for _, listed := range list {
		wire = be.AppendUint32(wire, uint32(listed))
	}
	return wire
}

// Run keeps the screen up to date until the connection ends, closes it, and
// returns the cause: net.ErrClosed after Close. Barrier and Refresh need it.
func (c *ClientConn) Run() error {
	for c.life.Err() == nil {
		if err := c.decoder.readMessage(); err != nil {
			return c.fail(err)
		}
	}
	return context.Cause(c.life)
}

// Send writes events in one write, with pointer positions clamped to the
// screen. A failure ends the connection, as a message may be half written.
func (c *ClientConn) Send(events ...Input) error {
	c.mu.Lock()
	size, offset, hoardsPointer := c.size, c.offset, c.progress.method == byEcho
	c.mu.Unlock()

	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	c.input = c.input[:0]
	for _, event := range events {
		if pointer, isPointer := event.(PointerEvent); isPointer {
			event = PointerEvent{Buttons: pointer.Buttons, X: pointer.X + offset.X, Y: pointer.Y + offset.Y}
		}
		if text, isText := event.(CutText); isText && c.offer(text.Text) {
			c.input = appendExtendedClipboard(c.input, clipboardNotify, nil)
		} else {
			c.input = event.appendTo(c.input, size.Add(offset))
		}
	}
	if hoardsPointer && slices.ContainsFunc(events, isPointerEvent) {
		c.input = flushKey.appendTo(c.input, size)
	}
	return c.write(c.input)
}

// flushKey lets go of the right Shift key, which is never down. x11vnc keeps
// pointer events from the X server for some 15 ms, or until a key event.
var flushKey = KeyEvent{Keysym: 0xffe2}

func isPointerEvent(event Input) bool {
	_, is := event.(PointerEvent)
	return is
}

// write needs writeMu.
func (c *ClientConn) write(wire []byte) error {
	if _, err := (timedWriter{c.decoder.in.conn, upstreamWriteTimeout}).Write(wire); err != nil {
		return c.fail(fmt.Errorf("writing to the VNC server: %w", err))
	}
	return nil
}

func (c *ClientConn) writeOwed() {
	var wire []byte
	for {
		select {
		case <-c.life.Done():
			return
		case <-c.wake:
		}
		c.mu.Lock()
		wire, c.owed = c.owed, wire[:0]
		if c.owesUpdate {
			wire, c.owesUpdate = appendUpdateRequest(wire, true, image.Rectangle{Max: c.size}), false
		}
		c.mu.Unlock()

		c.writeMu.Lock()
		_ = c.write(wire) // a failure ends c.life
		c.writeMu.Unlock()
	}
}

func (c *ClientConn) requestUpdate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.owesUpdate = true
	signal(c.wake)
}

// Relative reports whether the server takes pointer positions as deltas, as
// QEMU does without a tablet. Nobody can then know where a click lands.
func (c *ClientConn) Relative() bool { return c.relative.Load() }

// QEMU reports whether the server is QEMU's own, which alone tells its pointer's mode.
// It presses keys by their place on a US keyboard, and queues them.
func (c *ClientConn) QEMU() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.progress.server.pointerModes
}

// NudgePointer moves where every later pointer event lands. For QEMU, whose scaling
// to a tablet's range and back loses a pixel, one is added from the start.
func (c *ClientConn) NudgePointer(by image.Point) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.offset = c.offset.Add(by)
}

// Open reports whether the server also admits clients that have no password.
func (c *ClientConn) Open() bool { return c.open }

// Name returns the desktop's name, which is untrusted text.
func (c *ClientConn) Name() string { return c.name }

// Close ends the connection and every call that waits on it.
func (c *ClientConn) Close() error {
	_ = c.fail(net.ErrClosed)
	return nil
}

// fail ends the connection and returns the first cause that it was given.
func (c *ClientConn) fail(cause error) error {
	c.end(cause)
	c.conn.Close()
	return context.Cause(c.life)
}
