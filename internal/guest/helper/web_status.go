package helper

import (
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

// Firefox previews a link some 90 ms after the pointer reaches it, and for 470 ms after it has left.
const (
	previewShows = 130 * time.Millisecond
	previewFades = 550 * time.Millisecond
)

// addHoveredLink finds a link where Firefox's tree shows plain content: one that holds
// only an image with no text, or that a style stretches over a card.
func (b *browser) addHoveredLink(in *inspection, node *atspi.Node, reading *action.Reading) {
	target := &reading.Target
	if !b.gecko || b.mail || !in.query.Hovering || !target.Is(action.InPage) || target.URL != "" || b.interactive(in, node) {
		return
	}
	// The preview is beside the outermost page's frame.
	pages := b.pagesAround(in, node)
	holders := in.Ancestors(pages[len(pages)-1])
	if len(holders) < 2 {
		return
	}
	var address string
	for start := time.Now(); time.Since(start) < previewFades && in.sleep(max(frameQuiet, previewShows-time.Since(start))); {
		address = ""
		for _, bar := range filter(in.Children(in.reread(holders[1])), hasRole("status bar")) {
			address = in.Text(bar, maxURL)
		}
		// With a space and no slash, it reports on loading.
		if address == "" || strings.Contains(address, " ") && !strings.Contains(address, "/") {
			return
		}
	}
	if scheme, _, found := strings.Cut(address, ":"); !found || strings.ContainsAny(scheme, "./") {
		address = "https://" + address
	}
	link := *target
	link.Role, link.URL, link.States = "link", address, without(slices.Clone(link.States), action.Inert)
	reading.Rivals = append(reading.Rivals, link)
}
