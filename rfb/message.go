package rfb

import (
	"fmt"
	"image"
)

// Message is what a viewer asks for: a KeyEvent, PointerEvent, CutText,
// UpdateRequest or ResizeRequest.
type Message interface{ message() }

// Input is a message that can be sent to a desktop: a KeyEvent, PointerEvent or CutText.
type Input interface {
	Message
	appendTo(wire []byte, screen image.Point) []byte
}

// KeyEvent is a key going down or up (7.5.4).
type KeyEvent struct {
	Down   bool
	Keysym uint32
}

// PointerEvent is the pointer's position and the buttons that are down
// (7.5.5). Bit 7 of Buttons is cleared in both directions, since an extension
// makes it announce a longer message.
type PointerEvent struct {
	Buttons uint8
	X, Y    int
}

const buttonBits = 0x7f

// CutText is clipboard text (7.5.6). Unless ClientConn.Clipboard says otherwise,
// it is Latin-1 on the wire, and other characters become "?".
type CutText struct{ Text string }

// UpdateRequest asks for pixels (7.5.3). Area may reach beyond the screen.
type UpdateRequest struct {
	Incremental bool
	Area        image.Rectangle
}

// ResizeRequest is a SetDesktopSize message, which has been refused.
type ResizeRequest struct{}

func (KeyEvent) message()      {}
func (PointerEvent) message()  {}
func (CutText) message()       {}
func (UpdateRequest) message() {}
func (ResizeRequest) message() {}

func (e KeyEvent) appendTo(wire []byte, _ image.Point) []byte {
	return be.AppendUint32(append(wire, typeKeyEvent, flag(e.Down), 0, 0), e.Keysym)
}

// appendTo clamps the position, because x11vnc puts a far one at 0,0.
func (e PointerEvent) appendTo(wire []byte, screen image.Point) []byte {
	at := image.Pt(max(min(e.X, screen.X-1), 0), max(min(e.Y, screen.Y-1), 0))
	return appendPoint(append(wire, typePointerEvent, e.Buttons&buttonBits), at)
}

func (c CutText) appendTo(wire []byte, _ image.Point) []byte {
	return appendCutText(wire, typeClientCutText, c.Text)
}

func appendUpdateRequest(wire []byte, incremental bool, area image.Rectangle) []byte {
	return appendArea(append(wire, typeUpdateRequest, flag(incremental)), area)
}

// unofferedMessages names the other ways into a VM, for the log.
var unofferedMessages = map[byte]string{
	1: "FixColourMapEntries", 7: "file transfer", 8: "SetScale", 9: "SetServerInput", 10: "SetSW",
	11: "text chat", 15: "SetScaleFactor", 127: "VMware", 254: "VMware",
	130: "Tight file list", 131: "Tight file download", 132: "Tight file upload", 133: "Tight file upload data",
	134: "Tight download cancel", 135: "Tight upload failure", 136: "Tight create directory",
	150: "EnableContinuousUpdates", 151: "Tight video area", typeFence: "Fence",
	250: "xvp power control", 253: "gii input device", 255: "QEMU raw key or audio",
}

// unoffered is fatal: messages carry no length, so none can be skipped.
func unoffered(messageType byte) error {
	name, known := unofferedMessages[messageType]
	if !known {
		name = "unknown"
	}
	return fmt.Errorf("got message type %d (%s), which was not offered", messageType, name)
}
