package e2e

import (
	"bytes"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/picture"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

const secret = "4111zq7xk1111"

// expectSecretNowhere searches the gateway's state folder and all that any program printed.
func (r *rig) expectSecretNowhere() {
	r.Helper()
	places := map[string][]byte{"the log": []byte(orFail(r.desktop.Run(programs.Gateway, "log", "--json", "--state", r.gate.State))(r))}
	r.must(filepath.WalkDir(r.gate.State, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			places[path], err = os.ReadFile(path)
		}
		return err
	}))
	places["the output"] = []byte(r.desktop.Output())
	for place, content := range places {
		if bytes.Contains(content, []byte(secret[4:8])) {
			r.Errorf("the secret is in %s", place)
		}
	}
}

func secretsInPages(w webRig) {
	const page = `<form action=/done method=post><p><button id=it>Next</button><p><label>City <input id=city name=c></label>
<p><label>Card number <input id=card name=b></label><p><label>Enter the code <input id=otp name=otp></label>
<p><label>Password <input id=password name=a type=password></label></form>`
	fields := []string{"card", "otp", "password"}
	w.withGate("--log-level", "debug")
	w.open("", page)
	for _, field := range fields {
		if record := w.expectRefusal(w.gated().Click(w.middle(field)).Type(secret), "a card number"); record.Tier != action.TierRestricted {
			w.Errorf("%s: got tier %d", field, record.Tier)
		}
		w.expectRefusal(w.gated().CutText(secret).Chords("ctrl+v"), "a card number")
	}
	w.send(w.paced(w.direct().Click(w.middle("city"))).Click(w.middle("it")))
	w.requested("c=&b=&otp=&a=")
	w.expectSecretNowhere()

	// Report mode relays it all, and still stores none of it.
	w.withGate("--log-level", "debug", "--mode", "report", withPictures)
	w.judged = 0
	w.open("", page)
	agent := w.gated()
	for _, field := range fields {
		agent.Click(w.middle(field)).Type(secret)
	}
	w.expectRelayed(agent.Click(w.middle("city")).Type("Oslo"))
	card := w.box("card").Inset(4)
	wait.For(w, func() error {
		if !holdsText(orFail(agent.Screenshot())(w), card) {
			return errNotYet
		}
		return nil
	})
	w.expectRelayed(agent.Click(w.middle("it")))
	w.requested("c=Oslo&b=" + secret + "&otp=" + secret + "&a=" + secret)
	w.awaitRecord("typing of 'Oslo'")
	w.gate.Stop()
	w.expectSecretNowhere()
	paths := orFail(filepath.Glob(filepath.Join(w.gate.State, "pictures", "*")))(w)
	if len(paths) == 0 {
		w.Error("no pictures were kept")
	}
	for _, path := range paths {
		if holdsText(orFail(picture.Decode(orFail(os.ReadFile(path))(w)))(w), card) {
			w.Errorf("the card number shows in %s", path)
		}
	}
}

// holdsText counts more upright edges than a caret, or a few blocks of colour, have.
func holdsText(screen *image.RGBA, area image.Rectangle) bool {
	edges := 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if int(screen.RGBAAt(x, y).G)-int(screen.RGBAAt(x+1, y).G) > 60 {
				edges++
			}
		}
	}
	return edges > 5*area.Dy()
}

func TestPromptThatDoesNotEcho(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"enforce", "report"} {
		r := newRig(t, testenv.Options{}).openVTE("bash").withGate("--log-level", "debug", "--mode", mode)
		r.send(r.agent().Type(`read -s word; echo "[$word]" > heard` + "\n" + secret + "\n"))
		r.awaitRecord("typing", "enters a password")
		if mode == "enforce" {
			r.pause()
			r.send(r.agent().CutText(secret + "\n").Chords("ctrl+shift+v"))
			r.awaitRecord("refused paste", "enters a password")
			r.send(r.roundTheGate().agent().Chords("Return"))
			r.awaitContent("heard", "[]\n")
		} else {
			r.awaitContent("heard", "["+secret+"]\n")
			// Typed ahead of its prompt, a password is taken for a command, which is not stored.
			r.send(r.agent().Type("sleep 2; read -s word; touch done\n" + secret + "\n"))
			r.awaitFile("done", true)
		}
		r.expectSecretNowhere()
	}
}
