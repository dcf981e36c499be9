// Package gateway stands between agents and one desktop. It ends each agent's
// RFB session, judges every press and key, and relays only what policy allows.
// pipeline.go follows an action from socket to socket.
package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"image"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/framebuffer"
	"github.com/rfbgate/rfbgate/internal/call"
	"github.com/rfbgate/rfbgate/internal/throttle"
	"github.com/rfbgate/rfbgate/ocr"
	"github.com/rfbgate/rfbgate/policy"
	"github.com/rfbgate/rfbgate/rfb"
	"github.com/rfbgate/rfbgate/vmctl"
)

// DefaultHoldTimeout leaves time for a model's turn between a press and its release.
const DefaultHoldTimeout = 10 * time.Second

// queueLength holds a burst of 8,000 characters. Beyond it, agents are read more slowly; nothing is dropped.
const queueLength = 16384

// Guest says what an action would hit.
type Guest interface {
	Inspect(context.Context, action.Query) (action.Reading, error)
	// Keymap says which of the characters the guest's keyboard lacks.
	Keymap(ctx context.Context, characters string) (action.Keymap, error)
	// Changes moves on whenever the focus or a window changes, or the guest is lost.
	Changes() uint64
}

// PixelReader reads controls from the screen. *ocr.Reader is one.
type PixelReader interface {
	Control(screen ocr.Screen, at image.Point, within image.Rectangle) (ocr.Control, error)
	Question(screen ocr.Screen, button, within image.Rectangle) (string, error)
}

// Recorder stores log entries. An action whose entry it cannot store is refused.
// It is called from several goroutines.
type Recorder interface {
	Append(action.Record) error
}

// Approver puts held actions to people.
type Approver interface {
	// Granted uses a standing grant that covers the action, if there is one.
	Granted(action.Record) (action.Decider, bool)
	// Ask waits for the answer, and gives up when ctx ends.
	Ask(context.Context, action.Question) action.Answer
}

// Permits are approvals that operators have given ahead of time.
type Permits interface {
	// Permits reports whether one covers the action, and UsePermit counts the action against it.
	Permits(action.Record) bool
	UsePermit(action.Record) (action.Decider, bool)
}

// Album keeps pictures of the screen from before and after actions. Keep must not block.
type Album interface {
	Keep(actionID string, before, after Picture)
}

// Config describes a gateway. Dial, Recorder, Policy and one of Guest and Blind are required.
type Config struct {
	// Desktop names the desktop in records.
	Desktop string
	// Dial connects to the desktop's VNC server, whose password is UpstreamPassword.
	Dial             func(context.Context) (net.Conn, error)
	UpstreamPassword string
	// UpstreamTLS, if set, is required of that server, by VeNCrypt.
	UpstreamTLS *tls.Config

	Guest Guest
	// Blind judges by Pixels alone. No application is identified, so the blocklist is off.
	Blind  bool
	Pixels PixelReader

	// VM, if set, is asked whether it runs, and paused and saved as the policy says.
	VM *vmctl.VM

	Recorder Recorder
	// Album may be nil.
	Album  Album
	Policy *policy.Policy
	// Approver answers confirmations and handoffs. With none, they are refusals.
	Approver Approver
	// Permits, if set, answer confirmations with or without an Approver.
	Permits Permits
	// OnIncident, if set, is told of each action that went wrong.
	OnIncident func(action.Incident)
	// AllowConfirms approves tier 3 confirmations, for unattended evaluation.
	AllowConfirms bool
	// Report relays what policy's later layers would refuse, and only logs the refusal.
	Report   bool
	NoBanner bool
	// HoldTimeout is the pause after which held buttons and modifiers are cancelled.
	HoldTimeout time.Duration
	// Control is who has the desktop at the start.
	Control Control
	// Restarted says that agents have used the desktop through an earlier gateway.
	Restarted bool

	Log zerolog.Logger
}

