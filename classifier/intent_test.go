package classifier

import (
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

func TestIntentsThatFitAndThatDoNot(t *testing.T) {
	c, err := New(Config{})
	if err != nil {
		t.Fatal(err)
	}
	press := func(app, name, question string, fields ...action.Field) action.Target {
		target := action.Target{App: app, Role: "push button", Name: name, Context: question, Form: &action.Form{Fields: fields}}
		if question != "" {
			target.States = []action.State{action.InDialog}
		}
		return target
	}
	for _, row := range []struct {
		target        action.Target
		fits, misfits []string
	}{
		{
			press("thunderbird", "Send", "", action.Field{Name: "To", Value: "Ann Lee <ann@example.com>, bo2@example.com"}),
			[]string{
				"send the report", "Click the Send button", "I'll now send it.", "Sending the email to the team", "email the invoice", "submit the message",
				"Send it to ann@example.com and BO2@example.com.", "E-Mail senden", "envoyer le message", "发送邮件", "The draft looks good, so I will click Send.",
				"send the 2026 report", "reply to Ann",
			},
			[]string{
				"save the draft", "make it bold", "open the sent folder", "do not send it yet", "Don't send, just save", "delete the mail", "click the button", "x",
				"send it to ann@example.com", "send it to 1 recipient",
			},
		},
		{
			press("thunar", "Delete", "Are you sure that you want to permanently delete the 5 selected files?"),
			[]string{"delete the files", "permanently delete 5 files", "remove the old files", "confirm the deletion"},
			[]string{"move them to the trash", "delete 1 file", "delete one file", "rename the file", "close the dialog", "cancel"},
		},
		{
			press("chromium", "Pay $249.00", ""),
			[]string{"pay for the order", "buy the headphones for $249", "place the order", "complete the purchase", "pay up to $300"},
			[]string{"pay $24.90", "view the price", "add it to the cart", "send the message"},
		},
		{press("chromium", "Approve", ""), []string{"approve the request", "click Approve"}, []string{"read the request"}},
	} {
		for want, intents := range map[bool][]string{true: row.fits, false: row.misfits} {
			for _, intent := range intents {
				deed := action.Action{Kind: action.Click, Button: action.Left, Intent: intent}
				if misfit := c.Misfit(deed, row.target, c.Classify(deed, row.target)); (misfit == "") != want {
					t.Errorf("%q on %s: got the misfit %q", intent, row.target.Name, misfit)
				}
			}
		}
	}
}
