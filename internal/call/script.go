package call

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"time"
	"unicode/utf8"

	"github.com/rfbgate/rfbgate/action"
)

// The limits of one call.
const (
	MaxSteps = 5000
	// MaxText is about 30 pages, in characters.
	MaxText = 100_000
	// MaxSleep is above the 100 s that Anthropic's tool allows for one wait.
	MaxSleep = 2 * time.Minute
	// MaxClicks is mostly for the wheel: agents that take pyautogui's notches for pixels ask for 500 or 1,000.
	MaxClicks = 5000
)

// dragPause lets a toolkit start a drag, and the window under it accept the drop.
const dragPause = 110 * time.Millisecond

// ErrNoStart is a refusal, not a malformed request: the same drag will do after a move.
var ErrNoStart = errors.New("a drag needs a start: name one, or move the pointer there first")

// Script gathers the steps of a call. Its first error stands, and later steps are ignored.
type Script struct {
	Steps []Step
	// Pointer is where the steps so far leave the pointer.
	Pointer Pointer
	Err     error

	characters, clicks int
	slept              time.Duration
}

// Fail notes an error, if it is the first.
func (s *Script) Fail(format string, args ...any) { s.Err = cmp.Or(s.Err, fmt.Errorf(format, args...)) }

// Add appends a step, within the limits.
func (s *Script) Add(step Step) {
	s.characters, s.clicks, s.slept = s.characters+utf8.RuneCountInString(step.Text), s.clicks+step.Count, s.slept+step.Time
	switch {
	case s.Err != nil:
	case len(s.Steps) == MaxSteps:
		s.Fail("a call has at most %d steps", MaxSteps)
	case s.characters > MaxText:
		s.Fail("a call types at most %d characters", MaxText)
	case s.clicks > MaxClicks || step.Count < 0 || step.Count > MaxClicks:
		s.Fail("a call has 0 to %d clicks or notches of the wheel", MaxClicks)
	case s.slept > MaxSleep:
		s.Fail("a call waits at most %v in all", MaxSleep)
	default:
		if s.Steps = append(s.Steps, step); step.Verb <= ButtonUp {
			s.Pointer = Pointer{At: step.At, Commanded: true}
		}
	}
}

// Sleep waits for some seconds.
func (s *Script) Sleep(seconds float64) {
	if !(seconds >= 0 && seconds <= MaxSleep.Seconds()) {
		s.Fail("got a wait of %g seconds, expected 0 to %g", seconds, MaxSleep.Seconds())
	} else if seconds > 0 {
		s.Add(Step{Verb: Sleep, Time: time.Duration(seconds * float64(time.Second))})
	}
}

// Holding keeps the named modifiers down while add adds its steps.
func (s *Script) Holding(names []string, add func()) {
	var held action.Keystroke
	for _, name := range names {
		key := s.Key(name)
		if held.Modifiers |= key.Modifiers; key.Keysym() != 0 {
			s.Fail("got %.40q as a held key, expected ctrl, alt, shift or super", name)
		}
	}
	if held.Modifiers == 0 {
		add()
		return
	}
	s.Add(Step{Verb: KeyDown, Key: held})
	add()
	s.Add(Step{Verb: KeyUp, Key: held})
}

// Scroll turns the wheel by some notches: right and down if they are positive.
func (s *Script) Scroll(at, notches image.Point) {
	s.Add(Step{Verb: Move, At: at})
	for button, count := range []int{-notches.Y, notches.Y, -notches.X, notches.X} {
		if count > 0 {
			s.Add(Step{Verb: Click, At: at, Count: count, Button: []action.Button{action.WheelUp, action.WheelDown, action.WheelLeft, action.WheelRight}[button]})
		}
	}
}

// Start is where a drag that names no start begins.
func (s *Script) Start() image.Point {
	if !s.Pointer.Commanded {
		s.Err = cmp.Or(s.Err, ErrNoStart)
	}
	return s.Pointer.At
}

// Drag presses at the first point of a path, and lets go at the last.
func (s *Script) Drag(button action.Button, path ...image.Point) {
	s.Add(Step{Verb: ButtonDown, At: path[0], Button: button})
	s.Glide(path[1:]...)
	s.Add(Step{Verb: ButtonUp, At: path[len(path)-1], Button: button})
}

// Glide moves along a path as a hand would, since a jump starts no drag in most toolkits.
func (s *Script) Glide(path ...image.Point) {
	const legs = 5
	// A drawn shape has its own small moves.
	if len(path) >= legs {
		for _, at := range path {
			s.Add(Step{Verb: Move, At: at})
			s.Add(Step{Verb: Sleep, Time: legs * dragPause / time.Duration(len(path))})
		}
		path = path[len(path)-1:]
	}
	for _, to := range path {
		from := s.Pointer.At
		span := to.Sub(from)
		length := max(span.X, -span.X, span.Y, -span.Y)
		for _, done := range []int{min(10, length/4), min(16, length/3), length / 2, length - 2, length} {
			if at := from.Add(span.Mul(max(done, 0)).Div(max(length, 1))); at != s.Pointer.At || done == length {
				s.Add(Step{Verb: Move, At: at})
				s.Add(Step{Verb: Sleep, Time: dragPause})
			}
		}
	}
}
