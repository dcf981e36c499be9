// Package agentapi serves agents that do not speak RFB, over HTTP and MCP.
// Both hand their actions to the gateway's one pipeline. docs/api.md describes them.
package agentapi

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"image/png"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/image/draw"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/gateway"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/call"
	"github.com/rfbgate/rfbgate/internal/runs"
	"github.com/rfbgate/rfbgate/internal/wait"
)

const (
	// defaultPatience is under the 30 s after which many HTTP and MCP clients give up.
	defaultPatience = 20 * time.Second
	maxPatience     = 10 * time.Minute
	pollInterval    = 100 * time.Millisecond
)

var errBlind = errors.New("the role may not see the screen")

// Desktop is one gateway, as an agent of one role works it.
type Desktop struct {
	Name, Role string
	Gateway    *gateway.Gateway
	Log        *audit.Log
	Runs       *runs.Keeper
	// Size bounds screenshots, unless a request names another. Coordinates are those of the screenshot.
	Size image.Point

	agent   *gateway.Agent
	tickets tickets
	// told is the id of the last incident that a reply has carried.
	told atomic.Value
}

// Open gets the desktop ready, and remembers the idempotency keys that the log has.
func (d *Desktop) Open(ctx context.Context) error {
	d.agent, d.tickets.byName = d.Gateway.NewAgent(d.Role), map[string]*ticket{}
	d.Runs.Check = func(expect action.Postcondition) error {
		_, err := d.agent.Do(call.Call{Expect: &expect}, nil)
		return err
	}
	entries, err := d.Log.Search(ctx, 0, maxTickets, func(action.Record) bool { return true })
	outcomes := map[string]call.Outcome{}
	for _, entry := range slices.Backward(entries) {
		if key := entry.IdempotencyKey; key != "" && entry.Kind != action.Cancel && entry.Kind != action.ClipboardIn {
			outcomes[key] = call.Outcome{Records: append(outcomes[key].Records, entry.Record)}
		}
	}
	for key, outcome := range outcomes {
		past := newTicket()
		past.reply = replyOf(outcome, action.Call)
		close(past.done)
		d.tickets.name(past, keyName(key))
	}
	return err
}

// viewing is how a client wants to be answered.
type viewing struct {
	scale call.Scale
	// patience is how long it waits for a person before it is given an id to poll.
	patience time.Duration
}

func (d *Desktop) defaults() viewing {
	return viewing{scale: call.Fit(d.Gateway.Size(), d.Size), patience: defaultPatience}
}

// act carries out a request, or finds what came of it the first time.
func (d *Desktop) act(ctx context.Context, asked request, body []byte, view viewing) (reply, error) {
	made, look, err := asked.translate(view.scale, d.agent.Pointer())
	if err != nil {
		return reply{}, err
	}
	if made.DryRun {
		made.Key = "" // or the real call would be taken for a retry
	}
	opened, isNew, err := d.tickets.open(made.Key, sha256.Sum256(body))
	if err != nil {
		return reply{}, err
	}
	if isNew {
		go func() {
			outcome, err := d.agent.Do(made, func(pending action.Record) { d.tickets.hold(opened, pending) })
			answer := replyOf(outcome, kindOf(made, look))
			if made.DryRun && err == nil {
				answer = rehearsed(outcome)
			}
			if err != nil {
				err = fmt.Errorf("%w: %w", errUnavailable, err)
			}
			d.tickets.finish(opened, answer, err)
		}()
	}
	answer, err := d.await(ctx, opened, view.patience)
	if err != nil {
		return reply{}, err
	}
	answer.Replayed = !isNew
	err = d.complete(ctx, &answer, look, asked.Screenshot, view)
	return answer, err
}

// result is poll, as a whole reply.
func (d *Desktop) result(ctx context.Context, id string, view viewing) (reply, error) {
	answer, err := d.poll(ctx, id, view.patience)
	if err == nil {
		err = d.complete(ctx, &answer, call.Look{}, false, view)
	}
	return answer, err
}

func (d *Desktop) await(ctx context.Context, awaited *ticket, patience time.Duration) (reply, error) {
	var tired <-chan time.Time
	for held := awaited.held; ; {
		select {
		case <-awaited.done:
			// A repeat of a held action has joined it, and shares its fate.
			if awaited.err == nil && awaited.reply.Outcome == action.Pending {
				return d.poll(ctx, awaited.reply.ID, patience)
			}
			return awaited.reply, awaited.err
		case <-held:
			held, tired = nil, time.After(patience+time.Millisecond)
		case <-tired:
			return reply{account: accountOf(d.tickets.pendingOf(awaited))}, nil
		case <-ctx.Done():
			return reply{}, ctx.Err()
		}
	}
}

