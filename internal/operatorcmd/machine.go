package operatorcmd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/operator"
	"github.com/rfbgate/rfbgate/internal/vm"
	"github.com/rfbgate/rfbgate/vmctl"
)

// MachineCommand returns `rfbgate vm`, with some further subcommands. defaultState is that of `vm up`.
func MachineCommand(defaultState string, more ...*cobra.Command) *cobra.Command {
	for _, verb := range [][2]string{
		{"status", "Say whether the VM runs"}, {"list", "List the snapshots"}, {"pause", "Pause the VM"}, {"resume", "Let a paused VM run"},
		{"snapshot NAME", "Save the VM's memory and disks"}, {"delete NAME", "Remove a snapshot"},
		{"revert NAME", "Put the VM back as a snapshot has it; nothing that has left the VM is recalled"},
	} {
		more = append(more, machineVerb(verb[0], verb[1], defaultState))
	}
	return group("vm", "Run a desktop in a virtual machine, and pause, snapshot or revert any QEMU", more...)
}

func machineVerb(use, short, defaultState string) *cobra.Command {
	var address string
	verb, _, _ := strings.Cut(use, " ")
	command := defineAnywhere(use, short, strings.Count(use, " "), func(i invocation) error {
		machine, err := i.findMachine(address, defaultState)
		if err != nil {
			return err
		}
		if verb != "status" && verb != "list" {
			if err := i.drive(machine, verb); err != nil {
				return err
			}
		}
		now, err := operator.Describe(i.ctx, machine)
		if err != nil {
			return err
		}
		if verb == "list" {
			return printAll(i, now.Snapshots, func(each vmctl.Snapshot) string {
				return fmt.Sprintf("%s  %7s  %s", each.Time.Format(time.DateTime), humanize.Bytes(uint64(each.Bytes)), action.Plain(each.Name, operator.MaxBody))
			}, "There are no snapshots.")
		}
		return i.print(now, fmt.Sprintf("The VM is %s. Snapshots: %d.", action.Plain(string(now.Status), operator.MaxBody), len(now.Snapshots)))
	})
	command.Flags().StringVar(&address, "qmp", "", "QEMU's QMP socket, as unix:PATH (default that of the gateway in --state, or of vm up)")
	return command
}

func (i invocation) findMachine(address, defaultState string) (*vmctl.VM, error) {
	if address != "" {
		return vmctl.Open(address)
	}
	var guarded operator.Machine
	i.StateDir = cmp.Or(i.StateDir, defaultState)
	if i.Get(i.ctx, "vm", &guarded) == nil {
		return vmctl.Open("unix:" + guarded.Socket)
	}
	// While its guest boots, vm up has no gateway yet.
	folder, err := vm.FolderIn(i.StateDir)
	if _, missing := os.Stat(string(folder)); err != nil || missing != nil {
		return nil, fmt.Errorf("no VM is up in %s, and no gateway there has --qmp; give --state or --qmp", i.StateDir)
	}
	return vmctl.Open(folder.Socket("qmp"))
}

// drive goes through the VM's gateway if it has one, so that the act is logged and the gateway keeps in step.
func (i invocation) drive(machine *vmctl.VM, verb string) error {
	if i.StateDir = cmp.Or(operator.GuardOf(machine), i.StateDir); i.StateDir != "" {
		err := i.Post(i.ctx, "vm/"+verb, operator.Order{Name: i.argument, Socket: machine.Socket()}, new(operator.Machine))
		if err == nil || !errors.Is(err, operator.ErrNotRunning) && !errors.Is(err, fs.ErrNotExist) && err.Error() != operator.ErrOtherMachine.Error() {
			return err
		}
	}
	_, err := operator.Drive(i.ctx, machine, verb, i.argument)
	return err
}
