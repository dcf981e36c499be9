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

	// Pointer asks only where the pointer is and which buttons are down.
	Pointer bool `json:"pointer,omitempty"`

	// After describes input that the application may not have handled yet.
	// The guest answers once that input has taken effect.
	After *Earlier `json:"after,omitempty"`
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
	// BeforeCaret is the end of the focused field's text, up to the caret or
	// the start of the selection. It is empty for a secret field.
	BeforeCaret string `json:"before_caret,omitempty"`
	// Pointer answers Query.Pointer.
	Pointer *Pointer `json:"pointer,omitempty"`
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
}
