package helper

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

const (
	// longestCommand is the length, in characters, beyond which text is prose and no button's label.
	longestCommand = 60
	// tallestButton tells a scripted button from a container that listens on behalf of all that it holds.
	tallestButton = 120
	// largestIcon is the size beyond which an image is a picture.
	largestIcon = 64
	// embeddedChild stands for a child in its parent's text.
	embeddedChild = "\uFFFC"
)

var (
	// proseRoles only hold other content.
	proseRoles = setOf("paragraph", "landmark", "article", "block quote", "header", "footer", "document web", "document frame",
		"description list", "description term", "description value", "comment", "log", "marquee", "timer", "math", "mark",
		"subscript", "superscript", "footnote", "content deletion", "content insertion", "definition")
	// widgetRoles take clicks, besides the roles that keys press.
	widgetRoles = setOf("slider", "spin button", "scroll bar", "video", "audio", "tree item")
)

func (b *browser) isDocument(in *inspection, node *atspi.Node) bool {
	if node.Role == "document web" {
		return true
	}
	// Gecko gives a document the role of its body: an application, a dialog.
	parent := in.Node(node.Parent)
	return b.gecko && parent != nil && parent.Role == "internal frame"
}

// documentsAround returns the documents that hold a node, or are it, innermost first.
func (b *browser) documentsAround(in *inspection, node *atspi.Node) []*atspi.Node {
	return filter(b.lineage(in, node), func(holder *atspi.Node) bool { return b.isDocument(in, holder) })
}

func (b *browser) addressOf(in *inspection, document *atspi.Node) string {
	if _, read := b.addresses[document]; !read {
		name := "URI"
		if b.gecko {
			name = "DocURL"
		}
		b.addresses[document] = in.Call(document.Ref, "Document.GetAttributeValue", name).Text()
	}
	return b.addresses[document]
}

// pagesAround is documentsAround without those that make up the program's own interface.
func (b *browser) pagesAround(in *inspection, node *atspi.Node) []*atspi.Node {
	documents := b.documentsAround(in, node)
	for len(documents) > 0 && b.ownDocument(b.addressOf(in, documents[len(documents)-1])) {
		documents = documents[:len(documents)-1]
	}
	return documents
}

func (b *browser) ownDocument(address string) bool {
	scheme, rest, _ := strings.Cut(address, ":")
	if b.gecko {
		return scheme == "chrome" || b.mail && scheme == "about"
	}
	host, _, _ := strings.Cut(strings.TrimPrefix(rest, "//"), "/")
	return scheme == "chrome" && strings.HasSuffix(host, ".top-chrome")
}

// pageURL is empty where a mail or desktop application shows content of its own.
func (b *browser) pageURL(in *inspection, page *atspi.Node) string {
	address := b.addressOf(in, page)
	if strings.HasPrefix(address, "http:") || strings.HasPrefix(address, "https:") {
		return address
	}
	if lineage := b.lineage(in, page); b.mail || !b.gecko && !strings.Contains(in.Attributes(lineage[len(lineage)-1])["class"], "Browser") {
		return ""
	}
	if pages := b.pagesAround(in, page); len(pages) > 1 && (strings.HasPrefix(address, "about:") || strings.HasPrefix(address, "data:") || address == "") {
		return b.pageURL(in, pages[1]) // a frame that its parent filled in
	}
	return address
}

// interactive reports whether a node's role says that it takes clicks.
func (b *browser) interactive(in *inspection, node *atspi.Node) bool {
	if rowRoles[node.Role] && node.Role != "tree item" { // or merely part of a list or table
		return node.Is(atspi.Selectable) && (node.Role != "table cell" || node.Is(atspi.Focusable) || len(b.pagesAround(in, node)) == 0)
	}
	return pressable(node) && !menuRoles[node.Role] || node.Role == "menu" && node.Is(atspi.HasPopup) ||
		editable(node) || fieldRoles[node.Role] || widgetRoles[node.Role]
}

func (*browser) handlesClicks(in *inspection, node *atspi.Node) bool {
	return in.Call(node.Ref, "Action.GetName", int32(0)).Text() == "click"
}

// scripted reports whether a piece of content is a button by virtue of its own click handler.
func (b *browser) scripted(in *inspection, node *atspi.Node) bool {
	if node.Role == "static" || node.Role == "label" || b.isDocument(in, node) {
		return false
	}
	return (node.ChildCount == 0 || in.Extents(node).Dy() <= tallestButton) && b.handlesClicks(in, node)
}

// controlOf climbs from text or an image to the control that takes its clicks.
func (b *browser) controlOf(in *inspection, leaf *atspi.Node) *atspi.Node {
	lineage := b.lineage(in, leaf)
	if end := slices.IndexFunc(lineage, func(node *atspi.Node) bool { return b.isDocument(in, node) }); end >= 0 {
		lineage = lineage[:end+1]
	}
	inPage := len(b.pagesAround(in, leaf)) > 0
	var handler *atspi.Node
	for index, node := range lineage {
		switch {
		case editable(node):
			for index+1 < len(lineage) && editable(lineage[index+1]) && !fieldRoles[lineage[index].Role] {
				index++
			}
			return lineage[index]
		case handler != nil && rowRoles[node.Role]:
			return handler
		case b.interactive(in, node):
			return node
		case node.Role == "label":
			if control := first(in.Related(node, atspi.LabelFor)); control != nil && b.interactive(in, control) {
				return control
			}
		case inPage && handler == nil && index <= cardLevels && b.scripted(in, node):
			handler = node
		}
	}
	return cmp.Or(handler, leaf)
}

