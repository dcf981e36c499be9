package testenv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/client"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
	"github.com/rfbgate/rfbgate/internal/wait"
)

// Scan returns the middle of the first control in an area that has a name, or
// no name and a description that starts so. peek says what is at a point.
func Scan(area image.Rectangle, name string, peek func(image.Point) action.Target) (image.Point, error) {
	const step = 18
	var seen []image.Rectangle
	var names []string
	for y := area.Min.Y + step/2; y < area.Max.Y; y += step {
		for x := area.Min.X + step/2; x < area.Max.X; x += step {
			if slices.ContainsFunc(seen, image.Pt(x, y).In) {
				continue
			}
			target := peek(image.Pt(x, y))
			bounds := target.Bounds.Rectangle()
			if !target.Is(action.Inert) && !bounds.Empty() && (target.Name == name || target.Name == "" && strings.HasPrefix(target.Description, name)) {
				return bounds.Min.Add(bounds.Size().Div(2)), nil
			}
			if !target.Is(action.Inert) && !target.Is(action.Opaque) {
				seen, names = append(seen, bounds), append(names, target.Name)
			}
		}
	}
	return image.Point{}, fmt.Errorf("no %q in %v, only %.40q", name, area, names)
}

// Finder finds windows and controls for a script, as an agent would by eye.
// It has a connection of its own to the desktop's helper, and moves nothing.
type Finder struct {
	// Patience, if set, replaces the usual wait.
	Patience time.Duration
	ctx      context.Context
	guest    client.Client
	display  *x11.Display
}

// NewFinder returns a Finder that lasts as long as ctx.
func (d *Desktop) NewFinder(ctx context.Context) (*Finder, error) {
	display, err := x11.Open(d.Display, func(string) {})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, display.Close)
	dial := func(context.Context) (net.Conn, error) { return net.Dial("unix", d.guestSocket()) }
	finder, ready := &Finder{ctx: ctx, display: display}, make(chan struct{})
	go finder.guest.Run(ctx, dial, zerolog.Nop(), func() { close(ready) })
	select {
	case <-ready:
		return finder, nil
	case <-time.After(startTimeout):
		return nil, errors.New("the helper does not answer")
	}
}

func (f *Finder) inspect(query action.Query) action.Target {
	ctx, cancel := context.WithTimeout(f.ctx, startTimeout/10)
	defer cancel()
	reading, _ := f.guest.Inspect(ctx, query) // the caller tries again
	return reading.Target
}

// Peek says what is at a point.
func (f *Finder) Peek(at image.Point) action.Target {
	return f.inspect(action.Query{At: new(action.Point(at))})
}

// Focused says what has the focus.
func (f *Finder) Focused() action.Target { return f.inspect(action.Query{}) }

func (f *Finder) until(check func() error) error {
	ctx, cancel := context.WithTimeout(f.ctx, cmp.Or(f.Patience, startTimeout/2))
	defer cancel()
	return wait.Until(ctx, check)
}

// Control waits for a control to show in an area, and returns its middle.
func (f *Finder) Control(area image.Rectangle, name string) (at image.Point, _ error) {
	err := f.until(func() (err error) {
		at, err = Scan(area, name, f.Peek)
		return err
	})
	return at, err
}

// Focus waits until the focus is on a control whose name or role starts so.
func (f *Finder) Focus(start string) error {
	return f.until(func() error {
		if focus := f.Focused(); !strings.HasPrefix(focus.Name, start) && !strings.HasPrefix(focus.Role, start) {
			return fmt.Errorf("expected the focus on %q, got %s %q", start, focus.Role, focus.Name)
		}
		return nil
	})
}

// Window waits until the title of the window with the focus has the part, and returns its place.
func (f *Finder) Window(title string) (place image.Rectangle, _ error) {
	err := f.until(func() error {
		window, err := f.display.Focus()
		if place = window.Bounds; err == nil && !strings.Contains(window.Title, title) {
			err = fmt.Errorf("expected a window %q, got %q", title, window.Title)
		}
		return err
	})
	return place, err
}

// Popup waits for a menu or list, and returns the place of the newest.
func (f *Finder) Popup() (place image.Rectangle, _ error) {
	err := f.until(func() error {
		popups := f.display.Popups()
		if len(popups) == 0 {
			return errors.New("no menu is open")
		}
		place = popups[0].Bounds
		return nil
	})
	return place, err
}
