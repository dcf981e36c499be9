package helper

// Where Chromium has a DevTools link, the page itself says what is in it. The
// tree still tells the browser's own controls from the page, and gives a second reading.

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
	"github.com/rfbgate/rfbgate/internal/guest/helper/devtools"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
)

const (
	// hoverWait is three frames, in which a page hears of the pointer and its handlers have run.
	hoverWait = 50 * time.Millisecond
	// maxRivalMisfit is how far, over four edges, the tree's node may be from the element that it stands for.
	maxRivalMisfit = 12
	// domAttempts covers a page that is replaced while it is being read.
	domAttempts = 3
)

// linkTo returns the DevTools link of a window's program, and the state that says so.
func (h *Helper) linkTo(pid int, p program) (*devtools.Browser, []action.State) {
	if !chromiums[p.name] {
		return nil, nil
	}
	switch link, lost := h.links.Of(pid); {
	case lost:
		return nil, []action.State{action.LinkLost}
	case link != nil && link.Holding():
		return link, []action.State{action.RequestsHeld}
	default:
		return link, nil
	}
}

// noticeProcess is told of each process that makes a window.
func (h *Helper) noticeProcess(pid int) {
	if chromiums[programOf(pid).name] {
		h.links.Notice(pid)
	}
}

// pointInPage reads the point from the DOM, and reports false if the tree must do it. root is nil if there is no tree.
func (in *inspection) pointInPage(reading *action.Reading, root *atspi.Node) bool {
	if in.link == nil || in.window.Kind != x11.Normal {
		return false
	}
	var viewport image.Rectangle
	var guess *atspi.Node
	if b, isBrowser := in.toolkit.(*browser); isBrowser && root != nil {
		var inPage bool
		if guess, viewport, inPage = b.viewportAt(in, root); !inPage {
			return false
		}
	}
	var last action.Rect
	for start := time.Now(); ; {
		answer, read := in.askPage(viewport, func(tab devtools.Tab) bool { return in.at().In(tab.Viewport) }, devtools.Question{At: new(in.at()), Subject: in.query.Fields})
		pause := 2 * pollStep
		switch {
		case !read:
			return in.failure != nil
		case in.query.Hovering && !answer.Hovered && time.Since(start) < in.stretch(hoverWait):
		case in.scrolling() && answer.Target.Bounds != last:
			last, pause = answer.Target.Bounds, max(scrollStep, scrollStart-time.Since(in.sent))
		case root == nil && in.query.Hovering && !answer.Hovered:
			return false // with no tree, only the hover shows that none of the browser's own controls is in the way
		default:
			in.adopt(reading, answer, guess)
			return true
		}
		if !in.sleep(pause) {
			return true
		}
	}
}

// viewportAt returns the tree's first guess at what is at the point, and where the page is drawn.
// A page that has published nothing yet has no extents either.
func (b *browser) viewportAt(in *inspection, top *atspi.Node) (guess *atspi.Node, viewport image.Rectangle, inPage bool) {
	leaf := top
	for range atspi.MaxDepth {
		child := in.NodeWithAncestors(in.ChildAt(leaf.Ref, in.at()))
		if child == nil {
			break
		}
		if leaf = child; len(b.documentsAround(in, leaf)) == 0 {
			continue
		}
		if pages := b.pagesAround(in, leaf); len(pages) > 0 {
			b.wake(in, leaf) // for later readings
			return leaf, in.Extents(pages[len(pages)-1]), true
		}
		return nil, image.Rectangle{}, false
	}
	if b.ready(in, leaf) {
		return nil, image.Rectangle{}, false
	}
	b.wake(in, leaf)
	return nil, in.Extents(leaf), true
}

// focusInPage reads the focus from the DOM, and reports false if the tree must do it.
func (in *inspection) focusInPage(reading *action.Reading) bool {
	if !in.helper.links.Any() {
		return false
	}
	hasTree := in.enterFocus()
	if in.link == nil || in.window.Kind != x11.Normal {
		return false
	}
	var guess *atspi.Node
	var viewport image.Rectangle
	if b, isBrowser := in.toolkit.(*browser); isBrowser && hasTree {
		if guess = b.findFocus(in); guess != nil {
			pages := b.pagesAround(in, guess)
			if len(pages) == 0 && !backgroundRoles[guess.Role] {
				return false
			} else if len(pages) > 0 {
				viewport = in.Extents(pages[len(pages)-1])
			}
		}
	}
	question := devtools.Question{Key: in.key.Name, Modifiers: in.key.Modifiers.String(), Presses: !passesThrough(in.key), Subject: in.query.Fields}
	if in.key.Char != 0 {
		question.Key = string(in.key.Char)
	}
	answer, read := in.askPage(viewport, func(tab devtools.Tab) bool { return tab.Focused }, question)
	if read {
		in.adopt(reading, answer, guess)
	}
	return read || in.failure != nil
}

