package classifier

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
)

const inDialog = action.InDialog

// roleKind says how far a role's label tells what a press does.
type roleKind uint8

const (
	roleButton roleKind = iota // also any role that is not listed
	roleMenuItem
	roleLink
	roleOption    // sets a value: the label names the value
	roleItem      // the label is data: a file, a mail, a tab
	roleText      // the label is content
	roleContainer // fires nothing
	roleSurface   // may have anything drawn on it
)

var roleKinds = func() map[string]roleKind {
	kinds := map[string]roleKind{"menu item": roleMenuItem, "link": roleLink}
	for kind, roles := range map[roleKind]string{
		roleOption: "check box,checkbox,radio button,radio,check menu item,radio menu item,switch,slider,spin button,dial,option,rating",
		roleItem: "list item,table cell,cell,grid cell,table row,row,tree item,page tab,tab,icon,column header,row header," +
			"table column header,table row header",
		roleText: "label,static,paragraph,heading,caption,section,text,image,article,block quote,description term," +
			"description value,generic,span",
		roleContainer: "scroll bar,scroll pane,page tab list,tab list,list,list box,table,tree,tree table,grid,icon view," +
			"layered pane,combo box,menu,menu bar,popup menu,tool bar,status bar,separator,split pane,progress bar,level bar," +
			"ruler,tool tip,terminal,entry,text box,password text,search box,editbar,calendar,color chooser,title bar," +
			"document,document frame,document web,document text,document spreadsheet,document presentation,document email," +
			"desktop frame,directory pane,form,landmark,shape,chart,page,header,footer,video,audio",
		roleSurface: "canvas,drawing area,panel,filler,viewport,frame,window,dialog,alert,root pane,embedded,unknown,application,group,grouping",
	} {
		for role := range strings.SplitSeq(roles, ",") {
			kinds[role] = kind
		}
	}
	return kinds
}()

// press is the effect of clicking the target, or of a key that does the same.
func (j *judgement) press() effect {
	t, kind := j.target, j.role
	switch {
	case j.action.Button == action.Middle && j.inTerminal():
		return runsLine // pastes the selection
	case j.action.Button == action.Middle && t.Is(action.Secret):
		return entersSecret
	case j.action.Button == action.Right && !strings.HasSuffix(t.Role, "menu item") && !j.inOpaquePopup():
		return opensMenu
	case t.Is(action.AddressBar) && (j.action.Activates || !t.Is(action.Editable)):
		return worse(harmless("searches or opens an address"), j.destinationEffect())
	case t.Is(action.Editable), j.inTerminal() && t.Painted == "":
		return selects
	case t.Is(action.Inert):
		return harmless("presses nothing")
	case t.Is(action.OpensMenu) && !t.Is(action.InPage):
		return opensMenu
	case t.Is(action.Launcher):
		return j.launch()
	}
	found := worse(j.labelsEffect(), j.destinationEffect())
	if found.found() {
		return found
	}
	switch {
	case t.Is(action.OpensMenu):
		return opensMenu
	case kind == roleOption:
		return setsOption
	case t.Is(action.Scripted):
		return nameless
	case kind == roleItem, kind == roleContainer && !t.Is(action.Opaque):
		return selects
	case j.app.is(editor|fileManager|player) && !t.Is(action.InPage) && (kind == roleSurface || kind == roleText || t.Role == "") && !(t.Is(inDialog) && t.Is(action.Opaque)):
		if j.app.is(editor) {
			return reversible("works on the canvas")
		}
		return selects
	case t.Is(action.Opaque), t.Role == "canvas", t.Role == "drawing area":
		return unresolved("nothing readable is drawn at that point")
	case kind == roleText && t.Role != "image":
		return selects
	}
	return nameless
}

// inOpaquePopup reports whether the target is a label read from a menu that
// the helper cannot see into, where a right click would fire it.
func (j *judgement) inOpaquePopup() bool {
	return j.action.Kind == action.Release && j.target.Is(action.Opaque)
}

// launch lets a panel start any program, whatever its name or its window's
// title, but a panel also has buttons that end the session.
func (j *judgement) launch() effect {
	for _, each := range j.words.scan(j.target.Name).commands() {
		if each.bare && (each.verb == verbHalt || each.verb == verbSignOut) {
			return halts
		}
	}
	return harmless("starts or raises a program")
}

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
	case found.commits():
		return found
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
	words := 0
	for _, each := range text.terms {
		if !each.tags.has(tagBreak|tagFiller) && !(each.tags.has(tagUnknown) && isIdeographicToken(each.token) && words%2 == 1) {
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
	return strings.HasSuffix(label, "...") || strings.HasSuffix(label, "…")
}

// commandEffect puts a label's command into its dialog, form or menu.
func (j *judgement) commandEffect(c command, use usage, ellipsis bool) effect {
	if c.bare && use == onMenuItem && c.verb.removes() {
		c.object = j.menuSubject()
	}
	found := j.meaning(c, use)
	switch {
	case ellipsis && found.operation != action.OpDelete && !j.target.Is(action.InPage) && !j.target.Is(action.Submits):
		return opensForm // by desktop convention; the dialog's own button is judged in turn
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
	if c.verb != verbView {
		if secret := j.secretFieldEffect(); secret.found() && j.target.Is(action.Submits) {
			return secret
		}
	}
	if j.target.Context == "" || c.verb == verbView || !j.confirmsForm() {
		return effect{}
	}
	label := j.labels[len(j.labels)-1].terms
	repeated := slices.ContainsFunc(j.dialogText().terms, func(asked term) bool {
		return asked.verb == c.verb && slices.Contains(label, asked)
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

// skipsTrash reports whether deleting here is for good: Shift is held, or the
// window shows the trash itself.
func (j *judgement) skipsTrash() bool {
	if strings.Contains(j.action.Held, "shift") {
		return true
	}
	title := j.words.scan(j.target.Window).terms
	return len(title) > 0 && title[0].tags.has(tagBin)
}

// optionEffect judges a check box or switch. In a form it waits for the form's
// button; elsewhere it takes effect at once.
func (j *judgement) optionEffect(label string) effect {
	t := j.target
	if t.Is(inDialog) || t.Form != nil || j.app.is(editor|player) || t.Role == "slider" || t.Role == "spin button" {
		return setsOption
	}
	text := j.words.scan(label)
	commands := text.commands()
	found := setsOption
	if len(commands) == 0 && tagsOf(text.terms).has(tagRule) {
		return setsRule
	}
	for _, each := range commands {
		switch {
		case each.verb == verbView || each.verb == verbDecline:
		case each.all.has(tagRule):
			found = worse(found, setsRule)
		case each.leads && (each.verb == verbShare || each.verb == verbPublish && !each.nounLike),
			each.leads && (each.verb == verbToggle || each.verb == verbGrant || each.verb == verbStart) && each.all.has(tagSecret|tagAccess|tagPublic|tagMoney),
			each.all.has(tagPublic) && each.verb == verbChange:
			found = worse(found, j.meaning(each, onButton))
		}
	}
	return found
}

// itemEffect judges a file, row or tab. Opening one is harmless unless it is a program.
func (j *judgement) itemEffect(name string) effect {
	opens := j.action.Kind == action.DoubleClick || j.action.Key == "Return"
	if opens && j.app.is(fileManager) && j.role == roleItem && launchesWhenOpened(name) {
		return runs
	}
	return selects
}
