package operator

import (
	"context"
	"errors"
	"fmt"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/gateway"
	"github.com/rfbgate/rfbgate/internal/approval"
)

// NoteIncident makes the gateway's own stop last through a restart, and tells the operators.
func (s *Station) NoteIncident(incident action.Incident) {
	if incident.Halted {
		if err := s.storeControl(); err != nil {
			incident.Reason += "; " + err.Error()
		}
	}
	if s.Announce != nil {
		s.Announce(incident)
	}
}

func (s *Station) incidentPicture(id string) ([]byte, error) {
	open, screen := s.Gateway.Incident()
	if open == nil || open.ID != id {
		return nil, fmt.Errorf("incident %.40q: %w", id, approval.ErrGone)
	}
	return screen.JPEG()
}

// recover applies a remedy, and lifts the gateway's own stop. One that an operator has made stays.
func (s *Station) recover(ctx context.Context, id string, remedy action.Remedy, by action.Decider) error {
	open, _ := s.Gateway.Incident()
	err := s.Gateway.Recover(id, remedy, by)
	if err == nil && remedy == action.Revert {
		err = s.drive(context.WithoutCancel(ctx), "revert", open.Snapshot, by)
	}
	switch {
	case errors.Is(err, gateway.ErrNoIncident):
		return fmt.Errorf("incident %.40q: %w", id, approval.ErrGone)
	case err != nil:
		return err
	case remedy == action.TakeOver:
		return s.SetControl(ctx, gateway.Control{Stopped: true, TakenOver: true, By: by})
	case s.Gateway.Control().By.Via == action.ViaGateway:
		return s.SetControl(ctx, gateway.Control{By: by})
	}
	return nil
}
