//go:build apps

package e2e

import (
	"bytes"
	"os"
	"testing"

	"github.com/rfbgate/rfbgate/testenv"
)

func TestVTEWithBash(t *testing.T) {
	newRig(t, testenv.Options{}).openVTE("bash").withGate().checkTerminal(true, true)
}

// A bash that exports no line stands for one whose memory the kernel keeps from the helper.
func TestVTEWithAShellThatCannotBeRead(t *testing.T) {
	r := newRig(t, testenv.Options{})
	program := bytes.ReplaceAll(orFail(os.ReadFile("/bin/bash"))(t), []byte("current_prompt_string\x00"), []byte("current_prompt_strinG\x00"))
	path := r.file("bin/bash", string(program))
	r.must(os.Chmod(path, 0o755))
	r.openVTE(path).withGate().checkTerminal(true, true)
}

func TestXtermWithAShellThatCannotBeRead(t *testing.T) {
	newRig(t, testenv.Options{Server: testenv.X11VNC}).openTerminal("xterm", "-T", "Shell", "-e", "dash").withGate().checkTerminal(false, false)
}
