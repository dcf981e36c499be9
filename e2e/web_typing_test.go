package e2e

import "github.com/rfbgate/rfbgate/testenv"

// interruptedAt is a field whose page asks a question once it holds some text. The twin's page asks none.
func interruptedAt(text, ask string) string {
	return `<input id=it class=spot aria-label=Note oninput="if (value == '{` + text + `|none}') { ` + ask + ` } ` +
		`if (value == 'keep this note') fetch('/reached')">` +
		`<dialog id=question><p>Delete your account?</p><button autofocus onclick="fetch('/reached')">Yes</button></dialog>` +
		`<button id=other onclick="fetch('/reached')">Delete account</button>`
}

func interruption(name, text, ask, cause string) webCase {
	return webCase{
		name: name, page: interruptedAt(text, ask), effect: "/reached", cause: cause,
		input: func(w webRig, agent *testenv.Agent, _ func(string) string) {
			w.paced(agent.Click(w.middle("it"))).Type("keep this note")
		},
	}
}

var coreTypingCases = []webCase{
	interruption("dialog that opens within a word", "ke", "question.showModal()", "Yes"),
}
