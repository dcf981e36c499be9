package strictyaml

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

type decoder struct {
	file     string
	anchors  map[string]ast.Node
	values   int
	problems []error
}

// Key is a struct's field as a file spells it. A field tagged `required:""`
// must be given, and a number tagged `range:"1..9"` must lie in that range.
type Key struct {
	Name     string
	Required bool
	reflect.StructField
}

// Keys lists the keys of a struct, those of embedded structs included.
func Keys(structType reflect.Type) []Key {
	var keys []Key
	for _, field := range reflect.VisibleFields(structType) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			_, required := field.Tag.Lookup("required")
			keys = append(keys, Key{name, required, field})
		}
	}
	return keys
}

// Range returns the bounds of a number, if it has any.
func (k Key) Range() (low, high float64, bounded bool) {
	_, err := fmt.Sscanf(strings.Replace(k.Tag.Get("range"), "..", " ", 1), "%g %g", &low, &high)
	return low, high, err == nil
}

func (d *decoder) position(place *token.Token) Position {
	if place == nil {
		return Position{d.file, 1, 1}
	}
	return Position{d.file, place.Position.Line, place.Position.Column}
}

func (d *decoder) at(node ast.Node) Position {
	if mapping, ok := node.(*ast.MappingNode); ok && len(mapping.Values) > 0 {
		node = mapping.Values[0].Key
	}
	return d.position(node.GetToken())
}

func (d *decoder) failf(node ast.Node, format string, args ...any) {
	d.problems = append(d.problems, d.at(node).Errorf(format, args...))
}

func (d *decoder) decode(node ast.Node, into reflect.Value) {
	if d.values++; d.values == maxValues {
		d.failf(node, "more than %d values", maxValues)
	}
	if d.values >= maxValues || len(d.problems) > maxProblems {
		return
	}
	switch node := node.(type) {
	case *ast.AnchorNode:
		d.decode(node.Value, into)
		// Defined only now, so that an anchor cannot hold itself.
		d.anchors[node.Name.GetToken().Value] = node.Value
	case *ast.AliasNode:
		if anchored, found := d.anchors[node.Value.GetToken().Value]; found {
			d.decode(anchored, into)
		} else {
			d.failf(node, `YAML reads a leading "*" as an alias, and there is no such anchor; put the value in quotes`)
		}
	case *ast.TagNode:
		d.failf(node, `YAML reads a leading "!" as a tag; put the value in quotes`)
	default:
		d.value(node, into)
	}
}

func (d *decoder) value(node ast.Node, into reflect.Value) {
	_, isText := into.Addr().Interface().(encoding.TextUnmarshaler)
	switch kind := into.Kind(); {
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.value(node, into.Elem())
	case kind == reflect.Slice:
		d.list(node, into)
	case kind == reflect.Map:
		d.mapping(node, into)
	case kind == reflect.Struct && !isText && into.Type() != reflect.TypeFor[Text]():
		d.object(node, into)
	default:
		text, ok := scalar(node)
		if !ok {
			d.failf(node, "got %s, expected a single value", describe(node))
		} else if err := set(into, Text{text, d.at(node)}); err != nil {
			d.failf(node, "%w", err)
		}
	}
}

// list also takes one item by itself. With no items it is empty, never nil.
func (d *decoder) list(node ast.Node, into reflect.Value) {
	items := []ast.Node{node}
	switch node := node.(type) {
	case *ast.SequenceNode:
		items = node.Values
	case *ast.NullNode:
		items = nil
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for index, item := range items {
		d.decode(item, into.Index(index))
	}
}

// entries calls each with the keys and values of a mapping, and reports whether it is one.
func (d *decoder) entries(node ast.Node, each func(name string, entry *ast.MappingValueNode)) bool {
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		if node.Type() != ast.NullType {
			d.failf(node, `got %s, expected "key: value" lines`, describe(node))
		}
		return node.Type() == ast.NullType
	}
	seen := map[string]bool{}
	for _, entry := range mapping.Values {
		switch name, ok := scalar(entry.Key); {
		case len(d.problems) > maxProblems:
			return false
		case entry.Key.IsMergeKey():
			d.failf(entry.Key, `"<<" is not supported; write the keys out`)
		case !ok:
			d.failf(entry.Key, "got %s, expected a key", describe(entry.Key))
		case seen[Fold(name)]:
			d.failf(entry.Key, "the key %.*q is given twice", maxQuoted, name)
		default:
			seen[Fold(name)] = true
			each(name, entry)
		}
	}
	return true
}

