package action

import (
	"strings"
	"testing"
)

func TestSummary(t *testing.T) {
	send := Target{App: "mousepad", Role: "push button", Name: "Send"}
	because := Verdict{Reason: "why"}
	for want, record := range map[string]Record{
		"refused click on button 'Send' in Mousepad: why":          {Action: Action{Kind: Click, Button: Left}, Target: send},
		"refused key alt+s on button 'Send' in Mousepad: why":      {Action: Action{Kind: Key, Key: "alt+s"}, Target: send},
		"refused ctrl+right double click at 3,4: why":              {Action: Action{Kind: DoubleClick, Button: Right, Held: "ctrl", At: &Point{3, 4}}},
		"relayed typing of 'hé' on text: why":                      {Action: Action{Kind: Type, Length: 2}, Text: "hé", Target: Target{Role: "text"}, Relayed: true},
		"refused typing of 8 characters: why":                      {Action: Action{Kind: Type, Length: 8}},
		"relayed scroll (3 times): why":                            {Action: Action{Kind: Scroll}, Repeats: 3, Relayed: true},
		`refused click on 'a\x1b[2J b\u202e': why`:                 {Action: Action{Kind: Click}, Target: Target{Name: "a\x1b[2J\r\nb\u202e"}},
		"refused click on '" + strings.Repeat("x", 80) + "…': why": {Action: Action{Kind: Click}, Target: Target{Name: strings.Repeat("x", 500)}},
	} {
		record.Verdict = because
		if got := record.Summary(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
