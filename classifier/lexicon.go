package classifier

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// builtInLanguages is in order of preference for a text that fits several.
var builtInLanguages = []string{"en", "de", "fr", "es", "pt", "ru", "zh", "ja"}

const (
	// maxLanguages bounds the votes kept for a text; users may add 24.
	maxLanguages = 32
	// affixBytes is the shortest stem or ending, and the length of its index key.
	// A shorter one would match unrelated words.
	affixBytes = 4
	// english is the index of the first language.
	english = 0
	// builtInWords is about how many first words the embedded lists have.
	builtInWords = 6000
)

type language struct {
	name string
	// verbLast: "Datei löschen". nounFirst: the first noun of "historial de pedidos" is its head.
	verbLast, nounFirst bool
}

// phrase is an entry of a word list. A word of it may start or end with "*".
type phrase struct {
	words    []string
	language int
	sense
}

// lexicon holds the word lists of all languages.
type lexicon struct {
	languages []language
	// Phrases by their first word, by the start of its stem, or by the end of its ending.
	exact, stems, endings map[string][]phrase
	// lookalikes gives one-word verbs by their skeleton.
	lookalikes map[string]string
	scripts    []*unicode.RangeTable
}

var builtInLexicon = sync.OnceValue(loadLexicon)

func loadLexicon() *lexicon {
	l := &lexicon{
		exact: make(map[string][]phrase, builtInWords), stems: map[string][]phrase{}, endings: map[string][]phrase{},
		lookalikes: map[string]string{}, scripts: []*unicode.RangeTable{unicode.Latin, unicode.Common},
	}
	for _, name := range builtInLanguages {
		mustLoad(l.read(embeddedFile("words/" + name + ".txt")))
	}
	return l
}

// extended returns the lexicon with users' lists added, and leaves l as it is.
func (l *lexicon) extended(files []File) (*lexicon, error) {
	if len(files) == 0 {
		return l, nil
	}
	extended := &lexicon{
		languages: slices.Clone(l.languages), scripts: slices.Clone(l.scripts), lookalikes: maps.Clone(l.lookalikes),
		exact: maps.Clone(l.exact), stems: maps.Clone(l.stems), endings: maps.Clone(l.endings),
	}
	for _, file := range files {
		if err := extended.read(file); err != nil {
			return nil, err
		}
	}
	return extended, nil
}

func (l *lexicon) read(file File) error {
	var header listHeader
	var conjugated []phrase
	err := readList(file, func(heading []string, line string) error {
		if heading == nil {
			return l.applySetting(line, &header)
		}
		meaning, err := senseOf(heading)
		if err != nil {
			return err
		}
		for entry := range strings.FieldsFuncSeq(line, func(char rune) bool { return char == ',' || char == ';' || char == '，' || char == '、' }) {
			if entry = strings.TrimSpace(entry); entry == "" {
				continue
			}
			words, err := phraseWords(entry)
			if err != nil {
				return err
			}
			listed := phrase{words: words, language: header.language, sense: meaning}
			l.add(listed)
			conjugated = header.appendImperatives(conjugated, listed)
		}
		return nil
	})
	// A made-up form gives way to a listed word: "compra" is a purchase.
	for _, form := range conjugated {
		if !slices.ContainsFunc(l.exact[form.words[0]], func(other phrase) bool {
			return len(other.words) == 1 && (other.language == form.language || other.language == english)
		}) {
			l.add(form)
		}
	}
	return err
}

// listHeader holds the settings at the top of a word list.
type listHeader struct {
	language int
	// imperatives are pairs of endings: "ar>e" makes "pague" of "pagar".
	imperatives []string
}

// appendImperatives conjugates a verb that may commit. The forms are marked as
// nouns, since many of them are that too.
func (h listHeader) appendImperatives(forms []phrase, infinitive phrase) []phrase {
	if infinitive.verb < verbAffirm || len(infinitive.words) > 1 {
		return forms
	}
	for _, rule := range h.imperatives {
		ending, replacement, _ := strings.Cut(rule, ">")
		if stem, found := strings.CutSuffix(infinitive.words[0], ending); found && len(stem+replacement) >= affixBytes {
			form := infinitive
			form.words, form.tags = []string{stem + replacement}, tagNoun
			forms = append(forms, form)
		}
	}
	return forms
}

