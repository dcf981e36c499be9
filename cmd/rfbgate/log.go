package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/export"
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
	command.AddCommand(verifyCommand(), exportCommand())
	return command
}

// onLog makes a command that reads the log of --state.
func onLog(command *cobra.Command, run func(*audit.Log) error) *cobra.Command {
	state := command.Flags().String("state", "", "the gateway's state folder")
	require(command, "state")
	command.Args = cobra.NoArgs
	command.RunE = func(*cobra.Command, []string) error {
		log, err := audit.OpenLog(*state)
		if err != nil {
			return err
		}
		defer log.Close()
		return run(log)
	}
	return command
}

func verifyCommand() *cobra.Command {
	command := &cobra.Command{Use: "verify", Short: "Check the log's hash chain and pictures, and print its head"}
	head := command.Flags().String("head", "", "a head printed earlier, which must still be in the chain")
	asJSON := command.Flags().Bool("json", false, "print a JSON object")
	return onLog(command, func(log *audit.Log) error {
		found, err := log.Verify(command.Context(), *head)
		if err != nil {
			return err
		}
		if *asJSON {
			return json.NewEncoder(command.OutOrStdout()).Encode(found)
		}
		_, err = fmt.Fprintf(command.OutOrStdout(), "The chain is whole. Rows: %d, removed by retention: %d. Pictures: %d, no longer kept: %d.\nhead %s\n",
			found.Rows, found.Removed, found.Pictures, found.MissingPictures, found.Head)
		return err
	})
}

func exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "export", Short: "Write the log as JSON lines, CSV, an HTML report or a video",
		Example: "  rfbgate log export --state ./state --format html --output report.html",
	}
	format := command.Flags().String("format", "jsonl", "jsonl, csv, html, or video for a Motion JPEG .avi file")
	output := command.Flags().StringP("output", "o", "", "the file to write, which must not exist (default standard output)")
	return onLog(command, func(log *audit.Log) error {
		return export.Write(command.Context(), log, *format, *output, command.OutOrStdout())
	})
}
