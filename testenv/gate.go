package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/process"
	"github.com/rfbgate/rfbgate/internal/wait"
)

// Programs holds the paths of the two commands.
type Programs struct{ Gateway, Guest string }

// ProgramsIn names the commands in a folder.
func ProgramsIn(dir string) Programs {
	return Programs{Gateway: filepath.Join(dir, "rfbgate"), Guest: filepath.Join(dir, "rfbgate-guest")}
}

// Build builds the commands into a folder as they are shipped: the helper static.
// The flags go to the gateway's build.
func Build(dir string, flags ...string) (Programs, error) {
	programs := ProgramsIn(dir)
	const commands = "github.com/rfbgate/rfbgate/cmd/"
	gateway := exec.Command("go", append(append([]string{"build", "-o", programs.Gateway}, flags...), commands+"rfbgate")...)
	guest := exec.Command("go", "build", "-o", programs.Guest, commands+"rfbgate-guest")
	guest.Env = append(os.Environ(), "CGO_ENABLED=0")
	for _, build := range []*exec.Cmd{gateway, guest} {
		if output, err := build.CombinedOutput(); err != nil {
			return programs, fmt.Errorf("%w\n%s", err, output)
		}
	}
	return programs, nil
}

// Gate is a running `rfbgate serve` in front of a desktop.
type Gate struct {
	*process.Process
	// Address is where agents connect, and State the state folder.
	Address, State string
	argv           []string
}

// GuestAddress is where StartGuest's helper listens.
func (d *Desktop) GuestAddress() string { return "unix:" + d.guestSocket() }

func (d *Desktop) guestSocket() string { return filepath.Join(d.Dir, ".guest.sock") }

// StartGuest starts the helper in the desktop's session.
func (d *Desktop) StartGuest(programs Programs, flags ...string) (*process.Process, error) {
	return d.Launch(append([]string{programs.Guest, "--listen", d.GuestAddress()}, flags...)...)
}

// StartGate starts a gateway and waits until it accepts agents. The flags override its own,
// with which nobody is asked.
func (d *Desktop) StartGate(ctx context.Context, programs Programs, flags ...string) (_ *Gate, err error) {
	gate := &Gate{}
	if gate.State, err = os.MkdirTemp(d.Dir, ".state-"); err != nil {
		return nil, err
	}
	if gate.Address, err = FreeAddress(); err != nil {
		return nil, err
	}
	argv := []string{programs.Gateway, "serve", "--upstream", d.VNCAddress, "--listen", gate.Address, "--guest", d.GuestAddress(), "--state", gate.State,
		"--confirm", "deny"}
	if d.options.Password != "" {
		path := filepath.Join(gate.State, "upstream.password")
		if err := os.WriteFile(path, []byte(d.options.Password), 0o600); err != nil {
			return nil, err
		}
		argv = append(argv, "--upstream-password-file", path)
	}
	gate.argv = append(argv, flags...)
	return gate, d.RestartGate(ctx, gate)
}

// RestartGate starts a gateway that has ended again, on the same state folder.
func (d *Desktop) RestartGate(ctx context.Context, gate *Gate) error {
	started, err := d.Launch(gate.argv...)
	if err != nil {
		return err
	}
	gate.Process = started
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	go func() { <-started.Done(); cancel() }()
	if err := wait.Until(ctx, func() error { return Greets(gate.Address) }); err != nil {
		return fmt.Errorf("the gateway did not start: %w\n%s", err, d.Output())
	}
	return nil
}

// Records returns the action log so far.
func (g *Gate) Records(ctx context.Context) (records []action.Record, _ error) {
	err := audit.Read(ctx, g.State, func(record action.Record) error {
		records = append(records, record)
		return nil
	})
	return records, err
}
