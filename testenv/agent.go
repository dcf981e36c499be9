package testenv

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"net"
	"os"
	"strings"
	"time"

	vnc "github.com/mitchellh/go-vnc"
	"golang.org/x/text/encoding/charmap"

	"github.com/rfbgate/rfbgate/action"
)

// Pointer button masks.
const (
	LeftButton   = vnc.ButtonLeft
	MiddleButton = vnc.ButtonMiddle
	RightButton  = vnc.ButtonRight
	WheelUp      = vnc.Button4
	WheelDown    = vnc.Button5
)

var modifierKeysyms = map[string]uint32{"shift": 0xffe1, "ctrl": 0xffe3, "alt": 0xffe9, "super": 0xffeb}

// Agent drives a desktop with mitchellh/go-vnc, a client that we did not write.
// Input is gathered until Send, so that it arrives as one burst.
type Agent struct {
	// Clipboard is the last cut text that came with a frame.
	Clipboard string

	client   *vnc.ClientConn
	out      *bufio.Writer
	messages chan vnc.ServerMessage
	err      error
}

type bufferedConn struct {
	net.Conn
	in  *bufio.Reader
	out *bufio.Writer
}

func (c *bufferedConn) Read(data []byte) (int, error) { return c.in.Read(data) }

func (c *bufferedConn) Write(data []byte) (int, error) {
	if c.out == nil {
		return c.Conn.Write(data)
	}
	return c.out.Write(data)
}

// cutText is ServerCutText. go-vnc's own reader takes one byte of its three of padding.
type cutText string

func (cutText) Type() uint8 { return 3 }

func (cutText) Read(_ *vnc.ClientConn, in io.Reader) (vnc.ServerMessage, error) {
	var head struct {
		_      [3]byte
		Length uint32
	}
	if err := binary.Read(in, binary.BigEndian, &head); err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(in, int64(head.Length)))
	if err == nil {
		text, err = charmap.ISO8859_1.NewDecoder().Bytes(text)
	}
	return cutText(text), err
}

// Dial connects to a VNC server or a gateway.
func Dial(address, password string) (*Agent, error) {
	network, err := net.Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	return Connect(network, password)
}

// Connect is Dial over a connection of any kind.
func Connect(network net.Conn, password string) (_ *Agent, err error) {
	conn := &bufferedConn{Conn: network, in: bufio.NewReaderSize(network, 1<<16)}
	agent := &Agent{messages: make(chan vnc.ServerMessage, 16), out: bufio.NewWriterSize(network, 1<<20)}
	config := &vnc.ClientConfig{ServerMessageCh: agent.messages, ServerMessages: []vnc.ServerMessage{cutText("")}}
	if password != "" {
		config.Auth = []vnc.ClientAuth{&vnc.PasswordAuth{Password: password}}
	}
	if agent.client, err = vnc.Client(conn, config); err != nil {
		return nil, err
	}
	conn.out = agent.out
	return agent, nil
}

// Pointer puts the pointer at a point with these buttons down.
func (a *Agent) Pointer(at image.Point, buttons vnc.ButtonMask) *Agent {
	a.err = errors.Join(a.err, a.client.PointerEvent(buttons, uint16(at.X), uint16(at.Y)))
	return a
}

// Press presses and releases a button, with no move before it.
func (a *Agent) Press(at image.Point, button vnc.ButtonMask) *Agent {
	return a.Pointer(at, button).Pointer(at, 0)
}

// Click moves to a point and clicks there.
func (a *Agent) Click(at image.Point) *Agent { return a.Pointer(at, 0).Press(at, LeftButton) }

// Drag presses at one point and moves to another in steps, which it sends with
// a pause after each. It leaves the button down.
func (a *Agent) Drag(from, to image.Point, pause time.Duration) error {
	const steps = 8
	a.Pointer(from, 0)
	for step := range steps + 1 {
		if err := a.Pointer(from.Add(to.Sub(from).Mul(step).Div(steps)), LeftButton).Send(); err != nil {
			return err
		}
		time.Sleep(pause)
	}
	return nil
}

// Drop drags at a pace that every toolkit follows, and lets go.
func (a *Agent) Drop(from, to image.Point) error {
	// A drag starts from small moves, and a drop needs the target's answer to a move.
	a.Pointer(from, 0)
	for _, at := range []image.Point{from, from.Add(image.Pt(10, 0)), from.Add(image.Pt(14, 2)), from.Add(to).Div(2), to.Add(image.Pt(2, 0)), to.Add(image.Pt(1, 0)), to} {
		if err := a.Pointer(at, LeftButton).Send(); err != nil {
			return err
		}
		time.Sleep(130 * time.Millisecond)
	}
	return a.Pointer(to, 0).Send()
}