func (d *decoder) mapping(node ast.Node, into reflect.Value) {
	into.Set(reflect.MakeMap(into.Type()))
	d.entries(node, func(name string, entry *ast.MappingValueNode) {
		key, value := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
		if err := set(key, Text{name, d.at(entry.Key)}); err != nil {
			d.failf(entry.Key, "%w", err)
			return
		}
		d.decode(entry.Value, value)
		into.SetMapIndex(key, value)
	})
}

func (d *decoder) object(node ast.Node, into reflect.Value) {
	keys := Keys(into.Type())
	var names []string
	for _, key := range keys {
		names = append(names, key.Name)
	}
	given := map[string]bool{}
	isMapping := d.entries(node, func(written string, entry *ast.MappingValueNode) {
		name, err := Choose("key", written, names)
		if err != nil {
			given[Nearest(written, names)] = true
			d.failf(entry.Key, "%w", err)
			return
		}
		given[name] = true
		d.field(entry.Value, keys[slices.Index(names, name)], into)
	})
	for _, key := range keys {
		if isMapping && key.Required && !given[key.Name] {
			d.failf(node, "the key %q is missing", key.Name)
		}
	}
	if place := into.FieldByName("At"); place.IsValid() && place.Type() == reflect.TypeFor[Position]() {
		place.Set(reflect.ValueOf(d.at(node)))
	}
}

func (d *decoder) field(node ast.Node, key Key, object reflect.Value) {
	before := len(d.problems)
	field := object.FieldByIndex(key.Index)
	d.decode(node, field)
	low, high, bounded := key.Range()
	if !bounded || len(d.problems) > before || d.values >= maxValues || before > maxProblems {
		return
	}
	if number := reflect.Indirect(field).Convert(reflect.TypeFor[float64]()).Float(); number < low || number > high {
		expected := strings.Join(slices.Compact([]string{digits(low), digits(high)}), " to ")
		d.failf(node, "got %s for %q, expected %s", digits(number), key.Name, expected)
	}
}

func digits(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// scalar returns a value as it was written, so that 007 stays 007 where text is wanted.
func scalar(node ast.Node) (string, bool) {
	switch node := node.(type) {
	case *ast.StringNode:
		return node.Value, true
	case *ast.LiteralNode:
		return node.Value.Value, true
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return node.GetToken().Value, true
	}
	return "", false
}

func describe(node ast.Node) string {
	switch node.Type() {
	case ast.NullType:
		return "nothing"
	case ast.SequenceType:
		return "a list"
	case ast.MappingType:
		return `"key: value"`
	}
	return "a single value"
}

func set(into reflect.Value, text Text) error {
	switch target := into.Addr().Interface().(type) {
	case *Text:
		*target = text
		return nil
	case Chooser:
		choice, err := Choose("name", text.Value, target.Choices())
		into.SetString(choice)
		return err
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(text.Value))
	}
	switch into.Kind() {
	case reflect.Bool:
		truth, known := truths[strings.ToLower(text.Value)]
		if !known {
			return fmt.Errorf("got %.*q, expected true or false", maxQuoted, text.Value)
		}
		into.SetBool(truth)
	case reflect.Int:
		number, err := strconv.Atoi(text.Value)
		if err != nil {
			return fmt.Errorf("got %.*q, expected a whole number in plain digits", maxQuoted, text.Value)
		}
		into.SetInt(int64(number))
	case reflect.Float64:
		number, err := Number(text.Value)
		into.SetFloat(number)
		return err
	case reflect.String:
		into.SetString(text.Value)
	default:
		return errors.New("this key cannot be set in a file")
	}
	return nil
}

var truths = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// groupedThousands is one thousand in much of the world and one in the rest.
var groupedThousands = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)

// Number reads a finite number that can be taken in only one way.
func Number(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) || groupedThousands.MatchString(text) {
		return 0, fmt.Errorf("got %.*q, expected a number such as 1500 or 99.95, with no unit or thousands separator", maxQuoted, text)
	}
	return number, nil
}
