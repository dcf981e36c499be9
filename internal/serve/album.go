package serve

import (
	"context"
	"time"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/gateway"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/wait"
)

const (
	// maxWaitingPictures bounds memory: each pair holds at worst two copies of the screen.
	maxWaitingPictures = 16
	// reuseTime is how long the last picture is kept, in case the next is the same.
	reuseTime     = 3 * time.Second
	pruneInterval = time.Minute
)

// album encodes and stores pictures beside the pipeline. Actions that come faster than that get none.
type album struct {
	store *audit.Store
	log   zerolog.Logger
	// queue is closed once the gateway has stopped.
	queue chan picturePair
}

type picturePair struct {
	actionID      string
	before, after gateway.Picture
}

func (a *album) Keep(actionID string, before, after gateway.Picture) {
	select {
	case a.queue <- picturePair{actionID, before, after}:
	default:
		a.log.Debug().Str("action", actionID).Msg("no pictures: too many are waiting")
	}
}

func (a *album) run() {
	// One action's after is often the next one's before.
	var last gateway.Picture
	var lastFile []byte
	encode := func(next gateway.Picture) (_ []byte, err error) {
		if next != last {
			if lastFile, err = next.JPEG(); err != nil {
				next = gateway.Picture{}
			}
			last = next
		}
		return lastFile, err
	}
	for {
		var forget <-chan time.Time
		if lastFile != nil {
			forget = time.After(reuseTime)
		}
		var pair picturePair
		select {
		case <-forget:
			last, lastFile = gateway.Picture{}, nil
			continue
		case pair = <-a.queue:
		}
		if pair.actionID == "" {
			return
		}
		before, err := encode(pair.before)
		var after []byte
		if err == nil {
			after, err = encode(pair.after)
		}
		if err == nil {
			err = a.store.AddPictures(pair.actionID, before, after)
		}
		if err != nil {
			a.log.Error().Err(err).Msg("cannot store pictures")
		}
	}
}

func keepPruning(ctx context.Context, store *audit.Store, keep audit.Retention) {
	for again := true; again; again = wait.Sleep(ctx, pruneInterval) {
		if err := store.Prune(ctx, keep); err != nil && ctx.Err() == nil {
			zerolog.Ctx(ctx).Error().Err(err).Msg("cannot apply the log's retention")
		}
	}
}
