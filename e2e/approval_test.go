package e2e

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/approval"
	"github.com/rfbgate/rfbgate/internal/picture"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

func (r *rig) asking(flags ...string) *rig {
	return r.withMailer().withGate(append([]string{"--confirm", "ask"}, flags...)...)
}

// askToSend clicks Send on a connection that then closes.
func (r *rig) askToSend() approval.Request {
	r.Helper()
	r.must(r.agent().Click(r.at("Send")).Close())
	return r.awaitRequest("click on button 'Send")
}

func (r *rig) awaitBanner(shown bool) {
	r.Helper()
	wait.For(r, func() error {
		screen := orFail(r.agent().Screenshot())(r)
		if at := screen.RGBAAt(screen.Rect.Dx()/2, screen.Rect.Dy()-10); (at.R == 0x9b && at.G == 0x11) != shown {
			return errNotYet
		}
		return nil
	})
}

func TestApprovals(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{})
	r.sub("once is one press, whatever is retried", func(r *rig) {
		request := r.asking().askToSend()
		r.awaitBanner(true)
		r.must(r.agent().Click(r.at("Send")).Click(r.at("Send").Add(image.Pt(9, 0))).Click(r.at("Italic")).Type("late").Sync())
		if pending := r.status().Pending; len(pending) != 1 || pending[0].ID != request.ID {
			r.Fatalf("got %+v", pending)
		}
		path := filepath.Join(r.TempDir(), "request.jpg")
		r.cli("approvals", "picture", request.ID, "--output", path)
		mark := orFail(picture.Decode(orFail(os.ReadFile(path))(r)))(r).RGBAAt(r.at("Send").X, request.Target.Bounds.Y-5)
		if mark.R < 200 || mark.G > 80 {
			r.Errorf("got %v above the target, expected the mark", mark)
		}
		r.pause()
		r.awaitFired()
		r.cli("approvals", "allow", request.ID)
		r.awaitFired("Send")
		r.send(r.agent().Click(r.at("Send")))
		r.awaitRecord("refused", "approved once")
		record := r.awaitOutcome(request.ID, action.Relayed)
		if !slices.Equal(record.DecidedBy, []action.Decider{{Name: "owner", Via: action.ViaCLI}}) || record.Retries != 2 || !record.Relayed {
			r.Errorf("got %+v", record)
		}
		r.expectCLIError("has ended", "approvals", "allow", request.ID)
		r.clickBold("Send")
		r.awaitBody("")
	})
	r.sub("deny", func(r *rig) {
		request := r.asking().askToSend()
		r.cli("approvals", "deny", request.ID, "--reason", "wrong list")
		r.awaitOutcome(request.ID, action.Denied)
		r.awaitRecord("refused click", "denied by owner: wrong list")
		r.awaitBanner(true)
		r.clickBold()
		r.awaitBanner(false)
	})
	r.sub("timeout", func(r *rig) {
		r.send(r.asking("--approval-timeout", "300ms").agent().Chords("alt+s"))
		r.awaitRecord("refused key alt+s", "nobody approved in time")
		r.clickBold()
	})
	r.sub("a chord keeps its modifiers, which are not held meanwhile", func(r *rig) {
		r.must(r.asking().agent().Chords("ctrl+Home", "ctrl+b").Close())
		request := r.awaitRequest("key ctrl+b")
		r.await("no key down", func(state testenv.MailerState) bool { return state.Held == 0 })
		r.cli("approvals", "allow", request.ID)
		r.await("Send alone", func(state testenv.MailerState) bool {
			return slices.Equal(state.Fired, []string{"Send"}) && state.Held == 0
		})
	})
	r.sub("a release in a menu", func(r *rig) {
		agent := r.asking("--hold-timeout", "1s").agent().Pointer(r.at("File"), testenv.LeftButton)
		r.send(agent)
		item := r.at("File/Send")
		r.send(agent.Pointer(item, testenv.LeftButton).Pointer(item, 0).Pointer(image.Pt(5, 5), 0))
		request := r.awaitRequest("menu item 'Send'")
		r.pause()
		r.pause()
		r.cli("approvals", "allow", request.ID)
		r.awaitFired("Send")
	})
	r.sub("the target moves meanwhile", func(r *rig) {
		request := r.asking().askToSend()
		was := r.at("Empty Trash")
		orFail(r.mailer.Do("relabel Go"))(r)
		r.await("the buttons to shift", func(state testenv.MailerState) bool { return state.Places["Empty Trash"].X+40 < was.X })
		r.cli("approvals", "allow", request.ID)
		r.awaitOutcome(request.ID, action.Voided)
		r.clickBold()
	})
	r.sub("a field of the window changes meanwhile", func(r *rig) {
		r.asking()
		for _, ask := range []func(){
			func() { r.send(r.agent().Click(r.at("Send"))) },
			func() { r.send(r.agent().Chords("ctrl+b")) },
			func() { r.send(r.agent().Click(r.at("File"))); r.send(r.agent().Click(r.at("File/Send"))) },
		} {
			orFail(r.mailer.Do("subject Lunch"))(r)
			ask()
			request := r.awaitRequest("'Send'")
			if !slices.Contains(request.Facts, approval.Fact{Name: "Subject", Value: "Lunch", Field: true}) {
				r.Errorf("%s: got %+v", request.Subject, request.Facts)
			}
			orFail(r.mailer.Do("subject Layoffs"))(r)
			r.cli("approvals", "allow", request.ID)
			r.awaitOutcome(request.ID, action.Voided)
			r.pause()
		}
		r.awaitFired()
	})
	r.sub("always, a restart, a cap and revoke", func(r *rig) {
		r.cli("approvals", "allow", r.asking().askToSend().ID, "--always", "--max-uses", "2")
		r.awaitFired("Send")
		r.gate.Stop()
		r.must(r.desktop.RestartGate(r.Context(), r.gate))
		r.send(r.agent().Chords("alt+s"))
		r.awaitRecord("relayed key alt+s", "a grant from owner")
		r.awaitFired("Send", "Send")
		r.send(r.agent().Click(r.at("Empty Trash")))
		r.cli("approvals", "deny", r.awaitRequest("Empty Trash").ID)
		listed := r.cli("grants", "list")
		if !strings.Contains(listed, "send in mailer") || !strings.Contains(listed, "uses: 1 of 2") {
			r.Errorf("got %s", listed)
		}
		r.cli("grants", "revoke", strings.Fields(listed)[0])
		r.awaitRecord("owner revoked the grant for send in mailer")
		r.pause()
		r.askToSend()
		r.awaitFired("Send", "Send")
	})
	r.sub("the program's own question is covered, once", func(r *rig) {
		r.send(r.asking().agent().Click(r.at("Empty Trash")))
		r.cli("approvals", "allow", r.awaitRequest("Empty Trash").ID)
		r.awaitFired("Empty Trash")
		orFail(r.mailer.Do("ask"))(r)
		r.send(r.agent().Click(r.at("Yes")))
		r.awaitFired("Empty Trash", "Yes")
		orFail(r.mailer.Do("ask"))(r)
		r.awaitFocus("Yes")
		r.send(r.agent().Chords("Return"))
		if request := r.awaitRequest("'Yes'"); !slices.Contains(request.Facts, approval.Fact{Name: "Items", Value: "3"}) {
			r.Errorf("got %+v", request.Facts)
		}
	})
	r.sub("a question about something else is not covered", func(r *rig) {
		r.cli("approvals", "allow", r.asking().askToSend().ID)
		r.awaitFired("Send")
		orFail(r.mailer.Do("ask"))(r)
		r.send(r.agent().Click(r.at("Yes")))
		r.awaitRequest("'Yes'")
	})
	r.sub("a handoff needs two operators", func(r *rig) {
		r.send(r.asking("--log-level", "debug").agent().Click(r.at("Password")).Type(secret))
		request := r.awaitRequest(fmt.Sprintf("typing of %d characters", len(secret)))
		r.expectCLIError("never be allowed always", "approvals", "allow", request.ID, "--always")
		r.cli("approvals", "allow", request.ID)
		r.expectCLIError("approved already", "approvals", "allow", request.ID, "--token-file", filepath.Join(r.gate.State, "console.token"))
		r.expectCLIError("not an operator", "approvals", "allow", request.ID, "--token-file", r.file("guess", "guess"))
		if listed := r.cli("approvals", "list", "--json"); strings.Contains(listed, secret[4:8]) || orFail(r.mailer.State())(r).Password != "" {
			r.Fatalf("one operator was enough, or the secret is in %s", listed)
		}
		r.cli("approvals", "allow", request.ID, r.enrol("second"))
		r.await("the password", func(state testenv.MailerState) bool { return state.Password == secret })
		r.awaitRecord(fmt.Sprintf("relayed typing of %d characters", len(secret)), "approved by owner and second")
		r.expectSecretNowhere()
	})
	r.sub("the first edit of an application", func(r *rig) {
		r.asking("--policy", r.file("first.yaml", "version: 1\napprovals: {first_edit: true}\n"))
		r.send(r.agent().Chords("End").Type("Dear team"))
		if request := r.awaitRequest("typing of 9 characters"); request.Input != "Dear team" {
			r.Errorf("got %q", request.Input)
		} else {
			r.cli("approvals", "allow", request.ID)
		}
		r.awaitBody("Dear team")
		r.clickBold()
		r.awaitRecord("relayed typing of 'Dear team'")
	})
	r.sub("strict ignores grants", func(r *rig) {
		policy := r.file("strict.yaml", "version: 1\n")
		r.cli("approvals", "allow", r.asking("--policy", policy).askToSend().ID, "--always")
		r.awaitFired("Send")
		r.gate.Stop()
		r.file("strict.yaml", "version: 1\napprovals: {strict: true}\n")
		r.must(r.desktop.RestartGate(r.Context(), r.gate))
		request := r.askToSend()
		r.expectCLIError("only be allowed once", "approvals", "allow", request.ID, "--always")
		r.cli("approvals", "deny", request.ID)
		r.pause()
		r.send(r.agent().Click(r.at("Bold")))
		r.awaitRequest("'Bold'")
		r.awaitFired("Send")
	})
}

