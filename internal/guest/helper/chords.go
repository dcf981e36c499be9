package helper

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

// binding is the keys of one control.
type binding struct {
	ref          atspi.Ref
	role         string
	mnemonic     rune
	accelerators []action.Keystroke
}

func (b binding) underlines(char rune) bool { return char != 0 && b.mnemonic == unicode.ToLower(char) }

// parseBinding reads GTK's "s;<Alt>f:s;<Primary>s" (mnemonic, path,
// accelerator), a button's "<Alt>d", or Qt's "Ctrl+S".
func parseBinding(node *atspi.Node, text string) binding {
	bound := binding{ref: node.Ref, role: node.Role}
	parts := strings.Split(text, ";")
	if len(parts) >= 3 {
		if key, valid := parseChord(parts[0]); valid {
			bound.mnemonic = unicode.ToLower(key.Char)
		}
		parts = []string{strings.Join(parts[2:], ";")}
	}
	for _, part := range parts {
		key, valid := parseChord(part)
		if !valid {
			continue
		}
		if key.Modifiers == action.Alt && key.Char != 0 && bound.mnemonic == 0 {
			bound.mnemonic = key.Char
			if !menuItemRoles[node.Role] {
				continue
			}
		}
		bound.accelerators = append(bound.accelerators, key)
	}
	return bound
}

var chordModifier = regexp.MustCompile(`^(?:<(\w+)>|(\w+)\+)(.+)$`)

var chordModifiers = map[string]string{
	"primary": "ctrl", "control": "ctrl", "ctrl": "ctrl", "alt": "alt", "mod1": "alt", "shift": "shift",
	"super": "super", "mod4": "super", "meta": "super",
}

// chordKeys maps X keysym names and Qt's names, in lower case, to those of a chord.
var chordKeys = map[string]string{
	"del": "Delete", "ins": "Insert", "esc": "Escape", "enter": "Return", "pgup": "Page_Up", "pgdown": "Page_Down",
	"prior": "Page_Up", "next": "Page_Down", "iso_left_tab": "shift+Tab", "+": "plus", "add": "plus", "subtract": "-",
	"multiply": "*", "divide": "/", "minus": "-", "equal": "=", "comma": ",", "period": ".", "slash": "/", "backslash": `\`,
	"semicolon": ";", "colon": ":", "apostrophe": "'", "quotedbl": `"`, "grave": "`", "asciitilde": "~", "exclam": "!",
	"at": "@", "numbersign": "#", "dollar": "$", "percent": "%", "asciicircum": "^", "ampersand": "&", "asterisk": "*",
	"parenleft": "(", "parenright": ")", "underscore": "_", "bracketleft": "[", "bracketright": "]", "braceleft": "{",
	"braceright": "}", "bar": "|", "less": "<", "greater": ">", "question": "?",
}

func parseChord(text string) (action.Keystroke, bool) {
	chord := ""
	for match := chordModifier.FindStringSubmatch(text); match != nil; match = chordModifier.FindStringSubmatch(text) {
		modifier, known := chordModifiers[strings.ToLower(match[1]+match[2])]
		if !known {
			return action.Keystroke{}, false
		}
		chord, text = chord+modifier+"+", match[3]
	}
	text = strings.TrimPrefix(strings.ToLower(text), "kp_")
	if name, found := chordKeys[text]; found {
		text = name
	}
	key, err := action.ParseKeystroke(chord + text)
	return key, err == nil
}
