//go:build apps

package e2e

import (
	"syscall"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/testenv"
)

func TestADragLandsThoughItsPressWasSlowToJudge(t *testing.T) {
	slow := linkDropCases[0]
	slow.input = func(w webRig, agent *testenv.Agent, pick func(string) string) {
		w.must(w.guest.Signal(syscall.SIGSTOP))
		time.AfterFunc(time.Second, func() { _ = w.guest.Signal(syscall.SIGCONT) })
		linkDropCases[0].input(w, agent, pick)
		time.Sleep(200 * time.Millisecond) // until the helper runs again
	}
	newWebRig(t, testenv.Chromium).check([]webCase{slow})
}
