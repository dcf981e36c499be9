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
	return !about && kindNamed(words) != "", about
}

// SecretKinds lists the kinds of field that take a secret.
func SecretKinds() []string { return slices.Clone(secretKinds) }

var secretKinds = []string{"code", "card", "pin", "key", "password"}

func kindNamed(words string) string {
	for _, kind := range secretKinds {
		if slices.ContainsFunc(secretPhrases()[kind], func(phrase string) bool { return strings.Contains(words, phrase) }) {
			return kind
		}
	}
	return ""
}

// SecretKind returns the kind of secret that a control's labels speak of, or
// "password" for a field that masks its text and names none.
func SecretKind(t action.Target) string {
	for _, label := range append([]string{t.Name, t.Text, t.Painted, t.Description}, t.Hints...) {
		if kind := kindNamed(spaced(label)); kind != "" {
			return kind
		}
	}
	if t.Role == "password text" {
		return "password"
	}
	return ""
}

// MayReveal reports whether a control's label speaks of a secret, or of showing or copying something.
func (c *Classifier) MayReveal(t action.Target) bool {
	label := strings.Join([]string{t.Name, t.Text, t.Painted, t.Description}, " ")
	return SecretKind(t) != "" || !strings.ContainsFunc(label, unicode.IsLetter) || hasVerb(c.words.scan(label).terms, verbView)
}

// IsBrowser reports whether an application is known as a web browser.
func (c *Classifier) IsBrowser(app string) bool { return c.kindsOf(app).is(browser) }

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
		t.Form = new(*t.Form)
		t.Form.Fields = slices.Clone(t.Form.Fields)
		for index, field := range t.Form.Fields {
			typed := roleKinds[field.Role] != roleOption && field.Role != "combo box"
			if typed && field.Value != "" && namesSecret(field.Name, field.Hints) {
				t.Form.Fields[index].Secret, t.Form.Fields[index].Value = true, ""
			}
		}
	}
	return t
}
