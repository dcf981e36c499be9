package gateway

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
)

const (
	// chunkLength is how many characters one reading of the focus serves.
	chunkLength = 32
	// Masked and length-limited fields never show all that was typed, so the
	// wait for an echo is short, unless the text is what the next key is judged by.
	echoPatience    = 150 * time.Millisecond
	addressPatience = 2 * time.Second
	// maxUnseen bounds the text that waits for its echo, and a secret being matched with a declared one.
	maxUnseen = 1024
	// blindSpareKeys is how many characters beyond the layout the X VNC servers can type.
	blindSpareKeys = 16
)

// typingState follows a run of printable keys.
type typingState struct {
	// focus serves the next characters, while chunkLeft lasts.
	focus     finding
	readAt    time.Time
	chunkLeft int

	// field is where the run goes, and run its permit.
	field action.Target
	run   permit
	// unseen has been relayed and not yet seen in the field, whose text ended in shown.
	unseen []rune
	shown  string
	// unshown is set when the wait for an echo ran out.
	unshown bool

	// char is the character in hand, and secret what went before it into a secret field.
	char   rune
	secret []rune
	// approved is a run that a person let through, while it is being relayed.
	approved *approvedRun
	// mapped holds the characters beyond ASCII that are known to have a key.
	mapped    map[rune]bool
	outOfKeys bool
}

func (t *typingState) forgetFocus() { t.chunkLeft = 0 }

func (t *typingState) secretSoFar(field action.Target) string {
	if field.ID != t.field.ID {
		return string(t.char)
	}
	return string(t.secret) + string(t.char)
}

// readsItsText reports whether Return there is judged by what was typed.
func readsItsText(focus action.Target) bool {
	return focus.Is(action.AddressBar) || focus.Terminal != nil && focus.Terminal.Shown
}

func takesText(found finding) bool {
	focus := found.Target
	return len(found.Activates) == 0 && focus.Unresolved == "" &&
		(focus.Is(action.Editable) || focus.Role == "terminal" || focus.Is(action.Opaque) && !found.MenuOpen)
}

func (p *pipeline) typeCharacter(deed action.Action, key action.Keystroke) {
	t := &p.typing
	t.char = key.Char
	isText, keptDown := false, false
	relayed := p.perform(deed, func() judgement {
		// A dialog that steals the focus is answered by a space, so each space is looked at afresh.
		if t.chunkLeft == 0 || key.Char == ' ' || t.focus.changes != p.changes() || time.Since(t.readAt) > readingLife {
			t.focus, t.readAt, t.chunkLeft = p.readTypingFocus(deed), time.Now(), chunkLength
		}
		if isText = takesText(t.focus); !isText {
			return p.judgeKey(deed, t.focus)
		}
		return p.judgeKey(action.Action{Kind: action.Type, Length: 1}, t.focus)
	}, func(permit permit, modifiers action.Modifiers) error {
		if isText {
			t.add(permit, key.Char)
		}
		if keptDown = isText && p.keepsDown(key, modifiers); keptDown {
			return p.door.depress(permit, key)
		}
		return p.door.tap(permit, key, modifiers)
	})
	if !relayed || !isText {
		t.forgetFocus()
	} else {
		p.lagging.deed = action.Action{Kind: action.Type}
		if len(t.unseen) > 0 {
			p.noteShown(false)
		}
		p.noteTerminalInput(t.focus, string(key.Char), nil)
		// Any key may end a program, and a prompt for a password may appear at any time.
		if terminal := t.focus.Target.Terminal; terminal != nil && terminal.Mode != action.AtShell {
			t.forgetFocus()
		}
	}
	if relayed && keptDown {
		p.finishSpace(deed)
	}
	if relayed && key.Char > unicode.MaxASCII && !t.mapped[key.Char] {
		if err := p.confirmMapped(key.Char); err != nil {
			t.unseen = t.unseen[:max(len(t.unseen)-1, 0)]
			p.checkEcho()
			if step := p.event.step; step != nil {
				step.call.relays--
			}
			p.retract(err.Error())
		}
	}
}

func (t *typingState) add(run permit, char rune) {
	t.chunkLeft--
	if t.focus.Target.ID != t.field.ID {
		t.secret = nil
	}
	if run != t.run {
		t.unseen, t.shown = nil, t.focus.BeforeCaret
	}
	t.field, t.run = t.focus.Target, run
	switch {
	case t.field.Is(action.Secret) && len(t.secret) < maxUnseen:
		t.secret = append(t.secret, char)
	case t.field.Is(action.Secret), len(t.unseen) == maxUnseen:
	case t.field.Role == "terminal" && !readsItsText(t.field):
		t.unseen = nil // with a gap in it, the text would never be seen
	case !t.field.Is(action.Opaque) || readsItsText(t.field):
		t.unseen = append(t.unseen, char)
	}
}

// noteEcho moves as much of the run into the log as the field now shows.
func (p *pipeline) noteEcho(found finding) {
	t := &p.typing
	if found.Target.ID != t.field.ID || found.Target.Is(action.Secret) || found.BeforeCaret == t.shown {
		return
	}
	// Word processors change the case of what is typed.
	shown := strings.ToLower(found.BeforeCaret)
	for length := len(t.unseen); length > 0; length-- {
		if text := string(t.unseen[:length]); strings.HasSuffix(shown, strings.ToLower(text)) {
			if t.field.Role != "terminal" { // its line is stored when it is run
				p.journal.echoed(t.run, p.blot(text))
			}
			t.unseen, t.shown = t.unseen[length:], found.BeforeCaret
			p.noteShown(len(t.unseen) == 0)
			return
		}
	}
}

// checkEcho looks once for typed text that has not been seen, and reports whether to go on waiting.
func (p *pipeline) checkEcho() bool {
	if len(p.typing.unseen) == 0 {
		return false
	}
	found := p.resolve(action.Query{})
	p.noteEcho(found)
	return len(p.typing.unseen) > 0 && found.Target.ID == p.typing.field.ID && found.Target.Unresolved == ""
}

// finishTyping ends the run before an action of another kind, once its text has taken effect.
func (p *pipeline) finishTyping() {
	t := &p.typing
	if len(t.unseen) > 0 && p.lagging != nil {
		patience := echoPatience
		if readsItsText(t.field) {
			patience = addressPatience
		}
		// A run that did not show in all that time never will, as an agent that paused has seen.
		deadline := p.lagging.at.Add(p.stretch(patience))
		waited := time.Now().Before(deadline)
		for p.checkEcho() && time.Now().Before(deadline) {
			wait.Sleep(p.ctx, 2*time.Millisecond)
		}
		t.unshown = waited && len(t.unseen) > 0
	}
	t.unseen, t.secret = nil, nil
	t.forgetFocus()
}

// confirmMapped checks that a character arrived. X VNC servers give each one
// that the layout lacks a spare key, and silently drop it once those run out.
func (p *pipeline) confirmMapped(char rune) error {
	t := &p.typing
	if t.mapped == nil {
		t.mapped = map[rune]bool{}
	}
	missing := len(t.mapped) >= blindSpareKeys
	if !p.config.Blind {
		if err := p.awaitParsed(); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(p.ctx, p.stretch(resolveTimeout))
		defer cancel()
		keymap, err := p.config.Guest.Keymap(ctx, string(char))
		if err != nil {
			return err
		}
		missing = keymap.Missing != ""
	}
	if missing {
		t.outOfKeys = true
		return errors.New("the desktop's keyboard has no key left for this character")
	}
	t.mapped[char] = true
	return nil
}
