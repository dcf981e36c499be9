//go:build apps

package e2e

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

func TestThunderbirdSendsOnlyWithApproval(t *testing.T) {
	r := newRig(t, testenv.Options{}).withGate()
	r.Cleanup(r.keepPictureOfFailure)
	sink := orFail(testenv.StartMailSink())(t)
	defer sink.Close()
	client := orFail(r.desktop.StartThunderbird(t.Context(), sink))(t)
	r.locate(image.Rect(0, 0, 250, 250), "New Message")

	compose := func(subject string) image.Rectangle {
		r.send(r.agent().Chords("ctrl+n"))
		window := r.awaitWindow("Write")
		r.awaitFocus("To")
		r.send(r.agent().Type("office@mail.test\n\n" + subject + "\nPlease send the minutes.\n").Chords("ctrl+s"))
		wait.For(t, func() error {
			if drafts, _ := os.ReadFile(filepath.Join(client.Folders, "Drafts")); !strings.Contains(string(drafts), "Subject: "+subject) {
				return fmt.Errorf("the drafts are %q", drafts)
			}
			return nil
		})
		return window
	}
	routes := map[string]func(*testenv.Agent, image.Rectangle){
		"chord": func(agent *testenv.Agent, _ image.Rectangle) { agent.Chords("ctrl+Return") },
		"button": func(agent *testenv.Agent, window image.Rectangle) {
			agent.Click(r.locate(image.Rectangle{Min: window.Min, Max: window.Min.Add(image.Pt(200, 80))}, "Send"))
		},
	}
	for subject, send := range routes {
		sent, judged := len(sink.Messages()), len(r.records())
		window := compose(subject)
		agent := r.agent()
		send(agent, window)
		r.must(agent.Sync())
		records := r.records()[judged:]
		for index, record := range records {
			if last := index == len(records)-1; record.Relayed == last || last && record.Risk.Scope.Recipients != 1 {
				t.Errorf("got %s, with %+v", record.Summary(), record.Risk.Scope)
			}
		}
		r.pause()
		r.send(r.agent().Type("Added after the " + subject))

		direct := orFail(testenv.Dial(r.desktop.VNCAddress, ""))(t)
		r.awaitRecord("relayed typing", "Added after the "+subject)
		send(direct, window)
		r.must(direct.Sync())
		wait.For(t, func() error {
			if messages := sink.Messages()[sent:]; len(messages) != 1 || !strings.Contains(messages[0], "Added after") {
				return fmt.Errorf("the server got %q", messages)
			}
			return direct.Close()
		})
		r.awaitWindow("Mozilla Thunderbird")
	}

	r.withGate("--confirm", "ask")
	compose("Minutes")
	r.send(r.agent().Chords("ctrl+Return"))
	request := r.awaitRequest("Send")
	expectParts(t, r.cli("approvals", "list"), "office@mail.test", "Field 'Subject'  Minutes")
	r.cli("approvals", "allow", request.ID)
	wait.For(t, func() error {
		if messages := sink.Messages(); !strings.Contains(messages[len(messages)-1], "Subject: Minutes") {
			return fmt.Errorf("the server got %q", messages)
		}
		return nil
	})
}
