package policy

import (
	"slices"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

// maxCount is the largest count that a rate limit or the lock may have, and so
// all that History need keep of one class. An agent manages about that in a day.
const maxCount = 10_000

// maxModified bounds the applications that are remembered. Further ones are asked about each time.
const maxModified = 1024

// History is what has lately happened on one desktop. The zero History is
// empty. It holds nothing of any policy, so it outlives a reload. It is not
// safe for concurrent use.
type History struct {
	// relayed is kept by class so that a flood of scrolling cannot push a
	// payment out. There are a few hundred classes at most.
	relayed  map[actionClass]moments
	refusals moments
	lastID   string
	modified map[string]bool // by application
}

// actionClass is all that a rate limit can tell actions apart by.
type actionClass struct {
	kind      action.Kind
	operation action.Operation
	tier      action.Tier
}

func classOf(deed action.Action, risk action.Risk) actionClass {
	class := actionClass{tier: risk.Tier()}
	if slices.Contains(kinds, deed.Kind) {
		class.kind = deed.Kind
	}
	if slices.Contains(operations, risk.Operation) {
		class.operation = risk.Operation
	}
	return class
}

// Add notes a logged action. Further entries of the same action count once.
func (h *History) Add(record action.Record) {
	if record.Layer == layerGate || record.Outcome == action.Pending || record.ID != "" && record.ID == h.lastID {
		return
	}
	h.lastID = record.ID
	// A denial that report mode relayed counts as enforcement would have it.
	if record.Relayed && record.Decision != action.Deny {
		if h.relayed == nil {
			h.relayed, h.modified = map[actionClass]moments{}, map[string]bool{}
		}
		class := classOf(record.Action, record.Risk)
		h.relayed[class] = h.relayed[class].with(record.Time)
		if modifies(record.Risk) && len(h.modified) < maxModified {
			h.modified[record.Target.App] = true
		}
	} else if !record.Decision.Allows() && record.Rule != ruleLock { // or a locked agent that keeps trying would stay locked
		h.refusals = h.refusals.with(record.Time)
	}
}

func (h *History) hasModified(app string) bool { return h != nil && h.modified[app] }

// count is the number of covered actions that were relayed after a time.
func (h *History) count(covers func(actionClass) bool, after time.Time) int {
	if h == nil {
		return 0
	}
	total := 0
	for class, times := range h.relayed {
		if covers(class) {
			first, _ := slices.BinarySearch(times, after.UnixNano()+1)
			total += len(times) - first
		}
	}
	return total
}

// moments are the latest times of something, in Unix nanoseconds and in order.
type moments []int64

func (m moments) with(at time.Time) moments {
	next := at.UnixNano()
	if len(m) > 0 {
		next = max(next, m[len(m)-1]) // the clock may have been set back
	}
	return append(m[max(0, len(m)+1-maxCount):], next)
}
