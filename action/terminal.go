package action

// TerminalMode says who will get the keys that are typed into a terminal.
type TerminalMode string

// The modes of a terminal.
const (
	AtShell   TerminalMode = "shell"  // a shell waits for a command
	Queued    TerminalMode = "queued" // nothing reads, so the shell gets the keys later
	Answering TerminalMode = "answer" // a program waits for a line
	FullKeys  TerminalMode = "keys"   // a program takes each key: it is full-screen, or a REPL
)

// Terminal is the state of a terminal's foreground program.
type Terminal struct {
	// Program is its short name: "bash", "vim", "python3".
	Program string       `json:"program"`
	Mode    TerminalMode `json:"mode"`
	// Folder is the shell's working directory.
	Folder string `json:"folder,omitempty"`
	// Edits is set while the program edits the line itself, so that arrows move a caret.
	Edits bool `json:"edits,omitempty"`
	// Shown is set while Reading.BeforeCaret follows what is typed.
	Shown bool `json:"shown,omitempty"`

	// Line is the whole command that Return would run, or nil if that is unknown. It may hold newlines.
	Line *string `json:"line,omitempty"`
	// AfterCaret counts its characters after the caret.
	AfterCaret int `json:"after_caret,omitempty"`
	// Continued is set if the shell holds earlier lines of the command, which Line lacks.
	Continued bool `json:"continued,omitempty"`

	// Keys is what the program has been sent so far, with ASCII's control
	// characters for Return, Escape and chords. It is never stored.
	Keys string `json:"-"`
}
