package agentapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/call"
	"github.com/rfbgate/rfbgate/internal/call/pyautogui"
)

// In characters.
const (
	maxIntent = 2000
	maxKey    = 255
)

// options go with an action of any form.
type options struct {
	Intent         intent                `json:"intent"`
	Expect         *action.Postcondition `json:"expect"`
	DryRun         bool                  `json:"dry_run"`
	Screenshot     bool                  `json:"screenshot"`
	IdempotencyKey string                `json:"idempotency_key"`
}

// deed is one action, in whichever form.
type deed struct {
	call.Anthropic
	call.OpenAI
	Pyautogui *string `json:"pyautogui"`
	Secret    *string `json:"secret"`
}

type request struct {
	options
	deeds []deed
}

// decodeStrictly refuses unknown fields, or a misspelt "dry_run" would press for real.
func decodeStrictly(body []byte, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(value)
	if mismatch, found := errors.AsType[*json.UnmarshalTypeError](err); found {
		return fmt.Errorf("got a JSON %s for %q, which takes another type", mismatch.Value, cmp.Or(mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:], "the body"))
	}
	if err == nil && len(bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))[decoder.InputOffset():])) > 0 {
		err = errors.New("expected one JSON object, with nothing after it")
	}
	return err
}

// parseRequest reads one action, or the block that a vendor's API wraps it in.
func parseRequest(body []byte) (parsed request, _ error) {
	var wrapper struct {
		options
		Type    string
		Input   *deed
		Action  *deed
		Actions []deed
	}
	// A wrapper has many fields of the vendor's own, so only what it wraps is read strictly.
	var fields map[string]json.RawMessage
	if err := decodeStrictly(body, &fields); err != nil {
		return parsed, err
	}
	if kind := string(fields["type"]); kind != `"tool_use"` && kind != `"computer_call"` {
		var bare struct {
			options
			deed
		}
		err := decodeStrictly(body, &bare)
		return request{bare.options, []deed{bare.deed}}, err
	}
	if name := string(fields["name"]); name != "" && name != `"computer"` {
		return parsed, fmt.Errorf("got a call of the tool %.40s, expected \"computer\"", name)
	}
	for _, own := range []string{"id", "call_id", "name", "status", "caller", "cache_control", "pending_safety_checks"} {
		delete(fields, own)
	}
	inner, err := json.Marshal(fields)
	if err == nil {
		err = decodeStrictly(inner, &wrapper)
	}
	if parsed = (request{wrapper.options, wrapper.Actions}); parsed.deeds == nil {
		parsed.deeds = []deed{*cmp.Or(wrapper.Input, wrapper.Action, &deed{})}
	}
	return parsed, err
}

// translate makes the call. What is well formed but cannot be gated becomes its Refusal.
func (r request) translate(scale call.Scale, pointer call.Pointer) (asked call.Call, look call.Look, _ error) {
	if r.Expect != nil {
		if err := r.Expect.Validate(); err != nil {
			return asked, look, err
		}
	}
	if utf8.RuneCountInString(r.IdempotencyKey) > maxKey {
		return asked, look, fmt.Errorf("an idempotency key has at most %d characters", maxKey)
	}
	asked = call.Call{Intent: r.Intent.text, Claim: r.Intent.claim, Expect: r.Expect, Key: r.IdempotencyKey, DryRun: r.DryRun}
	refuse := func(rule, reason string) {
		asked.Refusal = &action.Verdict{Decision: action.Deny, Layer: "gate", Rule: rule, Reason: reason}
	}
	script := &call.Script{Pointer: pointer}
	for _, each := range r.deeds {
		forms := 0
		for _, given := range []bool{each.Action != "", each.Type != "", each.Pyautogui != nil, each.Secret != nil} {
			if given {
				forms++
			}
		}
		switch {
		case forms != 1:
			script.Fail(`expected exactly one of "action", "type", "pyautogui" and "secret"`)
		case each.Action != "":
			look = each.Anthropic.AddTo(script, scale)
		case each.Type != "":
			look = each.OpenAI.AddTo(script, scale, each.Text)
		case each.Secret != nil && *each.Secret == "":
			script.Fail("expected the name of a secret")
		case each.Secret != nil:
			script.Add(call.Step{Verb: call.WriteSecret, Text: *each.Secret})
		default:
			if err := pyautogui.Translate(*each.Pyautogui, script, scale); err != nil {
				refuse("pyautogui", "none of the code was run: "+err.Error())
				return asked, call.Look{}, nil
			}
		}
	}
	if errors.Is(script.Err, call.ErrNoStart) {
		refuse("drag_start", script.Err.Error())
		return asked, call.Look{}, nil
	}
	asked.Steps = script.Steps
	return asked, look, script.Err
}

// intent is a sentence, or its parts.
type intent struct {
	text  string
	claim *action.Claim
}

func (i *intent) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("{")) {
		if json.Unmarshal(data, &i.text) != nil {
			return errors.New(`expected "intent" as a sentence, or an object with operation, target, scope and audience`)
		}
		return i.check()
	}
	var parts struct {
		Text, Operation, Target string
		Scope, Audience         json.RawMessage
	}
	if err := decodeStrictly(data, &parts); err != nil {
		return fmt.Errorf(`"intent": %w`, err)
	}
	claim := action.Claim{Operation: action.Operation(strings.ToLower(strings.TrimSpace(parts.Operation))), Target: parts.Target}
	// A scope in words, such as "3 files", is read with the rest of the sentence.
	var scope, recipient string
	if parts.Scope != nil && json.Unmarshal(parts.Scope, &claim.Scope.Items) != nil && json.Unmarshal(parts.Scope, &scope) != nil && decodeStrictly(parts.Scope, &claim.Scope) != nil {
		return errors.New(`expected the intent's "scope" as a count, in words, or as an object with items, recipients, amount and currency`)
	}
	if json.Unmarshal(parts.Audience, &recipient) == nil {
		for each := range strings.SplitSeq(recipient, ",") {
			if each = strings.TrimSpace(each); each != "" {
				claim.Audience = append(claim.Audience, each)
			}
		}
	} else if parts.Audience != nil && json.Unmarshal(parts.Audience, &claim.Audience) != nil {
		return errors.New(`expected the intent's "audience" as a recipient or a list of them`)
	}
	for _, part := range []string{parts.Text, claim.String(), scope} {
		if part != "" {
			i.text, i.claim = strings.TrimPrefix(i.text+"; "+part, "; "), &claim
		}
	}
	return i.check()
}

func (i *intent) check() error {
	if i.text = strings.TrimSpace(i.text); utf8.RuneCountInString(i.text) > maxIntent {
		return fmt.Errorf("an intent has at most %d characters", maxIntent)
	}
	return nil
}
