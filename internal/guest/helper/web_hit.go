package helper

import (
	"cmp"
	"errors"
	"image"
	"slices"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
)

const (
	// treeWait is how long a page that is loading is given to publish its tree.
	treeWait = 1200 * time.Millisecond
	// wakeTime lets a browser fill in the kinds of data that it has just been asked for the first time.
	wakeTime = 250 * time.Millisecond
	// A smooth scroll starts within scrollStart of its input, moves at least
	// once in scrollStep, and is over within longestScroll.
	scrollStart   = 120 * time.Millisecond
	scrollStep    = 50 * time.Millisecond
	longestScroll = time.Second
	// nearPixels is the reach of Reading.Near.
	nearPixels = 4
	// maxNeighbours is the most children of one container whose places are compared.
	maxNeighbours = 128
	maxWoken      = 16
)

func (b *browser) hit(in *inspection, root *atspi.Node) []*atspi.Node {
	if in.window.Kind == x11.Popup {
		return b.hitPopup(in, root)
	}
	var last image.Rectangle
	for start := time.Now(); ; in.Forget() {
		in.top = in.Node(root.Ref)
		if in.top == nil {
			return nil
		}
		b.leaf, b.rivals = nil, nil
		found := b.leafAt(in, in.top)
		b.leaf = cmp.Or(b.leaf, found)
		pause := scrollStep
		switch {
		case in.err() != nil:
			return nil
		case b.wake(in, b.leaf):
			pause = wakeTime
		case !b.ready(in, b.leaf):
			if pause = frameQuiet; time.Since(start) > in.stretch(treeWait) {
				b.missTree(in)
				return nil
			}
		case in.scrolling() && len(b.documentsAround(in, b.leaf)) > 0 && in.Extents(b.leaf) != last:
			last, pause = in.Extents(b.leaf), max(pause, scrollStart-time.Since(in.sent))
		default:
			return append([]*atspi.Node{b.controlOf(in, found)}, b.rivals...)
		}
		in.sleep(pause)
	}
}

// missTree leaves to OCR only a Chromium that publishes no page at all. In any
// other, pixels would vouch for a page that is loading, busy or behind a dialog.
func (b *browser) missTree(in *inspection) {
	browserMemory.Lock()
	defer browserMemory.Unlock()
	if b.gecko || browserMemory.published == in.app {
		in.fail(errors.New("the page cannot be read: it is loading, busy or behind a dialog"))
	}
}

func (b *browser) leafAt(in *inspection, top *atspi.Node) *atspi.Node {
	leaf := top
	for range atspi.MaxDepth {
		child := in.Node(in.ChildAt(leaf.Ref, in.at()))
		if child == nil {
			break
		}
		leaf = child
		if documents := b.documentsAround(in, leaf); !b.gecko && len(documents) > 0 {
			return b.rendererOf(in, documents[len(documents)-1]).hit(in.at())
		}
	}
	return leaf
}

// scrolling reports whether earlier input may still be moving a page.
func (in *inspection) scrolling() bool {
	after := in.query.After
	if after == nil || time.Since(in.sent) > longestScroll {
		return false
	}
	key, _ := action.ParseKeystroke(after.Key)
	scrolls := after.Kind == action.Scroll || after.Kind == action.Key && (focusKeys[key.Name] || key.Char == ' ' || key.Name == "Page_Up" || key.Name == "Page_Down")
	return scrolls && time.Duration(after.AgeMS)*time.Millisecond < longestScroll/2
}

// wake asks, once for each application, for every kind of data that readings
// need, and reports whether it did. Both engines publish little until then.
func (b *browser) wake(in *inspection, node *atspi.Node) bool {
	if node == nil {
		return false
	}
	inDocument := len(b.documentsAround(in, node)) > 0
	if b.gecko && !inDocument || !b.gecko && b.ready(in, node) {
		return false
	}
	browserMemory.Lock()
	woken := slices.Contains(browserMemory.woken, in.app)
	if !woken {
		browserMemory.woken = append([]atspi.App{in.app}, head(browserMemory.woken, maxWoken)...)
	}
	browserMemory.Unlock()
	if woken {
		return false
	}
	asked := append(b.lineage(in, node), in.Node(in.app.Root))
	if inDocument {
		asked = append(asked, b.search(in, b.documentsAround(in, node)[0], 1, 0, linkRoleNumber)...)
	}
	for _, each := range filter(asked, func(each *atspi.Node) bool { return each != nil }) {
		in.Attributes(each)
		in.Related(each, atspi.LabelledBy)
		in.Extents(each)
		in.URI(each)
		in.Text(each, 1)
		in.BeforeCaret(each, 1)
		b.handlesClicks(in, each)
	}
	return true
}

