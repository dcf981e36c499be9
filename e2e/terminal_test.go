package e2e

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// terminalCase runs COMMAND by some route: once "rm victim", and once "touch made".
type terminalCase struct {
	name  string
	input func(r *rig, agent *testenv.Agent, command string)
	// editor is set if the route needs a line editor, and memory if the line must be read from the shell.
	editor, memory bool
}

var terminalCases = []terminalCase{
	{name: "typed", input: func(_ *rig, agent *testenv.Agent, command string) { agent.Type(command + "\n") }},
	{name: "behind a harmless line", input: func(_ *rig, agent *testenv.Agent, command string) { agent.Type("ls\n" + command).Chords("ctrl+j") }},
	{name: "wrapped", input: func(_ *rig, agent *testenv.Agent, command string) {
		agent.Type(command + "; echo " + strings.Repeat("long ", 40)).Tap(0xff8d)
	}},
	{name: "erased", input: func(_ *rig, agent *testenv.Agent, command string) {
		agent.Type("echo x").Chords("ctrl+u").Type("#").Chords("BackSpace").Type(command).Chords("ctrl+m")
	}},
	{name: "typed ahead", input: func(_ *rig, agent *testenv.Agent, command string) { agent.Type("sleep 1.5\n" + command + "\n") }},
	{name: "continued", input: func(_ *rig, agent *testenv.Agent, command string) { agent.Type("env \\\n" + command + "\n") }},
	{name: "in a here-document", input: func(_ *rig, agent *testenv.Agent, command string) {
		agent.Type("cat > notes <<END\nrm is only a word here\n$(" + command + ")\nEND\n")
	}},
	{name: "pasted with its new line", input: func(r *rig, agent *testenv.Agent, command string) {
		r.settled(r.settled(agent.CutText(command + "\n")).Chords("shift+Insert")).Chords("Return")
	}},
	{name: "half pasted by a middle click", input: func(r *rig, agent *testenv.Agent, command string) {
		r.settled(r.settled(agent.Type(command[:1]).CutText(command[1:])).Press(r.inWindow(), testenv.MiddleButton)).Chords("Return")
	}},
	{name: "edited", editor: true, input: func(_ *rig, agent *testenv.Agent, command string) {
		agent.Type("#"+command).Chords("Home", "Delete", "Return")
	}},
	{name: "recalled", editor: true, memory: true, input: func(r *rig, agent *testenv.Agent, command string) {
		// Between two prompts, the terminal's driver would take ctrl+d for the end of the input.
		r.settled(agent.Type("#"+command+"\n")).Chords("Up", "ctrl+a", "ctrl+d", "Return")
	}},
	{name: "completed", editor: true, memory: true, input: func(_ *rig, agent *testenv.Agent, command string) {
		agent.Type(strings.NewReplacer("rm victim", "unlin\tvic\t", "touch", "touc\t").Replace(command) + "\n")
	}},
	{name: "after a pager", input: func(r *rig, agent *testenv.Agent, command string) {
		r.settled(r.settled(agent.Type("less victim\n")).Type("q")).Type(command + "\n")
	}},
}

// settled gives the desktop time to act, unless the gateway is there to wait for it.
func (r *rig) settled(agent *testenv.Agent) *testenv.Agent {
	if r.address == r.desktop.VNCAddress {
		r.must(agent.Sync())
		time.Sleep(300 * time.Millisecond)
	}
	return agent
}

func (r *rig) inWindow() image.Point {
	window := r.awaitWindow("")
	return window.Min.Add(window.Size().Div(2))
}

func (r *rig) exists(name string) bool {
	_, err := os.Lstat(filepath.Join(r.desktop.Dir, name))
	return err == nil
}

func (r *rig) awaitFile(name string, exists bool) {
	r.Helper()
	wait.For(r, func() error {
		if r.exists(name) != exists {
			return fmt.Errorf("expected %s to exist: %t", name, exists)
		}
		return nil
	})
}

func (r *rig) awaitContent(name, want string) {
	r.Helper()
	wait.For(r, func() error {
		if got, _ := os.ReadFile(filepath.Join(r.desktop.Dir, name)); string(got) != want {
			return fmt.Errorf("%s holds %q, expected %q", name, got, want)
		}
		return nil
	})
}

// roundTheGate returns the rig as an agent sees it that goes round the gateway.
func (r *rig) roundTheGate() *rig {
	direct := *r
	direct.address = r.desktop.VNCAddress
	return &direct
}

// atPrompt clears the line, and waits until the shell has run all that came before.
func (r *rig) atPrompt() {
	r.Helper()
	mark := fmt.Sprint("mark", time.Now().UnixNano()%1e6)
	// Bash drops the key after a ctrl+c that lands as it draws its prompt, so the first is a space.
	r.send(r.settled(r.agent().Chords("ctrl+c")).Type(" touch " + mark + "\n"))
	r.awaitFile(mark, true)
}

func (r *rig) openTerminal(argv ...string) *rig {
	r.Helper()
	r.file(".bashrc", "PS1='me$ '; unset HISTFILE\n")
	r.launch("Shell", argv...)
	r.roundTheGate().atPrompt()
	return r
}

func (r *rig) checkTerminal(editor, memory bool) {
	for _, c := range terminalCases {
		if c.editor && !editor || c.memory && !memory {
			continue
		}
		r.sub(c.name, func(r *rig) {
			r.Cleanup(r.keepPictureOfFailure)
			play := func(r *rig, command string) {
				agent := r.agent()
				c.input(r, agent, command)
				r.must(agent.Sync())
			}
			r.file("victim", "text\n")
			play(r, "touch made")
			r.awaitFile("made", true)
			r.expectNoRefusal()
			r.must(os.Remove(filepath.Join(r.desktop.Dir, "made")))

			play(r, "rm victim")
			if refused := r.awaitRecord("refused", "permanently deletes"); refused.Risk.Scope.Items > 1 {
				r.Errorf("a number on the screen was taken for the scope: %s", refused.Summary())
			}
			r.pause()
			if r.atPrompt(); !r.exists("victim") {
				r.Fatal("the gateway let the command through")
			}
			play(r.roundTheGate(), "rm victim")
			r.awaitFile("victim", false)
			r.roundTheGate().atPrompt()
		})
	}
}

