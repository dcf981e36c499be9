package gateway

// A page's tree trails the page, and a key takes time to reach it, so no reading can rule out that a dialog takes
// the focus just before a space. But a browser presses a button only when the space comes up. So in a page a space
// goes down once the word before it has appeared, and comes up once it has appeared itself.

import (
	"context"
	"slices"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
)

const (
	// wordPatience is a few frames, after which asking a page to catch up is quicker than waiting for its echo.
	wordPatience = 60 * time.Millisecond
	// longestSpace is well below the 500 ms or more after which desktops repeat a key.
	longestSpace = 300 * time.Millisecond
	// maxTabs bounds the search for a control where a space may come up.
	maxTabs = 3
)

var (
	space = action.Keystroke{Char: ' '}
	tab   = action.Keystroke{Name: "Tab"}
)

// readTypingFocus finds where a character would go. For a space in a page, it waits until the page has caught up.
func (p *pipeline) readTypingFocus(deed action.Action) finding {
	t := &p.typing
	for {
		found := p.resolve(action.Query{Key: deed.Key})
		p.noteEcho(found)
		inPage := t.field.Is(action.InPage) || found.Target.Is(action.InPage)
		if t.char != ' ' || !inPage || !takesText(found) || p.lagging == nil || p.lagging.deed.Kind != action.Type {
			return found
		}
		echoes := found.Target.ID == t.field.ID && !t.field.Is(action.Secret) && !t.field.Is(action.Opaque)
		switch {
		case echoes && len(t.unseen) == 0:
			return found
		case echoes && time.Since(p.lagging.at) < p.stretch(wordPatience):
			wait.Sleep(p.ctx, 2*time.Millisecond)
		default:
			p.lagging.deed = deed // after a key, unlike text, the helper waits for the page
		}
	}
}

// keepsDown reports whether a key that is text stays down until finishSpace.
// A guest under software emulation could take the release so late that the key repeats.
func (p *pipeline) keepsDown(key action.Keystroke, modifiers action.Modifiers) bool {
	emulated := p.door.toQEMU() && p.slowness.Load() > 1
	return key == space && modifiers == 0 && p.typing.focus.Target.Is(action.InPage) && !emulated
}

// finishSpace lets go of a space that was relayed as text.
func (p *pipeline) finishSpace(deed action.Action) {
	var found finding
	p.within(longestSpace, func() { found = p.readTypingFocus(deed) })
	if !takesText(found) || found.Target.ID != p.typing.field.ID {
		p.typing.forgetFocus()
	}
	judged, forbidden := p.judgeRelease(deed, found)
	if !forbidden {
		_ = p.door.lift() // resume does it again if the connection is lost
		return
	}
	p.cancel(action.Action{Kind: action.Cancel}, judged.target, p.typing.run, "a space was let go where it fires nothing, since the focus moved while it was down",
		func(permit permit) error { return p.releaseSpaceHarmlessly(permit, deed) })
	p.record(judged.answered(action.Refused, "it took the focus during typing", action.Decider{Via: action.ViaGateway}))
}

// judgeRelease finds a control that the space would press, and may not. It uses no pixels, which would take too long.
func (p *pipeline) judgeRelease(deed action.Action, found finding) (_ judgement, forbidden bool) {
	deed.Activates = true
	for _, target := range found.Activates {
		if judged := p.judge(deed, target); !judged.relayed && slices.Contains(buttonRoles, target.Role) {
			return judged, true
		}
	}
	return judgement{}, false
}

// releaseSpaceHarmlessly first takes the focus off the control, which forgets the press. The first Tab also keeps the space from repeating.
func (p *pipeline) releaseSpaceHarmlessly(permit permit, deed action.Action) error {
	for _, key := range append(slices.Repeat([]action.Keystroke{tab}, maxTabs), escape) {
		if err := p.tapOwn(permit, key); err != nil {
			return err
		}
		if _, forbidden := p.judgeRelease(deed, p.resolve(action.Query{Key: deed.Key})); !forbidden {
			break
		}
	}
	return p.door.lift()
}

// within ends every wait in the work after a time.
func (p *pipeline) within(limit time.Duration, work func()) {
	unbounded := p.ctx
	bounded, cancel := context.WithCancel(unbounded) // past a mere deadline, a hung helper is given more time
	defer cancel()
	defer time.AfterFunc(limit, cancel).Stop()
	p.ctx = bounded
	work()
	p.ctx = unbounded
}
