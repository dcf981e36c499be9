package agentapi

import (
	"crypto/sha256"
	"errors"
	"sync"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// maxTickets is how many calls are remembered, for polling and for retries: some hours of an agent's work.
	maxTickets = 4096
	// maxRunning bounds the calls in progress. An agent makes one at a time.
	maxRunning = 32
)

var (
	errKeyReused = errors.New("that idempotency key was used for a different request")
	errBusy      = errors.New("too many calls are in progress")
)

// ticket is a call that has been accepted. It goes on whether or not its client is still there.
type ticket struct {
	// fingerprint is that of its request. It is zero for a call from before a restart, whose text was not kept.
	fingerprint [sha256.Size]byte
	// names are what it can be found by.
	names []string

	// held is closed once it has waited for a person, and done once reply and err are final.
	held, done chan struct{}
	pending    action.Record
	reply      reply
	err        error
}

func newTicket() *ticket { return &ticket{held: make(chan struct{}), done: make(chan struct{})} }

func keyName(key string) string { return "key " + key }

// tickets finds calls by their idempotency key, or by the id of an action that waited.
type tickets struct {
	mutex   sync.Mutex
	byName  map[string]*ticket
	order   []*ticket
	running int
}

// open returns the ticket that has the key already, or else a new one.
func (t *tickets) open(key string, fingerprint [sha256.Size]byte) (_ *ticket, isNew bool, _ error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if earlier := t.byName[keyName(key)]; earlier != nil {
		if earlier.fingerprint != fingerprint && earlier.fingerprint != [sha256.Size]byte{} {
			return nil, false, errKeyReused
		}
		return earlier, false, nil
	}
	if t.running == maxRunning {
		return nil, false, errBusy
	}
	t.running++
	opened := newTicket()
	if opened.fingerprint = fingerprint; key != "" {
		t.name(opened, keyName(key))
	}
	return opened, true, nil
}

// name needs the mutex.
func (t *tickets) name(named *ticket, name string) {
	if named.names == nil {
		t.order = append(t.order, named)
	}
	named.names, t.byName[name] = append(named.names, name), named
	if len(t.order) > maxTickets {
		for _, name := range t.order[0].names {
			delete(t.byName, name)
		}
		t.order = t.order[1:]
	}
}

func (t *tickets) hold(held *ticket, pending action.Record) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if held.pending.ID == "" {
		close(held.held)
	}
	held.pending = pending
	t.name(held, pending.ID)
}

func (t *tickets) finish(ended *ticket, answer reply, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	ended.reply, ended.err = answer, err
	t.running--
	close(ended.done)
}

func (t *tickets) find(id string) *ticket {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.byName[id]
}

func (t *tickets) pendingOf(held *ticket) action.Record {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return held.pending
}
