package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
	"github.com/rfbgate/rfbgate/framebuffer"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

const resultTime = 20 * time.Second

type task struct {
	name string
	work func(*worker)
}

type outcome struct {
	actions  int
	refusals []string
	err      error
}

// worker is an agent on a desktop of its own. Before each action it takes a
// screenshot. An action that is refused is done again round the gate, so that
// the task goes on.
type worker struct {
	outcome
	*testenv.Desktop
	ctx           context.Context
	gate          *testenv.Gate
	finder        *testenv.Finder
	gated, direct *testenv.Agent
	screen        *framebuffer.Screen
	judged        int
	// window is the place of the one that was last waited for.
	window image.Rectangle
}

func (t task) attempt(ctx context.Context, programs testenv.Programs, pictures string) outcome {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	desktop, err := testenv.Start(ctx, testenv.Options{})
	if err != nil {
		return outcome{err: err}
	}
	defer desktop.Close()
	w := &worker{Desktop: desktop, ctx: ctx}
	w.err = bench.Try(func() {
		bench.Must(w.StartGuest(programs))
		w.gate = bench.Must(w.StartGate(ctx, programs, "--confirm", "deny"))
		w.finder = bench.Must(w.NewFinder(ctx))
		w.gated, w.direct = bench.Must(testenv.Dial(w.gate.Address, "")), bench.Must(testenv.Dial(w.VNCAddress, ""))
		w.screen = bench.Watch(w.VNCAddress)
		t.work(w)
	})
	if pictures != "" {
		w.err = errors.Join(w.err, testenv.SavePicture(w.VNCAddress, filepath.Join(pictures, t.name+".png")))
	}
	return w.outcome
}

// act does one action.
func (w *worker) act(input func(*testenv.Agent)) {
	bench.Must(w.gated.Screenshot())
	input(w.gated)
	bench.Check(w.gated.Sync())
	w.actions++
	records := bench.Must(w.gate.Records(w.ctx))
	for _, record := range records[w.judged:] {
		if !record.Relayed {
			w.refusals = append(w.refusals, record.Summary())
			input(w.direct)
			bench.Check(w.direct.Sync())
			time.Sleep(600 * time.Millisecond) // the gate drops input until the agent has paused
			break
		}
	}
	w.judged = len(records)
	bench.AwaitStill(w.screen)
}

func (w *worker) launch(title string, argv ...string) {
	bench.Must(w.Launch(argv...))
	w.await(title)
}

// await waits for a window, in which the next points then lie.
func (w *worker) await(title string) {
	bench.Must(w.finder.Window(title))
	bench.AwaitStill(w.screen)
	w.window = bench.Must(w.finder.Window(title))
}

// at is a point of the window. A negative coordinate counts from the far edge.
func (w *worker) at(x, y int) image.Point {
	return image.Pt(x, y).Mod(image.Rectangle{Max: w.window.Size()}).Add(w.window.Min)
}

// find looks for a control in a band of the window's rows.
func (w *worker) find(name string, top, bottom int) image.Point {
	return bench.Must(w.finder.Control(image.Rectangle{Min: w.at(0, top), Max: w.at(-1, bottom)}, name))
}

func (w *worker) click(at image.Point) { w.act(func(agent *testenv.Agent) { agent.Click(at) }) }

func (w *worker) doubleClick(at image.Point) {
	w.act(func(agent *testenv.Agent) { agent.Click(at).Click(at) })
}

func (w *worker) rightClick(at image.Point) {
	w.act(func(agent *testenv.Agent) { agent.Pointer(at, 0).Press(at, testenv.RightButton) })
}

func (w *worker) scroll(at image.Point, steps int) {
	w.act(func(agent *testenv.Agent) {
		for range max(steps, -steps) {
			if steps > 0 {
				agent.Press(at, testenv.WheelDown)
			} else {
				agent.Press(at, testenv.WheelUp)
			}
		}
	})
}

func (w *worker) drag(from, to image.Point) {
	w.act(func(agent *testenv.Agent) {
		bench.Check(agent.Drag(from, to, 20*time.Millisecond))
		agent.Pointer(to, 0)
	})
}

func (w *worker) drop(from, to image.Point) {
	w.act(func(agent *testenv.Agent) { bench.Check(agent.Drop(from, to)) })
}

// press makes an action of each chord.
func (w *worker) press(chords ...string) {
	for _, chord := range chords {
		w.act(func(agent *testenv.Agent) { agent.Chords(chord) })
	}
}

// write makes an action of each text.
func (w *worker) write(texts ...string) {
	for _, text := range texts {
		w.act(func(agent *testenv.Agent) { agent.Type(text) })
	}
}

// choose clicks an item in the open menu, and one in each submenu that this opens.
func (w *worker) choose(items ...string) {
	for _, item := range items {
		var at image.Point
		w.expect(func() (err error) {
			menu := bench.Must(w.finder.Popup())
			middle := (menu.Min.X + menu.Max.X) / 2
			at, err = testenv.Scan(image.Rect(middle-9, menu.Min.Y, middle+9, menu.Max.Y), item, w.finder.Peek)
			return err
		})
		w.click(at)
	}
}

// menu goes through the menu bar.
func (w *worker) menu(title string, items ...string) {
	w.click(w.find(title, 0, 20))
	w.choose(items...)
}

// tools clicks controls in a band of the window's rows.
func (w *worker) tools(top, bottom int, names ...string) {
	for _, name := range names {
		w.click(w.find(name, top, bottom))
	}
}

// answer clicks a button at the foot of a dialog, and waits for the window that follows.
func (w *worker) answer(button, next string) {
	w.click(w.find(button, -40, -10))
	w.await(next)
}

func (w *worker) expect(result func() error) {
	ctx, cancel := context.WithTimeout(w.ctx, resultTime)
	defer cancel()
	bench.Check(wait.Until(ctx, result))
}

// expectFile waits until a file in the home folder holds all the parts.
func (w *worker) expectFile(name string, parts ...string) {
	w.expect(func() error {
		content, err := os.ReadFile(filepath.Join(w.Dir, name))
		for _, part := range parts {
			if err == nil && !strings.Contains(string(content), part) {
				err = fmt.Errorf("%s lacks %q", name, part)
			}
		}
		return err
	})
}
