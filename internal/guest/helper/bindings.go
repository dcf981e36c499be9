package helper

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

const (
	maxBindingNodes = 4000 // in one menu, or in the rest of a window
	maxMenus        = 24   // on a window's menu bars
	maxBindingParts = 256  // the menus of a few dozen windows
	// bindingLife is when bindings are read again, since no event tells of a changed shortcut.
	bindingLife = time.Minute
)

// bindingCache says where to look for a key: a control that matches is read
// afresh. Each menu of a menu bar is a part of its own, and the rest of the
// window another, so that a changed tool bar costs no walk of a thousand items.
type bindingCache struct {
	mu    sync.Mutex
	parts map[atspi.Ref]*bindingPart
}

type bindingPart struct {
	watch *atspi.Watch
	begun time.Time
	// successor is being read to replace a part that has aged. bindingCache.mu guards it.
	successor *bindingPart

	// ready is closed once the rest is set.
	ready chan struct{}
	list  []binding
	menus []atspi.Ref
	err   error
}

// bindings returns the controls of in.top that a key can press.
func (in *inspection) bindings() []binding {
	if in.top == nil {
		return nil
	}
	list, err := in.helper.windowBindings(in.ctx, in.bus, in.top.Ref)
	in.fail(err)
	return list
}

// warmBindings begins to read a large window's bindings when it is first seen,
// so that its first shortcut does not wait for them.
func (in *inspection) warmBindings() {
	h, bus, top := in.helper, in.bus, in.top
	if top == nil || in.dialogNode(top) != nil {
		return
	}
	h.bindings.mu.Lock()
	defer h.bindings.mu.Unlock()
	if h.bindings.parts[top.Ref] == nil {
		go h.windowBindings(h.ctx, bus, top.Ref) //nolint:errcheck // the query that needs them meets the error again
	}
}

func (h *Helper) windowBindings(ctx context.Context, bus *atspi.Bus, top atspi.Ref) ([]binding, error) {
	var list []binding
	roots := []atspi.Ref{top}
	for index := 0; index < len(roots); index++ {
		part := h.bindingPart(bus, roots[index])
		select {
		case <-part.ready:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if part.err != nil {
			return nil, part.err
		}
		if list = append(list, part.list...); index == 0 {
			roots = append(roots, head(part.menus, maxMenus)...)
		}
	}
	return list, nil
}

func (h *Helper) bindingPart(bus *atspi.Bus, root atspi.Ref) *bindingPart {
	cache := &h.bindings
	cache.mu.Lock()
	defer cache.mu.Unlock()
	part := cache.parts[root]
	if part != nil && part.successor != nil && (part.successor.done() || part.watch.Changed()) {
		part.watch.Stop()
		part = part.successor
	}
	switch {
	case part == nil:
		cache.makeRoom()
		part = h.readBindings(bus, root)
	case part.watch.Changed():
		part.watch.Stop()
		part = h.readBindings(bus, root)
	case part.successor == nil && time.Since(part.begun) > bindingLife:
		part.successor = h.readBindings(bus, root)
	}
	cache.parts[root] = part
	return part
}

func (cache *bindingCache) makeRoom() {
	if cache.parts == nil {
		cache.parts = map[atspi.Ref]*bindingPart{}
	}
	if len(cache.parts) < maxBindingParts {
		return
	}
	var oldest atspi.Ref
	for root, part := range cache.parts {
		if oldest.None() || part.begun.Before(cache.parts[oldest].begun) {
			oldest = root
		}
	}
	for part := cache.parts[oldest]; part != nil; part = part.successor {
		part.watch.Stop()
	}
	delete(cache.parts, oldest)
}

func (part *bindingPart) done() bool {
	select {
	case <-part.ready:
		return true
	default:
		return false
	}
}

// readBindings begins a walk that outlives the query, so that a slow one is paid for once.
func (h *Helper) readBindings(bus *atspi.Bus, root atspi.Ref) *bindingPart {
	part := &bindingPart{watch: bus.Watch(root.Bus), begun: time.Now(), ready: make(chan struct{})}
	go func() {
		defer close(part.ready)
		ctx, cancel := context.WithTimeout(h.ctx, longestInspection)
		defer cancel()
		part.read(bus.Reader(ctx), root)
	}()
	return part
}

func (part *bindingPart) read(reader *atspi.Reader, root atspi.Ref) {
	containers := []atspi.Ref{root}
	var controls []*atspi.Node
	reader.Walk(reader.Node(root), maxBindingNodes, func(node *atspi.Node) bool {
		role := node.Role
		if buttonRoles[role] || choiceRoles[role] || menuItemRoles[role] {
			controls = append(controls, node)
		}
		switch {
		case tableRoles[role], role == "list", role == "combo box", strings.HasPrefix(role, "document"), holdsContent(node):
			return false
		case role == "menu bar":
			// LibreOffice keeps a slow, hidden copy of the bar that GTK draws.
			if copied := node.Is(atspi.Showing) && reader.Reported(node).Empty(); !copied {
				controls = slices.Concat(controls, reader.Children(node))
				part.menus, containers = append(part.menus, reader.ChildRefs(node)...), append(containers, node.Ref)
			}
			return false
		}
		containers = append(containers, node.Ref)
		return true
	})
	for index, text := range reader.KeyBindings(controls) {
		if control := controls[index]; text != "" || control.Role == "push button" {
			part.list = append(part.list, parseBinding(control, text))
		}
	}
	part.watch.Narrow(containers)
	if part.err = reader.Err(); part.err != nil {
		part.watch.Stop()
	}
}
