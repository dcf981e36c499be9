package serve

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/gateway"
	"github.com/rfbgate/rfbgate/internal/agentapi"
	"github.com/rfbgate/rfbgate/internal/operator"
	"github.com/rfbgate/rfbgate/internal/runs"
	"github.com/rfbgate/rfbgate/internal/secret"
	"github.com/rfbgate/rfbgate/internal/statefile"
)

// vncPasswordLength is all that VNC authentication reads of a password.
const vncPasswordLength = 8

// Agents are the flags for the ways in which agents connect.
type Agents struct {
	Listen, PasswordFile  string
	ListenCert, ListenKey string
	AllowNoPassword       bool
	Role                  string
	ListenWS              string
	WSOrigins             []string
	API                   Web
	APISize               string
}

// entrances are the agents' listeners, checked and not yet open.
type entrances struct {
	Agents
	access  gateway.Access
	desktop agentapi.Desktop
	token   string
}

func (a Agents) check(log zerolog.Logger) (*entrances, error) {
	password, err := secret.Read(a.PasswordFile)
	if err != nil {
		return nil, err
	}
	if len(password) > vncPasswordLength {
		log.Warn().Msg("VNC authentication checks only the first 8 bytes of the password")
	}
	for flag, written := range map[string]string{"--listen": a.Listen, "--listen-ws": cmp.Or(a.ListenWS, "127.0.0.1:0")} {
		address, err := net.ResolveTCPAddr("tcp", written)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		if password == "" && !address.IP.IsLoopback() && !a.AllowNoPassword {
			return nil, fmt.Errorf("%s is not a loopback address: give --password-file, or --allow-no-password", written)
		}
	}
	checked := &entrances{Agents: a, access: gateway.Access{Password: password, NoPassword: password == "", Role: a.Role}}
	secured := Web{Address: a.Listen, Cert: a.ListenCert, Key: a.ListenKey}
	if err := secured.check("--listen"); err != nil {
		return nil, err
	}
	if checked.access.TLS, err = secured.tlsConfig(); err != nil {
		return nil, err
	}
	if a.APISize != "" {
		if checked.desktop.Size, err = agentapi.ParseSize(a.APISize); err != nil {
			return nil, fmt.Errorf("--api-size: %w", err)
		}
	}
	return checked, a.API.check("--api")
}

// prepare takes up what an earlier gateway left: its open run, and its idempotency keys.
func (e *entrances) prepare(ctx context.Context, station *operator.Station) (err error) {
	d, stateDir := &e.desktop, station.Roster.StateDir
	d.Name, d.Role, d.Gateway, d.Log = station.Desktop, e.Role, station.Gateway, station.Log
	d.Runs = &runs.Keeper{Desktop: station.Desktop, StateDir: stateDir, Store: station.Store, Log: station.Log, Tag: station.Gateway.SetRun}
	_ = os.Remove(filepath.Join(stateDir, agentapi.URLFile)) // only a killed gateway leaves one
	if e.API.Address == "" {
		return nil
	}
	e.token, err = secret.ReadOrCreate(filepath.Join(stateDir, agentapi.TokenFile))
	return errors.Join(err, d.Runs.Load(), d.Open(ctx))
}

// serve opens the listeners, plain RFB last, and returns when ctx ends or one fails.
func (e *entrances) serve(ctx context.Context, apis *apis, opened func()) error {
	var serving sync.WaitGroup
	defer serving.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	log, gate := zerolog.Ctx(ctx), e.desktop.Gateway
	if e.API.Address != "" {
		url, withdraw, err := apis.offer(e.API, e.token, e.desktop.Handler(e.token))
		if err != nil {
			return fmt.Errorf("--api: %w", err)
		}
		defer withdraw()
		path := filepath.Join(e.desktop.Runs.StateDir, agentapi.URLFile)
		if err := statefile.Write(path, []byte(url+"\n")); err != nil {
			return err
		}
		defer os.Remove(path)
		log.Info().Str("url", url).Msg("API and MCP ready; the token is api.token in the state folder")
	}
	if e.ListenWS != "" {
		listener, err := listenFenced(ctx, e.ListenWS)
		if err != nil {
			return fmt.Errorf("--listen-ws: %w", err)
		}
		// TLS goes round the WebSocket, since noVNC has none inside it.
		access := e.access
		if access.TLS != nil {
			listener, access.TLS = tls.NewListener(listener, access.TLS), nil
		}
		sockets := newWebSockets(ctx, listener.Addr(), e.WSOrigins)
		serving.Go(func() { serveHTTP(ctx, listener, sockets) })
		serving.Go(func() { _ = gate.Serve(ctx, sockets, access) }) // it ends only with ctx
	}
	listener, err := listenFenced(ctx, e.Listen)
	if err != nil {
		return err
	}
	opened()
	log.Info().Stringer("address", listener.Addr()).Str("role", e.Role).Msg("ready for agents")
	return gate.Serve(ctx, listener, e.access)
}
