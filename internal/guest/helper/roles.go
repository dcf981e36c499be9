package helper

import "github.com/rfbgate/rfbgate/internal/guest/helper/atspi"

var (
	buttonRoles   = setOf("push button", "toggle button", "push button menu")
	choiceRoles   = setOf("check box", "radio button")
	menuItemRoles = setOf("menu item", "check menu item", "radio menu item", "tearoff menu item", "menu")
	menuRoles     = setOf("menu", "popup menu")
	rowRoles      = setOf("list item", "table cell", "table row", "tree item", "icon")
	tableRoles    = setOf("table", "tree table", "tree")
	listRoles     = setOf("list", "list box", "layered pane")
	dialogRoles   = setOf("dialog", "alert", "file chooser", "color chooser", "font chooser")
	fieldRoles    = setOf("text", "entry", "password text", "spin button", "editbar", "date editor")
	labelRoles    = setOf("label", "static", "heading", "caption", "accelerator label")

	// passiveRoles take no clicks of their own when they are part of a control.
	passiveRoles = setOf("label", "static", "accelerator label", "image", "icon", "arrow", "animation", "filler", "panel", "grouping")

	// backgroundRoles fire nothing where no child covers them.
	backgroundRoles = setOf("filler", "panel", "frame", "window", "dialog", "alert", "file chooser", "color chooser",
		"font chooser", "scroll pane", "viewport", "split pane", "root pane", "option pane", "layered pane", "internal frame",
		"tool bar", "menu bar", "status bar", "info bar", "title bar", "page tab list", "grouping", "section", "form",
		"table", "tree table", "tree", "list", "list box", "notification")
	// inertRoles fire nothing anywhere.
	inertRoles = setOf("scroll bar", "separator", "label", "static", "heading", "caption", "accelerator label",
		"progress bar", "level bar", "ruler", "tool tip")

	// landmarkRoles are worth listing as ancestors even with no name.
	landmarkRoles = setOf("menu bar", "menu", "popup menu", "tool bar", "status bar", "info bar", "form", "combo box",
		"dialog", "alert", "file chooser", "table", "tree table", "tree", "list", "list box", "notification",
		"document text", "document spreadsheet", "document presentation", "document frame", "document web")
)

// pressable reports whether Return or space presses a node that has the focus.
func pressable(node *atspi.Node) bool {
	role := node.Role
	return buttonRoles[role] || choiceRoles[role] || menuItemRoles[role] || rowRoles[role] ||
		role == "link" || role == "combo box" || role == "page tab" || role == "table column header"
}

// editable reports whether printable keys are plain text in a node.
func editable(node *atspi.Node) bool {
	return node.Role == "terminal" || node.Is(atspi.Editable) && !node.Is(atspi.ReadOnly) && !tableRoles[node.Role]
}

// holdsContent reports whether a node's text is the user's, and so no label.
func holdsContent(node *atspi.Node) bool {
	return fieldRoles[node.Role] || node.Role == "paragraph" || editable(node)
}

func multiLine(node *atspi.Node) bool { return node.Is(atspi.MultiLine) || node.Role == "terminal" }
