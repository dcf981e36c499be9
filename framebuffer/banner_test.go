package framebuffer

import (
	"bytes"
	"image"
	"testing"

	"github.com/rfbgate/rfbgate/internal/caption"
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
		if frame.At(box.Min.X, box.Min.Y) != caption.Red || !bytes.Contains(frame.Crop(box).Pix, []byte{255, 255, 255, 255}) {
			t.Error("got no white text on red")
		}
		if !samePicture(view.Crop(everywhere), clean) || !samePicture(screen.Crop(everywhere), clean) {
			t.Error("a crop shows the banner")
		}
	}

	resize(screen, 800, 300)
	if frame, _ := early.Update(everywhere, true); frame.At(400, 290) != caption.Red {
		t.Error("the banner did not follow a resize")
	}
	screen.HideBanner()
	if frame, areas := early.Update(everywhere, true); len(areas) != 1 || !samePicture(frame.Crop(everywhere), screen.Crop(everywhere)) {
		t.Errorf("the banner stayed, with damage %v", areas)
	}
}

func TestBlankHidesPixelsAndChangesFromAgentsAlone(t *testing.T) {
	screen := sizedScreen(800, 600)
	agent, operator := screen.NewView(), screen.NewBareView()
	defer agent.Close()
	defer operator.Close()
	whiten := func(area image.Rectangle) {
		painter := screen.NewPainter()
		copy(painter.Paint(area), bytes.Repeat([]byte{0xff}, byteCount(area)))
		painter.Commit()
	}
	whiten(image.Rect(0, 0, 10, 10))
	agent.Update(everywhere, false)
	screen.Blank(true)
	screen.ShowBanner("taken over")
	if frame, areas := agent.Update(everywhere, true); len(areas) != 1 || frame.Crop(everywhere).Pix[0] != 0 || frame.At(400, 588) != caption.Red {
		t.Errorf("the agent's view is not blank, with damage %v", areas)
	}
	whiten(image.Rect(20, 20, 30, 30))
	if _, areas := agent.Update(everywhere, true); len(areas) != 0 {
		t.Errorf("the agent was told of a change at %v", areas)
	}
	if frame, _ := operator.Update(everywhere, true); !samePicture(frame.Crop(everywhere), screen.Crop(everywhere)) {
		t.Error("the operator's view is not the desktop")
	}
	screen.Blank(false)
	screen.HideBanner()
	if frame, _ := agent.Update(everywhere, true); !samePicture(frame.Crop(everywhere), screen.Crop(everywhere)) {
		t.Error("the agent's view did not come back")
	}
}
