package action

import (
	"image"
	"slices"
)

// Target is the control that an action would hit. Every string in it comes
// from the guest and is untrusted.
type Target struct {
	// App is the program's short name in lower case ("thunar"). It is empty
	// while the program's identity is unknown.
	App    string `json:"app"`
	Exe    string `json:"exe,omitempty"`
	Class  string `json:"class,omitempty"`  // window class
	Window string `json:"window,omitempty"` // window title

	// Role is in lower case with spaces: "push button", "menu item", "link".
	// docs/guest-protocol.md lists the roles that have a meaning.
	Role        string `json:"role"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"` // or tooltip
	// Text is the visible label where it differs from Name, and Painted the
	// label read from pixels. Neither is ever the content of a field.
	Text    string `json:"text,omitempty"`
	Painted string `json:"painted,omitempty"`
	// Hints are a field's other names: its placeholder, and those in a page's source.
	Hints []string `json:"hints,omitempty"`
	// These are attributes in a page's source. Download is the name under which a link saves a file.
	InputType    string `json:"input_type,omitempty"`
	Autocomplete string `json:"autocomplete,omitempty"`
	Download     string `json:"download,omitempty"`

	States []State `json:"states,omitempty"`
	Bounds Rect    `json:"bounds,omitzero"`
	// Within lists the named or meaningful ancestors, nearest first: the
	// menus above an item, a tool bar, a form, a dialog.
	Within []Ancestor `json:"within,omitempty"`

	// Context is the text of the dialog that the control is in, and Buttons
	// the labels of that dialog's buttons.
	Context string   `json:"context,omitempty"`
	Buttons []string `json:"buttons,omitempty"`

	// URL is where pressing the control leads. With the AddressBar state it
	// is the bar's text, which may lack a scheme or be a search phrase.
	URL string `json:"url"`
	// PageURL is the address of the web document that holds the control.
	PageURL string `json:"page_url,omitempty"`
	Form    *Form  `json:"form,omitempty"`
	// Selected counts the selected items that the control may act on.
	Selected int `json:"selected,omitempty"`
	// Row is the text of the list row that holds a button. Without one, Items names what is selected
	// or ticked. Both are read only for a commitment, with Query.Fields.
	Row   string   `json:"row,omitempty"`
	Items []string `json:"items,omitempty"`
	// Files holds the paths that a file picker, a drop or a paste would hand over.
	Files []string `json:"files,omitempty"`
	// Terminal says what reads the keys in a terminal. It is nil if that is unknown.
	Terminal *Terminal `json:"terminal,omitempty"`

	// Unresolved says why the target is unknown; it is empty when it is known.
	Unresolved string `json:"unresolved,omitempty"`

	// ID and WindowID tell controls and windows apart while they exist.
	ID       string `json:"id,omitempty"`
	WindowID string `json:"window_id,omitempty"`
}

// State is a property of a target.
type State string

// The states.
const (
	Editable   State = "editable" // printable keys are plain text here
	MultiLine  State = "multi_line"
	Secret     State = "secret"
	Focused    State = "focused"
	Default    State = "default" // Enter presses it
	Disabled   State = "disabled"
	Checked    State = "checked"
	Selected   State = "selected"
	OpensMenu  State = "opens_menu"
	InDialog   State = "in_dialog"
	InPage     State = "in_page"     // web content, as opposed to the browser's own controls
	AddressBar State = "address_bar" // the bar itself, or a suggestion or button that submits it
	Submits    State = "submits"     // submits its form
	Scripted   State = "scripted"    // plain web content with a click handler
	Inert      State = "inert"       // known to fire nothing: a background, a scroll bar, a title bar
	Launcher   State = "launcher"    // part of a panel or dock
	Opaque     State = "opaque"      // the helper knows the program but cannot see inside it here
	FromPixels State = "from_pixels" // named by OCR alone
	FileInput  State = "file_input"  // a web control that opens a file picker
	Uploads    State = "uploads"     // hands Files to the page at PageURL
	Pastes     State = "pastes"      // pastes the clipboard, whatever its label says
	Invisible  State = "invisible"   // a page draws nothing for it
	Covers     State = "covers"      // it lies over another control of the page

	RequestsHeld State = "requests_held" // in a browser whose requests wait for a verdict
	LinkLost     State = "link_lost"     // in a browser that should have a DevTools link, and has none
)

// Is reports whether the target has the state.
func (t Target) Is(state State) bool { return slices.Contains(t.States, state) }

// Ancestor is a container of a target.
type Ancestor struct {
	Role string `json:"role"`
	Name string `json:"name,omitempty"`
}

// Form is the web form, dialog or compose window that a control belongs to.
type Form struct {
	Name   string  `json:"name,omitempty"`
	Fields []Field `json:"fields,omitempty"`
	// Action is the address that the control would submit the form to, and Method how.
	Action string `json:"action,omitempty"`
	Method string `json:"method,omitempty"`
}

// Field is one input of a form. The value of a secret field is never read.
type Field struct {
	Name   string `json:"name"`
	Role   string `json:"role,omitempty"`
	Value  string `json:"value,omitempty"`
	Secret bool   `json:"secret,omitempty"`
	// Hints are as in Target.
	Hints []string `json:"hints,omitempty"`
}

// Rect is an area in screen pixels.
type Rect struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// Rectangle returns the area in the form that package image uses.
func (r Rect) Rectangle() image.Rectangle {
	return image.Rect(r.X, r.Y, r.X+r.Width, r.Y+r.Height)
}
