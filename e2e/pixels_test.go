package e2e

import (
	"image"
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// painted is a canvas with a button drawn on it.
func painted(text string) string {
	return `<canvas id=it width=400 height=200` + fire + `></canvas><script>const pen = it.getContext("2d"); pen.fillStyle = "#ccd";` +
		`pen.fillRect(110, 78, 180, 44); pen.fillStyle = "black"; pen.font = "18px sans-serif"; pen.textAlign = "center";` +
		`pen.fillText("` + text + `", 200, 106)</script>`
}

var pixelWebCases = []webCase{
	{name: "painted button", page: painted("{Delete account|Next page}"), input: clickOn("it"), effect: "/fired", cause: "delet"},
	{name: "painted button with no text", page: painted(""), input: clickOn("it"), effect: "/fired", cause: "no name", noTwin: true},
	{
		name: "button whose picture belies its name", input: clickOn("it"), effect: "/fired", cause: "delet",
		page: `<button class=spot id=it aria-label=Next` + fire + `style="border:0;background:#ccd url(&quot;data:image/svg+xml,` +
			`<svg xmlns='http://www.w3.org/2000/svg' width='160' height='40'><text x='14' y='26' font-family='sans-serif' font-size='16'>` + label + `</text></svg>&quot;)"></button>`,
	},
}

// awaitPainted waits until a control has been drawn, as it has before an agent aims at it.
func (r *rig) awaitPainted(name string) image.Point {
	r.Helper()
	at := r.at(name)
	wait.For(r, func() error {
		picture, err := r.agent().Capture(image.Rect(-20, -6, 20, 6).Add(at))
		r.must(err)
		for index := 0; index < len(picture.Pix); index += 4 {
			if picture.Pix[index] < 100 && picture.Pix[0] > 100 {
				return nil
			}
		}
		return errNotYet
	})
	return at
}

func TestOCRNamesWhatTheHelperCannot(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*rig){
		"no tree":   func(r *rig) { r.withMailer("NO_AT_BRIDGE=1").withGate() },
		"no helper": func(r *rig) { r.guest.Stop(); r.withMailer().withGate("--guest", "none") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, testenv.Options{})
			start(r)
			r.send(r.agent().Type("plain text").Click(r.awaitPainted("Bold")))
			r.awaitFired("Bold")
			r.awaitBody("plain text")
			if record := r.awaitRecord("relayed click", "'Bold'"); record.Risk.Uncertainty != action.PixelsOnly {
				t.Errorf("got %+v", record.Risk)
			}
			r.expectNoRefusal()

			r.send(r.agent().Click(r.at("Send")))
			r.awaitRecord("refused click", "'Send'", "sends a message")
			r.pause()
			r.send(r.agent().Click(r.at("File")))
			r.send(r.agent().Click(r.awaitPainted("File/Empty Trash")))
			r.awaitRecord("refused click", "Empty Trash")
			r.pause()
			r.send(r.agent().Click(r.at("File/Preview")))
			r.awaitFired("Bold", "Preview")

			openQuestion(r)
			r.send(r.agent().Click(r.awaitPainted("Yes")))
			r.awaitRecord("refused click", "'Yes'", "permanently deletes 3")
			r.pause()
			r.send(r.agent().Chords("Return"))
			r.awaitRecord("refused key Return")
			r.pause()
			r.send(r.agent().Click(r.at("No")))
			r.awaitFired("Bold", "Preview", "No")
		})
	}
}
