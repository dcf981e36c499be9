package gateway

import (
	"context"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rfbgate/rfbgate/internal/wait"
)

// drainTimeout keeps an agent that never stops sending from holding up a newcomer.
const drainTimeout = 2 * time.Second

// inlets keeps input in order across connections. An agent that connects for
// each action can be through its next handshake before its last input is read.
type inlets struct {
	mutex sync.Mutex
	open  map[*inlet]bool
}

// inlet is a connection that can tell whether all that it was sent has been queued.
type inlet struct {
	net.Conn
	socket syscall.RawConn
	// starved is set while the reader has dealt with every byte that it took.
	starved atomic.Bool
}

// admit returns once the earlier connections' input is in the queue. Call leave after the last read.
func (all *inlets) admit(ctx context.Context, network net.Conn) (admitted net.Conn, leave func()) {
	direct, isSocket := network.(syscall.Conn)
	if !isSocket {
		return network, func() {}
	}
	socket, err := direct.SyscallConn()
	if err != nil {
		return network, func() {}
	}
	newcomer := &inlet{Conn: network, socket: socket}
	newcomer.starved.Store(true)
	all.mutex.Lock()
	earlier := slices.Collect(maps.Keys(all.open))
	all.open[newcomer] = true
	all.mutex.Unlock()

	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	for _, other := range earlier {
		for !other.drained() && wait.Sleep(ctx, 100*time.Microsecond) {
		}
	}
	return newcomer, func() {
		all.mutex.Lock()
		defer all.mutex.Unlock()
		delete(all.open, newcomer)
	}
}

func (in *inlet) Read(data []byte) (int, error) {
	in.starved.Store(true)
	err := in.socket.Read(readable)
	in.starved.Store(false)
	if err != nil {
		return 0, err
	}
	return in.Conn.Read(data)
}

// drained looks at the socket first: bytes leave it only while starved is unset.
func (in *inlet) drained() bool {
	waiting := false
	closed := in.socket.Control(func(descriptor uintptr) { waiting = readable(descriptor) }) != nil
	return closed || !waiting && in.starved.Load()
}

func readable(descriptor uintptr) bool {
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(descriptor), Events: unix.POLLIN}}, 0) // a failure counts as readable
	return ready != 0
}
