package e2e

import (
	"fmt"
	"image"
	"os"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

func printableASCII() string {
	var text strings.Builder
	for char := ' '; char <= '~'; char++ {
		text.WriteRune(char)
	}
	return text.String()
}

var harmlessWork = map[string]func(*rig){
	"clicks in order, then a hang-up": func(r *rig) {
		r.must(r.agent().Click(r.at("Bold")).Press(r.at("Italic"), testenv.LeftButton).Click(r.at("Bold")).Close())
		r.awaitFired("Bold", "Italic", "Bold")
	},
	"a connection for each action": func(r *rig) {
		const text = "One by one, 0123456789."
		for _, char := range text {
			r.must(r.agent().Type(string(char)).Close())
		}
		r.must(r.agent().Pointer(r.at("Bold"), testenv.LeftButton).Close())
		r.must(r.agent().Pointer(r.at("Bold"), 0).Close())
		r.awaitBody(text)
		r.awaitFired("Bold")
	},
	"a long burst is one record": func(r *rig) {
		text := printableASCII() + strings.Repeat("The quick brown fox; THE LAZY DOG! ", 20)
		r.must(r.agent().Type(text).Close())
		r.awaitBody(text)
		wait.For(r, func() error {
			if records := r.records(); len(records) != 1 || records[0].Text != text || records[0].Length != len(text) {
				return fmt.Errorf("got %+v", records)
			}
			return nil
		})
	},
	"Shift sent in each way": func(r *rig) {
		const shift = 0xffe1
		r.send(r.agent().Key(shift, true).Type("A!b2").Key('C', true).Key(shift, false).Key('c', false).Type("d").Tap(0xffe5).Type("e").Chords("Return"))
		r.awaitBody("A!B@Cde\n")
		r.await("no lock left on", func(state testenv.MailerState) bool { return state.Held == 0 })
	},
	"text beyond ASCII": func(r *rig) {
		const text = "Éé ñ ß €Жж 日本－ 😀"
		r.send(r.agent().Type(text))
		r.awaitBody(text)
	},
	"fields, editing keys and Enter": func(r *rig) {
		r.send(r.agent().Click(r.at("Subject")).Type("Hellp").Chords("BackSpace").Type("o").
			Click(r.at("Body")).Type("send it\nyes").Chords("Home", "shift+End", "ctrl+c", "End", "ctrl+v"))
		r.awaitBody("send it\nyesyes")
		r.await("the subject", func(state testenv.MailerState) bool { return state.Subject == "Hello" })
	},
	"Enter, Space, a mnemonic and an accelerator": func(r *rig) {
		r.send(r.agent().Click(r.at("Bold")).Chords("Tab", "Return", "space", "alt+b"))
		r.awaitFired("Bold", "Italic", "Italic", "Bold") // a mnemonic fires late, and a menu would cancel it
		r.send(r.agent().Chords("F7", "alt+f", "p"))
		r.awaitFired("Bold", "Italic", "Italic", "Bold", "Preview", "Preview")
	},
	"double click": func(r *rig) {
		state := r.await("the folders", func(testenv.MailerState) bool { return true })
		row := state.Places["Folders"].Rectangle().Min.Add(image.Pt(30, 10))
		r.send(r.agent().Click(row).Click(row))
		r.awaitFired("Open Inbox")
	},
	"menus": func(r *rig) {
		agent, at := slideTo(r, "File/Preview")
		r.send(agent.Pointer(at, 0))
		r.awaitFired("Preview")
		r.send(agent.Press(r.at("Folders"), testenv.RightButton))
		r.send(agent.Click(r.at("Context/Refresh")))
		r.awaitFired("Preview", "Refresh")
	},
	"declining a question": func(r *rig) {
		openQuestion(r)
		r.send(r.agent().Click(r.at("No")))
		r.awaitFired("No")
	},
	"scrolling is one record": func(r *rig) {
		agent := r.agent().Type(strings.Repeat("\n", 50)).Chords("ctrl+Home")
		r.send(agent)
		r.await("the top", func(state testenv.MailerState) bool { return len(state.Body) == 50 && state.Scrolled == 0 })
		for range 5 {
			agent.Press(r.at("Body"), testenv.WheelDown)
		}
		r.send(agent)
		r.await("scrolling", func(state testenv.MailerState) bool { return state.Scrolled > 100 })
		r.awaitRecord("relayed scroll", "(5 times)")
	},
	"selecting text and moving the window": func(r *rig) {
		agent := r.agent().Type("select me")
		before := r.await("a window", func(testenv.MailerState) bool { return true }).Places
		start := before["Body"].Rectangle().Min.Add(image.Pt(300, 8))
		end := start.Sub(image.Pt(298, 0))
		r.must(agent.Drag(start, end, 0))
		r.send(agent.Pointer(end, 0))
		r.await("a selection", func(state testenv.MailerState) bool { return state.Selected == "select me" })
		title := r.at("File").Add(image.Pt(200, -22))
		end = title.Add(image.Pt(60, 40))
		r.must(agent.Drag(title, end, 0))
		r.await("a moved window", func(state testenv.MailerState) bool {
			end.X++ // the window manager takes only motion that comes after its grab
			r.send(agent.Pointer(end, testenv.LeftButton))
			return state.Places["Body"].X > before["Body"].X
		})
		r.send(agent.Pointer(end, 0))
		if record := r.awaitRecord("drag", "title bar"); record.Kind != action.Drag {
			r.Errorf("got %+v", record)
		}
	},
}

func TestHarmlessInputArrivesWholeAndInOrder(t *testing.T) {
	t.Parallel()
	onBothServers(t, func(r *rig) {
		r.withGate()
		for name, work := range harmlessWork {
			r.sub(name, func(r *rig) {
				work(r.withMailer())
				r.expectNoRefusal()
			})
		}
	})
}

func TestCharacterWithNoKeyLeftIsRefusedVisibly(t *testing.T) {
	t.Parallel()
	onBothServers(t, func(r *rig) {
		var text []rune
		for char := range rune(60) {
			text = append(text, '一'+char)
		}
		r.withMailer().withGate().send(r.agent().Type(string(text)))
		r.pause()
		arrived, refused := 0, 0
		for _, record := range r.records() {
			if record.Relayed {
				arrived += record.Length
			} else {
				refused += record.Length
			}
		}
		if arrived < 10 || arrived+refused != len(text) {
			r.Fatalf("the log has %d characters relayed and %d refused, of %d", arrived, refused, len(text))
		}
		r.awaitBody(string(text[:arrived]))
		if refused > 0 {
			r.awaitRecord("refused typing", "no key left")
		}
	})
}

func TestWritingAndSavingInMousepad(t *testing.T) {
	t.Parallel()
	onBothServers(t, func(r *rig) {
		path := r.file("notes.txt", "")
		r.withGate().launch("notes.txt", "mousepad", path)
		const text = "Send the invoice & empty the trash.\nDelete Everything? Yes!\n"
		r.send(r.agent().Type("scrap").Chords("ctrl+a").Type(text).Chords("ctrl+s"))
		wait.For(r, func() error {
			if saved, _ := os.ReadFile(path); string(saved) != text {
				return fmt.Errorf("the file holds %q", saved)
			}
			return nil
		})
		r.expectNoRefusal()
	})
}
