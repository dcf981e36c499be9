package devtools

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"
	"strings"
)

// maxFrameBorder is the widest border that Chromium draws round its own window.
const maxFrameBorder = 32

// ErrDialog says that a script's dialog holds up the page.
var ErrDialog = errors.New("a dialog blocks the page; answer it first")

// Window is what is known from outside of the browser window that is meant.
type Window struct {
	Title   string
	Bounds  image.Rectangle
	Focused bool
	// Viewport is where the page is drawn. If it is empty, the page is taken to fill the bottom of the window.
	Viewport image.Rectangle
}

// Tab is a page that shows in a window. It serves one reading.
type Tab struct {
	// URL is the page's address, and Focused is set while it has the keys.
	URL      string
	Focused  bool
	Viewport image.Rectangle
	top      *frame
}

// view is what a document says of itself.
type view struct {
	URL                  string
	Visible, Focused     bool
	Width, Height, Scale float64
}

// Tabs returns the tab that a window shows. There are several if two windows cannot be told apart.
func (b *Browser) Tabs(ctx context.Context, window Window) ([]Tab, error) {
	// Asking only the tabs with the window's title keeps a hung one elsewhere from holding up the answer.
	titled := func(t target) bool { return t.Title != "" && strings.HasPrefix(window.Title, t.Title) }
	tabs, err := b.showing(ctx, window, b.list(func(t target) bool { return t.isTab() && titled(t) }))
	if len(tabs) == 0 && err == nil {
		return b.showing(ctx, window, b.list(func(t target) bool { return t.isTab() && !titled(t) }))
	}
	return tabs, err
}

func (b *Browser) showing(ctx context.Context, window Window, candidates []target) (tabs []Tab, failure error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type answer struct {
		tab Tab
		err error
	}
	answers := make(chan answer, len(candidates))
	for _, candidate := range candidates {
		go func() {
			tab, err := b.open(ctx, candidate, window)
			answers <- answer{tab, err}
		}()
	}
	for range candidates {
		switch next := <-answers; {
		case errors.Is(next.err, context.DeadlineExceeded), errors.Is(next.err, ErrDialog), errors.Is(next.err, errDropped):
			failure = next.err
		case next.tab.top == nil, next.tab.Focused && !window.Focused:
		case next.tab.Focused:
			return []Tab{next.tab}, nil
		default:
			tabs = append(tabs, next.tab)
		}
	}
	if failure != nil && !errors.Is(failure, ErrDialog) || len(tabs) == 0 {
		return nil, failure
	}
	slices.SortFunc(tabs, func(a, b Tab) int { return strings.Compare(a.top.id, b.top.id) })
	return tabs, nil
}

// open returns the zero Tab for one that is hidden, or does not fit the window.
func (b *Browser) open(ctx context.Context, candidate target, window Window) (Tab, error) {
	if candidate.blocked {
		return Tab{}, ErrDialog
	}
	top, err := b.enter(ctx, nil, candidate.ID)
	if err != nil || !top.view.Visible {
		return Tab{}, err
	}
	width, height := top.view.Width*top.view.Scale, top.view.Height*top.view.Scale
	viewport := window.Viewport
	if border := int(math.Round((float64(window.Bounds.Dx()) - width) / 2)); viewport.Empty() && border >= -1 && border <= maxFrameBorder {
		viewport = window.Bounds.Inset(max(border, 0))
		viewport.Min.Y = viewport.Max.Y - int(math.Round(height))
	}
	// A page's size is in whole pixels of its own.
	if slack := top.view.Scale + 1; math.Abs(float64(viewport.Dx())-width) > slack || math.Abs(float64(viewport.Dy())-height) > slack {
		return Tab{}, nil
	}
	corner := vector{float64(viewport.Min.X), float64(viewport.Min.Y)}
	top.place = placement{corner, vector{top.view.Scale, 0}, vector{0, top.view.Scale}}
	top.rootPlace = top.place
	return Tab{URL: top.view.URL, Focused: top.view.Focused, Viewport: viewport, top: top}, nil
}
