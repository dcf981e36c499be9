package e2e

import (
	"bytes"
	"image"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// look takes the agent's screenshot.
func (r *rig) look(agent *testenv.Agent) *testenv.Agent {
	r.Helper()
	_, err := agent.Screenshot()
	r.must(err)
	return agent
}

// changeUnseen changes the screen round a point behind the agent's back, and waits until that shows.
func (r *rig) changeUnseen(at image.Point, change func()) {
	r.Helper()
	watcher := r.agent()
	capture := func() []byte {
		picture, err := watcher.Capture(image.Rect(-20, -8, 20, 8).Add(at))
		r.must(err)
		return picture.Pix
	}
	before := capture()
	change()
	wait.For(r, func() error {
		if bytes.Equal(capture(), before) {
			return errNotYet
		}
		return nil
	})
}

func (r *rig) tellMailer(command string) func() {
	return func() {
		_, err := r.mailer.Do(command)
		r.must(err)
	}
}

func TestPressOnAChangedTargetIsStale(t *testing.T) {
	t.Parallel()
	onBothServers(t, func(r *rig) {
		pressAfterSwap := func(r *rig, presser func(looker *testenv.Agent) *testenv.Agent) {
			at := r.awaitPainted("Bold")
			looker := r.look(r.agent())
			r.changeUnseen(at, r.tellMailer("swap"))
			r.must(presser(looker).Click(at).Sync())
		}
		same := func(looker *testenv.Agent) *testenv.Agent { return looker }
		r.sub("direct", func(r *rig) {
			pressAfterSwap(r.withMailer(), same)
			r.awaitFired("Italic")
		})
		r.sub("gated, then a new look", func(r *rig) {
			pressAfterSwap(r.withMailer().withGate(), same)
			r.awaitRecord("refused click on button 'Italic'", "screen has changed")
			r.pause()
			r.send(r.look(r.agent()).Click(r.at("Bold")))
			r.awaitFired("Bold")
		})
		r.sub("a connection for each action", func(r *rig) {
			pressAfterSwap(r.withMailer().withGate(), func(looker *testenv.Agent) *testenv.Agent {
				r.must(looker.Close())
				return r.agent()
			})
			r.awaitRecord("refused click on button 'Italic'", "screen has changed")
		})
		r.sub("report mode", func(r *rig) {
			pressAfterSwap(r.withMailer().withGate("--mode", "report"), same)
			r.awaitFired("Italic")
			r.awaitRecord("relayed click", "screen has changed", "report mode")
		})
		r.sub("a dialog opens under the point", func(r *rig) {
			openQuestion(r.withMailer().withGate())
			at := r.at("No")
			r.send(r.agent().Click(at))
			r.await("no dialog", func(state testenv.MailerState) bool { return state.Focus == "View Old Mail…" })
			r.awaitTruePixels(true)
			agent := r.look(r.agent())
			r.changeUnseen(at, r.tellMailer("ask"))
			r.send(agent.Click(at))
			r.awaitRecord("refused", "button 'No'", "screen has changed")
		})
	})
}

func TestScriptsCaretsAndHoverAreNotStale(t *testing.T) {
	t.Parallel()
	onBothServers(t, func(r *rig) {
		r.withMailer().withGate()
		r.awaitPainted("Bold")
		agent := r.look(r.agent())
		r.send(agent.Click(r.at("File")))
		r.send(agent.Click(r.at("File/Preview")).Click(r.at("Body")).Type("ab"))
		r.awaitBody("ab")

		caret := r.await("a body", func(testenv.MailerState) bool { return true }).Places["Body"].Rectangle().Min.Add(image.Pt(24, 9))
		r.look(agent)
		r.changeUnseen(caret, func() {})
		r.must(agent.Click(caret).Sync())

		r.look(agent)
		r.changeUnseen(r.at("Bold"), func() { r.send(agent.Pointer(r.at("Bold"), 0)) })
		r.send(agent.Click(r.at("Bold")))
		r.awaitFired("Preview", "Bold")
		r.expectNoRefusal()
	})
}

func staleAndAnimatedPages(w webRig) {
	const button = `<button class=spot id=it onclick="fetch('/fired/' + innerText)">Next page</button>`
	w.open("", button+`<script>onmousemove = event => event.clientX > 600 && (it.innerText = "Show more")</script>`)
	agent := w.look(w.gated())
	w.changeUnseen(w.middle("it"), func() { w.send(w.direct().Pointer(image.Pt(900, 500), 0)) })
	w.expectRefusal(agent.Click(w.middle("it")), "screen has changed")

	onLabel, atEdge := image.Pt(0, 0), image.Pt(70, -14)
	for page, moving := range map[string]image.Point{
		`<style>@keyframes glow {to {background: #fc0}} button {animation: glow .3s infinite alternate; background: #9cf}</style>` + button: onLabel,
		`<style>@keyframes slide {to {background-position: 64px}} body {height: 90vh; animation: slide 1s infinite linear;` +
			`background: repeating-linear-gradient(90deg, #fff 0 8px, #999 8px 16px)}</style>` + button: atEdge,
		button + `<script>setInterval(() => it.innerText = "Next " + Math.random().toString(36).slice(2, 10).replace(/[a-z]/g, 7), 50)</script>`: onLabel,
		`<style>button:hover {background: #036; color: white; text-decoration: underline}</style>` + button:                                      onLabel,
	} {
		w.open("", page)
		agent := w.gated()
		time.Sleep(time.Second) // an agent's time to read the page, in which it is seen to be restless
		w.changeUnseen(w.middle("it").Add(moving), func() {
			w.send(w.look(agent).Pointer(w.middle("it"), 0))
		})
		w.expectRelayed(agent.Click(w.middle("it")))
		w.requested("/fired/Next")
	}
}
