package call

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// X repeats a held key after repeatDelay, every repeatGap, both in seconds.
const (
	repeatDelay = 0.66
	repeatGap   = 0.04
)

// Anthropic is the input of Anthropic's computer tool.
type Anthropic struct {
	Action          string    `json:"action"`
	Coordinate      []float64 `json:"coordinate"`
	StartCoordinate []float64 `json:"start_coordinate"`
	Text            *string   `json:"text"`
	Key             string    `json:"key"`
	Repeat          int       `json:"repeat"`
	ScrollDirection string    `json:"scroll_direction"`
	ScrollAmount    *int      `json:"scroll_amount"`
	Duration        *float64  `json:"duration"`
	Region          []float64 `json:"region"`
}

// Look is what an action asks to be shown.
type Look struct {
	// Area is empty unless a screenshot is asked for.
	Area     image.Rectangle
	Position bool
}

var anthropicClicks = map[string]Step{
	"left_click": {Button: action.Left, Count: 1}, "right_click": {Button: action.Right, Count: 1}, "middle_click": {Button: action.Middle, Count: 1},
	"double_click": {Button: action.Left, Count: 2}, "triple_click": {Button: action.Left, Count: 3},
}

var scrollDirections = map[string]image.Point{"up": {Y: -1}, "down": {Y: 1}, "left": {X: -1}, "right": {X: 1}}

func required[Value any](s *Script, value *Value, name string) (none Value) {
	if value == nil {
		s.Fail("the action needs %q", name)
		return none
	}
	return *value
}

// AddTo translates the action.
func (a Anthropic) AddTo(s *Script, scale Scale) (look Look) {
	place := func(pair []float64, name string) image.Point {
		if len(pair) != 2 {
			s.Fail("the action needs %q as [x, y]", name)
			return image.Point{}
		}
		return s.Place(scale, pair[0], pair[1])
	}
	at := s.Pointer.At
	if a.Coordinate != nil || a.Action == "mouse_move" || a.Action == "left_click_drag" {
		at = place(a.Coordinate, "coordinate")
	}
	// The reference executor takes a click's modifiers from "key", and models put them in "text".
	held := strings.FieldsFunc(a.Key+"+"+*cmp.Or(a.Text, new("")), func(char rune) bool { return char == '+' || char == ' ' })
	if click, isClick := anthropicClicks[a.Action]; isClick {
		click.Verb, click.At = Click, at
		s.Holding(held, func() { s.Add(click) })
		return look
	}
	if a.Coordinate != nil && slices.Contains([]string{"key", "type", "hold_key"}, a.Action) {
		s.Fail("%q takes no coordinate; click there first", a.Action)
	}
	switch a.Action {
	case "key":
		for range min(max(a.Repeat, 1), MaxSteps+1) {
			s.Chords(required(s, a.Text, "text"))
		}
	case "type":
		s.Add(Step{Verb: Write, Text: required(s, a.Text, "text")})
	case "hold_key":
		s.holdKey(required(s, a.Text, "text"), required(s, a.Duration, "duration"))
	case "mouse_move":
		s.Add(Step{Verb: Move, At: at})
	case "left_mouse_down":
		s.Add(Step{Verb: ButtonDown, At: at, Button: action.Left})
	case "left_mouse_up":
		s.Add(Step{Verb: ButtonUp, At: at, Button: action.Left})
	case "left_click_drag":
		var start image.Point
		if a.StartCoordinate == nil {
			start = s.Start()
		} else {
			start = place(a.StartCoordinate, "start_coordinate")
		}
		s.Holding(held, func() { s.Drag(action.Left, start, at) })
	case "scroll":
		direction, known := scrollDirections[a.ScrollDirection]
		amount := required(s, a.ScrollAmount, "scroll_amount")
		if !known || amount < 0 {
			s.Fail(`scrolling needs "scroll_direction" as up, down, left or right, and no negative "scroll_amount"`)
		}
		s.Holding(held, func() { s.Scroll(at, direction.Mul(amount)) })
	case "wait":
		s.Sleep(*cmp.Or(a.Duration, new(1.0)))
		look.Area.Max = scale.Screen
	case "screenshot":
		look.Area.Max = scale.Screen
	case "zoom":
		if len(a.Region) != 4 || a.Region[0] >= a.Region[2] || a.Region[1] >= a.Region[3] {
			s.Fail(`zooming needs "region" as [left, top, right, bottom]`)
		} else {
			look.Area = image.Rectangle{Min: place(a.Region[:2], "region"), Max: place(a.Region[2:], "region").Add(image.Pt(1, 1))}
		}
	case "cursor_position":
		look.Position = true
	default:
		s.Fail("got the unknown action %.40q", a.Action)
	}
	return look
}

// holdKey repeats a key itself. None stays down on the desktop, where each repeat would go unjudged.
func (s *Script) holdKey(chord string, seconds float64) {
	names := splitChord(strings.TrimSpace(chord))
	if !slices.ContainsFunc(names, func(name string) bool { return s.Key(name).Keysym() != 0 }) {
		s.Holding(names, func() { s.Sleep(seconds) })
		return
	}
	s.Chord(names...)
	s.Sleep(min(seconds, repeatDelay))
	// Slower in a long hold, to stay within the limit of steps.
	gap := max(repeatGap, 3*seconds/MaxSteps)
	for left := seconds - repeatDelay; left > 0 && s.Err == nil; left -= gap {
		s.Chord(names...)
		s.Sleep(gap)
	}
}
