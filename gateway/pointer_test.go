package gateway

import (
	"slices"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

func TestSlowReadingKeepsADoubleClickWhole(t *testing.T) {
	row := action.Target{App: "files", Role: "table cell", Name: "Reports", ID: "row", States: []action.State{action.Selected}}
	field := action.Target{App: "mailer", Role: "text", ID: "body", States: []action.State{action.Editable}}
	for name, c := range map[string]struct {
		target        action.Target
		delay         time.Duration
		sent, arrived int
	}{
		"a row is opened":           {row, doubleClickTime, 2, 1 + 2},
		"a row is not opened twice": {row, doubleClickTime, 3, 1 + 2 + 1},
		"a line is selected":        {field, doubleClickTime, 3, 1 + 2 + 3},
		"a button gains no press":   {button("Next"), doubleClickTime, 2, 2},
		"a quick one is unchanged":  {row, 0, 2, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, "default", Config{})
			b.locked(func() {
				b.reading = func(query action.Query) action.Reading {
					if query.After != nil {
						time.Sleep(c.delay)
					}
					return action.Reading{Target: c.target}
				}
			})
			agent := b.agent()
			for range c.sent {
				agent.Click(bold)
			}
			b.must(agent.Sync())
			b.expect("desktop ", slices.Repeat([]string{"buttons 1", "buttons 0"}, c.arrived)...)
		})
	}
}
