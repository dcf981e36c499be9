// Package policycmd is the "rfbgate policy" command.
package policycmd

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/policy"
)

// maxPrinted is how much of a reason or a name fits on a few lines.
const maxPrinted = 400

// Command returns "rfbgate policy".
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "policy",
		Short: "Write, check and try out policy files",
		Long:  "Write, check and try out policy files. A POLICY is a file, or the profile default, strict or evaluation.",
		// Without these two, a misspelt subcommand would succeed in a user's CI.
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(initCommand(), checkCommand(), testCommand(), explainCommand(), replayCommand(), schemaCommand())
	return command
}

func checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check POLICY...",
		Short: "Report every mistake in a policy, and exit 0 only if there is none",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			var problems []error
			for _, path := range paths {
				if loaded, err := policy.Load(path); err != nil {
					problems = append(problems, err)
				} else {
					fmt.Fprintf(command.OutOrStdout(), "%s is valid; its hash is %s\n", path, loaded.Hash())
				}
			}
			return errors.Join(problems...)
		},
	}
}

func testCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "test POLICY [TESTS...]",
		Short: "Decide example actions, and exit 0 only if each gets the decision expected",
		Long:  "Decide example actions, and exit 0 only if each gets the decision expected.\nThe tests of NAME.yaml are in NAME.test.yaml unless others are named.",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			loaded, err := policy.Load(args[0])
			if err != nil {
				return err
			}
			paths := args[1:]
			if len(paths) == 0 {
				paths = []string{testPathOf(args[0])}
			}
			return runTests(command.OutOrStdout(), loaded, paths)
		},
	}
}

func testPathOf(policyPath string) string {
	return strings.TrimSuffix(policyPath, filepath.Ext(policyPath)) + ".test.yaml"
}

func runTests(out io.Writer, loaded *policy.Policy, paths []string) error {
	total, failed := 0, 0
	for _, path := range paths {
		results, err := loaded.Test(path)
		if err != nil {
			return err
		}
		for _, result := range results {
			if total++; result.Failure != "" {
				failed++
				fmt.Fprintf(out, "%s:%d: %s\n", path, result.Line, action.Plain(result.Name+": "+result.Failure, maxPrinted))
			}
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d tests failed", failed, total)
	}
	_, err := fmt.Fprintf(out, "%d of %d tests passed\n", total, total)
	return err
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of a policy file, for editors",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := io.WriteString(command.OutOrStdout(), policy.Schema())
			return err
		},
	}
}
