package e2e

import (
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/testenv"
)

func TestStatedIntent(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer()
	r.withGate(withAPI, "--confirm=allow", r.policy("require_intent: true"))
	send := r.at("Send")
	r.relays(click(r.at("Bold")))
	r.refuses("requires a stated intent", click(send))
	r.refuses("does not fit the stated intent", click(send, `"intent": "make the text bold"`))
	r.refuses("the stated operation is delete", click(send, `"intent": {"operation": "delete"}`))
	r.refuses("nothing there is named", click(send, `"intent": {"operation": "send", "target": "the Payroll button"}`))
	r.relays(click(send, `"intent": {"operation": "send", "target": "Send button", "scope": 1}`))
	r.relays(click(r.at("View Old Mail…")))
	r.refuses("3 items, not 1", click(r.at("Yes"), `"intent": "delete 1 old message"`))
	r.relays(click(r.at("Yes"), `"intent": "I will delete the 3 old messages"`))
	r.awaitFired("Bold", "Send", "Yes")
}

func TestPermits(t *testing.T) {
	t.Parallel()
	w := newWebRig(t, testenv.Chromium)
	w.gate.Stop()
	w.withGate(w.policy("require_intent: true"))
	w.expectCLIError("needs a target or an audience", "permits", "add", "send")
	w.cli("permits", "add", "send", "--to", "Ann@example.com", "--target", "lab.test", "--for", "10m")
	sendTo := func(recipients, copies string) *testenv.Agent {
		w.open("", `<form method=post action=/deliver><input name=to aria-label=To value="`+recipients+`"><input name=cc aria-label=Cc value="`+copies+`">
			<button id=send class=spot>Send</button></form>`)
		return w.gated().Click(w.middle("send"))
	}
	w.judged = len(w.records())
	for _, other := range [][2]string{{"eve@example.com", ""}, {"ann@example.com", "eve@example.com"}, {"ann@example.com.evil.test", ""}, {"", ""}} {
		w.expectRefusal(sendTo(other[0], other[1]), "requires a stated intent")
	}
	w.expectRelayed(sendTo("Ann Lee <ann@example.com>", ""))
	w.requested("POST http://lab.test/deliver to=Ann")
	if used := w.awaitRecord("covered by a permit from owner"); used.DecidedBy[0].Via != action.ViaPermit || !strings.Contains(w.cli("permits", "list"), "no grants") {
		t.Errorf("got %+v, and the permits %s", used.DecidedBy, w.cli("permits", "list"))
	}
	w.arrived()
	w.expectRefusal(sendTo("ann@example.com", ""), "requires a stated intent")
	if _, sent := w.site.Find("/deliver"); sent {
		t.Error("the permit was used twice")
	}
}
