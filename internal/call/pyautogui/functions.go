package pyautogui

import (
	"cmp"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/call"
)

// arguments holds a call's values by the names of its parameters. Those beyond the named ones are under "*".
type arguments map[string]any

type function struct {
	// parameters are in the order of pyautogui 0.9.54. Those after "*" can only be named.
	parameters string
	run        func(*machine, arguments) any
}

// functions is all that a snippet can call.
var functions map[string]function

func init() {
	const moving = " duration tween logScreenshot _pause"
	functions = map[string]function{
		"pyautogui.click":       input("x y clicks interval button"+moving, click("", 0)),
		"pyautogui.leftClick":   input("x y interval"+moving, click(action.Left, 1)),
		"pyautogui.rightClick":  input("x y interval"+moving, click(action.Right, 1)),
		"pyautogui.middleClick": input("x y interval"+moving, click(action.Middle, 1)),
		"pyautogui.doubleClick": input("x y interval button"+moving, click("", 2)),
		"pyautogui.tripleClick": input("x y interval button"+moving, click("", 3)),
		"pyautogui.mouseDown":   input("x y button"+moving, setButton(call.ButtonDown)),
		"pyautogui.mouseUp":     input("x y button"+moving, setButton(call.ButtonUp)),
		"pyautogui.moveTo":      input("x y"+moving, func(m *machine, a arguments) { m.move(m.place(a)) }),
		"pyautogui.moveRel":     input("xOffset yOffset"+moving, func(m *machine, a arguments) { m.move(m.offset(a)) }),
		"pyautogui.dragTo":      input("x y duration tween button logScreenshot _pause mouseDownUp", drag((*machine).place)),
		"pyautogui.dragRel":     input("xOffset yOffset duration tween button logScreenshot _pause mouseDownUp", drag((*machine).offset)),
		"pyautogui.scroll":      input("clicks x y logScreenshot _pause", scroll(image.Pt(0, -1))),
		"pyautogui.hscroll":     input("clicks x y logScreenshot _pause", scroll(image.Pt(1, 0))),
		"pyautogui.press":       input("keys presses interval logScreenshot _pause", press),
		"pyautogui.write":       input("message interval logScreenshot _pause", write),
		"pyautogui.hotkey":      input("* interval logScreenshot _pause", hotkey),
		"pyautogui.keyDown":     input("key logScreenshot _pause", setKey(call.KeyDown)),
		"pyautogui.keyUp":       input("key logScreenshot _pause", setKey(call.KeyUp)),

		"pyautogui.hold":     {"keys logScreenshot _pause", func(m *machine, a arguments) any { return heldKeys(m.texts(a["keys"])) }},
		"pyautogui.size":     {"", func(m *machine, _ arguments) any { return pair(m.scale.Shown) }},
		"pyautogui.position": {"", func(m *machine, _ arguments) any { return pair(m.scale.ToShown(m.script.Pointer.At)) }},
		// The agent gets its screenshot from the harness, and no file is written.
		"pyautogui.screenshot": {"* imageFilename region", func(*machine, arguments) any { return nil }},
		"print":                {"* sep end flush", func(*machine, arguments) any { return nil }},

		"time.sleep": {"seconds", func(m *machine, a arguments) any {
			m.script.Sleep(m.number(a["seconds"]))
			return nil
		}},
		"pyperclip.copy": {"text", func(m *machine, a arguments) any {
			m.script.Add(call.Step{Verb: call.Copy, Text: m.spell(a["text"])})
			return nil
		}},
		"subprocess.run": {"args * shell check capture_output text timeout stdout stderr", runXdotool},

		"range": {"*", span},
		"len":   {"value", func(m *machine, a arguments) any { return float64(len(m.items(a["value"]))) }},
		"str":   {"value", func(m *machine, a arguments) any { return m.spell(a["value"]) }},
		"int":   {"value", func(m *machine, a arguments) any { return math.Trunc(m.number(a["value"])) }},
		"round": {"value", func(m *machine, a arguments) any { return math.RoundToEven(m.number(a["value"])) }},
		"enumerate": {"value", func(m *machine, a arguments) any {
			pairs := []any{}
			for index, item := range m.items(a["value"]) {
				pairs = append(pairs, []any{float64(index), item})
			}
			return pairs
		}},
	}
	for alias, name := range map[string]string{
		"pyautogui.move": "pyautogui.moveRel", "pyautogui.drag": "pyautogui.dragRel", "pyautogui.vscroll": "pyautogui.scroll",
		"pyautogui.typewrite": "pyautogui.write", "pyautogui.shortcut": "pyautogui.hotkey", "pyautogui.sleep": "time.sleep",
		"subprocess.call": "subprocess.run", "subprocess.check_call": "subprocess.run", "subprocess.Popen": "subprocess.run", "os.system": "subprocess.run",
	} {
		functions[alias] = functions[name]
	}
}

