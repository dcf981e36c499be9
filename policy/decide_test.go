package policy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

const allowEverything = "rules: [{name: all, match: {action.kind: '*'}, decision: execute}]\n"

func TestTierDefaults(t *testing.T) {
	check(t, Default(), "default", []row{
		{scroll, button("mousepad", "Send"), "execute tiers.navigate"},
		{typing, control("mousepad", "text", "", action.Editable), "announce tiers.edit"},
		{click, button("mousepad", "Send"), "confirm tiers.commitment"},
		{typing, control("zenity", "password text", "", action.Editable, action.Secret), "handoff tiers.restricted"},
		{click, button("mousepad", ""), "deny unresolved"},
	})
	request := ask(Default(), click, button("mousepad", "Send"))
	if verdict := Default().Decide(request); verdict.Reason != request.Risk.Reason || !verdict.Waivable {
		t.Errorf("got %+v, want the risk's own reason, waivable", verdict)
	}
	if verdict := Default().Decide(Request{}); verdict.Decision != action.Deny || verdict.Waivable {
		t.Errorf("the zero request got %+v", verdict)
	}
}

func TestBlocklist(t *testing.T) {
	const blocked = "deny blocked_application"
	entry, titleBar := control("keepassxc", "text", "Title", action.Editable), control("keepassxc", "title bar", "", action.Inert)
	editor := control("mousepad", "text", "", action.Editable)
	check(t, load(t, allowEverything+"applications: {allow: '*'}\nurl_shapes: {browser_settings: allow}"), "default", []row{
		{click, entry, blocked}, {typing, entry, blocked}, {scroll, entry, blocked}, {key("ctrl+c"), entry, blocked},
		{key("Escape"), entry, blocked}, {key("alt"), entry, blocked}, {pressBy("alt+Tab"), entry, blocked},
		{click, control("keepassxc", "panel", "", action.Inert), blocked},
		{dragFrom(entry, 50), editor, blocked}, {dragFrom(editor, 50), entry, blocked}, {dragFrom(editor, 50), titleBar, blocked},
		{dragFrom(titleBar, 50), entry, blocked},
		{key("alt+Tab"), entry, "allow"}, {key("alt+shift+Tab"), entry, "allow"}, {key("super"), entry, "allow"},
		{key("alt+Tab"), control("keepassxc", "password text", "", action.Editable, action.Secret), "allow"},
		{key("super"), control("keepassxc", "window", "", action.Opaque), "allow"},
		{click, titleBar, "allow"}, {dragFrom(titleBar, 50), titleBar, "allow"},
		{click, control("tint2", "push button", "KeePassXC", action.Launcher), "allow"},
		{click, action.Target{App: "chromium", Window: "KeePassXC - Wikipedia", Role: "page tab", Name: "KeePassXC"}, "allow"},
		{key("Return"), addressBar("chrome://password-manager/passwords"), "deny blocked_page"},
		{key("Return"), addressBar("about:logins"), "deny blocked_page"},
		{click, link("https://example.com/out?url=https://passwords.google.com/"), "deny blocked_page"},
		{click, on("chrome://password-manager/", "push button", "Show"), "deny blocked_page"},
		{key("ctrl+w"), on("chrome://password-manager/", "push button", "Show"), "allow"},
		{key("Return"), addressBar("chrome://settings/appearance"), "allow"},
	})
}

