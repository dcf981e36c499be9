package rfb

import (
	"crypto/tls"
	"image"
	"slices"
	"testing"

	"github.com/rfbgate/rfbgate/framebuffer"
)

// FuzzViewer feeds a server whatever a viewer might say.
func FuzzViewer(f *testing.F) {
	f.Add(slices.Concat(viewerGreeting, everyMessage), false)
	f.Add(slices.Concat(viewerGreeting, setPixelFormat(randomFormat(seeded(1))), setEncodings(encodingZlib, -308), everyMessage[40:]), false)
	f.Add([]byte("RFB 003.003\n0123456789abcdef\x01"), true)
	screen := scribbledScreen(image.Pt(70, 20), seeded(1))
	f.Fuzz(func(t *testing.T, wire []byte, locked bool) {
		config := ServerConfig{NoPassword: true, Size: screen.Size()}
		if locked {
			config.Password = "secret"
		}
		server, err := Accept(saying(wire), config)
		if err == nil && locked {
			t.Fatal("admitted without the password")
		}
		view := screen.NewView()
		defer view.Close()
		for err == nil {
			var message Message
			switch message, err = server.Read(); message := message.(type) {
			case UpdateRequest:
				check(t, server.WriteUpdate(view.Update(message.Area, message.Incremental)))
			case PointerEvent:
				if message.Buttons > buttonBits {
					t.Fatalf("got %v", message)
				}
			}
		}
	})
}

func followToTheEnd(t *testing.T, parts ...[]byte) {
	screen := framebuffer.NewScreen()
	client, err := Connect(saying(parts...), ClientConfig{}, screen)
	if err != nil {
		return
	}
	if client.Run() == nil {
		t.Fatal("Run ended without a cause")
	}
	check(t, checkSize(screen.Size()))
}

// FuzzDesktop feeds a client whatever a server might say.
func FuzzDesktop(f *testing.F) {
	tiny := image.Rect(0, 0, 3, 2)
	f.Add(slices.Concat(serverGreeting(small.Max), everyServerMessage))
	f.Add(slices.Concat(serverGreeting(tiny.Max), update(grey(tiny, 1)),
		update(rectangle(small, encodingDesktopSize), rectangle(tiny, encodingCopyRect, 0, 1, 0, 1))))
	f.Add([]byte("RFB 003.003\n\x00\x00\x00\x00\x00\x00\x00\x02no"))
	f.Fuzz(func(t *testing.T, wire []byte) { followToTheEnd(t, wire) })
}

// FuzzVeNCrypt feeds both ends whatever might come before TLS. No such bytes can complete its handshake.
func FuzzVeNCrypt(f *testing.F) {
	f.Add([]byte("RFB 003.008\n\x13\x00\x02\x00\x00\x01\x04\x16\x03\x01"))
	f.Add([]byte("RFB 003.008\n\x02\x01\x13\x00\x02\x00\x02\x00\x00\x01\x04\x00\x00\x01\x05\x01"))
	f.Add(viewerGreeting)
	f.Add(slices.Concat(serverGreeting(small.Max), everyServerMessage))
	f.Fuzz(func(t *testing.T, wire []byte) {
		if _, err := Accept(saying(wire), ServerConfig{NoPassword: true, Size: small.Max, TLS: &tls.Config{}}); err == nil {
			t.Error("a viewer was admitted with no TLS")
		}
		if _, err := Connect(saying(wire), ClientConfig{TLS: &tls.Config{ServerName: "localhost"}}, framebuffer.NewScreen()); err == nil {
			t.Error("a server was followed with no TLS")
		}
	})
}

// FuzzZRLETiles reaches behind the compression, which random bytes rarely do.
func FuzzZRLETiles(f *testing.F) {
	f.Add(uint8(2), uint8(1), []byte{tileRaw, 1, 2, 3, 4, 5, 6})
	f.Add(uint8(65), uint8(1), []byte{tileRuns, 1, 2, 3, 63, tileSolid, 4, 5, 6})
	f.Add(uint8(3), uint8(2), []byte{2, 1, 1, 1, 2, 2, 2, 0xa0, 0x40})
	f.Add(uint8(3), uint8(1), []byte{130, 1, 1, 1, 2, 2, 2, 0, 0x81, 1})
	f.Fuzz(func(t *testing.T, width, height uint8, tiles []byte) {
		size := image.Pt(int(width), int(height))
		stored := append(le.AppendUint16(le.AppendUint16([]byte{0x78, 1, 0}, uint16(len(tiles))), ^uint16(len(tiles))), tiles...)
		flushed := appendText(nil, string(stored)+"\x00\x00\x00\xff\xff")
		followToTheEnd(t, serverGreeting(size), update(rectangle(image.Rectangle{Max: size}, encodingZRLE, flushed...)))
	})
}
