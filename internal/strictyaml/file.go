// Package strictyaml reads a YAML file into Go values by their json tags. It
// refuses what it does not know, and reports every mistake with its line and
// column and, where it can, what was probably meant.
package strictyaml

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxProblems is a screenful; later mistakes often follow from earlier ones.
	maxProblems = 20
	// maxValues bounds what aliases can expand to. A list of 100,000 hosts fits.
	maxValues = 1_000_000
	// maxDepth bounds the parser's recursion. Real files nest five or six deep.
	maxDepth = 32
	// maxKeys holds a few thousand rules. The parser's time grows with the square of a mapping's keys.
	maxKeys = 20_000
	// maxQuoted is how much of a wrong value a message repeats.
	maxQuoted = 60
)

// Position is a place in a file. A struct field of this type receives the struct's own.
type Position struct {
	File         string
	Line, Column int
}

// Errorf returns an error that begins with the position.
func (p Position) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d:%d: %w", p.File, p.Line, p.Column, fmt.Errorf(format, args...))
}

// Text is a scalar as it was written, for checks that come after decoding.
type Text struct {
	Value string
	At    Position
}

// Chooser is a string type with a fixed set of values.
type Chooser interface{ Choices() []string }

// Clean returns a file's text without a byte order mark, with plain line ends.
func Clean(content []byte) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(content))
	if err != nil || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", errors.New("not UTF-8 text; save the file as UTF-8")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}

// Decode reads the text of the file called name into the struct that into points to.
func Decode(name, text string, into any) error {
	d := decoder{file: name, anchors: map[string]ast.Node{}}
	tokens := lexer.Tokenize(text)
	if err := d.checkSize(tokens); err != nil {
		return err
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		at := d.position(syntax.GetToken())
		return at.Errorf("not valid YAML: %s%s", syntax.GetMessage(), invisibleCause(text, at.Line))
	} else if err != nil {
		return fmt.Errorf("%s: not valid YAML: %w", name, err)
	}
	documents := slices.DeleteFunc(file.Docs, func(document *ast.DocumentNode) bool {
		return document.Body == nil || document.Body.Type() == ast.DirectiveType
	})
	switch len(documents) {
	case 0:
		return Position{name, 1, 1}.Errorf(`the file is empty, expected at least "version: 1"`)
	case 1:
		d.decode(documents[0].Body, reflect.ValueOf(into).Elem())
		return Join(d.problems)
	default:
		return d.at(documents[1].Body).Errorf(`got a second YAML document, expected one; remove the "---" above`)
	}
}

// invisibleCause names what an editor shows as plain spaces.
func invisibleCause(text string, line int) string {
	lines := strings.Split(text, "\n")
	switch written := lines[min(max(line, 1), len(lines))-1]; {
	case strings.ContainsRune(written, '\t'):
		return "; indent with spaces, not tabs"
	case strings.ContainsRune(written, '\u00a0'):
		return "; the line has a no-break space"
	}
	return ""
}

// checkSize refuses what would overwork the parser.
func (d *decoder) checkSize(tokens token.Tokens) error {
	brackets, dashes, keys, line := 0, 0, 0, 0
	for _, next := range tokens {
		if next.Position.Line != line {
			line, dashes = next.Position.Line, 0
		}
		switch next.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		case token.MappingValueType:
			keys++
		}
		if brackets+dashes > maxDepth {
			return d.position(next).Errorf("nested more than %d deep", maxDepth)
		} else if keys > maxKeys {
			return d.position(next).Errorf("more than %d keys", maxKeys)
		}
	}
	return nil
}

// Join makes one error of the first problems, one to a line.
func Join(problems []error) error {
	if len(problems) > maxProblems {
		problems = append(problems[:maxProblems:maxProblems], errors.New("and more"))
	}
	return errors.Join(problems...)
}

// Fold gives the one spelling of a key or a choice: "Page-Types" is "page_types".
func Fold(word string) string {
	return separators.Replace(strings.ToLower(strings.TrimSpace(word)))
}

var separators = strings.NewReplacer("-", "_", " ", "_")

// Choose returns the choice that word spells. The noun says what it is, for the error.
func Choose(noun, word string, choices []string) (string, error) {
	folded := Fold(word)
	if index := slices.IndexFunc(choices, func(choice string) bool { return Fold(choice) == folded }); index >= 0 {
		return choices[index], nil
	}
	if near := Nearest(word, choices); near != "" {
		return "", fmt.Errorf("unknown %s %.*q; did you mean %q?", noun, maxQuoted, word, near)
	}
	return "", fmt.Errorf("unknown %s %.*q, expected one of: %s", noun, maxQuoted, word, strings.Join(choices, ", "))
}

// Nearest returns the choice that word probably misspells, or "".
func Nearest(word string, choices []string) string {
	if len(word) > maxQuoted {
		return ""
	}
	word = Fold(word)
	nearest, least := "", max(2, utf8.RuneCountInString(word)/3)+1
	for _, choice := range choices {
		distance := levenshtein.ComputeDistance(word, choice)
		if len(word) >= 3 && (strings.HasPrefix(choice, word) || strings.HasSuffix(choice, "."+word)) {
			distance = min(distance, 2)
		}
		if distance < least {
			nearest, least = choice, distance
		}
	}
	return nearest
}
