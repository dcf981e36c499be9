package rfb

import (
	"crypto/tls"
	"errors"
	"fmt"
	"image"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// ServerConfig says how to greet a viewer. The zero value refuses everybody.
type ServerConfig struct {
	// Password is required of the viewer if set. Only its first eight bytes count.
	Password string
	// NoPassword admits anybody while Password is empty.
	NoPassword bool
	// TLS, if set, is required of the viewer, by VeNCrypt.
	TLS *tls.Config
	// Attempt, if set, is told of each password that is tried. Its error turns away even the right one.
	Attempt func(correct bool) error
	Name    string
	Size    image.Point
}

// ServerConn is the connection to one viewer. One goroutine may call Read
// while others call WriteUpdate. The caller closes the net.Conn.
type ServerConn struct {
	in stream

	// wishes is replaced by Read, and never changed in place.
	wishes atomic.Pointer[wishes]
	// refusalOwed is set until the viewer is told that it may not resize.
	refusalOwed atomic.Bool

	writeMu sync.Mutex
	out     encoder
	size    image.Point // as the viewer knows it
	painted bool        // whether it has had an update
}

// wishes is how a viewer wants its updates.
type wishes struct {
	converter           *converter
	encoding            encoding
	desktopSize         bool
	extendedDesktopSize bool
}

// viewerBufferSize holds the longest list of encodings.
const viewerBufferSize = 4 * maxEncodings

// Accept performs a server's handshake. It closes conn if that fails.
func Accept(conn net.Conn, config ServerConfig) (*ServerConn, error) {
	c := &ServerConn{in: newStream(conn, viewerBufferSize), size: config.Size}
	if err := c.handshake(config); err != nil {
		conn.Close()
		return nil, fmt.Errorf("handshake with the viewer: %w", err)
	}
	c.wishes.Store(&wishes{converter: nativeConverter})
	return c, nil
}

func (c *ServerConn) handshake(config ServerConfig) error {
	if config.Password == "" && !config.NoPassword {
		return errors.New("neither Password nor NoPassword is set")
	}
	if err := checkSize(config.Size); err != nil {
		return err
	}
	_ = c.in.conn.SetDeadline(time.Now().Add(handshakeTimeout))
	if err := c.in.admitClient(config); err != nil {
		return err
	}
	// ClientInit's wish to have the desktop to itself is ignored.
	if err := c.in.skip(1); err != nil {
		return err
	}
	return c.in.write(appendText(nativeFormat.appendTo(appendPoint(nil, config.Size)), config.Name))
}

// Read returns the viewer's next request, or io.EOF if it hung up between
// messages. After any error the connection is of no more use.
func (c *ServerConn) Read() (Message, error) {
	for {
		messageType, err := c.in.nextMessage()
		if err != nil {
			return nil, err
		}
		kind, offered := clientMessages[messageType]
		if !offered {
			return nil, unoffered(messageType)
		}
		var message Message
		head, err := c.in.take(kind.headSize)
		if err == nil {
			message, err = kind.read(c, head)
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", kind.name, err)
		}
		if message != nil {
			return message, nil
		}
	}
}

// clientMessages is all that a viewer may send. The head is the fixed part
// after the type. A message that is dealt with here is read as nil.
var clientMessages = map[byte]struct {
	name     string
	headSize int
	read     func(c *ServerConn, head []byte) (Message, error)
}{
	typeSetPixelFormat: {"SetPixelFormat", 3 + pixelFormatSize, (*ServerConn).readPixelFormat},
	typeSetEncodings:   {"SetEncodings", 3, (*ServerConn).readEncodings},
	typeUpdateRequest:  {"FramebufferUpdateRequest", 9, (*ServerConn).readUpdateRequest},
	typeKeyEvent:       {"KeyEvent", 7, (*ServerConn).readKey},
	typePointerEvent:   {"PointerEvent", 5, (*ServerConn).readPointer},
	typeClientCutText:  {"ClientCutText", 7, (*ServerConn).readCutText},
	typeSetDesktopSize: {"SetDesktopSize", 7, (*ServerConn).readResize},
}

func (c *ServerConn) readPixelFormat(head []byte) (Message, error) {
	format, err := parsePixelFormat(head[3:])
	if err != nil {
		return nil, err
	}
	next := *c.wishes.Load()
	next.converter = newConverter(format)
	c.wishes.Store(&next)
	return nil, nil
}

func (c *ServerConn) readEncodings(head []byte) (Message, error) {
	count := int(be.Uint16(head[1:]))
	if count > maxEncodings {
		return nil, fmt.Errorf("got %d encodings, expected at most %d", count, maxEncodings)
	}
	list, err := c.in.take(4 * count)
	if err != nil {
		return nil, err
	}
	next := wishes{converter: c.wishes.Load().converter}
	for index := count - 1; index >= 0; index-- { // so that the first one wins
		switch listed := encoding(be.Uint32(list[4*index:])); listed {
		case encodingRaw, encodingHextile, encodingZlib, encodingZRLE:
			next.encoding = listed
		case encodingDesktopSize:
			next.desktopSize = true
		case encodingExtendedDesktopSize:
			next.extendedDesktopSize = true
		}
	}
	c.wishes.Store(&next)
	return nil, nil
}

func (*ServerConn) readUpdateRequest(head []byte) (Message, error) {
	return UpdateRequest{Incremental: head[0] != 0, Area: parseArea(head[1:])}, nil
}

func (*ServerConn) readKey(head []byte) (Message, error) {
	return KeyEvent{Down: head[0] != 0, Keysym: be.Uint32(head[3:])}, nil
}

func (*ServerConn) readPointer(head []byte) (Message, error) {
	at := parsePoint(head[1:])
	return PointerEvent{Buttons: head[0] & buttonBits, X: at.X, Y: at.Y}, nil
}

func (c *ServerConn) readCutText(head []byte) (Message, error) {
	length := int(int32(be.Uint32(head[3:])))
	switch {
	case length < 0:
		return nil, errors.New("got the extended clipboard, which was not offered")
	case length > maxCutText:
		return nil, fmt.Errorf("got %d bytes, expected at most %d", length, maxCutText)
	}
	text, err := c.in.bytes(length)
	return CutText{Text: fromLatin1(text)}, err
}

func (c *ServerConn) readResize(head []byte) (Message, error) {
	if err := c.in.skip(int(head[5]) * screenLayoutSize); err != nil {
		return nil, err
	}
	// Reading must never wait for a viewer that is slow to take its updates.
	if c.wishes.Load().extendedDesktopSize && !c.refusalOwed.Swap(true) {
		go c.writeRefusal()
	}
	return ResizeRequest{}, nil
}
