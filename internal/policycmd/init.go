package policycmd

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

//go:embed starters
var starters embed.FS

func initCommand() *cobra.Command {
	var profile string
	command := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a policy to start from (policy.yaml), and its tests",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			path := append(args, "policy.yaml")[0]
			if err := writeStarter(path, strings.ToLower(profile)); err != nil {
				return err
			}
			_, err := fmt.Fprintf(command.OutOrStdout(), "wrote %s and %s; after each change, run: rfbgate policy test %[1]s\n", path, testPathOf(path))
			return err
		},
	}
	command.Flags().StringVar(&profile, "profile", "default", "the profile to extend: default, strict or evaluation")
	return command
}

func writeStarter(path, profile string) error {
	text, textErr := starters.ReadFile("starters/" + profile + ".yaml")
	tests, testsErr := starters.ReadFile("starters/" + profile + ".test.yaml")
	if textErr != nil || testsErr != nil {
		return fmt.Errorf("got profile %q, expected default, strict or evaluation", profile)
	}
	if err := create(path, text); err != nil {
		return err
	}
	if err := create(testPathOf(path), tests); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// create never overwrites.
func create(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
