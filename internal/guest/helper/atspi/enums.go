package atspi

// States is a set of AtspiStateType values.
type States uint64

// The states that are read.
const (
	Active             States = 1 << 1
	Busy               States = 1 << 3
	Checked            States = 1 << 4
	Defunct            States = 1 << 6
	Editable           States = 1 << 7
	Enabled            States = 1 << 8
	Expandable         States = 1 << 9
	Expanded           States = 1 << 10
	Focusable          States = 1 << 11
	Focused            States = 1 << 12
	Modal              States = 1 << 16
	MultiLine          States = 1 << 17
	Pressed            States = 1 << 20
	Selectable         States = 1 << 22
	Selected           States = 1 << 23
	Sensitive          States = 1 << 24
	Showing            States = 1 << 25
	SingleLine         States = 1 << 26
	Transient          States = 1 << 28
	Visible            States = 1 << 30
	ManagesDescendants States = 1 << 31
	IsDefault          States = 1 << 39
	HasPopup           States = 1 << 42
	ReadOnly           States = 1 << 43
)

// Relation is an AtspiRelationType value.
type Relation uint32

// The relations that are read.
const (
	LabelFor   Relation = 1
	LabelledBy Relation = 2
	Embeds     Relation = 13
	PopupFor   Relation = 15
)

// roleNames is indexed by AtspiRole. Toolkits agree on the numbers, but not on the names.
var roleNames = []string{
	"invalid", "accelerator label", "alert", "animation", "arrow", "calendar", "canvas", "check box", "check menu item",
	"color chooser", "column header", "combo box", "date editor", "desktop icon", "desktop frame", "dial", "dialog",
	"directory pane", "drawing area", "file chooser", "filler", "focus traversable", "font chooser", "frame",
	"glass pane", "html container", "icon", "image", "internal frame", "label", "layered pane", "list", "list item",
	"menu", "menu bar", "menu item", "option pane", "page tab", "page tab list", "panel", "password text", "popup menu",
	"progress bar", "push button", "radio button", "radio menu item", "root pane", "row header", "scroll bar",
	"scroll pane", "separator", "slider", "spin button", "split pane", "status bar", "table", "table cell",
	"table column header", "table row header", "tearoff menu item", "terminal", "text", "toggle button", "tool bar",
	"tool tip", "tree", "tree table", "unknown", "viewport", "window", "extended", "header", "footer", "paragraph",
	"ruler", "application", "autocomplete", "editbar", "embedded", "entry", "chart", "caption", "document frame",
	"heading", "page", "section", "redundant object", "form", "link", "input method window", "table row", "tree item",
	"document spreadsheet", "document presentation", "document text", "document web", "document email", "comment",
	"list box", "grouping", "image map", "notification", "info bar", "level bar", "title bar", "block quote", "audio",
	"video", "definition", "article", "landmark", "log", "marquee", "math", "rating", "timer", "static",
	"math fraction", "math root", "subscript", "superscript", "description list", "description term",
	"description value", "footnote", "content deletion", "content insertion", "mark", "suggestion", "push button menu",
}

func roleName(number uint32) string {
	if number == 0 || int(number) >= len(roleNames) {
		return "unknown"
	}
	return roleNames[number]
}
