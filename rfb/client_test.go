package rfb

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"image"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/rfbgate/rfbgate/framebuffer"
)

// mock is a VNC server that a test drives by hand, within synctest.
type mock struct {
	conn net.Conn
	mu   sync.Mutex
	wire []byte
}

func (m *mock) Write(wire []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.wire = append(m.wire, wire...)
	return len(wire), nil
}

func startMock(greeting []byte) (net.Conn, *mock) {
	near, far := net.Pipe()
	m := &mock{conn: far}
	go func() { _, _ = io.Copy(m, far) }()
	go func() { _, _ = far.Write(greeting) }()
	return near, m
}

// connectMock connects to a server that says extras before its first frame.
func connectMock(t *testing.T, extras ...[]byte) (*ClientConn, *framebuffer.Screen, *mock) {
	conn, server := startMock(slices.Concat(serverGreeting(small.Max), slices.Concat(extras...), update(grey(small, 1))))
	client, screen := follow(t, conn, ClientConfig{})
	return client, screen, server
}

func (m *mock) say(parts ...[]byte) {
	synctest.Wait()
	_, _ = m.conn.Write(slices.Concat(parts...))
	synctest.Wait()
}

func (m *mock) stopReading() {
	synctest.Wait()
	_ = m.conn.SetReadDeadline(time.Now())
	synctest.Wait()
}

// heard returns what the client has said since the last call.
func (m *mock) heard() []byte {
	synctest.Wait()
	m.mu.Lock()
	defer m.mu.Unlock()
	wire := m.wire
	m.wire = nil
	return wire
}

// zrle makes a rectangle that starts a zlib stream.
func zrle(area image.Rectangle, tiles ...byte) []byte {
	var compressed bytes.Buffer
	stream := zlib.NewWriter(&compressed)
	_, _ = stream.Write(tiles)
	stream.Flush()
	return rectangle(area, encodingZRLE, appendText(nil, compressed.String())...)
}

var (
	capabilities = []byte{typeServerCutText, 0, 0, 0, 0xff, 0xff, 0xff, 0xf8, 1, 0, 0, 1, 0, 0, 0, 0}

	everyServerMessage = slices.Concat(
		update(layout(small.Max, resizedByServer)), fence(fenceRequest, 0), capabilities,
		update(grey(image.Rect(0, 0, 40, 10), 1)), update(grey(image.Rect(0, 10, 40, 30), 2)),
		[]byte{typeBell}, appendText([]byte{typeServerCutText, 0, 0, 0}, "copied"),
		update(
			rectangle(image.Rect(1, 1, 10, 3), encodingCursor, make([]byte, 9*2*4+2*2)...),
			rectangle(image.Rect(5, 5, 5, 5), encodingPointerPosition),
			rectangle(image.Rectangle{}, encodingLEDState, 4),
			rectangle(small, encodingPointerMode),
			rectangle(image.Rect(0, 5, 40, 25), encodingCopyRect, 0, 0, 0, 0),
			zrle(image.Rect(0, 29, 40, 30), tileSolid, 3, 3, 3),
		),
	)
)

func TestClientReadsEverythingWholeOrByteByByte(t *testing.T) {
	for _, deliver := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader} {
		server, screen := saying(serverGreeting(small.Max), everyServerMessage), framebuffer.NewScreen()
		server.says = deliver(server.says)
		client, err := Connect(server, ClientConfig{}, screen)
		check(t, err)
		if last := screen.Crop(image.Rect(39, 29, 40, 30)); last.Pix[0] != 2 || client.Relative() {
			t.Errorf("after Connect: got %v, relative %v", last.Pix, client.Relative())
		}
		if err := client.Run(); !errors.Is(err, io.EOF) || !client.Relative() {
			t.Errorf("got %v, relative %v", err, client.Relative())
		}
		for y, want := range map[int]uint8{0: 1, 14: 1, 15: 2, 28: 2, 29: 3} {
			if got := screen.Crop(small).RGBAAt(5, y).R; got != want {
				t.Errorf("row %d: got %d, expected %d", y, got, want)
			}
		}
	}
}

