package gateway

import (
	"cmp"
	"crypto/rand"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/policy"
)

// permit proves that a decision to relay has been stored. Only journal.record makes one.
type permit struct{ actionID string }

func (p permit) granted() bool { return p.actionID != "" }

// journal writes the log. A run of like actions is one action: its decision is
// stored before any of it is relayed, and its counts follow in further entries.
type journal struct {
	recorder Recorder
	history  policy.History

	// latest is the newest action, holding only the counts and text not yet stored.
	latest action.Record
	// latestAt is when its last part arrived.
	latestAt time.Time
}

func (j *journal) record(entry action.Record, arrived time.Time) (permit, error) {
	if entry.Kind == action.Scroll || entry.Outcome == action.Dropped && entry.Kind != action.Type {
		entry.Repeats = 1
	}
	if arrived.Sub(j.latestAt) < action.RunGap && continues(j.latest, entry) {
		j.latest.Length += entry.Length
		j.latest.Repeats += entry.Repeats
	} else if err := j.begin(entry); err != nil {
		return permit{}, err
	}
	j.latestAt = arrived
	if !entry.Relayed {
		return permit{}, nil
	}
	return permit{actionID: j.latest.ID}, nil
}

// endRun makes the next entry an action of its own.
func (j *journal) endRun() { j.latestAt = time.Time{} }

// continues reports whether next is more of the same run.
func continues(run, next action.Record) bool {
	switch {
	case run.Kind != next.Kind || run.Role != next.Role || run.Run != next.Run || run.Relayed != next.Relayed || next.ID != "" || run.Outcome == action.Pending:
		return false
	case next.Kind == action.Type && next.Outcome == action.Dropped:
		return true
	case next.Kind != action.Type && next.Repeats == 0:
		return false
	}
	samePlace := run.At == nil || next.At != nil && *run.At == *next.At
	return samePlace && run.Verdict == next.Verdict && run.Policy == next.Policy && run.Button == next.Button &&
		run.Held == next.Held && run.Key == next.Key && run.Target.ID == next.Target.ID && run.Target.WindowID == next.Target.WindowID
}

func (j *journal) begin(entry action.Record) error {
	err := j.flush()
	j.latest = action.Record{}
	if err != nil {
		return err
	}
	if entry.ID == "" {
		entry.ID = rand.Text()
	}
	if err := j.recorder.Append(entry); err != nil {
		return err
	}
	j.history.Add(entry)
	j.latest = entry
	j.latest.Length, j.latest.Repeats = 0, 0
	return nil
}

// echoed adds text that was seen in its field to the run that typed it.
func (j *journal) echoed(run permit, text string) {
	if j.latest.ID == run.actionID {
		j.latest.Text += text
	}
}

// flush stores what the latest run has gained.
func (j *journal) flush() error {
	if j.latest.Length == 0 && j.latest.Repeats == 0 && j.latest.Text == "" {
		return nil
	}
	return j.appendLatest()
}

func (j *journal) appendLatest() error {
	err := j.recorder.Append(j.latest)
	j.latest.Length, j.latest.Repeats, j.latest.Text = 0, 0, ""
	if err != nil {
		j.endRun() // it must not go on unrecorded
	}
	return err
}

// retract records that the latest input did not arrive after all. The earlier part of a run did.
func (j *journal) retract(reason string) (action.Record, error) {
	failed := j.latest
	failed.Relayed, failed.Verdict = false, action.Verdict{Decision: action.Deny, Reason: reason, Layer: layerGate}
	failed.Outcome, failed.Fault = action.Refused, true
	if j.latest.Length > 0 {
		j.latest.Length--
		failed.ID, failed.Length, failed.Text, failed.Time = "", 1, "", time.Now()
		err := j.begin(failed)
		failed.ID = j.latest.ID
		return failed, err
	}
	j.latest = failed
	if failed.Kind == action.Type && failed.Secret == "" {
		failed.Length = 1
	}
	return failed, j.appendLatest()
}

func (p *pipeline) flushJournal() {
	if err := p.journal.flush(); err != nil {
		p.config.Log.Error().Err(err).Msg("cannot write the action log")
	}
}

// entry is the log's account of a judgement.
func (p *pipeline) entry(judged judgement) action.Record {
	deed := judged.deed
	// A character that presses nothing may be part of a secret typed in the wrong place.
	if key, err := action.ParseKeystroke(deed.Key); err == nil && key.Printable() && !deed.Activates {
		deed = action.Action{Kind: action.Type, Length: max(deed.Length, 1)}
	}
	if deed.Pasted = nil; deed.Kind != action.Cancel {
		deed = p.withIntent(deed)
	}
	if deed.From != nil {
		deed.From = new(withoutLine(*deed.From))
	}
	// A line is kept only if it was echoed at a prompt, is being run, and does not look like a secret.
	if terminal := judged.target.Terminal; terminal != nil &&
		(terminal.Mode != action.AtShell || judged.risk.Command == nil || deed.Kind != action.Key || judged.risk.Operation == action.OpCredentials) {
		judged.target = withoutLine(judged.target)
	}
	outcome, via := action.Refused, action.ViaPolicy
	if judged.relayed {
		outcome = action.Relayed
	}
	if judged.verdict.Layer == layerGate {
		via = action.ViaGateway
	}
	if judged.by == nil && judged.outcome != action.Pending {
		judged.by = []action.Decider{{Via: via}}
	}
	entry := action.Record{
		ID: judged.id, Outcome: cmp.Or(judged.outcome, outcome), DecidedBy: judged.by, Retries: judged.retries,
		Time: time.Now(), Desktop: p.config.Desktop, Role: p.role(), Action: deed, Target: judged.target,
		Risk: judged.risk, Tier: judged.risk.Tier(), Verdict: judged.verdict, Policy: judged.policy, Relayed: judged.relayed,
		Run: *p.runID.Load(), Fault: judged.fault && !judged.relayed, Snapshot: judged.snapshot,
	}
	if step := p.event.step; step != nil {
		entry.IdempotencyKey = step.call.Key
	}
	return blotted(p.Gateway, entry)
}

// ownEntry is the log's account of what an operator, or the gateway itself, has done.
func (p *pipeline) ownEntry(kind action.Kind, by action.Decider, what string) action.Record {
	return action.Record{
		Time: time.Now(), Desktop: p.config.Desktop, Run: *p.runID.Load(), Action: action.Action{Kind: kind}, Risk: gateRisk,
		Outcome: action.Done, DecidedBy: []action.Decider{by}, Verdict: action.Verdict{Decision: action.Execute, Layer: layerGate, Reason: what},
	}
}

func withoutLine(target action.Target) action.Target {
	if terminal := target.Terminal; terminal != nil {
		target.Terminal = &action.Terminal{Program: terminal.Program, Mode: terminal.Mode, Folder: terminal.Folder, Edits: terminal.Edits}
	}
	return target
}
