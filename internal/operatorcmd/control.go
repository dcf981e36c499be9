package operatorcmd

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/gateway"
	"github.com/rfbgate/rfbgate/internal/approval"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/operator"
)

func control(stop bool) *cobra.Command {
	kind, short, state := action.Resume, "Let the agent act again after a stop or a takeover", "running"
	if stop {
		kind, short, state = action.Stop, "Drop the agent's input, let go of all it holds, and refuse more until resume", "stopped"
	}
	var order operator.Order
	command := define(string(kind), short, 0, func(i invocation) error {
		var status operator.Status
		err := i.Post(i.ctx, string(kind), order, &status)
		if err == nil {
			return i.print(status, describeStatus(status))
		}
		if !errors.Is(err, operator.ErrNotRunning) {
			return err
		}
		err = i.offline(func(store *audit.Store, by action.Decider) error {
			control := gateway.Control{Stopped: stop, By: by, Reason: action.Plain(order.Reason, approval.MaxReason)}
			if err := operator.StoreControl(i.StateDir, control); err != nil {
				return err
			}
			return operator.LogAct(store, operator.DefaultDesktop, kind, by, "set the next gateway to start "+state)
		})
		if err != nil {
			return err
		}
		return i.print(operator.Status{Control: state}, "No gateway is running. The next one will start "+state+".")
	})
	command.Flags().StringVar(&order.Reason, "reason", "", "why, for the agent and the log")
	return command
}

func status() *cobra.Command {
	return define("status", "Show who has the desktop, and what waits", 0, func(i invocation) error {
		var status operator.Status
		if err := i.Get(i.ctx, "status", &status); err != nil {
			return err
		}
		return i.print(status, describeStatus(status)+fmt.Sprintf("\nWaiting for a person: %d. Grants: %d.", len(status.Pending), len(status.Grants)))
	})
}

func describeStatus(status operator.Status) string {
	text := map[string]string{
		"running": "The agent may act.", "stopped": "The agent is stopped, by " + status.By + ".", "taken_over": status.By + " has taken over the desktop.",
	}[status.Control]
	if !status.Connected {
		text += " The desktop is not connected."
	}
	if until := status.RequestsUnchecked; !until.IsZero() {
		text += " The request check is suspended until " + until.Local().Format(time.DateTime) + "."
	}
	if status.Incident != nil {
		text += " An incident is open."
	}
	if status.LogError != "" {
		text += " Actions are refused, since the log cannot be written: " + status.LogError
	}
	return text
}
