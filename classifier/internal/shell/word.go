package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// hole stands in a word for text that is not known until the line runs. No argument can hold it.
const hole = "\x00"

// word is an argument as far as it can be known.
type word struct {
	text string
	// vague is set if the text is a pattern or an example of the real one: "*.txt", some number.
	vague bool
}

var (
	unknownWord = word{text: hole}
	anything    = []word{unknownWord}
	number      = word{"0", true}
)

func (w word) unknown() bool { return strings.Contains(w.text, hole) }
func (w word) exact() bool   { return !w.vague && !w.unknown() }

// with returns other text that is as well known as the word.
func (w word) with(text string) word { return word{text, w.vague} }

func join(words []word, separator string) word {
	var joined word
	texts := make([]string, len(words))
	for at, each := range words {
		texts[at], joined.vague = each.text, joined.vague || each.vague
	}
	return joined.with(strings.Join(texts, separator))
}

// words expands arguments as the shell would.
func (j *judge) words(written []*syntax.Word) []word {
	var all []word
	for _, each := range written {
		braced := *each // loops come by again
		syntax.SplitBraces(&braced)
		for _, parts := range j.braces(braced.Parts) {
			all = append(all, j.fields(parts)...)
		}
	}
	return all
}

// braces returns the alternatives that "a{b,c}" stands for.
func (j *judge) braces(parts []syntax.WordPart) [][]syntax.WordPart {
	at := slices.IndexFunc(parts, func(part syntax.WordPart) bool { _, braced := part.(*syntax.BraceExp); return braced })
	if !j.spend(1 + len(parts)/8) {
		return nil
	} else if at < 0 {
		return [][]syntax.WordPart{parts}
	}
	var all [][]syntax.WordPart
	for _, choice := range choices(parts[at].(*syntax.BraceExp)) {
		all = append(all, j.braces(slices.Concat(parts[:at], choice.Parts, parts[at+1:]))...)
	}
	return all
}

// choices lets the two ends of a run of numbers stand for all of it.
func choices(brace *syntax.BraceExp) []*syntax.Word {
	if !brace.Sequence {
		return brace.Elems
	}
	first, last := brace.Elems[0].Lit(), brace.Elems[1].Lit()
	if _, err := strconv.Atoi(first); err == nil || first == "" || last == "" {
		return brace.Elems[:2]
	}
	var letters []*syntax.Word
	for letter := rune(min(first[0], last[0])); letter <= rune(max(first[0], last[0])); letter++ {
		letters = append(letters, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: string(letter)}}})
	}
	return letters
}

// fields expands one word. What an unquoted expansion gives is split at spaces.
func (j *judge) fields(parts []syntax.WordPart) []word {
	var done, open []word
	end := func() {
		if open != nil {
			done, open = append(done, withHome(join(open, ""))), nil
		}
	}
	for _, part := range parts {
		value := j.part(part, false)
		switch part.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst:
		default:
			open = append(open, value)
			continue
		}
		// Unknown text may well be several arguments.
		text := strings.NewReplacer(hole, hole+" "+hole, "\t", " ", "\n", " ").Replace(value.text)
		for at, piece := range strings.Split(text, " ") {
			if at > 0 {
				end()
			}
			if piece != "" {
				open = append(open, word{piece, value.vague || strings.ContainsAny(piece, "*?[")})
			}
		}
	}
	end()
	j.spend(len(done))
	return done
}

// joined expands a word where the shell does not split it.
func (j *judge) joined(written *syntax.Word) word {
	if written == nil {
		return word{}
	}
	return withHome(j.concatenated(written.Parts, false))
}

func (j *judge) concatenated(parts []syntax.WordPart, quoted bool) word {
	values := make([]word, len(parts))
	for at, part := range parts {
		values[at] = j.part(part, quoted)
	}
	return join(values, "")
}

// withHome expands a tilde even if it was quoted, since many programs do.
func withHome(value word) word {
	rest, found := strings.CutPrefix(value.text, "~")
	switch user, _, _ := strings.Cut(rest, "/"); {
	case !found:
		return value
	case user == "":
		return value.with(someHome + rest)
	case strings.ContainsAny(user[:1], "+-0123456789"):
		return value.with(hole + rest[len(user):]) // an earlier folder
	}
	return value.with("/home/" + rest)
}

func (j *judge) part(part syntax.WordPart, quoted bool) word {
	value := j.partValue(part, quoted)
	// Text that doubles at each assignment must not outgrow the limits.
	if !j.spend(len(value.text) / 64) {
		return unknownWord
	}
	return value
}

func (j *judge) partValue(part syntax.WordPart, quoted bool) word {
	switch part := part.(type) {
	case *syntax.Lit:
		return unescaped(part.Value, quoted)
	case *syntax.SglQuoted:
		if !part.Dollar {
			return word{text: part.Value}
		}
		text, err := expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{part}})
		if err != nil || strings.Contains(part.Value, `\c`) {
			return unknownWord
		}
		return word{text: text}
	case *syntax.DblQuoted:
		return j.concatenated(part.Parts, true)
	case *syntax.ParamExp:
		return j.parameter(part)
	case *syntax.CmdSubst:
		printed := j.branch(part.Stmts...)
		if quoted && len(printed) > 1 {
			return unknownWord // it may be any one of them
		}
		return word{join(printed, " ").text, true}
	case *syntax.ProcSubst:
		input := j.input
		if part.Op == syntax.CmdOut {
			j.input = anything
		}
		j.branch(part.Stmts...)
		j.input = input
		return word{"/dev/fd/63", true}
	case *syntax.ArithmExp:
		j.embedded(part.X)
		return number
	case *syntax.ExtGlob:
		// The parser leaves the inside unread, and zsh runs code from there.
		if strings.ContainsAny(part.Pattern.Value, "$`:'\"<>{+") {
			j.note(dynamicCommand)
		}
		return unknownWord
	}
	j.note(unparsed)
	return unknownWord
}

func unescaped(written string, quoted bool) word {
	var text strings.Builder
	pattern := false
	for at := 0; at < len(written); at++ {
		char := written[at]
		if char == '\\' && at+1 < len(written) && (!quoted || strings.IndexByte("$`\"\\", written[at+1]) >= 0) {
			at++
			char = written[at]
		} else if !quoted && (char == '*' || char == '?' || char == '[' && written != "[") {
			pattern = true
		}
		text.WriteByte(char)
	}
	return word{text.String(), pattern}
}
