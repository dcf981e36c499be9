// Package vmctl pauses, snapshots and reverts a QEMU virtual machine over QMP.
package vmctl

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// A name goes into a line of the monitor, and QEMU takes one of digits alone for a snapshot's number.
var namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// VM is a running QEMU. It is safe for concurrent use, and keeps no connection open.
type VM struct {
	socket string
	mutex  sync.Mutex
}

// Open takes QEMU's QMP socket as "unix:PATH". It does not connect.
func Open(address string) (*VM, error) {
	path, isUnix := strings.CutPrefix(address, "unix:")
	if !isUnix || path == "" {
		return nil, fmt.Errorf("got the QMP address %q, expected unix:PATH", address)
	}
	path, err := filepath.Abs(path)
	return &VM{socket: path}, err
}

// Socket returns the whole path of the QMP socket.
func (vm *VM) Socket() string { return vm.socket }

// Status is a run state as QEMU names it: "running", "paused", "prelaunch", "guest-panicked".
type Status string

// Running is the only status in which a VM takes input.
const Running Status = "running"

// Status returns the VM's run state.
func (vm *VM) Status(ctx context.Context) (Status, error) {
	var answer struct{ Status Status }
	err := vm.execute(ctx, "query-status", nil, &answer)
	return answer.Status, err
}

// Pause stops the VM's processors and its clock.
func (vm *VM) Pause(ctx context.Context) error { return vm.execute(ctx, "stop", nil, nil) }

// Resume undoes Pause.
func (vm *VM) Resume(ctx context.Context) error { return vm.execute(ctx, "cont", nil, nil) }

// Snapshot is the VM's memory, devices and disks at one moment.
type Snapshot struct {
	Name string    `json:"name"`
	Time time.Time `json:"time"`
	// Bytes is the size of the memory and the devices' state.
	Bytes int64 `json:"bytes"`
}

// Snapshots lists those that can be reverted to, oldest first.
func (vm *VM) Snapshots(ctx context.Context) ([]Snapshot, error) {
	var drives []struct {
		Inserted struct {
			Image struct {
				Snapshots []struct {
					Name        string
					Seconds     int64 `json:"date-sec"`
					Nanoseconds int64 `json:"date-nsec"`
					Bytes       int64 `json:"vm-state-size"`
				}
			}
		}
	}
	err := vm.execute(ctx, "query-block", nil, &drives)
	snapshots := []Snapshot{}
	for _, drive := range drives {
		for _, each := range drive.Inserted.Image.Snapshots {
			if each.Bytes > 0 { // only one of the disks holds the memory
				snapshots = append(snapshots, Snapshot{each.Name, time.Unix(each.Seconds, each.Nanoseconds), each.Bytes})
			}
		}
	}
	slices.SortFunc(snapshots, func(a, b Snapshot) int { return a.Time.Compare(b.Time) })
	return snapshots, err
}

// check returns an error unless the name is well formed, and exists or not as it should.
func (vm *VM) check(ctx context.Context, name string, exists bool) error {
	if !namePattern.MatchString(name) || strings.Trim(name, "0123456789") == "" {
		return fmt.Errorf("got the snapshot name %.80q, expected up to 64 letters, digits, dots, hyphens and underscores, and not digits alone", name)
	}
	snapshots, err := vm.Snapshots(ctx)
	switch found := slices.ContainsFunc(snapshots, func(each Snapshot) bool { return each.Name == name }); {
	case err != nil || found == exists:
		return err
	case found:
		return fmt.Errorf("there is a snapshot %q already; delete it, or choose another name", name)
	}
	return fmt.Errorf("there is no snapshot %q", name)
}

// Snapshot saves the VM under a new name. Every disk that it can write must be in the qcow2 format.
func (vm *VM) Snapshot(ctx context.Context, name string) error {
	return vm.onSnapshot(ctx, "savevm", name, false)
}

// Revert puts the VM back as a snapshot has it, and leaves it paused if it was. It recalls nothing that has left the VM.
func (vm *VM) Revert(ctx context.Context, name string) error {
	return vm.onSnapshot(ctx, "loadvm", name, true)
}

// Delete removes a snapshot.
func (vm *VM) Delete(ctx context.Context, name string) error {
	return vm.onSnapshot(ctx, "delvm", name, true)
}

// onSnapshot checks first, since savevm replaces a snapshot without a word, and a failed loadvm leaves the VM paused.
func (vm *VM) onSnapshot(ctx context.Context, command, name string, exists bool) error {
	if err := vm.check(ctx, name, exists); err != nil {
		return err
	}
	return vm.monitor(ctx, command+" "+name)
}
