package action

import (
	"slices"
	"testing"
)

const (
	shiftKey, rightShiftKey, ctrlKey, altKey, superKey, capsLock = 0xffe1, 0xffe2, 0xffe3, 0xffe9, 0xffeb, 0xffe5
)

// chords feeds key events to a keyboard: a positive keysym goes down, a negative one up.
func chords(events ...int) []string {
	var keyboard Keyboard
	var got []string
	for _, event := range events {
		key, complete, err := keyboard.Event(uint32(max(event, -event)), event > 0)
		if err != nil {
			got = append(got, "refused")
		} else if complete {
			got = append(got, key.String())
		}
	}
	return got
}

func TestKeyboard(t *testing.T) {
	for name, test := range map[string]struct {
		events []int
		want   []string
	}{
		"bare capital":             {[]int{'A', -'A'}, []string{"A"}},
		"capital with Shift":       {[]int{shiftKey, 'A', -shiftKey, -'a', 'b'}, []string{"A", "b"}},
		"Shift and a small letter": {[]int{shiftKey, 'y'}, []string{"Y"}},
		"Shift and a digit":        {[]int{shiftKey, '1', '!'}, []string{"!", "!"}},
		"either Shift holds":       {[]int{shiftKey, rightShiftKey, -shiftKey, 'a'}, []string{"A"}},
		"Caps Lock is not a key":   {[]int{capsLock, -capsLock, 'a'}, []string{"a"}},
		"chord with a capital":     {[]int{ctrlKey, 'S'}, []string{"ctrl+s"}},
		"chord with Shift":         {[]int{shiftKey, ctrlKey, 'S'}, []string{"ctrl+shift+s"}},
		"chord with a symbol":      {[]int{ctrlKey, shiftKey, '='}, []string{"ctrl+plus"}},
		"back tab":                 {[]int{0xfe20, shiftKey, 0xff09}, []string{"shift+Tab", "shift+Tab"}},
		"keypad":                   {[]int{0xffb7, 0xffab, 0xff80, 0xff9f}, []string{"7", "plus", "space", "Delete"}},
		"Super alone":              {[]int{superKey, -superKey}, []string{"super"}},
		"Alt used is no tap":       {[]int{altKey, 'f', altKey, -altKey}, []string{"alt+f"}},
		"Ctrl and Alt is no tap":   {[]int{ctrlKey, altKey, -ctrlKey, -altKey}, nil},
		"Shift alone":              {[]int{shiftKey, -shiftKey}, nil},
		"up alone":                 {[]int{-0xff0d, -superKey}, nil},
		"repeat":                   {[]int{'a', 'a', -'a'}, []string{"a", "a"}},
		"Unicode":                  {[]int{0x01000061, 0x010065e5, 0x06d6, 0xe9, 0x20ac}, []string{"a", "日", "ж", "é", "€"}},
		"full-width hyphen":        {[]int{0x0100ff0d}, []string{"－"}},
		"not listed":               {[]int{0x1234ff0d, 0xff15, 0xfed5, 0x03, 0x01000085, 0x0100d800}, slices.Repeat([]string{"refused"}, 6)},
		"every Enter": {
			[]int{0xff0d, 0xff8d, 0xff0a, 0x0a, 0x0d, 0x0100000a, 0x0100000d, 0xfe34, 0xfd1e},
			slices.Repeat([]string{"Return"}, 9),
		},
	} {
		if got := chords(test.events...); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestWhatIsSentReadsBackAsWhatWasJudged(t *testing.T) {
	for keysym := range uint32(0x10000) {
		for _, keysym := range []uint32{keysym, unicodeKeysyms + keysym} {
			key, allowed := keystrokeOf(keysym)
			for _, held := range []Modifiers{0, Shift, Ctrl, Ctrl | Shift} {
				if !allowed || held&Ctrl != 0 && key.Char > 0x7f {
					continue
				}
				judged := Keystroke{key.Modifiers | held, key.Char, key.Name}.canonical()
				sent, _ := keystrokeOf(judged.Keysym())
				sent.Modifiers = judged.Pressed()
				if sent.canonical() != judged {
					t.Fatalf("keysym %#x with %q: judged %q, sent %q", keysym, held, judged, sent.canonical())
				}
			}
		}
	}
}

func TestChordsRoundTrip(t *testing.T) {
	for held := range Super << 1 {
		for char := ' '; char <= '~'; char++ {
			key := Keystroke{Modifiers: held, Char: char}.canonical()
			if parsed, err := ParseKeystroke(key.String()); err != nil || parsed != key {
				t.Errorf("%q parsed as %q, %v", key, parsed, err)
			}
		}
	}
	for _, bad := range []string{"", "ctrl+", "hyper+a", "ctrl+nokey"} {
		if key, err := ParseKeystroke(bad); err == nil {
			t.Errorf("%q parsed as %q", bad, key)
		}
	}
}

func TestZeroValuesDeny(t *testing.T) {
	if (Verdict{}).Decision.Allows() || (Risk{}).Resolved() || (Risk{}).Tier() != TierRestricted {
		t.Error("a zero value allows")
	}
}
