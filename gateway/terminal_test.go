package gateway

import (
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

// keysOf takes text, with chords between bars.
func keysOf(t *testing.T, script string) (keys []string) {
	t.Helper()
	for index, part := range strings.Split(script, "|") {
		if index%2 == 0 {
			keys = append(keys, strings.Split(part, "")...)
			continue
		}
		for chord := range strings.FieldsSeq(part) {
			key, err := action.ParseKeystroke(chord)
			if err != nil {
				t.Fatal(err)
			}
			keys = append(keys, terminalKey(key))
		}
	}
	return keys
}

func TestLineIsDeducedWhereTheHelperCannotReadIt(t *testing.T) {
	const unknown, prompt = "?", "me$ "
	for _, test := range []struct {
		script string
		editor bool
		shown  string
		want   string
	}{
		{"", true, "", unknown},
		{"lx|BackSpace|s", false, "", "ls"},
		{"echo |ctrl+u|rm a", false, "", "rm a"},
		{"m a|Home|r|End|b", true, "", "rm ab"},
		{"#rm a|ctrl+a Delete|", true, "", "rm a"},
		{"echo a|Left ctrl+u|", true, "", unknown},
		{"a|Left|b", false, "", unknown},
		{"ls|Return Up|", true, "", unknown},
		{"r|Tab ctrl+u|ls", true, "", "ls"},
		{"|ctrl+r|rm|ctrl+c|ls", true, "", "ls"},
		{"ls|ctrl+o|", true, "", unknown},
		{"ls|Return Up|", true, prompt + "rm a", "rm a"},
		{"ls", true, prompt + "rm a", "rm a"},
		{"ls|Tab|", true, "(search) rm a", unknown},
	} {
		p := &pipeline{terminals: map[string]*terminalInput{}}
		reading := func(shown string) finding {
			state := &action.Terminal{Mode: action.AtShell, Edits: test.editor}
			found := finding{Reading: action.Reading{Target: action.Target{ID: "1", Terminal: state}, LastLine: shown}}
			p.completeTerminals(&found.Reading)
			return found
		}
		for _, key := range keysOf(t, test.script) {
			p.noteTerminalInput(reading(prompt), key, nil)
		}
		got := unknown
		if line := reading(test.shown).Target.Terminal.Line; line != nil {
			got = *line
		}
		if got != test.want {
			t.Errorf("%q: got %q, expected %q", test.script, got, test.want)
		}
	}
}