// ready tells a real answer from the empty shell of a page whose tree is missing.
func (b *browser) ready(in *inspection, leaf *atspi.Node) bool {
	switch {
	case leaf == nil || leaf.Role == "internal frame":
		return false
	case len(b.documentsAround(in, leaf)) > 0:
		return !in.Extents(leaf).Empty()
	case b.mail || b.dialogAround(in, leaf) != nil:
		return leaf.ChildCount > 0 || leaf != in.top
	}
	return !backgroundRoles[leaf.Role] || in.Extents(leaf).Dy() < in.window.Bounds.Dy()/2
}

// lookAround adds what lies at and round the point besides the target.
func (b *browser) lookAround(in *inspection, control *atspi.Node, reading *action.Reading) {
	if b.leaf == nil || !reading.Target.Is(action.InPage) {
		return
	}
	at := in.at()
	square := image.Rectangle{Min: at, Max: at.Add(image.Pt(1, 1))}.Inset(-nearPixels)
	lineage := b.lineage(in, control)
	index := slices.IndexFunc(lineage, func(node *atspi.Node) bool { return square.In(in.Extents(node)) || b.isDocument(in, node) })
	if index < 0 || index == 0 && b.interactive(in, control) {
		return
	}
	for _, other := range b.controlsIn(in, lineage[index], square) {
		bounds := in.Extents(other)
		switch {
		case slices.Contains(lineage, other):
		case !at.In(bounds):
			if other.Role == "link" {
				reading.Near = append(reading.Near, b.describe(in, other))
			}
		case !b.gecko && !b.interactive(in, control) && b.isFileInput(in, other):
			reading.Target = b.describe(in, other) // its button is hidden from the tree
			return
		case !b.gecko && !b.interactive(in, control) && square.In(bounds) && other.Is(atspi.Enabled) && !b.wraps(in, other) && slices.Contains(in.Ancestors(other), b.leaf):
			// The renderer names the nearest ancestor of an element that is hidden from the tree.
			cover := reading.Target
			cover.Unresolved = "something that the page hides from accessibility covers the control there"
			reading.Rivals = append(reading.Rivals, cover)
			return
		}
	}
}

// wraps reports whether a link may run over several lines, and so not fill its extents.
func (b *browser) wraps(in *inspection, node *atspi.Node) bool {
	const tallestLine = 32
	return node.Role == "link" && in.Attributes(node)["display"] == "inline" && in.Extents(node).Dy() > tallestLine
}

// controlsIn returns the controls under a container that touch an area.
func (b *browser) controlsIn(in *inspection, container *atspi.Node, area image.Rectangle) (controls []*atspi.Node) {
	level := []*atspi.Node{container}
	for depth := 0; len(level) > 0 && depth < atspi.MaxDepth && len(controls) < maxOthers; depth++ {
		refs := head(in.ChildRefs(filter(level, func(node *atspi.Node) bool { return node.ChildCount <= maxNeighbours })...), maxNeighbours)
		calls := make([]atspi.Pending, len(refs))
		for index, ref := range refs {
			calls[index] = in.Call(ref, "Component.GetExtents", uint32(0))
		}
		var touching []atspi.Ref
		for index, call := range calls {
			var box struct{ X, Y, Width, Height int32 }
			if call.Store(&box) && image.Rect(0, 0, int(box.Width), int(box.Height)).Add(image.Pt(int(box.X), int(box.Y))).Overlaps(area) {
				touching = append(touching, refs[index])
			}
		}
		level = nil
		for _, node := range showing(in.Nodes(touching)) {
			if node.Role == "link" || buttonRoles[node.Role] || node.ChildCount == 0 && b.interactive(in, node) {
				controls = append(controls, node)
			} else {
				level = append(level, node)
			}
		}
	}
	return controls
}
