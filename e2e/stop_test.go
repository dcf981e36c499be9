package e2e

import (
	"image"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/testenv"
)

func TestStop(t *testing.T) {
	t.Parallel()
	onBothServers(t, func(r *rig) {
		r.sub("drops a flood, lets go, and lasts through a restart", func(r *rig) {
			flood := strings.Repeat("a b ", 1500)
			r.send(r.asking().agent().Type(flood).Click(r.at("Italic")))
			r.await("some of the text", func(state testenv.MailerState) bool { return state.Body != "" })
			r.cli("stop", "--reason", "wrong window")
			r.awaitRecord("owner stopped the agent: wrong window")
			r.awaitRecord("refused click", "had stopped")
			r.awaitBanner(true)
			typed := r.awaitRecord("relayed typing").Length
			if typed == len(flood) {
				r.Fatal("the stop came too late to test")
			}

			r.gate.Stop()
			r.must(r.desktop.RestartGate(r.Context(), r.gate))
			r.must(r.agent().Click(r.at("Italic")).Type("more").Sync())
			r.cli("resume")
			r.awaitBanner(false)
			r.clickBold()
			r.awaitBody(flood[:typed])
		})
		r.sub("a press in a menu, with a modifier", func(r *rig) {
			agent := r.asking().agent().Key(0xffe3, true).Pointer(r.at("File"), testenv.LeftButton)
			r.send(agent)
			item := r.at("File/Empty Trash")
			r.must(agent.Pointer(item, testenv.LeftButton).Sync())
			r.cli("stop")
			r.await("nothing held", func(state testenv.MailerState) bool { return state.Held == 0 })
			r.cli("resume")
			r.must(agent.Pointer(item, 0).Key(0xffe3, false).Sync())
			r.clickBold()
		})
		r.sub("a pending request lapses", func(r *rig) {
			request := r.asking().askToSend()
			r.cli("stop")
			r.awaitOutcome(request.ID, action.Lapsed)
			r.expectCLIError("has ended", "approvals", "allow", request.ID)
			r.gate.Stop()
			r.cli("resume")
			r.must(r.desktop.RestartGate(r.Context(), r.gate))
			r.clickBold()
		})
	})
}

func TestStopInMidDragDropsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{})
	r.file("work/report", "")
	file, window := r.openFolder("work")
	trash := r.locate(image.Rect(window.Min.X+40, window.Min.Y+60, window.Min.X+60, window.Max.Y), "Trash")
	agent := r.withGate().agent().Pointer(file, 0)
	for step := range 21 {
		r.must(agent.Pointer(file.Add(trash.Sub(file).Mul(step).Div(20)), testenv.LeftButton).Sync())
	}
	r.cli("stop")
	r.awaitRecord("relayed cancel", "an operator stepped in")
	r.must(agent.Pointer(trash, 0).Sync())
	r.cli("resume")
	r.send(agent.Chords("ctrl+shift+n"))
	r.awaitWindow("Create New Folder") // so Thunar has dealt with the release
	if !r.exists("work/report") {
		r.Fatal("the file was dropped")
	}
	r.send(agent.Chords("Escape"))
	r.awaitWindow("work")
	r.drop(agent, file, trash)
	r.awaitFile(".local/share/Trash/files/report", true)
}
