package classifier

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxTextBytes bounds the work spent on one string. The longest real dialogs
// hold about 1,000 characters, of up to three bytes each.
const maxTextBytes = 4096

// term is a listed phrase, or one token that is in no list.
type term struct {
	sense
	token string // the first one
}

// passage is a text as terms.
type passage struct {
	terms    []term
	language language
	// foreign is set when the text has a word in a script that no list covers.
	foreign bool
	// clipped is set when the text went on beyond maxTextBytes.
	clipped bool
}

// tagsOf is the union of the terms' tags.
func tagsOf(terms []term) tags {
	var all tags
	for _, each := range terms {
		all |= each.tags
	}
	return all
}

// scan reads a text twice: once to find its language, and once to prefer that
// language's senses, since "no" refuses in Spanish and means "in" in Portuguese.
func (l *lexicon) scan(text string) passage {
	result := passage{clipped: len(text) > maxTextBytes}
	tokens := joinSpacedLetters(tokenize(text[:min(len(text), maxTextBytes)]))

	var votes [maxLanguages]int
	matches := make([]*phrase, 0, 2*len(tokens))
	firstMatch := make([]int, len(tokens)+1)
	for at := range tokens {
		matches = l.appendMatches(matches, tokens[at:])
		if len(matches) == firstMatch[at] {
			if word := l.lookalike(tokens[at]); word != "" {
				tokens[at] = word
				matches = l.appendMatches(matches, tokens[at:])
			}
		}
		firstMatch[at+1] = len(matches)
		vote(&votes, matches[firstMatch[at]:], tokens[at])
	}
	winner := slices.Index(votes[:], slices.Max(votes[:]))
	result.language = l.languages[winner]

	result.terms = make([]term, 0, len(tokens))
	for at := 0; at < len(tokens); {
		token := tokens[at]
		best, overlay := bestMatch(matches[firstMatch[at]:firstMatch[at+1]], winner)
		if best == nil {
			result.terms = append(result.terms, term{sense{tags: unlistedTags(token) | overlay}, token})
			result.foreign = result.foreign || l.isForeign(token)
			at++
			continue
		}
		meaning := sense{best.verb, best.mention, best.tags | overlay}
		if best.language != winner && best.tags.has(tagNoun) {
			meaning.verb = noVerb // a borrowed word is the noun: "Adresse e-mail"
		}
		result.terms = append(result.terms, term{meaning, token})
		at += len(best.words)
	}
	return result
}

// vote credits each language that knows a token, by the token's length. A verb
// breaks a tie, so that a lone "Sí" is Spanish "yes" and not French "if".
func vote(votes *[maxLanguages]int, matches []*phrase, token string) {
	const perLetter = 4
	for at, match := range matches {
		weight := func(p *phrase) int {
			return perLetter*(len(token)+2*(len(p.words)-1)) + min(int(p.verb), 1)
		}
		outweighed := false
		for otherAt, other := range matches {
			outweighed = outweighed || other.language == match.language &&
				(weight(other) > weight(match) || weight(other) == weight(match) && otherAt < at)
		}
		if !outweighed {
			votes[match.language] += weight(match)
		}
	}
}

func (l *lexicon) appendMatches(matches []*phrase, tokens []string) []*phrase {
	token := tokens[0]
	candidates := [3][]phrase{l.exact[token]}
	if len(token) >= affixBytes {
		candidates[1], candidates[2] = l.stems[token[:affixBytes]], l.endings[token[len(token)-affixBytes:]]
	}
	for _, phrases := range candidates {
		for at := range phrases {
			if phrases[at].matches(tokens) {
				matches = append(matches, &phrases[at])
			}
		}
	}
	return matches
}

func (p *phrase) matches(tokens []string) bool {
	if len(p.words) > len(tokens) {
		return false
	}
	for at, word := range p.words {
		token := tokens[at]
		switch last := len(word) - 1; {
		case word == token:
		case word[last] == '*' && strings.HasPrefix(token, word[:last]):
		case word[0] == '*' && strings.HasSuffix(token, word[1:]):
		default:
			return false
		}
	}
	return true
}

// bestMatch prefers more words, then the text's language, then more letters.
// Another language's stems and endings are left out: they match by accident.
// A phrase that only describes its text is returned as an overlay, so that
// "send a message" marks a chat box and still has its verb.
func bestMatch(matches []*phrase, language int) (best *phrase, overlay tags) {
	bestScore := 0
	for _, match := range matches {
		if len(match.words) > 1 && match.anyVerb() == noVerb && match.tags&^(tagChat|tagUnsaved|tagSearch) == 0 {
			overlay |= match.tags
			continue
		}
		first := match.words[0]
		partial := first[0] == '*' || first[len(first)-1] == '*'
		score := len(match.words)<<16 + len(first)
		if !partial {
			score += 1 << 8
		}
		if match.language == language {
			score += 1 << 9
		} else if partial {
			continue
		}
		if score > bestScore {
			best, bestScore = match, score
		}
	}
	return best, overlay
}

// lookalike returns the verb that an unlisted word passes for: "De1ete", or
// "Рау" in Cyrillic letters.
func (l *lexicon) lookalike(token string) string {
	if len(token) < 3 || isIdeographicToken(token) ||
		strings.ContainsFunc(token, func(char rune) bool { return isCyrillic(char) && latinTwin[char] == 0 }) {
		return ""
	}
	return l.lookalikes[skeleton(token)]
}

// isForeign leaves out single letters, which are symbols: "Ω", "π".
func (l *lexicon) isForeign(token string) bool {
	return utf8.RuneCountInString(token) > 1 &&
		strings.ContainsFunc(token, func(char rune) bool { return !l.knowsScriptOf(char) && unicode.IsLetter(char) })
}

func unlistedTags(token string) tags {
	first, size := utf8.DecodeRuneInString(token)
	switch {
	case isBreak(token):
		return tagBreak
	case token == tokenFileName:
		return tagFile
	case isDigit(first) && isDigit(rune(token[len(token)-1])):
		return tagNumber
	case unicode.Is(unicode.Sc, first):
		return tagCurrency
	case token == tokenQuoted:
		return 0
	case isHiragana(token), size == len(token) && !isIdeographic(first):
		return tagFiller // an inflection, an icon or a mnemonic letter
	}
	return tagUnknown
}

// joinSpacedLetters reads "D E L E T E" as one word.
func joinSpacedLetters(tokens []string) []string {
	const shortestWord = 3
	run := 0
	for run < len(tokens) && len(tokens[run]) == 1 && unicode.IsLetter(rune(tokens[run][0])) {
		run++
	}
	if run < shortestWord {
		return tokens
	}
	tokens[run-1] = strings.Join(tokens[:run], "")
	return tokens[run-1:]
}
