package main

import (
	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/internal/demo"
)

func demoCommand() *cobra.Command {
	var keep bool
	command := &cobra.Command{
		Use:   "demo",
		Short: "Start a desktop, drive it through a gateway, and print each decision",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return demo.Run(command.Context(), command.OutOrStdout(), keep)
		},
	}
	command.Flags().BoolVar(&keep, "keep", false, "stay up for the console and your own VNC client until interrupted")
	return command
}
