package helper

import (
	"slices"
	"strings"
	"sync"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
)

// browser reads programs that are built on Chromium or Gecko. The browser*.go
// files read the program's own controls, and web*.go the pages inside it.
// A browser serves one reading.
type browser struct {
	generic
	gecko, mail bool

	// addresses maps a document to its URL.
	addresses map[*atspi.Node]string
	// leaf is the innermost node at the point, and rivals are controls that may be there instead.
	leaf   *atspi.Node
	rivals []*atspi.Node
}

// browserOf returns the toolkit of a browser, or nil for any other program.
// name is the toolkit's own name and version, in lower case.
func browserOf(p program, name string) toolkit {
	gecko := strings.HasPrefix(name, "gecko")
	if !gecko && !strings.HasPrefix(name, "chromium") {
		return nil
	}
	return &browser{
		gecko: gecko, mail: p.name == "thunderbird" || p.name == "betterbird",
		addresses: map[*atspi.Node]string{},
	}
}

// browserMemory is what outlasts a reading. Each part names its application.
var browserMemory struct {
	sync.Mutex
	// woken lists the applications whose pages have been asked for.
	woken []atspi.App
	// published is the last application in which a page was read.
	published atspi.App
	// link is the URL that a context menu of linkApp would be about.
	link    string
	linkApp atspi.App
}

// topLevel hands a file picker over to GTK 3, which draws it. Chromium does not
// list that window, so it is found from a control that has reported the focus.
func (b *browser) topLevel(in *inspection) *atspi.Node {
	top := b.generic.topLevel(in)
	if top == nil && in.window.Kind == x11.Dialog {
		for _, node := range in.Nodes(in.bus.Activity(in.app).Focused) {
			lineage := b.lineage(in, node)
			if outer := lineage[len(lineage)-1]; outer.Role == "file chooser" && outer.Is(atspi.Showing) && outer.Name == in.window.Title {
				top = outer
				break
			}
		}
	}
	if top != nil && top.Role == "file chooser" {
		in.toolkit = gtk3{}
	}
	return top
}

func (b *browser) describe(in *inspection, node *atspi.Node) action.Target {
	target := in.outline(node)
	if pages := b.pagesAround(in, node); len(pages) > 0 {
		browserMemory.Lock()
		browserMemory.published = in.app
		browserMemory.Unlock()
		b.describeContent(in, node, pages[0], &target)
	} else {
		b.describeOwn(in, node, &target)
	}
	if editable(node) && b.searches(in, node) {
		target.Role = "search box"
	}
	if node.Role == "menu item" && slices.ContainsFunc(head(in.Ancestors(node), 3), hasRole("combo box")) {
		target.Role = "option"
	}
	if holder := b.dialogAround(in, node); holder != nil && b.answers(in, node) {
		b.readDialog(in, holder).addTo(in, &target)
	} else if holder != nil {
		target.States = append(target.States, action.InDialog)
	}
	if target.Is(action.InPage) {
		b.describeForm(in, node, &target)
	}
	return target
}

// describeOwn describes one of the program's own controls.
func (b *browser) describeOwn(in *inspection, node *atspi.Node, target *action.Target) {
	if node.Role != "link" {
		target.URL = ""
	}
	if b.gecko && node.Role == "push button" && target.Text == "" {
		if text := b.visibleText(in, node); text != target.Name {
			target.Text = text
		}
	}
	if proseRoles[node.Role] && in.query.At != nil && !editable(node) && !target.Is(action.Inert) {
		target.States = append(target.States, action.Inert)
	}
	target.Selected = in.selectedAround(node)
	if b.mail {
		b.describeMail(in, node, target)
	} else {
		b.describeAddress(in, node, target)
	}
	if menuItemRoles[node.Role] {
		b.describeMenuItem(in, node, target)
	}
}

// answers reports whether the query may press a node, so that the text and fields round it matter.
func (b *browser) answers(in *inspection, node *atspi.Node) bool {
	if in.query.At != nil {
		return !editable(node)
	}
	return in.key.Name == "Return" || !editable(node) && !passesThrough(in.key)
}

func (b *browser) finish(in *inspection, reading *action.Reading) {
	node := in.described[reading.Target.ID]
	if node == nil {
		return
	}
	if len(in.popups) == 0 {
		b.rememberLink(in, reading.Target)
	}
	switch {
	case in.query.At != nil:
		b.lookAround(in, node, reading)
		// A label, or a link's style, can take clicks outside the control's own extents.
		if !in.at().In(reading.Target.Bounds.Rectangle()) {
			reading.Target.Bounds = action.Rect{}
			if box := in.Extents(b.leaf); in.at().In(box) {
				reading.Target.Bounds = rectOf(box)
			}
		}
	case menuRoles[node.Role] || menuItemRoles[node.Role]:
		b.addMnemonics(in, reading)
	case editable(node) && !reading.Target.Is(action.Secret):
		reading.BeforeCaret = b.beforeCaret(in, node)
	}
	b.addAddresses(in, node, reading)

	// A frame does not make the page round it any less denied.
	for _, page := range b.pagesAround(in, node) {
		address := b.pageURL(in, page)
		if reading.FrontPage = address; address != "" && address != reading.Target.PageURL {
			rival := reading.Target
			rival.PageURL = address
			reading.Rivals = append(reading.Rivals, rival)
			if len(reading.Activates) > 0 {
				pressed := reading.Activates[0]
				pressed.PageURL = address
				reading.Activates = append(reading.Activates, pressed)
			}
		}
	}
	b.addHoveredLink(in, node, reading)
}

func hasRole(role string) func(*atspi.Node) bool {
	return func(node *atspi.Node) bool { return node.Role == role }
}

// lineage returns a node and its ancestors, nearest first.
func (*browser) lineage(in *inspection, node *atspi.Node) []*atspi.Node {
	return append([]*atspi.Node{node}, in.Ancestors(node)...)
}

// marked reports whether an attribute that is a list of words holds the word.
func (*browser) marked(in *inspection, node *atspi.Node, attribute, word string) bool {
	return slices.Contains(strings.Fields(in.Attributes(node)[attribute]), word)
}

// The numbers of AtspiRole that searches use.
const (
	linkRoleNumber   = 88
	buttonRoleNumber = 43
)

// fieldRoleNumbers are check box, combo box, password text, radio button, spin button and entry.
var fieldRoleNumbers = []int{7, 11, 40, 44, 52, 79}

// search has the application find the first descendants that have all the
// states and one of the roles, which is far quicker than walking a page.
func (*browser) search(in *inspection, root *atspi.Node, limit int, states atspi.States, roles ...int) []*atspi.Node {
	const all, anyOf, inOrder = int32(1), int32(2), uint32(1)
	rule := struct {
		States         []int32
		StateMatch     int32
		Attributes     map[string]string
		AttributeMatch int32
		Roles          []int32
		RoleMatch      int32
		Interfaces     []string
		InterfaceMatch int32
		Invert         bool
	}{[]int32{int32(states), int32(states >> 32)}, all, map[string]string{}, all, make([]int32, 4), all, []string{}, all, false}
	for _, role := range roles {
		rule.Roles[role/32] |= 1 << (role % 32)
		rule.RoleMatch = anyOf
	}
	var refs []atspi.Ref
	in.Call(root.Ref, "Collection.GetMatches", rule, inOrder, int32(limit), true).Store(&refs)
	return in.Nodes(head(refs, limit))
}
