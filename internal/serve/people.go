package serve

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/approval"
	"github.com/rfbgate/rfbgate/internal/console"
	"github.com/rfbgate/rfbgate/internal/operator"
	"github.com/rfbgate/rfbgate/internal/throttle"
	"github.com/rfbgate/rfbgate/internal/webhook"
)

// People are the flags for approvers and operators.
type People struct {
	ApprovalTimeout time.Duration
	Console         Web
	Webhook         string
}

func (p People) check() error {
	if p.ApprovalTimeout <= 0 {
		return fmt.Errorf("got --approval-timeout %v, expected a positive one", p.ApprovalTimeout)
	}
	return p.Console.check("--console")
}

// openChannels serves the CLI, the console and the webhook until ctx ends.
func (p People) openChannels(ctx context.Context, station *operator.Station, logins *throttle.Throttle, background *sync.WaitGroup) error {
	log, stateDir := zerolog.Ctx(ctx), station.Roster.StateDir
	if _, err := station.Roster.OwnerToken(); err != nil {
		return err
	}
	if _, err := station.Roster.Names(); err != nil {
		return err
	}
	var hook *webhook.Hook
	var answers http.Handler
	if p.Webhook != "" {
		var err error
		if hook, err = webhook.New(p.Webhook, filepath.Join(stateDir, "webhook.secret"), *log); err != nil {
			return err
		}
		answers = hook.Answers(station.Desk, station.Roster)
		background.Go(func() { hook.Run(ctx) })
	}
	station.Desk.Notify = func(request approval.Request) {
		if request.Outcome == action.Pending {
			log.Info().Str("id", request.ID).Msg("an action waits for a person; see rfbgate approvals list")
		}
		if hook != nil {
			hook.Notify(request)
		}
	}

	station.Announce = func(incident action.Incident) {
		log.Warn().Str("id", incident.ID).Bool("halted", incident.Halted).Msg("an action did not end as it should have; see rfbgate incident show")
		if hook != nil {
			hook.Tell("incident.opened", incident)
		}
	}

	socket, err := operator.Listen(stateDir)
	if err != nil {
		return err
	}
	background.Go(func() { serveHTTP(ctx, socket, station.API(action.ViaCLI)) })
	if p.Console.Address == "" {
		return nil
	}
	listener, url, err := p.Console.listen(ctx, "console")
	if err != nil {
		return fmt.Errorf("--console: %w", err)
	}
	log.Info().Str("url", url).Msg("console ready; sign in with console.token from the state folder")
	background.Go(func() { serveHTTP(ctx, listener, logins.Slow(console.Handler(station, answers))) })
	return nil
}
