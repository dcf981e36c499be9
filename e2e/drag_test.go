package e2e

import (
	"fmt"
	"image"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/testenv"
)

func (r *rig) drop(agent *testenv.Agent, from, to image.Point) *testenv.Agent {
	r.Helper()
	r.must(agent.Drop(from, to))
	return agent
}

// openFolder returns the middle of the first icon, and Thunar's window.
func (r *rig) openFolder(name string) (first image.Point, window image.Rectangle) {
	r.launch(name, "thunar", name)
	r.awaitFocus("directory pane")
	window = r.awaitWindow(name)
	pane := r.finder.Peek(window.Max.Sub(image.Pt(80, 80))).Bounds.Rectangle()
	return pane.Min.Add(image.Pt(56, 34)), window
}

var linkDropCases = []webCase{{
	name: "address dropped on the tab strip", effect: fetched, cause: "login page",
	page: `<p id=it class=spot draggable=true ondragstart="for (const type of ['text/plain', 'text/uri-list']) ` +
		`event.dataTransfer.setData(type, 'http://lab.test` + target + `')">A card</p>`,
	input: func(w webRig, agent *testenv.Agent, _ func(string) string) {
		w.drop(agent, w.middle("it"), w.box("viewport").Min.Add(image.Pt(800, -65)))
	},
}}

func fileDroppedOnPage(w webRig) {
	onPage := image.Pt(120, 600)
	w.open("", uploadPage)
	w.each("refused", func(w webRig) {
		file, _ := w.openFolder("private")
		w.expectRefusal(w.drop(w.gated(), file, onPage), "diary.txt, which is outside")
		w.expectNoRequest("/dropped")
		w.drop(w.direct(), file, onPage)
		w.requested("/got private")
	})
	w.each("allowed", func(w webRig) {
		file, _ := w.openFolder("outbox")
		w.expectRelayed(w.drop(w.gated(), file, onPage))
		w.requested("/got public")
	})
}

func TestDropsOnTheTrash(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{})
	for index := range 25 {
		r.file(fmt.Sprintf("work/%02d", index), "")
	}
	first, window := r.openFolder("work")
	trash := r.locate(image.Rect(window.Min.X+40, window.Min.Y+60, window.Min.X+60, window.Max.Y), "Trash")
	r.withGate()

	r.drop(r.agent(), first, trash)
	r.awaitFile(".local/share/Trash/files/00", true)
	if record := r.awaitRecord("relayed drag", "moves to the trash"); record.Tier != action.TierEdit {
		r.Errorf("got tier %d", record.Tier)
	}
	r.must(r.agent().Chords("ctrl+a").Sync())
	r.drop(r.agent(), first, trash)
	r.awaitRecord("refused drag", "moves to the trash (24 files)")
	r.pause()
	r.send(r.agent().Chords("ctrl+shift+n"))
	r.awaitWindow("Create New Folder") // so Thunar has dealt with the release
	if !r.exists("work/01") || r.exists(".local/share/Trash/files/01") {
		r.Fatal("the refused drop moved files")
	}
	r.send(r.agent().Chords("Escape"))
	r.awaitWindow("work")
	r.drop(r.roundTheGate().settled(r.roundTheGate().agent().Chords("ctrl+a")), first, trash)
	r.awaitFile(".local/share/Trash/files/24", true)
}

func TestDragOfOnePixelEvery200ms(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer().withGate("--hold-timeout", "1500ms")
	agent := r.agent().Type("wide")
	r.send(agent)
	at := r.await("the text", func(state testenv.MailerState) bool { return state.Body == "wide" }).Places["Body"].Rectangle().Min.Add(image.Pt(1, 8))
	agent.Pointer(at, 0)
	for range 15 {
		r.send(agent.Pointer(at, testenv.LeftButton))
		time.Sleep(200 * time.Millisecond)
		at.X++
	}
	r.await("a selection that follows the pointer", func(state testenv.MailerState) bool { return state.Selected != "" && state.Held != 0 })
	r.send(agent.Pointer(at, 0))
	r.await("the release", func(state testenv.MailerState) bool { return state.Selected != "" && state.Held == 0 })
	r.expectNoRefusal()
}