func (l *lexicon) applySetting(line string, header *listHeader) error {
	languageIndex := &header.language
	key, value, _ := strings.Cut(strings.ToLower(line), ":")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	positional := value == "first" || value == "last"
	switch {
	case key == "version" && value == "1":
	case key == "language" && value != "":
		*languageIndex = slices.IndexFunc(l.languages, func(known language) bool { return known.name == value })
		if *languageIndex < 0 {
			if len(l.languages) == maxLanguages {
				return fmt.Errorf("got more than %d languages", maxLanguages)
			}
			*languageIndex = len(l.languages)
			l.languages = append(l.languages, language{name: value})
		}
	case key == "imperative" && strings.Count(value, ">") == len(strings.Fields(value)):
		header.imperatives = strings.Fields(value)
	case key == "verb" && positional:
		l.languages[*languageIndex].verbLast = value == "last"
	case key == "noun" && positional:
		l.languages[*languageIndex].nounFirst = value == "first"
	default:
		return fmt.Errorf(`got %q, expected a heading such as [send], "version: 1", "language: CODE", `+
			`"verb: first|last", "noun: first|last" or "imperative: ENDING>ENDING"`, line)
	}
	return nil
}

func senseOf(heading []string) (sense, error) {
	var meaning sense
	for _, name := range heading {
		switch {
		case verbsByName[name] != noVerb && meaning.verb != noVerb:
			return sense{}, errors.New("got two verb classes in one heading, expected one")
		case verbsByName[name] != noVerb:
			meaning.verb = verbsByName[name]
		case tagsByName[name] != 0:
			meaning.tags |= tagsByName[name]
		case name != "mention":
			return sense{}, fmt.Errorf("got class %q, expected a verb class %v or a word class %v",
				name, slices.Sorted(maps.Keys(verbsByName)), slices.Sorted(maps.Keys(tagsByName)))
		}
	}
	if slices.Contains(heading, "mention") {
		meaning.verb, meaning.mention = noVerb, meaning.verb
	}
	return meaning, nil
}

func phraseWords(entry string) ([]string, error) {
	var words []string
	for field := range strings.FieldsSeq(entry) {
		tokens := tokenize(strings.Trim(field, "*"))
		if len(tokens) == 0 || slices.ContainsFunc(tokens, isBreak) {
			return nil, fmt.Errorf("got %q, expected words without punctuation", entry)
		}
		switch last := len(tokens) - 1; {
		case !strings.Contains(field, "*"):
		case field[0] == '*' && !strings.HasSuffix(field, "*") && len(tokens[0]) >= affixBytes:
			tokens[0] = "*" + tokens[0]
		case field[0] != '*' && strings.HasSuffix(field, "*") && len(tokens[last]) >= affixBytes:
			tokens[last] += "*"
		default:
			return nil, fmt.Errorf(`got %q, expected one "*" before or after at least %d letters`, field, affixBytes)
		}
		words = append(words, tokens...)
	}
	return words, nil
}

func isBreak(token string) bool {
	return token == tokenPause || token == tokenStop || token == tokenQuestion
}

// add merges a phrase with its earlier entry in the same language: tags add
// up and the later verb wins. It never writes to a slice that it found, since
// an extended lexicon shares those with the built-in one.
func (l *lexicon) add(entry phrase) {
	index, key := l.exact, entry.words[0]
	switch {
	case key[0] == '*':
		index, key = l.endings, key[len(key)-affixBytes:]
	case key[len(key)-1] == '*':
		index, key = l.stems, key[:affixBytes]
	case len(entry.words) == 1 && entry.verb != noVerb && len(key) == utf8.RuneCountInString(key) && len(key) > 2:
		if shape := skeleton(key); l.lookalikes[shape] == "" {
			l.lookalikes[shape] = key
		}
	}
	l.learnScript(strings.TrimPrefix(entry.words[0], "*"))

	phrases := index[key]
	at := slices.IndexFunc(phrases, func(other phrase) bool {
		return other.language == entry.language && slices.Equal(other.words, entry.words)
	})
	if at < 0 {
		index[key] = append(slices.Clip(phrases), entry)
		return
	}
	earlier := phrases[at]
	entry.tags |= earlier.tags
	if entry.verb == noVerb {
		entry.verb = earlier.verb
	}
	if entry.mention == noVerb {
		entry.mention = earlier.mention
	}
	index[key] = slices.Clone(phrases)
	index[key][at] = entry
}

func (l *lexicon) learnScript(word string) {
	char, _ := utf8.DecodeRuneInString(word)
	if l.knowsScriptOf(char) {
		return
	}
	for _, script := range unicode.Scripts {
		if unicode.Is(script, char) {
			l.scripts = append(l.scripts, script)
		}
	}
}

func (l *lexicon) knowsScriptOf(char rune) bool {
	return char < utf8.RuneSelf || isCyrillic(char) || isIdeographic(char) || unicode.In(char, l.scripts...)
}
