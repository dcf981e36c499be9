package helper

import (
	"fmt"
	"slices"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
)

const (
	// maxSurveyNodes covers a crowded window; LibreOffice Writer shows about 400.
	maxSurveyNodes = 3000
	// maxSurveyRows tells a list of files from a spreadsheet, whose cells cannot be enumerated.
	maxSurveyRows = 2000
	// maxSurveyBytes keeps the answer within the protocol's line, even if JSON escapes all of it.
	maxSurveyBytes = 128 << 10
	maxSurveyText  = 4096
)

// The numbers of AtspiRole that surveys search for.
const (
	dialogRoleNumber   = 16
	maskedRoleNumber   = 40
	documentRoleNumber = 95
)

// survey reads the screen as a whole. Unlike other readings, it leaves no trace in what the helper remembers.
func (in *inspection) survey() *action.Survey {
	survey := &action.Survey{}
	windows := slices.DeleteFunc(in.helper.display.Windows(), func(window x11.Window) bool { return !window.Managed })
	for _, window := range windows {
		survey.Windows = append(survey.Windows, fmt.Sprintf("%#x", window.ID))
	}
	if in.query.Survey == action.Words {
		room := maxSurveyBytes
		for _, window := range head(windows, maxOthers) {
			in.readWords(window, survey, &room)
		}
	}
	in.enterWorked()
	b, isBrowser := in.toolkit.(*browser)
	if isBrowser {
		if address, document := b.frontPage(in); document != nil {
			survey.PageURL, survey.PageDialog = clip(address, maxURL), len(b.search(in, document, 1, atspi.Showing, dialogRoleNumber)) > 0
		}
	}
	if survey.PageURL == "" && in.link != nil {
		in.surveyPage(survey)
	}
	if in.query.Survey != action.Secrets || in.top == nil {
		return survey
	}
	var fields []*atspi.Node
	if isBrowser {
		fields = b.search(in, in.top, maxFields, 0, maskedRoleNumber)
	} else {
		fields = filter(in.readDialog(in.top).fields, hasRole("password text"))
	}
	for _, node := range head(fields, maxOthers) {
		if in.Text(node, 1) == "" {
			continue
		}
		field := action.Target{App: in.program.name, Role: node.Role}
		if isBrowser {
			if page := first(b.pagesAround(in, node)); page != nil {
				field.PageURL = clip(b.pageURL(in, page), maxURL)
			}
		}
		survey.Masked = append(survey.Masked, field)
	}
	return survey
}

// enterWorked enters the window at the query's point, or the one with the focus if there is no point or a menu is open.
func (in *inspection) enterWorked() {
	if in.query.At == nil || len(in.popups) > 0 {
		in.enterFocus()
	} else if window, err := in.helper.display.WindowAt(in.at()); err == nil {
		in.enter(window)
		in.findRoot()
	}
}

// frontPage returns the page that the window shows, if any.
func (b *browser) frontPage(in *inspection) (address string, _ *atspi.Node) {
	if in.top == nil {
		return "", nil
	}
	const maxDocuments = 4 // Chromium draws some of its own controls as pages
	for _, document := range b.search(in, in.top, maxDocuments, atspi.Showing, documentRoleNumber) {
		if len(b.pagesAround(in, document)) == 1 {
			return b.pageURL(in, document), document
		}
	}
	return "", nil
}

func (in *inspection) readWords(window x11.Window, survey *action.Survey, room *int) {
	add := func(list *[]string, text string) {
		if text = clip(tidy(text), maxSurveyText); text == "" {
			return
		}
		if *room -= len(text); *room < 0 {
			survey.Partial = true
			return
		}
		*list = append(*list, text)
	}
	add(&survey.Labels, window.Title)
	in.enter(window)
	root := in.findRoot()
	if root == nil {
		survey.Opaque = append(survey.Opaque, rectOf(window.Bounds))
		return
	}
	whole := in.Walk(root, maxSurveyNodes, func(node *atspi.Node) bool {
		if !onScreen(node) {
			return false
		}
		add(&survey.Labels, node.Name)
		if node.Role != "password text" && (holdsContent(node) || node.Name == "") {
			add(&survey.Texts, in.Text(node, maxSurveyText))
		}
		survey.Partial = survey.Partial || node.ChildCount > maxSurveyRows
		return node.ChildCount <= maxSurveyRows && node.Role != "menu"
	})
	survey.Partial = survey.Partial || !whole
}
