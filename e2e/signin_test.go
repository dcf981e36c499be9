package e2e

import (
	"bytes"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

const (
	boundPassword = "c0rrect Horse&Staple"
	typeSecret    = `{"secret": "site"}`
	signInForm    = `<form method=METHOD action=/session><p><input id=user name=user aria-label="User name"> <input id=plain name=plain aria-label=Password>
		<input id=pin type=password aria-label=PIN> <input id=pw name=pw type=password aria-label=Password>
		<p><button type=button id=show onclick="reveal()">Show</button> <button type=button id=eye onclick="reveal()">👁</button>
		<label><input type=checkbox id=tick onclick="reveal()">Passwort anzeigen</label> <span id=text onclick="reveal()">peek</span>
		<label><input type=checkbox id=stay>Remember me</label> <button id=go>Sign in</button></form>
		<script>function reveal() { pw.type = "text"; fetch("/revealed") }</script>`
)

func (r *rig) expectNoTrace(more ...string) {
	r.Helper()
	kept := []byte(strings.Join(more, "") + r.desktop.Output())
	for _, name := range []string{"actions.db", "actions.db-wal"} {
		content, _ := os.ReadFile(filepath.Join(r.gate.State, name))
		kept = append(kept, content...)
	}
	if bytes.Contains(kept, []byte("Horse")) {
		r.Error("the secret is in a reply, the log or the diagnostics")
	}
}

func TestSigningInWithANamedSecret(t *testing.T) {
	t.Parallel()
	w := newWebRig(t, testenv.Chromium)
	w.gate.Stop()
	w.file("site.secret", "\ufeff"+boundPassword+"\r\n")
	w.withGate(withAPI, w.policy(`secrets: [{name: site, file: site.secret, origin: "http://lab.test"}]`))
	focus := func(id string) { w.relays(click(w.middle(id))) }

	w.pages.Store("/frame", `<input type=password aria-label=Password style="position:fixed;inset:0;width:100%;height:100%">`)
	w.open("", `<iframe id=frame src="http://framed.test/frame" style="width:300px;height:80px"></iframe>`)
	wait.For(w, func() error {
		w.act(click(w.middle("frame")))
		return w.finder.Focus("Password")
	})
	w.refuses("only for http://lab.test", typeSecret)

	w.open("/login", strings.Replace(signInForm, "METHOD", "post", 1))
	w.refuses("no secret 'other'", `{"secret": "other"}`)
	for _, id := range []string{"user", "plain", "pin"} {
		focus(id)
		w.refuses("only for a masked password field", typeSecret)
	}
	focus("pw")
	w.refuses("enters a password", `{"action": "type", "text": "guess"}`)
	w.relays(typeSecret)
	for _, id := range []string{"show", "eye", "tick", "text", "pw"} {
		w.refuses("might show or copy", click(w.middle(id)))
	}
	w.refuses("might show or copy", spell(`{"action": "right_click", "coordinate": [%v]}`, w.middle("user")))
	for _, chord := range []string{"ctrl+c", "ctrl+x", "ctrl+Insert", "F12", "ctrl+shift+i", "shift+F10"} {
		w.refuses("might show or copy", spell(`{"action": "key", "text": %v}`, chord))
	}
	if _, shown := w.site.Find("/revealed"); shown {
		t.Error("the secret was revealed")
	}
	focus("stay")
	focus("user")
	w.relays(`{"action": "type", "text": "ann"}`)
	w.relays(click(w.middle("go")))
	w.requested("POST http://lab.test/session user=ann&plain=&pw=c0rrect+Horse%26Staple")
	w.arrived()

	// A careless site puts it in the address.
	w.open("/login", strings.Replace(signInForm, "METHOD", "get", 1))
	focus("pw")
	w.relays(typeSecret)
	signedIn := w.relays(`{"action": "key", "text": "Return", "expect": {"url": "*/session?*"}}`)
	w.requested("pw=c0rrect+Horse")
	w.expectNoTrace(signedIn.Raw, w.relays(click(image.Pt(900, 700))).Raw)

	w.open("/login", strings.Replace(signInForm, "METHOD", "post", 1))
	w.send(w.direct().Click(w.middle("eye")))
	w.requested("/revealed")
}

func TestNamedSecretInAnApplication(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer()
	r.file("site.secret", boundPassword)
	r.withGate(withAPI, "--mode=report", r.policy(`secrets: [{name: site, file: site.secret, application: mailer}]`))
	r.refuses("only for a masked password field", typeSecret)
	r.relays(click(r.at("Password")))
	typed := r.relays(typeSecret)
	r.await("the password", func(state testenv.MailerState) bool { return state.Password == boundPassword && state.Body == "" })
	r.refuses("might show or copy", `{"action": "key", "text": "ctrl+a ctrl+c"}`)
	r.relays(`{"action": "key", "text": "BackSpace"}`)
	r.await("an empty field", func(state testenv.MailerState) bool { return state.Password == "" })
	r.relays(`{"action": "key", "text": "ctrl+c"}`)
	_, brief := r.fetch("/brief", "")
	r.expectNoTrace(typed.Raw, string(brief))
}
