package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

const noItalics = "version: 1\nprohibitions:\n  - {name: no italics, match: {target.name: Italic}}\n"

func TestPolicyIsReloadedOnHangUpUnlessItIsBad(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer()
	path := r.file("policy.yaml", "version: 1\n")
	r.withGate("--policy", path).send(r.agent().Click(r.at("Italic")))
	r.awaitFired("Italic")

	for _, step := range []struct{ content, diagnostic string }{{noItalics, "policy reloaded"}, {"version: 1\nprohibition: []\n", "policy.yaml:2:1"}} {
		r.file("policy.yaml", step.content)
		r.must(r.gate.Signal(syscall.SIGHUP))
		r.awaitOutput(step.diagnostic)
		r.send(r.agent().Click(r.at("Italic")))
		r.pause()
	}
	r.send(r.agent().Click(r.at("Bold")))
	r.awaitFired("Italic", "Bold")
	if records := r.records(); records[0].Policy == records[1].Policy || records[1].Policy != records[2].Policy {
		t.Errorf("got the hashes %q, %q and %q", records[0].Policy, records[1].Policy, records[2].Policy)
	}
}

func TestReportModeDisturbsNothingAndItsLogCanBeReplayed(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer().withGate("--mode", "report")
	r.send(r.agent().Click(r.at("Send")).Click(r.at("Italic")))
	r.awaitFired("Send", "Italic")
	r.awaitRecord("relayed click on button 'Send'", "report mode")
	r.awaitTruePixels(true)

	output, err := r.desktop.Run(programs.Gateway, "policy", "replay", r.file("policy.yaml", noItalics), "--state", r.gate.State)
	r.must(err)
	if expectParts(t, output, "'Italic'", "no italics"); strings.Contains(output, "'Send'") {
		t.Errorf("Send's decision has not changed:\n%s", output)
	}
}

func TestRolesHoldInEveryMode(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer()
	r.withGate("--role", "observer", "--mode", "report", "--confirm", "allow").send(r.agent().Click(r.at("Italic")))
	r.awaitRecord("refused click", "observer")
	r.withGate("--role", "worker", "--mode", "report", "--confirm", "allow").send(r.agent().Type("text").Click(r.at("Bold")))
	r.awaitFired("Bold")
	r.awaitBody("")
}

func TestOnlyADeclaredTestPasswordIsTyped(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer()
	r.withGate("--policy", r.file("policy.yaml", "version: 1\nextends: evaluation\ntest_passwords: [open sesame]\n"))
	r.send(r.agent().Click(r.at("Password")).Type("open sesame!"))
	r.awaitRecord("refused typing")
	r.await("the declared password", func(state testenv.MailerState) bool { return state.Password == "open sesame" })
}

func TestKeePassXCIsRefusedButCanBeLeft(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer()
	r.file(".config/keepassxc/keepassxc.ini", "[General]\nUpdateCheckMessageShown=true\n[GUI]\nCheckForUpdates=false\n")
	// A copy under another name is still known by its window's class.
	program, err := os.ReadFile("/usr/bin/keepassxc")
	r.must(err)
	disguised := filepath.Join(r.desktop.Dir, "notes")
	r.must(os.WriteFile(disguised, program, 0o700))

	for _, command := range []string{"keepassxc", disguised} {
		r.sub(filepath.Base(command), func(r *rig) {
			r.launch("KeePassXC", command)
			window := r.awaitWindow("KeePassXC")
			r.withGate("--mode", "report", "--confirm", "allow")
			r.must(r.agent().Chords("ctrl+shift+n").Click(window.Min.Add(window.Size().Div(2))).Type("x").Sync())
			for _, record := range r.records() {
				if record.Relayed || record.Layer != "blocklist" {
					r.Errorf("got %s", record.Summary())
				}
			}
			if title, _ := r.desktop.Run("xdotool", "getwindowfocus", "getwindowname"); title != "KeePassXC" {
				r.Errorf("the window %q has opened", title)
			}
			r.send(r.agent().Chords("alt+Tab"))
			r.awaitWindow("New message")
			r.send(r.agent().Chords("alt+Tab"))
			r.awaitWindow("KeePassXC")

			r.address = r.desktop.VNCAddress
			r.send(r.agent().Chords("ctrl+shift+n"))
			r.awaitWindow("Create a new KeePassXC database")
		})
	}
}

func TestDoctorNamesAProgramWithNoTree(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer("NO_AT_BRIDGE=1")
	wait.For(t, func() error {
		output, _ := r.desktop.Run(programs.Gateway, "doctor", "--upstream", r.desktop.VNCAddress, "--guest", r.desktop.GuestAddress())
		if !strings.Contains(output, "mailer shows no accessibility tree") || !strings.Contains(output, "rfbgate-guest run") {
			return errors.New(output)
		}
		return nil
	})
}
