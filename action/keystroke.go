package action

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Modifiers is a set of modifier keys.
type Modifiers uint8

// The modifiers.
const (
	Ctrl Modifiers = 1 << iota
	Alt
	Shift
	Super
)

var modifierNames = []string{"ctrl", "alt", "shift", "super"}

// String joins the modifiers' names with plus signs, in a fixed order.
func (m Modifiers) String() string {
	var names []string
	for bit, name := range modifierNames {
		if m&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "+")
}

// Keystroke is one key with its modifiers, in canonical form: every spelling
// of the same input gives the same Keystroke. At most one of Char and Name is
// set; with neither, it is a tap of the modifiers alone.
//
// Shift is folded into a character where that loses nothing. Shift with "a"
// is "A", and Shift with "1" is "!", as on a US keyboard. In a chord a letter
// stays small: "ctrl+shift+s".
type Keystroke struct {
	Modifiers Modifiers
	Char      rune
	// Name is the X keysym name of a key with no character: "Return", "F5".
	Name string
}

// Printable reports whether the keystroke types a character.
func (k Keystroke) Printable() bool { return k.Char != 0 && k.Modifiers&^Shift == 0 }

// String writes the keystroke as a chord: "a", "space", "ctrl+shift+s",
// "ctrl+plus", "shift+Tab", "super".
func (k Keystroke) String() string {
	key := k.Name
	switch k.Char {
	case 0:
	case ' ':
		key = "space"
	case '+':
		key = "plus"
	default:
		key = string(k.Char)
	}
	if k.Modifiers == 0 || key == "" {
		return k.Modifiers.String() + key
	}
	return k.Modifiers.String() + "+" + key
}

// ParseKeystroke reads a chord as String writes it, in any order of modifiers
// and any case of names.
func ParseKeystroke(chord string) (Keystroke, error) {
	var key Keystroke
	parts := strings.Split(chord, "+")
parts:
	for index, part := range parts {
		for bit, name := range modifierNames {
			if strings.EqualFold(part, name) {
				key.Modifiers |= 1 << bit
				continue parts
			}
		}
		name, named := keyNamesByLowerCase[strings.ToLower(part)]
		switch {
		case index < len(parts)-1:
			return Keystroke{}, fmt.Errorf("got %q in chord %q, expected one of %v", part, chord, modifierNames)
		case named:
			key.Name = name
		case strings.EqualFold(part, "space"):
			key.Char = ' '
		case strings.EqualFold(part, "plus"):
			key.Char = '+'
		case utf8.RuneCountInString(part) == 1:
			key.Char, _ = utf8.DecodeRuneInString(part)
		default:
			return Keystroke{}, fmt.Errorf("got %q in chord %q, expected a character or a key name", part, chord)
		}
	}
	return key.canonical(), nil
}

// The two levels of the US keys that are not letters.
const (
	unshiftedSymbols = "`1234567890-=[]\\;',./"
	shiftedSymbols   = "~!@#$%^&*()_+{}|:\"<>?"
)

// USPlace returns where a character is on a US keyboard.
func USPlace(char rune) (_ KeyPlace, found bool) {
	if index := strings.IndexRune(shiftedSymbols, char); index >= 0 {
		return KeyPlace{Key: unshiftedSymbols[index : index+1], Shift: true}, true
	}
	return KeyPlace{Key: string(unicode.ToLower(char)), Shift: unicode.IsUpper(char)}, char >= ' ' && char <= '~'
}

func (k Keystroke) canonical() Keystroke {
	if k.Char == 0 || k.Char == ' ' {
		return k
	}
	shifted := k.Modifiers&Shift != 0
	switch {
	case !k.Printable() && unicode.IsLetter(k.Char):
		// Agents write Ctrl+S for Ctrl+s, so only a held Shift counts in a chord.
		k.Char = unicode.ToLower(k.Char)
		return k
	case shifted && strings.ContainsRune(unshiftedSymbols, k.Char):
		k.Char = rune(shiftedSymbols[strings.IndexRune(unshiftedSymbols, k.Char)])
	case shifted && k.Char < utf8.RuneSelf:
		k.Char = unicode.ToUpper(k.Char)
	}
	k.Modifiers &^= Shift
	return k
}
