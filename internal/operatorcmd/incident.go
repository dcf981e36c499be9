package operatorcmd

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/operator"
)

func showIncident() *cobra.Command {
	var output string
	command := define("show", "Say what went wrong, what changed, and what can be done", 0, func(i invocation) error {
		var status operator.Status
		if err := i.Get(i.ctx, "status", &status); err != nil {
			return err
		}
		if status.Incident == nil {
			return printAll(i, nil, describeIncident, "No incident is open.")
		}
		if output != "" {
			var file []byte
			if err := i.Get(i.ctx, "incidents/"+status.Incident.ID+"/picture", &file); err != nil {
				return err
			}
			if err := os.WriteFile(output, file, 0o600); err != nil {
				return err
			}
		}
		return i.print(status.Incident, describeIncident(*status.Incident))
	})
	command.Flags().StringVarP(&output, "output", "o", "", "a JPEG file to write the screen to")
	return command
}

func describeIncident(incident action.Incident) string {
	agent := "The agent may go on."
	if incident.Halted {
		agent = "The agent is stopped until this is answered."
	}
	if incident.Snapshot != "" {
		agent += " A revert goes back to " + action.Plain(incident.Snapshot, operator.MaxBody) + ", and recalls nothing that has left the VM."
	}
	return fmt.Sprintf("%s  after the %s, %s\n  Changes   %s\n  Remedies  %s\n%s", incident.ID, action.Plain(incident.Subject, operator.MaxBody),
		action.Plain(incident.Reason, operator.MaxBody), action.Plain(incident.Changes, operator.MaxBody), strings.Trim(fmt.Sprint(incident.Remedies), "[]"), agent)
}

func answerIncident() *cobra.Command {
	var remedy string
	command := define("answer ID", "Close an incident with one of its remedies", 1, func(i invocation) error {
		if remedy == "" {
			return errors.New("give --with, and one of the remedies that `rfbgate incident show` lists")
		}
		var status operator.Status
		if err := i.Post(i.ctx, i.route("incidents", url.PathEscape(strings.ReplaceAll(remedy, "-", "_"))), operator.Order{}, &status); err != nil {
			return err
		}
		return i.print(status, describeStatus(status))
	})
	command.Flags().StringVar(&remedy, "with", "", "undo, back, revert, takeover or carry_on")
	return command
}
