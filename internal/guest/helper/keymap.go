package helper

import (
	"context"
	"strings"

	"github.com/jezek/xgb/xproto"

	"github.com/rfbgate/rfbgate/action"
)

// usRows are the keys of a US keyboard, by the keycode that X gives the first of each row.
var usRows = map[int]string{10: "1234567890-=", 24: "qwertyuiop[]", 38: "asdfghjkl;'`", 51: `\zxcvbnm,./`}

const firstKeycode = 8

// Keymap says which of the characters the keyboard lacks.
func (h *Helper) Keymap(ctx context.Context, characters string) (action.Keymap, error) {
	keys, err := within(ctx, h.display.Keysyms)
	if err != nil {
		return action.Keymap{}, err
	}
	present := map[rune]bool{}
	for _, keysyms := range keys {
		for _, keysym := range keysyms {
			present[action.CharacterOf(uint32(keysym))] = true
		}
	}
	var missing strings.Builder
	for _, char := range characters {
		if !present[char] {
			present[char] = true // each is listed once
			missing.WriteRune(char)
		}
	}
	return action.Keymap{Missing: missing.String(), Places: placesOf(keys, h.display.Group())}, nil
}

// placesOf prefers the lowest level of a character that is on several keys.
func placesOf(keys [][]xproto.Keysym, group int) map[string]action.KeyPlace {
	// The core protocol lists two levels of the first two layouts, and then the first one's further levels.
	columns := map[int][]int{0: {0, 1, 4, 5}, 1: {2, 3}}[group]
	places := map[string]action.KeyPlace{" ": {Key: " "}}
	for level, column := range columns {
		for first, row := range usRows {
			for offset, key := range row {
				index := first + offset - firstKeycode
				if index >= len(keys) || column >= len(keys[index]) {
					continue
				}
				char := string(action.CharacterOf(uint32(keys[index][column])))
				if _, placed := places[char]; !placed && char != "\x00" {
					places[char] = action.KeyPlace{Key: string(key), Shift: level%2 == 1, AltGr: level >= 2}
				}
			}
		}
	}
	return places
}
