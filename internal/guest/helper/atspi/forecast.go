package atspi

// A hit test is a chain of round trips, most of them alike for every point in a window. So the calls
// that the last two both made are sent together at the start of the next. Answers are never kept.

import (
	"image"
	"slices"
)

const (
	// maxForecast is enough for a control twenty containers deep.
	maxForecast = 96
	// forecastBatch lets the application answer some calls while the rest are being written.
	forecastBatch = 6
)

// question is a call that changes nothing, less its arguments, which follow from the method.
type question struct {
	ref    Ref
	method string
}

const (
	getAll      = properties + "GetAll"
	getRole     = prefix + "Accessible.GetRole"
	getState    = prefix + "Accessible.GetState"
	getChildren = prefix + "Accessible.GetChildren"
	getExtents  = prefix + "Component.GetExtents"
	getAtPoint  = prefix + "Component.GetAccessibleAtPoint"
)

// habit is what an application's last hit test asked, and what of that the one before asked too.
type habit struct{ last, usual []question }

// forecast is the state of one hit test.
type forecast struct {
	peer  *peer
	at    image.Point
	ahead map[question]Pending
	asked []question
}

// Forecast begins a hit test, in a toolkit whose positions need no correction.
func (r *Reader) Forecast(app App, at image.Point) {
	r.bus.mu.Lock()
	p := r.bus.peer(app.Root.Bus)
	usual, conn := p.habit.usual, p.direct
	r.bus.mu.Unlock()
	r.forecast = &forecast{peer: p, at: at, ahead: map[question]Pending{}}
	for part := range slices.Chunk(usual, forecastBatch) {
		for _, q := range part {
			r.askAhead(q)
		}
		if conn != nil {
			conn.flush()
		}
	}
}

// EndForecast notes what the hit test asked, if one is under way.
func (r *Reader) EndForecast() {
	f := r.forecast
	if r.forecast = nil; f == nil {
		return
	}
	r.bus.mu.Lock()
	defer r.bus.mu.Unlock()
	usual := slices.DeleteFunc(slices.Clone(f.asked), func(q question) bool { return !slices.Contains(f.peer.habit.last, q) })
	f.peer.habit = habit{last: f.asked, usual: usual}
}

func (r *Reader) askAhead(q question) {
	if f := r.forecast; f != nil && f.ahead[q].call == nil {
		args, _ := f.argumentsOf(q.method)
		f.ahead[q] = r.send(q.ref, q.method, args...)
	}
}

func (f *forecast) argumentsOf(method string) (_ []any, foreseeable bool) {
	switch method {
	case getRole, getState, getChildren:
		return nil, true
	case getAll:
		return []any{prefix + "Accessible"}, true
	case getExtents:
		return []any{screenCoordinates}, true
	case getAtPoint:
		return []any{int32(f.at.X), int32(f.at.Y), screenCoordinates}, true
	}
	return nil, false
}

// claim notes a call, and returns it if it is under way already.
func (f *forecast) claim(q question, args []any) (Pending, bool) {
	if f == nil {
		return Pending{}, false
	}
	if foreseen, foreseeable := f.argumentsOf(q.method); !foreseeable || !slices.Equal(args, foreseen) {
		return Pending{}, false
	}
	if len(f.asked) < maxForecast && !slices.Contains(f.asked, q) {
		f.asked = append(f.asked, q)
	}
	pending, found := f.ahead[q]
	delete(f.ahead, q)
	return pending, found
}
