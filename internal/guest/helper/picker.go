package helper

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
)

const (
	// maxPicked is far above the scope at which an upload is restricted. Beyond it the files are unknown.
	maxPicked = 256
	// maxPages bounds the windows whose page is remembered.
	maxPages = 256
)

var chromiums, geckos = setOf("chromium", "chrome", "brave", "msedge", "opera", "vivaldi-bin"), setOf("firefox", "librewolf")

// lastPages holds the page last read in each browser window, since a picker does not say whom it serves.
type lastPages struct {
	mu       sync.Mutex
	byWindow map[x11.ID]string
}

func (l *lastPages) note(window x11.ID, url string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byWindow == nil || len(l.byWindow) >= maxPages {
		l.byWindow = map[x11.ID]string{}
	}
	l.byWindow[window] = url
}

func (l *lastPages) of(window x11.ID) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byWindow[window]
}

// completesInPicker reports whether the popup is a picker's list of completions, which leaves the keys to its field.
func (in *inspection) completesInPicker() bool {
	focus, _ := in.helper.display.Focus()
	return focus.Picker && in.popups[0].List
}

// picker is the parts of GTK 3's dialog for choosing files.
type picker struct {
	table *atspi.Node
	// fields are those that show, and path the buttons of the folder and its ancestors.
	fields, path []*atspi.Node
}

// readUpload marks what would hand files from a browser's picker to its page.
func (in *inspection) readUpload(reading *action.Reading) {
	if reading.Target.PageURL != "" {
		in.helper.pages.note(in.window.ID, reading.Target.PageURL)
	}
	window := in.window
	if window.Kind == x11.Popup && window.List {
		window, _ = in.helper.display.Focus()
	}
	if !window.Picker && (window.Kind != x11.Dialog || !window.Modal || !reading.Target.Is(action.Opaque)) {
		return
	}
	if owner := programOf(in.helper.display.Owner(window)).name; !chromiums[owner] && !geckos[owner] {
		return
	}
	page := in.helper.pages.of(window.TransientFor)
	mark := func(target *action.Target, files []string) {
		target.Files, target.PageURL = files, page
		if len(files) != 1 || !isFolder(files[0]) { // opening a folder only shows it
			target.States = append(target.States, action.Uploads)
		}
	}
	if in.window.Kind == x11.Popup {
		reading.Target = in.whole("list", in.window.Bounds) // a click on a completion only fills the field
		return
	}
	if reading.Target.Is(action.Opaque) {
		mark(&reading.Target, nil)
		return
	}
	if in.top == nil || in.query.At == nil && in.key.Name != "Return" && in.key.Char != ' ' && len(reading.Activates) == 0 {
		return
	}
	box := in.readPicker()
	if slices.ContainsFunc(box.fields, func(field *atspi.Node) bool { return !in.inPickerPane(field) }) {
		return // it has a field for a new name, so it saves
	}
	targets := []*action.Target{&reading.Target}
	for index := range reading.Activates {
		targets = append(targets, &reading.Activates[index])
	}
	for _, target := range targets {
		switch node := in.described[target.ID]; {
		case node == nil:
		case node.Role == "push button" && !in.inPickerPane(node):
			mark(target, in.picked(box))
		case box.table != nil && (node.Ref == box.table.Ref || node.Role == "table cell") && in.query.At == nil, slices.Contains(box.fields, node):
			if in.query.At == nil {
				mark(target, in.picked(box))
			}
		case node.Role == "table cell" && box.table != nil:
			// A double click selects only its own row.
			row := in.Call(box.table.Ref, "Table.GetRowAtIndex", int32(in.Call(in.outerCell(node).Ref, "Accessible.GetIndexInParent").Int())).Int()
			mark(target, in.filesOnRows(box, []int32{int32(row)}))
		}
	}
	// Return in the list or the field accepts, whichever button is the default.
	if reading.Target.Is(action.Uploads) && in.key.Name == "Return" && reading.Target.Role != "push button" {
		reading.Activates = append([]action.Target{reading.Target}, reading.Activates...)
	}
}

func (in *inspection) outerCell(cell *atspi.Node) *atspi.Node {
	if parent := in.Node(cell.Parent); parent != nil && parent.Role == "table cell" {
		return parent
	}
	return cell
}

func (in *inspection) inPickerPane(node *atspi.Node) bool {
	return slices.ContainsFunc(in.Ancestors(node), hasRole("split pane"))
}

func (in *inspection) readPicker() (box picker) {
	in.Walk(in.top, maxDialogNodes, func(node *atspi.Node) bool {
		switch {
		case node.Role == "toggle button" && node.Is(atspi.Checked) && in.inPickerPane(node):
			// The bar lists the deepest folder first, and hides those that it has no room for.
			buttons := filter(in.Children(in.Node(node.Parent)), hasRole("toggle button"))
			if at := slices.Index(buttons, node); at >= 0 && in.Node(node.Parent).Is(atspi.Showing) {
				box.path = buttons[at:]
			}
		case !node.Is(atspi.Showing):
		case node.Role == "table" && in.inPickerPane(node):
			box.table = node
		case editable(node):
			box.fields = append(box.fields, node)
		default:
			return node.Role != "list box" && node.Role != "combo box"
		}
		return false
	})
	return box
}

// folder is empty in a search, or in the list of recent files.
func (box picker) folder() string {
	if len(box.path) == 0 {
		return ""
	}
	folder := "/"
	for _, button := range slices.Backward(box.path[:len(box.path)-1]) {
		folder = filepath.Join(folder, button.Name)
	}
	return folder
}

// picked returns the files that accepting would hand over: the one typed, and those selected.
func (in *inspection) picked(box picker) (files []string) {
	typing := false
	for _, field := range box.fields {
		// The search field has a name, and the one for a location has none.
		if text := in.Text(field, maxURL); text != "" && field.Name == "" {
			files, typing = append(files, box.locate(text)), field.Is(atspi.Focused)
		}
	}
	if box.table == nil || typing {
		return files
	}
	var rows []int32
	if in.Call(box.table.Ref, "Table.GetSelectedRows").Store(&rows); len(rows) > maxPicked {
		return nil
	}
	return slices.Compact(append(files, in.filesOnRows(box, rows)...))
}

func (in *inspection) filesOnRows(box picker, rows []int32) (files []string) {
	for _, row := range rows {
		cell := in.Node(in.Call(box.table.Ref, "Table.GetAccessibleAt", row, int32(0)).Ref())
		name := "?"
		for _, part := range in.Children(cell) {
			if part.Name != "" {
				name = part.Name
			}
		}
		files = append(files, existingPath(box.folder(), name))
	}
	return files
}

func (box picker) locate(typed string) string {
	switch rest, inHome := strings.CutPrefix(typed+"/", "~/"); {
	case inHome:
		return existingPath(os.Getenv("HOME"), rest)
	case filepath.IsAbs(typed):
		return existingPath("/", typed)
	}
	return existingPath(box.folder(), typed)
}

// existingPath returns a file's real path, or its bare name if it is not where it seems to be.
func existingPath(folder, name string) string {
	if path, err := filepath.EvalSymlinks(filepath.Join(folder, name)); err == nil && folder != "" {
		return path
	}
	return filepath.Base(name)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() && filepath.IsAbs(path)
}
