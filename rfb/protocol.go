// Package rfb speaks both ends of the remote framebuffer protocol: Accept
// serves a viewer, and Connect follows a desktop's VNC server. Nothing passes
// between the two but decoded values.
//
// Section numbers are those of RFC 6143. Extensions are as in the community's
// rfbproto document.
package rfb

import (
	"fmt"
	"image"
	"time"
)

// Limits on both kinds of peer. docs/rfb.md lists them too.
const (
	// handshakeTimeout leaves a person time to type a password into a viewer.
	handshakeTimeout = 30 * time.Second
	// messageTimeout ends a message that was begun and not finished, as when a
	// client gets a length wrong. Long messages from the VM get it per piece.
	messageTimeout = 10 * time.Second
	// viewerWriteTimeout is long because an agent may ask for a frame, think,
	// and only then read it. Meanwhile it holds up nobody else.
	viewerWriteTimeout = 2 * time.Minute
	// upstreamWriteTimeout is short: a server that takes no input is hung.
	upstreamWriteTimeout = 5 * time.Second
	// pieceSize is how much of a long transfer must pass within one timeout.
	pieceSize = 1 << 20

	// maxSide and maxPixels admit an 8K screen, or a long row of monitors.
	maxSide   = 16384
	maxPixels = 7680 * 4320
	// maxEncodings is far above the 30 or so that a full viewer lists.
	maxEncodings = 1024
	// maxCutText is four times what TigerVNC takes by default.
	maxCutText = 1 << 20
	// maxServerCutText is generous because text beyond maxCutText is skipped, and copying a
	// large document in the VM must not cut the desktop off.
	maxServerCutText = 256 << 20
	// maxText bounds a desktop's name or the reason for a refusal.
	maxText = 4096
	// maxCursorSide is well above the largest accessibility cursors.
	maxCursorSide = 1024
	// maxFencePayload is set by the protocol.
	maxFencePayload = 64
	// maxOwed bounds the replies queued for a server that does not read them.
	maxOwed = 64 << 10
)

// Messages from a client (7.5).
const (
	typeSetPixelFormat = 0
	typeSetEncodings   = 2
	typeUpdateRequest  = 3
	typeKeyEvent       = 4
	typePointerEvent   = 5
	typeClientCutText  = 6
	typeSetDesktopSize = 251
)

// Messages from a server (7.6). A fence goes either way.
const (
	typeUpdate        = 0
	typeBell          = 2
	typeServerCutText = 3
	typeFence         = 248
)

type encoding int32

// Encodings (7.7) and pseudo-encodings (7.8).
const (
	encodingRaw      encoding = 0
	encodingCopyRect encoding = 1
	encodingHextile  encoding = 5
	encodingZlib     encoding = 6
	encodingZRLE     encoding = 16

	encodingDesktopSize         encoding = -223
	encodingPointerPosition     encoding = -232
	encodingCursor              encoding = -239
	encodingPointerMode         encoding = -257
	encodingLEDState            encoding = -261
	encodingExtendedDesktopSize encoding = -308
	encodingFence               encoding = -312
	encodingExtendedClipboard   encoding = 0xc0a1e5ce - 1<<32
)

// screenLayoutSize is the length of one monitor's entry in a layout.
const screenLayoutSize = 16

func checkSize(size image.Point) error {
	if min(size.X, size.Y) < 1 || max(size.X, size.Y) > maxSide || size.X*size.Y > maxPixels {
		return fmt.Errorf("got a screen of %dx%d, expected sides of 1 to %d and at most %d pixels",
			size.X, size.Y, maxSide, maxPixels)
	}
	return nil
}
