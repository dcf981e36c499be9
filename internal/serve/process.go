// Package serve assembles gateways from the flags or the config file of `rfbgate serve`.
package serve

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/gateway"
	"github.com/rfbgate/rfbgate/internal/egress"
	"github.com/rfbgate/rfbgate/internal/monitor"
	"github.com/rfbgate/rfbgate/internal/throttle"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/ocr"
)

const (
	// restartPause is slow enough that a wrong password does not get the gateway blacklisted.
	restartPause = 15 * time.Second
	// fleetGCPercent keeps the heap close to the screens, which hold no pointers and so cost a collection nothing.
	fleetGCPercent = 15
)

// process is what the desktops of one program share.
type process struct {
	// pixels is nil if noOCR is set.
	pixels gateway.PixelReader
	noOCR  error
	// fence closes every desktop's ports to every guest.
	fence   egress.Fence
	logins  throttle.Throttle
	apis    apis
	monitor *monitor.Monitor
}

// Run serves the desktops until ctx ends. metrics may be empty. A desktop that comes from
// flags ends the run if it fails; one from a config file is started again.
func Run(ctx context.Context, metrics string, desktops ...Options) error {
	// Each desktop reloads on its own. This covers the time in which none runs.
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	defer signal.Stop(hangUps)

	p := &process{}
	var names []string
	for _, o := range desktops {
		names = append(names, o.desktop())
		for _, address := range []string{o.Upstream, o.Guest, o.Listen, o.ListenWS, o.API.Address, o.Console.Address, o.Webhook, o.Egress} {
			p.fence.Close(address)
		}
	}
	// Tesseract hides standard error while it starts, so it starts before anything else can log.
	if reader, err := ocr.New(); err == nil {
		defer reader.Close()
		p.pixels = reader
	} else {
		p.noOCR = err
		zerolog.Ctx(ctx).Warn().Err(err).Msg("no OCR; controls that the helper cannot name are refused")
	}

	ctx = context.WithValue(ctx, fenceKey{}, &p.fence)
	// The shared listeners outlast the desktops, so that the last calls get their answers.
	shared, closeShared := context.WithCancel(context.WithoutCancel(ctx))
	p.apis.ctx, p.apis.logins, p.apis.open = shared, &p.logins, map[Web]*api{}
	defer p.apis.serving.Wait()
	defer closeShared()
	if p.monitor = monitor.New(names, p.logins.Failures); metrics != "" {
		listener, err := listenFenced(ctx, metrics)
		if err != nil {
			return fmt.Errorf("--metrics: %w", err)
		}
		p.apis.serving.Go(func() { serveHTTP(shared, listener, p.monitor.Handler()) })
	}
	if desktops[0].Name == "" {
		return p.serveDesktop(ctx, desktops[0])
	}
	if len(desktops) > 1 && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(fleetGCPercent)
	}
	var running sync.WaitGroup
	for _, options := range desktops {
		running.Go(func() { p.keepServing(ctx, options) })
	}
	running.Wait()
	return nil
}

func (p *process) keepServing(ctx context.Context, options Options) {
	log := zerolog.Ctx(ctx).With().Str("desktop", options.Name).Logger()
	for again := true; again; again = wait.Sleep(ctx, restartPause) {
		if err := p.serveDesktop(log.WithContext(ctx), options); err != nil {
			log.Error().Err(err).Msg("the desktop's gateway has failed; the others go on")
		}
	}
}
