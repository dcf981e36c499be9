package gateway

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/call"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/policy"
)

const (
	// The screen has settled once it has been still for stillTime, or after maxSettleTime.
	stillTime     = 300 * time.Millisecond
	maxSettleTime = 2 * time.Second
)

var errClosing = errors.New("the gateway is stopping")

// Agent is the way in for this module's front ends that do not speak RFB. Its
// input stands in the same queue as any viewer's. It is safe for concurrent use.
type Agent struct {
	viewer *viewer
	// photographing guards the frame that the view returns.
	photographing sync.Mutex
}

// NewAgent returns an Agent with a role. It lasts as long as the gateway.
func (g *Gateway) NewAgent(role string) *Agent {
	agent := &Agent{viewer: newViewer(g, nil, nil, g.screen.NewView())}
	agent.viewer.role = role
	return agent
}

// Policy returns the policy in force.
func (g *Gateway) Policy() *policy.Policy { return g.policy.Load() }

// Size returns the width and height of the screen.
func (g *Gateway) Size() image.Point { return g.screen.Size() }

// Recovering reports whether the gateway or the desktop has restarted since an agent last got a frame.
func (g *Gateway) Recovering() bool { return g.recovering.Load() }

// SetRun puts a run's id in the records of later actions. An empty id ends that.
func (g *Gateway) SetRun(id string) { g.runID.Store(&id) }

// Pointer returns the position that was last asked for, or else the pointer's own.
func (a *Agent) Pointer() call.Pointer { return *a.viewer.gateway.commanded.Load() }

// Do returns once every step has been decided, and the postcondition awaited.
// held is told of each action that starts to wait for a person, and must not block.
func (a *Agent) Do(asked call.Call, held func(action.Record)) (call.Outcome, error) {
	g := a.viewer.gateway
	run := &running{Call: asked, held: held, begun: time.Now()}
	// A stop or a lost connection ends the call, even if it is over by the next step.
	turn := event{from: a.viewer, upstream: g.upstream.Load(), order: g.control.Load()}
	take := func(next *step) bool {
		next.done = make(chan struct{})
		turn.message, turn.step, turn.at = next, next, time.Now()
		return g.put(turn) && g.outlasts(next.done)
	}
	for _, each := range asked.Steps {
		switch {
		case asked.DryRun:
		case each.Verb != call.Sleep:
			if !take(&step{Step: each, call: run}) {
				return call.Outcome{}, errClosing
			}
		case !run.cut:
			select {
			case <-time.After(each.Time):
			case <-g.stopped:
			}
		}
	}
	if (asked.Expect != nil || asked.DryRun || asked.Refusal != nil) && !take(&step{call: run, last: true}) {
		return call.Outcome{}, errClosing
	}
	return run.outcome, nil
}

// outlasts waits for done, and reports whether the gateway ran that long.
func (g *Gateway) outlasts(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-g.stopped:
		return false
	}
}

// Screenshot returns an area as agents see it, once earlier input has been
// decided. With settle, it first waits for the screen to stop changing.
func (a *Agent) Screenshot(ctx context.Context, area image.Rectangle, settle bool) (*image.RGBA, error) {
	v, g := a.viewer, a.viewer.gateway
	if !g.policy.Load().MayObserve(v.role) {
		return nil, fmt.Errorf("role %q may not see the screen", v.role)
	}
	request := frameRequest{area: area, whole: true, turn: make(chan struct{})}
	if !g.enqueue(request, v) || !g.outlasts(request.turn) {
		return nil, errClosing
	}
	for began := time.Now(); settle && time.Since(began) < maxSettleTime && wait.Sleep(ctx, stillTime/3); {
		settle = time.Since(began) < stillTime || !isCaret(g.screen.ChangedSince(time.Now().Add(-stillTime)))
	}
	g.refresh(ctx)
	a.photographing.Lock()
	defer a.photographing.Unlock()
	takenAt := time.Now()
	frame, _ := v.view.Update(area, false)
	v.noteFrame(request, takenAt)
	return frame.Crop(area), nil
}
