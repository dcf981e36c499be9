package serve

import (
	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/rfbgate/rfbgate/gateway"
	"github.com/rfbgate/rfbgate/internal/approval"
)

// AddFlags adds all the flags of one desktop, which are also the keys of a config file.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	o.AddLinkFlags(flags)
	o.AddGateFlags(flags)
	flags.StringVar(&o.QMP, "qmp", "", "QEMU's QMP socket, as unix:PATH, for pauses and snapshots")
	flags.StringVar(&o.Egress, "egress", "", "HOST:PORT or unix:PATH for an HTTP proxy that applies the policy to the guest's requests")
}

// AddGateFlags adds the flags that do not say where the desktop is.
func (o *Options) AddGateFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Listen, "listen", "127.0.0.1:5900", "HOST:PORT for agents; it opens once the desktop is ready")
	flags.StringVar(&o.PasswordFile, "password-file", "", "file with the VNC password that agents must give")
	flags.BoolVar(&o.AllowNoPassword, "allow-no-password", false, "admit agents with no password on an address that is not loopback")
	flags.StringVar(&o.ListenCert, "listen-cert", "", "PEM file with a TLS certificate, with which --listen requires VeNCrypt and --listen-ws is wss")
	flags.StringVar(&o.ListenKey, "listen-key", "", "PEM file with that certificate's key")
	flags.StringVar(&o.ListenWS, "listen-ws", "", "HOST:PORT for agents that speak RFB over WebSocket, as noVNC does")
	flags.StringSliceVar(&o.WSOrigins, "ws-origin", nil, "origin of a page that may connect there, besides those on loopback")
	flags.StringVar(&o.API.Address, "api", "", "HOST:PORT for the HTTP API and MCP")
	flags.StringVar(&o.API.Cert, "api-cert", "", "PEM file with the API's TLS certificate")
	flags.StringVar(&o.API.Key, "api-key", "", "PEM file with that certificate's key")
	flags.StringVar(&o.APISize, "api-size", "", "WIDTHxHEIGHT that the API's screenshots and coordinates are scaled down to fit")
	flags.StringVar(&o.Policy, "policy", "", "policy file, or the profile default, strict or evaluation; SIGHUP reloads it")
	flags.StringVar(&o.Role, "role", "default", "the agents' role in the policy")
	flags.StringVar(&o.Confirm, "confirm", "ask", "ask: wait for a person; deny: refuse at once; allow: approve tier 3 and log it, and refuse handoffs")
	flags.DurationVar(&o.ApprovalTimeout, "approval-timeout", approval.DefaultTimeout, "wait for a person after which an action is denied")
	flags.StringVar(&o.Console.Address, "console", "", "HOST:PORT for the operators' web console")
	flags.StringVar(&o.Console.Cert, "console-cert", "", "PEM file with the console's TLS certificate")
	flags.StringVar(&o.Console.Key, "console-key", "", "PEM file with that certificate's key")
	flags.StringVar(&o.Webhook, "webhook", "", "URL that is told of each request, signed with webhook.secret from the state folder")
	flags.StringVar(&o.Mode, "mode", "enforce", "enforce, or report: relay what the policy's rules would refuse, and log that")
	flags.BoolVar(&o.NoBanner, "no-banner", false, "draw no banner in the agent's screen after a refusal")
	flags.DurationVar(&o.HoldTimeout, "hold-timeout", gateway.DefaultHoldTimeout, "pause after which held buttons and modifiers are cancelled")
	flags.BoolVar(&o.NoTypedText, "no-typed-text", false, "keep typed text, form values, command lines and pictures out of the log")
	flags.BoolVar(&o.NoPictures, "no-pictures", false, "keep no pictures from before and after actions")
	flags.DurationVar(&o.Retention.Age, "retain-age", 0, "remove records and pictures that are older, such as 720h (default no limit)")
	flags.Var((*byteSize)(&o.Retention.LogBytes), "retain-size", "remove the oldest records beyond this size, such as 500MB (default no limit)")
	o.Retention.PictureBytes = humanize.GByte
	flags.Var((*byteSize)(&o.Retention.PictureBytes), "retain-pictures", "remove the oldest pictures beyond this size; 0 sets no limit")
}

// AddLinkFlags adds the flags that say where the desktop is.
func (l *Link) AddLinkFlags(flags *pflag.FlagSet) {
	flags.StringVar(&l.Upstream, "upstream", "", "the desktop's VNC server: HOST:PORT, unix:PATH or ws://HOST:PORT/PATH")
	flags.StringVar(&l.UpstreamPasswordFile, "upstream-password-file", "", "file with that server's password")
	flags.StringVar(&l.UpstreamCA, "upstream-ca", "", "PEM file with that server's certificate or its issuer's, with which VeNCrypt TLS is required")
	flags.StringVar(&l.Guest, "guest", "", "the helper: unix:PATH or tcp:HOST:PORT, after listen: if it dials; or none for OCR alone")
	flags.StringVar(&l.GuestTokenFile, "guest-token-file", "", "file with the helper's token for TCP (default guest.token, created in the state folder)")
	flags.StringVar(&l.State, "state", "", "folder for the action log and tokens")
}
