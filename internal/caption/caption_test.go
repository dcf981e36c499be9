package caption

import (
	"image"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font/basicfont"
)

func TestCaptionFitsAnyTextOnAnyScreen(t *testing.T) {
	for _, text := range []string{"\x00\x1b[2J\xff\u202e", "送信 🙂", strings.Repeat("W", 1<<20), strings.Repeat("a\n", 9999), strings.Repeat("\u0301", 999)} {
		for _, size := range []image.Point{{}, {1, 1}, {30, 500}, {500, 20}, {1280, 900}, {7680, 4320}} {
			screen := image.Rectangle{Max: size}
			banner := Draw(text, screen, Red)
			if banner == nil && size.Y >= 900 || banner != nil && (!banner.Rect.In(screen) || banner.Rect.Dy() > 5*max(size.X/90, 15)) {
				t.Errorf("%.9q on %v: got %v", text, size, banner)
			}
		}
	}
	if got := legible(" a\r\n\tb\u202ec\x00 "); got != "a b c" {
		t.Errorf("got %q", got)
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string][]string{
		"short":                              {"short"},
		"ten letter words":                   {"ten letter", "words"},
		"refused click on it":                {"refused", "click on", "it"},
		"a abcdefghijklmn":                   {"a abcdefgh", "ijklmn"},
		"0123456789012345678901234567890123": {"0123456789", "0123456789", "012345678…"},
	} {
		if got := wrap(basicfont.Face7x13, text, 70); !slices.Equal(got, want) {
			t.Errorf("got %q, expected %q", got, want)
		}
	}
}
