package helper

import (
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

// recentFocuses is how many of the nodes that last reported the focus are tried before a search.
const recentFocuses = 6

func (b *browser) focus(in *inspection) *atspi.Node {
	focus := b.findFocus(in)
	if b.wake(in, focus) && in.sleep(wakeTime) {
		focus = b.findFocusAfresh(in)
	}
	if !b.needsTrueFocus(in) && (focus != nil || in.key.Char != ' ') {
		return focus
	}
	// Between two pages, and while a page's dialog opens, nothing has the focus.
	for start := time.Now(); focus == nil && time.Since(start) < in.stretch(focusWait) && in.sleep(frameQuiet); {
		focus = b.findFocusAfresh(in)
	}
	if focus == nil || b.gecko {
		return focus
	}
	if documents := b.documentsAround(in, focus); len(documents) > 0 {
		b.rendererOf(in, documents[len(documents)-1]).sync(focus)
		focus = b.findFocusAfresh(in)
	}
	return focus
}

func (b *browser) findFocusAfresh(in *inspection) *atspi.Node {
	in.Forget()
	in.TopLevels(in.app) // its answer follows the events sent so far
	if top := in.Node(in.top.Ref); top != nil {
		in.top = top
	}
	return b.findFocus(in)
}

// findFocus puts Chromium's own controls first: a page goes on claiming the
// focus while the address bar or a dialog has it.
func (b *browser) findFocus(in *inspection) *atspi.Node {
	holds := func(node *atspi.Node) bool {
		if !node.Is(atspi.Focused) || node.Ref == in.top.Ref || !slices.ContainsFunc(in.Ancestors(node), func(holder *atspi.Node) bool { return holder.Ref == in.top.Ref }) {
			return false
		}
		documents := b.documentsAround(in, node)
		if b.gecko || len(documents) == 0 {
			return true
		}
		outer := documents[len(documents)-1]
		return outer.Is(atspi.Showing) && b.addressOf(in, outer) != "" && !strings.HasPrefix(b.addressOf(in, outer), suggestionsAddress)
	}
	own := func(node *atspi.Node) bool { return len(b.documentsAround(in, node)) == 0 }
	found := filter(in.Nodes(head(in.bus.Activity(in.app).Focused, recentFocuses)), holds)
	if len(found) == 0 {
		// In document order, the innermost of several that claim the focus is the last.
		found = filter(b.search(in, in.top, maxOthers, atspi.Focused), holds)
		slices.Reverse(found)
	}
	if controls := filter(found, own); len(controls) > 0 && !b.gecko {
		found = controls
	}
	if len(found) == 0 {
		return nil
	}
	in.bus.NoteFocus(found[0].Ref)
	if bar := b.barAbove(in, found[0]); bar != nil {
		return bar
	}
	return found[0]
}

func (b *browser) activates(in *inspection, focus *atspi.Node) []*atspi.Node {
	key := in.key
	enter := key.Name == "Return"
	switch {
	case enter && b.mail && key.Modifiers&action.Ctrl != 0:
		return b.sendButtons(in)
	case len(b.pagesAround(in, focus)) > 0:
		return b.contentActivates(in, focus)
	case key.Modifiers&action.Alt != 0 && key.Char != 0 && b.gecko:
		return in.boundTo(key, focus)
	case enter && b.isAddressBar(in, focus): // see addAddresses
		return nil
	case !enter && (key.Char != ' ' || editable(focus)), editable(focus) && multiLine(focus):
		return nil
	}
	var pressed []*atspi.Node
	if b.interactive(in, focus) && !editable(focus) {
		pressed = append(pressed, focus)
	}
	if holder := b.dialogAround(in, focus); holder != nil && enter && focus.Role != "push button" {
		pressed = append(pressed, having(b.readDialog(in, holder).buttons, atspi.IsDefault)...)
	}
	return pressed
}

// beforeCaret looks into the paragraphs of a rich text editor.
func (b *browser) beforeCaret(in *inspection, field *atspi.Node) string {
	for range atspi.MaxDepth {
		if field.ChildCount == 0 || !in.Has(field, "Hypertext") {
			break
		}
		caret := in.Property(field.Ref, "Text", "CaretOffset").Int()
		index := in.Call(field.Ref, "Hypertext.GetLinkIndex", int32(caret)).Int()
		if caret < 0 || index < 0 {
			break
		}
		link := in.Call(field.Ref, "Hypertext.GetLink", int32(index)).Ref()
		inner := in.Node(in.Call(link, "Hyperlink.GetObject", int32(0)).Ref())
		if inner == nil || !editable(inner) || inner.Role == "password text" || !in.Has(inner, "Text") || in.Property(inner.Ref, "Text", "CaretOffset").Int() < 0 {
			break
		}
		field = inner
	}
	// Editors keep a typed space from collapsing by making it a no-break space.
	return strings.ReplaceAll(in.BeforeCaret(field, maxBeforeCaret), "\u00a0", " ")
}
