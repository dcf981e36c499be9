package monitor

import (
	"context"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/gateway"
)

// Counting counts the actions that a recorder stores.
func (m *Monitor) Counting(name string, recorder gateway.Recorder) gateway.Recorder {
	return &counting{Recorder: recorder, actions: m.actions.MustCurryWith(prometheus.Labels{"desktop": name}), faults: m.faults.WithLabelValues(name)}
}

type counting struct {
	gateway.Recorder
	actions *prometheus.CounterVec
	faults  prometheus.Counter

	mutex sync.Mutex
	// run is the last input, whose further rows are the same action.
	run string
}

func (c *counting) Append(record action.Record) error {
	err := c.Recorder.Append(record)
	if err != nil || record.Kind == "" || record.Outcome == action.Pending {
		return err
	}
	if record.IsInput() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.run == record.ID {
			return nil
		}
		c.run = record.ID
	}
	c.actions.WithLabelValues(string(record.Kind), record.Decision.String(), string(record.Outcome)).Inc()
	if record.Fault {
		c.faults.Inc()
	}
	return nil
}

// Timing times a guest's answers.
func (m *Monitor) Timing(name string, guest gateway.Guest) gateway.Guest {
	return timing{guest, m.queries.WithLabelValues(name)}
}

type timing struct {
	gateway.Guest
	seconds prometheus.Observer
}

func (t timing) Inspect(ctx context.Context, query action.Query) (action.Reading, error) {
	defer prometheus.NewTimer(t.seconds).ObserveDuration()
	return t.Guest.Inspect(ctx, query)
}
