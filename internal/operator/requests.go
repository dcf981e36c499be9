package operator

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// DefaultSuspension covers a harness's set-up, and ends by itself if the harness dies.
	DefaultSuspension = 10 * time.Minute
	maxSuspension     = 24 * time.Hour
)

// suspendRequests takes effect only if it can be logged.
func (s *Station) suspendRequests(c call) (any, error) {
	seconds := cmp.Or(c.Seconds, DefaultSuspension.Seconds())
	if seconds < 0 || seconds > maxSuspension.Seconds() {
		return nil, fmt.Errorf("got a suspension of %g seconds, expected one of at most %v", seconds, maxSuspension)
	}
	length := time.Duration(seconds * float64(time.Second))
	if err := LogAct(s.Store, s.Desktop, action.Suspend, c.by, fmt.Sprintf("suspended the request check for %v", length)); err != nil {
		return nil, err
	}
	s.Gateway.SuspendRequestCheck(time.Now().Add(length))
	return s.status(c.by.Name), nil
}

func (s *Station) resumeRequests(c call) (any, error) {
	s.Gateway.SuspendRequestCheck(time.Time{})
	return s.status(c.by.Name), LogAct(s.Store, s.Desktop, action.Suspend, c.by, "resumed the request check")
}
