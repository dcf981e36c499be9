// Package operatorcmd holds the commands with which people answer, stop and resume a gateway.
package operatorcmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/operator"
	"github.com/rfbgate/rfbgate/internal/secret"
)

// Commands returns the top-level commands.
func Commands() []*cobra.Command {
	return []*cobra.Command{
		group("approvals", "List and answer the actions that wait for a person", listApprovals(), showPicture(), allow(), deny()),
		group("grants", "List and revoke standing approvals", listGrants(), revoke()),
		group("permits", "Approve one kind of action ahead of time", issuePermit(), listGrants(), revoke()),
		group("incident", "See and answer an action that did not end as it should have", showIncident(), answerIncident()),
		group("operators", "Enrol the people who may approve", listOperators(), addOperator(), removeOperator()),
		group("requests", "Suspend and resume the check of a browser's requests", suspendRequests(), resumeRequests()),
		control(true), control(false), status(),
	}
}

func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	// Without Args and a Run, cobra would answer a misspelt command with help and success.
	parent := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(c *cobra.Command, _ []string) error { return c.Help() }}
	parent.FParseErrWhitelist.UnknownFlags = true
	parent.AddCommand(commands...)
	return parent
}

// invocation is one run of a command.
type invocation struct {
	operator.Client
	ctx    context.Context
	out    io.Writer
	asJSON bool
	// argument is the id or name that the command takes, if any.
	argument string
}

// define makes a command with the flags that all share.
func define(use, short string, arguments int, run func(invocation) error) *cobra.Command {
	command := defineAnywhere(use, short, arguments, run)
	cobra.CheckErr(command.MarkFlagRequired("state"))
	return command
}

// defineAnywhere is define for a command that can do without --state.
func defineAnywhere(use, short string, arguments int, run func(invocation) error) *cobra.Command {
	var call invocation
	var tokenFile string
	command := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(arguments), RunE: func(command *cobra.Command, args []string) (err error) {
		if call.ctx, call.out = command.Context(), command.OutOrStdout(); arguments > 0 {
			if call.argument = strings.TrimSpace(args[0]); call.argument == "" {
				return fmt.Errorf("got an empty argument, expected %s", use)
			}
		}
		if call.Token, err = secret.Read(tokenFile); err != nil {
			return err
		}
		return run(call)
	}}
	command.Flags().StringVar(&call.StateDir, "state", "", "the gateway's state folder")
	command.Flags().StringVar(&tokenFile, "token-file", "", "file with an operator's token, to act in that name (default the owner)")
	command.Flags().BoolVar(&call.asJSON, "json", false, "print one JSON object a line")
	return command
}

// print writes value for programs, or text for people.
func (i invocation) print(value any, text string) error {
	if i.asJSON {
		return json.NewEncoder(i.out).Encode(value)
	}
	_, err := fmt.Fprintln(i.out, text)
	return err
}

// printAll prints each value, or tells people that there is none.
func printAll[T any](i invocation, values []T, describe func(T) string, none string) (err error) {
	if len(values) == 0 && !i.asJSON {
		return i.print(nil, none)
	}
	for _, value := range values {
		err = errors.Join(err, i.print(value, describe(value)))
	}
	return err
}

// offline changes the state folder of a gateway that is not running, holding the folder's lock.
func (i invocation) offline(change func(*audit.Store, action.Decider) error) error {
	by := action.Decider{Name: operator.Owner, Via: action.ViaCLI}
	// A mistyped folder must not pass for a gateway that was stopped.
	log, err := audit.OpenLog(i.StateDir)
	if err != nil {
		return err
	}
	log.Close()
	if i.Token != "" {
		if by.Name, err = i.roster().Identify(i.Token); err != nil {
			return err
		}
	}
	store, err := audit.Open(i.StateDir)
	if err != nil {
		return err
	}
	return errors.Join(change(store, by), store.Close())
}

func (i invocation) roster() operator.Roster { return operator.Roster{StateDir: i.StateDir} }
