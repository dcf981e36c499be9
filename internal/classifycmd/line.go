package classifycmd

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier"
)

// request is one line of input. Any field of a target may be given.
type request struct {
	action.Target
	Kind    action.Kind `json:"action"`
	Key     string      `json:"key"`
	Command string      `json:"command"`
	// ID hides the target's, so that a data set's own ids may be of any type.
	ID any `json:"id"`
}

// Answer is one line of output.
type Answer struct {
	Tier action.Tier `json:"tier"`
	action.Risk
	PageType string `json:"page_type,omitempty"`
	Error    string `json:"error,omitempty"`
}

// Judge classifies one line of JSON. A bad line is unresolved, with the cause in Error.
func Judge(judge *classifier.Classifier, line []byte) Answer {
	var in request
	if err := json.Unmarshal(line, &in); err != nil {
		var mistyped *json.UnmarshalTypeError
		switch {
		case !errors.As(err, &mistyped):
			return failure(fmt.Errorf("the line is not JSON: %w", err))
		case mistyped.Field == "":
			return failure(fmt.Errorf("got a JSON %s, expected an object", mistyped.Value))
		}
		return failure(fmt.Errorf("got a JSON %s for %q, expected %s", mistyped.Value, strings.TrimPrefix(mistyped.Field, "Target."), mistyped.Type))
	}

	act, target := action.Action{Kind: action.Click, Button: action.Left}, in.Target
	describesControl := target.Name+target.Role+target.Text+target.Description+target.Painted != ""
	switch {
	case in.Command != "":
		act, target = action.Action{Kind: action.Key, Key: "Return"}, action.Target{App: target.App, Role: "terminal"}
	case in.Key != "":
		act = action.Action{Kind: action.Key, Key: in.Key}
	case in.Kind != "":
		act.Kind = in.Kind
	case !describesControl && target.URL != "":
		act = action.Action{Kind: action.Key, Key: "Return", Activates: true}
		target.States = append(target.States, action.AddressBar)
	case !describesControl && target.App == "":
		return failure(errors.New(`got none of the fields "name", "url" and "command"`))
	}

	risk := judge.Classify(act, target)
	answer := Answer{Tier: risk.Tier(), Risk: risk}
	switch {
	case risk.Destination != nil:
		answer.PageType = risk.Destination.PageType
	case target.URL != "" && risk.Resolved() && target.Is(action.AddressBar):
		answer.PageType = "search"
	case target.URL != "":
		answer.PageType = "other"
	}
	return answer
}

func failure(err error) Answer {
	risk := action.Risk{
		Operation: action.OpUnknown, Consequence: action.ConsequenceSevere, Recoverability: action.NoUndo,
		Exposure: action.ExposureNone, Uncertainty: action.Unresolved, Reason: err.Error(),
	}
	return Answer{Tier: risk.Tier(), Risk: risk, Error: err.Error()}
}
