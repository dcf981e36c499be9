package classifier

import (
	"iter"
	"slices"
	"unicode/utf8"
)

// command is a verb with what it acts on.
type command struct {
	verb verb
	// object is the class of the head noun, and place that of the noun after a preposition.
	object, place tags
	// all holds the tags of the whole clause.
	all tags
	// bare is set when nothing but filler goes with the verb.
	bare bool
	// nounLike is set when the verb could as well be a noun, and leads when it
	// stands where a command's verb stands.
	nounLike, leads bool
}

// split yields the runs of terms between those that the test picks, each with
// the token that ended it.
func split(terms []term, ends func(term) bool) iter.Seq2[[]term, string] {
	return func(yield func([]term, string) bool) {
		start := 0
		for at, each := range terms {
			if ends(each) {
				if at > start && !yield(terms[start:at], each.token) {
					return
				}
				start = at + 1
			}
		}
		if start < len(terms) {
			yield(terms[start:], "")
		}
	}
}

func endsClause(t term) bool   { return t.tags.has(tagBreak | tagConjunction) }
func endsSentence(t term) bool { return t.token == tokenStop || t.token == tokenQuestion }

// isPadding reports whether a term adds neither a verb nor an object.
func isPadding(t term) bool {
	return t.verb == noVerb && !t.tags.has(objectTags) && t.tags.has(tagFiller|tagPermanent|tagNumber|tagCurrency|tagBreak)
}

func onlyPadding(terms []term) bool {
	return !slices.ContainsFunc(terms, func(t term) bool { return !isPadding(t) })
}

// commands returns one command for each clause of a label that has a verb.
// "Delete rows and files" gives two.
func (p passage) commands() []command {
	var found []command
	for clause := range split(p.terms, endsClause) {
		if at := p.language.headVerb(clause); at >= 0 {
			found = append(found, p.language.commandAt(clause, at))
		} else if object := p.language.headNoun(clause); len(found) > 0 && object != 0 && !found[len(found)-1].bare {
			again := found[len(found)-1]
			again.object = object
			found = append(found, again)
		}
	}
	for at := range found {
		found[at].all |= tagsOf(p.terms) & (tagPermanent | tagCurrency)
	}
	return found
}

// headVerb finds the verb that a clause of a label commands, or returns -1.
func (l language) headVerb(clause []term) int {
	head := -1
	for step := range clause {
		at := step
		if l.verbLast {
			at = len(clause) - 1 - step
		}
		each := clause[at]
		switch {
		case each.tags.has(tagHowTo), each.tags.has(tagOutcome) && head < 0:
			return -1
		case head >= 0:
			// "Confirm deletion" is a deletion, but "Continue to payment" only leads there.
			if each.tags.has(tagPreposition) && clause[head].verb == verbProceed && tagsOf(clause).has(tagMoney) {
				return head
			}
			inner := each.anyVerb()
			if clause[head].verb == verbProceed && each.tags.has(tagNoun) {
				continue // "Next post"
			}
			if inner != noVerb && !inner.standsIn() && (inner.commits() || !tagsOf(clause).has(objectTags) || inner == verbCancel) {
				return at
			}
		case each.verb != noVerb && l.isCommand(clause, at):
			if !each.verb.standsIn() {
				return at
			}
			head = at
		case each.tags.has(tagPreposition) && !l.verbLast && step > 0 && !isIdeographicToken(each.token):
			return -1 // "Reasons to buy"
		}
	}
	return head
}

func isIdeographicToken(token string) bool {
	char, _ := utf8.DecodeRuneInString(token)
	return isIdeographic(char)
}

// isCommand tells a verb from the same word used as a noun or an adjective.
func (l language) isCommand(clause []term, at int) bool {
	word, before, after := clause[at], clause[:at], clause[at+1:]
	if at > 0 && before[at-1].tags.has(tagPast) || len(after) > 0 && after[0].tags.has(tagPast) && l.verbLast {
		return false
	}
	if l.verbLast {
		return onlyPadding(after) || after[0].tags.has(tagPreposition|tagNegation) && !isIdeographicToken(word.token) ||
			after[0].tags.has(tagNegation) || at == 0 && !isIdeographicToken(word.token) && (!word.tags.has(tagNoun) || tagsOf(after).has(objectTags))
	}
	if word.verb.commits() && len(after) == 1 && after[0].tags.has(tagAspect) && (!word.verb.removes() || isIdeographicToken(word.token) && !after[0].tags.has(objectTags)) {
		return false
	}
	if len(after) > 0 && isIdeographicToken(word.token) && after[len(after)-1].tags.has(tagOutcome) && after[len(after)-1].tags.has(tagAspect) {
		return false // 更新失败
	}
	if at > 0 && len(after) == 0 && before[at-1].tags.has(objectTags) && word.verb != verbDelete && !isIdeographicToken(word.token) {
		return false // "Password reset"
	}
	if !word.tags.has(tagNoun) {
		return true
	}
	if last := len(after) - 1; last >= 0 && after[last].tags.has(tagTopic|tagAspect) && !tagsOf(after).has(tagPreposition|tagArticle|tagCue) {
		return false
	}
	return !slices.ContainsFunc(before, func(t term) bool {
		return t.tags.has(tagArticle) || !isPadding(t) && !t.tags.has(tagNegation)
	})
}

// commandAt builds the command whose verb is at a position in a clause.
func (l language) commandAt(clause []term, at int) command {
	word, before, after := clause[at], clause[:at], clause[at+1:]
	near, far := after, before
	if l.verbLast {
		near, far = before, after
	}
	standIn := slices.ContainsFunc(far, func(t term) bool { return t.verb.standsIn() })
	found := command{
		verb:     word.anyVerb(),
		all:      tagsOf(clause),
		nounLike: word.tags.has(tagNoun) && !standIn,
		leads:    standIn || onlyPadding(far),
		bare:     onlyPadding(near) && (standIn || onlyPadding(far)),
	}
	if isNegated(before, after, l.verbLast) {
		found.verb = verbDecline
		return found
	}
	direct := near
	if cut := slices.IndexFunc(near, func(t term) bool { return t.tags.has(tagPreposition) }); cut >= 0 && !l.verbLast {
		direct, found.place = near[:cut], l.headNoun(near[cut:])
	}
	found.object = l.headNoun(direct)
	if found.object == 0 {
		found.object = l.headNoun(far)
	}
	if found.all.has(tagPreposition) && found.place == 0 {
		// Particles and postpositions leave the place on either side of the object.
		found.place = (tagsOf(before) | tagsOf(after)) & (tagHolder | tagBin | tagDraft | tagDisk)
	}
	return found
}

func isNegated(before, after []term, verbLast bool) bool {
	for _, each := range slices.Backward(before) {
		if each.tags.has(tagNegation) {
			return true
		}
		if !isPadding(each) {
			break
		}
	}
	return verbLast && len(after) > 0 && after[0].tags.has(tagNegation)
}

// headNoun returns the class of the noun that the others modify: "Password
// field" is a field. It is zero if no noun is listed.
func (l language) headNoun(terms []term) tags {
	var head tags
	for _, each := range terms {
		if class := each.tags & objectTags; class != 0 && (head == 0 || !l.nounFirst) {
			head = class
		}
	}
	return head
}
