package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/internal/agentapi"
	"github.com/rfbgate/rfbgate/internal/operatorcmd"
	"github.com/rfbgate/rfbgate/internal/serve"
	"github.com/rfbgate/rfbgate/internal/vm"
)

func vmCommand() *cobra.Command {
	// With no home folder these are relative, which will do.
	home, _ := os.UserHomeDir()
	cache, _ := os.UserCacheDir()
	state := filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(home, ".local", "state")), "rfbgate")
	pipe := &cobra.Command{Use: vm.PipeCommand, Hidden: true, Args: cobra.ExactArgs(1), RunE: func(_ *cobra.Command, args []string) error { return vm.Pipe(args[0]) }}
	return operatorcmd.MachineCommand(state, upCommand(state, filepath.Join(cache, "rfbgate")), downCommand(state), pipe)
}

func upCommand(state, cache string) *cobra.Command {
	var machine vm.Machine
	var screen string
	options := serve.Options{Machine: serve.Machine{CloseHost: true}}
	command := &cobra.Command{
		Use: "up", Short: "Boot a Debian desktop in QEMU, and serve it through the gate until vm down or Ctrl+C", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			folder, err := vm.FolderIn(options.State)
			if err != nil {
				return err
			}
			options.Upstream, options.Guest, options.QMP, options.Egress = folder.Socket("vnc"), folder.Socket("guest"), folder.Socket("qmp"), folder.Socket("egress")
			if machine.Screen, err = agentapi.ParseSize(screen); err != nil {
				return fmt.Errorf("--screen: %w", err)
			}
			// A mistyped flag must not show only after the image has been built.
			if err := options.Check(); err != nil {
				return err
			}
			fmt.Fprintf(command.ErrOrStderr(), "The operator's commands take --state %s\n", options.State)
			return machine.Run(command.Context(), folder, func(ctx context.Context) error { return serve.Run(ctx, "", options) })
		},
	}
	options.AddGateFlags(command.Flags())
	flags := command.Flags()
	flags.StringVar(&options.State, "state", state, "folder for the action log and tokens, and for the VM while it is up")
	flags.StringVar(&machine.CacheDir, "cache", cache, "folder in which images are kept")
	flags.StringVar(&machine.Mirror, "mirror", "", "URL of the Debian mirror to build from (default Debian's own)")
	flags.BoolVar(&machine.Browser, "browser", false, "use an image that also has Chromium")
	flags.StringVar(&machine.Accelerator, "accel", "auto", "kvm, tcg for software emulation, or auto: KVM if it can be used")
	flags.StringVar(&screen, "screen", "1280x800", "the screen's size")
	flags.IntVar(&machine.MemoryMB, "memory", 2048, "the guest's memory, in MiB")
	flags.IntVar(&machine.CPUs, "cpus", 2, "the guest's processors")
	flags.StringVar(&machine.Provision, "provision", "", "shell script that root runs in the guest before the desktop starts")
	flags.StringArrayVar(&machine.QEMUArgs, "qemu-arg", nil, "one more argument for QEMU; it can be given several times")
	return command
}

func downCommand(state string) *cobra.Command {
	command := &cobra.Command{
		Use: "down", Short: "End the VM and its gateway, and remove its disk and snapshots; the log stays", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			folder, err := vm.FolderIn(state)
			if err != nil {
				return err
			}
			wasUp, err := folder.Down(command.Context())
			if err == nil {
				_, err = fmt.Fprintln(command.OutOrStdout(), map[bool]string{true: "The VM is down.", false: "No VM was up in " + state + "."}[wasUp])
			}
			return err
		},
	}
	command.Flags().StringVar(&state, "state", state, "the state folder that vm up was given")
	return command
}
