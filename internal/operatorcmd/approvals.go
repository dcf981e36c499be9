package operatorcmd

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/approval"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/operator"
)

func listApprovals() *cobra.Command {
	return define("list", "Show what waits, with all that was read from the screen", 0, func(i invocation) error {
		var status operator.Status
		if err := i.Get(i.ctx, "status", &status); err != nil {
			return err
		}
		return printAll(i, status.Pending, describeRequest, "Nothing is waiting.")
	})
}

func describeRequest(request approval.Request) string {
	lines := []string{fmt.Sprintf("%s  tier %d  %s: %s", request.ID, request.Tier, request.Subject, action.Plain(request.Reason, operator.MaxBody))}
	add := func(name, value string) { lines = append(lines, fmt.Sprintf("  %-16s %s", name, value)) }
	for _, fact := range request.Facts {
		if fact.Field {
			fact.Name = "Field '" + fact.Name + "'"
		}
		add(fact.Name, fact.Value)
	}
	if request.Input != "" {
		add("Would enter", strconv.Quote(request.Input))
	}
	risk := request.Risk
	add("Risk", fmt.Sprintf("consequence %s, recoverability %s, exposure %s, uncertainty %s", risk.Consequence, risk.Recoverability, risk.Exposure, risk.Uncertainty))
	if request.Needs > 1 {
		add("Needs", strings.TrimSuffix("two operators or a takeover; approved by "+action.Names(request.DecidedBy), "; approved by "))
	}
	if request.Always != "" {
		add("Always covers", request.Always)
	}
	add("Denied at", request.Expires.Local().Format(time.DateTime))
	return strings.Join(lines, "\n")
}

func (i invocation) route(kind, verb string) string {
	return kind + "/" + url.PathEscape(i.argument) + "/" + verb
}

func showPicture() *cobra.Command {
	var output string
	command := define("picture ID", "Save the screen of a request, with the target marked", 1, func(i invocation) error {
		var file []byte
		if err := i.Get(i.ctx, i.route("approvals", "picture"), &file); err != nil {
			return err
		}
		return os.WriteFile(output, file, 0o600)
	})
	command.Flags().StringVarP(&output, "output", "o", "", "the JPEG file to write")
	cobra.CheckErr(command.MarkFlagRequired("output"))
	return command
}

func allow() *cobra.Command {
	var always bool
	var life time.Duration
	var terms approval.Terms
	var command *cobra.Command
	command = define("allow ID", "Let the action through, once or from now on", 1, func(i invocation) error {
		var order operator.Order
		switch changed := command.Flags().Changed; {
		case !always && (changed("for") || changed("max-uses") || changed("max-amount")):
			return errors.New("--for, --max-uses and --max-amount need --always")
		case life <= 0 || changed("max-uses") && terms.MaxUses <= 0 || changed("max-amount") && terms.MaxAmount <= 0:
			return errors.New("--for, --max-uses and --max-amount must be above 0")
		case always:
			terms.Seconds, order.Always = life.Seconds(), &terms
		}
		return i.answer("allow", order)
	})
	command.Flags().BoolVar(&always, "always", false, "also grant this kind of operation in this application or site")
	command.Flags().DurationVar(&life, "for", approval.DefaultLife, "how long the grant lasts")
	command.Flags().IntVar(&terms.MaxUses, "max-uses", 0, "how many further actions the grant covers (default no cap)")
	command.Flags().Float64Var(&terms.MaxAmount, "max-amount", 0, "how much money those may add up to (default no cap)")
	return command
}

func deny() *cobra.Command {
	var order operator.Order
	command := define("deny ID", "Refuse the action", 1, func(i invocation) error { return i.answer("deny", order) })
	command.Flags().StringVar(&order.Reason, "reason", "", "what the agent is told")
	return command
}

func (i invocation) answer(verb string, order operator.Order) error {
	var request approval.Request
	if err := i.Post(i.ctx, i.route("approvals", verb), order, &request); err != nil {
		return err
	}
	text := "Denied: " + request.Subject
	switch request.Outcome {
	case action.Pending:
		text = "Approved by you. A second operator must approve too: " + request.Subject
	case action.Approved:
		if text = "Approved, unless the target has changed: " + request.Subject; order.Always != nil {
			text += "\nGrant " + request.DecidedBy[0].Ref + " covers " + request.Always
		}
	}
	return i.print(request, text)
}

func listGrants() *cobra.Command {
	return define("list", "Show the grants and permits in force", 0, func(i invocation) error {
		if _, err := os.Stat(i.StateDir); err != nil {
			return err
		}
		grants, err := approval.OpenGrants(i.StateDir)
		if err != nil {
			return err
		}
		return printAll(i, grants.List(), describeGrant, "There are no grants.")
	})
}

func describeGrant(grant approval.Grant) string {
	text := fmt.Sprintf("%s  %s, from %s, until %s; uses: %d", grant.ID, grant.Covers, grant.By, grant.Expires.Local().Format(time.DateTime), grant.Uses)
	if grant.MaxUses > 0 {
		text += fmt.Sprintf(" of %d", grant.MaxUses)
	}
	if grant.MaxAmount > 0 {
		text += fmt.Sprintf("; spent: %.2f of %.2f %s", grant.Spent, grant.MaxAmount, grant.Currency)
	}
	return action.Plain(text, operator.MaxBody)
}

func revoke() *cobra.Command {
	return define("revoke ID", "End a grant or a permit, whether or not a gateway is running", 1, func(i invocation) error {
		err := i.Post(i.ctx, i.route("grants", "revoke"), operator.Order{}, new(operator.Status))
		if errors.Is(err, operator.ErrNotRunning) {
			err = i.offline(func(store *audit.Store, by action.Decider) error {
				grants, err := approval.OpenGrants(i.StateDir)
				if err != nil {
					return err
				}
				return operator.Revoke(grants, store, operator.DefaultDesktop, i.argument, by)
			})
		}
		if err != nil {
			return err
		}
		return i.print(map[string]string{"revoked": i.argument}, "Revoked.")
	})
}
