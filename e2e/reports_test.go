package e2e

// Each test is named after a public report of a fault in some VNC client, server or proxy, at github.com.
// The triggers were inferred from excerpts of the reports.

import (
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/testenv"
)

// wireAgent says and hears exact bytes.
type wireAgent struct {
	*rig
	conn net.Conn
}

func (a wireAgent) say(fields ...any) wireAgent {
	for _, field := range fields {
		a.must(binary.Write(a.conn, binary.BigEndian, field))
	}
	return a
}

func (r *rig) listing(encodings ...int32) wireAgent {
	return wireAgent{r, r.rawAgent()}.say([]byte{2, 0}, uint16(len(encodings)), encodings)
}

// expectWholeFrame asks for the screen. The very next message must be all of its pixels, and nothing else.
func (a wireAgent) expectWholeFrame(size image.Point) {
	a.Helper()
	a.say([]byte{3, 0, 0, 0, 0, 0}, uint16(size.X), uint16(size.Y))
	type update struct {
		Type, _                         uint8
		Rectangles, X, Y, Width, Height uint16
		Encoding                        int32
	}
	var got update
	a.must(a.conn.SetReadDeadline(time.Now().Add(time.Minute)))
	a.must(binary.Read(a.conn, binary.BigEndian, &got))
	if want := (update{Rectangles: 1, Width: uint16(size.X), Height: uint16(size.Y)}); got != want {
		a.Fatalf("got %+v, expected %+v", got, want)
	}
	pixels := make([]byte, 4*size.X*size.Y)
	orFail(io.ReadFull(a.conn, pixels))(a)
	if !slices.ContainsFunc(pixels, func(level byte) bool { return level > 0x80 && level < 0xff }) {
		a.Error("the frame is black")
	}
}

func TestPublicReports(t *testing.T) {
	t.Parallel()
	size := image.Pt(800, 640)
	const raw, desktopSize, qemuKeys, extendedSize, xvp, fence, extendedClipboard, shift = 0, -223, -258, -308, -309, -312, -0x3f5e1a32, 0xffe1
	r := newRig(t, testenv.Options{Server: testenv.X11VNC, Width: size.X, Height: size.Y}).withMailer().withGate()
	typed := ""
	expectTyped := func(r *rig, more string) {
		typed += more
		r.awaitBody(typed)
	}
	for name, test := range map[string]func(*rig){
		"sibson/vncdotool 136, Caps Lock stays on": func(r *rig) {
			r.must(r.agent().Type("FOO").Close())
			r.must(r.agent().Type("FOOfoo").Close())
			expectTyped(r, "FOOFOOfoo")
			r.await("no lock", func(state testenv.MailerState) bool { return state.Held == 0 })
		},
		"TigerVNC/tigervnc 1611, a late release repeats the key": func(r *rig) {
			agent := r.agent()
			r.send(agent.Key('k', true))
			time.Sleep(900 * time.Millisecond) // X starts to repeat after 660
			r.send(agent.Key('k', false).Type("."))
			expectTyped(r, "k.")
		},
		"LibVNC/x11vnc 189, a client's repeats are ignored": func(r *rig) {
			r.send(r.agent().Key('r', true).Key('r', true).Key('r', true).Key('r', false))
			expectTyped(r, "rrr")
		},
		"os-autoinst/os-autoinst 166, Shift and a small letter": func(r *rig) {
			r.send(r.agent().Key(shift, true).Type("y").Key(shift, false))
			expectTyped(r, "Y")
		},
		"sibson/vncdotool 90, a black screenshot":       func(r *rig) { r.listing(raw, desktopSize, extendedSize).expectWholeFrame(size) },
		"sibson/vncdotool 267, a capture never returns": func(r *rig) { r.listing(raw, qemuKeys).expectWholeFrame(size) },
		"sibson/vncdotool 145, a screenshot of one pixel": func(r *rig) {
			agent := r.listing(raw)
			r.must(r.agent().Type("p").Sync()) // the gateway asks the server for one pixel itself
			agent.expectWholeFrame(size)
			expectTyped(r, "p")
		},
		"barneygale/asyncvnc 13, Bell and cut text": func(r *rig) {
			agent := r.listing(raw)
			orFail(r.desktop.Run("sh", "-c", "printf copied | xclip -selection clipboard >/dev/null 2>&1"))(r)
			orFail(r.mailer.Do("bell"))(r)
			agent.say([]byte{6, 0, 0, 0}, uint32(2), []byte("hi")).expectWholeFrame(size)
			agent.expectWholeFrame(size)
		},
		"amitbet/vncproxy 15, a fence ends the session": func(r *rig) { r.listing(raw, fence).expectWholeFrame(size) },
		"amitbet/vncproxy 4, xvp ends the session":      func(r *rig) { r.listing(raw, xvp).expectWholeFrame(size) },
		// A client sends the extended form only after the server has offered it.
		"openclaw/openclaw 121276, noVNC's clipboard ends the session": func(r *rig) {
			agent := r.listing(raw, extendedClipboard)
			agent.expectWholeFrame(size)
			agent.say([]byte{6, 0, 0, 0}, uint32(0xfffffff8))
			r.awaitOutput("the extended clipboard, which was not offered")
			r.listing(raw).expectWholeFrame(size)
		},
		"smol-machines/smolvm 1085, a resize ends the session": func(r *rig) {
			r.listing(raw).say([]byte{251, 0}, uint16(640), uint16(480), []byte{1, 0}, make([]byte, 16)).expectWholeFrame(size)
		},
	} {
		r.sub(name, test)
	}
	if strings.Contains(r.desktop.Output(), "connection lost") {
		t.Error("the desktop's connection did not last")
	}
}

func TestPublicReportsOnQEMU(t *testing.T) {
	t.Parallel()
	q := startQEMU(t, "", "-machine", "pc,vmport=off") // its only pointer is a relative mouse
	shifted := func(keys ...string) (events string) {
		for _, key := range keys {
			events += fmt.Sprintf("+shift +%[1]s -%[1]s -shift ", key)
		}
		return events
	}
	for _, c := range [][3]string{
		{"trycua/cua 3226, punctuation loses Shift", "_(>", shifted("minus", "9", "dot")},
		{"hrrrsn/mcp-vnc 29, capitals arrive small", "ABCdef", shifted("a", "b", "c") + "+d -d +e -e +f -f"},
		{"hashicorp/packer 2156, a long command loses characters", strings.Repeat("ab", 100), strings.Repeat("+a -a +b -b ", 100)},
		{"sibson/vncdotool 51, a relative pointer lands at an offset", "", "+z -z"},
	} {
		t.Log(c[0])
		if c[1] == "" {
			q.send(q.agent().Click(image.Pt(10, 10)))
			q.awaitRecord("refused click", "pointer is relative")
			q.pause()
			c[1] = "z"
		}
		q.send(q.agent().Type(c[1]))
		q.expect(c[2])
	}
}
