package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/gateway"
	"github.com/rfbgate/rfbgate/internal/approval"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/guest/client"
	"github.com/rfbgate/rfbgate/internal/monitor"
	"github.com/rfbgate/rfbgate/internal/operator"
	"github.com/rfbgate/rfbgate/internal/secret"
	"github.com/rfbgate/rfbgate/policy"
	"github.com/rfbgate/rfbgate/vmctl"
)

// Options describe one desktop.
type Options struct {
	// Name is empty for a desktop that comes from flags.
	Name string
	Link
	Agents
	Policy        string
	Confirm, Mode string
	NoBanner      bool
	HoldTimeout   time.Duration
	People
	Machine
	Retention               audit.Retention
	NoTypedText, NoPictures bool
}

// Check returns the first mistake in the flags or the policy, and starts nothing.
func (o Options) Check() error {
	_, err := o.gatewayConfig(zerolog.Nop())
	if err == nil {
		_, err = o.Agents.check(zerolog.Nop())
	}
	return err
}

func (o Options) desktop() string { return cmp.Or(o.Name, operator.DefaultDesktop) }

// serveDesktop runs one desktop's gateway until ctx ends.
func (p *process) serveDesktop(ctx context.Context, options Options) error {
	log := *zerolog.Ctx(ctx)
	reloads := make(chan os.Signal, 1)
	signal.Notify(reloads, syscall.SIGHUP)
	defer signal.Stop(reloads)

	config, err := options.gatewayConfig(log)
	if err != nil {
		return err
	}
	entrances, err := options.Agents.check(log)
	if err != nil {
		return err
	}
	store, err := audit.Open(options.State)
	if err != nil {
		return err
	}
	defer store.Close()
	store.NoTypedText, config.Recorder = options.NoTypedText, p.monitor.Counting(config.Desktop, store)
	station, err := options.newStation(ctx, &config, store)
	if err != nil {
		return err
	}
	defer station.Log.Close()

	if config.Pixels = p.pixels; config.Blind && p.pixels == nil {
		return fmt.Errorf("--guest none needs OCR: %w", p.noOCR)
	}

	// The helper outlives the gateway, which needs it to let go of held buttons.
	var background sync.WaitGroup
	defer background.Wait()
	guestCtx, stopGuest := context.WithCancel(context.WithoutCancel(ctx))
	defer stopGuest()
	guestReady, rewinds := make(chan struct{}), make(chan struct{}, 1)
	guest := &client.Client{OnRewind: func() {
		select {
		case rewinds <- struct{}{}:
		default:
		}
	}}
	startGuest := func() {}
	if config.Blind {
		log.Warn().Msg("no guest helper: applications are not identified, so the blocklist is off, and every control is read by OCR")
		close(guestReady)
	} else {
		connect, err := options.GuestConnector(guestCtx)
		if err != nil {
			return err
		}
		config.Guest, station.Resync = p.monitor.Timing(config.Desktop, guest), guest.Resync
		startGuest = func() { guest.Run(guestCtx, connect, log, func() { close(guestReady) }) }
	}

	// Pictures would show the typed text.
	if !options.NoPictures && !options.NoTypedText {
		pictures := &album{store: store, log: log, queue: make(chan picturePair, maxWaitingPictures)}
		config.Album = pictures
		background.Go(pictures.run)
		defer close(pictures.queue)
	}
	gate, err := gateway.New(config)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	station.Gateway = gate
	guest.Judge = func(ctx context.Context, request action.Request) bool {
		return gate.AdmitHeld(ctx, options.Role, request)
	}
	guest.Hold(ctx, config.Policy.ChecksRequests())
	defer guest.Hold(guestCtx, false)
	background.Go(startGuest)
	if err := options.openEgress(ctx, gate, &p.fence, &background); err != nil {
		return err
	}
	if station.VM != nil {
		unmark, err := station.MarkGuarded()
		defer unmark()
		if err != nil {
			log.Warn().Err(err).Msg("rfbgate vm --qmp cannot find this gateway; give it --state too")
		}
	}
	if err := options.openChannels(ctx, station, &p.logins, &background); err != nil {
		return err
	}
	if err := entrances.prepare(ctx, station); err != nil {
		return err
	}
	background.Go(func() { keepPruning(ctx, store, options.Retention) })
	background.Go(func() { options.attend(ctx, station, guest, reloads, rewinds) })
	served := make(chan error, 1)
	go func() {
		defer stop()
		for _, ready := range []<-chan struct{}{gate.Ready(), guestReady} {
			select {
			case <-ready:
			case <-ctx.Done():
				served <- nil
				return
			}
		}
		defer p.monitor.Watch(config.Desktop, nil)
		served <- entrances.serve(ctx, &p.apis, func() {
			p.monitor.Watch(config.Desktop, func() monitor.State { return stateOf(station, config.Blind || guest.Connected()) })
		})
	}()
	err = gate.Run(ctx)
	stop()
	return errors.Join(err, <-served)
}

