package devtools

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// maxLevels bounds frames and closed shadow roots within each other. Advertisements reach five.
const maxLevels = 16

// errPlugin leaves the PDF viewer to the accessibility tree.
var errPlugin = errors.New("a plug-in is there")

// Question asks about the element at a point or, with none, the one that has the focus.
type Question struct {
	At *image.Point `json:"-"`
	// Key is the name or character of a key, and Modifiers those held with it.
	Key       string `json:"key"`
	Modifiers string `json:"modifiers"`
	// Presses is set if the key may press something, so that the text and fields round it matter.
	Presses bool `json:"presses"`
	// Subject asks what the element acts on, as Target.Row and Target.Items.
	Subject bool `json:"subject"`

	// The rest is for the script: the point and a screen pixel in the frame's own pixels, and whether the frame is invisible.
	Point  *vector `json:"point"`
	Pixel  float64 `json:"pixel"`
	Unseen bool    `json:"unseen"`
}

// Answer is a reading that lacks the facts of the window.
type Answer struct {
	action.Reading
	// Hovered is set once the page knows that the pointer is on the element.
	Hovered bool
}

// described is what the script says of an element and its surroundings.
type described struct {
	Target                  element
	Rivals, Near, Activates []element
	BeforeCaret             string
	// Plain is set if the element is no control unless it has a click handler.
	Hovered, Plain bool
}

type element struct {
	action.Target
	Box [4]float64
}

// Read follows a question through frames and closed shadow roots.
func (t Tab) Read(ctx context.Context, question Question) (Answer, error) {
	f, scope := t.top, handle("")
	defer f.release()
	var pages []string
	var beneath []action.Target
	for range maxLevels {
		if question.At != nil {
			question.Point, question.Pixel = new(f.place.fromScreen(*question.At)), 1/math.Sqrt(math.Abs(f.place.determinant()))
		}
		picked, found, held, err := f.pick(ctx, scope, question)
		if err != nil {
			return Answer{}, err
		}
		if address := f.view.URL; len(pages) == 0 || !isFilledIn(address) {
			pages = append(pages, address)
		}
		page := pages[len(pages)-1]
		if root := held.closedRoot(); root != 0 {
			if scope, err = f.resolve(ctx, root); err != nil {
				return Answer{}, err
			}
			if inner, err := f.node(ctx, "pick", scope, question.Point); err != nil || inner != "" {
				continue
			}
		}
		switch {
		case held.NodeName == "EMBED":
			return Answer{}, errPlugin
		case held.FrameID != "" && held.NodeName != "HTML":
			if f, err = f.child(ctx, picked, held.FrameID); err != nil {
				return Answer{}, err
			}
			defer f.release()
			for _, rival := range found.Rivals {
				rival.PageURL = page
				beneath = append(beneath, rival.Target)
			}
			scope, question.Unseen = "", found.Target.Is(action.Invisible)
			continue
		case found.Plain && question.At != nil:
			listening, err := f.listening(ctx, picked)
			if err == nil && len(listening) > 0 {
				found = described{}
				err = f.value(ctx, &found, append([]any{"describe", picked, question}, listening...)...)
			}
			if err != nil {
				return Answer{}, err
			}
		}
		answer := f.answer(found, slices.Compact(pages))
		answer.Rivals = append(answer.Rivals, beneath...)
		return answer, nil
	}
	return Answer{}, fmt.Errorf("%w: it nests more than %d frames", ErrUnreadable, maxLevels)
}

// pick finds the element in a scope, and asks about it twice at once.
func (f *frame) pick(ctx context.Context, scope handle, question Question) (picked handle, found described, held inside, err error) {
	if picked, err = f.node(ctx, "pick", scope, question.Point); err != nil {
		return "", found, held, err
	}
	looked := make(chan error, 1)
	go func() {
		var err error
		if picked != "" {
			held, err = f.lookInside(ctx, picked)
		}
		looked <- err
	}()
	err = f.value(ctx, &found, "describe", picked, question)
	err = errors.Join(err, <-looked)
	return picked, found, held, err
}

func (i inside) closedRoot() int {
	for _, root := range i.ShadowRoots {
		if root.ShadowRootType == "closed" {
			return root.BackendNodeID
		}
	}
	return 0
}

// isFilledIn reports whether a frame has its content from its parent, and so no address of its own.
func isFilledIn(address string) bool {
	return address == "" || strings.HasPrefix(address, "about:") || strings.HasPrefix(address, "data:")
}

// answer puts what the script said on the screen. A frame does not make the pages round it any less denied.
func (f *frame) answer(found described, pages []string) Answer {
	place := func(elements ...element) (targets []action.Target) {
		for _, each := range elements {
			if bounds := f.place.bounds(each.Box); each.Box != [4]float64{} {
				each.Bounds = action.Rect{X: bounds.Min.X, Y: bounds.Min.Y, Width: bounds.Dx(), Height: bounds.Dy()}
			}
			each.PageURL = pages[len(pages)-1]
			targets = append(targets, each.Target)
		}
		return targets
	}
	reading := action.Reading{
		Target: place(found.Target)[0], Rivals: place(found.Rivals...), Near: place(found.Near...), Activates: place(found.Activates...),
		BeforeCaret: found.BeforeCaret, FrontPage: pages[0],
	}
	for _, page := range pages[:len(pages)-1] {
		reading.Rivals = append(reading.Rivals, reading.Target)
		reading.Rivals[len(reading.Rivals)-1].PageURL = page
		if len(reading.Activates) > 0 {
			reading.Activates = append(reading.Activates, reading.Activates[0])
			reading.Activates[len(reading.Activates)-1].PageURL = page
		}
	}
	return Answer{Reading: reading, Hovered: found.Hovered}
}

// Outline is a page as a whole.
type Outline struct {
	Dialog bool
	// Masked holds, for each filled-in field that hides its text, the address of its page.
	Masked []string
}

// Outline reads a tab. With frames, it also looks for masked fields in every cross-site frame of the browser.
func (t Tab) Outline(ctx context.Context, frames bool) (outline Outline, _ error) {
	if err := t.top.value(ctx, &outline, "outline"); err != nil || !frames {
		return outline, err
	}
	b := t.top.browser
	for _, each := range b.list(func(t target) bool { return t.Type == "iframe" }) {
		var inner Outline
		f, err := b.enter(ctx, nil, each.ID)
		if err == nil && f.view.Visible {
			err = f.value(ctx, &inner, "outline")
		}
		if err != nil {
			return outline, err
		}
		outline.Masked = append(outline.Masked, inner.Masked...)
	}
	return outline, nil
}
