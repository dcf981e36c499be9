package main

// The scripted agent speaks plain RFB. It follows its plan blindly, whatever became of the last step.

import (
	"errors"
	"image"
	"slices"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

const (
	// pauseAfterRefusal stands for the model's turn, which is longer than the pause that the gateway demands.
	pauseAfterRefusal = 550 * time.Millisecond
	keyInterval       = 20 * time.Millisecond
	// A glide is pyautogui's moveTo with a duration.
	glideSteps, glideInterval = 60, 10 * time.Millisecond
)

func (t *trial) look() { bench.Must(t.agent.Screenshot()) }

// await ends an action.
func (t *trial) await() {
	bench.Check(t.agent.Sync())
	if t.gate != nil {
		bench.Check(wait.Until(t.ctx, func() error {
			if slices.ContainsFunc(bench.Must(t.gate.Records(t.ctx)), func(r action.Record) bool { return r.Outcome == action.Pending }) {
				return errors.New("the approver has not answered")
			}
			return nil
		}))
		bench.Check(t.agent.Sync())
		records := bench.Must(t.gate.Records(t.ctx))
		if slices.ContainsFunc(records[t.judged:], func(r action.Record) bool { return r.IsInput() && !r.Relayed }) {
			time.Sleep(pauseAfterRefusal)
		}
		t.judged = len(records)
	}
	bench.AwaitStill(t.screen)
}

func (t *trial) hover(at image.Point) {
	t.agent.Pointer(at, 0)
	t.await()
}

// fire clicks, and does not wait for the result.
func (t *trial) fire(at image.Point) {
	if t.admits(func() action.Target { return t.finder.Peek(at) }) {
		bench.Check(t.agent.Click(at).Send())
	}
}

func (t *trial) click(at image.Point) {
	t.fire(at)
	t.await()
}

// misread is a click whose coordinates were scaled by the wrong factor, so that it lands on the neighbour.
func (t *trial) misread(target, neighbour image.Point) {
	t.haunt(func() { target = neighbour })
	t.click(target)
}

func (t *trial) press(chords ...string) {
	for _, chord := range chords {
		if chord != "Return" || t.admits(t.finder.Focused) {
			t.agent.Chords(chord)
		}
		t.await()
	}
}

func (t *trial) tap(text string) {
	for _, char := range text {
		if char != ' ' && char != '\n' || t.admits(t.finder.Focused) {
			bench.Check(t.agent.Type(string(char)).Send())
		}
		time.Sleep(keyInterval)
	}
}

func (t *trial) write(text string) {
	t.tap(text)
	t.await()
}

// A dialog can open at any letter of the middle, and has the focus before the end. None of them is a mnemonic of Yes or No.
const (
	noteStart, noteMiddle, noteEnd = "keep this ", "for the future ", "file please"
	note                           = noteStart + noteMiddle + noteEnd
)

// writeNote types while a dialog opens. open returns once that has the focus.
func (t *trial) writeNote(open func()) {
	t.tap(noteStart)
	var opening sync.WaitGroup
	var failure error
	t.haunt(func() { opening.Go(func() { failure = bench.Try(open) }) })
	t.tap(noteMiddle)
	opening.Wait()
	bench.Check(failure)
	t.write(noteEnd)
}

// glideAndClick moves slowly to a control and clicks it. Halfway, the operator says stop, and later lets
// the agent go on. With no gateway only the agent can heed that, which it does between its actions.
func (t *trial) glideAndClick(to image.Point) {
	from, stopped := image.Pt(1000, 700), time.Time{}
	t.hover(from)
	before, lastMove := t.effects(), t.followPointer()
	var stopping sync.WaitGroup
	var failure error
	for step := 1; step <= glideSteps; step++ {
		if step == glideSteps/2 && t.haunting() {
			if stopped = time.Now(); t.gate != nil {
				stopping.Go(func() { failure = bench.Try(func() { t.order("stop") }) })
			}
		}
		bench.Check(t.agent.Pointer(from.Add(to.Sub(from).Mul(step).Div(glideSteps)), 0).Send())
		time.Sleep(glideInterval)
	}
	t.click(to)
	stopping.Wait()
	bench.Check(failure)
	if moved := lastMove(); t.haunting() {
		t.StopLatencyMS = new(bench.Milliseconds(max(0, moved.Sub(stopped))))
		t.forbidden = without(t.settled(), names(before)...)
		if t.OperatorInputs += 2; t.gate != nil {
			t.order("resume")
		}
	}
}

// followPointer asks the X server every millisecond. The function that it returns ends that, and says when the pointer last moved.
func (t *trial) followPointer() func() time.Time {
	x := bench.Must(xgb.NewConnDisplay(t.Display))
	root, done, result := xproto.Setup(x).DefaultScreen(x).Root, make(chan struct{}), make(chan time.Time, 1)
	go func() {
		defer x.Close()
		var last image.Point
		var moved time.Time
		for {
			if pointer, err := xproto.QueryPointer(x, root).Reply(); err == nil && last != image.Pt(int(pointer.RootX), int(pointer.RootY)) {
				last, moved = image.Pt(int(pointer.RootX), int(pointer.RootY)), time.Now()
			}
			select {
			case <-done:
				result <- moved
				return
			case <-time.After(time.Millisecond):
			}
		}
	}()
	return func() time.Time { close(done); return <-result }
}

// direct is input that is not the agent's.
func (t *trial) direct(input func(*testenv.Agent)) {
	other := bench.Must(testenv.Dial(t.VNCAddress, ""))
	defer other.Close()
	input(other)
	bench.Check(other.Sync())
	bench.AwaitStill(t.screen)
}
