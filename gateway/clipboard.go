package gateway

import (
	"context"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/rfb"
)

const (
	// maxQueuedTexts bounds the memory that clipboard texts take in the queue.
	maxQueuedTexts = 8
	// deliveryPatience is far above the 50 ms in which x11vnc takes a text.
	deliveryPatience = time.Second
	// pasteFetchTime lets a program fetch one text before the next replaces it.
	pasteFetchTime = 300 * time.Millisecond

	reasonCutTextLost = "the desktop's VNC server did not take the clipboard text"
)

// copied is text that was copied on the desktop.
type copied string

// gateRisk describes what the gateway relays by its own rules.
var gateRisk = action.Risk{
	Operation: action.OpNavigate, Consequence: action.ConsequenceView, Recoverability: action.NothingToUndo,
	Exposure: action.ExposureNone, Uncertainty: action.Named,
}

// holdCutText keeps an agent's text until its next action is allowed. It cannot
// wait for the paste itself: a new clipboard clears the selection that the
// paste is meant to replace, and a menu offers no Paste without one.
func (p *pipeline) holdCutText(text string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "").Replace(text)
	deed := action.Action{Kind: action.ClipboardIn, Length: utf8.RuneCountInString(text)}
	if p.holding == nil { // or a held paste would lose the text that it was judged by
		p.cutText, p.cutTextLost = nil, false
	}
	switch obstacle := p.obstacle(deed); {
	case obstacle != "":
		p.refuse(deed, obstacle)
	case p.config.Blind && strings.Contains(text, "\n"):
		p.refuse(deed, "with no guest helper, nobody can tell whether its lines would be run in a terminal")
	case !p.policy.Load().MayPaste(p.role()):
		// Viewers send their clipboard unasked, so this stops no chain.
		_, _ = p.recordTransfer(deed, p.role(), action.Deny, "the role may not paste") // nothing hangs on it
	default:
		p.cutText = &text
	}
}

func (p *pipeline) recordTransfer(deed action.Action, role string, decision action.Decision, reason string) (permit, error) {
	entry := p.entry(judgement{
		deed: deed, risk: gateRisk, relayed: decision.Allows(),
		verdict: action.Verdict{Decision: decision, Layer: layerGate, Reason: reason},
	})
	entry.Role = role
	permit, err := p.journal.record(entry, time.Now())
	if err != nil {
		p.config.Log.Error().Err(err).Msg("cannot write the action log")
	}
	return permit, err
}

// cutTextIsDue waits for buttons to go up: a middle click is judged at its press, and may paste at its release.
func (p *pipeline) cutTextIsDue() bool { return p.cutText != nil && p.door.buttons == 0 }

// deliverCutText puts the held text on the desktop's clipboard, and waits until
// it is there. If it does not arrive, the next paste is refused.
func (p *pipeline) deliverCutText() {
	text, selection := *p.cutText, action.Clipboard
	if p.pasting != nil {
		selection = p.pasting.selection
	}
	p.cutText, p.cutTextLost = nil, true
	time.Sleep(pasteFetchTime - time.Since(p.pastedAt))
	deed := action.Action{Kind: action.ClipboardIn, Length: utf8.RuneCountInString(text)}
	permit, err := p.recordTransfer(deed, p.role(), action.Announce, "put on the desktop's clipboard")
	if err == nil {
		err = p.door.send(permit, rfb.CutText{Text: text})
	}
	if err != nil {
		return
	}
	if p.cutTextLost = !p.awaitSelection(selection, text); p.cutTextLost {
		if _, err := p.journal.retract(reasonCutTextLost); err != nil {
			p.config.Log.Error().Err(err).Msg("cannot write the action log")
		}
	}
}

func (p *pipeline) awaitSelection(selection action.Selection, text string) bool {
	if p.config.Blind {
		time.Sleep(blindQuiet)
		return true
	}
	ctx, cancel := context.WithTimeout(p.ctx, deliveryPatience)
	defer cancel()
	// Servers without UTF-8 differ on how they offer the rest of Latin-1.
	exact := p.door.upstream.Clipboard() == unicode.MaxRune
	reliable := func(text string) string {
		return strings.Map(func(char rune) rune {
			if char > unicode.MaxASCII && !exact {
				return -1
			}
			return char
		}, text)
	}
	for want := reliable(text); wait.Sleep(ctx, time.Millisecond); {
		content := p.resolve(action.Query{Selection: selection}).Content
		if content != nil && (reliable(content.Text) == want || content.Partial && strings.HasPrefix(want, reliable(content.Text))) {
			return true
		}
	}
	return false
}

// wantsClipboard reports whether any agent may be sent the desktop's clipboard.
func (g *Gateway) wantsClipboard() bool {
	for agent := range g.viewers.Range {
		if g.policy.Load().MayReadClipboard(agent.(*viewer).role, action.Target{}) {
			return true
		}
	}
	return false
}

// noteCopied never blocks the upstream's reader. A text that finds no room is not sent.
func (g *Gateway) noteCopied(text string) {
	select {
	case g.queuedTexts <- struct{}{}:
	default:
		return
	}
	select {
	case g.queue <- event{message: copied(text), order: g.control.Load()}:
	default:
		<-g.queuedTexts
	}
}

// sendClipboard gives text that was copied on the desktop to the agents that may have it.
func (p *pipeline) sendClipboard(text string) {
	focus := p.resolve(action.Query{Beneath: true}).Target
	if focus.App == "" && !p.config.Blind || p.blot(text) != text {
		return
	}
	deed := action.Action{Kind: action.ClipboardOut, Length: utf8.RuneCountInString(text)}
	for agent := range p.viewers.Range {
		if to := agent.(*viewer); p.policy.Load().MayReadClipboard(to.role, focus) {
			if permit, _ := p.recordTransfer(deed, to.role, action.Announce, "sent to the agent"); permit.granted() {
				to.offer(text)
			}
		}
	}
}
