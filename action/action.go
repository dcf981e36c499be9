// Package action is the vocabulary that the other packages share: what an
// agent does, what that would hit, how risky it is and what was decided.
// It also turns raw key events into canonical keystrokes. It does no I/O.
package action

// Kind is the shape of an action.
type Kind string

// The kinds of action.
const (
	Click       Kind = "click"
	DoubleClick Kind = "double_click" // the second press of a double click
	Release     Kind = "release"      // a button let go over a menu that opened after the press
	Drag        Kind = "drag"         // a button let go away from where it was pressed
	Scroll      Kind = "scroll"
	Type        Kind = "type" // printable text into something that takes text
	Key         Kind = "key"  // any other key or chord
	Paste       Kind = "paste"
	Cancel      Kind = "cancel" // the gateway's own release of a held button or space

	ClipboardIn  Kind = "clipboard_in"  // the agent's cut text, put on the desktop's clipboard
	ClipboardOut Kind = "clipboard_out" // the desktop's clipboard, sent to an agent

	Egress Kind = "request" // a request that the guest makes of the proxy, or a browser holds
	Call   Kind = "call"    // an API call that was refused before any of it became input
)

// What the gateway finds out afterwards, and the bounds of a run, are logged too.
const (
	Check     Kind = "check" // of a postcondition, or of the page that a press led to
	RunStart  Kind = "run_start"
	RunLabel  Kind = "run_label"
	RunFinish Kind = "run_finish"
)

// What operators do to the gateway is logged too.
const (
	Stop     Kind = "stop"
	Resume   Kind = "resume"
	Takeover Kind = "takeover"
	Revoke   Kind = "revoke" // ends a standing grant or a permit
	Permit   Kind = "permit"
	Recover  Kind = "recover"       // answers an incident
	Suspend  Kind = "request_check" // suspends or resumes the check of a browser's requests
	Machine  Kind = "vm"            // pauses, resumes, snapshots or reverts the VM
)

// Button is a pointer button or a wheel direction.
type Button string

// The buttons.
const (
	Left       Button = "left"
	Middle     Button = "middle"
	Right      Button = "right"
	WheelUp    Button = "wheel_up"
	WheelDown  Button = "wheel_down"
	WheelLeft  Button = "wheel_left"
	WheelRight Button = "wheel_right"
)

// Action is one thing that an agent asks for. Its stored form never holds
// typed or pasted text, which may be a secret.
type Action struct {
	Kind Kind `json:"action"`

	// At, Button and Held describe pointer actions. Held lists the modifiers
	// as a chord does: "ctrl+shift".
	At     *Point `json:"at,omitempty"`
	Button Button `json:"button,omitempty"`
	Held   string `json:"held,omitempty"`

	// From is where a drag began, and Distance its length in pixels.
	From     *Target `json:"from,omitempty"`
	Distance int     `json:"distance,omitempty"`

	// Key is a chord as Keystroke.String writes it: "ctrl+shift+s", "Return".
	Key string `json:"key,omitempty"`
	// Activates is set when the key presses the target as a click would.
	// Otherwise the target merely has the focus.
	Activates bool `json:"activates,omitempty"`

	// Length counts the characters typed or pasted.
	Length int `json:"length,omitempty"`
	// Pasted is the text that a paste would insert, or nil if it is unknown. It is never stored.
	Pasted *string `json:"-"`

	// Method is that of a request, whose address is the target's URL.
	Method string `json:"method,omitempty"`
	// RequestType and Redirect are set for a request that a browser held.
	RequestType RequestType `json:"request_type,omitempty"`
	Redirect    bool        `json:"redirect,omitempty"`

	// Secret is the name of the policy's secret that is typed.
	Secret string `json:"secret,omitempty"`

	// Intent is the agent's own account of the action, and Claim the same in parts, if it gave them.
	Intent string `json:"intent,omitempty"`
	Claim  *Claim `json:"claim,omitempty"`
}

// Point is a position in screen pixels.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}
