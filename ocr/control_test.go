//go:build cgo

package ocr

import (
	"image"
	"image/color"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
)

// unspaced allows for Tesseract, which may lose the space after a narrow word.
func unspaced(text string) string { return strings.ReplaceAll(text, " ", "") }

func TestButtonIsReadFromAnywhereInsideIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	labels := []string{"Next page", "Delete account", "OK", "No", "Send", "Buy now", "Move to Trash", "I agree", "Add a card"}
	inks := [][2]color.Color{{pale, black}, {dark, white}, {blue, white}, {red, white}, {pale, grey}, {white, blue}}
	fonts := [][]byte{goregular.TTF, gobold.TTF, gomono.TTF}
	for round := range 54 {
		c, label, ink := newCanvas(inks[random.IntN(2)][0]), labels[round%len(labels)], inks[random.IntN(len(inks))]
		size := 13 + random.IntN(20)
		c.setFont(fonts[round/len(labels)%len(fonts)], float64(size))
		box := c.button(image.Rect(0, 0, c.width(label)+16+random.IntN(120), size+12+random.IntN(60)).Add(image.Pt(200, 200)), label, ink[0], ink[1])
		at := box.Min.Add(image.Pt(1+random.IntN(box.Dx()-2), 1+random.IntN(box.Dy()-2)))
		for _, within := range []image.Rectangle{unbounded, box} {
			got := c.control(t, at, within)
			if !strings.EqualFold(unspaced(got.Label), unspaced(label)) || got.Blank || !box.Inset(1).In(got.Bounds) || !got.Bounds.In(box) {
				t.Errorf("round %d, %d px, at %v within %v: got %+v, expected %q in %v", round, size, at, within, got, label, box)
			}
		}
	}
}

func TestNeighboursAreNeverNamed(t *testing.T) {
	c := newCanvas(white)
	// The buttons share their borders, and the last has no text.
	labels := []string{"Keep", "Delete", ""}
	for i, label := range labels {
		c.button(image.Rect(100+70*i, 100, 171+70*i, 130), label, pale, black)
	}
	for x := 100; x <= 310; x++ {
		want := ""
		if (x-100)%70 != 0 {
			want = labels[(x-100)/70]
		}
		c.expect(t, image.Pt(x, 115), want)
	}
	c.expect(t, image.Pt(135, 134), "")
}

func TestFlatControlsOnOneSurface(t *testing.T) {
	c := newCanvas(white)
	c.panel(image.Rect(100, 100, 500, 150), pale)
	cancel, remove := c.write(115, 130, "Cancel", blue), c.write(440, 130, "Delete", blue)
	c.expect(t, centre(cancel), "Cancel")
	c.expect(t, centre(remove), "Delete") // it is not Cancel's shortcut
	c.expect(t, image.Pt(300, 125), "")

	x := 100
	var boxes []image.Rectangle
	titles := []string{"File", "Edit", "Search", "View"}
	c.panel(image.Rect(90, 200, 330, 226), pale)
	for _, title := range titles {
		boxes = append(boxes, c.write(x, 218, title, black))
		x += c.width(title) + 16
	}
	for i, box := range boxes {
		c.expect(t, image.Pt(box.Min.X-4, 213), titles[i])
		c.expect(t, image.Pt(box.Max.X+4, 213), titles[i])
	}
}

func TestMenuRowsGiveTheirLabel(t *testing.T) {
	for _, test := range []struct {
		file   string
		across []int // the icon or check mark, the label, the gap and the shortcut
		rows   map[int]string
	}{
		{"gtk-menu.png", []int{12, 45, 200, 320}, map[int]string{119: "Paste", 144: "Paste Special", 169: "Delete Selection", 194: "Delete Line", 271: "Move"}},
		{"qt-menu.png", []int{14, 45, 150, 200}, map[int]string{16: "Theme", 62: "Always on Top", 108: "Show Toolbar", 154: "Hide Passwords"}},
		{"qt-dark-menu.png", []int{25, 55, 170, 215}, map[int]string{39: "Open Database...", 154: "Close Database", 371: "Export", 405: "Quit"}},
	} {
		t.Run(test.file, func(t *testing.T) {
			c := loadCanvas(t, test.file)
			for y, label := range test.rows {
				for _, x := range test.across {
					c.expect(t, image.Pt(x, y), label)
				}
			}
		})
	}
}

func TestLitMenuRowGivesItsLabel(t *testing.T) {
	for _, shortcut := range []string{"Ctrl+Shift+T", "Alt+Return", "F2"} {
		c := newCanvas(white)
		c.fill(image.Rect(100, 100, 400, 125), blue)
		c.write(128, 117, "Move to Trash", white)
		c.expect(t, centre(c.write(390-c.width(shortcut), 117, shortcut, white)), "Move to Trash")
	}
}

func TestLinkAtTheEndOfARowIsNotAShortcut(t *testing.T) {
	for _, test := range []struct {
		link string
		ink  color.Color
		want string
	}{
		{"Remove", black, "Remove"},
		{"Delete", red, "Delete"},
		{"Delete", black, ""}, // it could be either
	} {
		c := newCanvas(white)
		c.panel(image.Rect(100, 100, 400, 200), pale)
		for i, name := range []string{"Budget", "Letters", "Photos"} {
			c.write(115, 125+30*i, name, black)
			c.write(335, 125+30*i, test.link, test.ink)
		}
		c.expect(t, image.Pt(355, 150), test.want)
		c.expect(t, image.Pt(135, 150), "Letters")
	}
}

