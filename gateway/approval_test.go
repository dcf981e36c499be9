package gateway

import (
	"context"
	"image"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/framebuffer"
	"github.com/rfbgate/rfbgate/testenv"
)

// person answers each question with what the test sends.
type person chan action.Answer

var yes = action.Answer{Outcome: action.Approved, By: []action.Decider{{Name: "owner"}}}

func (person) Granted(action.Record) (action.Decider, bool) { return action.Decider{}, false }

func (p person) Ask(ctx context.Context, _ action.Question) action.Answer {
	select {
	case answer := <-p:
		return answer
	case <-ctx.Done():
		return yes // too late to count
	}
}

func TestOnlyAWholeApprovalRelays(t *testing.T) {
	for _, answer := range []action.Answer{{}, {Outcome: action.Approved}, {Outcome: action.Relayed, By: yes.By}} {
		approver := make(person)
		b := newBench(t, "default", Config{Approver: approver})
		b.must(b.agent().Click(send).Send())
		approver <- answer
		b.expect("", "log holding click", "log refused click")
	}
}

func TestDoubleClickAcrossAnEdgeCommitsOnce(t *testing.T) {
	approver := make(person)
	b := newBench(t, "default", Config{Approver: approver})
	agent := b.agent()
	b.must(agent.Click(image.Pt(98, 100)).Click(image.Pt(101, 100)).Send())
	approver <- yes
	b.expect("log ", "relayed click", "holding double click", "relayed double click")
	b.must(agent.Sync())
	b.expect("desktop ", "buttons 1 at 98", "buttons 0 at 98", "buttons 1 at 101", "buttons 0 at 101")
}

func TestApprovalIsRecordedBeforeThePress(t *testing.T) {
	approver := make(person)
	b := newBench(t, "default", Config{Approver: approver})
	b.must(b.agent().Pointer(send, testenv.LeftButton).Pointer(bold, 0).Sync())
	approver <- yes
	b.expect("", "log holding click", "log relayed click on button 'Send'", "desktop buttons 1 at 110,100", "desktop buttons 0 at 110,100")
}

func TestRequestLapsesWithTheDesktop(t *testing.T) {
	b := newBench(t, "default", Config{Approver: make(person)})
	b.must(b.agent().Click(send).Sync())
	b.locked(func() { b.server.Close() })
	b.expect("", "log holding click", "log refused click on button 'Send' in Mailer: sends a message; the gateway or the desktop went away")
}

func TestFollowUpMustBeTheSameAndNoLarger(t *testing.T) {
	risk := gateRisk
	risk.Operation, risk.Recoverability, risk.Scope = action.OpDelete, action.NoUndo, action.Scope{Items: 5}
	first := judgement{target: button("Delete"), risk: risk, verdict: action.Verdict{Decision: action.Confirm}, by: yes.By}
	for name, change := range map[string]func(*judgement, *approvedAction){
		"":             func(*judgement, *approvedAction) {},
		"more items":   func(j *judgement, _ *approvedAction) { j.risk.Scope.Items = 6 },
		"an amount":    func(j *judgement, _ *approvedAction) { j.risk.Scope.Amount = 1 },
		"recipients":   func(j *judgement, _ *approvedAction) { j.risk.Scope.Recipients = 2 },
		"operation":    func(j *judgement, _ *approvedAction) { j.risk.Operation = action.OpSend },
		"higher tier":  func(j *judgement, _ *approvedAction) { j.risk.Consequence = action.ConsequenceSevere },
		"a handoff":    func(j *judgement, _ *approvedAction) { j.verdict.Decision = action.Handoff },
		"application":  func(j *judgement, _ *approvedAction) { j.target.App = "other" },
		"no dialog":    func(j *judgement, _ *approvedAction) { j.target.States = nil },
		"older dialog": func(j *judgement, _ *approvedAction) { j.windowAge = time.Hour },
		"same window":  func(j *judgement, _ *approvedAction) { j.target.WindowID = first.target.WindowID },
		"too late":     func(_ *judgement, a *approvedAction) { a.at = a.at.Add(-followUpTime) },
		"third step":   func(_ *judgement, a *approvedAction) { a.by = []action.Decider{{Via: action.ViaEarlier}} },
	} {
		approved, next := approvedAction{judgement: first, at: time.Now().Add(-time.Second)}, first
		next.target.WindowID, next.target.States, next.windowAge = "2", []action.State{action.InDialog}, time.Millisecond
		if change(&next, &approved); approved.covers(next) != (name == "") {
			t.Errorf("%q: got %t", name, name != "")
		}
	}
}

type albumFunc func(before, after Picture)

func (f albumFunc) Keep(_ string, before, after Picture) { f(before, after) }

func TestPicturesAreVeiledWhileASecretMayShow(t *testing.T) {
	screen := framebuffer.NewScreen()
	painter := screen.NewPainter()
	painter.Resize(image.Pt(100, 100))
	copy(painter.Paint(image.Rect(5, 5, 6, 6)), []byte{255, 255, 255, 0})
	painter.Commit()
	var story string
	c := camera{screen: screen, timer: time.NewTimer(0), album: albumFunc(func(before, after Picture) {
		for _, taken := range []Picture{before, after} {
			story += map[bool]string{true: "o", false: "x"}[taken.Image().RGBAAt(5, 5).R == 255]
		}
		story += " "
	})}
	on := func(page string, states ...action.State) judgement {
		return judgement{target: action.Target{WindowID: "1", PageURL: page, States: states}, relayed: true, risk: action.Risk{Operation: action.OpCredentials}}
	}
	for index, judged := range []judgement{on("/pay"), on("/pay", action.Secret), on("/pay"), {}, on("/thanks")} {
		c.begin(string(rune('a'+index)), judged)
		c.finish()
	}
	if story != "oo xx xx xx oo " {
		t.Errorf("got %s", story)
	}
}
