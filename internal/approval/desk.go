// Package approval is where held actions wait for people, and where standing grants are kept.
package approval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/picture"
)

const (
	// DefaultTimeout is the wait for a person.
	DefaultTimeout = 5 * time.Minute
	// MaxReason is as much as the agent's banner can show, in characters.
	MaxReason = 200
)

// ErrGone says that a request or a grant is not there, or not any more.
var ErrGone = errors.New("it is not there: it has ended, or the id is wrong")

// Request is a held action, as the channels show it.
type Request struct {
	action.Record
	// Subject says in words what would be pressed, and Facts list what was read from the screen.
	Subject string `json:"subject"`
	Facts   []Fact `json:"facts"`
	// Input is the text that would be typed or pasted, unless it is a secret.
	Input   string    `json:"input,omitempty"`
	Expires time.Time `json:"expires"`
	// Needs is how many different operators must approve. DecidedBy lists those who have.
	Needs int `json:"needs"`
	// Always says what a grant would cover. It is empty if there can be none.
	Always string `json:"always,omitempty"`
}

// Desk is the gateway's Approver.
type Desk struct {
	Grants  *Grants
	Timeout time.Duration
	// Notify, if set, is told of each request as it opens, and again with its outcome. It must not block.
	Notify func(Request)

	mutex   sync.Mutex
	pending []*waiting
}

type waiting struct {
	Request
	picture  func() ([]byte, error)
	answered chan action.Answer
}

// Granted uses a standing grant that covers the action.
func (d *Desk) Granted(record action.Record) (action.Decider, bool) { return d.Grants.use(record) }

// Ask waits for an answer to a held action.
func (d *Desk) Ask(ctx context.Context, question action.Question) action.Answer {
	record := question.Record
	held := &waiting{
		Request:  Request{Record: record, Subject: record.Subject(), Facts: FactsOf(record), Input: question.Text, Expires: time.Now().Add(d.Timeout), Needs: 1},
		answered: make(chan action.Answer, 1),
		picture: sync.OnceValues(func() ([]byte, error) {
			picture.Mark(question.Picture, record)
			return picture.Encode(question.Picture)
		}),
	}
	if record.Decision != action.Confirm || record.Tier >= action.TierRestricted {
		held.Needs = 2
	} else if question.Grantable {
		held.Always = coverageOf(record).String()
	}
	d.mutex.Lock()
	d.pending = append(d.pending, held)
	d.notify(held.Request)
	d.mutex.Unlock()

	unanswered := action.TimedOut
	select {
	case answer := <-held.answered:
		return answer
	case <-time.After(d.Timeout):
	case <-ctx.Done():
		unanswered = action.Lapsed
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if slices.Contains(d.pending, held) {
		d.end(held, action.Answer{Outcome: unanswered})
	}
	return <-held.answered
}

func (d *Desk) notify(request Request) {
	if d.Notify != nil {
		d.Notify(request)
	}
}

func (d *Desk) end(held *waiting, answer action.Answer) {
	d.pending = slices.DeleteFunc(d.pending, func(other *waiting) bool { return other == held })
	held.Outcome, held.DecidedBy = answer.Outcome, answer.By
	held.answered <- answer
	d.notify(held.Request)
}

// Pending lists the requests that wait, oldest first.
func (d *Desk) Pending() []Request {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	requests := []Request{}
	for _, held := range d.pending {
		requests = append(requests, held.Request)
	}
	return requests
}

func (d *Desk) find(id string) (*waiting, error) {
	for _, held := range d.pending {
		if held.ID == id {
			return held, nil
		}
	}
	return nil, fmt.Errorf("request %.40q: %w", id, ErrGone)
}

// Picture returns the screen of a pending request as a JPEG file, with the target marked.
func (d *Desk) Picture(id string) ([]byte, error) {
	d.mutex.Lock()
	held, err := d.find(id)
	d.mutex.Unlock()
	if err != nil {
		return nil, err
	}
	return held.picture()
}

// Allow adds an operator's approval, and with terms makes a grant. The request stays pending while it needs another.
func (d *Desk) Allow(id string, by action.Decider, always *Terms) (Request, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	held, err := d.find(id)
	switch {
	case err != nil:
		return Request{}, err
	case slices.ContainsFunc(held.DecidedBy, func(earlier action.Decider) bool { return earlier.Name == by.Name }):
		return Request{}, fmt.Errorf("%s has approved already; a handoff needs another operator, or a takeover", by.Name)
	case always != nil && held.Needs > 1:
		return Request{}, errors.New("a handoff can never be allowed always")
	case always != nil && held.Always == "":
		return Request{}, errors.New("this can only be allowed once: the policy is strict, or its application or effect is not certain")
	case always != nil:
		if by.Ref, err = d.Grants.add(held.Record, by.Name, *always); err != nil {
			return Request{}, err
		}
	}
	if held.DecidedBy = append(slices.Clip(held.DecidedBy), by); len(held.DecidedBy) == held.Needs {
		d.end(held, action.Answer{Outcome: action.Approved, By: held.DecidedBy})
	}
	return held.Request, nil
}

// Deny ends a request. The agent is told the reason.
func (d *Desk) Deny(id string, by action.Decider, reason string) (Request, error) {
	if err := CheckReason(reason); err != nil {
		return Request{}, err
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	held, err := d.find(id)
	if err != nil {
		return Request{}, err
	}
	d.end(held, action.Answer{Outcome: action.Denied, By: []action.Decider{by}, Reason: reason})
	return held.Request, nil
}

// CheckReason bounds what an operator tells the agent.
func CheckReason(reason string) error {
	if length := utf8.RuneCountInString(reason); length > MaxReason {
		return fmt.Errorf("got a reason of %d characters, expected at most %d", length, MaxReason)
	}
	return nil
}