// poll returns what became of an action, once that is known or patience has run out.
func (d *Desktop) poll(ctx context.Context, id string, patience time.Duration) (reply, error) {
	if held := d.tickets.find(id); held != nil {
		answer, err := d.await(ctx, held, patience)
		if record, missing := d.Log.Find(ctx, answer.ID); missing == nil {
			answer.Result = record.Result
		}
		return answer, err
	}
	for deadline := time.Now().Add(patience); ; {
		record, err := d.Log.Find(ctx, id)
		if err != nil || record.Outcome != action.Pending || time.Now().After(deadline) || !wait.Sleep(ctx, pollInterval) {
			return reply{account: accountOf(record)}, err
		}
	}
}

// complete adds to a reply what is true now: the picture, the pointer, and any news.
func (d *Desktop) complete(ctx context.Context, answer *reply, look call.Look, thenLook bool, view viewing) (err error) {
	if d.Gateway.Recovering() {
		answer.LastAction = d.lastAction(ctx)
	}
	if look.Position {
		answer.Position = new(action.Point(view.scale.ToShown(d.agent.Pointer().At)))
	}
	asksOnly := !look.Area.Empty()
	if thenLook && !asksOnly {
		look.Area.Max = view.scale.Screen
	}
	if !look.Area.Empty() {
		answer.Screenshot, err = d.screenshot(ctx, look.Area, view.scale.Shown, !asksOnly && answer.Relayed)
	}
	if errors.Is(err, errBlind) {
		if err = nil; asksOnly {
			answer.account = account{Action: answer.Action, Outcome: action.Refused, Reason: errBlind.Error(), Summary: "refused: " + errBlind.Error()}
		}
	}
	if incident, _ := d.Gateway.Incident(); incident != nil && d.told.Swap(incident.ID) != incident.ID {
		answer.Incident = incident
	}
	answer.word()
	return err
}

// screenshot returns an area as a PNG file, no larger than a size.
func (d *Desktop) screenshot(ctx context.Context, area image.Rectangle, size image.Point, settle bool) ([]byte, error) {
	if !d.Gateway.Policy().MayObserve(d.Role) {
		return nil, errBlind
	}
	picture, err := d.agent.Screenshot(ctx, area, settle)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnavailable, err)
	}
	if area.Size() != d.Gateway.Size() {
		size = call.Fit(area.Size(), size).Shown
	}
	if size != picture.Rect.Size() {
		scaled := image.NewRGBA(image.Rectangle{Max: size})
		draw.BiLinear.Scale(scaled, scaled.Rect, picture, picture.Rect, draw.Src, nil)
		picture = scaled
	}
	var file bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, picture)
	return file.Bytes(), err
}

func (d *Desktop) lastAction(ctx context.Context) *account {
	entries, err := d.Log.Search(ctx, 0, 1, func(record action.Record) bool { return record.IsInput() && record.Relayed })
	if err != nil || len(entries) == 0 {
		return nil
	}
	return new(accountOf(entries[0].Record))
}

// status is the desktop as an agent sees it.
type status struct {
	Desktop string `json:"desktop"`
	Role    string `json:"role"`
	// State is ready, recovering, stopped, taken_over or disconnected.
	State  string `json:"state"`
	Reason string `json:"reason,omitempty"`
	// Width and Height are those of a screenshot.
	Width      int              `json:"width"`
	Height     int              `json:"height"`
	LastAction *account         `json:"last_action,omitempty"`
	Run        string           `json:"run,omitempty"`
	Incident   *action.Incident `json:"incident,omitempty"`
}

func (d *Desktop) status(ctx context.Context, view viewing) status {
	control := d.Gateway.Control()
	now := status{
		Desktop: d.Name, Role: d.Role, State: "ready", Reason: control.Reason, Width: view.scale.Shown.X, Height: view.scale.Shown.Y, LastAction: d.lastAction(ctx),
	}
	switch {
	case control.TakenOver:
		now.State = "taken_over"
	case control.Stopped:
		now.State = "stopped"
	case !d.Gateway.Connected():
		now.State = "disconnected"
	case d.Gateway.Recovering():
		now.State = "recovering"
	}
	if run := d.Runs.Open(); run != nil {
		now.Run = run.ID
	}
	now.Incident, _ = d.Gateway.Incident()
	return now
}
