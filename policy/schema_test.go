package policy

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/rfbgate/rfbgate/internal/strictyaml"
)

var update = flag.Bool("update", false, "write schema.json from the parser's types")

type object = map[string]any

// schemaOf describes a type by the same tags and methods that the parser reads.
func schemaOf(t reflect.Type, definitions object) object {
	switch value := reflect.Zero(t).Interface().(type) {
	case strictyaml.Chooser:
		definitions[t.Name()] = object{"enum": value.Choices()}
		return object{"$ref": "#/$defs/" + t.Name()}
	case strictyaml.Text:
		return object{"type": []string{"string", "number", "boolean"}}
	case duration:
		return object{"type": "string", "pattern": `^([0-9.]+(ms|s|m|h) ?)+$`}
	case glob, hostPattern:
		return object{"type": "string", "minLength": 1}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem(), definitions)
	case reflect.Slice:
		item := schemaOf(t.Elem(), definitions)
		return object{"anyOf": []object{{"type": []string{"array", "null"}, "items": item}, item}}
	case reflect.Map:
		entries := object{"type": []string{"object", "null"}, "additionalProperties": schemaOf(t.Elem(), definitions)}
		if t.Key().Kind() == reflect.String {
			entries["propertyNames"] = schemaOf(t.Key(), definitions)
		}
		return entries
	case reflect.Struct:
		name := strings.TrimSuffix(t.Name(), "Section")
		definitions[name] = schemaOfStruct(t, definitions)
		return object{"$ref": "#/$defs/" + name}
	}
	return object{"type": map[reflect.Kind]string{
		reflect.String: "string", reflect.Int: "integer", reflect.Float64: "number", reflect.Bool: "boolean",
	}[t.Kind()]}
}

func schemaOfStruct(t reflect.Type, definitions object) object {
	properties, required := object{}, []string(nil)
	for _, key := range strictyaml.Keys(t) {
		property := schemaOf(key.Type, definitions)
		property["description"] = key.Tag.Get("doc")
		if low, high, bounded := key.Range(); bounded {
			property["minimum"], property["maximum"] = low, high
		}
		properties[key.Name] = property
		if key.Required {
			required = append(required, key.Name)
		}
	}
	if required == nil {
		return object{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": false}
	}
	return object{"type": "object", "properties": properties, "additionalProperties": false, "required": required}
}

func TestSchemaIsThatOfTheParser(t *testing.T) {
	definitions := object{}
	root := schemaOfStruct(reflect.TypeFor[document](), definitions)
	root["$schema"], root["title"], root["$defs"] = "https://json-schema.org/draft/2020-12/schema", "rfbgate policy", definitions
	encoded, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	want := string(encoded) + "\n"
	if *update {
		write(t, "schema.json", want)
	} else if Schema() != want {
		t.Error("schema.json is out of date; run go test ./policy -run TestSchemaIs -update")
	}
}

func TestAValidatorAgreesWithTheParser(t *testing.T) {
	validator, err := jsonschema.NewCompiler().Compile("schema.json")
	if err != nil {
		t.Fatal(err)
	}
	valid := map[string]bool{
		everyKey: true, "version: 1\nrules:\nhosts:\n": true, "version: 1\nhosts: {deny: example.com}": true,
		"version: 2": false, "extends: strict": false, "version: 1\nrule: []": false, "version: 1\nextends: lax": false,
		"version: 1\npage_types: {logon: deny}": false, "version: 1\npage_types: {login: execute}": false,
		"version: 1\nroles: {a: {capabilities: [fly]}}": false, "version: 1\nroles: {a: {level: 2}}": false,
		"version: 1\nroles: {a: {capabilities: all, level: 5}}": false, "version: 1\nrequire_intent: 3": false,
		"version: 1\nlock: {refusals: 3, within: 10, for: 1m}":                    false,
		"version: 1\nrules: [{name: a, match: {target.nmae: b}, decision: deny}]": false,
		"version: 1\nprohibitions: [{name: a, when: 'true', decision: announce}]": false,
	}
	for _, pattern := range []string{"profiles/*.yaml", "../examples/policies/*.yaml"} {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Fatalf("no files match %s", pattern)
		}
		for _, path := range paths {
			if err := validate(t, validator, read(t, path)); err != nil && !strings.HasSuffix(path, ".test.yaml") {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
	for text, want := range valid {
		_, parserErr := tryLoad(t, text)
		if schemaErr := validate(t, validator, text); (parserErr == nil) != want || (schemaErr == nil) != want {
			t.Errorf("%q: want valid=%v; parser: %v; schema: %v", text, want, parserErr, schemaErr)
		}
	}
}

func validate(t *testing.T, validator *jsonschema.Schema, text string) error {
	asJSON, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(string(asJSON)))
	if err != nil {
		t.Fatal(err)
	}
	return validator.Validate(value)
}

func TestManualNamesEveryKeyAndField(t *testing.T) {
	manual, err := os.ReadFile("../docs/policy.md")
	if err != nil {
		t.Fatal(err)
	}
	words := append(capability("").Choices(), shapeName("").Choices()...)
	for _, name := range fieldNames {
		words = append(words, name[strings.Index(name, ".")+1:])
	}
	for _, section := range []any{document{}, roleSection{}, ruleSection{}, rateLimitSection{}, classifierSection{}, testCase{}} {
		for _, key := range strictyaml.Keys(reflect.TypeOf(section)) {
			words = append(words, key.Name)
		}
	}
	for _, word := range words {
		if !strings.Contains(string(manual), "`"+word+"`") && !strings.Contains(string(manual), word+":") {
			t.Errorf("docs/policy.md does not name %q", word)
		}
	}
}
