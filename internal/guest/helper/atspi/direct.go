package atspi

import (
	"bufio"
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/godbus/dbus/v5"
)

// directTimeout bounds opening a direct connection, and any write to one.
const directTimeout = 5 * time.Second

// direct is a connection straight to an application, which ATK offers. It
// spares each call two trips through the bus daemon, and sends the calls of a
// batch in one write.
type direct struct {
	conn   *dbus.Conn
	socket *net.UnixConn
	in     *bufio.Reader

	mu       sync.Mutex
	batching bool
	out      []byte
}

func (d *direct) Read(into []byte) (int, error) { return d.in.Read(into) }

func (d *direct) Close() error { return d.socket.Close() }

func (d *direct) Write(data []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.batching {
		return d.socket.Write(data)
	}
	d.out = append(d.out, data...)
	return len(data), nil
}

// flush sends the calls so far. A failure closes the socket, which ends them all.
func (d *direct) flush() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.out) == 0 {
		return
	}
	_ = d.socket.SetWriteDeadline(time.Now().Add(directTimeout)) // fails only if the write will
	if _, err := d.socket.Write(d.out); err != nil {
		d.socket.Close()
	}
	d.out = d.out[:0]
}

// directTo returns an application's direct connection, or nil. The first call
// starts to open it; until then, and if that fails, the bus serves.
func (b *Bus) directTo(name string) *direct {
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.peers[name]
	switch {
	case p == nil || p.pid == 0:
		return nil
	case p.direct != nil && p.direct.conn.Connected():
		return p.direct
	case !p.dialled:
		p.dialled = true
		go func(pid uint32) {
			d, err := b.dial(name, pid)
			b.mu.Lock()
			defer b.mu.Unlock()
			p.direct, p.dialled = d, !errors.Is(err, context.DeadlineExceeded)
		}(p.pid)
	}
	return nil
}

func (b *Bus) dial(name string, pid uint32) (*direct, error) {
	ctx, cancel := context.WithTimeout(b.conn.Context(), directTimeout)
	defer cancel()
	var address string
	if err := b.conn.Object(name, rootPath).CallWithContext(ctx, prefix+"Application.GetApplicationBusAddress", 0).Store(&address); err != nil {
		return nil, err
	}
	// The application chooses the address, so it must be a local socket of its own.
	path, local := strings.CutPrefix(address, "unix:path=")
	if !local {
		return nil, errors.New("no direct address")
	}
	socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	d := &direct{socket: socket, in: bufio.NewReaderSize(socket, 64<<10)}
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	if listenerOf(socket) != pid {
		socket.Close()
		return nil, errors.New("the direct address is another process's")
	}
	if d.conn, err = dbus.NewConn(d, dbus.WithContext(b.conn.Context())); err == nil {
		err = d.conn.Auth(nil)
	}
	if err != nil {
		d.conn.Close()
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.batching = true
	return d, nil
}

func listenerOf(socket *net.UnixConn) (pid uint32) {
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // on failure the pid stays zero
			if peer, err := syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED); err == nil {
				pid = uint32(peer.Pid)
			}
		})
	}
	return pid
}
