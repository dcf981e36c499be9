package rfb

import (
	"context"
	"errors"
	"image"
)

// method is a way to learn how far a server has read. Updates carry no ids, and
// an incremental request is always outstanding, so an update alone does not tell.
//
// Barrier uses a fence if it can. Otherwise, and for Refresh, we send a probe:
// a non-incremental request for one pixel, whose answer is known by the method.
type method int

const (
	// byPixel takes the pixel for the answer. Within a larger rectangle it may
	// answer the older request instead, so then we probe once more.
	byPixel method = iota
	// byLayout waits for the screen layout, which ExtendedDesktopSize makes a
	// server send for every non-incremental request.
	byLayout
	// byEcho repeats SetEncodings before the probe, and waits for the clipboard
	// capabilities that it draws. x11vnc sends those at once, and defers updates.
	byEcho
)

const (
	// echoTrials is how often the handshake sends SetEncodings, to tell a
	// server that answers each one from a server that answers the first.
	echoTrials = 2
)

// abilities is what a server has shown of itself.
type abilities struct {
	layouts, pointerModes bool
	echoes                int
}

// Fence flags.
const (
	fenceBlockBefore = 1 << 0
	fenceBlockAfter  = 1 << 1
	fenceRequest     = 1 << 31
)

var (
	probeArea = image.Rect(0, 0, 1, 1)
	// widenedProbeArea allows for QEMU, which tracks damage in 16-pixel strips.
	widenedProbeArea = image.Rect(0, 0, 16, 1)
)

// rounds numbers the questions of one kind, of which one is out at a time.
// Callers that arrive meanwhile share the next.
type rounds struct{ wanted, asked, answered uint64 }

func (r *rounds) join() uint64 {
	r.wanted = r.asked + 1
	return r.wanted
}

func (r *rounds) pending() bool { return r.answered < r.asked }

// begin reports whether a question is due, and counts it as asked.
func (r *rounds) begin() bool {
	if r.pending() || r.asked == r.wanted {
		return false
	}
	r.asked++
	return true
}

// progress is how far the server is known to have got.
type progress struct {
	hasFences bool
	method    method
	// server is what it had shown by its first frame.
	server abilities

	fences, probes rounds
	// doubted is set once the pending probe has had an ambiguous answer.
	doubted bool
	// painted is the last probe whose pixels are on the screen.
	painted uint64
	// advanced is closed at the next news. It is nil while nobody waits.
	advanced chan struct{}
}

// choose picks the method. Servers with fences, and QEMU with its pointer
// modes, send the layout without delay and have no need of an echo.
func (p *progress) choose(server abilities) {
	p.server = server
	switch {
	case server.echoes == echoTrials && !p.hasFences && !server.pointerModes:
		p.method = byEcho
	case server.layouts:
		p.method = byLayout
	}
}

// updateSummary is what an update says of progress.
type updateSummary struct {
	layout     bool
	resized    bool
	probePixel bool
	probeAlone bool // the pixel came in a rectangle of its own
}

func (u *updateSummary) notePixels(area image.Rectangle) {
	if probeArea.In(area) {
		u.probePixel, u.probeAlone = true, area.In(widenedProbeArea)
	}
}

// Barrier returns once the server has parsed all that was sent before the
// call. The desktop may not have acted on it yet.
func (c *ClientConn) Barrier(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	kind := &c.progress.probes
	if c.progress.hasFences {
		kind = &c.progress.fences
	}
	return c.await(ctx, &kind.answered, kind.join())
}

// Refresh returns once the screen is no older than the answer to a request
// for a whole frame would be, were it sent now. Only changes are transferred.
func (c *ClientConn) Refresh(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.await(ctx, &c.progress.painted, c.progress.probes.join())
}

// await waits for counter to reach round. It needs mu, and releases it meanwhile.
func (c *ClientConn) await(ctx context.Context, counter *uint64, round uint64) error {
	c.ask()
	for *counter < round {
		if err := context.Cause(c.life); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if c.progress.advanced == nil {
			c.progress.advanced = make(chan struct{})
		}
		advanced := c.progress.advanced
		c.mu.Unlock()
		select {
		case <-advanced:
		case <-ctx.Done():
		case <-c.life.Done():
		}
		c.mu.Lock()
	}
	return nil
}

// ask sends the questions that are due. It needs mu.
func (c *ClientConn) ask() {
	if c.progress.fences.begin() {
		c.oweFence(fenceRequest|fenceBlockBefore, []byte{byte(c.progress.fences.asked)})
	}
	if c.progress.probes.begin() {
		c.progress.doubted = false
		c.oweProbe()
	}
}

func (c *ClientConn) oweFence(flags uint32, payload []byte) {
	c.owed = be.AppendUint32(append(c.owed, typeFence, 0, 0, 0), flags)
	c.owed = append(append(c.owed, byte(len(payload))), payload...)
	signal(c.wake)
}

// oweProbe also asks for all changes, so that they come with the probe's pixel.
func (c *ClientConn) oweProbe() {
	if c.progress.method == byEcho {
		// Without ExtendedDesktopSize, whose layout would delay the pixel.
		c.owed = appendEncodings(c.owed, c.encodings)
	}
	if c.progress.server.pointerModes {
		// An idle QEMU looks at its screen only every 3 s, until there is input.
		c.owed = flushKey.appendTo(c.owed, c.size)
	}
	c.owed, c.owesUpdate = appendUpdateRequest(c.owed, false, probeArea), true
	signal(c.wake)
}

// advance wakes the callers that wait. It needs mu.
func (c *ClientConn) advance() {
	c.ask()
	if c.progress.advanced != nil {
		close(c.progress.advanced)
		c.progress.advanced = nil
	}
}

func (c *ClientConn) noteFence(flags uint32, payload []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	fences := &c.progress.fences
	switch {
	case len(c.owed) > maxOwed:
		return errors.New("the server sends fences faster than it reads the replies")
	case flags&fenceRequest != 0:
		c.progress.hasFences = true
		c.oweFence(flags&(fenceBlockBefore|fenceBlockAfter), payload)
	case len(payload) == 1 && payload[0] == byte(fences.asked):
		fences.answered = fences.asked
		c.advance()
	}
	return nil
}

func (c *ClientConn) noteEcho() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.progress.method == byEcho {
		c.progress.probes.answered = c.progress.probes.asked
		c.advance()
	}
}

func (c *ClientConn) noteUpdate(update updateSummary) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := &c.progress
	if update.resized { // the request that is out has the old size
		c.owesUpdate = true
		signal(c.wake)
	}
	switch {
	case !p.probes.pending(), p.method == byEcho:
	case update.resized: // which may have swallowed the answer
		c.oweProbe()
	case p.method == byLayout && update.layout, p.method == byPixel && update.probePixel && (update.probeAlone || p.doubted):
		p.probes.answered = p.probes.asked
	case p.method == byPixel && update.probePixel:
		p.doubted = true
		c.oweProbe()
	}
	if update.probePixel {
		p.painted = p.probes.answered
	}
	c.advance()
}
