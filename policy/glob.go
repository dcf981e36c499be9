package policy

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// glob matches whole texts, with "*" for any run of characters.
type glob struct {
	// parts lie between the stars.
	parts []string
}

func newGlob(pattern string) glob { return glob{strings.Split(comparableText(pattern), "*")} }

func (g *glob) UnmarshalText(text []byte) error {
	if strings.TrimSpace(string(text)) == "" || strings.ContainsAny(string(text), ",;") {
		return errors.New("expected one name; write several as [first, second]")
	}
	*g = newGlob(string(text))
	return nil
}

func (g glob) String() string { return strings.Join(g.parts, "*") }

func (g glob) matches(text string) bool {
	last := len(g.parts) - 1
	if last == 0 {
		return text == g.parts[0]
	}
	rest, found := strings.CutPrefix(text, g.parts[0])
	for _, part := range g.parts[1:last] {
		if !found {
			return false
		}
		_, rest, found = strings.Cut(rest, part)
	}
	return found && strings.HasSuffix(rest, g.parts[last])
}

func matchesAny(globs []glob, texts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		text = comparableText(text)
		return slices.ContainsFunc(globs, func(pattern glob) bool { return pattern.matches(text) })
	})
}

// comparableText keeps a page from slipping past a prohibition by letter case,
// spacing, full-width forms or invisible characters.
func comparableText(text string) string {
	visible := strings.Map(func(char rune) rune {
		if char > unicode.MaxASCII && unicode.In(char, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return unicode.ToLower(char)
	}, norm.NFKC.String(text))
	return strings.Join(strings.Fields(visible), " ")
}