func TestBlockedPrograms(t *testing.T) {
	for want, names := range map[bool]string{
		true: `KeePassXC org.keepassxc.KeePassXC KeePassXC-2.7.4-x86_64.AppImage keepass2 1Password Bitwarden Enpass org.gnome.World.Secrets
			seahorse gcr-prompter gnome-keyring-3 kwalletmanager5 pinentry-gnome3 ssh-askpass gpartedbin gnome-disks org.gnome.DiskUtility
			org.kde.partitionmanager VeraCrypt balena-etcher`,
		false: `mousepad thunar chromium firefox-esr soffice.bin gimp-2.10 baobab filelight sketcher fetcher departed gpaint gpaste
			secretsanta diskmap openbox keyboard-settings`,
	} {
		for name := range strings.FieldsSeq(names) {
			for _, target := range []action.Target{{App: name}, {App: "python3", Class: name}, {App: "x", Exe: "/opt/" + name + " (deleted)"}} {
				if got := blockedKind(&target) != ""; got != want {
					t.Errorf("%+v: got blocked=%v", target, got)
				}
			}
		}
	}
	if kind := blockedKind(&action.Target{App: "chromium", Exe: "/mnt/disks/bin/chromium", Class: "chromium (/home/a/secrets)"}); kind != "" {
		t.Errorf("a folder's name made a browser %s", kind)
	}
}

func TestUnknownApplication(t *testing.T) {
	for _, deed := range []action.Action{click, scroll, key("alt+Tab")} {
		request := ask(Default(), deed, button("", "Next page"))
		if verdict := Default().Decide(request); !fits(verdict, "deny unknown_application") || verdict.Waivable {
			t.Errorf("%+v: got %+v", deed, verdict)
		}
		request.Blind = true
		if verdict := Default().Decide(request); !fits(verdict, "allow") {
			t.Errorf("%+v, blind: got %+v", deed, verdict)
		}
		if verdict := load(t, "applications: {allow: mousepad}").Decide(request); deed.Kind != action.Key && !fits(verdict, "deny applications.allow") {
			t.Errorf("%+v, blind with an allow list: got %+v", deed, verdict)
		}
	}
}

func TestRoles(t *testing.T) {
	p := load(t, allowEverything+`roles:
  clerk: {capabilities: [observe, click, type, send], level: 2}
  typist: {capabilities: all, without: [paste, terminal, commitments]}`)
	field, document := control("mousepad", "entry", "Search", action.Editable), control("mousepad", "text", "", action.Editable, action.MultiLine)
	shell, row1 := control("xterm", "terminal", "", action.Opaque), control("thunar", "table cell", "a.txt")
	middleClick := action.Action{Kind: action.Click, Button: action.Middle}
	check(t, p, "observer", []row{
		{click, field, "deny roles.observer"}, {scroll, field, "deny"}, {key("alt+Tab"), field, "deny"}, {key("Page_Down"), field, "deny"},
	})
	check(t, p, "worker", []row{
		{click, field, "allow"}, {scroll, field, "allow"}, {key("Tab"), field, "allow"}, {key("Left"), document, "allow"},
		{key("Return"), field, "allow"}, {key("ctrl+c"), document, "allow"}, {key("ctrl+s"), document, "allow"},
		{pressBy("space"), button("mousepad", "Bold"), "allow"}, {key("Delete"), row1, "allow"}, {key("alt+Tab"), shell, "allow"},
		{dragFrom(row1, 7), row1, "allow"}, {dragFrom(row1, 8), row1, "deny roles.worker"},
		{typing, field, "deny roles.worker"}, {key("a"), row1, "deny"}, {key("space"), field, "deny"}, {key("BackSpace"), field, "deny"},
		{key("ctrl+Delete"), field, "deny"}, {key("Return"), document, "deny"}, {key("Tab"), document, "deny"}, {key("ctrl+x"), document, "deny"},
		{key("ctrl+v"), field, "deny"}, {pressBy("ctrl+v"), control("mousepad", "menu item", "Paste"), "deny"},
		{middleClick, field, "deny"}, {key("Up"), shell, "deny"},
		{click, button("mousepad", "Send"), "confirm roles.worker.level"},
	})
	check(t, p, "Clerk", []row{
		{click, button("mousepad", "Send"), "confirm roles.clerk.level"}, {click, button("mousepad", "Publish"), "deny roles.clerk"},
		{typing, field, "execute"}, {scroll, field, "deny"},
	})
	check(t, p, "typist", []row{
		{typing, field, "allow"}, {typing, shell, "deny roles.typist"}, {click, shell, "allow"}, {key("shift+Insert"), field, "deny"},
		{click, button("mousepad", "Send"), "deny"},
	})
	check(t, p, "default", []row{{click, button("mousepad", "Send"), "execute rules.all"}, {key("ctrl+v"), field, "announce paste"}})
	check(t, p, "", []row{{scroll, field, "deny roles"}})

	for role, want := range map[string][2]bool{"default": {true, true}, "worker": {true, true}, "observer": {true, false}, "nobody": {}} {
		if got := [2]bool{p.MayObserve(role), p.MayPoint(role)}; got != want {
			t.Errorf("%s: got observe and point %v, want %v", role, got, want)
		}
	}
	if err := p.CheckRole("wroker"); p.CheckRole("CLERK") != nil || err == nil || !strings.Contains(err.Error(), `did you mean "worker"`) {
		t.Errorf("got %v", err)
	}
}

