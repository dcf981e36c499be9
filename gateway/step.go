package gateway

// A step of an API call becomes the events that a viewer would have sent.

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/call"
	"github.com/rfbgate/rfbgate/rfb"
)

// spareKeysToUse leaves some of the X VNC servers' spare keys for text that cannot be pasted.
const spareKeysToUse = 12

// running is a call in progress. The pipeline has it during each step, and the caller in between.
type running struct {
	call.Call
	held    func(action.Record)
	begun   time.Time
	outcome call.Outcome
	// cut is set once a step has been refused.
	cut bool
	// relays counts the presses and keys that have arrived.
	relays int
	// decisive is the riskiest of its relayed actions, which its postcondition is about.
	decisive *watch
}

type step struct {
	call.Step
	call *running
	// last is the turn after the steps, which is no input.
	last bool
	done chan struct{}
	// unwritten is the rest of the text in hand.
	unwritten []rune
}

// note adds a log entry to the outcome, merged as the log merges it.
func (r *running) note(entry action.Record) {
	r.cut = r.cut || !entry.Relayed && entry.Outcome != action.Verified
	records := r.outcome.Records
	if last := len(records) - 1; last >= 0 && records[last].ID == entry.ID && entry.ID != "" {
		// What is dropped behind a refusal joins it, and must not hide its reason.
		if entry.Length += records[last].Length; entry.Outcome != action.Dropped {
			records[last] = entry
		}
		records[last].Length = entry.Length
	} else {
		r.outcome.Records = append(records, entry)
	}
}

func (p *pipeline) takeStep(next *step) {
	run := next.call
	if len(run.outcome.Records) == 0 {
		p.journal.endRun()
	}
	switch {
	case next.last && run.Refusal != nil && !run.DryRun:
		p.record(judgement{deed: action.Action{Kind: action.Call}, verdict: *run.Refusal})
	case next.last && run.DryRun:
		run.note(p.entry(p.rehearse(run.Call)))
	case next.last:
		p.verifyCall(run)
	case next.Verb == call.Write:
		p.write(next)
	case next.Verb == call.WriteSecret:
		p.writeSecret(next.Text)
	case next.Verb == call.Copy:
		p.copyText(next.Text)
	case next.Verb == call.Tap && p.uncopied != nil && slices.Contains([]string{"ctrl+v", "ctrl+shift+v", "shift+Insert"}, next.Key.String()):
		next.Text = *p.uncopied
		p.write(next)
	case next.Verb == call.Tap:
		p.tap(next.Key)
	case next.Verb == call.KeyDown:
		p.feedKeys(shift(p.keyboard.Held(), p.keyboard.Held()|next.Key.Modifiers))
	case next.Verb == call.KeyUp:
		p.feedKeys(shift(p.keyboard.Held(), p.keyboard.Held()&^next.Key.Modifiers))
	default:
		p.point(next)
	}
	p.settleOwed(true)
}

func (p *pipeline) point(next *step) {
	var mask uint8
	if bit := slices.Index(buttonNames, next.Button); bit >= 0 {
		mask = 1 << bit
	}
	feed := func(buttons uint8) { p.pointerEvent(rfb.PointerEvent{Buttons: buttons, X: next.At.X, Y: next.At.Y}) }
	// A button that the gateway has let go of is up, though the agent never said so.
	if p.pointer.held == nil {
		p.pointer.buttons = 0
	}
	switch next.Verb {
	case call.Click:
		// What follows a wait for a person would only repeat the approved press.
		for waits, count := p.waits, 0; count < next.Count && p.waits == waits && (count == 0 || !next.call.cut); count++ {
			feed(p.pointer.buttons | mask)
			feed(p.pointer.buttons &^ mask)
		}
	case call.ButtonDown:
		feed(p.pointer.buttons | mask)
	case call.ButtonUp:
		if p.pointer.held == nil && len(next.call.outcome.Records) == 0 {
			p.refuse(action.Action{Kind: action.Release, At: new(action.Point(next.At)), Button: next.Button},
				"no button is held: it was never pressed, or has been let go after a refusal, an approval or a long pause")
		}
		feed(p.pointer.buttons &^ mask)
	default:
		p.moveAlone(next, feed)
	}
}

// moveAlone gives a reason for motion that is not relayed, which the log has no record of.
func (p *pipeline) moveAlone(next *step, feed func(uint8)) {
	deed := action.Action{Kind: "move", At: new(action.Point(next.At))}
	obstacle := p.obstacle(deed)
	if obstacle == "" && !p.policy.Load().MayPoint(p.role()) {
		obstacle = "the role may not move the pointer"
	}
	if obstacle == "" {
		feed(p.pointer.buttons)
	} else if !next.call.cut {
		next.call.note(p.entry(refusal(deed, obstacle)))
	}
}

func (p *pipeline) feedKeys(inputs []rfb.Input) {
	for _, input := range inputs {
		p.keyEvent(input.(rfb.KeyEvent))
	}
}

func (p *pipeline) tap(key action.Keystroke) {
	held := p.keyboard.Held()
	p.feedKeys(shift(held, held|key.Modifiers))
	if keysym := key.Keysym(); keysym != 0 {
		p.keyEvent(rfb.KeyEvent{Down: true, Keysym: keysym})
	}
	p.feedKeys(shift(p.keyboard.Held(), p.keyboard.Held()&held))
}

// write types text. A line with more characters than the desktop can find keys for is pasted.
func (p *pipeline) write(next *step) {
	run := next.call
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(next.Text)
	for text != "" {
		end := strings.IndexFunc(text, unicode.IsControl)
		if end == 0 {
			_, end = utf8.DecodeRuneInString(text)
		} else if end < 0 {
			end = len(text)
		}
		piece, before := []rune(text[:end]), run.relays
		text = text[end:]
		if !run.cut && p.needsPaste(string(piece)) {
			p.holdCutText(string(piece))
			if p.tap(action.Keystroke{Modifiers: action.Shift, Name: "Insert"}); run.relays > before {
				continue
			}
		} else {
			for next.unwritten = piece; len(next.unwritten) > 0; {
				char := next.unwritten[0]
				next.unwritten = next.unwritten[1:]
				p.keyEvent(rfb.KeyEvent{Down: true, Keysym: action.Keystroke{Char: char}.Keysym()})
			}
		}
		run.outcome.Untyped += string(piece[min(run.relays-before, len(piece)):])
	}
}

func (p *pipeline) needsPaste(text string) bool {
	if utf8.RuneCountInString(text) == len(text) || p.config.Blind || p.obstacle(action.Action{}) != "" || p.keyboard.Held() != 0 ||
		p.door.upstream.Clipboard() != unicode.MaxRune || !p.policy.Load().MayPaste(p.role()) {
		return false
	}
	ctx, cancel := context.WithTimeout(p.ctx, p.stretch(resolveTimeout))
	defer cancel()
	keymap, err := p.config.Guest.Keymap(ctx, text)
	if err != nil || keymap.Missing == "" || len(p.typing.mapped)+utf8.RuneCountInString(keymap.Missing) <= spareKeysToUse && !p.typing.outOfKeys {
		return false
	}
	return takesText(p.resolve(action.Query{}))
}

// copyText puts text on the clipboard. Where that cannot carry it, the next paste types it.
func (p *pipeline) copyText(text string) {
	p.uncopied = nil
	if upstream := p.door.upstream; upstream != nil && strings.ContainsFunc(text, func(char rune) bool { return char > upstream.Clipboard() }) {
		p.uncopied, p.cutText = &text, nil
	} else {
		p.holdCutText(text)
	}
}
