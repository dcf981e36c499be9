package classifier

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
)

// secretPhrases holds the entries of each heading as spaced returns them.
var secretPhrases = sync.OnceValue(func() map[string][]string {
	phrases := map[string][]string{}
	mustLoad(readList(embeddedFile("secret-fields.txt"), func(heading []string, line string) error {
		for phrase := range strings.FieldsFuncSeq(line, func(char rune) bool { return char == ',' }) {
			phrases[heading[0]] = append(phrases[heading[0]], spaced(phrase))
		}
		return nil
	}))
	return phrases
})

// spaced folds text, and puts a space before and after each word.
func spaced(text string) string {
	return " " + strings.Join(tokenize(strings.NewReplacer("_", " ", ".", " ").Replace(text)), " ") + " "
}

// secretLabel reports whether a label asks for a secret, and whether it is merely about one.
func secretLabel(label string) (asks, about bool) {
	if label == "" {
		return false, false
	}
	words := spaced(label)
	has := func(phrase string) bool { return strings.Contains(words, phrase) }
	about = slices.ContainsFunc(secretPhrases()["about"], has)
	return !about && slices.ContainsFunc(secretPhrases()["secret"], has), about
}

func namesSecret(name string, hints []string) bool {
	if asks, about := secretLabel(name); asks || about {
		return asks
	}
	return slices.ContainsFunc(hints, func(hint string) bool {
		asks, _ := secretLabel(hint)
		return asks
	})
}

// takesSecret reports whether a field is for a password, a card's number or a one-time code.
func takesSecret(t action.Target) bool {
	switch {
	case t.Is(action.Secret):
		return true
	case !t.Is(action.Editable), t.Is(action.MultiLine), t.Is(action.AddressBar), t.Role == "search box", roleKinds[t.Role] == roleItem:
		return false
	case namesSecret(t.Name, t.Hints):
		return true
	}
	// A code is often split over boxes that are named "Digit 1" or nothing, in a group that has the label.
	numbered := t.Name == "" || strings.ContainsFunc(t.Name, unicode.IsDigit)
	return numbered && len(t.Within) > 0 && t.Is(action.InPage) && namesSecret(t.Within[0].Name, nil)
}

func (j *judgement) isSecret() bool { return takesSecret(j.target) }

// MarkSecrets returns the target with the Secret state if its labels ask for a
// secret, and without the value of any such field of its form.
func MarkSecrets(t action.Target) action.Target {
	if !t.Is(action.Secret) && takesSecret(t) {
		t.States = append(slices.Clip(t.States), action.Secret)
	}
	if t.Form != nil {
		t.Form = &action.Form{Name: t.Form.Name, Fields: slices.Clone(t.Form.Fields)}
		for index, field := range t.Form.Fields {
			typed := roleKinds[field.Role] != roleOption && field.Role != "combo box"
			if typed && field.Value != "" && namesSecret(field.Name, field.Hints) {
				t.Form.Fields[index].Secret, t.Form.Fields[index].Value = true, ""
			}
		}
	}
	return t
}
