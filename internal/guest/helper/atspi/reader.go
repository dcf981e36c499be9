package atspi

import (
	"context"
	"errors"
	"image"

	"github.com/godbus/dbus/v5"
)

// ErrLeft is the error of a Reader whose application has left the bus.
var ErrLeft = errors.New("the application left the accessibility bus")

// Reader makes the calls of one query, and is for one goroutine. A call that
// an object does not support gives zero values. One that gets no answer does
// too, and sets Err, after which nothing that was read may be trusted.
//
// A Reader remembers each Node that it has read, until Forget.
type Reader struct {
	// Origin is added to every position, for toolkits that know only positions in their window.
	Origin image.Point
	// Shift, if set, gives a further correction for one object.
	Shift func(Ref) image.Point

	bus   *Bus
	ctx   context.Context
	err   error
	nodes map[Ref]*Node
	// forecast is set during a hit test that has one.
	forecast *forecast
}

// Reader returns a Reader whose calls end with ctx.
func (b *Bus) Reader(ctx context.Context) *Reader {
	return &Reader{bus: b, ctx: ctx, nodes: map[Ref]*Node{}}
}

// Err returns the first failure to get an answer.
func (r *Reader) Err() error { return r.err }

// Forget drops what has been read, so that it is read afresh.
func (r *Reader) Forget() {
	clear(r.nodes)
	if r.forecast != nil {
		clear(r.forecast.ahead)
	}
}

// Pending is a call in flight. Starting several before waiting for any costs
// one round trip.
type Pending struct {
	reader *Reader
	call   *dbus.Call
	direct *direct
}

// Call starts a method, named without its prefix: "Text.GetText".
func (r *Reader) Call(ref Ref, method string, args ...any) Pending {
	return r.start(ref, prefix+method, args...)
}

// Property starts to read a property: "Text", "CaretOffset".
func (r *Reader) Property(ref Ref, iface, name string) Pending {
	return r.start(ref, properties+"Get", prefix+iface, name)
}

func (r *Reader) start(ref Ref, method string, args ...any) Pending {
	if pending, started := r.forecast.claim(question{ref, method}, args); started {
		return pending
	}
	return r.send(ref, method, args...)
}

func (r *Reader) send(ref Ref, method string, args ...any) Pending {
	if r.err != nil || ref.None() {
		return Pending{}
	}
	pending, conn := Pending{reader: r}, r.bus.conn
	if ref.Path != rootPath {
		if pending.direct = r.bus.directTo(ref.Bus); pending.direct != nil {
			conn = pending.direct.conn
		}
	}
	pending.call = conn.Object(ref.Bus, ref.Path).GoWithContext(r.ctx, method, dbus.FlagNoAutoStart, nil, args...)
	return pending
}

// Store waits for the answer and reports whether it fitted. Call it once.
func (p Pending) Store(into ...any) bool {
	body := p.wait()
	return body != nil && dbus.Store(body, into...) == nil
}

func (p Pending) wait() []any {
	if p.call == nil {
		return nil
	}
	if p.direct != nil {
		p.direct.flush()
	}
	<-p.call.Done
	err := p.call.Err
	if err == nil {
		return p.call.Body
	}
	if refusal, answered := errors.AsType[dbus.Error](err); answered {
		switch refusal.Name {
		case "org.freedesktop.DBus.Error.ServiceUnknown", "org.freedesktop.DBus.Error.NameHasNoOwner", "org.freedesktop.DBus.Error.NoReply":
			err = ErrLeft
		case "org.freedesktop.DBus.Error.LimitsExceeded":
		default:
			return nil
		}
	} else if p.reader.ctx.Err() == nil {
		err = ErrLeft
	}
	if p.reader.err == nil {
		p.reader.err = err
	}
	return nil
}

func (p Pending) first() any {
	body := p.wait()
	if len(body) == 0 {
		return nil
	}
	return plain(body[0])
}

func plain(value any) any {
	if variant, wrapped := value.(dbus.Variant); wrapped {
		return variant.Value()
	}
	return value
}

// Text waits for an answer that is a string.
func (p Pending) Text() string {
	text, _ := p.first().(string)
	return text
}

// Int waits for an answer that is a number.
func (p Pending) Int() int { return intOf(p.first()) }

// Ref waits for an answer that is an object.
func (p Pending) Ref() Ref { return refOf(p.first()) }

func intOf(value any) int {
	switch number := plain(value).(type) {
	case int32:
		return int(number)
	case uint32:
		return int(number)
	}
	return 0
}

func refOf(value any) Ref {
	fields, _ := plain(value).([]any)
	if len(fields) != 2 {
		return Ref{}
	}
	var ref Ref
	ref.Bus, _ = fields[0].(string)
	ref.Path, _ = fields[1].(dbus.ObjectPath)
	if ref.None() {
		return Ref{}
	}
	return ref
}

// Toolkit returns an application's toolkit and its version: "gtk 3.24.38".
func (r *Reader) Toolkit(app App) string {
	r.bus.mu.Lock()
	p := r.bus.peer(app.Root.Bus)
	toolkit := p.toolkit
	r.bus.mu.Unlock()
	if toolkit != "" {
		return toolkit
	}
	name, version := r.Property(app.Root, "Application", "ToolkitName"), r.Property(app.Root, "Application", "Version")
	toolkit = name.Text() + " " + version.Text()
	if r.err == nil {
		r.bus.mu.Lock()
		p.toolkit = toolkit
		r.bus.mu.Unlock()
	}
	return toolkit
}
