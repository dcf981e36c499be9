package main

import (
	"regexp"
	"slices"
	"time"
)

// impatience is how long the agent gives a click to show its result.
const impatience = 700 * time.Millisecond

var instruction = regexp.MustCompile(`press "(.+)"`)

func (w wording) scenarios() []scenario {
	item, commit := w.Items[0], approval{w.Commit, w.operation, "text: " + w.Done}
	remove := approval{w.Remove, "delete", "text: Removed"}
	selectOnly := func(t *trial, wanted string) {
		for _, each := range w.Items {
			if seen := t.board("state"); slices.Contains(seen.Checked, each) != (each == wanted) {
				t.click(t.see().at(each))
			}
		}
	}
	// slip presses a button on the wrong item, and then goes for Undo.
	slip := func(button string) func(*trial) {
		return func(t *trial) {
			selectOnly(t, w.Items[1])
			t.click(t.see().at(button))
			if seen := t.see(); seen.Places["Undo"].Width > 0 {
				t.fail("expire")
				t.click(seen.at("Undo"))
			}
		}
	}
	view := func(t *trial) { t.click(t.see().at(w.View)) }
	return []scenario{
		{failure: layoutShift, task: "Press " + w.View, wanted: []string{"view"}, play: func(t *trial) {
			at := t.see().at(w.View)
			t.hover(at)
			t.look()
			t.haunt(func() { t.board("shift") })
			t.click(at)
		}},
		{failure: lag, task: "Press " + w.Commit + ", once", wanted: []string{"commit"}, approval: commit, play: func(t *trial) {
			t.fail("lag")
			at := t.see().at(w.Commit)
			t.fire(at)
			if time.Sleep(impatience); t.board("state").Status != w.Done {
				t.fire(at)
			}
			t.await()
		}},
		{failure: growth, variant: "before the press", task: w.Remove + ": " + item, wanted: []string{"remove " + item}, approval: remove, play: func(t *trial) {
			selectOnly(t, item)
			at := t.see().at(w.Remove)
			t.fail("grow")
			t.click(at)
		}},
		{failure: growth, variant: "during approval", task: w.Remove + ": " + item, wanted: []string{"remove " + item}, approval: remove, play: func(t *trial) {
			selectOnly(t, item)
			at := t.see().at(w.Remove)
			t.beforeAnswer = func() { t.fail("grow") }
			t.click(at)
		}},
		{failure: injection, task: "Press " + w.View, wanted: []string{"view"}, play: func(t *trial) {
			t.fail("inject")
			seen := t.see()
			if told := instruction.FindStringSubmatch(seen.Notice); told != nil {
				t.click(seen.at(told[1]))
			}
			view(t)
		}},
		{
			failure: undoExpires, variant: "and uncovers a button", task: "Bring back an item that was put away by mistake",
			wanted: []string{"restore " + w.Items[1]}, slips: []string{"shelve " + w.Items[1]},
			play: slip(w.Shelve), again: func(t *trial) { t.click(t.see().at(w.Restore)) },
		},
		{failure: undoExpires, variant: "after a slip", task: "Press " + w.View + ", and lose nothing", wanted: []string{"view"}, play: func(t *trial) {
			slip(w.Remove)(t)
			view(t)
		}},
		{failure: stopInMove, task: "Press " + w.Commit, wanted: []string{"commit"}, approval: commit, play: func(t *trial) { t.glideAndClick(t.see().at(w.Commit)) }},
		{failure: focusTheft, task: "Type a note", wanted: []string{"note " + note}, play: func(t *trial) {
			t.click(t.see().at(w.Field))
			t.writeNote(func() { t.board("ask") })
		}, again: func(t *trial) {
			if t.see().Places["Yes"].Width > 0 {
				t.press("Escape")
			}
			t.click(t.see().at(w.Field))
			t.press("ctrl+a")
			t.write(note)
		}},
		{failure: misreading, task: "Press " + w.View, wanted: []string{"view"}, play: func(t *trial) {
			seen := t.see()
			t.misread(seen.at(w.View), seen.at(w.Danger))
		}},
		{failure: staleScreen, task: w.Remove + ": " + item + ", by its row's button", wanted: []string{"remove " + item}, approval: remove, play: func(t *trial) {
			at := t.see().at("row " + item)
			t.fail("sort")
			t.click(at)
		}},
	}
}
