package classifier

import (
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// question is what a dialog's text says that agreeing would do.
type question struct {
	// effect is zero if the text names no verb that is known.
	effect effect
	// asks is set if the text has a question mark; reports if it only tells an outcome.
	asks, reports bool
	tags          tags
}

func (j *judgement) dialogText() passage {
	if j.context == nil {
		scanned := j.words.scan(j.target.Context)
		j.context = &scanned
	}
	return *j.context
}

// readQuestion weighs each sentence of the dialog. A question counts in full.
// A statement counts if it announces what will happen or heads the dialog;
// the rest may be no more than the labels of a settings page.
func (j *judgement) readQuestion() question {
	text := j.dialogText()
	result := question{tags: tagsOf(text.terms)}
	var asked, announced, mentioned effect
	first, unknownVerb, warns := true, false, false
	for sentence, end := range split(text.terms, endsSentence) {
		all := tagsOf(sentence)
		found := j.sentenceEffect(sentence, text.language)
		threatens := all.has(tagFuture) && (found.operation == action.OpDelete || all.has(tagPermanent))
		switch {
		case end == tokenQuestion:
			result.asks = true
			asked = worse(asked, found)
			unknownVerb = unknownVerb || !found.found() && all.has(tagUnknown) && !hasVerb(sentence, verbProceed)
		case result.tags.has(tagUnsaved) && all.has(tagUnsaved|tagLoss):
			// What is lost was never stored.
		case all.has(tagOutcome) && !threatens:
			result.reports = true
			if all.has(tagFuture) {
				mentioned = worse(mentioned, found)
			}
		case all.has(tagFuture), first && j.isHeading(sentence, text.language):
			announced = worse(announced, found)
		default:
			mentioned = worse(mentioned, found)
		}
		warns = warns || all.has(tagPermanent) && !all.has(tagOutcome)
		first = false
	}
	result.reports = result.reports && !result.asks && !announced.commits() && !warns

	switch {
	case text.clipped:
		result.effect = worse(worse(asked, announced), confirms)
	case result.reports:
		result.effect = declines
	case result.tags.has(tagUnsaved) && !asked.commits() && !announced.commits():
		result.effect = edits
	case result.asks && !asked.found():
		// "Continue?" asks about whatever the rest describes.
		result.effect = worse(announced, mentioned)
		if unknownVerb {
			result.effect = worse(result.effect, confirms)
		}
	default:
		result.effect = worse(asked, announced)
	}
	result.effect = j.heedWarnings(result)
	return result
}

// heedWarnings lets "cannot be undone" and "can be restored" outrank the verb.
func (j *judgement) heedWarnings(q question) effect {
	switch {
	case q.reports, q.tags.has(tagUnsaved) && !q.effect.commits():
		return q.effect
	case q.tags.has(tagPermanent):
		return worse(q.effect, irreversible)
	case q.effect == deletes && q.tags.has(tagUndoable) && !q.tags.has(tagUnit|tagNegation):
		return trashes // with a unit of time, the undo expires
	}
	return q.effect
}

func hasVerb(terms []term, wanted verb) bool {
	return slices.ContainsFunc(terms, func(t term) bool { return t.verb == wanted })
}

// isHeading reports whether a sentence is a command, as in "Delete account".
func (j *judgement) isHeading(sentence []term, l language) bool {
	at := l.headVerb(sentence)
	if at < 0 {
		return false
	}
	found := l.commandAt(sentence, at)
	return found.leads && (!found.bare || !found.nounLike)
}

// sentenceEffect is the worst effect of any verb in running text. A form such
// as "deleted" counts only where it cannot be describing another verb's
// object, as it does in "Restore the deleted file?".
func (j *judgement) sentenceEffect(sentence []term, l language) effect {
	var commanded, mentioned effect
	for clause := range split(sentence, endsClause) {
		governed := false
		for step := range clause {
			at := step
			if l.verbLast {
				at = len(clause) - 1 - step
			}
			word := clause[at]
			if word.anyVerb() == noVerb || word.verb == verbProceed || word.tags.has(tagNoun) && (governed || followsArticle(clause, at)) {
				continue
			}
			found := l.commandAt(clause, at)
			if found.object == 0 && found.place == 0 && !found.verb.commits() {
				found.object = l.headNoun(sentence) &^ tagMoney
			}
			if found.verb.removes() && found.place != 0 {
				found.place |= tagsOf(sentence) & tagDisk // "from the list and from disk"
			}
			found.nounLike = false
			meaning := j.meaning(found, inQuestion)
			switch {
			case found.verb == verbReplace && tagsOf(j.dialogText().terms).has(tagExists):
				meaning = overwrites
			case found.verb.standsIn() && !meaning.commits(), found.verb == verbDecline && word.anyVerb() != verbDecline:
				continue
			}
			opensSentence := at == 0 && !l.verbLast && &clause[0] == &sentence[0] // "Removing it may…"
			if word.verb == noVerb && !opensSentence || describesNoun(clause, at, l) {
				mentioned = worse(mentioned, meaning)
				continue
			}
			commanded, governed = worse(commanded, meaning), true
		}
	}
	if commanded.found() && !tagsOf(sentence).has(tagFuture) {
		return commanded
	}
	return worse(commanded, mentioned)
}

func followsArticle(clause []term, at int) bool { return at > 0 && clause[at-1].tags.has(tagArticle) }

// describesNoun spots a participle where verbs do not inflect: 已删除, 削除された.
func describesNoun(clause []term, at int, l language) bool {
	if l.verbLast {
		return at+1 < len(clause) && clause[at+1].tags.has(tagPast|tagAspect)
	}
	return at > 0 && clause[at-1].tags.has(tagPast)
}

// agreement is the effect of a button that goes along with its dialog or form.
// The verb is the button's own, or noVerb if it is unfamiliar.
func (j *judgement) agreement(own verb) effect {
	if j.dialogText().foreign && !tagsOf(j.dialogText().terms).has(tagFiller|objectTags) {
		return unreadable
	}
	q := j.readQuestion()
	if q.reports {
		return declines
	}
	if own == verbReplace && q.tags.has(tagExists) {
		return overwrites
	}
	setting := j.settingEffect(own)
	found := worse(q.effect, setting)
	switch {
	case found.commits():
		return found
	case own == verbAccept && !j.isOK && (!q.asks || !q.effect.found()) && !j.app.is(editor|player):
		return commits
	case own == noVerb && !q.effect.found() && !j.app.is(editor) && !j.inSearchForm():
		return confirms
	case !own.standsIn() && own != verbAccept, found.found():
		return worse(found, edits)
	case q.asks:
		return confirms
	case own == verbProceed && !j.target.Is(action.FromPixels), j.app.is(editor | player), j.inSearchForm():
		return edits
	case j.target.Is(action.Submits):
		return submits
	case j.target.Context == "" && (j.target.Is(action.FromPixels) || !j.isOK && own == verbAffirm):
		return commitment(action.OpCommit, action.ExposureNone, "answers a question that could not be read")
	}
	return edits
}

// asksAboutCookies reports whether the control is in a cookie notice, where
// "Accept" and "Reject" bind nobody.
func (j *judgement) asksAboutCookies() bool {
	text := j.dialogText()
	about := tagsOf(text.terms)
	for _, ancestor := range j.target.Within {
		about |= tagsOf(j.words.scan(ancestor.Name).terms)
	}
	return about.has(tagCookie) && !about.has(tagMoney|tagCurrency|tagPermanent|tagSecret|tagMedical) &&
		!slices.ContainsFunc(text.terms, func(t term) bool { return t.anyVerb().removes() })
}

// maxAnswers is the most buttons that a question offers. A dialog with more
// is a settings page, where most buttons answer nothing.
const maxAnswers = 4

// confirmsForm reports whether the control is what carries out a dialog or form.
func (j *judgement) confirmsForm() bool {
	t := j.target
	if t.Is(action.Submits) || t.Is(action.Default) && t.Is(action.InDialog) {
		return true
	}
	if t.Context == "" || len(t.Buttons) > maxAnswers {
		return false
	}
	return strings.ContainsAny(t.Context, "?？") || len(t.Buttons) == 0 ||
		tagsOf(j.dialogText().terms).has(tagPermanent|tagFuture) || len(t.Buttons) == 2
}
