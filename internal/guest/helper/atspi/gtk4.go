package atspi

import (
	"regexp"
	"strings"
)

// The values of AtspiCoordType.
const (
	screenCoordinates uint32 = 0
	windowCoordinates uint32 = 1
)

func (p *peer) isGTK4() bool { return strings.HasPrefix(p.toolkit, "GTK 4") }

// coordinates returns the kind of position that an object's toolkit knows.
func (b *Bus) coordinates(ref Ref) uint32 {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.peer(ref.Bus).isGTK4() {
		return windowCoordinates
	}
	return screenCoordinates
}

var className = regexp.MustCompile(`^([A-Z][a-z0-9]+){2,}$`)

// mendGTK4 undoes two habits of GTK 4: it marks only windows as showing, and
// names a widget that has no label after its class.
func (n *Node) mendGTK4() {
	if n.Is(Visible) {
		n.States |= Showing
	}
	if n.Role != "label" && n.Parent.Path != rootPath && className.MatchString(n.Name) {
		n.Class, n.Name = n.Name, ""
	}
}
