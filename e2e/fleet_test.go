package e2e

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

func fetch(t testing.TB, url, token string) string {
	request := orFail(http.NewRequest(http.MethodGet, url, nil))(t)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	return response.Status + "\n" + string(orFail(io.ReadAll(response.Body))(t))
}

func (r *rig) awaitAnswer(url string, parts ...string) {
	r.Helper()
	wait.For(r, func() error {
		answer := fetch(r, url, "")
		for _, part := range parts {
			if !strings.Contains(answer, part) {
				return fmt.Errorf("no %q in %.3000s", part, answer)
			}
		}
		return nil
	})
}

func TestManyDesktops(t *testing.T) {
	t.Parallel()
	free := func() string { return orFail(testenv.FreeAddress())(t) }
	sales, support := newRig(t, testenv.Options{}).withMailer(), newRig(t, testenv.Options{}).withMailer()
	metrics, api, proxy, state := free(), free(), free(), filepath.Join(sales.desktop.Dir, "state")
	config := fmt.Sprintf("version: 1\ndefaults: {no_pictures: true, api: %q}\ndesktops:\n  gone: {upstream: %q, guest: unix:gone.sock, listen: %q}\n", api, free(), free())
	for name, r := range map[string]*rig{"sales": sales, "support": support} {
		r.address, r.gate = free(), &testenv.Gate{State: filepath.Join(state, name)}
		config += fmt.Sprintf("  %s: {upstream: %q, guest: %q, listen: %q, %s}\n", name, r.desktop.VNCAddress, r.desktop.GuestAddress(), r.address,
			map[string]string{"sales": "egress: " + proxy, "support": "role: worker"}[name])
	}
	process := orFail(sales.desktop.Launch(programs.Gateway, "serve", "--config", sales.file("desktops.yaml", config), "--state", state, "--metrics", metrics))(t)
	metrics = "http://" + metrics
	sales.awaitAnswer(metrics+"/readyz/sales", "200")
	sales.awaitAnswer(metrics+"/readyz/support", "200")
	sales.awaitAnswer(metrics+"/readyz", "503", "gone: not listening")
	sales.awaitAnswer(metrics+"/healthz", "200")
	agentOf := func(r *rig) *testenv.Agent { return orFail(testenv.Dial(r.address, r.stateFile("vnc.password")))(r) }

	sales.sub("each has its own role", func(*rig) {
		sales.send(agentOf(sales).Type("hello"))
		support.send(agentOf(support).Click(support.at("Bold")).Type("hello"))
		sales.awaitBody("hello")
		support.awaitFired("Bold")
		if refused := support.awaitRecord("refused typing"); refused.Desktop != "support" {
			t.Errorf("got the desktop %q", refused.Desktop)
		}
		sales.awaitAnswer(metrics+"/metrics", `rfbgate_actions_total{action="type",decision="announce",desktop="sales",outcome="relayed"} 1`,
			`rfbgate_actions_total{action="type",decision="deny",desktop="support",outcome="refused"} 1`, `rfbgate_ready{desktop="gone"} 0`)
	})
	sales.sub("an agent reaches no other desktop", func(*rig) {
		for _, password := range []string{"", sales.stateFile("vnc.password")} {
			if _, err := testenv.Dial(support.address, password); err == nil {
				t.Errorf("the password %q let it in", password)
			}
		}
		token := sales.stateFile("api.token")
		expectParts(t, fetch(t, "http://"+api+"/v1/desktops/sales", token), "200")
		expectParts(t, fetch(t, "http://"+api+"/v1/desktops/support", token), "404")
		expectParts(t, fetch(t, "http://"+api+"/v1/desktops/support", support.stateFile("api.token")), "200")
		expectParts(t, fetch(t, "http://"+api+"/v1/desktops/support", "wrong"), "401")
		for _, address := range []string{support.address, support.desktop.VNCAddress, api} {
			answer, _ := sales.desktop.Run("curl", "-s", "--noproxy", "", "-x", proxy, "http://"+address)
			expectParts(t, answer, "one of the gateway's own ports")
		}
	})
	sales.sub("guessing is throttled", func(*rig) {
		for range 8 {
			_, _ = testenv.Dial(support.address, "guess")
		}
		support.awaitAnswer(metrics+"/metrics", `rfbgate_failed_logins_total{desktop="support"} 9`, `rfbgate_failed_logins_total{desktop="sales"} 0`)
		sales.awaitOutput("too many failed logins")
		wait.For(t, func() error { _, err := testenv.Dial(support.address, support.stateFile("vnc.password")); return err })
	})
	sales.sub("a hung desktop holds up no other", func(*rig) {
		stuck := agentOf(support)
		support.must(support.guest.Signal(syscall.SIGSTOP))
		support.send(stuck.Click(support.at("Italic")))
		sales.send(agentOf(sales).Click(sales.at("Bold")))
		sales.awaitFired("Bold")
		support.awaitAnswer(metrics+"/readyz/support", "503", "no helper")
		support.must(support.guest.Signal(syscall.SIGCONT))
		support.awaitAnswer(metrics+"/readyz/support", "200")
	})
	sales.sub("a shutdown loses nothing unrecorded", func(*rig) {
		agent := agentOf(sales)
		sales.send(agent.Click(sales.at("Send")))
		waiting := sales.awaitRequest("Send")
		support.must(agentOf(support).Pointer(support.at("Italic"), testenv.LeftButton).Sync())
		sales.must(process.Signal(syscall.SIGTERM))
		sales.must(process.Wait())
		sales.awaitOutcome(waiting.ID, action.Lapsed)
		sales.awaitFired("Bold")
		support.await("nothing held or fired", func(state testenv.MailerState) bool { return state.Held == 0 && len(state.Fired) == 1 })
	})
}

func TestShutdownAccountsForQueuedInput(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer().withGate()
	text := strings.Repeat("a b ", 700)
	r.send(r.agent().Type(text))
	r.agent() // a newcomer is greeted once the earlier input is in the queue
	r.await("the first word", func(state testenv.MailerState) bool { return state.Body != "" })
	r.must(r.gate.Signal(syscall.SIGTERM))
	r.must(r.gate.Wait())
	typed, dropped := 0, 0
	for _, record := range r.records() {
		if record.Relayed {
			typed += record.Length
		} else {
			dropped += record.Length
		}
	}
	if r.awaitBody(text[:typed]); typed+dropped != len(text) {
		t.Errorf("got %d typed and %d dropped, of %d", typed, dropped, len(text))
	}
}
