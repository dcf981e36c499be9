package operatorcmd

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/approval"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/operator"
)

func issuePermit() *cobra.Command {
	var permit approval.Permit
	var life time.Duration
	command := define("add OPERATION", "Issue a permit, whether or not a gateway is running", 1, func(i invocation) error {
		if life <= 0 || permit.Count <= 0 {
			return errors.New("--for and --count must be above 0")
		}
		permit.Operation, permit.Seconds = action.Operation(i.argument), life.Seconds()
		var issued approval.Grant
		err := i.Post(i.ctx, "permits", operator.Order{Permit: permit}, &issued)
		if errors.Is(err, operator.ErrNotRunning) {
			err = i.offline(func(store *audit.Store, by action.Decider) error {
				grants, err := approval.OpenGrants(i.StateDir)
				if err == nil {
					issued, err = operator.Issue(grants, store, operator.DefaultDesktop, permit, by)
				}
				return err
			})
		}
		if err != nil {
			return err
		}
		return i.print(issued, describeGrant(issued))
	})
	command.Example = "  rfbgate permits add send --to ann@example.com --for 10m --state ./state"
	flags := command.Flags()
	flags.StringVar(&permit.Target, "target", "", "the whole name of the site, application, window or control, or the whole shell line")
	flags.StringSliceVar(&permit.Audience, "to", nil, "each recipient that it may have")
	flags.IntVar(&permit.Scope.Items, "items", 0, "how many items one action may affect (default 1)")
	flags.IntVar(&permit.Scope.Recipients, "recipients", 0, "how many recipients one action may have (default 1, or those of --to)")
	flags.Float64Var(&permit.Scope.Amount, "amount", 0, "how much money one action may involve (default none)")
	flags.StringVar(&permit.Scope.Currency, "currency", "", "that amount's currency, such as USD (default any)")
	flags.IntVar(&permit.Count, "count", 1, "how many actions it covers")
	flags.DurationVar(&life, "for", approval.DefaultPermitLife, "how long it lasts")
	return command
}
