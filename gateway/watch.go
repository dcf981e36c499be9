package gateway

// What a relayed action did is found out beside the pipeline, which never waits for it.

import (
	"cmp"
	"context"
	"image"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// firstLook is soon enough for a script that pauses between its actions. Later looks are further apart.
	firstLook = 100 * time.Millisecond
	// pageQuiet covers a page that redirects by script, and pagePatience a slow server.
	pageQuiet    = 1500 * time.Millisecond
	pagePatience = 10 * time.Second
)

// watch follows one relayed action until its effect has shown, or the next action could be the cause.
type watch struct {
	id     string
	judged judgement
	begun  time.Time
	// The pipeline counts the parts of a run, and closes over.
	parts int
	over  chan struct{}

	mutex sync.Mutex
	// lastAt is when its last part was relayed, or its page last changed.
	lastAt time.Time
	page   string
	result action.Result
}

// strayed says that an action led to a page that the policy denies.
type strayed struct {
	about  *watch
	reason string
}

func (w *watch) change(edit func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	edit()
}

// mayNavigate reports whether the action can take a browser to another page.
func (w *watch) mayNavigate() bool {
	deed := w.judged.deed
	pressed := deed.Activates || deed.Key == "Return" || deed.At != nil && deed.Kind != action.Scroll
	return w.judged.risk.Destination != nil || pressed && w.judged.target.Is(action.InPage) && !w.judged.target.Is(action.Inert)
}

// follow is called after each relayed action, and each further part of a run.
func (p *pipeline) follow(actionID string, judged judgement, sentAt time.Time) {
	if p.watched == nil || p.watched.id != actionID {
		// Typing and scrolling lead to no page, so they leave the watch of a slow one running.
		if p.watched != nil && p.watched != p.navigating {
			close(p.watched.over)
		}
		if p.navigating != nil && judged.deed.Kind != action.Type && judged.deed.Kind != action.Scroll {
			close(p.navigating.over)
			p.navigating = nil
		}
		next := &watch{id: actionID, judged: judged, begun: sentAt, lastAt: sentAt, page: judged.frontPage, over: make(chan struct{})}
		if p.watched = next; next.mayNavigate() && judged.deed.Kind != action.Type && judged.deed.Kind != action.Scroll {
			p.navigating = next
		}
		p.watching.Go(func() { p.observe(next, p.closing) })
	}
	w := p.watched
	w.parts++
	w.change(func() { w.lastAt = time.Now() })
	if run := p.event.step; run != nil && (run.call.decisive == nil || judged.risk.Tier() >= run.call.decisive.judged.risk.Tier()) {
		run.call.decisive = w
	}
}

// stopWatching keeps what an operator does next from being put down to the agent.
func (p *pipeline) stopWatching() {
	for _, w := range slices.Compact([]*watch{p.watched, p.navigating}) {
		if w != nil {
			close(w.over)
		}
	}
	p.watched, p.navigating = nil, nil
}

// noteShown says whether all that a run has typed so far has been seen in its field.
func (p *pipeline) noteShown(shown bool) {
	if w := p.watched; w != nil && w.id == p.typing.run.actionID {
		w.change(func() { w.result.TextShown = &shown })
	}
}

func (g *Gateway) observe(w *watch, closing <-chan struct{}) {
	surveys := !g.config.Blind && (w.mayNavigate() || w.judged.target.Is(action.InDialog) && w.judged.deed.Kind != action.Type)
	denial := ""
	for pause, looking := firstLook, true; looking && denial == ""; pause = min(2*pause, effectTime) {
		select {
		case <-time.After(pause):
			if surveys {
				denial = g.look(w)
			}
			looking = !w.finished()
		case <-w.over:
			looking = false
		case <-closing:
			looking = false
		}
	}
	if err := g.config.Recorder.Append(action.Record{ID: w.id, Time: time.Now(), Result: new(g.resultOf(w))}); err != nil {
		g.config.Log.Error().Err(err).Msg("cannot write the action log")
	}
	if denial != "" {
		select {
		case g.queue <- event{message: strayed{w, "it led to " + denial}}:
		case <-closing:
		}
	}
}

