package gateway

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier"
)

const (
	// resolveTimeout is far above the tens of milliseconds that a busy browser takes.
	resolveTimeout = 2 * time.Second
	// maxSlowness bounds how long a guest can make the gateway wait.
	maxSlowness = 8
	// blindQuiet stands in for the helper's wait until earlier input has taken effect.
	blindQuiet = 150 * time.Millisecond
)

// finding is a reading, and the guest's count of changes when it came.
type finding struct {
	action.Reading
	changes uint64
}

// laggingInput is the last press or key relayed.
type laggingInput struct {
	deed action.Action
	at   time.Time
	// parsed is set once the VNC server is known to have read it.
	parsed bool
}

// resolve is stage 2. A failure comes back as an unresolved target.
func (p *pipeline) resolve(query action.Query) finding {
	return p.resolveWithin(resolveTimeout, query)
}

func (p *pipeline) resolveWithin(timeout time.Duration, query action.Query) finding {
	if query.Selection == "" && !query.Fields {
		p.secret.surveyed = nil
	}
	reading, err := p.inspect(timeout, query)
	if err != nil {
		reading = action.Reading{Target: action.Target{Unresolved: err.Error()}}
	}
	if reading.Target.Unresolved == "" {
		// The wait after a word of text is too slight to clear the way for a key that activates.
		if key, _ := action.ParseKeystroke(query.Key); query.At != nil || query.Key != "" && !key.Printable() {
			p.lagging = nil
		}
	}
	markSecrets(&reading)
	p.completeTerminals(&reading)
	return finding{Reading: reading, changes: p.changes()}
}

// markSecrets goes by labels, where the guest knows only the fields that mask their text.
func markSecrets(reading *action.Reading) {
	if reading.Target = classifier.MarkSecrets(reading.Target); reading.Target.Is(action.Secret) {
		reading.BeforeCaret = ""
	}
	for _, others := range [][]action.Target{reading.Rivals, reading.Activates} {
		for index, other := range others {
			others[index] = classifier.MarkSecrets(other)
		}
	}
}

func (p *pipeline) inspect(timeout time.Duration, query action.Query) (action.Reading, error) {
	// Input and queries travel by different channels, so the query could overtake the input.
	if p.lagging != nil {
		if err := p.awaitParsed(); err != nil {
			return action.Reading{}, err
		}
		query.After = &action.Earlier{Kind: p.lagging.deed.Kind, Key: p.lagging.deed.Key, AgeMS: int(time.Since(p.lagging.at).Milliseconds())}
	}
	if p.config.Blind {
		if p.lagging != nil && p.lagging.deed.Kind != action.Type {
			time.Sleep(blindQuiet - time.Since(p.lagging.at))
		}
		return action.Reading{Target: action.Target{States: []action.State{action.Opaque}}}, nil
	}
	ctx, cancel := context.WithTimeout(p.ctx, p.stretch(timeout))
	defer cancel()
	reading, err := p.config.Guest.Inspect(ctx, query)
	if len(reading.DebugPorts) > 0 {
		p.browser.debugPorts.Store(&reading.DebugPorts)
	}
	if reading.Slowness > 0 {
		p.slowness.Store(int64(min(reading.Slowness, maxSlowness)))
	}
	return reading, err
}

// stretch lengthens a deadline for a guest that is slow, as one under software emulation is.
func (g *Gateway) stretch(usual time.Duration) time.Duration {
	return usual * time.Duration(max(1, g.slowness.Load()))
}

// awaitParsed waits until the VNC server has read the lagging input.
func (p *pipeline) awaitParsed() error {
	if p.lagging.parsed {
		return nil
	}
	if p.door.upstream == nil {
		return errors.New("the desktop is not connected")
	}
	ctx, cancel := context.WithTimeout(p.ctx, resolveTimeout)
	defer cancel()
	began := time.Now()
	p.door.drain()
	if err := p.door.upstream.Barrier(ctx); err != nil {
		return fmt.Errorf("the VNC server has not taken earlier input: %w", err)
	}
	p.lagging.at, p.lagging.parsed = p.lagging.at.Add(time.Since(began)), true
	return nil
}

// noteRelayed is called after each press, release or key that went upstream.
func (p *pipeline) noteRelayed(deed action.Action) {
	p.lagging = &laggingInput{deed: deed, at: time.Now()}
	p.sight.actedAt = p.lagging.at
	p.banner.hide()
	p.outdateRemedies()
}

// changes moves on whenever earlier readings must not be used again.
func (p *pipeline) changes() uint64 {
	if p.config.Blind {
		return p.waits
	}
	return p.waits + p.config.Guest.Changes()
}
