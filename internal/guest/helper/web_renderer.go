package helper

import (
	"errors"
	"image"
	"slices"
	"time"

	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

const (
	// answerWait is about two frames, in which an idle renderer answers.
	answerWait = 40 * time.Millisecond
	// busyWait leaves time to name the cause before the gateway's deadline.
	busyWait = 1500 * time.Millisecond
	// dialogCheck is how often a silent renderer is suspected of showing a dialog.
	dialogCheck = 100 * time.Millisecond
	// A card is at most this many levels above its text, and this tall, with this many links.
	cardLevels, tallestCard, maxCardLinks = 4, 700, 6
)

var errPageBusy = errors.New("the page is busy and does not answer")

// renderer gets true answers out of Chromium's hit test.
//
// Chromium answers at once, with the page's last true answer if the point lies
// within that node's extents, and otherwise with a guess that knows nothing of
// stacking. It also sends the point to the page's process, whose answer comes
// later, together with every pending change of the tree. So equal answers prove
// nothing, but a change of answer proves that the page has spoken.
//
// A point outside the page is answered with the document, which covers every
// point. From that state, the first other answer for a point is the true one.
type renderer struct {
	*browser
	in       *inspection
	document *atspi.Node
	outside  image.Point
	deadline time.Time
	// blocked is set once a dialog has been found to hold up the page.
	blocked bool
	checked time.Time
}

func (b *browser) rendererOf(in *inspection, document *atspi.Node) *renderer {
	const margin = 64
	return &renderer{
		browser: b, in: in, document: document, outside: in.Extents(document).Min.Sub(image.Pt(margin, margin)),
		deadline: time.Now().Add(in.stretch(busyWait)), checked: time.Now(),
	}
}

// ask returns the present answer for the first point, and leaves the last one for the page to answer.
func (r *renderer) ask(points ...image.Point) (answer atspi.Ref) {
	for index, call := range r.start(points) {
		if ref := call.Ref(); index == 0 {
			answer = ref
		}
	}
	return answer
}

func (r *renderer) start(points []image.Point) (calls []atspi.Pending) {
	for _, at := range points {
		calls = append(calls, r.in.Call(r.document.Ref, "Component.GetAccessibleAtPoint", int32(at.X), int32(at.Y), uint32(0)))
	}
	return calls
}

// await asks until the answer is, or is not, the document. It gives up after
// patience, if that is set, and on any failure.
func (r *renderer) await(document bool, patience time.Duration, points ...image.Point) (atspi.Ref, bool) {
	for start := time.Now(); ; {
		answer := r.ask(points...)
		if answer.None() { // the page has gone
			return answer, false
		}
		if (answer == r.document.Ref) == document {
			return answer, true
		}
		if patience > 0 && time.Since(start) > patience || !r.pause() {
			return answer, false
		}
	}
}

func (r *renderer) pause() bool {
	if time.Since(r.checked) > dialogCheck {
		r.checked = time.Now()
		r.in.Forget()
		r.blocked = slices.ContainsFunc(r.in.Children(r.in.Node(r.in.top.Ref)), func(child *atspi.Node) bool {
			return child.Role == "dialog" && child.Is(atspi.Showing|atspi.Active)
		})
	}
	if time.Now().After(r.deadline) {
		r.in.fail(errPageBusy)
	}
	return !r.blocked && r.in.sleep(2*pollStep)
}

// hit returns the node that is truly at a point, or nil if the page went away.
func (r *renderer) hit(at image.Point) *atspi.Node {
	// Leaving the document as the last answer saves the next reading a round trip.
	defer r.ask(r.outside)
	silent := false
	for patience := answerWait; ; patience *= 2 {
		if _, reset := r.await(true, 0, at, r.outside); !reset {
			break
		}
		answer, changed := r.await(false, patience, at)
		if changed {
			r.forget()
			r.leaf = r.in.Node(answer)
			return r.stretchedOver(r.leaf)
		}
		if silent {
			if controls := r.controlsAt(at); len(controls) > 0 {
				r.rivals = controls[1:]
				return controls[0]
			}
		}
		var background bool
		if background, silent = r.provesBackground(at, patience); background {
			r.forget()
			return r.in.Node(r.document.Ref)
		}
		if answer.None() || !r.pause() {
			break
		}
	}
	if r.blocked {
		r.in.fail(errors.New("a dialog blocks the page; answer it first"))
	}
	return nil
}

// controlsAt goes by extents, for a point that the page answers about other points but not
// about this one. There lies text that the tree leaves out, such as a tab's.
func (r *renderer) controlsAt(at image.Point) []*atspi.Node {
	r.forget()
	controls := r.controlsIn(r.in, r.in.Node(r.document.Ref), image.Rectangle{Min: at, Max: at.Add(image.Pt(1, 1))})
	if len(controls) == 0 { // among too many siblings, so take Chromium's guess
		if witness, found := r.witness(r.document); found {
			controls = r.in.Nodes([]atspi.Ref{r.ask(at, witness)})
		}
	}
	slices.Reverse(controls)
	if !slices.ContainsFunc(controls, func(control *atspi.Node) bool { return control.ChildCount == 0 && control.Ref != r.document.Ref }) {
		return nil
	}
	return controls
}

// forget drops what was read before the page spoke.
func (r *renderer) forget() {
	r.in.Forget()
	if top := r.in.Node(r.in.top.Ref); top != nil {
		r.in.top = top
	}
}

// provesBackground shows that the document is the true answer for a point:
// asking about that point turns another point's answer into the document.
// silent is set if only the other point was answered.
func (r *renderer) provesBackground(at image.Point, patience time.Duration) (proven, silent bool) {
	witness, found := r.witness(r.document)
	if !found {
		return r.rests(), false
	}
	_, proven = r.await(true, patience, witness, at)
	return proven, !proven
}

// witness returns a point whose answer the page has just changed to something other than the document.
func (r *renderer) witness(under *atspi.Node) (witness image.Point, found bool) {
	points := r.showingPoints(under)
	for patience := answerWait; len(points) > 0 && r.pause(); patience *= 2 {
		for _, at := range points {
			answer, changed := r.await(false, patience, at)
			if changed || answer.None() {
				return at, changed
			}
		}
		if r.rests() { // it has answered, and those points are background too
			break
		}
	}
	return image.Point{}, false
}

// showingPoints returns the middles of a few things that show on a page.
func (r *renderer) showingPoints(under *atspi.Node) (points []image.Point) {
	const wanted, sampled = 3, 16
	view := r.in.Extents(r.document)
	consider := func(node *atspi.Node) {
		if box := r.in.Extents(node).Intersect(view); len(points) < wanted && box.Dx() > 2 && box.Dy() > 2 {
			points = append(points, box.Min.Add(box.Size().Div(2)))
		}
	}
	if under.Ref != r.document.Ref {
		consider(under)
	}
	if frame := first(r.documentsAround(r.in, under)); frame != nil {
		for _, node := range r.search(r.in, frame, sampled, atspi.Showing) {
			consider(node)
		}
	}
	return points
}

// rests stands in for a proof on a page where nothing shows.
func (r *renderer) rests() bool {
	return r.in.err() == nil && !r.blocked && awaitThreads(r.in, threadsOf(r.in.window.PID), time.Now().Add(answerWait))
}

// sync returns once the page has sent every change of its tree, those of the frame round node among them.
func (r *renderer) sync(node *atspi.Node) {
	defer r.ask(r.outside)
	if points := r.showingPoints(node); len(points) > 0 {
		if _, reset := r.await(true, 0, points[len(points)-1], r.outside); reset {
			r.witness(node)
		}
	}
}

// stretchedOver finds a link whose style makes a whole card clickable. Such a
// link is the last true answer although the point is outside its extents, and
// then Chromium names it, and not its text, for a point inside them.
func (r *renderer) stretchedOver(leaf *atspi.Node) *atspi.Node {
	if leaf == nil || r.interactive(r.in, r.controlOf(r.in, leaf)) {
		return leaf
	}
	var card *atspi.Node
	for _, holder := range head(r.lineage(r.in, leaf), cardLevels+1) {
		if r.isDocument(r.in, holder) || r.in.Extents(holder).Dy() > tallestCard {
			break
		}
		card = holder
	}
	if card == nil || card.ChildCount == 0 {
		return leaf
	}
	links := filter(r.search(r.in, card, maxCardLinks, atspi.Showing, linkRoleNumber), func(link *atspi.Node) bool { return link.ChildCount > 0 })
	var points []image.Point
	for _, link := range links {
		box := r.in.Extents(first(r.in.Children(link)))
		points = append(points, box.Min.Add(box.Size().Div(2)))
	}
	for index, call := range r.start(points) {
		if call.Ref() == links[index].Ref {
			leaf = links[index]
		}
	}
	return leaf
}