// Key sends one key event.
func (a *Agent) Key(keysym uint32, down bool) *Agent {
	a.err = errors.Join(a.err, a.client.KeyEvent(keysym, down))
	return a
}

// Tap presses and releases a key.
func (a *Agent) Tap(keysym uint32) *Agent { return a.Key(keysym, true).Key(keysym, false) }

// Chords presses each chord in turn: "ctrl+s", "Tab".
func (a *Agent) Chords(chords ...string) *Agent {
	for _, chord := range chords {
		key, err := action.ParseKeystroke(chord)
		a.err = errors.Join(a.err, err)
		held := strings.FieldsFunc(key.Modifiers.String(), func(char rune) bool { return char == '+' })
		for _, name := range held {
			a.Key(modifierKeysyms[name], true)
		}
		if key.Keysym() != 0 {
			a.Tap(key.Keysym())
		}
		for _, name := range held {
			a.Key(modifierKeysyms[name], false)
		}
	}
	return a
}

// Type types text as bare keysyms with no Shift, as most agents' clients do.
func (a *Agent) Type(text string) *Agent {
	for _, char := range text {
		switch {
		case char == '\n':
			a.Chords("Return")
		case char == '\t':
			a.Chords("Tab")
		case char > 0xff:
			a.Tap(0x01000000 + uint32(char))
		default:
			a.Tap(uint32(char))
		}
	}
	return a
}

// CutText offers text for the clipboard. go-vnc's own writer miscounts what is not ASCII.
func (a *Agent) CutText(text string) *Agent {
	data, err := charmap.ISO8859_1.NewEncoder().Bytes([]byte(text))
	_, failure := a.out.Write(append(binary.BigEndian.AppendUint32([]byte{6, 0, 0, 0}, uint32(len(data))), data...))
	a.err = errors.Join(a.err, err, failure)
	return a
}

// Send writes the gathered input.
func (a *Agent) Send() error { return errors.Join(a.err, a.out.Flush()) }

// Sync sends the gathered input, and waits until the far end has dealt with it.
func (a *Agent) Sync() error {
	_, err := a.Capture(image.Rect(0, 0, 1, 1))
	return err
}

// Size is that of the screen when the agent connected.
func (a *Agent) Size() image.Point {
	return image.Pt(int(a.client.FrameBufferWidth), int(a.client.FrameBufferHeight))
}

// Screenshot is Capture of the whole screen.
func (a *Agent) Screenshot() (*image.RGBA, error) { return a.Capture(image.Rectangle{Max: a.Size()}) }

// Capture sends the gathered input and returns the pixels of an area.
func (a *Agent) Capture(area image.Rectangle) (*image.RGBA, error) {
	err := a.client.FramebufferUpdateRequest(false, uint16(area.Min.X), uint16(area.Min.Y), uint16(area.Dx()), uint16(area.Dy()))
	if err = errors.Join(err, a.Send()); err != nil {
		return nil, err
	}
	picture := image.NewRGBA(area)
	for painted := 0; painted < area.Dx()*area.Dy(); {
		select {
		case message := <-a.messages:
			switch message := message.(type) {
			case *vnc.FramebufferUpdateMessage:
				painted += paint(picture, message)
			case cutText:
				a.Clipboard = string(message)
			}
		case <-time.After(startTimeout):
			return nil, errors.New("no frame came")
		}
	}
	return picture, nil
}

func paint(picture *image.RGBA, update *vnc.FramebufferUpdateMessage) (painted int) {
	for _, rect := range update.Rectangles {
		for index, pixel := range rect.Enc.(*vnc.RawEncoding).Colors {
			x, y := int(rect.X)+index%int(rect.Width), int(rect.Y)+index/int(rect.Width)
			picture.SetRGBA(x, y, color.RGBA{R: uint8(pixel.R), G: uint8(pixel.G), B: uint8(pixel.B), A: 0xff})
			painted++
		}
	}
	return painted
}

// Close sends the gathered input and hangs up at once.
func (a *Agent) Close() error { return errors.Join(a.Send(), a.client.Close()) }

// SavePicture writes the screen of a VNC server or a gateway to a PNG file.
func SavePicture(address, path string) error {
	agent, err := Dial(address, "")
	if err != nil {
		return err
	}
	defer agent.Close()
	picture, err := agent.Screenshot()
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	return errors.Join(png.Encode(&encoded, picture), os.WriteFile(path, encoded.Bytes(), 0o644))
}
