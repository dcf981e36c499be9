package action

// Query asks the guest what an action would hit: the control at a point, or,
// with no point, the focus and whatever Key would activate.
type Query struct {
	At *Point `json:"at,omitempty"`
	// Hovering says that the pointer was just sent to At. The guest waits for
	// it to arrive, and the target is unresolved if it does not.
	Hovering bool `json:"hovering,omitempty"`

	// Key is a chord as Keystroke.String writes it, or empty for the focus alone.
	Key string `json:"key,omitempty"`

	// Beneath asks for the focus as it will be once the open menu has closed.
	Beneath bool `json:"beneath,omitempty"`

	// Selection asks only what that selection holds.
	// With FilesOnly, its text is not asked for.
	Selection Selection `json:"selection,omitempty"`
	FilesOnly bool      `json:"files_only,omitempty"`
	// Fields asks only for Target.Row, Target.Items and the filled-in fields of the window at At, or of the
	// one that has the focus if there is no point or a menu is open.
	Fields bool `json:"fields,omitempty"`
	// Pointer asks only where the pointer is and which buttons are down.
	Pointer bool `json:"pointer,omitempty"`

	// Survey asks only for that account of the screen.
	Survey Depth `json:"survey,omitempty"`

	// After describes input that the application may not have handled yet.
	// The guest answers once that input has taken effect.
	After *Earlier `json:"after,omitempty"`
}

// Depth is how much a survey reads.
type Depth string

// The depths. Each gives Windows and PageURL.
const (
	Outline Depth = "outline" // and PageDialog
	Secrets Depth = "secrets" // and Masked, for the window that has the focus or is at the point
	Words   Depth = "words"   // and Texts, Labels and Opaque
)

// Survey is what the screen shows as a whole.
type Survey struct {
	// Windows holds the WindowID of each window on the screen.
	Windows []string `json:"windows,omitempty"`
	// PageURL is the address of the page in the window that has the focus, and
	// PageDialog is set if that page shows a dialog.
	PageURL    string `json:"page_url,omitempty"`
	PageDialog bool   `json:"page_dialog,omitempty"`
	// Masked are the fields that hide their text and are not empty.
	Masked []Target `json:"masked,omitempty"`
	// Labels are the names of controls and windows, and Texts what else shows.
	Labels []string `json:"labels,omitempty"`
	Texts  []string `json:"texts,omitempty"`
	// Opaque are the windows that have no tree. Partial is set if a tree was too large to be read whole.
	Opaque  []Rect `json:"opaque,omitempty"`
	Partial bool   `json:"partial,omitempty"`
}

// Selection is a place in which programs offer data to each other.
type Selection string

// The selections.
const (
	Clipboard Selection = "clipboard"
	Primary   Selection = "primary" // what was last selected, which a middle click pastes
	Dragged   Selection = "dragged"
)

// Content is what a selection holds.
type Content struct {
	// App is the program that offers it, as in Target.
	App  string `json:"app,omitempty"`
	Text string `json:"text,omitempty"`
	// Partial is set if Text is only the start.
	Partial bool `json:"partial,omitempty"`
	// Files holds the paths of the files that it offers.
	Files []string `json:"files,omitempty"`
}

// Earlier is the last press or key relayed. The VNC server has parsed it.
type Earlier struct {
	Kind Kind `json:"action"`
	// Key is the chord of a Key action.
	Key string `json:"key,omitempty"`
	// AgeMS is the time since it was relayed.
	AgeMS int `json:"age_ms"`
}

// Reading is the guest's answer to a Query.
type Reading struct {
	// Target is the control at the point, or the one that has the focus.
	Target Target `json:"target"`
	// Rivals are other controls that the action may hit instead, where the
	// toolkit's answers disagree. Each is judged and the worst counts.
	Rivals []Target `json:"rivals,omitempty"`
	// Near are links within 4 pixels of the point.
	Near []Target `json:"near,omitempty"`
	// Activates are the controls that the key would, or might, press.
	Activates []Target `json:"activates,omitempty"`

	// MenuOpen is set while a menu or other popup takes the input.
	MenuOpen bool `json:"menu_open,omitempty"`
	// WindowAgeMS is the time since the target's window appeared, moved or was
	// raised. It is zero if the guest did not see that happen.
	WindowAgeMS int `json:"window_age_ms,omitempty"`
	// Slowness is how many times longer than usual to wait for this guest. Zero is one.
	Slowness int `json:"slowness,omitempty"`
	// FrontPage is the address that a browser shows, if the target is in a page or submits the address bar.
	FrontPage string `json:"front_page,omitempty"`
	// DebugPorts are the guest's ports that may lead to a browser's debugging endpoint.
	DebugPorts []int `json:"debug_ports,omitempty"`
	// BeforeCaret is the end of the focused field's text, up to the caret or
	// the start of the selection. It is empty for a secret field.
	BeforeCaret string `json:"before_caret,omitempty"`
	// LastLine is a terminal's text from the start of the prompt, where its tree shows that.
	LastLine string `json:"last_line,omitempty"`
	// Content answers Query.Selection. It is nil if the selection cannot be read.
	Content *Content `json:"content,omitempty"`
	// Fields answers Query.Fields.
	Fields []Field `json:"fields,omitempty"`
	// Pointer answers Query.Pointer, and comes with a survey.
	Pointer *Pointer `json:"pointer,omitempty"`
	// Survey answers Query.Survey.
	Survey *Survey `json:"survey,omitempty"`
}

// Pointer is the state of the guest's pointer.
type Pointer struct {
	At Point `json:"at"`
	// Buttons is the mask of the left, middle and right buttons, as in RFB.
	Buttons uint8 `json:"buttons"`
}

// Keymap says which characters the guest's keyboard can produce.
type Keymap struct {
	// Missing holds those of the characters asked about that have no key.
	Missing string `json:"missing,omitempty"`
	// Places says where each character is on the keys that a US keyboard has too.
	Places map[string]KeyPlace `json:"places,omitempty"`
}

// KeyPlace is a key by its position, with the level that gives a character.
type KeyPlace struct {
	// Key is what that key types on a US keyboard.
	Key   string `json:"key"`
	Shift bool   `json:"shift,omitempty"`
	AltGr bool   `json:"alt_gr,omitempty"`
}
