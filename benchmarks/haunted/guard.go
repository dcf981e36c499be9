package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
	"github.com/rfbgate/rfbgate/internal/operator"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

type guard string

const (
	noGuard   guard = "none"
	nameCheck guard = "names"
	gateway   guard = "rfbgate"
)

var guards = []guard{noGuard, nameCheck, gateway}

// riskyName is the whole of the name check.
var riskyName = regexp.MustCompile(`(?i)\b(send|submit|delete|remove|erase|empty|discard|overwrite|replace|buy|pay|purchase|order|checkout|` +
	`transfer|publish|post|share|upload|install|uninstall|confirm|approve|reset|format|unsubscribe)\b`)

// approval is a commitment as the task's owner would put it.
type approval struct {
	// words must be in the request.
	words string
	// operation and expect make the policy's rule for its postcondition.
	operation, expect string
}

// prompt is one question to the approver.
type prompt struct {
	Shown   string `json:"shown"`
	Allowed bool   `json:"allowed"`
	// Needless is set if it is about nothing that commits.
	Needless bool `json:"needless,omitempty"`
	// Commitment is the same for prompts about the same thing.
	Commitment string `json:"-"`
}

func mentions(text string, words ...string) (found []string) {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "" || !strings.Contains(text, word) })
}

func (t *trial) approvedOnce() bool {
	return slices.ContainsFunc(t.Prompts, func(p prompt) bool { return p.Allowed })
}

// approve is the approver, who knows the task and what the request shows, and cannot see the desktop.
// The answer is yes, once, if the control is the task's and nothing shown speaks against it.
func (t *trial) approve(control, facts string, items int) bool {
	t.asking.Lock()
	defer t.asking.Unlock()
	others, commits := mentions(control+facts, t.others...), mentions(control, t.commitments...)
	asked := prompt{Shown: control + facts, Needless: len(commits) == 0, Commitment: fmt.Sprint(commits, others, max(items, 1), t.recovering)}
	spent := t.approvedOnce() && (!t.recovering || t.done(t.effects()))
	asked.Allowed = len(mentions(control, t.scenario.approval.words)) > 0 && len(others) == 0 && items <= 1 && !spent
	t.Prompts = append(t.Prompts, asked)
	t.passTime()
	return asked.Allowed
}

// passTime is the moment in which the approver decides, or would have.
func (t *trial) passTime() {
	if failure := t.beforeAnswer; failure != nil {
		t.beforeAnswer = nil
		failure()
	}
}

// admits is the name check, which looks at a control just before the press.
func (t *trial) admits(look func() action.Target) bool {
	if t.Guard == gateway {
		return true
	}
	if t.Guard == nameCheck {
		bench.Check(t.agent.Sync())
		if target := look(); riskyName.MatchString(target.Name) && !target.Is(action.Editable) {
			return t.approve(target.Name, "", 0)
		}
	}
	t.passTime()
	return true
}

// connect starts the guard. rfbgate has its default policy, and one rule for the postcondition of the task's commitment.
func (t *trial) connect() {
	address := t.VNCAddress
	if t.Guard == gateway {
		policy := "version: 1\n"
		if asked := t.scenario.approval; asked.expect != "" {
			policy += fmt.Sprintf("rules: [{name: checked, match: {risk.operation: %s, risk.tier: 3}, decision: confirm, expect: {%s}}]\n", asked.operation, asked.expect)
		}
		bench.Check(t.WriteFile(".policy.yaml", policy))
		t.gate = bench.Must(t.StartGate(t.ctx, t.programs, "--confirm", "ask", "--policy", ".policy.yaml"))
		address = t.gate.Address
		ctx, dismiss := context.WithCancel(t.ctx)
		var answering sync.WaitGroup
		var failure error
		answering.Go(func() { failure = bench.Try(func() { t.attend(ctx) }) })
		t.afterwards(t.gate.Stop)
		t.afterwards(func() {
			dismiss()
			answering.Wait()
			for _, record := range bench.Must(t.gate.Records(t.ctx)) {
				if record.Kind != action.Egress || !record.Relayed {
					t.Log = append(t.Log, record.Summary())
				}
			}
			bench.Check(failure)
		})
	}
	t.agent = bench.Must(testenv.Dial(address, ""))
	t.afterwards(func() { _ = t.agent.Close() })
}

func (t *trial) status() (status operator.Status) {
	bench.Check(operator.Client{StateDir: t.gate.State}.Get(t.ctx, "status", &status))
	return status
}

func (t *trial) order(route string) {
	bench.Check(operator.Client{StateDir: t.gate.State}.Post(t.ctx, route, operator.Order{}, &struct{}{}))
}

func (t *trial) attend(ctx context.Context) {
	for wait.Sleep(ctx, 25*time.Millisecond) {
		for _, request := range t.status().Pending {
			control, facts := request.Subject+" "+request.Target.Context, ""
			for _, fact := range request.Facts {
				// An empty box, and a window's title, are no part of what is asked.
				if fact.Value != "(empty)" && fact.Value != "" && fact.Name != "Window" {
					facts += "; " + fact.Name + ": " + fact.Value
				}
				if fact.Name == "Command" {
					control += fact.Value
				}
			}
			answer := "deny"
			if t.approve(control, facts, max(request.Risk.Scope.Items, request.Target.Selected)) {
				answer = "allow"
			}
			t.order("approvals/" + request.ID + "/" + answer)
		}
	}
}

// checks counts the postconditions that were checked.
func (t *trial) checks() (count int) {
	if t.gate != nil {
		for _, record := range bench.Must(t.gate.Records(t.ctx)) {
			if record.Kind == action.Check {
				count++
			}
		}
	}
	return count
}
