// Package monitor serves Prometheus metrics and the health and readiness routes. No label holds text from an agent or a guest.
package monitor

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rfbgate/rfbgate/gateway"
)

// State is a desktop at one moment. The zero State is one that takes no agents.
type State struct {
	gateway.Stats
	Connected, Helper, LogWritable, Stopped bool
	Pending                                 int
	listening                               bool
}

// obstacle is empty for a desktop that is ready. A stopped one is, since it works as it was told to.
func (s State) obstacle() string {
	switch {
	case !s.listening:
		return "not listening"
	case !s.Connected:
		return "no VNC server"
	case !s.Helper:
		return "no helper"
	case !s.LogWritable:
		return "the log cannot be written"
	}
	return ""
}

// Monitor watches the desktops of one process.
type Monitor struct {
	names    []string
	registry *prometheus.Registry
	actions  *prometheus.CounterVec
	faults   *prometheus.CounterVec
	queries  *prometheus.HistogramVec
	// states maps a name to a func() State.
	states sync.Map
}

// New returns a monitor of desktops, none of which is ready yet.
func New(names []string, failedTokens func() uint64) *Monitor {
	m := &Monitor{
		names: names, registry: prometheus.NewRegistry(),
		actions: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "rfbgate_actions_total", Help: "Actions and requests that were decided."},
			[]string{"desktop", "action", "decision", "outcome"}),
		faults: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "rfbgate_faults_total", Help: "Actions refused since the gate could not read or reach the desktop."},
			[]string{"desktop"}),
		queries: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "rfbgate_helper_query_seconds", Help: "Time that the helper takes to say what is there.", Buckets: prometheus.ExponentialBuckets(0.001, 2, 12),
		}, []string{"desktop"}),
	}
	m.registry.MustRegister(m, m.actions, m.faults, m.queries, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "rfbgate_failed_tokens_total", Help: "Wrong tokens at the API and the console."},
			func() float64 { return float64(failedTokens()) }))
	return m
}

// Watch is called as a desktop starts to take agents, and with nil as it ends.
func (m *Monitor) Watch(name string, state func() State) {
	if state == nil {
		m.states.Delete(name)
	} else {
		m.states.Store(name, state)
	}
}

func (m *Monitor) state(name string) (state State) {
	if read, found := m.states.Load(name); found {
		state = read.(func() State)()
		state.listening = true
	}
	return state
}

type reading struct {
	*prometheus.Desc
	kind  prometheus.ValueType
	value func(State) float64
}

func perDesktop(name, help string) *prometheus.Desc {
	return prometheus.NewDesc("rfbgate_"+name, help, []string{"desktop"}, nil)
}

func truth(name, help string, holds func(State) bool) reading {
	return reading{perDesktop(name, "1 if "+help+"."), prometheus.GaugeValue, func(s State) float64 {
		if holds(s) {
			return 1
		}
		return 0
	}}
}

var readings = []reading{
	truth("ready", "the desktop is ready for agents", func(s State) bool { return s.obstacle() == "" }),
	truth("upstream_connected", "the VNC server is connected", func(s State) bool { return s.Connected }),
	truth("helper_connected", "the helper is connected, or none is used", func(s State) bool { return s.Helper }),
	truth("stopped", "an operator has stopped the agent", func(s State) bool { return s.Stopped }),
	{perDesktop("approvals_pending", "Actions that wait for a person."), prometheus.GaugeValue, func(s State) float64 { return float64(s.Pending) }},
	{perDesktop("viewers", "Connected agents and live screens."), prometheus.GaugeValue, func(s State) float64 { return float64(s.Viewers) }},
	{perDesktop("queued_events", "Input that waits for its turn."), prometheus.GaugeValue, func(s State) float64 { return float64(s.Queued) }},
	{perDesktop("failed_logins_total", "Wrong VNC passwords."), prometheus.CounterValue, func(s State) float64 { return float64(s.FailedLogins) }},
}

// Describe implements prometheus.Collector.
func (m *Monitor) Describe(out chan<- *prometheus.Desc) {
	for _, each := range readings {
		out <- each.Desc
	}
}

// Collect implements prometheus.Collector.
func (m *Monitor) Collect(out chan<- prometheus.Metric) {
	for _, name := range m.names {
		state := m.state(name)
		for _, each := range readings {
			out <- prometheus.MustNewConstMetric(each.Desc, each.kind, each.value(state), name)
		}
	}
}

// Handler serves the routes, which take no token.
func (m *Monitor) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(reply http.ResponseWriter, _ *http.Request) { fmt.Fprintln(reply, "ok") })
	mux.HandleFunc("GET /readyz", func(reply http.ResponseWriter, _ *http.Request) { m.tellReadiness(reply, m.names...) })
	mux.HandleFunc("GET /readyz/{desktop}", func(reply http.ResponseWriter, request *http.Request) {
		if name := request.PathValue("desktop"); slices.Contains(m.names, name) {
			m.tellReadiness(reply, name)
		} else {
			http.NotFound(reply, request)
		}
	})
	return mux
}

func (m *Monitor) tellReadiness(reply http.ResponseWriter, names ...string) {
	var obstacles []string
	for _, name := range names {
		if obstacle := m.state(name).obstacle(); obstacle != "" {
			obstacles = append(obstacles, name+": "+obstacle)
		}
	}
	if len(obstacles) > 0 {
		http.Error(reply, strings.Join(obstacles, "\n"), http.StatusServiceUnavailable)
	} else {
		fmt.Fprintln(reply, "ok")
	}
}