func (m *machine) call(subject any, names []string, values []any) any {
	name := string(as[reference](m, subject, "a function"))
	called, known := functions[name]
	if !known {
		panic(m.refuse("%.60s is not translated", name))
	}
	parameters, given, positional := strings.Fields(called.parameters), arguments{}, []any{}
	for index, keyword := range names {
		switch {
		case keyword == "":
			positional = append(positional, values[index])
		case keyword == "*":
			positional = append(positional, m.items(values[index])...)
		case slices.Contains(parameters, keyword):
			given[keyword] = values[index]
		default:
			panic(m.refuse("%s has no parameter %.40q", name, keyword))
		}
	}
	for index, value := range positional {
		if index < len(parameters) && parameters[index] == "*" {
			given["*"] = positional[index:]
			break
		}
		if index == len(parameters) || given[parameters[index]] != nil {
			panic(m.refuse("%s got too many arguments", name))
		}
		given[parameters[index]] = value
	}
	return called.run(m, given)
}

// input is a function that pyautogui pauses after. The pause is made only if more input follows.
func input(parameters string, run func(*machine, arguments)) function {
	return function{parameters, func(m *machine, a arguments) any {
		m.script.Sleep(m.owed)
		run(m, a)
		if m.owed = m.pause; a["_pause"] == false {
			m.owed = 0
		}
		return nil
	}}
}

func pair(at image.Point) []any { return []any{float64(at.X), float64(at.Y)} }

// optional returns a number that may have been left out.
func (m *machine) optional(value any, otherwise float64) float64 {
	if value == nil {
		return otherwise
	}
	return m.number(value)
}

// coordinates reads two arguments, of which the first may be a pair.
func (m *machine) coordinates(x, y any) (any, any) {
	if both, isPair := x.([]any); isPair && len(both) == 2 && y == nil {
		return both[0], both[1]
	}
	return x, y
}

// place keeps the pointer's own coordinate for one that is left out, and stops at the screen's edge as X does.
func (m *machine) place(a arguments) image.Point {
	x, y := m.coordinates(a["x"], a["y"])
	at := m.scale.ToScreen(math.Trunc(m.optional(x, 0)), math.Trunc(m.optional(y, 0)))
	if x == nil {
		at.X = m.script.Pointer.At.X
	}
	if y == nil {
		at.Y = m.script.Pointer.At.Y
	}
	return at
}

func (m *machine) offset(a arguments) image.Point {
	x, y := m.coordinates(a["xOffset"], a["yOffset"])
	from := m.scale.ToShown(m.script.Pointer.At)
	return m.place(arguments{"x": float64(from.X) + m.optional(x, 0), "y": float64(from.Y) + m.optional(y, 0)})
}

var buttons = map[string]action.Button{"left": action.Left, "primary": action.Left, "middle": action.Middle, "right": action.Right, "secondary": action.Right}

func (m *machine) button(a arguments) action.Button {
	name := "left"
	if constant, isConstant := a["button"].(reference); isConstant {
		name = strings.TrimPrefix(string(constant), "pyautogui.")
	} else if a["button"] != nil {
		name = m.text(a["button"])
	}
	if buttons[strings.ToLower(name)] == "" {
		panic(m.refuse("got the button %.40q, expected left, middle or right", name))
	}
	return buttons[strings.ToLower(name)]
}