func TestBadServerEndsTheConnectionAndLeavesTheScreen(t *testing.T) {
	pair := image.Rect(0, 0, 2, 1)
	after := func(bad []byte) []byte { return update(grey(small.Inset(5), 9), bad) }
	for _, test := range []struct {
		wire  []byte
		cause string
	}{
		{[]byte{1}, "message type 1"},
		{[]byte{250}, "message type 250"},
		{[]byte{3, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff}, "ServerCutText of 2147483647"},
		{[]byte{3, 0, 0, 0, 0x80, 0, 0, 0}, "ServerCutText of 2147483648"},
		{fence(fenceRequest, make([]byte, 65)...), "fence of 65"},
		{after(rectangle(small, 7)), "encoding 7 was not asked for"},
		{after(rectangle(everywhere, encodingRaw)), "outside the screen"},
		{after(rectangle(small.Add(image.Pt(0, 1)), encodingZRLE)), "outside the screen"},
		{after(rectangle(small, encodingCopyRect, 0, 1, 0, 0)), "its source"},
		{after(rectangle(pair, encodingRaw, 1, 2, 3)), "unexpected EOF"},
		{after(rectangle(everywhere, encodingCursor)), "cursor of at most"},
		{after(rectangle(everywhere, encodingDesktopSize)), "a screen of 16384x16384"},
		{after(layout(image.Point{}, resizedByServer)), "a screen of 0x0"},
		{after(rectangle(pair, encodingZRLE, 0xff, 0xff, 0xff, 0xff, 1, 2)), "invalid header"},
		{after(zrle(pair, 17)), "subencoding 17"},
		{after(zrle(pair, 129)), "subencoding 129"},
		{after(zrle(pair, tileRaw, 1, 2, 3)), "unexpected EOF"},
		{after(zrle(pair, 3, 1, 1, 1, 2, 2, 2, 3, 3, 3, 0xf0)), "colour 3 of a palette of 3"},
		{after(zrle(pair, 130, 1, 1, 1, 2, 2, 2, 2)), "colour 2 of a palette of 2"},
		{after(zrle(pair, tileRuns, 1, 1, 1, 2)), "run of 3"},
		{after(zrle(pair, make([]byte, 1<<20)...)), "more data than"},
	} {
		screen := framebuffer.NewScreen()
		client, err := Connect(saying(serverGreeting(small.Max), update(grey(small, 1)), test.wire), ClientConfig{}, screen)
		check(t, err)
		before := screen.Crop(everywhere)
		expectError(t, client.Run(), test.cause)
		expectError(t, client.Barrier(t.Context()), test.cause)
		check(t, samePicture(screen.Crop(everywhere), before))
	}
}

func TestClientSharesAndKeepsARequestOutstanding(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, screen, server := connectMock(t)
		if got := server.heard(); !bytes.HasPrefix(got, viewerGreeting) || !bytes.HasSuffix(got, appendUpdateRequest(nil, true, small)) {
			t.Errorf("got % x", got)
		}
		larger := image.Rect(0, 0, 300, 50)
		server.say(update(rectangle(larger, encodingDesktopSize)))
		if got := server.heard(); !bytes.HasSuffix(got, appendUpdateRequest(nil, true, larger)) || screen.Size() != larger.Max {
			t.Errorf("got % x and a screen of %v", got, screen.Size())
		}

		check(t, client.Send(KeyEvent{Down: true, Keysym: 'a'}, PointerEvent{Buttons: 0x81, X: 60000, Y: -1}))
		if got := server.heard(); !bytes.Equal(got, append(slices.Clone(keyA), 5, 1, 1, 43, 0, 0)) {
			t.Errorf("got % x", got)
		}

		const syncNext = 1 << 2
		server.say(fence(fenceRequest|fenceBlockBefore|syncNext, 7, 8))
		if got := server.heard(); !bytes.Equal(got, fence(fenceBlockBefore, 7, 8)) {
			t.Errorf("got % x", got)
		}
	})
}

func TestHungServerTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, screen, server := connectMock(t)
		server.say(update(grey(small, 2))[:100])
		if screen.Crop(probeArea).Pix[0] != 1 {
			t.Error("a part of an update is on the screen")
		}
		if err := client.Refresh(t.Context()); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("stalled within an update: got %v", err)
		}

		client, _, server = connectMock(t)
		server.stopReading()
		if err := client.Send(KeyEvent{}); !errors.Is(err, os.ErrDeadlineExceeded) || !errors.Is(context.Cause(client.life), err) {
			t.Errorf("not reading: got %v", err)
		}
	})
}

func TestFenceFloodIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _, server := connectMock(t)
		server.stopReading()
		server.say(bytes.Repeat(fence(fenceRequest), maxOwed))
		expectError(t, context.Cause(client.life), "faster than it reads")
	})
}
