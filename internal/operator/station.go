// Package operator is what people can do to a running gateway: answer its
// requests, stop the agent, and take over. The CLI and the console share its HTTP API.
package operator

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/gateway"
	"github.com/rfbgate/rfbgate/internal/approval"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/statefile"
	"github.com/rfbgate/rfbgate/vmctl"
)

const (
	// DefaultDesktop names the desktop of a gateway that has one.
	DefaultDesktop = "default"

	stopFile = "stopped.json"
	// releaseTimeout is above the longest that a hung application can delay the release of a button.
	releaseTimeout = 10 * time.Second
)

// Station holds the parts of one gateway that operators work with.
type Station struct {
	Desktop string
	Roster  Roster
	Gateway *gateway.Gateway
	Desk    *approval.Desk
	Store   *audit.Store
	Log     *audit.Log
	// VM is nil without --qmp. Resync has the helper start a new conversation.
	VM     *vmctl.VM
	Resync func()
	// Announce, if set, is told of each incident. It must not block.
	Announce func(action.Incident)

	// storing keeps the stop file in step with the gateway.
	storing   sync.Mutex
	rewinding sync.Mutex
}

type storedStop struct {
	By     string `json:"by"`
	Reason string `json:"reason,omitempty"`
}

// StoredControl is who has the desktop when a gateway starts. A takeover comes back as a stop.
func StoredControl(stateDir string) (gateway.Control, error) {
	var stop *storedStop
	if err := statefile.Load(filepath.Join(stateDir, stopFile), &stop); err != nil || stop == nil {
		return gateway.Control{}, err
	}
	return gateway.Control{Stopped: true, By: action.Decider{Name: stop.By}, Reason: stop.Reason}, nil
}

// StoreControl sets what StoredControl returns.
func StoreControl(stateDir string, control gateway.Control) error {
	path := filepath.Join(stateDir, stopFile)
	if control.Stopped {
		return statefile.Save(path, storedStop{By: control.By.Name, Reason: control.Reason})
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// SetControl stops the agent, takes over or resumes. The gateway comes before the disk, so that a stop is never late.
func (s *Station) SetControl(ctx context.Context, control gateway.Control) error {
	control.Reason = action.Plain(control.Reason, approval.MaxReason) // a stop is never refused for its wording
	ctx, cancel := context.WithTimeout(ctx, releaseTimeout)
	defer cancel()
	var err error
	if control.Stopped || s.Gateway.Control().Stopped {
		err = s.Gateway.SetControl(ctx, control)
	}
	return errors.Join(err, s.storeControl())
}

func (s *Station) storeControl() error {
	s.storing.Lock()
	defer s.storing.Unlock()
	if err := StoreControl(s.Roster.StateDir, s.Gateway.Control()); err != nil {
		return fmt.Errorf("it is done, but will not last through a restart: %w", err)
	}
	return nil
}

// Issue gives a permit, which holds only if that can be logged.
func Issue(grants *approval.Grants, store *audit.Store, desktop string, permit approval.Permit, by action.Decider) (approval.Grant, error) {
	issued, err := grants.Issue(permit, by.Name)
	if err != nil {
		return issued, err
	}
	by.Ref = issued.ID
	what := fmt.Sprintf("issued a permit to %s; uses: %d, until %s", issued.Covers, issued.MaxUses, issued.Expires.Format(time.RFC3339))
	if err := LogAct(store, desktop, action.Permit, by, what); err != nil {
		_, failure := grants.Revoke(issued.ID)
		return approval.Grant{}, errors.Join(err, failure)
	}
	return issued, nil
}

// Revoke ends a grant, and logs that.
func Revoke(grants *approval.Grants, store *audit.Store, desktop, id string, by action.Decider) error {
	revoked, err := grants.Revoke(id)
	if revoked.ID == "" {
		return err
	}
	by.Ref = id
	return errors.Join(err, LogAct(store, desktop, action.Revoke, by, "revoked the grant for "+revoked.Covers))
}

// LogAct records something that an operator did outside the gateway's pipeline.
func LogAct(store *audit.Store, desktop string, kind action.Kind, by action.Decider, what string) error {
	return store.Append(action.Record{
		ID: rand.Text(), Time: time.Now(), Desktop: desktop, Action: action.Action{Kind: kind}, Outcome: action.Done, DecidedBy: []action.Decider{by},
		Verdict: action.Verdict{Decision: action.Execute, Layer: "gate", Reason: by.Name + " " + what},
	})
}

// Status is the gateway as an operator sees it.
type Status struct {
	Desktop   string `json:"desktop"`
	Operator  string `json:"operator"`
	Connected bool   `json:"connected"`
	HasVM     bool   `json:"has_vm"`
	// Control is running, stopped or taken_over, and By the operator who made it so.
	Control string `json:"control"`
	By      string `json:"by,omitempty"`
	Reason  string `json:"reason,omitempty"`

	// RequestsUnchecked is the end of a suspension of the request check.
	RequestsUnchecked time.Time `json:"requests_unchecked_until,omitzero"`

	Pending  []approval.Request `json:"pending"`
	Grants   []approval.Grant   `json:"grants"`
	Incident *action.Incident   `json:"incident,omitempty"`
	// LogSeq moves on with each row of the log, and LogError is set while it cannot be written.
	LogSeq   int64     `json:"log_seq"`
	LogError string    `json:"log_error,omitempty"`
	Time     time.Time `json:"time"`
}

func (s *Station) status(operator string) Status {
	control := s.Gateway.Control()
	status := Status{
		Desktop: s.Desktop, Operator: operator, Connected: s.Gateway.Connected(), HasVM: s.VM != nil, Control: "running", By: control.By.Name, Reason: control.Reason,
		Pending: s.Desk.Pending(), Grants: s.Desk.Grants.List(), Time: time.Now(), RequestsUnchecked: s.Gateway.RequestCheckSuspended(),
	}
	if control.TakenOver {
		status.Control = "taken_over"
	} else if control.Stopped {
		status.Control = "stopped"
	}
	status.Incident, _ = s.Gateway.Incident()
	var failure error
	if status.LogSeq, failure = s.Store.Status(); failure != nil {
		status.LogError = failure.Error()
	}
	return status
}
