package gateway

import (
	"image"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
)

// recheckTime leaves the application most of the processor between two surveys.
const recheckTime = 60 * time.Millisecond

// owedCheck is a rule's postcondition. It is awaited once its action is whole: the button is up, or the typing over.
type owedCheck struct {
	expect action.Postcondition
	about  *watch
}

// settleOwed awaits a rule's postcondition, unless more of its action may follow. Later input waits in the queue.
func (p *pipeline) settleOwed(runIsOver bool) {
	owed := p.owed
	if owed == nil || p.door.buttons != 0 || p.holding != nil || !runIsOver && owed.about.judged.deed.Kind == action.Type {
		return
	}
	p.owed = nil
	if check := p.verify(owed.expect, owed.about, true); p.event.step != nil {
		p.event.step.call.note(check)
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

func (p *pipeline) verifyCall(run *running) {
	obstacle := p.obstacle(action.Action{})
	switch {
	case run.cut:
		obstacle = "its action was not relayed"
	case !p.policy.Load().MayObserve(p.role()):
		obstacle = "the role may not see the screen"
	case obstacle == reasonRecovering:
		obstacle = ""
	}
	if obstacle != "" {
		run.note(p.recordCheck(run.Expect, nil, action.Failed, "did not check that "+run.Expect.String()+": "+obstacle))
	} else {
		run.note(p.verify(*run.Expect, run.decisive, false))
	}
}

// verify awaits a postcondition and records the finding. about is nil if it follows no action.
func (p *pipeline) verify(expect action.Postcondition, about *watch, byRule bool) action.Record {
	p.finishTyping()
	if p.lagging != nil {
		_ = p.awaitParsed() // if the desktop has gone, the survey says so
	}
	for deadline := time.Now().Add(expect.Patience()); ; wait.Sleep(p.ctx, recheckTime) {
		if p.control.Load() != p.order || isClosed(p.closing) {
			return p.recordCheck(&expect, about, action.Failed, "stopped before seeing that "+expect.String())
		}
		late := !time.Now().Before(deadline)
		switch unmet := p.unmet(expect); {
		case unmet == "":
			return p.recordCheck(&expect, about, action.Verified, "verified that "+expect.String())
		case !late:
		case about == nil:
			return p.recordCheck(&expect, nil, action.Failed, "expected that "+expect.String()+", but "+unmet)
		default:
			// An agent's wrong guess about a harmless click is not worth a person's time.
			grave := byRule || about.judged.risk.Tier() >= action.TierCommitment
			return p.raise(about, &expect, "expected that "+expect.String()+", but "+unmet, grave)
		}
	}
}

// unmet says which part of a postcondition does not hold now, or cannot be seen to.
func (p *pipeline) unmet(expect action.Postcondition) string {
	depth := action.Words
	if expect.Text+expect.Gone == "" {
		depth = action.Outline
	}
	reading := p.survey(action.Query{Survey: depth})
	survey := reading.Survey
	switch {
	case survey == nil:
		return "the screen cannot be read: " + reading.Target.Unresolved
	case expect.URL != "" && survey.PageURL == "":
		return "no page is in front"
	// Blotted, or a pattern could spell out a secret in the address one character at a time.
	case expect.URL != "" && !matchesStars(expect.URL, p.blot(survey.PageURL)):
		return "the page is " + action.Plain(survey.PageURL, maxQuoted)
	case expect.Gone != "" && slices.ContainsFunc(survey.Labels, func(label string) bool { return folded(label) == folded(expect.Gone) }):
		return "it is still there"
	case expect.Gone != "" && (survey.Partial || p.showsInPixels(survey.Opaque, expect.Gone)):
		return "it may still be in a window that cannot be read whole"
	case expect.Text != "" && !strings.Contains(folded(p.blot(strings.Join(slices.Concat(survey.Labels, survey.Texts), " "))), folded(expect.Text)) &&
		!p.showsInPixels(survey.Opaque, expect.Text):
		return "that text does not show"
	}
	return ""
}

// maxQuoted is how much of a guest's text a finding repeats.
const maxQuoted = 200

func (p *pipeline) showsInPixels(windows []action.Rect, text string) bool {
	if p.config.Pixels == nil || len(windows) == 0 {
		return false
	}
	p.refresh(p.ctx)
	return slices.ContainsFunc(windows, func(window action.Rect) bool {
		return strings.Contains(folded(p.readQuestion(image.Rectangle{}, window.Rectangle())), folded(text))
	})
}

func folded(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

// matchesStars matches a whole address, with or without its last slash.
func matchesStars(pattern, address string) bool {
	parts := strings.Split(strings.TrimSuffix(strings.TrimSpace(pattern), "/"), "*")
	for index := range parts {
		parts[index] = regexp.QuoteMeta(parts[index])
	}
	matched, _ := regexp.MatchString("^"+strings.Join(parts, ".*")+"/?$", address) // a pattern that is not UTF-8 matches nothing
	return matched
}

func (p *pipeline) recordCheck(expect *action.Postcondition, about *watch, outcome action.Outcome, finding string) action.Record {
	entry := p.entry(judgement{deed: action.Action{Kind: action.Check}, outcome: outcome, verdict: action.Verdict{Decision: action.Execute, Layer: layerGate, Reason: p.blot(finding)}})
	entry.Expect, entry.Tier, entry.Intent, entry.Claim = expect, action.TierObserve, "", nil
	if about != nil {
		entry.After = about.id
	}
	if _, err := p.journal.record(entry, time.Now()); err != nil {
		p.config.Log.Error().Err(err).Msg("cannot write the action log")
	}
	entry.ID = p.journal.latest.ID
	return entry
}
