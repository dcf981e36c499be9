package rfb

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rfbgate/rfbgate/framebuffer"
)

func TestMain(m *testing.M) {
	// The fuzzing engine leaves its signal handler running.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("os/signal.NotifyContext.func1"))
}

var everywhere = image.Rect(0, 0, maxSide, maxSide)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t testing.TB, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got error %v, expected one with %q", err, cause)
	}
}

func samePicture(got, want *image.RGBA) error {
	if got.Rect != want.Rect {
		return fmt.Errorf("got a picture of %v, expected %v", got.Rect, want.Rect)
	}
	var wrong image.Rectangle
	for index := 0; index < len(got.Pix); index += 4 {
		if !bytes.Equal(got.Pix[index:index+4], want.Pix[index:index+4]) {
			wrong = wrong.Union(probeArea.Add(got.Rect.Min).Add(image.Pt(index%got.Stride/4, index/got.Stride)))
		}
	}
	if !wrong.Empty() {
		return fmt.Errorf("pixels differ within %v", wrong)
	}
	return nil
}

// follow connects, and runs the client until the test ends.
func follow(t testing.TB, conn net.Conn, config ClientConfig) (*ClientConn, *framebuffer.Screen) {
	t.Helper()
	screen := framebuffer.NewScreen()
	client, err := Connect(conn, config, screen)
	check(t, err)
	done := make(chan error)
	go func() { done <- client.Run() }()
	t.Cleanup(func() { client.Close(); <-done })
	return client, screen
}

// scribble fills an area with runs from a palette. The numbers of colours and
// the lengths of runs reach every kind of ZRLE tile.
func scribble(screen *framebuffer.Screen, area image.Rectangle, random *rand.Rand) {
	palette := make([]uint32, []int{1, 2, 3, 4, 5, 16, 17, 127, 128, 5000}[random.IntN(10)])
	for index := range palette {
		palette[index] = random.Uint32()
	}
	longest := []int{1, 3, 20, 700}[random.IntN(4)]
	painter := screen.NewPainter()
	for pixels := painter.Paint(area); len(pixels) > 0; {
		colour := palette[random.IntN(len(palette))]
		for range min(1+random.IntN(longest), len(pixels)/4) {
			le.PutUint32(pixels, colour)
			pixels = pixels[4:]
		}
	}
	painter.Commit()
}

func scribbledScreen(size image.Point, random *rand.Rand) *framebuffer.Screen {
	screen := framebuffer.NewScreen()
	resizeScreen(screen, size)
	scribble(screen, image.Rectangle{Max: size}, random)
	return screen
}

func resizeScreen(screen *framebuffer.Screen, size image.Point) {
	painter := screen.NewPainter()
	painter.Resize(size)
	painter.Commit()
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

// serve shows a screen to one viewer until either side fails. It passes on
// all messages but update requests.
func serve(conn net.Conn, config ServerConfig, screen *framebuffer.Screen, received func(Message)) error {
	defer conn.Close()
	config.Size = screen.Size()
	view := screen.NewView()
	defer view.Close()
	server, err := Accept(conn, config)
	if err != nil {
		return err
	}
	requests := make(chan UpdateRequest, 64)
	var readErr error
	go func() {
		defer close(requests)
		for readErr == nil {
			var message Message
			message, readErr = server.Read()
			if request, ok := message.(UpdateRequest); ok {
				requests <- request
			} else if readErr == nil {
				received(message)
			}
		}
	}()
	var wanted *UpdateRequest
	for {
		select {
		case request, open := <-requests:
			if !open {
				return readErr
			}
			wanted = &request
		case <-view.Changed():
		}
		if wanted == nil {
			continue
		}
		if frame, areas := view.Update(wanted.Area, wanted.Incremental); len(areas) > 0 {
			wanted = nil
			if server.WriteUpdate(frame, areas) != nil {
				conn.Close()
			}
		}
	}
}

// script is a peer that says a fixed text and records what it is told.
type script struct {
	net.Conn
	says  io.Reader
	heard io.Writer
}

func (s script) Read(into []byte) (int, error)  { return s.says.Read(into) }
func (s script) Write(wire []byte) (int, error) { return s.heard.Write(wire) }
func (script) Close() error                     { return nil }
func (script) RemoteAddr() net.Addr             { return nil }
func (script) SetDeadline(time.Time) error      { return nil }
func (script) SetReadDeadline(time.Time) error  { return nil }
func (script) SetWriteDeadline(time.Time) error { return nil }

func saying(parts ...[]byte) script {
	return script{says: bytes.NewReader(slices.Concat(parts...)), heard: io.Discard}
}

// viewerGreeting is all that a viewer says in a handshake with no password.
var viewerGreeting = []byte("RFB 003.008\n\x01\x01")

// acceptScript accepts a viewer that says parts, and returns what it hears
// after the handshake.
func acceptScript(t testing.TB, size image.Point, parts ...[]byte) (*ServerConn, *bytes.Buffer) {
	t.Helper()
	viewer, heard := saying(viewerGreeting, slices.Concat(parts...)), new(bytes.Buffer)
	viewer.heard = heard
	server, err := Accept(viewer, ServerConfig{NoPassword: true, Size: size})
	check(t, err)
	heard.Reset()
	return server, heard
}

func readAll(server *ServerConn) (messages []Message, err error) {
	for {
		message, err := server.Read()
		if err != nil {
			return messages, err
		}
		messages = append(messages, message)
	}
}

func serverInit(size image.Point) []byte {
	return appendText(nativeFormat.appendTo(appendPoint(nil, size)), "desk")
}

// serverGreeting is all that a server says in a handshake with no password.
func serverGreeting(size image.Point) []byte {
	return append([]byte("RFB 003.008\n\x01\x01\x00\x00\x00\x00"), serverInit(size)...)
}

func update(rectangles ...[]byte) []byte {
	return append(be.AppendUint16([]byte{typeUpdate, 0}, uint16(len(rectangles))), slices.Concat(rectangles...)...)
}

func rectangle(area image.Rectangle, as encoding, data ...byte) []byte {
	return append(be.AppendUint32(appendArea(nil, area), uint32(as)), data...)
}

func grey(area image.Rectangle, level byte) []byte {
	return rectangle(area, encodingRaw, bytes.Repeat([]byte{level}, 4*area.Dx()*area.Dy())...)
}

func layout(size, reasonAndStatus image.Point) []byte {
	screen := image.Rectangle{Max: size}
	monitors := append(appendArea([]byte{1, 0, 0, 0, 0, 0, 0, 0}, screen), 0, 0, 0, 0)
	return rectangle(screen.Add(reasonAndStatus), encodingExtendedDesktopSize, monitors...)
}

func fence(flags uint32, payload ...byte) []byte {
	return append(append(be.AppendUint32([]byte{typeFence, 0, 0, 0}, flags), byte(len(payload))), payload...)
}

func setPixelFormat(format pixelFormat) []byte {
	return format.appendTo([]byte{typeSetPixelFormat, 0, 0, 0})
}

func setEncodings(list ...encoding) []byte { return appendEncodings(nil, list) }

func listen(t testing.TB) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

func tcpPair(t testing.TB) (near, far net.Conn) {
	listener := listen(t)
	near, err := net.Dial("tcp", listener.Addr().String())
	check(t, err)
	far, err = listener.Accept()
	check(t, err)
	t.Cleanup(func() { near.Close(); far.Close() })
	return near, far
}
