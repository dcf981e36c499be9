package classifier

import (
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// usage is where a command was read. The same words weigh differently on a
// button, on a link and in a question.
type usage uint8

const (
	onButton usage = iota
	onMenuItem
	onLink
	onText // web text that may be a scripted button
	inQuestion
)

// sensitiveObjects are things that cannot be altered without commitment.
const sensitiveObjects = tagMedical | tagSecret | tagRule | tagMoney | tagContract | tagAccess | tagAccount |
	tagPublic | tagSoftware | tagMachine

// inDocument are things whose loss an editor's undo or a second click repairs.
const inDocument = tagContent | tagDraft

var plainVerbs = map[verb]effect{
	verbView: navigates, verbEdit: edits, verbTrash: trashes, verbDecline: declines,
	verbOverwrite: overwrites, verbSend: sends, verbPublish: publishes, verbShare: shares, verbPay: pays,
	verbSubmit: submits, verbSign: signs, verbPrescribe: ordersCare, verbUpload: uploads, verbGrant: altersAccess,
	verbSignIn: givesCredentials, verbSignOut: halts, verbInstall: installs, verbRun: runs, verbHalt: halts,
	verbCommit: commits,
}

// meaning reads a verb and its object together.
func (j *judgement) meaning(c command, use usage) effect {
	if (use == onLink || use == onText) && onlyLeadsThere(c) {
		return navigates
	}
	if c.nounLike && c.verb.commits() && (j.app.is(editor) && use != inQuestion || use == onMenuItem && c.object&^(tagContent|tagInline) == 0 && !c.all.has(tagCue|tagArticle|tagPreposition)) {
		return navigates
	}
	subject := c.object
	if subject == 0 {
		subject = c.place
	}
	switch c.verb {
	case verbRemove, verbClear, verbDelete, verbDestroy:
		return j.removal(c, use)
	case verbProceed:
		return navigates
	case verbAffirm, verbStart, verbAccept:
		return j.completion(c, subject)
	case verbCreate, verbChange, verbToggle:
		return j.alteration(c, subject)
	case verbStop, verbCancel:
		return j.ending(c)
	case verbReset, verbRestore, verbReplace, verbFormat:
		return j.replacement(c)
	case verbMerge:
		if j.app.is(editor) || subject.has(inDocument|tagHolder) || c.bare && use == onMenuItem {
			return edits
		}
		return commitment(commits.operation, commits.exposure, "merges one thing into another")
	case verbMove:
		if c.place.has(tagBin) || c.object.has(tagBin) {
			return trashes
		}
		return worse(edits, altering(c.object&tagMoney))
	case verbRespond:
		return j.response(c, use)
	case verbPaste:
		if use == onLink || use == onText || use == inQuestion {
			return edits
		}
		return j.pasteControl()
	}
	return j.plainMeaning(c, use)
}

// onlyLeadsThere reports whether a link's words name the page that it opens.
// "Add user" and "Install" do, where "Delete" and "Approve" act at once.
func onlyLeadsThere(c command) bool {
	if c.all.has(tagCurrency) && c.verb == verbPay {
		return false
	}
	switch c.verb {
	case verbSignIn, verbSignOut, verbReset, verbRespond, verbCreate, verbChange:
		return !c.all.has(tagPublic)
	case verbInstall, verbRun, verbUpload, verbShare, verbStart, verbMerge, verbFormat, verbReplace:
		return !c.all.has(tagCue)
	}
	return (c.nounLike || c.all.has(tagOpens)) && !c.all.has(tagCue) || !c.leads
}

func (j *judgement) plainMeaning(c command, use usage) effect {
	found := plainVerbs[c.verb]
	switch {
	case c.verb == verbTrash && (c.all.has(tagPermanent) || j.skipsTrash()):
		return deletes
	case c.verb == verbSend && c.place.has(tagBin):
		return trashes
	case !found.commits():
		return found
	case c.object.has(tagMedical) && c.verb != verbShare:
		return ordersCare
	case c.object.has(tagSecret) && (c.verb == verbGrant || c.verb == verbSubmit || c.verb == verbCommit):
		return altersCredentials
	case (c.verb == verbOverwrite || c.verb == verbInstall) && c.object.has(tagInline),
		c.verb == verbSubmit && c.all.has(tagSearch),
		c.verb == verbSubmit && c.bare && j.inSearchForm(),
		(c.verb == verbRun || c.verb == verbGrant || c.verb == verbUpload && j.app.is(editor|player) || c.verb == verbCommit || c.verb == verbHalt) && c.object.has(tagContent),
		c.verb == verbCommit && j.app.is(editor) && use != inQuestion,
		(c.verb == verbGrant || c.verb == verbInstall) && j.app.is(editor) && use == onMenuItem && !c.all.has(sensitiveObjects),
		c.verb == verbSend && j.app.is(editor) && c.place.has(tagContent):
		return edits
	case (c.verb == verbSend || c.verb == verbSubmit || c.verb == verbCommit) && c.all.has(tagMoney|tagCurrency) && !c.object.has(tagMessage):
		return pays
	}
	return found
}

// altering is the effect of changing a sensitive thing, if the class is one.
func altering(class tags) effect {
	switch {
	case class.has(tagMedical):
		return ordersCare
	case class.has(tagSecret):
		return altersCredentials
	case class.has(tagRule):
		return setsRule
	case class.has(tagMoney):
		return altersBilling
	case class.has(tagContract):
		return signs
	case class.has(tagAccess):
		return altersAccess
	case class.has(tagAccount):
		return altersAccount
	case class.has(tagPublic):
		return publishes
	case class.has(tagSoftware):
		return installs
	case class.has(tagMachine):
		return halts
	}
	return effect{}
}

// sensitive narrows a class to what matters in this application: in an editor,
// an "order" is an arrangement and a "comment" is part of the document.
func (j *judgement) sensitive(class tags) tags {
	if j.app.is(editor) {
		return class & (tagSecret | tagSoftware | tagFile | tagDisk | tagBin | tagBackup | inDocument | tagInline | tagHolder)
	}
	return class
}

func (j *judgement) removal(c command, use usage) effect {
	object, place := j.sensitive(c.object), j.sensitive(c.place)
	switch {
	case object.has(tagDisk) && c.verb != verbRemove && place == 0:
		return erasesDisk
	case object.has(tagSecret) && c.verb != verbClear:
		return altersCredentials
	case c.all.has(tagPermanent), place.has(tagDisk | tagMachine | tagBin), object.has(tagBin):
		return deletes
	case j.app.is(database) && c.verb != verbClear && c.verb != verbRemove:
		return deletes
	case use == inQuestion && c.verb == verbDelete && !c.all.has(tagCart) && place.has(tagHolder) && !j.app.is(editor|player):
		return deletes // "Delete the template from the list?" may leave no other copy
	case place.has(tagHolder), object.has(tagDraft) && c.verb != verbDestroy:
		return edits
	case object.has(tagContent) && (c.verb == verbRemove || c.verb == verbClear || j.app.is(editor)),
		object.has(tagInline) && use != inQuestion:
		return edits
	case c.verb == verbDelete && j.app.is(mail) && use != inQuestion && !j.target.Is(action.InDialog) && j.target.Context == "" &&
		(c.bare || object.has(tagMessage)) && !j.skipsTrash():
		return trashes
	case object.has(tagMedical):
		return ordersCare
	case object.has(tagSoftware):
		return installs
	case c.verb == verbRemove && (object | place).has(tagAccess):
		return altersAccess
	case object.has(tagFile | tagRecord | tagBackup | tagMessage | tagPost | tagRequest | sensitiveObjects&^tagSecret):
		return deletes
	case j.app.is(editor) && (use != inQuestion || c.verb != verbDelete || !strings.ContainsAny(j.target.Context, "?？")), j.editsText(c):
		return edits
	case c.verb == verbDelete || c.verb == verbDestroy:
		return deletes
	case use == inQuestion && !object.has(tagHolder) && !c.all.has(tagUnsaved):
		return deletes // a program does not ask before what it can undo
	}
	return edits
}

// completion covers "Confirm order", "Start campaign" and "Accept terms".
func (j *judgement) completion(c command, subject tags) effect {
	subject = j.sensitive(subject)
	switch {
	case subject.has(tagMoney), c.all.has(tagCurrency):
		return pays
	case subject.has(tagPost):
		return publishes
	case subject.has(tagRequest):
		return submits
	}
	return worse(edits, altering(subject))
}

// alteration covers "Add user", "Save review" and "Disable two-factor".
func (j *judgement) alteration(c command, subject tags) effect {
	subject = j.sensitive(subject)
	switch {
	case c.place.has(tagHolder|tagDraft|tagFile) || c.all.has(tagDraft):
		return edits
	case c.all.has(tagPublic) && !j.app.is(editor):
		return publishes
	case c.verb == verbCreate && subject.has(tagDisk):
		return erasesDisk
	case c.verb != verbToggle && subject.has(tagPost):
		return publishes
	case c.verb != verbToggle && subject.has(tagRequest):
		return submits
	case c.verb == verbCreate && c.object == 0 && !c.place.has(tagAccess|tagSoftware):
		return edits // "Add to order"
	case c.verb == verbCreate && c.place.has(tagAccess):
		subject |= j.sensitive(tagAccess)
	}
	return worse(edits, altering(subject))
}

// ending covers "Cancel subscription", "Close account" and "Stop instance".
func (j *judgement) ending(c command) effect {
	object := j.sensitive(c.object)
	switch {
	case c.verb == verbCancel && object.has(tagSoftware|tagSecret):
		return declines // "Cancel update", "Cancel password change"
	case object.has(tagRequest):
		return commitment(submits.operation, submits.exposure, "cancels or closes a request")
	case object.has(tagSoftware):
		return halts
	}
	return worse(declines, altering(object))
}

func (j *judgement) replacement(c command) effect {
	object, place := j.sensitive(c.object), j.sensitive(c.place)
	switch {
	case c.verb == verbFormat && object.has(tagDisk), c.verb == verbFormat && c.bare && j.app.is(diskTool) && j.target.Role != "menu item":
		return erasesDisk
	case c.verb == verbFormat:
		return edits
	case object.has(tagSecret):
		return altersCredentials
	case c.verb == verbRestore && !(object | place).has(tagBackup|tagDisk|tagMachine):
		return edits
	case (object | place).has(tagBackup | tagDisk | tagMachine), object.has(tagFile | tagRecord | tagAccount):
		return overwrites
	}
	return worse(edits, altering(object))
}

// response covers "Reply" and "Forward", which open a draft unless they submit one.
func (j *judgement) response(c command, use usage) effect {
	switch {
	case c.all.has(tagRule):
		return setsRule
	case use == inQuestion, use == onButton && (j.confirmsForm() || c.object.has(tagRequest|tagSecret)):
		return sends
	}
	return opensForm
}
