package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/vmctl"
)

const (
	// automaticPrefix marks the snapshots that policy asked for, which alone are pruned.
	automaticPrefix = "rfbgate-auto-"
	// rejoinTime covers the helper's pause between attempts to connect, and one attempt that was lost.
	rejoinTime = 10 * time.Second

	reasonMachine = "the VM takes no input"
)

// machineState is what the pipeline knows of the VM.
type machineState struct {
	// halted is set from when the VM was seen not to run until input has been put right.
	halted bool
	// paused is set while the gateway has paused it for a stop, and pauseDue while it is about to.
	paused, pauseDue bool
}

// rewound is in the queue after a revert.
type rewound struct{ done chan struct{} }

// Rewound makes the gateway forget all that it knew of the desktop. Call it after a revert, with the agents stopped.
func (g *Gateway) Rewound() {
	if turn := (rewound{make(chan struct{})}); g.enqueue(turn, nil) {
		g.outlasts(turn.done)
	}
}

// machineObstacle asks each time, since QEMU drops input to a paused VM without a word.
func (p *pipeline) machineObstacle() string {
	if p.config.VM == nil {
		return ""
	}
	status, err := p.config.VM.Status(p.ctx)
	switch {
	case err != nil:
		return fmt.Sprintf("%s, since its state is unknown: %v", reasonMachine, err)
	case status != vmctl.Running:
		p.machine.halted = true
		return fmt.Sprintf("%s, since it is %s", reasonMachine, action.Plain(string(status), maxQuoted))
	}
	return ""
}

// catchUp is called before input. A release or a move may have been lost while the VM did not run.
func (p *pipeline) catchUp() {
	if !p.machine.halted || p.holding != nil || p.machineObstacle() != "" {
		return
	}
	p.machine.halted = false
	ctx, cancel := context.WithTimeout(p.ctx, rejoinTime)
	defer cancel()
	for !p.config.Blind && p.resolve(action.Query{Pointer: true}).Pointer == nil && wait.Sleep(ctx, lull) {
	}
	p.resume(p.door.upstream)
}

func (p *pipeline) forgetDesktop() {
	p.recovering.Store(true)
	p.incident.Store(nil)
	p.cleared.Store(nil)
	p.stopWatching()
	p.loseTerminals()
	p.waits++
	// The field of the last secret stays guarded, since the snapshot may hold it.
	p.approved, p.owed, p.uncopied, p.lagging, p.secret.surveyed, p.pointer = nil, nil, nil, nil, nil, pointerState{}
	p.machine.halted = true
	p.catchUp()
}

// snapshotBefore takes the snapshot that policy asks for, if any. The action must then be judged again.
func (p *pipeline) snapshotBefore(judged judgement) (name string, _ error) {
	asked, vm := p.policy.Load().VM(), p.config.VM
	followsUp := len(judged.by) > 0 && judged.by[0].Via == action.ViaEarlier
	if asked.SnapshotFrom == 0 || judged.risk.Tier() < asked.SnapshotFrom || judged.deed.Kind == action.Type || followsUp {
		return "", nil
	}
	if vm == nil {
		return "", errors.New("the gateway has no --qmp")
	}
	// A modifier that is down in a snapshot would stay down after a revert.
	if err := p.door.keepOnly(0); err != nil {
		return "", err
	}
	p.door.drain()
	p.waits++
	name = automaticPrefix + time.Now().UTC().Format("20060102-150405.000")
	if err := vm.Snapshot(p.ctx, name); err != nil {
		return "", err
	}
	snapshots, err := vm.Snapshots(p.ctx)
	snapshots = slices.DeleteFunc(snapshots, func(each vmctl.Snapshot) bool { return !strings.HasPrefix(each.Name, automaticPrefix) })
	for _, old := range snapshots[:max(0, len(snapshots)-asked.Keep)] {
		err = errors.Join(err, vm.Delete(p.ctx, old.Name))
	}
	return name, err
}

// latestSnapshot returns the last one from before a time, or "".
func (p *pipeline) latestSnapshot(before time.Time) (name string) {
	if p.config.VM == nil {
		return ""
	}
	snapshots, _ := p.config.VM.Snapshots(p.ctx) // then none is offered
	for _, each := range snapshots {
		if each.Time.Before(before) {
			name = each.Name
		}
	}
	return name
}

// pauseFor pauses the VM for a stop if policy asks, and resumes it when the agent or an operator gets the desktop.
func (p *pipeline) pauseFor(control Control) {
	due := p.machine.pauseDue || p.machine.paused || p.policy.Load().VM().PauseOnStop
	p.machine.pauseDue = false
	p.setPaused(due && control.Stopped && !control.TakenOver)
}

func (p *pipeline) setPaused(paused bool) {
	vm := p.config.VM
	if vm == nil || paused == p.machine.paused {
		return
	}
	change := vm.Resume
	if paused {
		if p.lagging = (&laggingInput{}); p.awaitParsed() == nil {
			time.Sleep(bounceTime) // for the last release to reach the guest
		}
		change = vm.Pause
	}
	if err := change(p.ctx); err != nil {
		p.config.Log.Error().Err(err).Msg("cannot pause or resume the VM")
		return
	}
	p.machine.paused = paused
}
