package framebuffer

import (
	"bytes"
	"image"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font/basicfont"
)

func TestBannerIsOnlyInWhatViewersAreSent(t *testing.T) {
	screen := sizedScreen(800, 600)
	clean := screen.Crop(everywhere)
	early := screen.NewView()
	defer early.Close()
	early.Update(everywhere, false)
	woken(early)

	screen.ShowBanner("Refused: click on button 'Send'")
	late := screen.NewView()
	defer late.Close()
	for _, view := range []*View{early, late} {
		frame, areas := view.Update(everywhere, true)
		box := frame.overlay.bounds
		if !woken(view) || len(areas) != 1 || !box.In(areas[0]) {
			t.Errorf("got %v for a banner at %v", areas, box)
		}
		if offCentre := box.Min.X + box.Max.X - 800; box.Min.Y < 550 || offCentre < -1 || offCentre > 1 {
			t.Errorf("got a banner at %v", box)
		}
		if frame.At(box.Min.X, box.Min.Y) != bannerColour || !bytes.Contains(frame.Crop(box).Pix, []byte{255, 255, 255, 255}) {
			t.Error("got no white text on red")
		}
		if !samePicture(view.Crop(everywhere), clean) || !samePicture(screen.Crop(everywhere), clean) {
			t.Error("a crop shows the banner")
		}
	}

	resize(screen, 800, 300)
	if frame, _ := early.Update(everywhere, true); frame.At(400, 290) != bannerColour {
		t.Error("the banner did not follow a resize")
	}
	screen.HideBanner()
	if frame, areas := early.Update(everywhere, true); len(areas) != 1 || !samePicture(frame.Crop(everywhere), screen.Crop(everywhere)) {
		t.Errorf("the banner stayed, with damage %v", areas)
	}
}

func TestBannerFitsAnyTextOnAnyScreen(t *testing.T) {
	for _, text := range []string{"\x00\x1b[2J\xff\u202e", "送信 🙂", strings.Repeat("W", 1<<20), strings.Repeat("a\n", 9999), strings.Repeat("\u0301", 999)} {
		for _, size := range []image.Point{{}, {1, 1}, {30, 500}, {500, 20}, {1280, 900}, {7680, 4320}} {
			screen := image.Rectangle{Max: size}
			banner := drawBanner(legible(text), screen)
			if banner == nil && size.Y >= 900 || banner != nil && (!banner.bounds.In(screen) || banner.bounds.Dy() > 5*max(size.X/90, 15)) {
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
