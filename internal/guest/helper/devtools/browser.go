package devtools

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/coder/websocket"
)

// Browser is a link to one running browser.
type Browser struct {
	conn
	links     *Links
	pid, port int
	holding   atomic.Bool
	// starting is set until a new browser holds its requests.
	starting atomic.Bool
	// held has an entry for each request that awaits its verdict.
	held    chan struct{}
	workers sync.WaitGroup

	mutex   sync.Mutex
	targets map[string]target
}

// target is a tab, a cross-site frame or a worker.
type target struct {
	ID               string `json:"targetId"`
	Type, Title, URL string
	Subtype          string
	// session is empty until it has been needed.
	session string
	// blocked is set while a script's dialog is open.
	blocked bool
}

func (t target) isTab() bool { return t.Type == "page" && t.Subtype == "" }

func newBrowser(links *Links, socket *websocket.Conn, port int) *Browser {
	b := &Browser{links: links, port: port, held: make(chan struct{}, maxHeld), targets: map[string]target{}}
	b.socket = socket
	b.ctx, b.end = context.WithCancel(links.ctx)
	b.workers.Go(func() { b.receive(b.handle, b.pausedOverlong) })
	return b
}

func (b *Browser) close() {
	b.end()
	_ = b.socket.CloseNow() // it may be closed already
	b.workers.Wait()
}

// begin waits for nothing before it asks for requests, since a new browser is about to make its first.
func (b *Browser) begin(ctx context.Context, holding bool) error {
	b.tell("", "Target.setDiscoverTargets", params{"discover": true})
	if holding {
		// This gets the first tabs' sessions with no further round trip.
		b.tell("", "Target.setAutoAttach", params{"autoAttach": true, "waitForDebuggerOnStart": false, "flatten": true, "filter": []params{{"type": "page"}}})
		if err := b.hold(ctx, true); err != nil {
			return err
		}
	}
	var system struct {
		ProcessInfo []struct {
			Type string
			ID   int
		}
	}
	err := b.call(ctx, "", "SystemInfo.getProcessInfo", nil, &system)
	for _, process := range system.ProcessInfo {
		if process.Type == "browser" {
			b.pid = process.ID
		}
	}
	return err
}

// Holding reports whether the browser's requests wait for a verdict.
func (b *Browser) Holding() bool { return b.holding.Load() }

func (b *Browser) handle(event message) {
	if event.Method == "Fetch.requestPaused" {
		b.paused(event)
		return
	}
	var about struct {
		TargetInfo          target
		TargetID, SessionID string
	}
	if json.Unmarshal(event.Params, &about) != nil {
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch known := b.targets[about.TargetInfo.ID]; event.Method {
	case "Target.targetCreated", "Target.targetInfoChanged":
		about.TargetInfo.session, about.TargetInfo.blocked = known.session, known.blocked
		b.targets[about.TargetInfo.ID] = about.TargetInfo
	case "Target.attachedToTarget":
		if known.session != "" {
			break
		}
		about.TargetInfo.session = about.SessionID
		if b.targets[about.TargetInfo.ID] = about.TargetInfo; about.TargetInfo.isTab() {
			late := b.starting.Load()
			b.workers.Go(func() {
				if late {
					b.catchUp(about.TargetInfo)
				}
				b.tell(about.SessionID, "Page.enable", nil) // for its dialogs
				// Chromium pauses a popup for whoever attaches to tabs, although no pause was asked for.
				b.tell(about.SessionID, "Runtime.runIfWaitingForDebugger", nil)
			})
		}
	case "Target.targetDestroyed":
		delete(b.targets, about.TargetID)
	case "Target.detachedFromTarget":
		b.change(about.SessionID, func(t *target) { t.session, t.blocked = "", false })
	case "Page.javascriptDialogOpening", "Page.javascriptDialogClosed":
		b.change(event.SessionID, func(t *target) { t.blocked = event.Method == "Page.javascriptDialogOpening" })
	}
}

func (b *Browser) change(session string, edit func(*target)) {
	for id, each := range b.targets {
		if each.session == session {
			edit(&each)
			b.targets[id] = each
		}
	}
}

func (b *Browser) target(id string) target {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.targets[id]
}

func (b *Browser) list(keep func(target) bool) []target {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(b.targets)), func(t target) bool { return !keep(t) })
}

// attach returns the session of a target. Pages that are never asked about pay for none.
func (b *Browser) attach(ctx context.Context, id string) (string, error) {
	if session := b.target(id).session; session != "" {
		return session, nil
	}
	// The event that names the session comes before the answer.
	err := b.call(ctx, "", "Target.attachToTarget", params{"targetId": id, "flatten": true}, nil)
	session := b.target(id).session
	if err == nil && session == "" {
		err = errors.New("the page has closed")
	}
	return session, err
}
