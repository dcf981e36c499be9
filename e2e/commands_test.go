package e2e

import (
	"bufio"
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rfbgate/rfbgate/internal/process"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

func expectParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestLogNamesBoldAndSend(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer().withGate()
	follow := r.desktop.Command(programs.Gateway, "log", "--follow", "--state", r.gate.State)
	stream, err := follow.StdoutPipe()
	r.must(err)
	_, err = r.desktop.LaunchCommand(follow)
	r.must(err)
	r.send(r.agent().Click(r.at("Bold")).Click(r.at("Send")))
	lines := bufio.NewScanner(stream)
	for _, want := range []string{"relayed click on button 'Bold' in Mailer: ", "refused click on button 'Send' in Mailer: "} {
		lines.Scan()
		expectParts(t, lines.Text(), want)
	}

	r.must(r.gate.Signal(syscall.SIGKILL))
	<-r.gate.Done()
	output, err := r.desktop.Run(programs.Gateway, "log", "--json", "--state", r.gate.State)
	r.must(err)
	var got, want struct {
		Action, Decision string
		Target           struct{ App, Role, Name string }
		Tier             int
		Relayed          bool
	}
	r.must(json.Unmarshal([]byte(strings.Split(output, "\n")[1]), &got))
	r.must(json.Unmarshal([]byte(`{"action":"click","decision":"confirm","tier":3,"target":{"app":"mailer","role":"push button","name":"Send"}}`), &want))
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	expectParts(t, output, `"url":""`, `"relayed":false`, "; nobody approved")
}

func TestConfirmAllowApprovesOnlyTierThree(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer().withGate("--confirm", "allow")
	r.send(r.agent().Click(r.at("Send")).Click(r.at("Password")).Type("x"))
	r.awaitRecord("relayed click", "'Send'", "--confirm allow")
	r.awaitRecord("refused typing")
	r.pause()
	r.send(r.agent().Click(r.at("Bold")))
	r.awaitFired("Send", "Bold")
	r.await("no password", func(state testenv.MailerState) bool { return state.Password == "" })
}

func TestAgentPassword(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{Password: "upstream"}).withMailer()
	r.withGate("--password-file", r.file("password", "\ufeffletmein\r\n"))
	for _, wrong := range []string{"", "upstream"} {
		if _, err := testenv.Dial(r.address, wrong); err == nil {
			t.Errorf("the password %q was accepted", wrong)
		}
	}
	agent, err := testenv.Dial(r.address, "letmein")
	r.must(err)
	r.must(agent.Click(r.at("Bold")).Close())
	r.awaitFired("Bold")
}

func TestServeNamesTheCauseOfABadStart(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{Password: "upstream"})
	for want, flags := range map[string][]string{
		"not a loopback address":      {"--listen", "0.0.0.0:0"},
		"expected ask, deny or allow": {"--confirm", "yes"},
		"expected unix:PATH":          {"--guest", "/tmp/guest.sock"},
		"expected HOST:PORT":          {"--upstream", "localhost"},
		"nosuchrole":                  {"--role", "nosuchrole"},
		"the desktop's VNC server":    {"--upstream-password-file", r.file("wrong", "wrong")},
	} {
		argv := []string{programs.Gateway, "serve", "--upstream", r.desktop.VNCAddress, "--guest", r.desktop.GuestAddress(), "--state", t.TempDir()}
		if _, err := r.desktop.Run(append(argv, flags...)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", flags, err, want)
		}
	}
}

func TestHelperOverTCPWithEitherSideDialling(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{})
	token := r.file("token", strings.Repeat("0123456789", 3))
	for helperFlag, prefix := range map[string]string{"--listen": "", "--connect": "listen:"} {
		r.sub(helperFlag, func(r *rig) {
			address, err := testenv.FreeAddress()
			r.must(err)
			_, err = r.desktop.Launch(programs.Guest, helperFlag, "tcp:"+address, "--token-file", token)
			r.must(err)
			r.withMailer().withGate("--guest", prefix+"tcp:"+address, "--guest-token-file", token)
			r.send(r.agent().Click(r.at("Italic")).Click(r.at("Send")))
			r.awaitRecord("refused click", "'Send'")
			r.awaitFired("Italic")
		})
	}
}

