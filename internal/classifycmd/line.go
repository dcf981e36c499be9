package classifycmd

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier"
)

// request is one line of input. Other fields are ignored, whatever they hold.
type request struct {
	App     string `json:"app"`
	Role    string `json:"role"`
	Name    string `json:"name"`
	Window  string `json:"window"`
	Context string `json:"context"`
	URL     string `json:"url"`
	Command string `json:"command"`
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
		return failure(fmt.Errorf("got a JSON %s for %q, expected %s", mistyped.Value, mistyped.Field, mistyped.Type))
	}

	act := action.Action{Kind: action.Click, Button: action.Left}
	target := action.Target{App: in.App, Role: in.Role, Name: in.Name, Window: in.Window, Context: in.Context, URL: in.URL}
	describesControl := in.Name != "" || in.Role != ""
	switch {
	case in.Command != "":
		line := strings.ReplaceAll(in.Command, "\r\n", "\n")
		act = action.Action{Kind: action.Key, Key: "Return"}
		target = action.Target{App: target.App, Role: "terminal", Terminal: &action.Terminal{Mode: action.AtShell, Line: &line}}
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