func TestApplicationLists(t *testing.T) {
	p := load(t, allowEverything+`applications: {allow: [Mousepad, "libreoffice*", /opt/crm/bin/crm, thunar], deny: thunar}`)
	check(t, p, "default", []row{
		{click, button("mousepad", "Bold"), "allow"},
		{click, action.Target{App: "soffice", Class: "libreoffice-calc", Role: "push button", Name: "Bold"}, "allow"},
		{click, action.Target{App: "crm", Exe: "/opt/crm/bin/crm", Role: "push button", Name: "Bold"}, "allow"},
		{click, button("crm", "Bold"), "deny applications.allow"}, {click, button("mousepad2", "Bold"), "deny applications.allow"},
		{click, button("thunar", "Back"), "deny applications.deny"},
		{dragFrom(control("thunar", "icon", "a"), 90), control("mousepad", "text", "", action.Editable), "deny applications.deny"},
		{key("alt+Tab"), button("thunar", "Back"), "allow"}, {click, control("thunar", "title bar", "", action.Inert), "allow"},
		{click, control("tint2", "push button", "Mousepad", action.Launcher), "allow"},
		{click, on("https://example.com/", "title bar", "Next"), "deny applications.allow"},
	})
}

func TestRulesAndProhibitions(t *testing.T) {
	p := load(t, `
prohibitions:
  - {name: no wipe, match: {target.labels: "*wipe all*"}}
  - {name: no reports, match: {destination.path: /reports}}
  - {name: no italics, match: {target.role: button, target.name: italic}}
  - {name: no print, match: {action.key: Shift+Ctrl+P}, reason: printing is off}
rules:
  - {name: bulk, match: {target.selected: ">= 3", risk.operation: [trash, delete]}, decision: handoff}
  - {name: mail, match: {target.app: thunderbird}, when: 'risk.operation == "send" && now.getHours("Europe/Berlin") == 13', decision: announce}
  - {name: broken, match: {target.app: gimp}, when: 'target.buttons[2] == "x"', decision: execute}
  - {name: editor, match: {target.app: mousepad, action.activates: false}, decision: execute}`)
	selection := control("thunar", "menu item", "Move to Trash")
	selection.Selected = 3
	check(t, p, "default", []row{
		{click, button("mousepad", "Send"), "execute rules.editor"}, {pressBy("Return"), button("mousepad", "Send"), "confirm"},
		{click, button("mousepad", ""), "deny unresolved"},
		{click, button("mousepad", "ＷIPE\u00a0 a\u200bll now"), "deny prohibitions.no wipe"},
		{key("ctrl+shift+p"), button("mousepad", "Bold"), "deny prohibitions.no print"}, {key("ctrl+p"), button("mousepad", "Bold"), "allow"},
		{click, link("/%52eports/"), "deny prohibitions.no reports"}, {click, link("/reports/2"), "allow"},
		{click, button("mousepad", "Italic"), "deny prohibitions.no italics"},
		{click, selection, "handoff rules.bulk"}, {click, control("thunar", "menu item", "Move to Trash"), "announce tiers.edit"},
		{click, button("thunderbird", "Send"), "announce rules.mail"}, {click, button("evolution", "Send"), "confirm"},
		{click, button("gimp", "Zoom"), "deny rules.broken"},
	})
}

