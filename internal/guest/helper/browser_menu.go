package helper

import (
	"image"
	"slices"
	"strings"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

// menuLevels is how deep Chromium wraps a menu in its window.
const menuLevels = 8

func (b *browser) popup(in *inspection) *atspi.Node {
	tops := showing(in.TopLevels(in.app))
	in.Measure(tops...)
	if b.gecko {
		return b.geckoPopup(in, tops)
	}
	for _, top := range slices.Backward(tops) {
		if top.ChildCount == 0 || !in.fillsPopup(in.Extents(top)) {
			continue
		}
		if !strings.HasPrefix(in.Attributes(top)["class"], "Menu") {
			in.top = top // a bubble, which is read like a window
			return top
		}
		var menu *atspi.Node
		in.Walk(top, menuLevels*2, func(node *atspi.Node) bool {
			if menu == nil && node.Role == "menu" {
				menu = node
			}
			return menu == nil
		})
		return menu
	}
	return b.selectList(in, tops)
}

// selectList finds the options of Chromium's open select, whose own window is empty.
func (b *browser) selectList(in *inspection, tops []*atspi.Node) *atspi.Node {
	listOf := func(nodes []*atspi.Node) *atspi.Node {
		for _, node := range nodes {
			for _, box := range head(b.lineage(in, node), 4) {
				if box.Role == "combo box" && box.Is(atspi.Expanded) && !editable(box) && in.Extents(box).Inset(-popupMisfit).Overlaps(in.window.Bounds) {
					return first(filter(in.Children(box), hasRole("menu")))
				}
			}
		}
		return nil
	}
	list := listOf(in.Nodes(head(in.bus.Activity(in.app).Focused, 2)))
	for _, top := range tops {
		if list == nil && top.Name != "" {
			list = listOf(b.search(in, top, maxOthers, atspi.Expanded|atspi.HasPopup))
		}
	}
	return list
}

// geckoPopup finds the menu or panel whose place is the popup's. It is a descendant of the window behind.
func (b *browser) geckoPopup(in *inspection, tops []*atspi.Node) (found *atspi.Node) {
	fills := func(node *atspi.Node) bool {
		if !node.Is(atspi.Showing) || !menuRoles[node.Role] && !backgroundRoles[node.Role] {
			return false
		}
		box := in.Extents(node)
		// A menu bar's menus and submenus have the extents of their titles.
		if node.Role == "menu" && !in.fillsPopup(box) {
			box = image.Rectangle{}
			for _, item := range in.displayed(in.Children(node)) {
				box = box.Union(in.Extents(item))
			}
		}
		return in.fillsPopup(box) && len(b.pagesAround(in, node)) == 0
	}
	activity := in.bus.Activity(in.app)
	for _, node := range in.Nodes(slices.Concat(head(activity.Focused, 2), head(activity.Selected, 2), head(activity.Shown, 4))) {
		if found = first(filter(head(b.lineage(in, node), 3), fills)); found != nil {
			return found
		}
	}
	for _, top := range tops {
		in.Walk(top, maxSearched, func(node *atspi.Node) bool {
			if found == nil && fills(node) {
				found = node
			}
			return found == nil && node.Is(atspi.Showing) && !tableRoles[node.Role] && node.Role != "document web"
		})
	}
	return found
}

func (b *browser) hitPopup(in *inspection, root *atspi.Node) []*atspi.Node {
	if !b.gecko && len(b.documentsAround(in, root)) > 0 {
		// An option's extents are only as wide as its text.
		options := b.search(in, root, atspi.MaxChildren, atspi.Selectable|atspi.Showing)
		in.Measure(options...)
		return head(filter(options, func(option *atspi.Node) bool {
			box := in.Extents(option)
			return box.Min.Y <= in.at().Y && in.at().Y < box.Max.Y
		}), 1)
	}
	if menuRoles[root.Role] {
		if items := in.containing(in.Children(root)); len(items) > 0 {
			return items[:1]
		}
		return []*atspi.Node{root}
	}
	leaf := b.leafAt(in, root)
	if leaf == nil {
		return nil
	}
	return []*atspi.Node{b.controlOf(in, leaf)}
}

// addMnemonics adds the item of an open menu that a letter presses.
func (b *browser) addMnemonics(in *inspection, reading *action.Reading) {
	if len(in.popups) == 0 || !in.key.Printable() || in.key.Char == ' ' {
		return
	}
	in.enter(in.popups[0])
	menu := in.findRoot()
	if menu == nil {
		return
	}
	items := showing(in.Children(menu))
	var pressed []*atspi.Node
	for index, binding := range in.KeyBindings(items) {
		letter, _, _ := strings.Cut(binding, ";")
		if !b.gecko {
			letter = in.Attributes(items[index])["keyshortcuts"]
		}
		if strings.ToLower(letter) == string(unicode.ToLower(in.key.Char)) {
			pressed = append(pressed, items[index])
		}
	}
	if len(pressed) > 0 {
		reading.Activates = in.describeAll(pressed)
	}
}

// rememberLink notes the link that this action would open a context menu for,
// since the menu does not tell. Any other action clears it.
func (b *browser) rememberLink(in *inspection, target action.Target) {
	browserMemory.Lock()
	defer browserMemory.Unlock()
	browserMemory.link, browserMemory.linkApp = "", in.app
	if in.query.At != nil || in.key.Name == "Menu" || in.key.Name == "F10" {
		browserMemory.link = target.URL
	}
}

// describeMenuItem gives an item the address that it opens.
func (b *browser) describeMenuItem(in *inspection, item *atspi.Node, target *action.Target) {
	if menuRoles[item.Role] || target.Is(action.OpensMenu) {
		return
	}
	browserMemory.Lock()
	link := browserMemory.link
	if browserMemory.linkApp != in.app {
		link = ""
	}
	browserMemory.Unlock()

	name := strings.ToLower(target.Name)
	var ids string
	for _, holder := range head(b.lineage(in, item), 3) {
		ids += " " + strings.ToLower(in.Attributes(holder)["id"])
	}
	has := func(text string, parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
	}
	follows := has(ids, "openlink", "savelink", "previewlink", "openinbrowser")
	if !b.gecko {
		// Chromium's items have no ids. In a language other than English, every item of a link's menu counts.
		follows = has(name, "open link", "save link") || link != "" && !has(name, "copy", "inspect", "image", "search", "print")
	}
	switch _, shown, goes := strings.Cut(name, "go to "); {
	case has(ids, "paste-and-go"), !b.gecko && strings.HasPrefix(name, "paste and "):
		target.States = append(target.States, action.Pastes)
	case goes && !b.gecko && has(shown, "…"):
		target.Unresolved = "the menu shows only part of the address"
	case goes && !b.gecko && addressWord.MatchString(shown):
		target.URL = addressWord.FindString(target.Name)
		target.States = append(target.States, action.AddressBar)
	case follows && link == "":
		target.Unresolved = "the link that the menu is about is not known"
	case follows:
		target.URL = link
	}
}