func TestDropWaitsInMidAir(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{})
	r.file("work/report", "")
	file, window := r.openFolder("work")
	trash := r.locate(image.Rect(window.Min.X+40, window.Min.Y+60, window.Min.X+60, window.Max.Y), "Trash")
	r.withGate("--confirm", "ask", "--policy", r.file("trash.yaml", "version: 1\nrules: [{name: trash, match: {risk.operation: trash}, decision: confirm}]"))
	r.drop(r.agent(), file, trash)
	r.cli("approvals", "deny", r.awaitRequest("drag").ID)
	r.awaitRecord("relayed cancel")
	r.pause()
	r.send(r.drop(r.agent(), file, trash).Pointer(file, 0))
	request := r.awaitRequest("drag")
	if !r.exists("work/report") {
		r.Fatal("the file went with no approval")
	}
	r.cli("approvals", "allow", request.ID)
	r.awaitFile(".local/share/Trash/files/report", true)
}

func TestCommandLinesWaitForAPerson(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).openVTE("bash").withGate("--confirm", "ask")
	r.file("typed", "")
	r.file("pasted", "")
	r.send(r.agent().Type("rm typed\n"))
	r.cli("approvals", "allow", r.awaitRequest("'rm typed'").ID)
	r.awaitFile("typed", false)

	paste := func() { r.must(r.agent().CutText("rm pasted\n").Chords("ctrl+shift+v").Sync()) }
	paste()
	request := r.awaitRequest("paste")
	if paste(); request.Input != "rm pasted\n" || !r.exists("pasted") {
		r.Fatalf("got %+v", request)
	}
	r.cli("approvals", "allow", request.ID)
	r.awaitOutcome(request.ID, action.Relayed)
	r.send(r.roundTheGate().settled(r.roundTheGate().agent()).Chords("Return"))
	r.awaitFile("pasted", false)
}

