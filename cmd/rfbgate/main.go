// Command rfbgate is a VNC gateway that checks what an agent's input would hit before the desktop gets it.
package main

import (
	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/internal/classifycmd"
	"github.com/rfbgate/rfbgate/internal/operatorcmd"
	"github.com/rfbgate/rfbgate/internal/policycmd"
	"github.com/rfbgate/rfbgate/internal/program"
)

func main() {
	root := &cobra.Command{Use: "rfbgate", Short: "Gate a computer-use agent's clicks and keys"}
	root.AddCommand(serveCommand(), vmCommand(), mcpCommand(), logCommand(), reportCommand(), doctorCommand(), demoCommand(), classifycmd.Command(), policycmd.Command())
	root.AddCommand(operatorcmd.Commands()...)
	program.Main(root)
}

func require(command *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(command.MarkFlagRequired(flag))
	}
}