func TestHelperIsStatic(t *testing.T) {
	t.Parallel()
	binary, err := elf.Open(programs.Guest)
	if err != nil {
		t.Fatal(err)
	}
	defer binary.Close()
	if libraries, _ := binary.ImportedLibraries(); len(libraries) > 0 {
		t.Errorf("the helper needs %v", libraries)
	}
}

func TestRunGivesAccessibilityToADesktopWithNoBus(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{})
	guest := "unix:" + filepath.Join(r.desktop.Dir, "run.sock")
	bare := []string{"env", "-i", "PATH=" + os.Getenv("PATH"), "HOME=" + r.desktop.Dir, "DISPLAY=" + r.desktop.Display, "NO_AT_BRIDGE=1", programs.Guest, "run"}
	r.launch("Question", append(bare, "--listen", guest, "--", "zenity", "--question", "--text", "Permanently delete all files?")...)
	r.withGate("--guest", guest)
	wait.For(t, func() error {
		r.send(r.agent().Chords("Return"))
		r.pause()
		if records := r.records(); records[len(records)-1].Target.Name != "Yes" {
			return errors.New(records[len(records)-1].Summary())
		}
		return nil
	})
	r.awaitRecord("refused key Return on button 'Yes' in Zenity")

	_, err := r.desktop.Run(append(bare, "--", "sh", "-c", "exit 7")...)
	if exit, failed := errors.AsType[*exec.ExitError](err); !failed || exit.ExitCode() != 7 {
		t.Errorf("got %v, want the command's exit status", err)
	}
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer().withGate()
	output, err := r.desktop.Run(programs.Gateway, "doctor", "--upstream", r.desktop.VNCAddress, "--guest", r.desktop.GuestAddress())
	r.must(err)
	expectParts(t, output, "ok    upstream", "1280x900", "ok    helper", "ok    accessibility", "ok    OCR", "warn  ways round", "takes no password")

	nowhere, err := testenv.FreeAddress()
	r.must(err)
	output, err = r.desktop.Run(programs.Gateway, "doctor", "--upstream", nowhere, "--guest", "unix:nothing")
	if err == nil {
		t.Error("doctor passed with nothing to reach")
	}
	expectParts(t, output, "FAIL  upstream", "FAIL  helper", "To mend: ", "rfbgate-guest --listen")
}

func TestWaylandIsRefused(t *testing.T) {
	t.Parallel()
	r := newBareRig(t)
	r.desktop.Setenv("WAYLAND_DISPLAY", "wayland-0")
	_, err := r.desktop.Run(programs.Guest, "--listen", r.desktop.GuestAddress())
	expectParts(t, fmt.Sprint(err), "a Wayland session")
}

func TestDemoStaysUpWithKeepAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	scratch, err := os.MkdirTemp("", "demo-")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	command := exec.Command(programs.Gateway, "demo", "--keep")
	command.Env = append(os.Environ(), "TMPDIR="+scratch)
	stream, _ := command.StdoutPipe()
	command.Stderr = command.Stdout
	demo, err := process.Start(command)
	if err != nil {
		t.Fatal(err)
	}
	defer demo.Stop()
	var output strings.Builder
	for lines := bufio.NewScanner(stream); lines.Scan() && !strings.Contains(lines.Text(), "Ctrl+C"); {
		output.WriteString(lines.Text() + "\n")
	}
	expectParts(t, output.String(), "relayed click on button 'Bold'", "refused click on button 'Send'", "refused key Return on button 'Yes'", "denied by owner", `["Bold" "No"]`, "/#token=")
	_, rest, _ := strings.Cut(output.String(), "stays up at ")
	address, _, _ := strings.Cut(rest, ",")
	if err := testenv.Greets(address); err != nil {
		t.Error(err)
	}

	if err := errors.Join(demo.Signal(syscall.SIGINT), demo.Wait()); err != nil {
		t.Error(err)
	}
	wait.For(t, func() error {
		if left := testenv.ProcessesWithin(scratch); len(left) > 0 {
			return errors.New("still running: " + strings.Join(left, " "))
		}
		return nil
	})
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