// Gateway guards one desktop.
type Gateway struct {
	config Config
	screen *framebuffer.Screen
	policy atomic.Pointer[policy.Policy]
	// control is replaced at each change, so that input can tell whether it is from before one.
	control atomic.Pointer[order]
	// ordered signals a change of control.
	ordered chan struct{}
	// upstream is nil while the desktop is unreachable.
	upstream atomic.Pointer[rfb.ClientConn]
	// recovering is set from a restart until an agent gets a frame.
	recovering atomic.Bool
	runID      atomic.Pointer[string]
	commanded  atomic.Pointer[call.Pointer]
	incident   atomic.Pointer[incident]
	cleared    atomic.Pointer[clearance]
	browser    browserState
	// slowness is the guest's, as it last said.
	slowness atomic.Int64
	// queue is the one line that all input stands in. It is never closed.
	queue chan event
	// queuedTexts has an entry for each clipboard text in the queue.
	queuedTexts chan struct{}
	// viewers is the set of connected agents.
	viewers sync.Map
	inlets  inlets
	logins  throttle.Throttle
	ready   chan struct{}
	stopped chan struct{}
}

// New returns a gateway that is ready for Run.
func New(config Config) (*Gateway, error) {
	switch {
	case config.Dial == nil || config.Recorder == nil || config.Policy == nil:
		return nil, errors.New("a gateway needs Dial, Recorder and Policy")
	case config.Blind == (config.Guest != nil):
		return nil, errors.New("a gateway needs either Guest or Blind")
	case config.Blind && config.Pixels == nil:
		return nil, errors.New("a gateway with no guest helper needs OCR")
	case config.HoldTimeout < 0:
		return nil, fmt.Errorf("got a hold timeout of %v, expected a positive one", config.HoldTimeout)
	case config.HoldTimeout == 0:
		config.HoldTimeout = DefaultHoldTimeout
	}
	g := &Gateway{
		config: config, screen: framebuffer.NewScreen(), queue: make(chan event, queueLength), queuedTexts: make(chan struct{}, maxQueuedTexts),
		ready: make(chan struct{}), stopped: make(chan struct{}), inlets: inlets{open: map[*inlet]bool{}}, ordered: make(chan struct{}, 1),
	}
	g.control.Store(newOrder(config.Control))
	g.browser.debugPorts.Store(new([]int))
	g.policy.Store(config.Policy)
	g.recovering.Store(config.Restarted)
	g.commanded.Store(&call.Pointer{})
	g.SetRun("")
	return g, nil
}

// SetPolicy puts a policy in force from the next action on.
func (g *Gateway) SetPolicy(next *policy.Policy) { g.policy.Store(next) }

// Ready is closed once the desktop's first frame has arrived.
func (g *Gateway) Ready() <-chan struct{} { return g.ready }

// Run works until ctx ends. It then decides the input that has arrived, for up to 2 s,
// and leaves no button or key held down. It fails only if the VNC server rejects the password at the first connection.
func (g *Gateway) Run(ctx context.Context) (err error) {
	ctx, stopPipeline := context.WithCancel(ctx)
	defer stopPipeline()
	// The connection outlives the pipeline, whose last act needs it.
	upstreamCtx, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	var connecting sync.WaitGroup
	connecting.Go(func() {
		err = g.stayConnected(upstreamCtx)
		stopPipeline()
	})
	newPipeline(g).run(ctx)
	close(g.stopped)
	disconnect()
	connecting.Wait()
	return err
}

// enqueue waits for room in the queue, and reports whether the gateway is still running.
func (g *Gateway) enqueue(message any, from *viewer) bool {
	return g.put(event{message: message, from: from, at: time.Now(), upstream: g.upstream.Load(), order: g.control.Load()})
}

func (g *Gateway) put(next event) bool {
	select {
	case g.queue <- next:
		return true
	case <-g.stopped:
		return false
	}
}
