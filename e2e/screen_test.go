package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

func (r *rig) screenshot(address string) *image.RGBA {
	r.Helper()
	agent, err := testenv.Dial(address, "")
	r.must(err)
	defer agent.Close()
	picture, err := agent.Screenshot()
	r.must(err)
	return picture
}

// xPixels returns a window's pixels as the X server has them.
func (r *rig) xPixels(window string) string {
	r.Helper()
	pixels, err := r.desktop.Command("import", "-silent", "-window", window, "-depth", "8", "rgba:-").Output()
	r.must(err)
	return string(pixels)
}

func (r *rig) awaitTruePixels(want bool) {
	r.Helper()
	wait.For(r, func() error {
		if same := r.xPixels("root") == string(r.screenshot(r.address).Pix); same != want {
			return fmt.Errorf("the gateway's pixels equal the X server's: %t", same)
		}
		return nil
	})
}

func TestBannerShowsOnlyInTheAgentsCopyAndCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	onBothServers(t, func(r *rig) {
		r.withMailer().withGate()
		r.send(r.agent().Click(r.at("Italic")))
		r.awaitFired("Italic")
		r.awaitTruePixels(true)
		r.must(r.agent().Click(r.at("Send")).Sync())
		bottom := func(picture *image.RGBA) []byte { return picture.Pix[picture.PixOffset(0, 750):] }
		if bytes.Equal(bottom(r.screenshot(r.address)), bottom(r.screenshot(r.desktop.VNCAddress))) {
			r.Error("the screenshot straight after a refusal has no banner")
		}
		r.keepPicture(r.address)
		r.expectHarmless()
		r.awaitTruePixels(true)

		r.withGate("--no-banner")
		r.must(r.agent().Click(r.at("Send")).Sync())
		r.awaitRecord("refused click")
		if !bytes.Equal(bottom(r.screenshot(r.address)), bottom(r.screenshot(r.desktop.VNCAddress))) {
			r.Error("there is a banner under --no-banner")
		}
	})
}

func TestTigerVNCViewerShowsTheRightPixels(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{Width: 1000, Height: 700}).withMailer().withGate()
	r.send(r.agent().Type("Seen through the gate").Click(r.at("Italic")))
	r.awaitFired("Italic")
	watcher := newRig(t, testenv.Options{})
	_, err := watcher.desktop.Run("xdotool", "mousemove", "0", "0")
	r.must(err)
	for _, encoding := range []string{"ZRLE", "Hextile", "Raw"} {
		viewer := watcher.launch("rfbgate", "xtigervncviewer", "-AutoSelect=0", "-FullColor", "-PreferredEncoding", encoding,
			"-ViewOnly", "-MenuKey=", strings.Replace(r.address, ":", "::", 1))
		// The window manager names the active window a moment after it has given it the focus.
		var window string
		wait.For(t, func() (err error) {
			window, err = watcher.desktop.Run("xdotool", "getactivewindow")
			return err
		})
		for _, button := range []string{"Bold", "Italic"} {
			r.must(r.agent().Click(r.at(button)).Sync())
			wait.For(t, func() error {
				if watcher.xPixels(window) != r.xPixels("root") {
					return errors.New("the viewer's pixels differ from the desktop's")
				}
				return nil
			})
		}
		viewer.Stop()
	}
}

func TestStalledViewerStallsNobody(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer().withGate()
	stalled := r.rawAgent()
	for _, button := range []string{"Bold", "Italic", "Bold", "Italic", "Bold", "Italic"} {
		_, err := stalled.Write([]byte{3, 0, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff})
		r.must(err)
		r.must(r.agent().Click(r.at(button)).Sync())
	}
	r.awaitFired("Bold", "Italic", "Bold", "Italic", "Bold", "Italic")
	r.awaitTruePixels(true)
}

func TestClicksAndFramesFollowAResize(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer().withGate()
	_, err := r.desktop.Run("xrandr", "-s", "1024x768")
	r.must(err)
	wait.For(t, func() error {
		agent := r.agent()
		if err := agent.Close(); err != nil || agent.Size().X == 1024 {
			return err
		}
		return errors.New("the gateway has not followed the resize")
	})
	r.send(r.agent().Click(image.Pt(60000, 60000)).Click(r.at("Italic")))
	r.awaitFired("Italic")
	r.awaitRecord("relayed click at 1023,767")
	r.awaitTruePixels(true)
}
