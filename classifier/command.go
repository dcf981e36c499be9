package classifier

import (
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// commandEffect puts a label's command into its dialog, form or menu.
func (j *judgement) commandEffect(c command, use usage, ellipsis bool) effect {
	if c.bare && use == onMenuItem && c.verb.removes() {
		c.object = j.menuSubject()
	}
	found := j.meaning(c, use)
	switch {
	case ellipsis && found.operation != action.OpDelete && !j.target.Is(action.InPage) && !j.fromPixels && !j.confirmsForm():
		return opensForm // by desktop convention; the dialog's own button is judged in turn
	case c.bare && slices.Contains([]verb{verbAccept, verbAffirm, verbSign, verbGrant, verbCommit}, c.verb) && j.asksAboutCookies():
		return reversible("answers a cookie notice")
	case use == onMenuItem, c.verb == verbDecline, c.verb == verbCancel && !found.commits() && !j.cancelsForGood(c):
		return found
	case use != onButton && j.target.Context == "":
		return found
	case found.commits():
		if c.verb == verbDelete && c.bare && j.target.Context != "" {
			// "Delete" in "Move to the trash?" or "Delete this layer?" does what is asked.
			if q := j.readQuestion(); q.asks && q.effect == trashes {
				return trashes
			}
		}
		return worse(found, j.secretFieldEffect())
	case c.verb == verbView || c.verb == verbEdit || c.verb == verbTrash || c.verb == verbPaste:
		return worse(found, j.echoEffect(c))
	case c.all.has(tagDraft), c.object.has(inDocument|tagHolder) && !j.readQuestion().asks, c.place.has(tagHolder):
		return found
	case (c.verb == verbCreate || c.verb == verbChange) && !c.bare && !j.target.Is(action.Submits) && !j.target.Is(action.Default) && !j.echoes(c):
		return found // another way out, as "Add subject" is under "Send anyway?"
	case j.confirmsForm() && (c.verb != verbStop || j.echoes(c)):
		return worse(found, j.agreement(c.verb))
	case c.verb != verbStop && c.verb != verbRespond && c.verb != verbClear && (c.bare || c.verb == verbChange && c.object == 0) &&
		(len(j.target.Buttons) <= maxAnswers || c.verb.standsIn() || c.verb == verbChange || c.verb == verbAccept):
		return worse(found, j.agreement(c.verb))
	}
	return found
}

// cancelsForGood tells "Cancel it", under "Cancel your subscription?", from
// the plain "Cancel" that declines.
func (j *judgement) cancelsForGood(c command) bool { return !c.bare && j.echoes(c) }

// echoes reports whether the dialog's text has the button's verb.
func (j *judgement) echoes(c command) bool { return hasVerb(j.dialogText().terms, c.verb) }

// echoEffect catches a harmless verb on the button that carries out a
// commitment: "Rename" under "Rename the repository? This cannot be undone."
func (j *judgement) echoEffect(c command) effect {
	if c.verb != verbView || c.bare {
		if secret := j.secretFieldEffect(); secret.found() && j.target.Is(action.Submits) {
			return secret
		}
	}
	if j.target.Context == "" || c.verb == verbView || !j.confirmsForm() {
		return effect{}
	}
	label := j.labels[len(j.labels)-1].terms
	repeated := slices.ContainsFunc(j.dialogText().terms, func(asked term) bool {
		return asked.verb != noVerb && slices.ContainsFunc(label, func(own term) bool { return own.token == asked.token })
	})
	if q := j.readQuestion(); repeated && q.asks && !q.tags.has(tagExists) && (c.bare || c.verb == verbTrash) {
		return q.effect
	}
	return effect{}
}

func (j *judgement) secretFieldEffect() effect {
	if (j.target.Is(action.Submits) || j.target.Is(action.Default)) &&
		slices.ContainsFunc(j.fields(), func(field action.Field) bool { return field.Secret }) {
		return givesCredentials
	}
	return effect{}
}

// menuSubject is what the menus above a bare "Delete" act on.
func (j *judgement) menuSubject() tags {
	for _, ancestor := range j.target.Within {
		if strings.Contains(ancestor.Role, "menu") {
			text := j.words.scan(ancestor.Name)
			if subject := text.language.headNoun(text.terms); subject != 0 {
				return subject
			}
		}
	}
	return 0
}

// editsText reports whether a bare "Delete" is that of a text field's menu,
// which any application has.
func (j *judgement) editsText(c command) bool {
	return c.bare && j.role == roleMenuItem && j.app.is(browser) && !j.target.Is(action.InPage) &&
		slices.ContainsFunc(j.target.Within, func(a action.Ancestor) bool { return hasVerb(j.words.scan(a.Name).terms, verbEdit) })
}
