package gateway

import (
	"cmp"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/rfb"
)

func (p *pipeline) keyEvent(message rfb.KeyEvent) {
	key, complete, err := p.keyboard.Event(message.Keysym, message.Down)
	if err != nil {
		p.refuse(action.Action{Kind: action.Key}, err.Error())
		return
	}
	if !complete {
		// A window switcher that has not yet grabbed the keyboard would miss the release, and stay open.
		if p.door.modifiers&^p.keyboard.Held()&(action.Alt|action.Super) != 0 && p.lagging != nil && strings.HasSuffix(p.lagging.deed.Key, "Tab") {
			p.resolveWithin(probeTimeout, action.Query{})
		}
		_ = p.door.keepOnly(p.keyboard.Held()) // resume does it again if the connection is lost
		return
	}
	deed := action.Action{Kind: action.Key, Key: key.String()}
	switch {
	case p.holding != nil && p.holding.gathers(key, p.event):
	case p.holding != nil:
		p.refuse(deed, reasonHeld)
	case p.door.buttons != 0 && key != escape:
		// Return and Space drop what is being dragged.
		p.refuse(deed, "a pointer button is held")
	case p.lacksKey(deed, key):
	case key.Printable():
		p.typeCharacter(deed, key)
		p.typeApproved()
	default:
		p.pressKey(deed, key)
	}
}

// lacksKey refuses a key that would arrive as another, and reports whether it did.
func (p *pipeline) lacksKey(deed action.Action, key action.Keystroke) bool {
	if !p.door.toQEMU() || p.chainIsCut() || !p.agentHasControl() || p.machine.halted {
		return false
	}
	err := p.canPress(key)
	if err != nil {
		p.refuse(deed, cmp.Or(p.obstacle(deed), err.Error()))
	}
	return err != nil
}

func (p *pipeline) pressKey(deed action.Action, key action.Keystroke) {
	p.finishTyping()
	var found finding
	var judged judgement
	unshown := p.typing.unshown
	p.typing.unshown = false
	relayed := p.perform(deed, func() judgement {
		found = p.resolve(action.Query{Key: deed.Key})
		judged = p.judgeKey(deed, found)
		if unshown && (key.Name == "Return" || judged.risk.Command != nil) && judged.target.Unresolved == "" && readsItsText(found.Target) {
			judged = p.judgeUnresolved(judged, "the text typed before it has not appeared")
		}
		return judged
	}, func(permit permit, modifiers action.Modifiers) error {
		return p.door.tap(permit, key, modifiers)
	})
	if relayed && p.pasting == nil && !judged.deed.Activates && !found.MenuOpen && !bypassesTerminal(key) {
		p.noteTerminalInput(found, terminalKey(key), judged.risk.Command)
	}
	if relayed && deed.Key == "Return" && takesNewline(found) {
		p.lagging.deed = action.Action{Kind: action.Type}
	}
}

// takesNewline reports whether Return is only text there, so that what follows need not wait for a dialog.
func takesNewline(found finding) bool {
	focus := found.Target
	return takesText(found) && focus.Is(action.MultiLine) && !focus.Is(action.InPage) && focus.Role != "terminal"
}

// bypassesTerminal reports whether the window manager or the terminal itself always takes a key.
func bypassesTerminal(key action.Keystroke) bool {
	return key.Modifiers&action.Super != 0 || key.Keysym() == 0 || key.Name == "Tab" && key.Modifiers&action.Alt != 0 ||
		key.Modifiers == action.Shift && strings.HasPrefix(key.Name, "Page_")
}
