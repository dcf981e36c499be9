package helper

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

const (
	// suggestionsAddress starts the URL of the page that draws Chromium's suggestions.
	suggestionsAddress = "chrome://omnibox-popup."
	// barLevels is how far above Firefox's suggestions, or its Go button, the box that also holds the bar is.
	barLevels = 4
)

// addressWord matches a word of a label that a browser might open and not search for.
var addressWord = regexp.MustCompile(`\S*[^\s.:/][.:/]+[^\s.,]\S*|\S+/|/\S+`)

func (b *browser) isAddressBar(in *inspection, node *atspi.Node) bool {
	if !editable(node) || len(b.documentsAround(in, node)) > 0 {
		return false
	}
	attributes := in.Attributes(node)
	return attributes["id"] == "urlbar-input" || strings.HasPrefix(attributes["class"], "Omnibox")
}

func (b *browser) isSuggestion(in *inspection, node *atspi.Node) bool {
	if node.Role != "list item" || len(b.pagesAround(in, node)) > 0 {
		return false
	}
	class, documents := in.Attributes(node)["class"], b.documentsAround(in, node)
	return strings.HasPrefix(class, "urlbarView-row") || strings.HasPrefix(class, "Omnibox") ||
		len(documents) > 0 && strings.HasPrefix(b.addressOf(in, documents[0]), suggestionsAddress)
}

// barAbove returns Firefox's address bar for one of its suggestions, which
// report the focus although the keys still go to the bar, or for its Go button.
func (b *browser) barAbove(in *inspection, node *atspi.Node) (bar *atspi.Node) {
	if !b.gecko || !b.isSuggestion(in, node) && !b.isGoButton(in, node) {
		return nil
	}
	for _, holder := range head(in.Ancestors(node), barLevels) {
		if bar = first(b.search(in, holder, 1, atspi.Editable)); bar != nil && b.isAddressBar(in, bar) {
			return bar
		}
	}
	return nil
}

func (b *browser) isGoButton(in *inspection, node *atspi.Node) bool {
	return b.gecko && node.Role == "push button" && b.marked(in, node, "class", "urlbar-go-button") && len(b.documentsAround(in, node)) == 0
}

func (b *browser) describeAddress(in *inspection, node *atspi.Node, target *action.Target) {
	if b.isAddressBar(in, node) {
		target.States = append(target.States, action.AddressBar)
	}
}

// addAddresses says where Return in the bar, or a click on what submits it, leads.
func (b *browser) addAddresses(in *inspection, node *atspi.Node, reading *action.Reading) {
	clicked := in.query.At != nil
	var addresses []string
	switch {
	case clicked && b.isSuggestion(in, node):
		addresses = suggested(node)
	case clicked && b.isGoButton(in, node):
		if bar := b.barAbove(in, node); bar != nil {
			addresses = b.entered(in, bar)
		} else {
			reading.Target.Unresolved = "the address bar cannot be read"
		}
	case !clicked && in.key.Name == "Return" && reading.Target.Is(action.AddressBar):
		addresses = b.entered(in, node)
	}
	if len(addresses) > 0 {
		reading.FrontPage, _ = b.frontPage(in)
	}
	var targets []action.Target
	for _, address := range addresses {
		target := reading.Target
		if target.URL = address; !target.Is(action.AddressBar) {
			target.States = append(slices.Clone(target.States), action.AddressBar)
		}
		if utf8.RuneCountInString(address) >= maxURL {
			target.Unresolved = "the address is too long to be read"
		}
		targets = append(targets, target)
	}
	if clicked && len(targets) > 0 {
		reading.Target, reading.Rivals = targets[0], targets[1:]
	} else if len(targets) > 0 {
		reading.Activates = targets
	}
}

// entered returns every address that submitting the bar may open, likeliest first.
func (b *browser) entered(in *inspection, bar *atspi.Node) (addresses []string) {
	text := in.Text(bar, maxURL)
	if !b.gecko {
		// For a suggestion chosen with the arrows, Chromium shows a spoken label:
		// a title, then the real text, which ends at the caret, then remarks.
		end := in.Property(bar.Ref, "Text", "CaretOffset").Int()
		var from, to int32
		if in.Call(bar.Ref, "Text.GetSelection", int32(0)).Store(&from, &to) && from != to {
			end = int(max(from, to))
		}
		if runes := []rune(text); end >= 0 && end < len(runes) && strings.Contains(text, " ") {
			addresses = addressesIn(text, len(string(runes[:end])))
		}
	}
	// The text is not all: a shortcut or a keyword opens the address that its suggestion shows.
	if chosen := b.chosenSuggestion(in, bar); chosen != nil && len(addresses) == 0 && strings.Contains(strings.ToLower(chosen.Name), strings.ToLower(text)) {
		addresses = slices.DeleteFunc(addressesIn(chosen.Name, 0), func(address string) bool { return strings.Contains(text, address) })
		return append([]string{text}, addresses...)
	}
	return append(addresses, text)
}

// chosenSuggestion returns the suggestion that Return would take if no arrow was pressed, or that Firefox has selected.
func (b *browser) chosenSuggestion(in *inspection, bar *atspi.Node) (chosen *atspi.Node) {
	if b.gecko {
		if holders := head(in.Ancestors(bar), 2); len(holders) == 2 {
			return first(b.search(in, holders[1], 1, atspi.Selected|atspi.Showing))
		}
		return nil
	}
	for _, popup := range showing(filter(in.Children(in.top), hasRole("frame"))) {
		if item := first(b.search(in, popup, 1, atspi.Selectable|atspi.Showing)); item != nil && b.isSuggestion(in, item) {
			return item
		}
	}
	return nil
}

// suggested returns the addresses in a suggestion's label. With none it is a search, which a leading "?" marks.
func suggested(suggestion *atspi.Node) []string {
	if addresses := addressesIn(suggestion.Name, 0); len(addresses) > 0 {
		slices.Reverse(addresses) // the address follows the title
		return addresses
	}
	return []string{"?" + suggestion.Name}
}

// addressesIn returns each word of a label that may be an address. An address
// can hold spaces, so one that starts before end runs at least that far.
func addressesIn(label string, end int) (addresses []string) {
	for _, word := range addressWord.FindAllStringIndex(label, maxOthers) {
		addresses = append(addresses, strings.TrimRight(label[word[0]:max(word[1], end)], ".,"))
	}
	return addresses
}
