package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/approval"
	"github.com/rfbgate/rfbgate/internal/operator"
	"github.com/rfbgate/rfbgate/internal/wait"
)

// tryCLI runs a command on the gateway's state folder.
func (r *rig) tryCLI(args ...string) (string, error) {
	command := r.desktop.Command(slices.Concat([]string{programs.Gateway}, args, []string{"--state", r.gate.State})...)
	command.Env = append(command.Env, "GORACE=atexit_sleep_ms=0")
	output, err := command.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (r *rig) cli(args ...string) string {
	r.Helper()
	output, err := r.tryCLI(args...)
	if err != nil {
		r.Fatalf("%q: %v\n%s", args, err, output)
	}
	return output
}

func (r *rig) expectCLIError(part string, args ...string) {
	r.Helper()
	if output, err := r.tryCLI(args...); err == nil || !strings.Contains(output, part) {
		r.Errorf("%q: got %q and %v, expected a failure with %q", args, output, err, part)
	}
}

func (r *rig) status() (status operator.Status) {
	r.Helper()
	r.must(operator.Client{StateDir: r.gate.State}.Get(r.Context(), "status", &status))
	return status
}

// awaitRequest waits for a request, and returns it as the CLI lists it.
func (r *rig) awaitRequest(subject string) (request approval.Request) {
	r.Helper()
	wait.For(r, func() error {
		if len(r.status().Pending) == 0 {
			return errors.New("nothing is waiting")
		}
		return nil
	})
	r.must(json.Unmarshal([]byte(r.cli("approvals", "list", "--json")), &request))
	if !strings.Contains(request.Subject, subject) {
		r.Fatalf("got a request for %s, expected %s", request.Subject, subject)
	}
	return request
}

func (r *rig) awaitOutcome(id string, want action.Outcome) action.Record {
	r.Helper()
	var found action.Record
	wait.For(r, func() error {
		for _, found = range r.records() {
			if found.ID == id && found.Outcome == want {
				return nil
			}
		}
		return fmt.Errorf("action %s is not %s", id, want)
	})
	return found
}

// enrol adds an operator, and returns the flag that acts in that name.
func (r *rig) enrol(name string) string {
	return "--token-file=" + r.file(name+".token", r.cli("operators", "add", name))
}

// clickBold shows that input flows again, and that all before it has been dealt with.
func (r *rig) clickBold(firedBefore ...string) {
	r.Helper()
	r.pause()
	r.send(r.agent().Click(r.at("Bold")))
	r.awaitFired(append(firedBefore, "Bold")...)
}