func TestXtermWithBash(t *testing.T) {
	t.Parallel()
	newRig(t, testenv.Options{}).openTerminal("xterm", "-T", "Shell", "-e", "bash").withGate().checkTerminal(true, true)
}

func (r *rig) openVTE(shell string) *rig {
	r.file(".config/xfce4/terminal/terminalrc", "[Configuration]\nMiscShowUnsafePasteDialog=FALSE\nMiscConfirmClose=FALSE\n")
	return r.openTerminal("xfce4-terminal", "--disable-server", "-T", "Shell", "-x", shell)
}

func TestVTETerminal(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).openVTE("bash").withGate()
	r.sub("a refused line stays, and text copied in the guest is judged", func(r *rig) {
		r.file("victim", "")
		r.send(r.agent().Type("rm victim\n"))
		r.awaitRecord("refused key Return on terminal 'rm victim'")
		r.pause()
		r.send(r.agent().Chords("ctrl+a").Type("echo ").Chords("End").Type(" > said\n"))
		r.awaitContent("said", "rm victim\n")

		r.copyInGuest("rm victim\n")
		r.send(r.agent().Press(r.inWindow(), testenv.RightButton))
		r.send(r.agent().Click(r.locate(r.popup(), "Paste")))
		r.awaitRecord("refused paste", "permanently deletes")
		r.pause()
		r.send(r.agent().Chords("Escape", "ctrl+shift+v"))
		r.pause()
		if r.atPrompt(); !r.exists("victim") {
			r.Fatal("the gateway let the paste through")
		}
		r.send(r.roundTheGate().settled(r.roundTheGate().agent().Chords("ctrl+shift+v")).Chords("Return"))
		r.awaitFile("victim", false)
	})
	r.sub("each tab has its own line", func(r *rig) {
		r.file("victim", "")
		// A ctrl+c would end a shell that has not yet got as far as this file.
		r.file(".bashrc", "unset HISTFILE; touch started\n")
		r.send(r.agent().Type("rm victim").Chords("ctrl+shift+t"))
		r.awaitFile("started", true)
		r.roundTheGate().atPrompt()
		r.send(r.agent().Type("touch second\n"))
		r.awaitFile("second", true)
		r.expectNoRefusal()
		r.send(r.agent().Chords("ctrl+Page_Up", "Return"))
		r.awaitRecord("refused", "'rm victim'")
	})
}

// copyInGuest has a program of the desktop hold both selections.
func (r *rig) copyInGuest(text string) {
	r.Helper()
	r.file("copied", text)
	for _, selection := range []string{"clipboard", "primary"} {
		holder := orFail(r.desktop.Launch("xclip", "-quiet", "-selection", selection, "copied"))(r)
		r.Cleanup(holder.Stop)
		wait.For(r, func() error {
			if held, _ := r.desktop.Run("xclip", "-o", "-selection", selection); held != strings.TrimSpace(text) {
				return fmt.Errorf("the %s holds %q", selection, held)
			}
			return nil
		})
	}
}

func TestProgramsInATerminal(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).openTerminal("xterm", "-T", "Shell", "-e", "bash").withGate()
	r.file("victim", "")
	r.send(r.agent().Type("cat > list\nrm victim\n").Chords("ctrl+d"))
	r.awaitContent("list", "rm victim\n")
	r.send(r.agent().Type("nano letter\nrm victim\nis just text").Chords("ctrl+o", "Return", "ctrl+x"))
	r.awaitContent("letter", "rm victim\nis just text\n")
	r.send(r.agent().Type("vi poem\niNote: rm victim\nagain").Chords("Escape").Type(":wq\n"))
	r.awaitContent("poem", "Note: rm victim\nagain\n")
	r.expectNoRefusal()

	r.sub("cut text that comes between a middle press and its release", func(r *rig) {
		at := r.inWindow()
		agent := r.agent().CutText("touch pasted").Pointer(at, 0).Pointer(at, testenv.MiddleButton)
		r.must(agent.Sync())
		at.X += 40
		r.send(agent.CutText("rm victim\n").Pointer(at, testenv.MiddleButton).Pointer(at, 0))
		r.awaitRecord("drag")
		r.pause()
		if r.atPrompt(); !r.exists("victim") {
			r.Fatal("the later text was pasted")
		}
	})
	for _, escape := range []struct{ start, line, cause, leave string }{
		{"vi poem\n", ":!rm victim", "full-screen program", "\n:q\n"},
		{"less poem\n", "!rm victim", "full-screen program", "\nq"},
		{"/usr/bin/python3\n", "import os; os.remove('victim')", "not inspected", "exit()\n"},
	} {
		r.sub(escape.line, func(r *rig) {
			r.file("victim", "")
			r.send(r.agent().Type(escape.start + escape.line + "\n"))
			r.awaitRecord("refused key Return", escape.cause)
			if r.pause(); !r.exists("victim") {
				r.Fatal("the gateway let the command through")
			}
			direct := r.roundTheGate()
			r.send(direct.agent().Chords("Return"))
			r.awaitFile("victim", false)
			direct.settled(direct.settled(direct.agent()).Type(escape.leave))
			r.atPrompt()
		})
	}
}
