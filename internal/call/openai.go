package call

import (
	"cmp"
	"image"
	"math"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// notchPixels is about how far browsers scroll for one notch of the wheel.
const notchPixels = 100

// OpenAI is an action of OpenAI's computer tool, less its "text", which Anthropic's has too.
type OpenAI struct {
	Type    string   `json:"type"`
	X       *float64 `json:"x"`
	Y       *float64 `json:"y"`
	Button  string   `json:"button"`
	Keys    []string `json:"keys"`
	ScrollX float64  `json:"scroll_x"`
	ScrollY float64  `json:"scroll_y"`
	MS      *float64 `json:"ms"`
	Path    []struct {
		X *float64 `json:"x"`
		Y *float64 `json:"y"`
	} `json:"path"`
}

var openAIButtons = map[string]action.Button{"": action.Left, "left": action.Left, "right": action.Right, "wheel": action.Middle, "middle": action.Middle}

// AddTo translates the action.
func (a OpenAI) AddTo(s *Script, scale Scale, text *string) (look Look) {
	place := func(x, y *float64) image.Point { return s.Place(scale, required(s, x, "x"), required(s, y, "y")) }
	switch a.Type {
	case "click", "double_click":
		// RFB has no bit for these two buttons on every server; the keys do the same.
		if key := map[string]string{"back": "Left", "forward": "Right"}[a.Button]; key != "" {
			s.Chord("alt", key)
			break
		}
		click := Step{Verb: Click, At: place(a.X, a.Y), Button: openAIButtons[a.Button], Count: 1 + strings.Count(a.Type, "double")}
		if click.Button == "" {
			s.Fail("got the button %.40q, expected left, right, wheel, back or forward", a.Button)
		}
		s.Holding(a.Keys, func() { s.Add(click) })
	case "move":
		s.Add(Step{Verb: Move, At: place(a.X, a.Y)})
	case "drag":
		var path []image.Point
		if len(a.Path) == 1 {
			path = append(path, s.Start())
		}
		for _, point := range a.Path {
			path = append(path, place(point.X, point.Y))
		}
		if len(path) == 0 {
			s.Fail(`a drag needs "path"`)
			break
		}
		s.Holding(a.Keys, func() { s.Drag(action.Left, path...) })
	case "scroll":
		s.Holding(a.Keys, func() { s.Scroll(place(a.X, a.Y), image.Pt(notches(a.ScrollX), notches(a.ScrollY))) })
	case "keypress":
		var names []string
		for _, name := range a.Keys {
			names = append(names, splitChord(strings.ToLower(name))...) // "A" names a key, not a capital
		}
		s.Chord(names...)
	case "type":
		s.Add(Step{Verb: Write, Text: required(s, text, "text")})
	case "wait":
		s.Sleep(*cmp.Or(a.MS, new(1000.0)) / 1000)
		look.Area.Max = scale.Screen
	case "screenshot":
		look.Area.Max = scale.Screen
	default:
		s.Fail("got the unknown action %.40q", a.Type)
	}
	return look
}

// notches never rounds a scroll down to nothing.
func notches(pixels float64) int {
	if pixels == 0 {
		return 0
	}
	return int(math.Copysign(min(max(1, math.Round(math.Abs(pixels)/notchPixels)), MaxClicks+1), pixels))
}
