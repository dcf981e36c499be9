// Package policycmd is the "rfbgate policy" command.
package policycmd

import "github.com/spf13/cobra"

// Command returns "rfbgate policy".
func Command() *cobra.Command {
	return &cobra.Command{Use: "policy", Short: "Write, check and try out policy files"}
}