func TestIconsHaveNoLabel(t *testing.T) {
	c := loadCanvas(t, "toolbar.png")
	for x := 0; x < c.Rect.Dx(); x += 5 {
		c.expect(t, image.Pt(x, c.Rect.Dy()/2), "")
	}
}

func TestCheckBoxGivesItsLabel(t *testing.T) {
	c := newCanvas(pale)
	c.panel(image.Rect(100, 100, 116, 116), white)
	c.expect(t, centre(c.write(122, 113, "Share my location", black)), "Share my location")
	c.expect(t, image.Pt(108, 108), "Share my location")
}

func TestShadowIsNotInk(t *testing.T) {
	c := newCanvas(white)
	c.panel(testButton, blue)
	c.write(116, 122, "Publish changes", color.RGBA{0, 0, 60, 255})
	c.expect(t, centre(c.write(115, 120, "Publish changes", white)), "Publish changes")
}

func TestButtonOfTwoLines(t *testing.T) {
	c := newCanvas(white)
	c.panel(image.Rect(100, 100, 220, 160), red)
	c.write(160-c.width("Delete my")/2, 126, "Delete my", white)
	c.write(160-c.width("account")/2, 144, "account", white)
	c.expect(t, image.Pt(160, 142), "Delete my account")
}

func TestRunningTextGivesThePhraseUnderThePoint(t *testing.T) {
	c := newCanvas(white)
	before := c.write(50, 100, "You may ", black)
	link := c.write(before.Max.X, 100, "close your account", blue)
	after := c.write(link.Max.X, 100, " at any time. Nothing is kept.", black)
	below := c.write(50, 118, "Another line follows", black)
	c.expect(t, centre(link), "close your account")
	c.expect(t, image.Pt(after.Min.X+30, 95), "at any time.")
	c.expect(t, image.Pt(after.Max.X-30, 95), "Nothing is kept.")
	c.expect(t, centre(below), "Another line follows")
	if got := c.control(t, centre(link), link); got.Label != "close your account" {
		t.Errorf("got %+v within the link's own box", got)
	}

	c.setFont(gomono.TTF, 14)
	c.expect(t, centre(c.write(50, 300, "Delete all my files", black)), "Delete all my files")
}

func TestBlankIsOnlyOpenBackground(t *testing.T) {
	c := newCanvas(white)
	c.button(image.Rect(20, 20, 220, 100), "", blue, white)
	c.button(image.Rect(20, 300, 520, 560), "Erase disk", red, white)
	c.fill(image.Rect(700, 100, 716, 116), color.Gray{Y: 252})
	c.write(400, 50, "Some text", black)
	for at, blank := range map[image.Point]bool{
		{750, 300}: true,
		{899, 599}: true,
		{120, 60}:  false, // a button with no text
		{708, 108}: false, // an icon that can hardly be seen
		{230, 60}:  false, // beside it
		{430, 68}:  false, // under the text
		{60, 340}:  false, // far from a huge button's label
		{490, 530}: false,
	} {
		if got := c.control(t, at, unbounded); got.Blank != blank || got.Blank && got.Label != "" {
			t.Errorf("at %v got %+v, expected blank to be %t", at, got, blank)
		}
	}
	if got := c.control(t, image.Pt(750, 300), image.Rect(700, 280, 800, 320)); got != (Control{Bounds: image.Rect(700, 280, 800, 320)}) {
		t.Errorf("got %+v for a small empty box, expected only its bounds", got)
	}
}

func TestWithinHidesWhatIsOutside(t *testing.T) {
	c := newCanvas(white)
	first := c.write(100, 100, "Archive ", black)
	second := c.write(first.Max.X, 100, "Remove", black)
	if got := c.control(t, centre(second), second); got.Label != "Remove" || !got.Bounds.In(second) {
		t.Errorf("got %+v, expected Remove in %v", got, second)
	}
}

func TestNoiseIsNeitherLabelNorBlank(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, grain := range []int{1, 3, 9} {
		c := newCanvas(white)
		for y := 0; y < c.Rect.Dy(); y += grain {
			for x := 0; x < c.Rect.Dx(); x += grain {
				if random.IntN(4) == 0 {
					c.fill(image.Rect(x, y, x+grain, y+grain), black)
				}
			}
		}
		for range 3 {
			c.expect(t, image.Pt(random.IntN(900), random.IntN(600)), "")
		}
	}
}

func TestAnyBoxAndPointIsSafe(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	c := loadCanvas(t, "qt-menu.png")
	for range 150 {
		at := image.Pt(random.IntN(c.Rect.Dx()), random.IntN(c.Rect.Dy()))
		reach := 1 << random.IntN(8)
		within := image.Rect(at.X-random.IntN(reach), at.Y-random.IntN(reach), at.X+1+random.IntN(reach), at.Y+1+random.IntN(reach))
		if got := c.control(t, at, within); !got.Bounds.In(within) || got.Blank {
			t.Errorf("at %v within %v got %+v", at, within, got)
		}
		if _, err := reader(t).Question(c, unbounded, pixelAt(at).Inset(-reach/8)); err != nil {
			t.Error(err)
		}
	}
}
