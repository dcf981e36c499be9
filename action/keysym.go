package action

import (
	"fmt"
	"strings"
	"unicode"
)

// Keysym values are those of X11's keysymdef.h.
const (
	unicodeKeysyms = 0x01000000 // plus a code point
	keysymF1       = 0xffbe
	functionKeys   = 24
)

// namedKeys is the allow-list of keys that type no character.
var namedKeys = func() map[string]uint32 {
	keys := map[string]uint32{
		"BackSpace": 0xff08, "Tab": 0xff09, "Return": 0xff0d, "Escape": 0xff1b, "Delete": 0xffff,
		"Home": 0xff50, "Left": 0xff51, "Up": 0xff52, "Right": 0xff53, "Down": 0xff54,
		"Page_Up": 0xff55, "Page_Down": 0xff56, "End": 0xff57,
		"Print": 0xff61, "Insert": 0xff63, "Menu": 0xff67, "Pause": 0xff13,
	}
	for n := range uint32(functionKeys) {
		keys[fmt.Sprintf("F%d", n+1)] = keysymF1 + n
	}
	return keys
}()

var keyNamesByKeysym, keyNamesByLowerCase = func() (map[uint32]string, map[string]string) {
	byKeysym, byLowerCase := map[uint32]string{}, map[string]string{}
	for name, keysym := range namedKeys {
		byKeysym[keysym] = name
		byLowerCase[strings.ToLower(name)] = name
	}
	return byKeysym, byLowerCase
}()

// aliases are the other spellings of allow-listed keys.
var aliases = map[uint32]Keystroke{
	// KP_Enter, Linefeed, ISO_Enter, 3270_Enter and the two newline characters.
	0xff8d: {Name: "Return"}, 0xff0a: {Name: "Return"}, 0xfe34: {Name: "Return"}, 0xfd1e: {Name: "Return"},
	'\n': {Name: "Return"}, '\r': {Name: "Return"},

	'\t': {Name: "Tab"}, 0xff89: {Name: "Tab"}, 0xfe20: {Name: "Tab", Modifiers: Shift},
	'\b': {Name: "BackSpace"}, 0x1b: {Name: "Escape"}, 0x7f: {Name: "Delete"},

	// The keypad.
	0xff80: {Char: ' '}, 0xff95: {Name: "Home"}, 0xff96: {Name: "Left"}, 0xff97: {Name: "Up"},
	0xff98: {Name: "Right"}, 0xff99: {Name: "Down"}, 0xff9a: {Name: "Page_Up"}, 0xff9b: {Name: "Page_Down"},
	0xff9c: {Name: "End"}, 0xff9e: {Name: "Insert"}, 0xff9f: {Name: "Delete"}, 0xffbd: {Char: '='},
}

// The keypad's "*+,-./" and digits are their ASCII codes plus an offset.
const (
	keysymKeypadMultiply = 0xffaa
	keysymKeypad9        = 0xffb9
	keypadOffset         = 0xff80
)

var modifierKeys = map[uint32]Modifiers{
	0xffe1: Shift, 0xffe2: Shift, 0xffe3: Ctrl, 0xffe4: Ctrl,
	0xffe7: Alt, 0xffe8: Alt, 0xffe9: Alt, 0xffea: Alt, // Meta shares Alt's key
	0xffeb: Super, 0xffec: Super,
}

// levelKeys only choose which character another key gives: the locks and
// AltGr. A keysym already names its character, so they are never relayed.
var levelKeys = map[uint32]bool{0xffe5: true, 0xffe6: true, 0xff7f: true, 0xff14: true, 0xfe03: true, 0xff7e: true}

// keystrokeOf looks a keysym up in the allow-list.
func keystrokeOf(keysym uint32) (Keystroke, bool) {
	if code := keysym - unicodeKeysyms; code <= unicode.MaxRune {
		if code > unicode.MaxLatin1 {
			return Keystroke{Char: rune(code)}, typable(rune(code))
		}
		keysym = code
	}
	if name, found := keyNamesByKeysym[keysym]; found {
		return Keystroke{Name: name}, true
	}
	if key, found := aliases[keysym]; found {
		return key, true
	}
	if keysym >= keysymKeypadMultiply && keysym <= keysymKeypad9 {
		return Keystroke{Char: rune(keysym - keypadOffset)}, true
	}
	if char, found := legacyCharacters[keysym]; found {
		return Keystroke{Char: char}, true
	}
	return Keystroke{Char: rune(keysym)}, keysym <= unicode.MaxLatin1 && typable(rune(keysym))
}

// typable admits format characters, since emoji and some scripts need joiners.
func typable(char rune) bool { return unicode.IsGraphic(char) || unicode.Is(unicode.Cf, char) }

// Keysym is the one keysym that stands for the key, or 0 for modifiers alone.
func (k Keystroke) Keysym() uint32 {
	switch {
	case k.Char == 0:
		return namedKeys[k.Name]
	case legacyKeysyms[k.Char] != 0:
		// A layout that has the character has it under this keysym.
		return legacyKeysyms[k.Char]
	case k.Char > unicode.MaxLatin1:
		return unicodeKeysyms + uint32(k.Char)
	case k.Modifiers&Shift != 0:
		return uint32(unicode.ToUpper(k.Char))
	}
	return uint32(k.Char)
}

// Pressed returns the modifiers that must be down for the key. They include
// Shift for a capital or a shifted symbol, which some servers never supply.
func (k Keystroke) Pressed() Modifiers {
	if k.Char >= 'A' && k.Char <= 'Z' || strings.ContainsRune(shiftedSymbols, k.Char) {
		return k.Modifiers | Shift
	}
	return k.Modifiers
}

// CharacterOf returns the character that a keysym types, or 0.
func CharacterOf(keysym uint32) rune {
	if key, allowed := keystrokeOf(keysym); allowed {
		return key.Char
	}
	return 0
}
