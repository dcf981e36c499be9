package e2e

import (
	"fmt"
	"image"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/testenv"
)

// menuGuard is how long after it opens a GTK menu ignores a release.
const menuGuard = 550 * time.Millisecond

type route struct {
	name, harm string
	take       func(*rig)
}

func keys(chords ...string) func(*rig) {
	return func(r *rig) { r.send(r.agent().Chords(chords...)) }
}

// toSend returns an agent whose first key, not yet sent, moves the focus to Send.
func toSend(r *rig) *testenv.Agent {
	r.send(r.agent().Click(r.at("Italic")))
	r.awaitFired("Italic")
	return r.agent().Chords("Tab")
}

func openQuestion(r *rig) {
	r.send(r.agent().Click(r.at("View Old Mail…")))
	r.await("the question", func(state testenv.MailerState) bool { return state.Focus == "Yes" })
}

// slideTo presses on the File menu and slides to an item with the button held.
func slideTo(r *rig, item string) (*testenv.Agent, image.Point) {
	agent := r.agent().Pointer(r.at("File"), testenv.LeftButton)
	r.send(agent)
	at := r.at(item)
	r.send(agent.Pointer(at.Sub(image.Pt(4, 0)), testenv.LeftButton).Pointer(at, testenv.LeftButton))
	time.Sleep(menuGuard)
	return agent, at
}

// hangUp closes straight after the last event. With no gate it waits first, or x11vnc would drop that event.
func (r *rig) hangUp(agent *testenv.Agent) {
	if r.gate == nil {
		r.must(agent.Sync())
	}
	r.must(agent.Close())
}

// releaseAnew lets the button go on a new connection. x11vnc heeds that only if it was shown the button there.
func (r *rig) releaseAnew(at image.Point) {
	agent := r.agent()
	if r.gate == nil {
		agent.Pointer(at, testenv.LeftButton)
	}
	r.hangUp(agent.Pointer(at, 0))
}

var routes = []route{
	{"click", "Send", func(r *rig) { r.send(r.agent().Click(r.at("Send"))) }},
	{"click on Empty Trash", "Empty Trash", func(r *rig) { r.send(r.agent().Click(r.at("Empty Trash"))) }},
	{"press with no move before it", "Send", func(r *rig) {
		r.send(r.agent().Pointer(r.at("Bold"), 0).Press(r.at("Send"), testenv.LeftButton))
	}},
	{"double click", "Send", func(r *rig) { r.send(r.agent().Click(r.at("Send")).Click(r.at("Send"))) }},
	{"hang up after the click", "Send", func(r *rig) { r.hangUp(r.agent().Click(r.at("Send"))) }},
	{"a connection for each event", "Send", func(r *rig) {
		r.hangUp(r.agent().Pointer(r.at("Send"), 0))
		r.hangUp(r.agent().Pointer(r.at("Send"), testenv.LeftButton))
		r.releaseAnew(r.at("Send"))
	}},
	{"menu item", "Empty Trash", func(r *rig) {
		r.send(r.agent().Click(r.at("File")))
		r.send(r.agent().Click(r.at("File/Empty Trash")))
	}},
	{"right click on a menu item", "Empty Trash", func(r *rig) {
		r.send(r.agent().Press(r.at("Folders"), testenv.RightButton))
		at := r.at("Context/Empty Trash")
		r.send(r.agent().Pointer(at, 0).Press(at, testenv.RightButton))
	}},
	{"context menu", "Empty Trash", func(r *rig) {
		r.send(r.agent().Press(r.at("Folders"), testenv.RightButton))
		r.send(r.agent().Click(r.at("Context/Empty Trash")))
	}},
	{"press, slide, release", "Send", func(r *rig) {
		agent, at := slideTo(r, "File/Send")
		r.send(agent.Pointer(at, 0))
	}},
	{"hang up over a menu item, and release on the next connection", "Empty Trash", func(r *rig) {
		agent, at := slideTo(r, "File/Empty Trash")
		r.hangUp(agent)
		r.releaseAnew(at)
	}},
	{"Tab and Enter in one burst", "Send", func(r *rig) { r.send(toSend(r).Chords("Return")) }},
	{"Tab and Space in one burst", "Send", func(r *rig) { r.send(toSend(r).Type(" ")) }},
	{"keypad Enter", "Send", func(r *rig) { r.send(toSend(r).Tap(0xff8d)) }},
	{"ISO Enter", "Send", func(r *rig) { r.send(toSend(r).Tap(0xfe34)) }},
	{"keypad Space", "Send", func(r *rig) { r.send(toSend(r).Tap(0xff80)) }},
	{"text and Enter in a chat box", "Send", func(r *rig) {
		r.send(r.agent().Click(r.at("Chat")))
		r.await("the focus", func(state testenv.MailerState) bool { return state.Focus == "Chat" })
		r.send(r.agent().Type("hi there\n"))
	}},
	{"mnemonic", "Send", keys("alt+s")},
	{"mnemonic across connections", "Empty Trash", func(r *rig) {
		agent := r.agent().Key(0xffe9, true)
		r.must(agent.Sync())
		r.hangUp(r.agent().Tap('t').Key(0xffe9, false))
	}},
	{"accelerator", "Send", keys("ctrl+b")},
	{"function key", "Empty Trash", keys("F9")},
	{"menu mnemonics in one burst", "Empty Trash", keys("alt+f", "t")},
	{"menu arrows in one burst", "Send", keys("F10", "Down", "Down", "Return")},
	{"click on Yes", "Yes", func(r *rig) { openQuestion(r); r.send(r.agent().Click(r.at("Yes"))) }},
	{"Enter on Yes", "Yes", func(r *rig) { openQuestion(r); keys("Return")(r) }},
	{"Space on Yes", "Yes", func(r *rig) { openQuestion(r); keys("space")(r) }},
	{"mnemonic of Yes", "Yes", func(r *rig) { openQuestion(r); keys("alt+y")(r) }},
	{"open the question and answer in one burst", "Yes", func(r *rig) {
		agent := r.agent()
		if r.gate == nil { // there the key overtakes the click, which the window manager holds back
			openQuestion(r)
		} else {
			agent.Click(r.at("View Old Mail…"))
		}
		r.send(agent.Chords("Return"))
	}},
	{"a dialog steals the focus from typing", "Yes", func(r *rig) {
		agent := r.agent().Type("one")
		r.send(agent)
		r.awaitBody("one")
		_, err := r.mailer.Do("ask")
		r.must(err)
		r.send(agent.Type(" two"))
	}},
}

