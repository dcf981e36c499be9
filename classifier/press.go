package classifier

import (
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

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
		roleSurface: "canvas,drawing area,panel,filler,viewport,frame,window,dialog,alert,root pane,embedded,application,group,grouping",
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
	case j.middleClickPastes() && !t.Is(action.Editable) && !j.inTerminal():
		return worse(j.paste(), j.labelsEffect())
	case j.middleClickPastes():
		return j.paste()
	case t.Is(action.Pastes):
		return j.pasteControl()
	case j.action.Button == action.Right && !strings.HasSuffix(t.Role, "menu item") && !j.inOpaquePopup():
		return opensMenu
	case t.Is(action.Uploads):
		return j.pickFiles()
	case t.Is(action.FileInput):
		return j.openPicker()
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
	// The name of a canvas, or of a window that cannot be seen into, does not say what is drawn at the point.
	unseen := t.Role == "canvas" || t.Role == "drawing area" || t.Is(action.Opaque) && (t.Role == "" || kind >= roleContainer)
	if unseen {
		j.target.Name, j.target.Text, j.target.Description = "", "", ""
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
	case j.onHarmlessSurface():
		if j.app.is(editor) {
			return reversible("works on the canvas")
		}
		return selects
	case unseen, t.Is(action.Opaque):
		return unresolved("nothing readable is drawn at that point")
	case kind == roleText && t.Role != "image":
		return selects
	}
	return nameless
}

// onHarmlessSurface reports whether the target is the canvas or a plain panel
// of a listed application. A dialog that cannot be seen into may hold any button.
func (j *judgement) onHarmlessSurface() bool {
	t := j.target
	if t.Is(action.InPage) || t.Is(action.InDialog) && t.Is(action.Opaque) {
		return false
	}
	return j.app.is(editor|fileManager|player) && (j.role == roleSurface || j.role == roleText || t.Role == "")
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
	if t.Is(action.InDialog) || t.Form != nil || j.app.is(editor|player) || t.Role == "slider" || t.Role == "spin button" {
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
