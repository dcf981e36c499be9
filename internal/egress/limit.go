package egress

import (
	"fmt"
	"net"
	"sync"
)

// maxOpen bounds the guest's connections, each of which costs the host a process in `vm up`. A browser keeps about 30.
const maxOpen = 256

// Limit returns a listener that turns away connections beyond the limit at once, rather than leave them waiting.
func Limit(listener net.Listener) net.Listener {
	return limited{listener, make(chan struct{}, maxOpen)}
}

type limited struct {
	net.Listener
	slots chan struct{}
}

func (l limited) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		select {
		case l.slots <- struct{}{}:
			return &counted{conn, sync.OnceFunc(func() { <-l.slots })}, nil
		default:
			fmt.Fprintf(conn, "HTTP/1.0 503 Service Unavailable\r\n\r\nrfbgate: %d connections are open, which is the limit\n", maxOpen)
			conn.Close()
		}
	}
}

type counted struct {
	net.Conn
	release func()
}

func (c *counted) Close() error {
	c.release()
	return c.Conn.Close()
}
