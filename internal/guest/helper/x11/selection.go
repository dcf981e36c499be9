package x11

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// Offer is a selection that a program holds.
type Offer struct {
	display   *Display
	selection xproto.Atom
	formats   []xproto.Atom
	// PID is that of the program, or zero if nobody holds the selection.
	PID int
}

// Offer asks who holds a selection, and in which formats.
func (d *Display) Offer(ctx context.Context, name string) (Offer, error) {
	offer := Offer{display: d, selection: d.atoms[name]}
	owner, err := xproto.GetSelectionOwner(d.conn, offer.selection).Reply()
	if err != nil || owner.Owner == 0 {
		return offer, err
	}
	offer.PID = d.askPID(owner.Owner)()
	const mostFormats = 1024
	list, _, err := d.convert(ctx, offer.selection, d.atoms["TARGETS"], 4*mostFormats)
	for ; len(list) >= 4; list = list[4:] {
		offer.formats = append(offer.formats, xproto.Atom(xgb.Get32(list)))
	}
	if len(offer.formats) == 0 {
		offer.formats = []xproto.Atom{xproto.AtomString} // an old program, which lists none
	}
	return offer, err
}

// Text returns at most limit bytes of the selection's text, and whether there is more.
func (o Offer) Text(ctx context.Context, limit int) (text string, partial bool, _ error) {
	d := o.display
	if o.formats == nil && o.selection == xproto.AtomPrimary {
		// xterm then pastes what was last left on the root window.
		reply, err := xproto.GetProperty(d.conn, false, d.root, xproto.AtomCutBuffer0, xproto.GetPropertyTypeAny, 0, uint32(limit/4)).Reply()
		if err != nil {
			return "", false, err
		}
		return latin1(reply.Value), reply.BytesAfter > 0, nil
	}
	for _, format := range []xproto.Atom{d.atoms["UTF8_STRING"], d.atoms["text/plain;charset=utf-8"], xproto.AtomString, d.atoms["text/plain"]} {
		if slices.Contains(o.formats, format) {
			data, partial, err := d.convert(ctx, o.selection, format, limit)
			if format == xproto.AtomString {
				return latin1(data), partial, err
			}
			return string(data), partial, err
		}
	}
	return "", false, nil
}

// URIs returns the selection's text/uri-list, if it has one of at most limit bytes.
func (o Offer) URIs(ctx context.Context, limit int) (string, error) {
	format := o.display.atoms["text/uri-list"]
	if !slices.Contains(o.formats, format) {
		return "", nil
	}
	data, partial, err := o.display.convert(ctx, o.selection, format, limit)
	if partial {
		return "", fmt.Errorf("the list of files is longer than %d bytes", limit)
	}
	return string(data), err
}

// convert has a selection's owner write it on a window made for the purpose,
// so that a late answer is never taken for that of another question.
func (d *Display) convert(ctx context.Context, selection, format xproto.Atom, limit int) (data []byte, partial bool, err error) {
	window, err := xproto.NewWindowId(d.events)
	if err != nil {
		return nil, false, err
	}
	xproto.CreateWindow(d.events, 0, window, d.own, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0, 0, nil)
	answered := make(chan xproto.Atom, 1)
	d.conversions.Store(window, answered)
	defer d.conversions.Delete(window)
	defer func() {
		// An owner that finds the window gone may die of the error.
		if err == nil && !partial {
			xproto.DestroyWindow(d.events, window)
		}
	}()
	xproto.ConvertSelection(d.events, window, selection, format, selection, xproto.TimeCurrentTime)
	select {
	case property := <-answered:
		if property == 0 {
			return nil, false, nil
		}
	case <-d.done:
		return nil, false, ErrGone
	case <-ctx.Done():
		return nil, false, errors.New("the program that holds the clipboard is not responding")
	}
	reply, err := xproto.GetProperty(d.conn, false, window, selection, xproto.GetPropertyTypeAny, 0, uint32(limit/4)).Reply()
	if err != nil {
		return nil, false, err
	}
	if reply.Type == d.atoms["INCR"] { // it is large, and would come in parts
		return nil, true, nil
	}
	xproto.DeleteProperty(d.conn, window, selection)
	return reply.Value, reply.BytesAfter > 0, nil
}

func (d *Display) noteConversion(event xproto.SelectionNotifyEvent) {
	if answered, found := d.conversions.LoadAndDelete(event.Requestor); found {
		answered.(chan xproto.Atom) <- event.Property
	}
}