func (m *machine) move(to image.Point) {
	if m.buttonDown && to != m.script.Pointer.At {
		m.script.Glide(to)
	} else {
		m.script.Add(call.Step{Verb: call.Move, At: to})
	}
}

func click(button action.Button, clicks int) func(*machine, arguments) {
	return func(m *machine, a arguments) {
		step := call.Step{Verb: call.Click, At: m.place(a), Button: cmp.Or(button, m.button(a)), Count: cmp.Or(clicks, m.whole(m.optional(a["clicks"], 1)))}
		// Clicks that far apart are no double click.
		const slowGap = 0.4
		gap := m.optional(a["interval"], 0)
		for ; gap >= slowGap && step.Count > 1 && m.script.Err == nil; step.Count-- {
			m.script.Add(call.Step{Verb: call.Click, At: step.At, Button: step.Button, Count: 1})
			m.script.Sleep(gap)
		}
		m.script.Add(step)
	}
}

func setButton(verb call.Verb) func(*machine, arguments) {
	return func(m *machine, a arguments) {
		at := m.place(a)
		if m.buttonDown {
			m.move(at)
		}
		m.script.Add(call.Step{Verb: verb, At: at, Button: m.button(a)})
		m.buttonDown = verb == call.ButtonDown
	}
}

func drag(end func(*machine, arguments) image.Point) func(*machine, arguments) {
	return func(m *machine, a arguments) {
		if a["mouseDownUp"] == false {
			m.script.Glide(end(m, a))
		} else {
			m.script.Drag(m.button(a), m.script.Start(), end(m, a))
		}
	}
}

func scroll(direction image.Point) func(*machine, arguments) {
	return func(m *machine, a arguments) { m.script.Scroll(m.place(a), direction.Mul(m.whole(a["clicks"]))) }
}

func press(m *machine, a arguments) {
	keys := m.texts(a["keys"])
	for left := m.whole(m.optional(a["presses"], 1)); left > 0 && m.script.Err == nil; left-- {
		m.spend(1)
		for _, key := range keys {
			m.script.Chord(key)
		}
		m.script.Sleep(m.optional(a["interval"], 0))
	}
}

// write ignores the interval, which snippets set so that no key is lost.
func write(m *machine, a arguments) {
	if message, isText := a["message"].(string); isText {
		m.script.Add(call.Step{Verb: call.Write, Text: message})
	} else {
		press(m, arguments{"keys": a["message"]})
	}
}

func hotkey(m *machine, a arguments) {
	var names []string
	for _, each := range as[[]any](m, a["*"], "keys") {
		names = append(names, m.texts(each)...)
	}
	m.script.Chord(names...)
}

// setKey taps any key but a modifier as it goes down, since none may stay down on the desktop.
func setKey(verb call.Verb) func(*machine, arguments) {
	return func(m *machine, a arguments) {
		if key := m.script.Key(m.text(a["key"])); key.Keysym() == 0 {
			m.script.Add(call.Step{Verb: verb, Key: key})
		} else if verb == call.KeyDown {
			m.script.Add(call.Step{Verb: call.Tap, Key: key})
		}
	}
}

func span(m *machine, a arguments) any {
	bounds := as[[]any](m, a["*"], "the bounds of a range")
	if len(bounds) == 1 {
		bounds = []any{0.0, bounds[0]}
	}
	if len(bounds) == 2 {
		bounds = append(slices.Clip(bounds), 1.0)
	}
	stride := m.whole(bounds[2])
	if len(bounds) != 3 || stride == 0 {
		panic(m.refuse("a range has a start, an end and a step that is not zero"))
	}
	numbers := []any{}
	for at, end := m.whole(bounds[0]), m.whole(bounds[1]); (end-at)*stride > 0; at += stride {
		m.spend(1)
		numbers = append(numbers, float64(at))
	}
	return numbers
}
