package policy

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, and so can choose others.
	if flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.checks", "300") != nil || flag.Set("rapid.nofailfile", "true") != nil {
		panic("rapid's flags have changed")
	}
	os.Exit(m.Run())
}

func oneOf[Value any](t *rapid.T, values ...Value) Value {
	return rapid.SampledFrom(values).Draw(t, "")
}

func someOf[Value any](t *rapid.T, values []Value) []Value {
	return rapid.SliceOfN(rapid.SampledFrom(values), 0, 4).Draw(t, "")
}

// anyPolicy leans to files that try to allow things. Its role "limited" lacks one capability.
func anyPolicy(t *rapid.T, lacking capability) *Policy {
	decisions := append(decisionName("").Choices(), "execute", "execute", "execute")
	tiers := oneOf(t, decisions...)
	file := object{
		"version": 1, "extends": oneOf(t, profileName("").Choices()...),
		"roles":        object{"limited": object{"capabilities": "all", "without": lacking, "level": oneOf(t, 0, 2, 4)}},
		"applications": oneOf(t, object{}, object{"allow": "*"}, object{"allow": []string{"keepassxc", "gparted", "mousepad"}}),
		"page_types":   object{oneOf(t, classifier.PageTypes()...): "allow"},
		"url_shapes":   object{oneOf(t, shapeName("").Choices()...): "allow"},
		"exceptions":   object{"origins": "https://example.com", "page_types": classifier.PageTypes()},
		"tiers":        object{"navigate": "execute", "edit": tiers, "commitment": tiers, "restricted": tiers},
		"rules": []object{
			{"name": "a", "match": object{"action.kind": oneOf(t, kinds...)}, "decision": oneOf(t, decisions...)},
			{"name": "b", "when": oneOf(t, "true", "risk.tier < 3", `target.buttons[9] == ""`), "decision": oneOf(t, decisions...)},
		},
		"test_passwords": "secret", "require_intent": oneOf(t, false, true),
	}
	text, _ := json.Marshal(file)
	b := newBuilder()
	if err := b.addText("generated", string(text), ""); err != nil || b.problems != nil {
		t.Fatal(err, b.problems)
	}
	b.policy.classifier = Default().Classifier()
	return b.policy
}

func anyRequest(t *rapid.T) Request {
	request := Request{
		Action: action.Action{
			Kind: oneOf(t, kinds...), Button: oneOf(t, buttons...), Activates: oneOf(t, false, true), Intent: oneOf(t, "", "do it"),
			Key: oneOf(t, "Return", "a", "ctrl+c", "ctrl+v", "Escape", "Tab", "alt+F4", "Page_Down"), Distance: oneOf(t, 0, 500),
		},
		Target: action.Target{
			App: "mousepad", Role: oneOf(t, "push button", "text", "link", "terminal", "frame", "desktop frame"), States: someOf(t, states),
		},
		Risk: action.Risk{
			Operation: oneOf(t, operations...), Consequence: oneOf(t, consequences...), Recoverability: oneOf(t, recoverabilities...),
			Exposure: oneOf(t, exposures...), Uncertainty: oneOf(t, uncertainties...), Reason: "does something",
		},
		Role: oneOf(t, "default", "worker", "limited"), Time: testTime, Blind: oneOf(t, false, true), Typed: oneOf(t, "", "sec"),
	}
	if oneOf(t, false, true) {
		request.Risk.Page, _ = Default().Classifier().Address(oneOf(t, "https://example.com/", "https://example.com/login"))
	}
	return request
}

func mustBeFinal(t *rapid.T, verdict action.Verdict) {
	if verdict.Decision != action.Deny || verdict.Waivable {
		t.Fatalf("got %+v, want a denial that report mode keeps", verdict)
	}
}

func TestNothingLoosensTheBlocklist(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		request := anyRequest(t)
		blocked := &request.Target
		if request.Action.Kind == action.Drag && oneOf(t, false, true) {
			request.Action.From = &action.Target{App: "mousepad", Role: "text"}
			blocked = request.Action.From
		}
		programs := oneOf(t, blockedPrograms...)
		*oneOf(t, &blocked.App, &blocked.Exe, &blocked.Class) = oneOf(t, slices.Concat(programs.fragments, programs.words)...)
		mustBeFinal(t, anyPolicy(t, mayObserve).Decide(request))
	})
}

func TestNothingLoosensAnUngrantedCapability(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		request := anyRequest(t)
		request.Role = "limited"
		lacking := oneOf(t, mayClick, mayScroll, mayType, mayDrag, mayPaste, mayUseTerminal, capability(oneOf(t, commitments...)))
		switch deed := &request.Action; lacking {
		case mayClick:
			deed.Kind, deed.Button = action.Click, action.Left
		case mayScroll, mayType, mayDrag, mayPaste:
			deed.Kind, deed.Distance = action.Kind(lacking), 500
		case mayUseTerminal:
			deed.Kind, deed.Key, request.Target.Role = oneOf(t, action.Type, action.Key, action.Paste), "Return", "terminal"
		default:
			request.Risk.Operation = action.Operation(lacking)
		}
		mustBeFinal(t, anyPolicy(t, lacking).Decide(request))
	})
}

func TestNoLayerLoosensAnother(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, request := anyPolicy(t, mayDrag), anyRequest(t)
		verdict, layers := p.Decide(request), p.Explain(request)
		for _, layer := range layers {
			if verdict.Decision > layer.Decision {
				t.Fatalf("got %+v despite %+v", verdict, layer)
			}
		}
		if !slices.Contains(layers, verdict) || verdict.Rule == "" || verdict.Reason == "" {
			t.Fatalf("got %+v, which %+v does not explain", verdict, layers)
		}
		if !request.Risk.Resolved() && verdict.Decision != action.Deny {
			t.Fatalf("got %+v for an unresolved action", verdict)
		}
		final := layers[0].Decision == action.Deny || layers[1].Decision == action.Deny
		if verdict.Waivable != (!verdict.Decision.Allows() && !final) {
			t.Fatalf("got %+v from %+v", verdict, layers)
		}
	})
}

// raise moves a value up its list, which runs from the least risk to the most.
func raise[Level comparable](t *rapid.T, levels []Level, value *Level) {
	*value = oneOf(t, levels[slices.Index(levels, *value):]...)
}

func TestRaisingARiskValueNeverLoosensTheDefault(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		request := anyRequest(t)
		request.Role = oneOf(t, "default", "worker")
		// From the bottom, since most random risks are at the top tier already.
		risk := &request.Risk
		risk.Consequence, risk.Recoverability, risk.Exposure, risk.Uncertainty = consequences[0], recoverabilities[0], exposures[0], uncertainties[0]
		for range 6 {
			tier, before := risk.Tier(), Default().Decide(request)
			oneOf(t,
				func() { raise(t, consequences, &risk.Consequence) }, func() { raise(t, recoverabilities, &risk.Recoverability) },
				func() { raise(t, exposures, &risk.Exposure) }, func() { raise(t, uncertainties, &risk.Uncertainty) },
			)()
			if after := Default().Decide(request); after.Decision > before.Decision || risk.Tier() < tier {
				t.Fatalf("%+v: went from %+v to %+v", *risk, before, after)
			}
		}
	})
}
