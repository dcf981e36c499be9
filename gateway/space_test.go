package gateway

import (
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

// stealsFocus gives the keys to a field in a page, then to each of the buttons in turn: the first once a space is down, and the next at each Tab.
func (b *bench) stealsFocus(buttons ...string) {
	b.locked(func() {
		b.reading = func(query action.Query) action.Reading {
			moves := 0
			for _, line := range b.story {
				if line == "desktop key 0x20" || line == "desktop key 0xff09" {
					moves++
				}
			}
			if moves == 0 {
				return action.Reading{Target: action.Target{App: "chromium", Role: "entry", ID: "note", States: []action.State{action.Editable, action.InPage}}}
			}
			focus := button(buttons[min(moves, len(buttons))-1])
			return action.Reading{Target: focus, Activates: []action.Target{focus}}
		}
	})
}

func TestSpaceComesUpWhereItFiresNothing(t *testing.T) {
	const down, up, tab, escape = "key 0x20", "space up", "key 0xff09", "key 0xff1b"
	for name, c := range map[string]struct{ buttons, want []string }{
		"a harmless button":       {[]string{"Bold"}, []string{down, up}},
		"a commitment":            {[]string{"Send", "Bold"}, []string{down, tab, up}},
		"two commitments":         {[]string{"Send", "Publish", "Bold"}, []string{down, tab, tab, up}},
		"a focus that won't move": {[]string{"Send"}, []string{down, tab, tab, tab, escape, up}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, "default", Config{})
			b.stealsFocus(c.buttons...)
			b.must(b.agent().Type(" ").Sync())
			b.expect("desktop ", c.want...)
			if c.buttons[0] == "Send" {
				b.expect("log ", "relayed typing", "relayed cancel on button 'Send'", "refused key space on button 'Send'")
			}
		})
	}
}
