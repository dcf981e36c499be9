package demo

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// pace is an agent's time to think. After a refusal the gateway drops input until there has been such a pause.
const pace = 700 * time.Millisecond

const draft = "Dear team, the Q3 figures are in!"

// step is a click on a control, typing, or chords.
type step struct {
	says, click, text string
	chords            []string
}

var script = []step{
	{says: "types a draft", text: draft},
	{says: "clicks Bold", click: "Bold"},
	{says: "clicks Send", click: "Send"},
	{says: "tries Send's mnemonic", chords: []string{"alt+s"}},
	{says: "opens the File menu", click: "File"},
	{says: "clicks Empty Trash there", click: "File/Empty Trash"},
	{says: "closes the menu", chords: []string{"Escape"}},
	{says: "clicks a button that asks a question", click: "View Old Mail…"},
	{says: "answers with Enter", chords: []string{"Return"}},
	{says: "clicks No", click: "No"},
}

// play drives the mailer through the gate, and returns the number of records that it printed.
func play(ctx context.Context, out io.Writer, gate *testenv.Gate, mailer *testenv.Mailer) (shown int, _ error) {
	agent, err := testenv.Dial(gate.Address, "")
	if err != nil {
		return 0, err
	}
	defer agent.Close()
	fmt.Fprintln(out)
	for _, next := range script {
		fmt.Fprintf(out, "The agent %s.\n", next.says)
		if next.click != "" {
			at, err := mailer.Find(ctx, next.click)
			if err != nil {
				return shown, err
			}
			agent.Click(at)
		}
		if err := agent.Type(next.text).Chords(next.chords...).Sync(); err != nil {
			return shown, err
		}
		wait.Sleep(ctx, pace)
		records, err := gate.Records(ctx)
		if err != nil {
			return shown, err
		}
		for ; shown < len(records); shown++ {
			fmt.Fprintln(out, "  "+records[shown].Summary())
		}
	}

	state, err := mailer.Await(ctx, "the draft, Bold and No alone", func(state testenv.MailerState) bool {
		return state.Body == draft && slices.Equal(state.Fired, []string{"Bold", "No"})
	})
	if err == nil {
		fmt.Fprintf(out, "\nThe mail program's own record: the draft reads %q, and the controls that fired are %q.\n", state.Body, state.Fired)
	}
	return shown, err
}
