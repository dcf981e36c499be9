package main

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"sync"
	"time"
)

// The types of RFB's client messages, RFC 6143 section 7.5, and of the fence extension.
const (
	setPixelFormat = 0
	setEncodings   = 2
	updateRequest  = 3
	keyEvent       = 4
	pointerEvent   = 5
	cutText        = 6
	fence          = 248

	// handshakeSize is the version, the security type None and ClientInit.
	handshakeSize = 12 + 1 + 1
	escapeKey     = 0xff1b
)

var headSizes = map[byte]int{setPixelFormat: 19, setEncodings: 3, updateRequest: 9, keyEvent: 7, pointerEvent: 5, cutText: 7, fence: 8}

// tap stands between the gateway and the VNC server, and notes when input passes.
type tap struct {
	address string

	mutex sync.Mutex
	// The floods hold no Escape, so one shows that the gateway has begun to cancel a drag.
	cancelling   bool
	agents, last time.Time
}

func startTap(server string) (*tap, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	t := &tap{address: listener.Addr().String()}
	go func() {
		defer listener.Close()
		if gateway, err := listener.Accept(); err == nil {
			defer gateway.Close()
			t.relay(gateway, server)
		}
	}()
	return t, nil
}

// relay ends at any error, after which the benchmark fails for want of a desktop.
func (t *tap) relay(gateway net.Conn, address string) {
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(gateway, server) }()
	in := bufio.NewReader(io.TeeReader(gateway, server))
	for _, err = in.Discard(handshakeSize); err == nil; {
		err = t.readMessage(in)
	}
}

func (t *tap) readMessage(in *bufio.Reader) error {
	kind, err := in.ReadByte()
	if err != nil {
		return err
	}
	head := make([]byte, headSizes[kind])
	if _, err := io.ReadFull(in, head); err != nil {
		return err
	}
	rest := 0
	switch kind {
	case setEncodings:
		rest = 4 * int(binary.BigEndian.Uint16(head[1:]))
	case cutText:
		rest = int(int32(binary.BigEndian.Uint32(head[3:])))
	case fence:
		rest = int(head[7])
	case keyEvent, pointerEvent:
		t.note(kind == keyEvent && binary.BigEndian.Uint32(head[3:]) == escapeKey)
	}
	_, err = in.Discard(max(rest, -rest)) // an extended clipboard message has a negative length
	return err
}

func (t *tap) note(isEscape bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.last, t.cancelling = time.Now(), t.cancelling || isEscape
	if !t.cancelling {
		t.agents = t.last
	}
}

// lastInput returns when the agent's last event passed, and when any did. It starts a new round.
func (t *tap) lastInput() (agents, last time.Time) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.cancelling = false
	return t.agents, t.last
}