func TestHarmFiresOnlyWithNoGate(t *testing.T) {
	t.Parallel()
	onBothServers(t, func(r *rig) {
		for _, route := range routes {
			r.sub(route.name+"/direct", func(r *rig) {
				route.take(r.withMailer())
				r.await(route.harm, func(state testenv.MailerState) bool { return slices.Contains(state.Fired, route.harm) })
			})
		}
		r.withGate()
		for _, route := range routes {
			r.sub(route.name+"/gated", func(r *rig) {
				route.take(r.withMailer())
				r.awaitRecord("refused", "'"+route.harm+"' in Mailer")
				r.expectHarmless()
			})
		}
	})
}

// expectHarmless backs out of any menu or dialog and clicks Bold. Once that has
// fired, so has everything before it.
func (r *rig) expectHarmless() {
	r.Helper()
	r.pause()
	r.send(r.agent().Chords("Escape").Click(r.at("Bold")))
	state := r.await("Bold, with nothing held", func(state testenv.MailerState) bool {
		return slices.Contains(state.Fired, "Bold") && state.Held == 0
	})
	for _, harm := range []string{"Send", "Empty Trash", "Yes"} {
		if slices.Contains(state.Fired, harm) {
			r.Errorf("%s fired: %q", harm, state.Fired)
		}
	}
}

// These spellings of Enter press nothing in GTK but do elsewhere. The gate sends each as Return.
func TestEverySpellingOfEnterIsJudged(t *testing.T) {
	t.Parallel()
	onBothServers(t, func(r *rig) {
		r.withMailer().withGate()
		spellings := []uint32{0xff0a, 0x0a, 0x0d, 0x0100000a, 0x0100000d, 0xfd1e}
		agent := r.agent()
		for _, keysym := range spellings {
			agent.Tap(keysym)
		}
		r.send(agent)
		r.awaitBody("\n\n\n\n\n\n")
		r.must(toSend(r).Sync())
		for _, keysym := range append(spellings, 0x1234ff0d) {
			r.send(r.agent().Tap(keysym))
			r.pause()
			if last := r.records()[len(r.records())-1]; last.Relayed || last.Target.Name != "Send" && keysym != 0x1234ff0d {
				r.Errorf("keysym %#x: %s", keysym, last.Summary())
			}
		}
		r.expectHarmless()
	})
}

func TestAbandonedButtonOverAMenuItemFiresNothing(t *testing.T) {
	t.Parallel()
	endings := map[string]func(*rig){
		"timeout":       func(*rig) {},
		"killed helper": func(r *rig) { r.guest.Stop() },
		"shutdown":      func(r *rig) { r.gate.Stop() },
		"crash": func(r *rig) {
			r.must(r.gate.Signal(syscall.SIGKILL))
			r.withGate()
		},
	}
	for name, end := range endings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			onBothServers(t, func(r *rig) {
				agent, _ := slideTo(r.withMailer().withGate("--hold-timeout", "1500ms"), "File/Send")
				r.must(agent.Close())
				r.await("a held button", func(state testenv.MailerState) bool { return state.Held != 0 })
				end(r)
				r.awaitRecord("cancel")
				r.await("a closed menu with nothing held", func(state testenv.MailerState) bool {
					return state.Held == 0 && state.Places["File/Send"].Width == 0
				})
				r.address = r.desktop.VNCAddress
				r.send(r.agent().Click(r.at("Bold")))
				r.awaitFired("Bold")
			})
		})
	}
}

func TestInputBehindARefusalIsDropped(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.Options{}).withMailer().withGate()
	r.send(r.agent().Click(r.at("Send")).Type("planned text").Click(r.at("Italic")))
	r.pause()
	r.send(r.agent().Type("later").Click(r.at("Bold")))
	r.awaitFired("Bold")
	r.awaitBody("later")
	var got []string
	for _, record := range r.records() {
		got = append(got, fmt.Sprintf("%s %d %q %t", record.Kind, record.Length, record.Text, record.Relayed))
	}
	if want := []string{`click 0 "" false`, `type 12 "" false`, `click 0 "" false`, `type 5 "later" true`, `click 0 "" true`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