func stateOf(station *operator.Station, helper bool) monitor.State {
	_, logFailure := station.Store.Status()
	return monitor.State{
		Stats: station.Gateway.Stats(), Connected: station.Gateway.Connected(), Helper: helper, LogWritable: logFailure == nil,
		Stopped: station.Gateway.Control().Stopped, Pending: len(station.Desk.Pending()),
	}
}

// newStation reads what operators left in the state folder, and puts it in force in config.
func (o Options) newStation(ctx context.Context, config *gateway.Config, store *audit.Store) (_ *operator.Station, err error) {
	station := &operator.Station{
		Desktop: config.Desktop, Roster: operator.Roster{StateDir: o.State}, Store: store, Desk: &approval.Desk{Timeout: o.ApprovalTimeout},
		VM: config.VM, Resync: func() {},
	}
	if station.Desk.Grants, err = approval.OpenGrants(o.State); err != nil {
		return nil, err
	}
	if o.Confirm == "ask" {
		config.Approver = station.Desk
	}
	if config.Control, err = operator.StoredControl(o.State); err != nil {
		return nil, err
	}
	if config.Control.Stopped {
		config.Log.Warn().Str("by", config.Control.By.Name).Msg("the agent is stopped until rfbgate resume")
	}
	config.Permits, config.OnIncident = station.Desk.Grants, station.NoteIncident
	if station.Log, err = audit.OpenLog(o.State); err != nil {
		return nil, err
	}
	earlier, err := station.Log.Search(ctx, 0, 1, action.Record.IsInput)
	config.Restarted = len(earlier) > 0
	return station, err
}

func (o Options) gatewayConfig(log zerolog.Logger) (config gateway.Config, err error) {
	if !slices.Contains([]string{"ask", "deny", "allow"}, o.Confirm) {
		return config, fmt.Errorf("got --confirm %q, expected ask, deny or allow", o.Confirm)
	}
	if o.Mode != "enforce" && o.Mode != "report" {
		return config, fmt.Errorf("got --mode %q, expected enforce or report", o.Mode)
	}
	if o.Retention.Age < 0 {
		return config, fmt.Errorf("got --retain-age %v, expected a positive one", o.Retention.Age)
	}
	if err := o.People.check(); err != nil {
		return config, err
	}
	config = gateway.Config{
		Desktop: o.desktop(), Blind: o.Guest == NoGuest, AllowConfirms: o.Confirm == "allow", Report: o.Mode == "report",
		NoBanner: o.NoBanner, HoldTimeout: o.HoldTimeout, Log: log,
	}
	if config.Policy, err = o.loadPolicy(); err != nil {
		return config, err
	}
	if config.UpstreamPassword, err = secret.Read(o.UpstreamPasswordFile); err != nil {
		return config, err
	}
	if config.UpstreamTLS, err = o.UpstreamTLS(); err != nil {
		return config, err
	}
	if o.QMP != "" {
		if config.VM, err = vmctl.Open(o.QMP); err != nil {
			return config, err
		}
	}
	config.Dial, err = o.UpstreamDialer()
	return config, err
}

func (o Options) loadPolicy() (*policy.Policy, error) {
	loaded, err := policy.Load(cmp.Or(o.Policy, "default"))
	if err != nil {
		return nil, err
	}
	if o.QMP == "" && loaded.VM() != (policy.VM{}) {
		return nil, errors.New("the policy's vm section needs --qmp")
	}
	return loaded, loaded.CheckRole(o.Role)
}

// attend reloads the policy, and follows a VM that something else has reverted.
func (o Options) attend(ctx context.Context, station *operator.Station, guest *client.Client, reloads <-chan os.Signal, rewinds <-chan struct{}) {
	for log := zerolog.Ctx(ctx); ; {
		select {
		case <-reloads:
			if loaded, err := o.loadPolicy(); err != nil {
				log.Error().Err(err).Msg("policy not reloaded; the old one stays in force")
			} else {
				station.Gateway.SetPolicy(loaded)
				guest.Hold(ctx, loaded.ChecksRequests())
				log.Info().Str("hash", loaded.Hash()).Msg("policy reloaded")
			}
		case <-rewinds:
			if err := station.NoteRewind(ctx); err != nil {
				log.Error().Err(err).Msg("cannot follow the VM's revert")
			}
		case <-ctx.Done():
			return
		}
	}
}
