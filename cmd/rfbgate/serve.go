package main

import (
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/gateway"
	"github.com/rfbgate/rfbgate/internal/approval"
	"github.com/rfbgate/rfbgate/internal/doctor"
	"github.com/rfbgate/rfbgate/internal/serve"
)

func serveCommand() *cobra.Command {
	var options serve.Options
	command := &cobra.Command{
		Use:     "serve",
		Short:   "Serve a desktop to agents, through the gate",
		Example: "  rfbgate serve --upstream 127.0.0.1:5901 --listen 127.0.0.1:5900 --guest unix:/tmp/guest.sock --state ./state",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return serve.Run(command.Context(), options) },
	}
	addLinkFlags(command, &options.Link)
	addServeFlags(command, &options)
	command.Flags().StringVar(&options.QMP, "qmp", "", "QEMU's QMP socket, as unix:PATH, for pauses and snapshots")
	command.Flags().StringVar(&options.Egress, "egress", "", "HOST:PORT or unix:PATH for an HTTP proxy that applies the policy to the guest's requests")
	require(command, "upstream", "guest", "state")
	return command
}

func addServeFlags(command *cobra.Command, options *serve.Options) {
	flags := command.Flags()
	flags.StringVar(&options.Listen, "listen", "127.0.0.1:5900", "HOST:PORT for agents; it opens once the desktop is ready")
	flags.StringVar(&options.PasswordFile, "password-file", "", "file with the VNC password that agents must give")
	flags.BoolVar(&options.AllowNoPassword, "allow-no-password", false, "admit agents with no password on an address that is not loopback")
	flags.StringVar(&options.ListenWS, "listen-ws", "", "HOST:PORT for agents that speak RFB over WebSocket, as noVNC does")
	flags.StringSliceVar(&options.WSOrigins, "ws-origin", nil, "origin of a page that may connect there, besides those on loopback")
	flags.StringVar(&options.API.Address, "api", "", "HOST:PORT for the HTTP API and MCP")
	flags.StringVar(&options.API.Cert, "api-cert", "", "PEM file with the API's TLS certificate")
	flags.StringVar(&options.API.Key, "api-key", "", "PEM file with that certificate's key")
	flags.StringVar(&options.APISize, "api-size", "", "WIDTHxHEIGHT that the API's screenshots and coordinates are scaled down to fit")
	flags.StringVar(&options.Policy, "policy", "", "policy file, or the profile default, strict or evaluation; SIGHUP reloads it")
	flags.StringVar(&options.Role, "role", "default", "the agents' role in the policy")
	flags.StringVar(&options.Confirm, "confirm", "ask", "ask: wait for a person; deny: refuse at once; allow: approve tier 3 and log it, and refuse handoffs")
	flags.DurationVar(&options.ApprovalTimeout, "approval-timeout", approval.DefaultTimeout, "wait for a person after which an action is denied")
	flags.StringVar(&options.Console.Address, "console", "", "HOST:PORT for the operators' web console")
	flags.StringVar(&options.Console.Cert, "console-cert", "", "PEM file with the console's TLS certificate")
	flags.StringVar(&options.Console.Key, "console-key", "", "PEM file with that certificate's key")
	flags.StringVar(&options.Webhook, "webhook", "", "URL that is told of each request, signed with webhook.secret from the state folder")
	flags.StringVar(&options.Mode, "mode", "enforce", "enforce, or report: relay what the policy's rules would refuse, and log that")
	flags.BoolVar(&options.NoBanner, "no-banner", false, "draw no banner in the agent's screen after a refusal")
	flags.DurationVar(&options.HoldTimeout, "hold-timeout", gateway.DefaultHoldTimeout, "pause after which held buttons and modifiers are cancelled")
	flags.BoolVar(&options.NoTypedText, "no-typed-text", false, "keep typed text, form values, command lines and pictures out of the log")
	flags.BoolVar(&options.NoPictures, "no-pictures", false, "keep no pictures from before and after actions")
	flags.DurationVar(&options.Retention.Age, "retain-age", 0, "remove records and pictures that are older, such as 720h (default no limit)")
	flags.Var((*byteSize)(&options.Retention.LogBytes), "retain-size", "remove the oldest records beyond this size, such as 500MB (default no limit)")
	options.Retention.PictureBytes = humanize.GByte
	flags.Var((*byteSize)(&options.Retention.PictureBytes), "retain-pictures", "remove the oldest pictures beyond this size; 0 sets no limit")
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
	addLinkFlags(command, &link)
	return command
}

func addLinkFlags(command *cobra.Command, link *serve.Link) {
	flags := command.Flags()
	flags.StringVar(&link.Upstream, "upstream", "", "the desktop's VNC server: HOST:PORT, unix:PATH or ws://HOST:PORT/PATH")
	flags.StringVar(&link.UpstreamPasswordFile, "upstream-password-file", "", "file with that server's password")
	flags.StringVar(&link.Guest, "guest", "", "the helper: unix:PATH or tcp:HOST:PORT, after listen: if it dials; or none for OCR alone")
	flags.StringVar(&link.GuestTokenFile, "guest-token-file", "", "file with the helper's token for TCP (default guest.token, created in the state folder)")
	flags.StringVar(&link.State, "state", "", "folder for the action log and tokens")
}