func (w *watch) finished() (finished bool) {
	w.change(func() {
		patience := effectTime
		switch {
		case w.judged.risk.Destination != nil && w.result.PageURL == "":
			patience = pagePatience
		case w.mayNavigate():
			patience = pageQuiet
		case w.judged.deed.Kind == action.Type, w.judged.deed.Kind == action.Scroll:
			patience = action.RunGap // until then, the run may go on
		}
		finished = time.Since(w.lastAt) >= patience || w.mayNavigate() && time.Since(w.begun) > 2*pagePatience
	})
	return finished
}

// survey asks the guest about the screen as a whole. On failure, Survey is nil and the target says why.
func (g *Gateway) survey(query action.Query) action.Reading {
	if g.config.Blind {
		size := g.screen.Size()
		return action.Reading{Survey: &action.Survey{Opaque: []action.Rect{{Width: size.X, Height: size.Y}}}}
	}
	ctx, cancel := context.WithTimeout(context.Background(), g.stretch(resolveTimeout))
	defer cancel()
	reading, err := g.config.Guest.Inspect(ctx, query)
	if err != nil {
		reading.Target.Unresolved = err.Error()
	} else if reading.Survey == nil {
		reading.Target.Unresolved = cmp.Or(reading.Target.Unresolved, "the guest helper is too old to survey the screen")
	}
	return reading
}

// look brings the result up to date, and says why the policy denies the page that the action has led to.
func (g *Gateway) look(w *watch) (denial string) {
	reading := g.survey(action.Query{Survey: action.Outline})
	survey, commanded := reading.Survey, g.commanded.Load()
	// If somebody else has moved the pointer, what follows is their doing.
	if pointer := reading.Pointer; survey == nil || pointer != nil && w.judged.deed.At != nil && distance(image.Point(pointer.At), commanded.At) > doubleClickDistance {
		return ""
	}
	target, judged := w.judged.target, w.judged.risk.Destination
	w.change(func() {
		if target.Is(action.InDialog) && target.Is(action.InPage) {
			w.result.DialogClosed = new(!survey.PageDialog)
		} else if target.Is(action.InDialog) && w.judged.frontPage == "" && !g.policy.Load().Classifier().IsBrowser(target.App) {
			w.result.DialogClosed = new(!slices.Contains(survey.Windows, target.WindowID))
		}
		w.page = cmp.Or(w.page, survey.PageURL)
		if survey.PageURL == "" || survey.PageURL == w.page || !w.mayNavigate() {
			return
		}
		w.page, w.result.PageURL, w.lastAt = survey.PageURL, survey.PageURL, time.Now()
		if arrived, err := g.policy.Load().Classifier().Address(survey.PageURL); judged != nil {
			w.result.PageAsJudged = new(err == nil && arrived.Host == judged.Host && strings.TrimSuffix(arrived.Path, "/") == strings.TrimSuffix(judged.Path, "/"))
		}
		denial = g.policy.Load().DeniesPage(survey.PageURL)
	})
	return denial
}

func (g *Gateway) resultOf(w *watch) (result action.Result) {
	changed := g.screen.ChangedSince(w.begun)
	w.change(func() { result = w.result })
	deed := w.judged.deed
	// A small change counts where it was aimed at, or where a key may have caused it.
	result.ScreenChanged = !isCaret(changed) || !changed.Empty() && (deed.At == nil || image.Point(*deed.At).In(changed))
	return blotted(g, result)
}

// isCaret reports whether a change is no larger than the tiles under a blinking caret.
func isCaret(changed image.Rectangle) bool { return changed.Dx() <= 32 && changed.Dy() <= 48 }
