package policycmd

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/policy"
)

func replayCommand() *cobra.Command {
	var stateDir string
	var asJSON bool
	command := &cobra.Command{
		Use:   "replay POLICY --state DIR",
		Short: "Show which decisions in a stored log a policy would change",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			loaded, err := policy.Load(args[0])
			if err != nil {
				return err
			}
			run := replay{policy: loaded, out: command.OutOrStdout(), asJSON: asJSON, histories: map[string]*policy.History{}}
			return run.all(command.Context(), stateDir)
		},
	}
	command.Flags().StringVar(&stateDir, "state", "", "the gateway's state folder")
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each changed decision")
	cobra.CheckErr(command.MarkFlagRequired("state"))
	return command
}

type replay struct {
	policy    *policy.Policy
	out       io.Writer
	asJSON    bool
	histories map[string]*policy.History // by desktop

	total, stricter, looser, unjudged int
}

// change is a line of --json.
type change struct {
	Was action.Record  `json:"was"`
	Now action.Verdict `json:"now"`
}

func (r *replay) all(ctx context.Context, stateDir string) error {
	if err := audit.Read(ctx, stateDir, r.one); err != nil || r.asJSON {
		return err
	}
	_, err := fmt.Fprintf(r.out, "actions: %d, stricter: %d, looser: %d, not judged again: %d\n", r.total, r.stricter, r.looser, r.unjudged)
	return err
}

func (r *replay) one(was action.Record) error {
	r.total++
	if r.histories[was.Desktop] == nil {
		r.histories[was.Desktop] = &policy.History{}
	}
	history := r.histories[was.Desktop]
	request := requestFor(r.policy, was)
	request.History = history
	now := was
	now.Risk, now.Verdict = request.Risk, r.policy.Decide(request)

	// The log holds no secret, so nobody can tell whether a password is still declared.
	turnsOnPassword := was.Rule == ruleTestPasswords && now.Rule == ruleRestricted
	if was.Layer == layerGate || turnsOnPassword {
		r.unjudged++
		history.Add(was)
		return nil
	}
	// Whoever let it through before is taken to approve it again, so that rate limits count it.
	now.Relayed = now.Decision.Allows() || was.Relayed && now.Decision != action.Deny
	history.Add(now)

	switch {
	case now.Decision == was.Decision:
		return nil
	case now.Decision < was.Decision:
		r.stricter++
	default:
		r.looser++
	}
	if r.asJSON {
		return json.NewEncoder(r.out).Encode(change{was, now.Verdict})
	}
	_, err := fmt.Fprintf(r.out, "%s\n    was %s, now %s\n", audit.Describe(was), was.Decision, describeVerdict(now.Verdict))
	return err
}