func (in *inspection) browserWindow(viewport image.Rectangle) devtools.Window {
	focus, _ := in.helper.display.Focus()
	return devtools.Window{Title: in.window.Title, Bounds: in.window.Bounds, Focused: focus.ID == in.window.ID, Viewport: viewport}
}

// askPage puts a question to the window's page, if it is the one that is meant.
// It fails the inspection where the tree's answer could not be trusted either.
func (in *inspection) askPage(viewport image.Rectangle, meant func(devtools.Tab) bool, question devtools.Question) (answer devtools.Answer, read bool) {
	ctx, cancel := context.WithTimeout(in.ctx, in.stretch(busyWait))
	defer cancel()
	ask := func() error {
		answer, read = devtools.Answer{}, false
		tabs, err := in.link.Tabs(ctx, in.browserWindow(viewport))
		for _, tab := range slices.DeleteFunc(tabs, func(tab devtools.Tab) bool { return !meant(tab) }) {
			next, err := tab.Read(ctx, question)
			if err != nil {
				return err
			}
			if read {
				answer.Rivals = slices.Concat(answer.Rivals, []action.Target{next.Target}, next.Rivals)
				answer.Near, answer.Hovered = append(answer.Near, next.Near...), answer.Hovered || next.Hovered
			} else {
				answer, read = next, true
			}
		}
		return err
	}
	err := ask()
	for attempt := 1; err != nil && attempt < domAttempts && ctx.Err() == nil && !errors.Is(err, devtools.ErrDialog); attempt++ {
		err = ask()
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		in.fail(errPageBusy)
	case errors.Is(err, devtools.ErrUnreadable), errors.Is(err, devtools.ErrDialog) && !viewport.Empty() && question.At != nil:
		in.fail(err)
	case err != nil:
		in.helper.config.Log.Debug().Err(err).Msg("a page is left to its tree")
	}
	return answer, read && err == nil
}

// adopt completes the page's answer with the window's facts, and with the tree's reading where that says something else.
func (in *inspection) adopt(reading *action.Reading, answer devtools.Answer, guess *atspi.Node) {
	facts := in.facts()
	complete := func(targets ...action.Target) []action.Target {
		for index := range targets {
			t := &targets[index]
			t.App, t.Exe, t.Class, t.Window, t.WindowID = facts.App, facts.Exe, facts.Class, facts.Window, facts.WindowID
			t.States, t.Unresolved = slices.Concat(t.States, facts.States), cmp.Or(facts.Unresolved, t.Unresolved)
		}
		return targets
	}
	answer.MenuOpen = reading.MenuOpen
	*reading = answer.Reading
	reading.Target = complete(reading.Target)[0]
	reading.Rivals, reading.Near, reading.Activates = complete(reading.Rivals...), complete(reading.Near...), complete(reading.Activates...)
	b, isBrowser := in.toolkit.(*browser)
	if !isBrowser {
		return
	}
	if len(in.popups) == 0 {
		b.rememberLink(in, reading.Target)
	}
	if guess == nil || len(b.pagesAround(in, guess)) == 0 {
		return
	}
	// The guess may be of another element altogether, as it is until the page has answered the tree too.
	control, own := b.controlOf(in, guess), reading.Target
	if name := tidy(control.Name); name == own.Name || name == own.Text || misfit(in.Extents(control), own.Bounds.Rectangle()) > maxRivalMisfit {
		return
	}
	if second := b.describe(in, control); second.Name != "" && (b.interactive(in, control) || second.Is(action.Scripted)) {
		second.URL, second.PageURL = own.URL, own.PageURL
		reading.Rivals = append(reading.Rivals, second)
		if len(reading.Activates) > 0 && reading.Activates[0].ID == own.ID {
			reading.Activates = append(reading.Activates, second)
		}
	}
}

// surveyPage fills in a survey from the DOM, for a page that has no tree.
func (in *inspection) surveyPage(survey *action.Survey) {
	ctx, cancel := context.WithTimeout(in.ctx, in.stretch(busyWait))
	defer cancel()
	secrets := in.query.Survey == action.Secrets
	tabs, err := in.link.Tabs(ctx, in.browserWindow(image.Rectangle{}))
	for _, tab := range tabs {
		outline, failure := tab.Outline(ctx, secrets)
		survey.PageURL, survey.PageDialog, err = clip(tab.URL, maxURL), outline.Dialog, errors.Join(err, failure)
		for _, page := range head(outline.Masked, maxOthers) {
			survey.Masked = append(survey.Masked, action.Target{App: in.program.name, Role: "password text", PageURL: page})
		}
	}
	if secrets && !errors.Is(err, devtools.ErrDialog) {
		in.fail(err)
	}
}
