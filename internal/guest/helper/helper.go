// Package helper answers the gateway's questions about a desktop from X11 and
// AT-SPI, and from DevTools where Chromium offers it (web_dom.go). It sends no
// input and acts on no control; it can only hold a browser's request, or fail it.
//
// An inspection (inspect.go) waits for earlier input (settle.go), finds the
// window and its program (window.go, program.go), finds the control (point.go,
// popup.go, focus.go), describes it (describe.go, dialog.go) and, for a key,
// works out what that would press (keys.go, bindings.go). Where toolkits
// differ, it goes through the toolkit interface (toolkit.go).
package helper

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
	"github.com/rfbgate/rfbgate/internal/guest/helper/devtools"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
	"github.com/rfbgate/rfbgate/internal/guest/session"
)

const (
	joinTimeout = 5 * time.Second        // the bus and its registry may have to be started
	joinRetry   = 250 * time.Millisecond // a desktop with no bus pays two failed calls this often
	// maxInspections bounds the work that piles up behind a stalled X server.
	maxInspections = 32
)

// Config says which desktop to read. Empty strings mean the environment.
type Config struct {
	Display    string
	SessionBus string
	Log        zerolog.Logger
	// OnEvent is called with "focus" when the focus moves, and with "window"
	// when a window or popup appears, closes, moves or is raised. It may be
	// called from several goroutines, and must not block.
	OnEvent func(kind string)
	// DevTools is the HOST:PORT of a debugging endpoint. With none, each browser's own is found.
	DevTools string
	// Judge is asked about each request while HoldRequests is on.
	Judge devtools.Judge
}

// Helper answers questions about one desktop. It is safe for concurrent use.
type Helper struct {
	config  Config
	display *x11.Display
	links   *devtools.Links
	// bus holds nil while there is no accessibility bus.
	bus      atomic.Pointer[atspi.Bus]
	bindings bindingCache
	pages    lastPages
	// overview is the node of GNOME Shell's overview, once found.
	overview   atomic.Pointer[atspi.Ref]
	typedInto  atomic.Pointer[typedInto]
	focusMoves atomic.Uint64
	slots      chan struct{}
	speed      speed

	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
}

// New connects to the desktop and switches accessibility on. While there is no
// accessibility bus, the helper answers from X alone and keeps looking for one.
func New(config Config) (*Helper, error) {
	if config.OnEvent == nil {
		config.OnEvent = func(string) {}
	}
	display, err := x11.Open(config.Display, config.OnEvent)
	if err != nil {
		return nil, err
	}
	if display.Xwayland() {
		display.Close()
		return nil, session.ErrWayland
	}
	h := &Helper{config: config, display: display, slots: make(chan struct{}, maxInspections)}
	h.ctx, h.stop = context.WithCancel(context.Background())
	h.links = devtools.Start(h.ctx, config.DevTools, config.Judge, config.Log, func() { config.OnEvent("window") })
	display.WatchProcesses(h.noticeProcess)
	if err := h.join(); err != nil {
		config.Log.Warn().Err(err).Msg("no accessibility bus: applications are opaque until one appears")
	}
	h.workers.Go(h.keepJoined)
	return h, nil
}

// Done is closed when the X server is gone.
func (h *Helper) Done() <-chan struct{} { return h.display.Done() }

// Close disconnects from the desktop.
func (h *Helper) Close() {
	h.stop()
	h.display.Close()
	h.workers.Wait()
	h.links.Wait()
}

// HoldRequests starts or stops holding the browsers' requests for Config.Judge.
func (h *Helper) HoldRequests(hold bool) { h.links.Hold(hold) }

func (h *Helper) join() error {
	ctx, cancel := context.WithTimeout(h.ctx, joinTimeout)
	defer cancel()
	address, err := atspi.Enable(ctx, h.config.SessionBus)
	if err != nil {
		// Any program can set it, and D-Bus has kinds of address that would send a file of ours elsewhere.
		if address = h.display.AccessibilityBus(); !strings.HasPrefix(address, "unix:") || strings.Contains(address, ";") {
			return err
		}
	}
	bus, err := atspi.Connect(ctx, address, func() {
		h.focusMoves.Add(1)
		h.config.OnEvent("focus")
	})
	if err != nil {
		return err
	}
	h.bus.Store(bus)
	return nil
}

func (h *Helper) keepJoined() {
	for {
		if bus := h.bus.Load(); bus != nil {
			select {
			case <-bus.Done():
				h.config.Log.Warn().Msg("lost the accessibility bus")
			case <-h.ctx.Done():
				bus.Close()
			}
			h.bus.Store(nil)
		}
		select {
		case <-h.ctx.Done():
			return
		case <-time.After(joinRetry):
		}
		if h.join() == nil {
			h.config.Log.Info().Msg("joined the accessibility bus")
		}
	}
}
