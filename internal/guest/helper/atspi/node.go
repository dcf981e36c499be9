package atspi

import (
	"image"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"
)

const (
	// MaxChildren is the most children that are ever listed. A font menu has a
	// few hundred; a spreadsheet has a billion, and listing them freezes it.
	MaxChildren = 512
	// MaxDepth bounds every climb and descent. Web pages nest about 60 deep.
	MaxDepth = 128
	// batch bounds the objects in flight, so that an application handles its own events in between.
	batch = 64
	// maxExtent is beyond any screen. Hidden widgets report positions near the limits of int32.
	maxExtent = 1 << 28
)

// Node is an accessible object as it was when it was read.
type Node struct {
	Ref
	Role, Name, Description string
	States                  States
	Parent                  Ref
	ChildCount              int
	// Class is the class of a GTK 4 widget that has no name.
	Class string

	extents     *image.Rectangle
	children    []Ref
	hasChildren bool
	interfaces  []string
	attributes  map[string]string
}

// Is reports whether the node has all the states.
func (n *Node) Is(states States) bool { return n != nil && n.States&states == states }

// Node reads an object. It returns nil if there is none.
func (r *Reader) Node(ref Ref) *Node {
	if nodes := r.Nodes([]Ref{ref}); len(nodes) > 0 {
		return nodes[0]
	}
	return nil
}

// Nodes reads objects in one round trip, and leaves out those that are gone.
func (r *Reader) Nodes(refs []Ref) []*Node {
	nodes := make([]*Node, 0, len(refs))
	for part := range slices.Chunk(refs, batch) {
		var finishes []func()
		roles := r.rolesFirst(part)
		for index, ref := range part {
			if _, read := r.nodes[ref]; !read && !ref.None() && roles[index] != "tool tip" {
				finishes = append(finishes, r.startNode(ref, roles[index]))
			}
		}
		for _, finish := range finishes {
			finish()
		}
		for _, ref := range part {
			if node := r.nodes[ref]; node != nil {
				nodes = append(nodes, node)
			}
		}
	}
	return nodes
}

var accessibleProperties = [...]string{"Name", "Description", "Parent", "ChildCount"}

// takesGetAll reports whether the toolkit is one known to answer
// Properties.GetAll. Qt 5 crashes on it.
func (p *peer) takesGetAll() bool {
	name, _, _ := strings.Cut(strings.ToLower(p.toolkit), " ")
	return slices.Contains([]string{"gtk", "gail", "clutter", "chromium", "gecko"}, name)
}

// rolesFirst returns the roles that are known before objects are read. In GTK 2
// it asks for them, since asking a tooltip its name makes GIMP open an error dialog.
func (r *Reader) rolesFirst(refs []Ref) []string {
	roles, calls := make([]string, len(refs)), make([]Pending, len(refs))
	for index, ref := range refs {
		if _, read := r.nodes[ref]; read || ref.None() {
			continue
		}
		r.bus.mu.Lock()
		p := r.bus.peer(ref.Bus)
		roles[index] = p.roles[ref.Path]
		ask := roles[index] == "" && strings.HasPrefix(p.toolkit, "GAIL")
		r.bus.mu.Unlock()
		if ask {
			calls[index] = r.Call(ref, "Accessible.GetRole")
		}
	}
	for index, call := range calls {
		if call.call != nil {
			roles[index] = roleName(uint32(call.Int()))
		}
	}
	return roles
}

func (r *Reader) startNode(ref Ref, role string) (finish func()) {
	r.nodes[ref] = nil
	r.bus.mu.Lock()
	p := r.bus.peer(ref.Bus)
	oneByOne := !p.takesGetAll()
	r.bus.mu.Unlock()

	var roleCall, all Pending
	var each [len(accessibleProperties)]Pending
	if role == "" {
		roleCall = r.Call(ref, "Accessible.GetRole")
	}
	if oneByOne {
		for index, name := range accessibleProperties {
			each[index] = r.Property(ref, "Accessible", name)
		}
	} else {
		all = r.start(ref, getAll, prefix+"Accessible")
	}
	state := r.Call(ref, "Accessible.GetState")

	return func() {
		words, _ := state.first().([]uint32)
		if len(words) != 2 || States(words[0])&Defunct != 0 {
			return
		}
		node := &Node{Ref: ref, Role: role, States: States(words[0]) | States(words[1])<<32}
		if role == "" {
			node.Role = roleName(uint32(roleCall.Int()))
		}
		var values [len(accessibleProperties)]any
		table, _ := all.first().(map[string]dbus.Variant)
		for index, name := range accessibleProperties {
			if values[index] = table[name].Value(); oneByOne {
				values[index] = each[index].first()
			}
		}
		node.Name, _ = values[0].(string)
		node.Description, _ = values[1].(string)
		node.Parent, node.ChildCount = refOf(values[2]), intOf(values[3])
		if r.err != nil {
			return
		}
		r.nodes[ref] = node
		r.bus.mu.Lock()
		defer r.bus.mu.Unlock()
		if p.isGTK4() {
			node.mendGTK4()
		}
		if len(p.parents) >= maxRemembered {
			clear(p.roles)
			clear(p.parents)
			clear(p.interfaces)
		}
		p.parents[ref.Path] = node.Parent
		if lastingRoles[node.Role] {
			p.roles[ref.Path] = node.Role
		}
	}
}

