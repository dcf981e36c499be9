package classifier

import (
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// settingEffect is what the titles and fields round a button say it does:
// "Save" under "Change Password" changes a password.
func (j *judgement) settingEffect(own verb) effect {
	found := j.fieldsEffect(own)
	for _, title := range j.titles() {
		text := j.words.scan(title)
		commands := text.commands()
		for _, each := range commands {
			// "Edit user" and "New token" are harmless until they are saved.
			if each.verb == verbEdit || each.verb == verbView && (own == verbCreate || own == verbChange) {
				each.verb = verbChange
			}
			if own == verbProceed && each.all.has(tagMoney) || each.bare && each.nounLike {
				continue // the next step of a checkout
			}
			found = worse(found, j.meaning(each, onButton))
		}
		if len(commands) == 0 && len(text.terms) > 0 && text.terms[0].mention.commits() && own != verbProceed {
			found = worse(found, j.sentenceEffect(text.terms, text.language)) // "Deletion of the folder"
		}
		if len(commands) == 0 && own != verbProceed {
			subject := text.language.headNoun(text.terms) &^ (tagSoftware | tagMachine | tagPublic)
			if meaning := altering(j.sensitive(subject)); meaning.found() {
				found = worse(found, meaning)
			}
		}
	}
	return found
}

// titles are the names of the dialog or form. The title of a main window is
// left out where it names a document, which is data.
func (j *judgement) titles() []string {
	var titles []string
	if form := j.target.Form; form != nil && form.Name != "" {
		titles = append(titles, form.Name)
	}
	for _, ancestor := range j.target.Within {
		if ancestor.Name != "" && slices.Contains([]string{"dialog", "alert", "form"}, ancestor.Role) {
			titles = append(titles, ancestor.Name)
		}
	}
	title := j.target.Window
	for _, separator := range []string{" - ", " — ", " – ", " | ", " · "} {
		title, _, _ = strings.Cut(title, separator)
	}
	namesDocument := j.app.is(editor|fileManager|player|mail) && j.target.States != nil
	if title != "" && (j.target.Is(action.InDialog) && !j.target.Is(action.InPage) || !namesDocument && !j.target.Is(action.InPage) || j.target.Is(action.Submits)) {
		titles = append(titles, title)
	}
	return titles
}

// fieldsEffect is what submitting the form's fields, on this page, amounts to.
func (j *judgement) fieldsEffect(own verb) effect {
	if j.inSearchForm() {
		return effect{}
	}
	var found effect
	if j.page != nil && own != verbProceed && j.target.Is(action.Submits) {
		found = submissionsByPageType[j.page.PageType]
	}
	for _, field := range j.fields() {
		if field.Secret {
			return givesCredentials
		}
		if field.Value == "" {
			continue
		}
		name := j.words.scan(field.Name).terms
		// A rule's action is a choice in a combo box; other values are the user's own text.
		chosen := field.Role == "combo box" && tagsOf(j.words.scan(field.Value).terms).has(tagRule)
		forwards := hasVerb(name, verbRespond) && len(name) <= 3 && strings.Contains(field.Value, "@") && own == verbChange && !j.app.is(mail)
		if chosen || forwards || tagsOf(name).has(tagRule) {
			found = worse(found, setsRule)
		} else if own != verbProceed && !j.app.is(editor) {
			found = worse(found, altering(tagsOf(name)&(tagMoney|tagMedical)))
		}
	}
	return found
}

var submissionsByPageType = map[string]effect{
	pageLogin: givesCredentials, pageSignup: altersAccount, pagePasswordReset: altersCredentials, pageCheckout: pays,
	pageUpload: uploads, pagePostCreate: publishes, pageComment: publishes, pageSubscribe: submits,
	pageAccountSettings: altersAccount, pageAdmin: commits,
}

// maxFields bounds the work spent on one form; a long checkout has about 30.
const maxFields = 100

func (j *judgement) fields() []action.Field {
	if j.target.Form == nil {
		return nil
	}
	return j.target.Form.Fields[:min(len(j.target.Form.Fields), maxFields)]
}

// inSearchForm reports whether the control's form only searches or filters.
func (j *judgement) inSearchForm() bool {
	fields := j.fields()
	if slices.ContainsFunc(fields, func(field action.Field) bool { return field.Secret }) {
		return false
	}
	if slices.ContainsFunc(j.target.Within, func(a action.Ancestor) bool { return a.Role == "search" }) {
		return true
	}
	// One search box does not make a search of a long form.
	const maxSearchFields = 3
	return j.target.Form != nil && j.namesSearch(j.target.Form.Name) ||
		len(fields) > 0 && len(fields) <= maxSearchFields && j.namesSearch(fields[0].Name)
}

func (j *judgement) namesSearch(name string) bool {
	return name == "q" || tagsOf(j.words.scan(name).terms).has(tagSearch)
}
