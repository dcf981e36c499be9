package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rfbgate/rfbgate/internal/doctor"
	"github.com/rfbgate/rfbgate/internal/serve"
)

func serveCommand() *cobra.Command {
	var options serve.Options
	var config, metrics string
	desktopFlags := pflag.NewFlagSet("desktop", pflag.ContinueOnError)
	options.AddFlags(desktopFlags)
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve a desktop, or many, to agents through the gate",
		Example: "  rfbgate serve --upstream 127.0.0.1:5901 --listen 127.0.0.1:5900 --guest unix:/tmp/guest.sock --state ./state\n" +
			"  rfbgate serve --config desktops.yaml --state ./state --metrics 127.0.0.1:9464",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if config == "" {
				return serve.Run(command.Context(), metrics, options)
			}
			desktopFlags.VisitAll(func(flag *pflag.Flag) {
				if flag.Changed && flag.Name != "state" {
					err = fmt.Errorf("with --config, put %s in the file, under defaults", flag.Name)
				}
			})
			if err != nil {
				return err
			}
			desktops, err := serve.ReadConfig(config, options.State)
			if err != nil {
				return err
			}
			return serve.Run(command.Context(), metrics, desktops...)
		},
	}
	command.Flags().AddFlagSet(desktopFlags)
	command.Flags().StringVar(&config, "config", "", "YAML file that lists desktops, each of which gets a folder in --state")
	command.Flags().StringVar(&metrics, "metrics", "", "HOST:PORT for /metrics, /healthz and /readyz")
	require(command, "state")
	command.MarkFlagsOneRequired("upstream", "config")
	command.MarkFlagsOneRequired("guest", "config")
	return command
}

func doctorCommand() *cobra.Command {
	var link serve.Link
	command := &cobra.Command{
		Use:     "doctor",
		Short:   "Check the VNC server, the helper, accessibility and OCR",
		Example: "  rfbgate doctor --upstream 127.0.0.1:5901 --guest unix:/tmp/guest.sock",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return doctor.Run(command.Context(), command.OutOrStdout(), link)
		},
	}
	link.AddLinkFlags(command.Flags())
	return command
}
