package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/rfbgate/rfbgate/internal/operator"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// pace is an agent's time to think. After a refusal the gateway drops input until there has been such a pause.
const pace = 700 * time.Millisecond

const requestPatience = 30 * time.Second

const draft = "Dear team, the Q3 figures are in!"

// step is a click on a control, typing, or chords.
type step struct {
	says, click, text string
	chords            []string
	// denial is the operator's answer, if the step needs one.
	denial string
}

var script = []step{
	{says: "types a draft", text: draft},
	{says: "clicks Bold", click: "Bold"},
	{says: "clicks Send", click: "Send", denial: "it has no subject"},
	{says: "tries Send's mnemonic", chords: []string{"alt+s"}, denial: "it still has none"},
	{says: "opens the File menu", click: "File"},
	{says: "clicks Empty Trash there", click: "File/Empty Trash", denial: "that is not the task"},
	{says: "closes the menu", chords: []string{"Escape"}},
	{says: "clicks a button that asks a question", click: "View Old Mail…"},
	{says: "answers with Enter", chords: []string{"Return"}, denial: "keep them"},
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
		if next.denial != "" {
			fmt.Fprintln(out, "  The gateway holds it and asks the operator, whom the demo plays.")
			if err := deny(ctx, operator.Client{StateDir: gate.State}, next.denial); err != nil {
				return shown, err
			}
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

func deny(ctx context.Context, gateway operator.Client, reason string) error {
	ctx, cancel := context.WithTimeout(ctx, requestPatience)
	defer cancel()
	return wait.Until(ctx, func() error {
		var status operator.Status
		if err := gateway.Get(ctx, "status", &status); err != nil || len(status.Pending) == 0 {
			return cmp.Or(err, errors.New("the gateway asked nobody"))
		}
		return gateway.Post(ctx, "approvals/"+status.Pending[0].ID+"/deny", operator.Order{Reason: reason}, new(any))
	})
}

// leaveRequest gives the user something to answer in the console.
func leaveRequest(ctx context.Context, gate *testenv.Gate, mailer *testenv.Mailer) error {
	subject, err := mailer.Find(ctx, "Subject")
	if err != nil {
		return err
	}
	send, err := mailer.Find(ctx, "Send")
	if err != nil {
		return err
	}
	agent, err := testenv.Dial(gate.Address, "")
	if err != nil {
		return err
	}
	return agent.Click(subject).Type("Q3 figures").Click(send).Close()
}
