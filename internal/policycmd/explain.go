package policycmd

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/policy"
)

// description is an action as flags describe it.
type description struct {
	record action.Record
	typing bool
	secret bool
}

type explainer struct {
	policy *policy.Policy
	out    io.Writer
	role   string
	asJSON bool
}

func explainCommand() *cobra.Command {
	var given description
	var e explainer
	command := &cobra.Command{
		Use:   "explain POLICY [-]",
		Short: "Show what each layer says of an action, and which one decides",
		Long:  "Show what each layer says of an action, and which one decides.\nDescribe the action with flags, or give \"-\" to read log records from standard input.",
		Example: `  rfbgate policy explain policy.yaml --app thunderbird --name Send
  rfbgate policy explain default --url https://example.com/login
  rfbgate log --state DIR --json | tail -1 | rfbgate policy explain policy.yaml -`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) (err error) {
			e.out = command.OutOrStdout()
			if e.policy, err = policy.Load(args[0]); err != nil {
				return err
			}
			if e.role != "" {
				if err := e.policy.CheckRole(e.role); err != nil {
					return err
				}
			}
			if len(args) == 2 && args[1] == "-" {
				return e.records(command.InOrStdin())
			} else if len(args) == 2 {
				return fmt.Errorf(`got %q, expected "-" to read records from standard input`, args[1])
			}
			record, err := given.complete()
			if err != nil {
				return err
			}
			return e.explain(record)
		},
	}
	flags, target := command.Flags(), &given.record.Target
	flags.StringVar(&e.role, "role", "", "the agent's role (default: the record's, or default)")
	flags.BoolVar(&e.asJSON, "json", false, "print one JSON object for each action")
	flags.StringVar(&target.App, "app", "", "the application's short name")
	flags.StringVar(&target.Role, "control", "", `the control's role (default "push button")`)
	flags.StringVar(&target.Name, "name", "", "the control's label")
	flags.StringVar(&target.Window, "window", "", "the window's title")
	flags.StringVar(&target.Context, "context", "", "the text of the control's dialog")
	flags.StringVar(&target.URL, "url", "", "where the control leads; by itself, an address submitted in the address bar")
	flags.StringVar(&target.PageURL, "page", "", "the address of the page that the control is on")
	flags.StringVar(&given.record.Key, "key", "", "a chord, in place of a click; with --name, it presses that control")
	flags.BoolVar(&given.typing, "typing", false, "typing into a field, in place of a click")
	flags.BoolVar(&given.secret, "secret", false, "typing into a password field")
	flags.StringVar(&given.record.Intent, "intent", "", "the agent's stated intent")
	return command
}

// complete fills in what the flags imply.
func (d description) complete() (action.Record, error) {
	record := d.record
	target := &record.Target
	record.Time, record.Kind, target.App = time.Now(), action.Click, strings.ToLower(target.App)
	if target.App == "" && target.URL+target.PageURL == "" {
		return record, errors.New(`describe an action with --app or --url, or give "-" to read log records`)
	} else if target.App == "" {
		target.App = "chromium"
	}
	role := "push button"
	switch {
	case d.typing || d.secret:
		record.Kind, record.Length, role = action.Type, 1, "entry"
		target.States = []action.State{action.Editable}
		if d.secret {
			target.States = append(target.States, action.Secret)
		}
	case target.URL != "" && target.Name+target.PageURL == "":
		record.Kind, record.Key, role = action.Key, "Return", "entry"
		target.States = []action.State{action.Editable, action.AddressBar}
	case record.Key != "":
		key, err := action.ParseKeystroke(record.Key)
		if err != nil {
			return record, fmt.Errorf("--key: %w", err)
		}
		record.Kind, record.Key, record.Activates = action.Key, key.String(), target.Name != ""
		if !record.Activates {
			role = "frame"
		}
	case target.URL != "":
		role = "link"
	}
	if target.Role == "" {
		target.Role = role
	}
	if target.PageURL != "" {
		target.States = append(target.States, action.InPage)
	}
	if target.Context != "" {
		target.States = append(target.States, action.InDialog)
	}
	return record, nil
}

func (e explainer) records(in io.Reader) error {
	lines := json.NewDecoder(in)
	for number := 1; ; number++ {
		var record action.Record
		switch err := lines.Decode(&record); {
		case errors.Is(err, io.EOF) && number > 1:
			return nil
		case errors.Is(err, io.EOF), err == nil && record.Kind == "":
			return fmt.Errorf(`record %d: expected a line of "rfbgate log --json", with an "action" and a "target"`, number)
		case err != nil:
			return fmt.Errorf("record %d: %w", number, err)
		}
		if err := e.explain(record); err != nil {
			return err
		}
	}
}

// explanation is a line of --json.
type explanation struct {
	action.Verdict
	Tier   action.Tier      `json:"tier"`
	Risk   action.Risk      `json:"risk"`
	Layers []action.Verdict `json:"layers"`
}

func (e explainer) explain(record action.Record) error {
	request := requestFor(e.policy, record)
	if e.role != "" {
		request.Role = e.role
	}
	found := explanation{record.Verdict, record.Tier, record.Risk, nil}
	if record.Layer != layerGate {
		found = explanation{e.policy.Decide(request), request.Risk.Tier(), request.Risk, e.policy.Explain(request)}
	}
	if e.asJSON {
		return json.NewEncoder(e.out).Encode(found)
	}
	record.Verdict, record.Relayed = found.Verdict, found.Decision.Allows()
	_, err := io.WriteString(e.out, record.Summary()+"\n"+found.details())
	return err
}

func (e explanation) details() string {
	if e.Layers == nil {
		return "  the gateway did this by its own rules, and no policy changes it\n"
	}
	risk := e.Risk
	text := fmt.Sprintf("  %s, tier %d: consequence %s, recoverability %s, exposure %s, uncertainty %s\n",
		risk.Operation, e.Tier, risk.Consequence, risk.Recoverability, risk.Exposure, risk.Uncertainty)
	for index, layer := range e.Layers {
		marker, says := " ", describeVerdict(layer)
		if layer.Layer == e.Layer {
			marker = ">"
		}
		if layer.Rule == "" {
			says = "no objection"
		}
		text += fmt.Sprintf("%s %d %-12s  %s\n", marker, index+1, layer.Layer, says)
	}
	return text
}