// describeContent describes a node of a page.
func (b *browser) describeContent(in *inspection, node, page *atspi.Node, target *action.Target) {
	target.States = append(without(target.States, action.Inert), action.InPage)
	target.PageURL, target.URL, target.Within = b.pageURL(in, page), "", nil
	lineage := b.lineage(in, node)
	lineage = lineage[:max(1, slices.Index(lineage, page))]
	if link := first(filter(lineage, hasRole("link"))); link != nil && !editable(node) {
		target.URL = in.URI(link)
	}
	for _, holder := range lineage[1:] {
		switch name := tidy(holder.Name); {
		case (holder.Role == "landmark" || holder.Role == "form") && b.searches(in, holder):
			target.Within = append(target.Within, action.Ancestor{Role: "search", Name: name})
		case rowRoles[holder.Role]:
			target.Within = append(target.Within, action.Ancestor{Role: holder.Role})
		case !holdsContent(holder) && (name != "" || landmarkRoles[holder.Role]):
			target.Within = append(target.Within, action.Ancestor{Role: holder.Role, Name: name})
		}
	}
	switch {
	case holdsContent(node) && node.Role != "paragraph" || editable(node):
		attributes := in.Attributes(node)
		target.Name, target.Hints = cmp.Or(target.Name, tidy(attributes["placeholder"]), tidy(attributes["html-input-name"])), hintsOf(attributes)
	case node.Role == "combo box":
	case b.isFileInput(in, node):
		target.States = append(target.States, action.FileInput)
	case b.interactive(in, node):
		b.addVisibleText(in, node, target)
	case node != page && b.scripted(in, node):
		target.States = append(target.States, action.Scripted)
		b.addVisibleText(in, node, target)
	case in.query.At == nil:
		if node != page && node.Is(atspi.Focusable) && in.Extents(node).Dy() <= tallestButton {
			b.addVisibleText(in, node, target)
		}
	default:
		b.describePlain(in, node, target)
	}
}

func (b *browser) addVisibleText(in *inspection, node *atspi.Node, target *action.Target) {
	if target.Text = b.visibleText(in, node); target.Name == "" || target.Name == target.Text {
		target.Name, target.Text = target.Text, ""
	}
}

// describePlain keeps the words of what may be a button whose handler is on an ancestor. The rest is inert.
func (b *browser) describePlain(in *inspection, node *atspi.Node, target *action.Target) {
	short := func(text string) bool { return text != "" && utf8.RuneCountInString(text) <= longestCommand }
	size := in.Extents(node).Size()
	small := size.X <= largestIcon && size.Y <= largestIcon
	switch parent := in.Node(node.Parent); {
	case node.Role == "canvas", node.Role == "embedded" && node.ChildCount == 0, node.Role == "unknown":
		return
	case node.Role == "image" || node.Role == "image map":
		if short(target.Name) || small {
			return
		}
	case node.Role == "static" && parent != nil && parent.Role == "paragraph" && !short(b.visibleText(in, parent)):
	case b.isDocument(in, node) || size.Y > tallestButton:
		if text := b.textAt(in, node); short(text) {
			target.Role, target.Name = "static", text
			return
		}
	case len(b.search(in, node, 1, atspi.Focusable)) > 0: // the gap between controls
	default:
		if b.addVisibleText(in, node, target); short(target.Name) || short(target.Text) || small && node.Is(atspi.Focusable) {
			return
		}
	}
	target.Name, target.Text, target.Description = "", "", ""
	target.States = append(target.States, action.Inert)
}

// textAt returns the run of a container's own text at the point. Only Gecko has no node for that.
func (b *browser) textAt(in *inspection, node *atspi.Node) string {
	if !b.gecko || !in.Has(node, "Text") {
		return ""
	}
	offset := in.Call(node.Ref, "Text.GetOffsetAtPoint", int32(in.at().X), int32(in.at().Y), uint32(0)).Int()
	if offset < 0 {
		return ""
	}
	from, length := max(0, offset-longestCommand), in.Property(node.Ref, "Text", "CharacterCount").Int()
	text := []rune(in.Call(node.Ref, "Text.GetText", int32(from), int32(min(length, offset+longestCommand+1))).Text())
	if offset-from >= len(text) {
		return ""
	}
	before, after := string(text[:offset-from]), string(text[offset-from:])
	after, _, _ = strings.Cut(after, embeddedChild)
	if after == "" {
		return ""
	}
	runs := strings.Split(before, embeddedChild)
	return tidy(runs[len(runs)-1] + after)
}

// visibleText returns the words that a node shows, whatever it calls itself.
func (b *browser) visibleText(in *inspection, node *atspi.Node) string {
	budget := maxLabelNodes
	var read func(*atspi.Node) string
	read = func(node *atspi.Node) string {
		if budget--; budget < 0 || editable(node) || fieldRoles[node.Role] {
			return ""
		}
		if node.Role == "image" {
			return node.Name
		}
		runs := strings.Split(in.Text(node, maxName), embeddedChild)
		if len(runs) == 1 {
			return runs[0]
		}
		// Chromium's text includes that of its static children.
		children := filter(in.Nodes(head(in.ChildRefs(node), maxLabelNodes)), func(child *atspi.Node) bool { return b.gecko || child.Role != "static" })
		for index, child := range head(children, len(runs)-1) {
			runs[index] += " " + read(child) + " "
		}
		return strings.Join(runs, "")
	}
	return tidy(read(node))
}

// searches reports whether a field, form or landmark is marked as being for search.
func (b *browser) searches(in *inspection, node *atspi.Node) bool {
	attributes := in.Attributes(node)
	return attributes["text-input-type"] == "search" || attributes["tag"] == "search" || b.marked(in, node, "xml-roles", "search") || b.marked(in, node, "xml-roles", "searchbox")
}