func TestThunarAsksOnceToEmptyTheTrash(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{})
	r.file("work/old", "")
	orFail(r.desktop.Run("gio", "trash", r.file("work/older", "")))(r)
	_, window := r.openFolder("work")
	trash := r.locate(image.Rect(window.Min.X+40, window.Min.Y+60, window.Min.X+60, window.Max.Y), "Trash")
	r.withGate("--confirm", "ask")
	r.send(r.agent().Press(trash, testenv.RightButton))
	r.send(r.agent().Click(r.locate(r.popup(), "Empty Trash")))
	r.cli("approvals", "allow", r.awaitRequest("Empty Trash").ID)
	r.send(r.agent().Click(r.locate(r.awaitWindow("Empty Trash"), "Empty Trash")))
	r.awaitFile(".local/share/Trash/files/older", false)
	r.awaitRecord("relayed click", "covered by the approval just before")
}

const paymentPage = `<form action=/paid method=post><p><label>Recipient <input name=to value=shop@mail.test></label>
<p><label>Amount <input name=amount value="$40.00"></label><p><button id=it>Transfer money</button></form>
<script>setInterval(async () => {
  const [name, value] = (await (await fetch('/change')).text()).split('§').slice(1);
  if (name && document.forms[0][name].value != value) { document.forms[0][name].value = value; setTimeout(() => fetch('/changed'), 400) }
}, 100)</script>`

func approvalsInPages(w webRig) {
	w.withGate("--confirm", "ask")
	pay := func() approval.Request {
		w.pages.Delete("/change")
		w.open("", paymentPage)
		w.send(w.gated().Click(w.middle("it")))
		return w.awaitRequest("Transfer money")
	}
	for _, change := range []string{"§to§other@mail.test", "§amount§$400.00"} {
		request := pay()
		for _, part := range []string{"shop@mail.test", "40.00 $", "http://lab.test" + w.path, "chromium", "exposure financial"} {
			if listed := w.cli("approvals", "list"); !strings.Contains(listed, part) {
				w.Errorf("no %q in\n%s", part, listed)
			}
		}
		w.pages.Store("/change", change)
		w.requested("/changed")
		w.cli("approvals", "allow", request.ID)
		w.awaitOutcome(request.ID, action.Voided)
		w.expectNoRequest("/paid")
	}

	w.cli("approvals", "allow", pay().ID, "--always", "--max-amount", "70")
	w.requested("/paid to=shop%40mail.test&amount=%2440.00")
	w.open("", paymentPage)
	w.send(w.gated().Click(w.middle("it")))
	w.requested("/paid")
	w.cli("approvals", "deny", pay().ID)
	w.expectNoRequest("/paid")
}
