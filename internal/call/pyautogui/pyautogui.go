// Package pyautogui translates a snippet of pyautogui code into steps. The
// code is never run: it can name only the functions in functions.go.
package pyautogui

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rfbgate/rfbgate/internal/call"
)

const (
	// budget bounds the work of one snippet, in statements, items and pieces of text.
	budget            = 200_000
	charactersPerUnit = 16
	// defaultPause is pyautogui's own wait after each call, which snippets rely on.
	defaultPause = 0.1
)

// refusal ends a translation, as a panic that Translate recovers.
type refusal struct{ error }

func refuse(line int, format string, args ...any) refusal {
	return refusal{fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))}
}

// A value is nil, a bool, a float64, a string, a []any, or one of these.
type (
	// reference is a module or something in one, by its full name.
	reference string
	heldKeys  []string
)

type machine struct {
	script *call.Script
	scale  call.Scale
	names  map[string]any
	// pause is pyautogui.PAUSE, and owed the part of it that has not been waited yet.
	pause, owed float64
	// buttonDown is set between mouseDown and mouseUp.
	buttonDown  bool
	line, spent int
}

// Translate adds a snippet's steps to a script. After an error, none of them may be used.
func Translate(code string, script *call.Script, scale call.Scale) (err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case refusal:
			err = fault.error
		default:
			panic(fault)
		}
	}()
	m := &machine{script: script, scale: scale, pause: defaultPause, names: map[string]any{}}
	(&parser{tokens: tokenize(code)}).block(endOfCode)(m)
	m.reach(m.line)
	return nil
}

func (m *machine) refuse(format string, args ...any) refusal { return refuse(m.line, format, args...) }

// reach is called before each statement.
func (m *machine) reach(line int) {
	if err := m.script.Err; err != nil {
		panic(m.refuse("%w", err))
	}
	m.line = line
	m.spend(1)
}

func (m *machine) spend(units int) {
	if m.spent += units; m.spent > budget {
		panic(m.refuse("the code does too much: its loops must be short"))
	}
}

func as[Type any](m *machine, value any, what string) Type {
	typed, fits := value.(Type)
	if !fits {
		panic(m.refuse("expected %s", what))
	}
	return typed
}

func (m *machine) number(value any) float64 { return as[float64](m, value, "a number") }
func (m *machine) text(value any) string    { return as[string](m, value, "a string") }

// whole rounds towards zero, as int() does, within what any count can be.
func (m *machine) whole(value any) int {
	return int(max(-math.MaxInt32, min(m.number(value), math.MaxInt32)))
}

// lookUp takes an unknown name for a module or a built-in, since OSWorld imports pyautogui and time itself.
func (m *machine) lookUp(name string) any {
	if value, bound := m.names[name]; bound {
		return value
	}
	return reference(name)
}

func (m *machine) assign(names []string, value any) {
	values := []any{value}
	if len(names) > 1 {
		if values = m.items(value); len(values) != len(names) {
			panic(m.refuse("got %d values for %d names", len(values), len(names)))
		}
	}
	for index, name := range names {
		m.spend(1)
		owner, setting, dotted := strings.Cut(name, ".")
		switch module, _ := m.lookUp(owner).(reference); {
		case !dotted:
			m.names[name] = values[index]
		case module == "pyautogui" && setting == "PAUSE":
			m.pause = m.number(values[index])
		case module != "pyautogui" || setting != "FAILSAFE":
			panic(m.refuse("setting %.40s is not translated", name))
		}
	}
}

func (m *machine) items(value any) (items []any) {
	if text, isText := value.(string); isText {
		for _, char := range text {
			items = append(items, string(char))
		}
	} else {
		items = as[[]any](m, value, "a list, a range or a string")
	}
	m.spend(len(items))
	return items
}

func (m *machine) texts(value any) (texts []string) {
	if text, isText := value.(string); isText {
		return []string{text}
	}
	for _, item := range m.items(value) {
		texts = append(texts, m.text(item))
	}
	return texts
}

func (m *machine) attribute(subject any, name string) any {
	if module, isModule := subject.(reference); isModule {
		m.spend(len(module) / charactersPerUnit)
		return module + reference("."+name)
	}
	if index := slices.Index([]string{"x", "y", "width", "height"}, name); index >= 0 {
		return m.index(subject, float64(index%2))
	}
	panic(m.refuse("the attribute %.40q is not translated", name))
}

func (m *machine) index(subject, index any) any {
	items, at := m.items(subject), m.whole(index)
	if at < -len(items) || at >= len(items) {
		panic(m.refuse("an index is out of range"))
	}
	return items[(at+len(items))%len(items)]
}

func (m *machine) compute(operation string, left, right any) any {
	m.spend(1)
	switch first := left.(type) {
	case string:
		switch operation {
		case "*":
			count := max(0, m.whole(right))
			m.spend(min(budget, count) * (1 + len(first)/charactersPerUnit))
			return strings.Repeat(first, count)
		case "+":
			m.spend((len(first) + len(m.text(right))) / charactersPerUnit)
			return first + m.text(right)
		}
	case []any:
		if operation == "*" {
			count := max(0, m.whole(right))
			m.spend(min(budget, count) * (1 + len(first)))
			return slices.Repeat(first, count)
		}
	}
	a, b := m.number(left), m.number(right)
	result := map[string]float64{"+": a + b, "-": a - b, "*": a * b, "/": a / b, "//": math.Floor(a / b), "%": a - b*math.Floor(a/b)}[operation]
	if math.IsNaN(result) || math.IsInf(result, 0) {
		panic(m.refuse("a division by zero, or a number that is too large"))
	}
	return result
}

var placeholder = regexp.MustCompile(`\{\{|\}\}|\{[^}]*\}?`)

// fill completes an f-string whose fields are plain expressions.
func (m *machine) fill(template string) string {
	return placeholder.ReplaceAllStringFunc(template, func(field string) string {
		if field == "{{" || field == "}}" {
			return field[:1]
		}
		if !strings.HasSuffix(field, "}") || strings.ContainsAny(field, `:!'"`) {
			panic(m.refuse("this form of f-string is not translated"))
		}
		inner := &parser{tokens: tokenize(field[1 : len(field)-1])}
		value := inner.expression()
		if inner.tokens[0].kind != endOfLine {
			panic(m.refuse("this form of f-string is not translated"))
		}
		return m.spell(value(m))
	})
}

func (m *machine) spell(value any) string {
	if number, isNumber := value.(float64); isNumber {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	m.spend(len(m.text(value)) / charactersPerUnit)
	return m.text(value)
}
