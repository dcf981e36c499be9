package policy

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"cel.dev/cel-go/cel"
	"golang.org/x/text/encoding/unicode"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/strictyaml"
)

func TestMistakesAreNamedWithTheirPlace(t *testing.T) {
	rule := func(body string) string { return "rules:\n  - name: a\n    decision: deny\n    " + body }
	for text, want := range map[string]string{
		"hsots: {}":                              `2:1: unknown key "hsots"; did you mean "hosts"?`,
		"hosts:\n  block: [a]":                   `3:3: unknown key "block", expected one of: allow, deny`,
		"hosts: [a]":                             `2:8: got a list, expected "key: value" lines`,
		"hosts: {}\nHosts: {}":                   `3:1: the key "Hosts" is given twice`,
		"hosts: {}\nhosts: {}":                   `3:1: not valid YAML: mapping key "hosts" already defined`,
		"hosts:\n\tdeny: [a]":                    `indent with spaces`,
		"hosts:\u00a0{}\nrules: []":              `no-break space`,
		strings.Repeat("a: 1\n", 30_000):         `more than 20000 keys`,
		"hosts: {deny: [a":                       `not valid YAML`,
		"hosts:\n  deny: *.example.com":          `3:9: YAML reads a leading "*" as an alias`,
		"hosts:\n  deny: https://a.example/":     `did you mean "a.example"?`,
		"hosts:\n  deny: a.example, b.example":   `3:9: got "a.example, b.example", expected one host`,
		"hosts:\n  deny: [10.0.0.0/33]":          `expected a network`,
		"hosts:\n  deny: ['']":                   `expected one host`,
		"applications:\n  deny: xterm, gimp":     `write several as [first, second]`,
		"extends: strcit":                        `2:10: unknown name "strcit"; did you mean "strict"?`,
		"page_types: {logn: allow}":              `2:14: unknown name "logn"; did you mean "login"?`,
		"page_types:\n  login:":                  `got nothing, expected a single value`,
		"roles:\n  a: {level: 1}":                `3:7: the key "capabilities" is missing`,
		"roles:\n  a/b: {capabilities: all}":     `3:3: expected a role name`,
		"min_drag_distance: 0":                   `2:20: got 0 for "min_drag_distance", expected 1 to 200`,
		"min_drag_distance: 8px":                 `expected a whole number`,
		"require_intent: maybe":                  `expected true or false`,
		"lock: {refusals: 3, within: 1, for: 1}": `2:29: got "1", expected a length of time`,
		"tiers: {navigate: confirm}":             `tiers.edit (announce) is looser than tiers.navigate (confirm)`,
		"test_passwords: ['']":                   `expected a test password`,
		"---\nversion: 1":                        `second YAML document`,
		"hosts: &a {deny: *a}":                   `no such anchor`,
		"hosts: " + strings.Repeat("[", 5000):    `nested more than 32 deep`,

		"exceptions: [{origins: a.example, page_types: login}]":                 `expected one origin with its scheme`,
		"exceptions: [{origins: 'https://a.example/login', page_types: login}]": `did you mean "https://a.example"?`,
		"exceptions: [{origins: 'https://a.example'}]":                          `lifts nothing`,
		"classifier: {thresholds: {amount: 1.000}}":                             `no unit or thousands separator`,
		"classifier: {pages: missing.csv}":                                      `2:21: open `,
		"classifier: {keys: [{key: ctrl+enterr, label: Send}]}":                 `2:27: got "enterr"`,
		"rate_limits: [{name: a, operations: [], max: 1, per: 1s}]":             `counts nothing`,

		rule(""):                                                          `3:11: expected "match" or "when"`,
		rule("match: {name: x}"):                                          `5:13: unknown name "name"; did you mean`,
		rule("match: {target.app: }"):                                     `target.app has no value`,
		rule("match: {risk.operation: sned}"):                             `5:29: unknown value "sned"; did you mean "send"?`,
		rule("match: {risk.tier: high}"):                                  `expected a number`,
		rule("match: {risk.tier: '=> 3'}"):                                `got "=>" before the number`,
		rule("match: {role: wroker}"):                                     `did you mean "worker"?`,
		rule("match: {page.host: 'https://a.example'}"):                   `expected a host with no scheme`,
		rule(`when: target.nmae == "x"`):                                  `5:11: in the condition, at character 7: undeclared reference to 'target.nmae' (did you mean 'target.name'?)`,
		rule(`when: request.typed == "x"`):                                `undeclared reference`,
		rule(`when: risk.tier == "3"`):                                    `no matching overload`,
		rule(`when: risk.tier`):                                           `gives int, expected true or false`,
		rule(`when: risk.tier >`):                                         `at character 12: Syntax error`,
		rule(`when: target.name.matches("(")`):                            `invalid matches argument`,
		rule(`when: risk.operation in ["pay", "sned"]`):                   `risk.operation is never "sned"; did you mean "send"?`,
		rule(`when: '"Secret" in target.states'`):                         `did you mean "secret"?`,
		rule(`when: !action.activates`):                                   `put the value in quotes`,
		rule("when: 'true'\n  - {name: a, when: 'true', decision: deny}"): `6:12: the name "a" is already used in rules`,
	} {
		if _, err := tryLoad(t, "version: 1\n"+text+"\n"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %s", text, err, want)
		}
	}
	for text, want := range map[string]string{
		"": "1:1: the file is empty", "# nothing\n": "the file is empty", "extends: strict": `"version" is missing`,
		"version: 2": `got 2 for "version", expected 1`, "version: 1 # caf\xe9": "not UTF-8", "hello": "expected \"key: value\"",
		strings.Repeat("#", maxPolicyBytes+1): "larger than the limit",
	} {
		if _, err := tryLoad(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %s", text, err, want)
		}
	}
	if _, err := Load("evalution"); err == nil || !strings.Contains(err.Error(), `the profile "evaluation"`) {
		t.Errorf("got %v", err)
	}
}