// lastingRoles are those that an object keeps for life. Others change: a text
// field becomes a password field, and a menu item gains or loses a submenu.
var lastingRoles = map[string]bool{
	"filler": true, "panel": true, "frame": true, "dialog": true, "scroll pane": true, "split pane": true, "viewport": true,
	"tool bar": true, "menu bar": true, "page tab list": true, "page tab": true, "separator": true, "scroll bar": true,
	"application": true, "root pane": true,
}

// Ancestors returns a node's ancestors, nearest first, without the application.
func (r *Reader) Ancestors(node *Node) []*Node {
	if node == nil {
		return nil
	}
	if _, read := r.nodes[node.Parent]; !read {
		r.Nodes(r.bus.formerAncestors(node.Parent))
	}
	var ancestors []*Node
	for len(ancestors) < MaxDepth && node.Parent.Path != rootPath {
		if node = r.Node(node.Parent); node == nil || node.Role == "application" || slices.Contains(ancestors, node) {
			break
		}
		ancestors = append(ancestors, node)
	}
	return ancestors
}

// NodeWithAncestors is Node, and reads the ancestors in the same round trip.
func (r *Reader) NodeWithAncestors(ref Ref) *Node {
	r.Nodes(r.bus.formerAncestors(ref))
	return r.Node(ref)
}

// formerAncestors returns an object and its ancestors when last read. They are
// nearly always the same, so reading them together saves a round trip each.
func (b *Bus) formerAncestors(ref Ref) []Ref {
	b.mu.Lock()
	defer b.mu.Unlock()
	var refs []Ref
	for len(refs) < MaxDepth && !ref.None() && ref.Path != rootPath && b.peers[ref.Bus] != nil {
		refs = append(refs, ref)
		ref = b.peers[ref.Bus].parents[ref.Path]
	}
	return refs
}

// Listable reports whether a node's children can safely be listed. One that
// manages its descendants makes them on demand, which is cheap only for the
// paragraphs on the screen and for short lists.
func (n *Node) Listable() bool {
	return n.ChildCount > 0 && n.ChildCount <= MaxChildren && (!n.Is(ManagesDescendants) || n.Role == "document text" || n.Role == "list")
}

// Children reads the children of some nodes, less those that are not Listable.
func (r *Reader) Children(parents ...*Node) []*Node { return r.Nodes(r.ChildRefs(parents...)) }

// ChildRefs is Children without reading each child.
func (r *Reader) ChildRefs(parents ...*Node) []Ref {
	var refs []Ref
	for part := range slices.Chunk(parents, batch) {
		calls := make([]Pending, len(part))
		for index, parent := range part {
			if parent != nil && !parent.hasChildren && parent.Listable() {
				calls[index] = r.Call(parent.Ref, "Accessible.GetChildren")
			}
		}
		for index, parent := range part {
			if parent == nil {
				continue
			}
			if !parent.hasChildren {
				parent.children, parent.hasChildren = calls[index].refs(), true
			}
			refs = append(refs, parent.children...)
		}
	}
	return refs
}

func (p Pending) refs() []Ref {
	list, _ := p.first().([][]any)
	refs := make([]Ref, 0, min(len(list), MaxChildren))
	for _, fields := range list[:cap(refs)] {
		if ref := refOf(fields); !ref.None() {
			refs = append(refs, ref)
		}
	}
	return refs
}

// TopLevels reads an application's windows.
func (r *Reader) TopLevels(app App) []*Node {
	return r.Nodes(r.Call(app.Root, "Accessible.GetChildren").refs())
}

// Walk visits the descendants of root breadth first, and enters those for
// which visit returns true. It reports whether it finished within the limit.
func (r *Reader) Walk(root *Node, limit int, visit func(*Node) (enter bool)) bool {
	seen := map[Ref]bool{}
	level := []*Node{root}
	for depth := 0; len(level) > 0; depth++ {
		refs := slices.DeleteFunc(r.ChildRefs(level...), func(ref Ref) bool {
			again := seen[ref]
			seen[ref] = true
			return again
		})
		level = level[:0]
		for _, node := range r.Nodes(refs[:min(len(refs), limit)]) {
			if visit(node) {
				level = append(level, node)
			}
		}
		if limit -= len(refs); limit < 0 || depth == MaxDepth {
			return false
		}
	}
	return r.err == nil
}