func TestACostlyConditionDenies(t *testing.T) {
	p := load(t, `rules: [{name: cubic, decision: execute, when: 'target.buttons.all(a, target.buttons.all(b, target.buttons.all(c, a == c)))'}]`)
	target := button("mousepad", "Bold")
	target.Buttons = slices.Repeat([]string{"x"}, 500)
	if verdict := p.Decide(ask(p, click, target)); !fits(verdict, "deny rules.cubic") || !strings.Contains(verdict.Reason, "cost limit") {
		t.Errorf("got %+v", verdict)
	}
}

func TestEveryFieldWorksInMatchAndInCEL(t *testing.T) {
	for _, name := range fieldNames {
		value := `"*"`
		switch fields[name].sample().(type) {
		case int, float64:
			value = `">= 0"`
		case bool:
			value = "[true, false]"
		}
		p := load(t, fmt.Sprintf("rules: [{name: a, when: '%s == %[1]s', decision: handoff}, {name: b, match: {%[1]s: %s}, decision: deny}]", name, value))
		check(t, p, "default", []row{{click, button("mousepad", "Bold"), "handoff rules.a"}})
	}
}

func TestRequireIntent(t *testing.T) {
	stated, blank := click, click
	stated.Intent, blank.Intent = "send the report", " "
	send := button("mousepad", "Send")
	check(t, load(t, allowEverything+"require_intent: yes"), "default", []row{
		{click, send, "deny require_intent"}, {blank, send, "deny require_intent"}, {stated, send, "allow"},
		{click, button("mousepad", "Bold"), "allow"}, {click, button("mousepad", ""), "deny unresolved"},
	})
}

func TestTestPasswords(t *testing.T) {
	p := load(t, "extends: evaluation\ntest_passwords: [0123, hunter2]")
	secret := on("http://localhost:8080/login", "password text", "Password", action.Editable, action.Secret)
	for typed, want := range map[string]string{
		"h": "announce test_passwords", "hunter2": "announce", "0123": "announce",
		"": "handoff", "hunter22": "handoff", "Hunter2": "handoff", "unter2": "handoff", "83": "handoff",
	} {
		request := ask(p, typing, secret)
		request.Typed = typed
		if verdict := p.Decide(request); !fits(verdict, want) {
			t.Errorf("%q: got %+v, want %s", typed, verdict, want)
		}
		shown, _ := json.Marshal([]any{request, p.Explain(request)})
		if len(typed) > 3 && strings.Contains(string(shown), typed) {
			t.Errorf("%q leaks into %s", typed, shown)
		}
	}
	pasted := ask(p, key("ctrl+v"), secret)
	pasted.Typed = "hunter2"
	if verdict := p.Decide(pasted); !fits(verdict, "handoff") {
		t.Errorf("a paste got %+v", verdict)
	}
}

func BenchmarkDecide(b *testing.B) {
	target := link("https://example.com/docs/start")
	b.Run("baseline=classify", func(b *testing.B) {
		for b.Loop() {
			Default().Classifier().Classify(click, target)
		}
	})
	var conditions, hosts strings.Builder
	for n := range 20 {
		fmt.Fprintf(&conditions, "  - {name: r%d, decision: deny, when: 'target.name.startsWith(\"x%[1]d\") && risk.tier > 2'}\n", n)
	}
	for n := range 20_000 {
		fmt.Fprintf(&hosts, "    - h%d.example.net\n", n)
	}
	for _, variant := range [][2]string{{"default", ""}, {"20 conditions", "rules:\n" + conditions.String()}, {"20000 hosts", "hosts:\n  deny:\n" + hosts.String()}} {
		b.Run(variant[0], func(b *testing.B) {
			p := load(b, variant[1])
			request := ask(p, click, target)
			for b.Loop() {
				p.Decide(request)
			}
		})
	}
}
