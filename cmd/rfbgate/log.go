package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/audit"
)

func logCommand() *cobra.Command {
	var state string
	var asJSON, follow bool
	command := &cobra.Command{
		Use:   "log",
		Short: "Print the action log, whether or not a gateway is running",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			read := audit.Read
			if follow {
				read = audit.Follow
			}
			return read(command.Context(), state, func(record action.Record) error {
				if asJSON {
					return json.NewEncoder(command.OutOrStdout()).Encode(record)
				}
				_, err := fmt.Fprintln(command.OutOrStdout(), audit.Describe(record))
				return err
			})
		},
	}
	command.Flags().StringVar(&state, "state", "", "the gateway's state folder")
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	command.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing new actions")
	require(command, "state")
	return command
}
