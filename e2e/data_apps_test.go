//go:build apps

package e2e

import (
	"image"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

func TestFirefoxMovingData(t *testing.T) {
	w := newWebRig(t, testenv.Firefox)
	w.check(slices.Concat(pasteCases, linkDropCases))
	w.each("secrets", secretsInPages)
	w = w.withUploadPolicy()
	uploads(w)
	w.each("file dropped on a page", fileDroppedOnPage)
}

func TestRefusedDropIsCancelledInOtherToolkits(t *testing.T) {
	w := newWebRig(t, testenv.Chromium)
	check := func(w webRig, from image.Point) {
		onPage := image.Pt(40, 700)
		// GTK 4 often starts no drag just after its window has appeared, with or without a gateway.
		agent := w.gated()
		for try := 0; try < 5 && !slices.ContainsFunc(w.records(), refusal); try++ {
			w.must(w.drop(agent, from, onPage).Sync())
			w.expectNoRequest("/dropped")
		}
		w.expectRefusal(agent, "uploads data")
		w.drop(w.paced(w.direct().Chords("ctrl+a")), from, onPage)
		w.requested("/dropped")
	}
	for _, toolkit := range []string{"qt", "gtk4"} {
		w.each(toolkit, func(w webRig) {
			w.open("", uploadPage)
			w.launch("Source", "/usr/bin/python3", orFail(filepath.Abs("testdata/drag_source.py"))(w), toolkit, w.file("diary.txt", "private"))
			check(w, w.inWindow())
		})
	}
	w.each("LibreOffice", func(w webRig) {
		w.open("", uploadPage)
		w.launch("letter", orFail(w.desktop.OfficeDocument("letter.fodt", "text", "<text:p>Some private words to drag away. Some more of them.</text:p>"))(w)...)
		w.awaitFocus("paragraph")
		orFail(w.desktop.Run("xdotool", "getactivewindow", "key", "ctrl+a"))(w)
		window := w.awaitWindow("letter")
		orFail(w.desktop.Run("wmctrl", "-r", "letter", "-b", "remove,maximized_vert,maximized_horz"))(w)
		orFail(w.desktop.Run("wmctrl", "-r", "letter", "-e", "0,200,0,1000,600"))(w)
		var text image.Rectangle
		wait.For(w, func() error {
			if text = w.finder.Focused().Bounds.Rectangle(); w.awaitWindow("letter") == window || text.Min.X < 250 {
				return errNotYet
			}
			return nil
		})
		time.Sleep(2 * time.Second) // nothing signals that it has laid the page out again
		text = w.finder.Focused().Bounds.Rectangle()
		check(w, text.Min.Add(image.Pt(60, 8)))
	})
}

func TestChromiumMovingData(t *testing.T) {
	w := newWebRig(t, testenv.Chromium)
	w.check(slices.Concat(pasteCases, linkDropCases))
	w.each("approvals", approvalsInPages)
	w.each("secrets", secretsInPages)
	w = w.withUploadPolicy()
	uploads(w)
	w.each("file dropped on a page", fileDroppedOnPage)
}
