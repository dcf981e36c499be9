package call

import (
	"strings"
	"unicode/utf8"

	"github.com/rfbgate/rfbgate/action"
)

// keyAliases holds the names of xdotool, pyautogui and browsers that differ from ours, in lower case with no "_".
var keyAliases = func() map[string]string {
	aliases := map[string]string{}
	for line := range strings.Lines(`ctrl control control_l control_r ctrlleft ctrlright controlleft controlright
		alt altl altr altleft altright option optionleft optionright metal metar
		shift shiftl shiftr shiftleft shiftright
		super superl superr win windows winleft winright meta cmd command
		Return enter kpenter
		Escape esc
		BackSpace backspace
		Delete del kpdelete
		Insert ins
		Page_Up pageup pgup prior
		Page_Down pagedown pgdn next
		Up arrowup
		Down arrowdown
		Left arrowleft
		Right arrowright
		Print printscreen prtsc prtscr prntscrn
		Menu apps contextmenu
		shift+Tab isolefttab
		space spacebar
		plus add kpadd
		- minus subtract kpsubtract
		* asterisk multiply kpmultiply
		/ slash divide kpdivide
		. period decimal kpdecimal
		, comma separator
		= equal equals
		; semicolon
		: colon
		' apostrophe
		" quotedbl
		\ backslash
		| bar
		[ bracketleft
		] bracketright
		{ braceleft
		} braceright
		( parenleft
		) parenright
		< less
		> greater
		? question
		! exclam
		@ at
		# numbersign
		$ dollar
		% percent
		^ asciicircum
		& ampersand
		_ underscore
		~ asciitilde`) {
		names := strings.Fields(line)
		for _, alias := range names[1:] {
			aliases[strings.ReplaceAll(alias, "_", "")] = names[0]
		}
	}
	for _, digit := range strings.Split("0123456789", "") {
		aliases["num"+digit], aliases["kp"+digit], aliases["numpad"+digit] = digit, digit, digit
	}
	aliases["grave"], aliases["+"], aliases["\n"], aliases["\r"], aliases["\t"], aliases["\b"] = "`", "plus", "Return", "Return", "Tab", "BackSpace"
	return aliases
}()

// Key reads the name of one key or modifier.
func (s *Script) Key(name string) action.Keystroke {
	spelled, known := keyAliases[strings.ToLower(strings.ReplaceAll(name, "_", ""))]
	if !known {
		spelled = name
	}
	key, err := action.ParseKeystroke(spelled)
	if err != nil || key.Char != 0 && action.CharacterOf(key.Keysym()) == 0 {
		s.Fail("the key %.40q is not one that the gateway relays", name)
	}
	return key
}

// Chord presses the named keys in turn, each with the modifiers among them. Modifiers alone are tapped.
func (s *Script) Chord(names ...string) {
	var held action.Modifiers
	var keys []action.Keystroke
	for _, name := range names {
		key := s.Key(name)
		if held |= key.Modifiers; key.Keysym() != 0 {
			keys = append(keys, key)
		}
	}
	if len(names) == 0 {
		s.Fail("expected a key")
	} else if len(keys) == 0 {
		keys = []action.Keystroke{{}}
	}
	for _, key := range keys {
		key.Modifiers = held
		s.Add(Step{Verb: Tap, Key: key})
	}
}

// Chords presses keys in xdotool's syntax: "ctrl+a BackSpace".
func (s *Script) Chords(text string) {
	chords := strings.Fields(strings.ReplaceAll(text, " + ", "+"))
	if len(chords) == 0 {
		chords = []string{text} // a space or a newline is itself a key
	}
	for _, chord := range chords {
		s.Chord(splitChord(chord)...)
	}
}

func splitChord(chord string) []string {
	if utf8.RuneCountInString(chord) == 1 {
		return []string{chord}
	}
	if held, endsInPlus := strings.CutSuffix(chord, "++"); endsInPlus {
		chord = held + "+plus"
	}
	return strings.Split(chord, "+")
}
