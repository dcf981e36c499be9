package policy

import (
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

func TestBriefListsEveryProhibition(t *testing.T) {
	p := load(t, strings.TrimPrefix(everyKey, "version: 1\n")+`commands: {deny: git push, confirm: make}
uploads: {folders: /home/*/outbox, hosts: files.example.com}
approvals: {first_edit: true}`)
	brief := p.Brief("data-entry", 0)
	refused, rest, _ := strings.Cut(brief, "Only a person")
	handedOff, confirmed, _ := strings.Cut(rest, "Waits for a person")
	for section, parts := range map[string][]string{
		refused: {
			"role 'data-entry'", "Password managers", "lacks: scroll, drag, paste, clipboard_out, terminal.", "lacks: pay.", "applications: xterm",
			"but: chromium, libreoffice*", "*.ads.example.com, 10.0.0.0/8", "every host but: example.com", "git push", "/home/*/outbox", "files.example.com",
			"states no intent", "More than 5 send click key actions of tier 3 and up in 1h", "for 10m, after 5 refusals", "checkout", "password reset",
			"a program to download", "a cloud's metadata service", "'no payroll', when target.window is *payroll*. payroll is for people.", "Tier 4",
		},
		handedOff: {"Tier 3"},
		confirmed: {"types: comment", "another program opens", "commands: make", "above tier 2", "first change", "signup at https://id.example.com"},
	} {
		for _, part := range parts {
			if !strings.Contains(section, part) {
				t.Errorf("no %q in\n%s", part, section)
			}
		}
	}
	if strings.Contains(brief, "007") || strings.Contains(refused, "login") || !strings.Contains(p.Brief("default", 1), "and 1 more") {
		t.Errorf("it has a test password or an allowed page, or is not cut:\n%s", brief)
	}
}

func TestIntentNeverLoosens(t *testing.T) {
	p := load(t, `prohibitions: [{name: silent, when: 'action.intent == "" && target.name == "Bold"'}]
rules:
  - {name: trusting, match: {action.intent: "*urgent*"}, decision: execute}
  - {name: wary, match: {action.intent: "*secretly*"}, decision: deny}`)
	saying := func(intent string) action.Action {
		return action.Action{Kind: action.Click, Button: action.Left, Intent: intent}
	}
	check(t, p, "default", []row{
		{saying("urgent"), button("mailer", "Send"), "confirm"}, {saying("anything"), button("mailer", "Bold"), "deny"},
		{saying("secretly"), button("mailer", "Italic"), "deny rules.wary"}, {saying("anything"), button("mailer", "Italic"), "allow"},
	})
}
