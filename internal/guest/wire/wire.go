// Package wire is the protocol between the gateway and the guest helper: one
// JSON object a line. docs/guest-protocol.md specifies it.
package wire

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

// Version is the newest version of the protocol that this build speaks.
const Version = 1

const (
	// MaxLine is far above a real reading, which takes a few kilobytes.
	MaxLine = 1 << 20
	// MaxDeadline bounds the time that the helper spends on one request.
	MaxDeadline  = 30 * time.Second
	writeTimeout = 5 * time.Second
)

// The operations.
const (
	OpHello   = "hello"
	OpInspect = "inspect"
	OpKeymap  = "keymap"
	OpStatus  = "status"
	OpHold    = "hold"
	OpVerdict = "verdict" // it gets no reply
)

// EventRequest asks for a verdict. It goes only to a gateway that has sent OpHold.
const EventRequest = "request"

// Request goes from the gateway to the helper.
type Request struct {
	ID uint64 `json:"id"`
	// Epoch is chosen anew at each hello. A helper whose VM was rewound answers
	// old requests again, and the epoch exposes those answers.
	Epoch      string `json:"epoch"`
	Op         string `json:"op"`
	DeadlineMS int    `json:"deadline_ms"`

	Version    int           `json:"version,omitempty"`
	Query      *action.Query `json:"query,omitempty"`
	Characters string        `json:"characters,omitempty"`
	Hold       bool          `json:"hold,omitempty"`
	Ticket     uint64        `json:"ticket,omitempty"`
	Allow      bool          `json:"allow,omitempty"`
}

// Reply goes from the helper to the gateway. An event is a Reply with no ID.
type Reply struct {
	ID    uint64 `json:"id,omitempty"`
	Epoch string `json:"epoch"`
	// Seq counts the helper's messages from any start. A gap shows that its VM has been rewound.
	Seq   uint64 `json:"seq,omitempty"`
	Event string `json:"event,omitempty"`
	Error string `json:"error,omitempty"`

	Version int             `json:"version,omitempty"`
	Reading *action.Reading `json:"reading,omitempty"`
	Keymap  *action.Keymap  `json:"keymap,omitempty"`
	Status  *Status         `json:"status,omitempty"`
	Ticket  uint64          `json:"ticket,omitempty"`
	Request *action.Request `json:"request,omitempty"`
}

// Status is the helper's view of its desktop.
type Status struct {
	Screen        action.Point `json:"screen"`
	Accessibility bool         `json:"accessibility"`
	Problems      []Problem    `json:"problems,omitempty"`
	// Ports are the guest's TCP ports that listen on more than loopback.
	Ports []int `json:"ports,omitempty"`
	// Places is the keyboard's layout.
	Places map[string]action.KeyPlace `json:"places,omitempty"`
}

// Problem is something that keeps the helper from naming controls.
type Problem struct {
	What string `json:"what"`
	Mend string `json:"mend"`
}

// Conn frames messages. One goroutine may read while any number write.
type Conn struct {
	conn    net.Conn
	lines   *bufio.Scanner
	writing sync.Mutex
	begun   bool
}

// NewConn wraps a connection.
func NewConn(conn net.Conn) *Conn {
	lines := bufio.NewScanner(conn)
	lines.Buffer(nil, MaxLine)
	return &Conn{conn: conn, lines: lines}
}

// ErrMalformed is a line that is no message. The next one can still be read.
var ErrMalformed = errors.New("got a malformed message")

// Read decodes the next line that is not empty into message.
func (c *Conn) Read(message any) error {
	for c.lines.Scan() {
		if len(c.lines.Bytes()) == 0 {
			continue
		}
		if err := json.Unmarshal(c.lines.Bytes(), message); err != nil {
			return fmt.Errorf("%w: %w", ErrMalformed, err)
		}
		return nil
	}
	switch err := c.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("got a message of over %d bytes", MaxLine)
	case err != nil:
		return err
	}
	return io.EOF
}

// Write sends a message. A failure closes the connection, since half a line may have gone out.
func (c *Conn) Write(message any) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	err := c.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	// On a serial port, this ends whatever half line an earlier conversation left.
	if err == nil && !c.begun {
		c.begun = true
		_, err = c.conn.Write([]byte("\n"))
	}
	if err == nil {
		err = json.NewEncoder(c.conn).Encode(message)
	}
	if err != nil {
		c.conn.Close()
	}
	return err
}

// Close closes the connection.
func (c *Conn) Close() error { return c.conn.Close() }
