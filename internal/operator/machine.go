package operator

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/gateway"
	"github.com/rfbgate/rfbgate/vmctl"
)

// linkSuffix makes the name of a link beside a QMP socket, to the state folder of the gateway that guards its VM.
const linkSuffix = ".rfbgate"

// Machine is a VM as an operator sees it.
type Machine struct {
	Socket    string           `json:"socket"`
	Status    vmctl.Status     `json:"status"`
	Snapshots []vmctl.Snapshot `json:"snapshots"`
}

// Describe returns a VM's state and its snapshots.
func Describe(ctx context.Context, vm *vmctl.VM) (machine Machine, err error) {
	machine.Socket = vm.Socket()
	if machine.Status, err = vm.Status(ctx); err == nil {
		machine.Snapshots, err = vm.Snapshots(ctx)
	}
	return machine, err
}

// Drive does one thing to a VM, and says in words what.
func Drive(ctx context.Context, vm *vmctl.VM, verb, name string) (done string, _ error) {
	switch verb {
	case "pause":
		return "paused the VM", vm.Pause(ctx)
	case "resume":
		return "resumed the VM", vm.Resume(ctx)
	case "snapshot":
		return "took the snapshot " + name, vm.Snapshot(ctx, name)
	case "revert":
		return "reverted the VM to " + name, vm.Revert(ctx, name)
	case "delete":
		return "deleted the snapshot " + name, vm.Delete(ctx, name)
	}
	return "", fmt.Errorf("got %.40q, expected pause, resume, snapshot, revert or delete", verb)
}

// MarkGuarded lets `rfbgate vm --qmp` find this gateway, which must know of a revert. It returns how to undo that.
func (s *Station) MarkGuarded() (unmark func(), _ error) {
	link := s.VM.Socket() + linkSuffix
	stateDir, err := filepath.Abs(s.Roster.StateDir)
	if _ = os.Remove(link); err == nil { // only a killed gateway leaves one
		err = os.Symlink(stateDir, link)
	}
	return func() { _ = os.Remove(link) }, err
}

// GuardOf returns the state folder of the gateway that last guarded a VM, or "".
func GuardOf(vm *vmctl.VM) string {
	stateDir, _ := os.Readlink(vm.Socket() + linkSuffix)
	return stateDir
}

// ErrOtherMachine says that a gateway does not guard the VM that was meant.
var ErrOtherMachine = errors.New("this gateway has no --qmp, or guards another VM")

func (s *Station) machine(c call) (any, error) {
	if s.VM == nil || c.Socket != "" && c.Socket != s.VM.Socket() {
		return nil, ErrOtherMachine
	}
	if verb := c.PathValue("verb"); verb != "" {
		// A client that hangs up must not leave a revert half done.
		if err := s.drive(context.WithoutCancel(c.Context()), verb, c.Name, c.by); err != nil {
			return nil, err
		}
	}
	return Describe(c.Context(), s.VM)
}

func (s *Station) drive(ctx context.Context, verb, name string, by action.Decider) error {
	do := func() error {
		done, err := Drive(ctx, s.VM, verb, name)
		if err != nil {
			return err
		}
		return LogAct(s.Store, s.Desktop, action.Machine, by, done)
	}
	// A mistyped name fails without ending what waits for approval.
	if snapshots, _ := s.VM.Snapshots(ctx); verb != "revert" || !slices.ContainsFunc(snapshots, func(each vmctl.Snapshot) bool { return each.Name == name }) {
		return do()
	}
	return s.rewind(ctx, by, do)
}

// NoteRewind puts the gateway right after a revert that it had no part in.
func (s *Station) NoteRewind(ctx context.Context) error {
	by := action.Decider{Name: "rfbgate", Via: action.ViaGateway}
	return s.rewind(ctx, by, func() error {
		return LogAct(s.Store, s.Desktop, action.Machine, by, "found that the VM had been reverted")
	})
}

// rewind stops the agent round a revert, which ends its held input, its queue and its request.
func (s *Station) rewind(ctx context.Context, by action.Decider, revert func() error) error {
	s.rewinding.Lock()
	defer s.rewinding.Unlock()
	before, during := s.Gateway.Control(), gateway.Control{Stopped: true, By: by, Reason: "the VM is being reverted"}
	if err := s.Gateway.SetControl(ctx, during); err != nil {
		return err
	}
	s.Resync()
	err := revert()
	s.Resync()
	s.Gateway.Rewound()
	if !before.Stopped {
		before = gateway.Control{By: by}
	}
	// An operator who has stepped in meanwhile has the last word.
	if s.Gateway.Control() == during {
		err = errors.Join(err, s.Gateway.SetControl(ctx, before))
	}
	return err
}
