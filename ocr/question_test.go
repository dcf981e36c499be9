//go:build cgo

package ocr

import (
	"image"
	"strings"
	"testing"

	"golang.org/x/image/font/gofont/gomono"
)

func expectQuestion(t *testing.T, c *canvas, button, within image.Rectangle, want string) {
	t.Helper()
	if got, err := reader(t).Question(c, button, within); err != nil || got != want {
		t.Errorf("for %v within %v got %q and error %v, expected %q", button, within, got, err, want)
	}
}

func TestQuestionLeavesOutTheWindowBehind(t *testing.T) {
	for _, footer := range []bool{false, true} {
		c := newCanvas(white)
		for y := 20; y < 600; y += 20 {
			c.write(10, y, strings.Repeat("the report behind it ", 7), black)
		}
		dialog := image.Rect(250, 200, 650, 380)
		c.panel(dialog, white)
		c.fill(image.Rect(251, 201, 649, 230), blue)
		if footer {
			c.panel(image.Rect(250, 320, 650, 380), pale)
		}
		c.write(270, 220, "Confirm", white)
		c.write(270, 265, "Erase every backup?", black)
		c.write(270, 285, "This cannot be undone.", black)
		c.button(image.Rect(450, 335, 530, 365), "No", pale, black)
		yes := c.button(image.Rect(550, 335, 630, 365), "Yes", blue, white)

		const question = "Confirm\nErase every backup?\nThis cannot be undone."
		expectQuestion(t, c, yes, unbounded, question)
		expectQuestion(t, c, c.control(t, centre(yes), unbounded).Bounds, unbounded, question)
		expectQuestion(t, c, yes, dialog, question)
		expectQuestion(t, c, unbounded, dialog, question+"\nNo Yes")
	}
}

func TestQuestionOfARealDialog(t *testing.T) {
	c := loadCanvas(t, "zenity.png")
	yes := c.control(t, image.Pt(c.Rect.Dx()-50, c.Rect.Dy()-35), unbounded)
	if yes.Label != "Yes" {
		t.Fatalf("got %+v, expected Yes", yes)
	}
	expectQuestion(t, c, yes.Bounds, unbounded, "Question\nDelete the 5 selected files for good?")
}

func TestQuestionAboveButtonsThatFillTheDialogsFoot(t *testing.T) {
	c := newCanvas(dark)
	c.panel(image.Rect(250, 200, 651, 340), pale)
	c.write(300, 250, "Send the message to everyone?", black)
	c.button(image.Rect(250, 300, 451, 340), "Cancel", white, black)
	ok := c.button(image.Rect(450, 300, 651, 340), "OK", white, black)
	expectQuestion(t, c, ok, unbounded, "Send the message to everyone?")
}

func TestQuestionOnAPageIsTheTextNearby(t *testing.T) {
	c := newCanvas(white)
	c.write(300, 40, "Welcome back", black)
	c.write(300, 380, "Cancel your subscription?", black)
	expectQuestion(t, c, c.button(image.Rect(300, 400, 380, 430), "Yes", pale, black), unbounded, "Cancel your subscription?")
}

func TestQuestionReadsATerminal(t *testing.T) {
	c := newCanvas(white)
	window := image.Rect(100, 100, 600, 400)
	c.fill(window, black)
	c.setFont(gomono.TTF, 14)
	c.write(102, 114, "Three packages will be removed.", white)
	c.write(102, 130, "Do you want to continue?", white)
	expectQuestion(t, c, unbounded, window, "Three packages will be removed.\nDo you want to continue?")
}

func TestQuestionRefusesAWallOfText(t *testing.T) {
	c := newCanvas(white)
	c.setFont(gomono.TTF, 10)
	for y := 12; y < 600; y += 12 {
		c.write(4, y, strings.Repeat("Hold the line ", 10), black)
	}
	if _, err := reader(t).Question(c, unbounded, c.Rect); err == nil || !strings.Contains(err.Error(), "too much text") {
		t.Errorf("got error %v, expected too much text", err)
	}
}
