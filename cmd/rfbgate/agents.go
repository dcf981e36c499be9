package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/internal/agentapi"
	"github.com/rfbgate/rfbgate/internal/runs"
)

func mcpCommand() *cobra.Command {
	var address agentapi.Address
	command := &cobra.Command{
		Use: "mcp", Short: "Serve a running gateway's MCP tools on standard input and output", Args: cobra.NoArgs,
		Example: "  rfbgate mcp --state ./state\n  rfbgate mcp --url https://gateway.example.com:8443 --token-file api.token",
		RunE: func(command *cobra.Command, _ []string) error {
			if address.StateDir == "" && (address.URL == "" || address.TokenFile == "") {
				return errors.New("give --state, or --url and --token-file")
			}
			return agentapi.Bridge(command.Context(), address)
		},
	}
	command.Flags().StringVar(&address.StateDir, "state", "", "the state folder of a gateway that has --api")
	command.Flags().StringVar(&address.URL, "url", "", "the address of its API")
	command.Flags().StringVar(&address.TokenFile, "token-file", "", "file with the API's token")
	return command
}

func reportCommand() *cobra.Command {
	var stateDirs []string
	var asJSON bool
	command := &cobra.Command{
		Use: "report [DIR...]", Short: "Sum up runs by task: actions by tier, refusals, and faults of the gate itself",
		Example: "  rfbgate report --state ./state\n  rfbgate report rfbgate-runs/*",
		RunE: func(command *cobra.Command, more []string) error {
			if stateDirs = append(stateDirs, more...); len(stateDirs) == 0 {
				return errors.New("give --state, or some state folders")
			}
			tasks, err := runs.Tasks(command.Context(), stateDirs)
			if err != nil {
				return err
			}
			if asJSON {
				return runs.WriteJSON(command.OutOrStdout(), tasks)
			}
			return runs.WriteTable(command.OutOrStdout(), tasks)
		},
	}
	command.Flags().StringArrayVar(&stateDirs, "state", nil, "a gateway's state folder; it can be given several times")
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each task")
	return command
}
