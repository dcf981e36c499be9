package gateway

import (
	"context"
	"fmt"
	"image"
	"io"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/framebuffer"
	"github.com/rfbgate/rfbgate/rfb"
)

// refreshTimeout bounds the wait for fresh pixels. After it, the last known ones are sent.
const refreshTimeout = 2 * time.Second

// viewer is one agent's connection. One goroutine reads its messages and
// another sends its frames, so that neither waits for the other.
type viewer struct {
	gateway *Gateway
	conn    *rfb.ServerConn
	socket  io.Closer
	role    string
	// operator is the name of the person who is watching, or empty for an agent.
	operator string
	// view is closed by the pipeline, which compares presses with it after the agent has gone.
	view *framebuffer.View
	// asked signals a new request.
	asked chan struct{}
	// clipboard holds the newest text that is still to be sent.
	clipboard chan string

	mutex sync.Mutex
	// request is all that was asked for and not yet taken up.
	request frameRequest
	// framedAt is when the last frame was taken.
	framedAt time.Time
	// following is set while an incremental request is unanswered.
	following bool
}

type frameRequest struct {
	area  image.Rectangle
	whole bool
	// turn, if set, is closed once all earlier input has been decided.
	turn chan struct{}
}

func (r *frameRequest) add(next frameRequest) {
	r.area, r.whole = r.area.Union(next.area), r.whole || next.whole
	if next.turn != nil {
		r.turn = next.turn
	}
}

// overview tells a screenshot from a look at a detail, on which nobody plans a press elsewhere.
func (r frameRequest) overview(screen image.Point) bool {
	return 2*r.area.Dx()*r.area.Dy() >= screen.X*screen.Y
}

func newViewer(g *Gateway, conn *rfb.ServerConn, socket io.Closer, view *framebuffer.View) *viewer {
	return &viewer{gateway: g, conn: conn, socket: socket, view: view, asked: make(chan struct{}, 1), clipboard: make(chan string, 1)}
}

func (v *viewer) serve(ctx context.Context) error {
	ctx, end := context.WithCancelCause(ctx)
	var sending sync.WaitGroup
	sending.Go(func() {
		// An agent that has hung up may have left input unread, so only the reader ends that case.
		if err := v.sendFrames(ctx); err != nil && !hungUp(err) {
			end(err)
			v.socket.Close()
		}
	})
	v.gateway.viewers.Store(v, nil)
	end(v.readMessages())
	v.gateway.viewers.Delete(v)
	v.socket.Close()
	sending.Wait()
	v.mutex.Lock()
	v.following = false
	v.mutex.Unlock()
	v.gateway.enqueue(departed{}, v)
	return context.Cause(ctx)
}

func (v *viewer) readMessages() error {
	acted := false
	var buttons uint8
	for {
		message, err := v.conn.Read()
		if err != nil {
			return err
		}
		var queued any = message
		switch message := message.(type) {
		case rfb.UpdateRequest:
			request := frameRequest{area: message.Area, whole: !message.Incremental}
			// Someone who only watches need not wait for another's input.
			if v.operator == "" && (request.whole || acted) {
				request.turn, acted = make(chan struct{}), false
			}
			v.ask(request)
			if request.turn == nil {
				continue
			}
			queued = request
		case rfb.ResizeRequest:
			v.gateway.config.Log.Info().Msg("refused an agent's request to resize the desktop")
			continue
		case rfb.PointerEvent:
			acted, buttons = acted || message.Buttons != buttons, message.Buttons
		case rfb.KeyEvent:
			acted = true
		case rfb.CutText:
			if v.operator != "" {
				continue
			}
			select {
			case v.gateway.queuedTexts <- struct{}{}:
			case <-v.gateway.stopped:
				return io.EOF
			}
		}
		if !v.gateway.enqueue(queued, v) {
			return io.EOF
		}
	}
}

func (v *viewer) ask(request frameRequest) {
	v.mutex.Lock()
	v.request.add(request)
	v.following = !request.whole
	v.mutex.Unlock()
	select {
	case v.asked <- struct{}{}:
	default:
	}
}

// offer never blocks, since only the pipeline calls it.
func (v *viewer) offer(text string) {
	select {
	case <-v.clipboard:
	default:
	}
	v.clipboard <- text
}

func (v *viewer) sendFrames(ctx context.Context) error {
	var open frameRequest
	for {
		var changed <-chan struct{}
		if !open.area.Empty() {
			changed = v.view.Changed()
		}
		select {
		case <-v.asked:
		case <-changed:
		case text := <-v.clipboard:
			if err := v.conn.WriteCutText(text); err != nil {
				return err
			}
			continue
		case <-ctx.Done():
			return nil
		}
		if v.operator == "" && !v.gateway.policy.Load().MayObserve(v.role) {
			return fmt.Errorf("role %q may not see the screen", v.role)
		}
		v.mutex.Lock()
		open.add(v.request)
		v.request = frameRequest{}
		v.mutex.Unlock()

		if open.turn != nil {
			select {
			case <-open.turn:
			case <-ctx.Done():
				return nil
			}
			open.turn = nil
			v.gateway.refresh(ctx)
		}
		takenAt := time.Now()
		frame, areas := v.view.Update(open.area, !open.whole)
		if len(areas) == 0 {
			continue
		}
		v.noteFrame(open, takenAt)
		open = frameRequest{}
		if err := v.conn.WriteUpdate(frame, areas); err != nil {
			return err
		}
	}
}

func (v *viewer) noteFrame(answered frameRequest, takenAt time.Time) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.following = false
	if answered.overview(v.gateway.screen.Size()) {
		v.framedAt = takenAt
		if v.operator == "" && v.gateway.Connected() {
			v.gateway.recovering.Store(false)
		}
	}
}

// lastFrame says when the viewer last got a frame, and whether it is waiting
// for the next change, as a live viewer always is.
func (v *viewer) lastFrame() (at time.Time, following bool) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return v.framedAt, v.following
}

// refresh brings the shadow screen up to date with the desktop, if it can be reached.
func (g *Gateway) refresh(ctx context.Context) {
	upstream := g.upstream.Load()
	if upstream == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	if err := upstream.Refresh(ctx); err != nil {
		g.config.Log.Debug().Err(err).Msg("no fresh frame")
	}
}
