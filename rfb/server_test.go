package rfb

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"os"
	"slices"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	vnc "github.com/mitchellh/go-vnc"

	"github.com/rfbgate/rfbgate/framebuffer"
)

var (
	setDesktopSize = append([]byte{251, 0, 3, 32, 2, 88, 1, 0}, make([]byte, 16)...)
	keyA           = []byte{4, 1, 0, 0, 0, 0, 0, 'a'}

	everyMessage = slices.Concat(
		setPixelFormat(nativeFormat), setEncodings(7, encodingZRLE, -258, -316),
		[]byte{3, 1, 0, 1, 0, 2, 0, 3, 0, 4},
		[]byte{4, 2, 0, 0, 0x12, 0x34, 0xff, 0x0d},
		[]byte{5, 0x81, 0xea, 0x60, 0, 9},
		[]byte{6, 0, 0, 0, 0, 0, 0, 3, 'h', 'i', '\n'},
		setDesktopSize, keyA,
	)
)

func wholeFrame(t testing.TB, screen *framebuffer.Screen) (*framebuffer.Frame, []image.Rectangle) {
	view := screen.NewView()
	t.Cleanup(view.Close)
	return view.Update(everywhere, false)
}

func TestReadWholeOrByteByByte(t *testing.T) {
	want := []Message{
		UpdateRequest{Incremental: true, Area: image.Rect(1, 2, 4, 6)}, KeyEvent{Down: true, Keysym: 0x1234ff0d},
		PointerEvent{Buttons: 1, X: 60000, Y: 9}, CutText{Text: "hi\n"}, ResizeRequest{}, KeyEvent{Down: true, Keysym: 'a'},
	}
	for _, deliver := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
		viewer := saying(viewerGreeting, everyMessage)
		viewer.says = deliver(viewer.says)
		server, err := Accept(viewer, ServerConfig{NoPassword: true, Size: small.Max})
		check(t, err)
		if got, err := readAll(server); !slices.Equal(got, want) || !errors.Is(err, io.EOF) {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestEveryOtherMessageTypeIsRefused(t *testing.T) {
	names := map[int]string{1: "FixColourMapEntries", 7: "file transfer", 127: "VMware", 132: "upload", 150: "Continuous",
		248: "Fence", 250: "xvp", 253: "gii", 255: "QEMU", 80: "unknown"}
	// Asking for an extension does not open it.
	asking := setEncodings(-257, -258, -259, -305, -309, -312, -313, -316, encodingExtendedClipboard)
	for messageType := range 256 {
		if slices.Contains([]int{0, 2, 3, 4, 5, 6, 251}, messageType) {
			continue
		}
		server, heard := acceptScript(t, small.Max, asking, []byte{byte(messageType)}, keyA, keyA)
		messages, err := readAll(server)
		expectError(t, err, fmt.Sprintf("type %d ", messageType))
		expectError(t, err, names[messageType])
		if len(messages) > 0 || heard.Len() > 0 {
			t.Errorf("type %d: got %v, and said %q", messageType, messages, heard)
		}
	}
}

func TestReadLimits(t *testing.T) {
	cutText := func(length uint32) []byte { return be.AppendUint32([]byte{6, 0, 0, 0}, length) }
	format := func(offset int, value byte) []byte {
		wire := setPixelFormat(nativeFormat)
		wire[4+offset] = value
		return wire
	}
	for _, test := range []struct {
		wire  []byte
		cause string
	}{
		{cutText(maxCutText + 1), "expected at most 1048576"},
		{cutText(0xfffffff8), "extended clipboard"},
		{cutText(0x80000000), "extended clipboard"},
		{cutText(5), "ClientCutText: unexpected EOF"},
		{keyA[:7], "KeyEvent: unexpected EOF"},
		{setDesktopSize[:20], "SetDesktopSize: unexpected EOF"},
		{setEncodings(make([]encoding, maxEncodings+1)...), "got 1025 encodings"},
		{format(0, 24), "24 bits per pixel"},
		{format(3, 0), "colour-map"},
		{format(5, 200), "maximum 200"},
		{format(10, 25), "at bit 25"},
	} {
		server, _ := acceptScript(t, small.Max, test.wire)
		messages, err := readAll(server)
		if expectError(t, err, test.cause); len(messages) > 0 {
			t.Errorf("%s: got %v", test.cause, messages)
		}
	}
	server, _ := acceptScript(t, small.Max, setEncodings(make([]encoding, maxEncodings)...), cutText(maxCutText), make([]byte, maxCutText))
	if messages, err := readAll(server); len(messages) != 1 || !errors.Is(err, io.EOF) {
		t.Errorf("at the limits: got %v, %v", messages, err)
	}
}

// acceptPipe returns a server, and its viewer's end after the handshake.
func acceptPipe(t *testing.T, near, far net.Conn) (*ServerConn, stream) {
	viewer, greeted := newStream(near, 4096), make(chan error)
	go func() {
		_, err := viewer.logIn(ClientConfig{})
		greeted <- errors.Join(err, viewer.write([]byte{1}), viewer.skip(24))
	}()
	server, err := Accept(far, ServerConfig{NoPassword: true, Size: small.Max})
	check(t, errors.Join(err, <-greeted))
	return server, viewer
}

func TestViewerMayIdleButNotWithinAMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		server, viewer := acceptPipe(t, near, far)
		go func() {
			time.Sleep(time.Hour)
			// asyncvnc leaves out two bytes of padding, so that its length is wrong.
			_ = viewer.write(append(slices.Clone(keyA), "\x06\x00\x00\x00\x00\x05hello"...))
		}()
		start := time.Now()
		messages, err := readAll(server)
		if len(messages) != 1 || !errors.Is(err, os.ErrDeadlineExceeded) || time.Since(start) != time.Hour+messageTimeout {
			t.Errorf("got %v, %v after %v", messages, err, time.Since(start))
		}
	})
}

func TestStalledViewerIsStillRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		server, viewer := acceptPipe(t, near, far)
		written := make(chan error)
		go func() { written <- server.WriteUpdate(wholeFrame(t, scribbledScreen(small.Max, seeded(1)))) }()
		readKey := func() {
			go func() { _ = viewer.write(keyA) }()
			if message, err := server.Read(); message != (KeyEvent{Down: true, Keysym: 'a'}) {
				t.Errorf("got %v, %v", message, err)
			}
		}
		synctest.Wait()
		readKey()
		if err := <-written; !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		readKey()
	})
}

func TestInputSurvivesAHangUpWithUnreadPixels(t *testing.T) {
	near, far := tcpPair(t)
	server, viewer := acceptPipe(t, near, far)
	frame, areas := wholeFrame(t, scribbledScreen(small.Max, seeded(1)))
	check(t, server.WriteUpdate(frame, areas))
	const keys = 2000
	check(t, viewer.write(bytes.Repeat(keyA, keys)))
	near.Close()
	for server.WriteUpdate(frame, areas) == nil {
	}
	if messages, _ := readAll(server); len(messages) != keys {
		t.Errorf("got %d of %d keys", len(messages), keys)
	}
}

func TestResizeIsAnnouncedWithItsPixels(t *testing.T) {
	larger := image.Rect(0, 0, 50, 35)
	screen := framebuffer.NewScreen()
	resizeScreen(screen, larger.Max)
	frame, _ := wholeFrame(t, screen)
	for _, test := range []struct {
		encodings    []encoding
		announcement []byte
	}{
		{[]encoding{encodingDesktopSize}, rectangle(larger, encodingDesktopSize)},
		{[]encoding{encodingExtendedDesktopSize, encodingDesktopSize}, rectangle(larger, encodingDesktopSize)},
		{[]encoding{encodingExtendedDesktopSize}, layout(larger.Max, resizedByServer)},
		{nil, nil},
	} {
		server, heard := acceptScript(t, small.Max, setEncodings(test.encodings...))
		_, _ = readAll(server)
		err := server.WriteUpdate(frame, []image.Rectangle{probeArea})
		if test.announcement == nil {
			expectError(t, err, "from 40x30 to 50x35, and the viewer cannot follow")
			continue
		}
		check(t, errors.Join(err, server.WriteUpdate(frame, []image.Rectangle{probeArea, larger.Add(larger.Max)})))
		if want := append(update(test.announcement, grey(larger, 0)), update(grey(probeArea, 0))...); !bytes.Equal(heard.Bytes(), want) {
			t.Errorf("%v: got % x", test.encodings, heard.Next(48))
		}
	}
}

func TestResizeRequestIsRefusedAfterTheFirstPicture(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		screen := framebuffer.NewScreen()
		resizeScreen(screen, small.Max)
		server, heard := acceptScript(t, small.Max, setEncodings(encodingExtendedDesktopSize), setDesktopSize, setDesktopSize)
		refusal := update(layout(small.Max, image.Pt(1, 1)))
		request := func() {
			_, err := server.Read()
			check(t, err)
			synctest.Wait()
		}
		request()
		check(t, server.WriteUpdate(wholeFrame(t, screen)))
		request()
		if !bytes.Equal(heard.Bytes(), slices.Concat(update(grey(small, 0)), refusal, refusal)) {
			t.Errorf("got %d bytes, starting % x", heard.Len(), heard.Next(48))
		}
	})
}

func TestIndependentClient(t *testing.T) {
	screen := scribbledScreen(small.Max, seeded(3))
	near, far := tcpPair(t)
	received := make(chan Message, 2)
	go func() {
		_ = serve(far, ServerConfig{Password: "secret", Name: "desk"}, screen, func(m Message) { received <- m })
	}()
	updates := make(chan vnc.ServerMessage, 1)
	client, err := vnc.Client(near, &vnc.ClientConfig{
		Auth: []vnc.ClientAuth{&vnc.PasswordAuth{Password: "secret"}}, Exclusive: true, ServerMessageCh: updates,
	})
	check(t, err)
	check(t, errors.Join(client.KeyEvent('a', true), client.PointerEvent(vnc.ButtonRight, 7, 8), client.FramebufferUpdateRequest(false, 3, 4, 20, 10)))
	if key, pointer := <-received, <-received; key != (KeyEvent{true, 'a'}) || pointer != (PointerEvent{4, 7, 8}) || client.DesktopName != "desk" {
		t.Errorf("got %v and %v on %q", key, pointer, client.DesktopName)
	}
	piece := (<-updates).(*vnc.FramebufferUpdateMessage).Rectangles[0]
	got := &image.RGBA{Rect: image.Rect(0, 0, int(piece.Width), int(piece.Height)).Add(image.Pt(int(piece.X), int(piece.Y))), Stride: 4 * int(piece.Width)}
	for _, colour := range piece.Enc.(*vnc.RawEncoding).Colors {
		got.Pix = append(got.Pix, byte(colour.R), byte(colour.G), byte(colour.B), 0xff)
	}
	check(t, samePicture(got, screen.Crop(image.Rect(3, 4, 23, 14))))
}
