package atspi

import (
	"image"
	"slices"
	"strings"
)

// maxRelated is more labels than any one control has.
const maxRelated = 8

// Has reports whether a node offers an interface: "Text", "Table".
func (r *Reader) Has(node *Node, iface string) bool {
	r.bus.mu.Lock()
	p := r.bus.peer(node.Bus)
	list, fixed := p.interfaces[node.Path], p.fixedInterfaces()
	r.bus.mu.Unlock()
	if list == nil {
		list = node.interfaces
	}
	if list == nil {
		list, _ = r.Call(node.Ref, "Accessible.GetInterfaces").first().([]string)
		if node.interfaces = list; fixed {
			r.bus.mu.Lock()
			p.interfaces[node.Path] = list
			r.bus.mu.Unlock()
		}
	}
	return slices.Contains(list, prefix+iface)
}

// fixedInterfaces reports whether objects keep their interfaces for life, as
// GTK's do. A browser's change with the page.
func (p *peer) fixedInterfaces() bool {
	return strings.HasPrefix(p.toolkit, "gtk") || strings.HasPrefix(p.toolkit, "GAIL")
}

// Attributes returns a node's object attributes.
func (r *Reader) Attributes(node *Node) map[string]string {
	if node.attributes == nil {
		node.attributes, _ = r.Call(node.Ref, "Accessible.GetAttributes").first().(map[string]string)
	}
	return node.attributes
}

// Related returns the nodes that stand in a relation to a node.
func (r *Reader) Related(node *Node, relation Relation) []*Node {
	var set []struct {
		Kind    uint32
		Targets []Ref
	}
	r.Call(node.Ref, "Accessible.GetRelationSet").Store(&set)
	for _, entry := range set {
		if Relation(entry.Kind) == relation {
			return r.Nodes(entry.Targets[:min(len(entry.Targets), maxRelated)])
		}
	}
	return nil
}

// Text returns the start of a node's text.
func (r *Reader) Text(node *Node, limit int) string {
	if !r.Has(node, "Text") {
		return ""
	}
	length := r.Property(node.Ref, "Text", "CharacterCount").Int()
	if length <= 0 {
		return ""
	}
	return r.Call(node.Ref, "Text.GetText", int32(0), int32(min(length, limit))).Text()
}

// BeforeCaret returns the characters that precede the caret or the selection.
func (r *Reader) BeforeCaret(node *Node, limit int) string {
	if !r.Has(node, "Text") {
		return ""
	}
	caret, selections := r.Property(node.Ref, "Text", "CaretOffset"), r.Call(node.Ref, "Text.GetNSelections")
	end := caret.Int()
	if end == -1 && node.Is(Focused) && r.Attributes(node)["toolkit"] == "clutter" { // its way to say "at the end"
		end = r.Property(node.Ref, "Text", "CharacterCount").Int()
	}
	var from, to int32
	if selections.Int() > 0 && r.Call(node.Ref, "Text.GetSelection", int32(0)).Store(&from, &to) && from != to {
		end = int(min(from, to))
	}
	if end <= 0 {
		return ""
	}
	return r.Call(node.Ref, "Text.GetText", int32(max(0, end-limit)), int32(end)).Text()
}

// URI returns where a link leads.
func (r *Reader) URI(link *Node) string {
	if !r.Has(link, "Hyperlink") {
		return ""
	}
	return r.Call(link.Ref, "Hyperlink.GetURI", int32(0)).Text()
}

// Link is a link inside a run of text.
type Link struct{ Text, URI string }

// LinkAt returns the link at a point of a node's text, if there is one.
func (r *Reader) LinkAt(node *Node, at image.Point) (Link, bool) {
	if !r.Has(node, "Hypertext") || r.Call(node.Ref, "Hypertext.GetNLinks").Int() == 0 {
		return Link{}, false
	}
	at = at.Sub(r.originOf(node.Ref))
	offset := r.Call(node.Ref, "Text.GetOffsetAtPoint", int32(at.X), int32(at.Y), r.bus.coordinates(node.Ref)).Int()
	if offset < 0 {
		return Link{}, false
	}
	index := r.Call(node.Ref, "Hypertext.GetLinkIndex", int32(offset)).Int()
	if index < 0 {
		return Link{}, false
	}
	return r.link(node, index), true
}

// Links returns the first links in a node's text.
func (r *Reader) Links(node *Node, limit int) []Link {
	if !r.Has(node, "Hypertext") {
		return nil
	}
	var links []Link
	for index := range min(limit, r.Call(node.Ref, "Hypertext.GetNLinks").Int()) {
		links = append(links, r.link(node, index))
	}
	return links
}

func (r *Reader) link(node *Node, index int) Link {
	link := r.Call(node.Ref, "Hypertext.GetLink", int32(index)).Ref()
	uri := r.Call(link, "Hyperlink.GetURI", int32(0))
	start, end := r.Property(link, "Hyperlink", "StartIndex"), r.Property(link, "Hyperlink", "EndIndex")
	return Link{Text: r.Call(node.Ref, "Text.GetText", int32(start.Int()), int32(end.Int())).Text(), URI: uri.Text()}
}

// KeyBindings returns the key binding of each node's first action, as its toolkit writes it.
func (r *Reader) KeyBindings(nodes []*Node) []string {
	bindings := make([]string, 0, len(nodes))
	for part := range slices.Chunk(nodes, batch) {
		calls := make([]Pending, len(part))
		for index, node := range part {
			calls[index] = r.Call(node.Ref, "Action.GetKeyBinding", int32(0))
		}
		for _, call := range calls {
			bindings = append(bindings, call.Text())
		}
	}
	return bindings
}
