package gateway

import (
	"slices"
	"unicode/utf8"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/call"
)

// rehearse judges the first press or key of a call against the screen as it is, with no hover.
func (p *pipeline) rehearse(asked call.Call) judgement {
	index := slices.IndexFunc(asked.Steps, func(each call.Step) bool {
		return !slices.Contains([]call.Verb{call.Move, call.KeyDown, call.KeyUp, call.Copy, call.Sleep}, each.Verb)
	})
	held := p.keyboard.Held()
	for _, earlier := range asked.Steps[:max(index, 0)] {
		held |= earlier.Key.Modifiers
	}
	switch obstacle := p.obstacle(action.Action{}); {
	case asked.Refusal != nil:
		return judgement{deed: action.Action{Kind: action.Call}, verdict: *asked.Refusal}
	case obstacle != "":
		return refusal(action.Action{Kind: action.Call}, obstacle)
	case !p.policy.Load().MayObserve(p.role()):
		return refusal(action.Action{Kind: action.Call}, "the role may not see the screen")
	case index < 0:
		return judgement{deed: action.Action{Kind: action.Call}, relayed: true, verdict: action.Verdict{Decision: action.Execute, Reason: "presses nothing"}}
	}
	judged := p.rehearseStep(asked.Steps[index], held)
	// The rest of a drag is where it is let go.
	if last := slices.IndexFunc(asked.Steps, func(each call.Step) bool { return each.Verb == call.ButtonUp }); last > index && judged.mayPass() {
		from, to := asked.Steps[index].At, asked.Steps[last].At
		drop := action.Action{Kind: action.Drag, At: new(action.Point(to)), Button: judged.deed.Button, From: new(judged.target), Distance: distance(from, to)}
		judged = worse(p.judgePress(drop, p.resolve(action.Query{At: drop.At})), judged)
	}
	return judged
}

func (p *pipeline) rehearseStep(first call.Step, held action.Modifiers) judgement {
	if first.Button != "" {
		deed := action.Action{Kind: action.Click, At: new(action.Point(first.At)), Button: first.Button, Held: held.String()}
		found := p.resolve(action.Query{At: deed.At})
		if slices.Index(buttonNames, first.Button) >= firstWheelBit {
			deed.Kind = action.Scroll
			return p.judge(deed, found.Target)
		}
		judged := p.judgePress(deed, found)
		if deed.Kind = action.DoubleClick; first.Count > 1 {
			judged = worse(p.judgePress(deed, found), judged)
		}
		return judged
	}
	if first.Verb == call.WriteSecret {
		return p.judgeSecret(first.Text)
	}
	key := first.Key
	if first.Verb == call.Write {
		key.Char, _ = utf8.DecodeRuneInString(first.Text)
		key, _, _ = new(action.Keyboard).Event(key.Keysym(), true) // what cannot be typed is judged as no key at all
	}
	key.Modifiers |= held
	deed := action.Action{Kind: action.Key, Key: key.String()}
	found := p.resolve(action.Query{Key: deed.Key})
	if key.Printable() && takesText(found) {
		deed, p.typing.char = action.Action{Kind: action.Type, Length: max(1, utf8.RuneCountInString(first.Text))}, key.Char
	}
	return p.judgeKey(deed, found)
}
