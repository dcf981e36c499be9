package devtools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/coder/websocket"
)

// maxMessage holds Chromium's longest URL, which is 2 MiB. Only a request's body makes a message longer.
const maxMessage = 8 << 20

var errDropped = errors.New("the link to the browser has dropped")

// params are the arguments of a command.
type params map[string]any

type message struct {
	ID     uint64
	Method string
	// SessionID is empty for the browser itself.
	SessionID      string
	Params, Result json.RawMessage
	Error          *struct{ Message string }
}

// conn is a DevTools connection. Its context ends with it.
type conn struct {
	socket  *websocket.Conn
	ctx     context.Context
	end     context.CancelFunc
	lastID  atomic.Uint64
	waiting sync.Map // command id to its channel
}

// receive reads until the connection ends. An overlong message is cut, since
// hanging up on it would release every request that is being held.
func (c *conn) receive(event func(message), overlong func(start []byte)) {
	defer c.end()
	c.socket.SetReadLimit(-1)
	for {
		_, reader, err := c.socket.Reader(c.ctx)
		if err != nil {
			return
		}
		data, err := io.ReadAll(io.LimitReader(reader, maxMessage))
		if len(data) == maxMessage {
			if _, err = io.Copy(io.Discard, reader); err == nil {
				overlong(data)
			}
			continue
		}
		var next message
		if err != nil || json.Unmarshal(data, &next) != nil {
			return
		}
		if next.Method != "" {
			event(next)
		} else if answered, found := c.waiting.LoadAndDelete(next.ID); found {
			answered.(chan message) <- next
		}
	}
}

// send does not wait for the answer.
func (c *conn) send(id uint64, session, method string, arguments params) error {
	data, err := json.Marshal(struct {
		ID        uint64 `json:"id"`
		SessionID string `json:"sessionId,omitempty"`
		Method    string `json:"method"`
		Params    params `json:"params,omitempty"`
	}{id, session, method, arguments})
	// A write that its context cuts short closes the socket, so it takes no caller's.
	if err == nil && c.socket.Write(c.ctx, websocket.MessageText, data) != nil {
		return errDropped
	}
	return err
}

// tell sends a command whose answer does not matter. A failure ends the connection.
func (c *conn) tell(session, method string, arguments params) {
	_ = c.send(c.lastID.Add(1), session, method, arguments)
}

// call sends a command and decodes its result, unless that is nil.
func (c *conn) call(ctx context.Context, session, method string, arguments params, result any) error {
	id, answered := c.lastID.Add(1), make(chan message, 1)
	c.waiting.Store(id, answered)
	defer c.waiting.Delete(id)
	if err := c.send(id, session, method, arguments); err != nil {
		return err
	}
	select {
	case answer := <-answered:
		if answer.Error != nil {
			return fmt.Errorf("%s: %.200s", method, answer.Error.Message)
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(answer.Result, result)
	case <-ctx.Done():
		return ctx.Err()
	case <-c.ctx.Done():
		return errDropped
	}
}
