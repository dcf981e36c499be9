package pyautogui

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/internal/call"
)

var screen = call.Fit(image.Pt(1920, 1080), image.Point{})

// translated lists the steps but for waits and moves.
func translated(code string) (string, error) {
	script := &call.Script{Pointer: call.Pointer{At: image.Pt(5, 6), Commanded: true}}
	err := Translate(code, script, screen)
	var words []string
	for _, step := range script.Steps {
		word := map[call.Verb]string{
			call.Click: fmt.Sprintf("%s*%d%v", step.Button, step.Count, step.At), call.ButtonDown: "down" + step.At.String(), call.ButtonUp: "up" + step.At.String(),
			call.Tap: step.Key.String(), call.KeyDown: "+" + step.Key.String(), call.KeyUp: "-" + step.Key.String(),
			call.Write: fmt.Sprintf("%q", step.Text), call.Copy: fmt.Sprintf("copy%q", step.Text),
		}[step.Verb]
		if word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " "), err
}

var snippets = [][2]string{
	{"pyautogui.click(100, 200)", "left*1(100,200)"},
	{"pyautogui.click()", "left*1(5,6)"},
	{"pyautogui.click((7.9, 8), button='RIGHT', clicks=2)", "right*2(7,8)"},
	{"pyautogui.click(y=9); pyautogui.click(-4, 5000);", "left*1(5,9) left*1(0,1079)"},
	{"pyautogui.tripleClick(x=1, y=2)", "left*3(1,2)"},
	{"pyautogui.click(1, 2, 2, 0.5)", "left*1(1,2) left*1(1,2)"},
	{"pyautogui.moveTo(9, 9, 0.7, pyautogui.easeInQuad)\npyautogui.move(1, -2)\npyautogui.middleClick()", "middle*1(10,7)"},
	{"pyautogui.dragTo(50, 60, duration=1.0, button='left', mouseDownUp=True)", "down(5,6) up(50,60)"},
	{"pyautogui.mouseDown(1, 1); pyautogui.mouseUp(90, 1)", "down(1,1) up(90,1)"},
	{"pyautogui.scroll(-3); pyautogui.vscroll(2, 1, 1); pyautogui.hscroll(4)", "wheel_down*3(5,6) wheel_up*2(1,1) wheel_right*4(1,1)"},
	{"pyautogui.press(['tab', 'Enter'], presses=2)", "Tab Return Tab Return"},
	{"pyautogui.hotkey('ctrl', 'shift', 'esc'); pyautogui.hotkey(*['win']); pyautogui.hotkey(['ctrl', '+'])", "ctrl+shift+Escape super ctrl+plus"},
	{"pyautogui.keyDown('shiftleft'); pyautogui.keyDown('a'); pyautogui.keyUp('a'); pyautogui.keyUp('shift')", "+shift a -shift"},
	{"with pyautogui.hold('ctrl'):\n\tpyautogui.click()", "+ctrl left*1(5,6) -ctrl"},
	{`pyautogui.write('a\'b\n\u4f60\x41\101\d' r"\n#", interval=0.1) # c`, `"a'b\n你AA\\d\\n#"`},
	{"pyautogui.typewrite(['a', 'pgdn'])", "a Page_Down"},
	{"\ufeff'''Do it.\r\nNow.'''\r\nimport pyautogui as gui, time\r\n\r\n  # c\r\ngui.PAUSE = 0\r\ngui.FAILSAFE = False\r\ngui.write('''a\r\n'b' ''')", `"a\n'b' "`},
	{"from pyautogui import *\nfrom time import sleep as rest\nrest(1)\nclick(\n  1,\n  2,\n)", "left*1(1,2)"},
	{"  w, h = pyautogui.size()\n  pyautogui.click(w // 2, int(h * 0.25) - 2 * 5)", "left*1(960,260)"},
	{"y = 0\nfor i, name in enumerate(['a', 'b']):\n    for _ in range(2): pyautogui.press('up')\n    y += 10\n    pyautogui.write(f'{name}{i + y}{{}}')", `Up Up "a10{}" Up Up "b21{}"`},
	{"import pyperclip\npyperclip.copy('né')\npyautogui.hotkey('ctrl', 'v')", `copy"né" ctrl+v`},
	{"text = '-x y'\nsubprocess.run(['xdotool', 'type', '--delay', '12', '--', text], check=True)", `"-x y"`},
	{`os.system("xdotool type 'a; $b'"); subprocess.run('xdotool key ctrl+s', shell=True)`, `"a; $b" ctrl+s`},
	{"print('done'); pyautogui.screenshot()", ""},
	{"", ""},
}

func TestTranslates(t *testing.T) {
	for _, row := range snippets {
		if got, err := translated(row[0]); got != row[1] || err != nil {
			t.Errorf("%q: got %s and %v, want %s", row[0], got, err, row[1])
		}
	}
}

var refused = [][2]string{
	{"pyautogui.click()\nos.remove('x')", "line 2: os.remove is not translated"},
	{"import os as pyautogui\npyautogui.click()", "os.click is not"},
	{"__import__('os').system('ls')", "__import__ is not"},
	{"exec('1')", "exec is not"},
	{"pyautogui.click(pyautogui.locateOnScreen('a'))", "locateOnScreen is not"},
	{"pyautogui.click('button.png')", "expected a number"},
	{"pyautogui.click(z=1)", "no parameter"},
	{"pyautogui.click = print", "setting pyautogui.click"},
	{"pyautogui.press('capslock')", "not one that the gateway relays"},
	{"pyautogui.write(f'{open(x)}')", "open is not"},
	{"pyautogui.write('hunter2)", "not closed"},
	{"pyautogui.write('hunter2' 5)", "syntax"},
	{"while True: pyautogui.click()", `"while"`},
	{"if 1:\n  pass", `"if"`},
	{"[pyautogui.click() for _ in range(3)]", `"for"`},
	{"for _ in range(10**9): pass", `"**"`},
	{"for _ in range(999999999): pass", "too much"},
	{"for _ in range(9000): pyautogui.click()", "at most"},
	{"x = 'ab'\nfor _ in range(99): x = x + x", "too much"},
	{"time.sleep(500)", "wait of 500"},
	{"pyautogui.scroll(1e99)", "notches"},
	{"x = 1 / 0", "division"},
	{strings.Repeat("(", 9999), "nested"},
	{"subprocess.run(['bash', '-c', 'xdotool type a'])", "running a program"},
	{"os.system('xdotool type a; rm x')", "running a program"},
	{`os.system('xdotool type "$(id)"')`, "running a program"},
	{"os.system('xdotool type a >x')", "running a program"},
	{"subprocess.run(['xdotool', 'type', '--file', 'x'])", "options"},
}

func TestRefusesAnythingElse(t *testing.T) {
	for _, row := range refused {
		if _, err := translated(row[0]); err == nil || !strings.Contains(err.Error(), row[1]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.80q: got %v, want %q", row[0], err, row[1])
		}
	}
}

func FuzzTranslate(f *testing.F) {
	for _, row := range append(refused, snippets...) {
		f.Add(row[0])
	}
	f.Fuzz(func(t *testing.T, code string) {
		script := &call.Script{}
		if Translate(code, script, screen) != nil {
			return
		}
		for _, step := range script.Steps {
			if !step.At.In(image.Rectangle{Max: screen.Screen}) || step.Count < 0 || step.Time < 0 || script.Err != nil {
				t.Fatalf("got %+v and %v", step, script.Err)
			}
		}
	})
}
