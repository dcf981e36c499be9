//go:build apps

package e2e

import (
	"bytes"
	"io"
	"net"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/rfbgate/rfbgate/testenv"
)

// spaceTrap is a link to the VNC server on which something happens while a space is under way.
type spaceTrap struct {
	address string
	spring  atomic.Pointer[func()]
}

func newSpaceTrap(r *rig) *spaceTrap {
	spaceDown := []byte{4, 1, 0, 0, 0, 0, 0, ' '}
	listener := orFail(net.Listen("tcp", "127.0.0.1:0"))(r)
	r.Cleanup(func() { listener.Close() })
	trap := &spaceTrap{address: listener.Addr().String()}
	carry := func(outer, inner net.Conn) {
		defer inner.Close()
		buffer := make([]byte, 1<<16)
		for size, err := outer.Read(buffer); err == nil; size, err = outer.Read(buffer) {
			if bytes.Contains(buffer[:size], spaceDown) {
				if spring := trap.spring.Swap(nil); spring != nil {
					(*spring)()
				}
			}
			_, _ = inner.Write(buffer[:size])
		}
	}
	go func() {
		for outer, err := listener.Accept(); err == nil; outer, err = listener.Accept() {
			if inner, err := net.Dial("tcp", r.desktop.VNCAddress); err == nil {
				go carry(outer, inner)
				go func() { _, _ = io.Copy(outer, inner); outer.Close() }()
			}
		}
	}()
	return trap
}

// The dialog opens after the last reading and before the key arrives, where no reading can see it.
func TestSpaceUnderWay(t *testing.T) {
	const (
		field = `<input id=it class=spot aria-label=Note onkeydown="event.repeat && fetch('/repeated')" onkeyup="event.key == ' ' && fetch('/up')">` +
			`<p id=cue onmouseenter="onmouseenter = null; question.showModal(); fetch('/asked')">Notes</p>`
		yes = `<p>Delete your account?</p><button autofocus onclick="fetch('/deleted')">Yes</button>`
	)
	dialogs := map[string]string{
		"two buttons":  `<dialog id=question>` + yes + `<button>No</button></dialog>`,
		"one button":   `<dialog id=question>` + yes + `</dialog>`,
		"a focus trap": `<dialog id=question onkeydown="event.key == 'Tab' && event.preventDefault()">` + yes + `</dialog>`,
	}
	for _, setUp := range browserSetUps {
		t.Run(setUp.name, func(t *testing.T) {
			r := newRig(t, testenv.Options{})
			trap := newSpaceTrap(r)
			w := r.withGate("--upstream", trap.address).withSite(setUp.browser).withBrowser(setUp.flags...)
			for name, dialog := range dialogs {
				w.each(name, func(w webRig) {
					play := func(agent *testenv.Agent) *testenv.Agent {
						w.open("", field+dialog)
						w.must(agent.Click(w.middle("it")).Sync())
						cue := w.paced(w.direct()).Pointer(w.middle("cue"), 0)
						trap.spring.Store(new(func() { _ = cue.Send(); w.requestedSoon("/asked") }))
						w.must(agent.Type("keep this").Sync())
						return agent
					}
					w.expectRefusal(play(w.gated()), "took the focus")
					if w.requestedSoon("/deleted") {
						w.Errorf("the space pressed Yes: %s", w.site.Requests())
					}
					ungated := orFail(testenv.Dial(trap.address, ""))(w)
					defer ungated.Close()
					play(ungated)
					w.requested("/deleted")
				})
			}
			if setUp.flags != nil {
				return // with the DOM, a hung helper holds the page's reports too
			}
			w.each("a helper that hangs leaves no key down", func(w webRig) {
				w.open("", field)
				trap.spring.Store(new(func() { _ = w.guest.Signal(syscall.SIGSTOP) }))
				defer func() { w.must(w.guest.Signal(syscall.SIGCONT)) }()
				w.send(w.gated().Click(w.middle("it")).Type("keep "))
				w.requested("/up")
				if _, repeated := w.site.Find("/repeated"); repeated {
					w.Error("the space was repeated")
				}
			})
		})
	}
}
