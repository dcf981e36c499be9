package transport

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/rfbgate/rfbgate/internal/wait"
)

// detachedPause is the wait while no host is attached to a virtio port, whose reads then end at once.
const detachedPause = 200 * time.Millisecond

// Serial reports whether the endpoint is a serial port.
func (e Endpoint) Serial() bool { return e.network == "serial" }

// conversation is the use of a port from a host's first byte until it goes. The port itself stays open.
type conversation struct {
	*os.File
	in    io.Reader
	ended func()
}

func (c conversation) Read(data []byte) (int, error) { return c.in.Read(data) }
func (c conversation) LocalAddr() net.Addr           { return &net.UnixAddr{Name: c.Name(), Net: "serial"} }
func (c conversation) RemoteAddr() net.Addr          { return c.LocalAddr() }

func (c conversation) Close() error {
	c.ended()
	return nil
}

func listenSerial(ctx context.Context, path string) (func(context.Context) (net.Conn, error), error) {
	port, err := os.OpenFile(path, os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { port.Close() })
	raw, err := port.SyscallConn()
	if err != nil {
		return nil, err
	}
	// A UART would echo and edit lines. A virtio port is no terminal, and refuses this.
	_ = raw.Control(func(descriptor uintptr) { _, _ = term.MakeRaw(int(descriptor)) })
	free := make(chan struct{}, 1)
	free <- struct{}{}
	return func(ctx context.Context) (net.Conn, error) {
		select {
		case <-free:
		case <-ctx.Done():
		}
		for first := make([]byte, 1); wait.Sleep(ctx, detachedPause); {
			_ = port.SetDeadline(time.Time{}) // a closed port fails the read too
			if _, err := port.Read(first); errors.Is(err, io.EOF) {
				continue
			} else if err != nil {
				return nil, err
			}
			return conversation{port, io.MultiReader(bytes.NewReader(first), port), sync.OnceFunc(func() {
				_ = port.SetDeadline(time.Now())
				free <- struct{}{}
			})}, nil
		}
		return nil, ctx.Err()
	}, nil
}
