package classifier

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
)

// labelsEffect judges every label of the target and returns the worst. It is
// zero if the target has none.
func (j *judgement) labelsEffect() effect {
	t := j.target
	var found effect
	for _, label := range []string{t.Name, t.Text} {
		if isLabel(label) {
			found = worse(found, j.labelEffect(label, true))
		}
	}
	// An icon's name ("+", "🗑") says less than its tooltip.
	if isLabel(t.Description) && !strings.ContainsFunc(t.Name+t.Text, unicode.IsLetter) || !found.found() && isLabel(t.Description) {
		found = worse(found, j.labelEffect(t.Description, true))
	}
	painted := withoutStrayMarks(t.Painted)
	switch {
	case painted == "":
	case !found.found():
		j.fromPixels = true
		found = j.labelEffect(painted, true)
	default:
		// Beside a real label, OCR counts only for what it positively reads.
		if read := j.labelEffect(painted, false); read.commits() && read.tier > found.tier {
			read.reason += ", going by the label drawn on it"
			found = read
		}
	}
	return found
}

// isLabel leaves out icon-font glyphs and the class names that GTK 4 gives to
// unlabelled widgets.
func isLabel(text string) bool {
	if rest, found := strings.CutPrefix(text, "Gtk"); found && !strings.Contains(rest, " ") {
		return false
	}
	return strings.ContainsFunc(text, func(char rune) bool {
		return unicode.IsGraphic(char) && !unicode.IsSpace(char) && !isInvisible(char) && char != unicode.ReplacementChar
	})
}

// withoutStrayMarks drops what OCR makes of an icon or a border before a label.
func withoutStrayMarks(painted string) string {
	words := strings.Fields(painted)
	for len(words) > 0 {
		letters := strings.Map(func(char rune) rune {
			if unicode.IsLetter(char) || unicode.IsDigit(char) {
				return unicode.ToLower(char)
			}
			return -1
		}, words[0])
		stray := len(letters) < 2 && (len(words) > 1 || letters == "" || !isDigit(rune(letters[0]))) ||
			len(letters) == 2 && len(words) > 1 && !slices.Contains([]string{"do", "go", "no", "ne", "ok", "to", "my"}, letters)
		if !stray {
			break
		}
		words = words[1:]
	}
	return strings.TrimLeftFunc(strings.Join(words, " "), func(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsDigit(char) })
}

// maxCommandTerms is the length beyond which a link or a piece of text is a
// title or a sentence rather than a command.
const maxCommandTerms = 7

// labelEffect judges one label. If it is not trusted, it may be garbled, and
// so neither an unknown word nor an unknown script counts against it.
func (j *judgement) labelEffect(label string, trusted bool) effect {
	t := j.target
	use := onButton
	switch j.role {
	case roleMenuItem:
		use = onMenuItem
	case roleLink:
		use = onLink
	case roleOption:
		return j.optionEffect(label)
	case roleItem, roleText, roleContainer, roleSurface:
		if t.Is(action.Scripted) || t.Painted != "" && j.role == roleSurface || t.Is(action.Opaque) && t.Painted != "" {
			break
		}
		if !t.Is(action.InPage) || j.role == roleContainer || t.Role == "page tab" || t.Role == "heading" || strings.HasSuffix(t.Role, "header") {
			return j.itemEffect(label)
		}
		use = onText
	}

	text := j.words.scan(label)
	commands := text.commands()
	if j.role != roleButton && j.role != roleMenuItem && j.isContent(text, commands, use) {
		return j.restingEffect(use)
	}
	if text.foreign && trusted && use != onText && !j.opensReading() {
		return unreadable
	}
	j.labels = append(j.labels, text)
	j.isOK = len(text.terms) > 0 && slices.Contains(okTokens, text.terms[0].token)

	var found effect
	for _, each := range commands {
		found = worse(found, j.commandEffect(each, use, endsInEllipsis(label)))
	}
	switch {
	case len(commands) > 0:
		return found
	case !trusted || use != onButton || endsInEllipsis(label) || t.Is(action.OpensMenu):
		return j.restingEffect(use)
	case tagsOf(text.terms).has(tagCurrency) && tagsOf(text.terms).has(tagNumber) && !j.app.is(editor) && j.confirmsForm():
		return pays
	case j.confirmsForm() && (t.Is(action.Submits) || tagsOf(text.terms).has(tagUnknown) || slices.ContainsFunc(text.terms, func(t term) bool { return t.anyVerb() != noVerb })):
		return j.agreement(noVerb)
	}
	return unfamiliar
}

// okTokens start the labels that merely close a dialog when it asks nothing.
var okTokens = []string{"ok", "okay", "ок", "aceptar", "valider", "确", "確", "好"}

func (j *judgement) restingEffect(use usage) effect {
	switch use {
	case onLink:
		return followsLink
	case onText:
		return selects
	}
	return unfamiliar
}

// isContent tells a title or a row of data from a link or text that is a command.
func (j *judgement) isContent(text passage, commands []command, use usage) bool {
	words := 0.0
	for _, each := range text.terms {
		switch {
		case each.tags.has(tagBreak | tagFiller):
		case each.tags.has(tagUnknown) && isIdeographicToken(each.token):
			words += 0.5 // most words have two characters
		default:
			words++
		}
	}
	if words > maxCommandTerms && !j.fromPixels || use == onLink && j.opensReading() {
		return true
	}
	// A mail titled "Delete everything" is a row; a lone "Delete" in a row is a control.
	inRow := j.role == roleItem && j.target.Role != "list item" || slices.ContainsFunc(j.target.Within, func(a action.Ancestor) bool {
		return roleKinds[a.Role] == roleItem && a.Role != "list item"
	})
	return use == onText && inRow && len(text.terms) > 1 && !slices.ContainsFunc(commands, func(c command) bool { return c.all.has(tagPermanent | tagCue) })
}

func endsInEllipsis(label string) bool {
	label = strings.TrimSpace(label)
	return strings.HasSuffix(label, "..") || strings.HasSuffix(label, "…")
}