func TestAllMistakesAreReportedAtOnce(t *testing.T) {
	_, err := tryLoad(t, "version: 1\nhsots: {}\nextends: lax\n")
	if err == nil || strings.Count(err.Error(), "p.yaml:") != 2 {
		t.Errorf("got %v", err)
	}
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	clean := load(t, strings.TrimPrefix(everyKey, "version: 1\n"))
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everyKey)
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(everyKey, "\n", "\r\n"), "BOM": "\ufeff" + everyKey, "UTF-16": wide,
	} {
		if saved, err := tryLoad(t, text); err != nil || saved.Hash() != clean.Hash() {
			t.Errorf("%s: got another policy, or %v", name, err)
		}
	}
	check(t, load(t, "\n\nPage-Types:  \n  Password Reset: ALLOW\nHOSTS:\n  Allow: &ours [example.com]\n\nApplications: {deny: *ours}\n...\n"), "default", []row{
		{click, link("/forgot-password"), "allow"}, {click, link("https://example.org/"), "deny"}, {scroll, button("example.com", "a"), "deny"},
	})
}

func TestTheClassifierIsConfiguredAndHashed(t *testing.T) {
	folder := t.TempDir()
	path := write(t, filepath.Join(folder, "p.yaml"), `version: 1
classifier:
  thresholds: {items: 3}
  pages: pages.csv
  editors: sketchpad
  keys: [{app: mousepad, key: f9, label: Send}]`)
	hashes := map[string]bool{Default().Hash(): true}
	for pageType, want := range map[string]string{"admin": "deny page_types.admin", "blog": "allow"} {
		write(t, filepath.Join(folder, "pages.csv"), "\ufeffURL;Type\r\nhttps://example.com/x7;"+pageType+"\r\n")
		p, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		hashes[p.Hash()] = true
		removal := control("thunar", "menu item", "Delete Permanently")
		removal.Selected = 3
		check(t, p, "default", []row{
			{click, link("/x7"), want}, {key("F9"), control("mousepad", "text", "", action.Editable), "confirm"},
			{click, removal, "handoff"}, {click, control("sketchpad", "canvas", ""), "allow"},
		})
	}
	if len(hashes) != 3 {
		t.Errorf("three policies have the hashes %v", hashes)
	}
}

func TestAPolicyWithNoConditionBuildsNoCEL(t *testing.T) {
	built := environment
	t.Cleanup(func() { environment = built })
	environment = func() (*cel.Env, error) { return nil, errors.New("CEL was asked for") }
	for _, profile := range profileName("").Choices() {
		check(t, load(t, allowEverything+"extends: "+profile), "default", []row{{key("alt+Tab"), button("mousepad", "Bold"), "allow"}})
	}
}

func TestExamplePolicies(t *testing.T) {
	paths, _ := filepath.Glob("../examples/policies/*.yaml")
	tested := 0
	for _, path := range paths {
		if strings.HasSuffix(path, ".test.yaml") {
			continue
		}
		example, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		results, err := example.Test(strings.TrimSuffix(path, ".yaml") + ".test.yaml")
		if err != nil {
			t.Fatal(err)
		}
		for _, result := range results {
			if tested++; result.Failure != "" {
				t.Errorf("%s: %s: %s", path, result.Name, result.Failure)
			}
		}
	}
	if tested == 0 {
		t.Error("found no examples")
	}
}

func FuzzPolicyFile(f *testing.F) {
	f.Add(everyKey)
	f.Add("version: 1\nhosts: &a {deny: &b [*b, ? x]}\n<<: *a\n")
	f.Fuzz(func(t *testing.T, content string) {
		text, err := strictyaml.Clean([]byte(content))
		var file document
		if err != nil || strictyaml.Decode("fuzz", text, &file) != nil {
			return
		}
		file.Classifier = classifierSection{} // it would open the files that it names
		b := newBuilder()
		b.add(&file)
		if b.policy.Decide(ask(Default(), click, button("keepassxc", "Copy"))).Decision != action.Deny {
			t.Error("the blocklist was lifted")
		}
	})
}
