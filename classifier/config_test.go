package classifier

import (
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

func files(name, content string) []File { return []File{{Name: name, Content: []byte(content)}} }

func TestPageTablesAsPeopleSaveThem(t *testing.T) {
	const clean = "url,type\nhttps://example.com/x7,password_reset\nhttps://example.com/login,documentation\nexample.com/app?screen=4,admin\n"
	for name, content := range map[string]string{
		"clean":      clean,
		"CRLF":       strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":        "\ufeff" + clean,
		"capitals":   strings.ToUpper(clean),
		"semicolons": strings.ReplaceAll(clean, ",", ";"),
		"tabs":       strings.ReplaceAll(clean, ",", "\t"),
		"spaces":     strings.NewReplacer(",", " , ", "_", " ").Replace(clean),
		"blank rows": strings.ReplaceAll(clean, "\n", "\n\n,\n"),
		"title rows": "Our pages, 2025\n\n" + clean,
	} {
		judge, err := New(Config{Pages: files("pages.csv", content)})
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		for raw, want := range map[string]string{
			"http://www.example.com/X7/?utm=1":      "password_reset",
			"https://example.com/login":             "documentation",
			"https://example.com/login?action=join": "signup",
			"https://example.com/app?a=1&screen=4":  "admin",
			"https://example.com/app?screen=5":      "other",
			"https://example.org/x7":                "other",
		} {
			if address, err := judge.Address(raw); err != nil || address.PageType != want {
				t.Errorf("%s: %s: got %+v, %v; want %s", name, raw, address, err, want)
			}
		}
	}
}

func TestBadConfigNamesTheCause(t *testing.T) {
	for want, config := range map[string]Config{
		"p.csv:1: got no header row":       {Pages: files("p.csv", "example.com,login\n")},
		`p.csv:3: got page type "logn"`:    {Pages: files("p.csv", "url,type\n\nexample.com,logn\n")},
		`p.csv:2: got "not a url"`:         {Pages: files("p.csv", "url,type\nnot a url,login\n")},
		`p.csv:2: got "example.com/*"`:     {Pages: files("p.csv", "url,type\nexample.com/*,login\n")},
		"p.csv:3: got type cart":           {Pages: files("p.csv", "url,type\nexample.com,login\nexample.com/,cart\n")},
		"p.csv:2: extraneous or missing":   {Pages: files("p.csv", "url,type\n\"example.com,login\nexample.org,cart\n")},
		"p.csv:1: the text is not UTF-8":   {Pages: files("p.csv", "\xff\xfeu\x00")},
		`w.txt:2: got class "snd"`:         {Words: files("w.txt", "# ours\n[snd]\nyeet\n")},
		`w.txt:1: got "yeet", expected a`:  {Words: files("w.txt", "yeet\n")},
		`w.txt:1: got "version: 2"`:        {Words: files("w.txt", "version: 2\n")},
		`w.txt:2: got "a*", expected one`:  {Words: files("w.txt", "[send]\na*\n")},
		`w.txt:1: got "[send] yeet"`:       {Words: files("w.txt", "[send] yeet\n")},
		"expected none below zero":         {Thresholds: Thresholds{Items: -1}},
		`got "hyper" in chord "hyper+x"`:   {Keys: []KeyBinding{{App: "a", Key: "hyper+x", Label: "Send"}}},
		`key binding F9 for "a": got no l`: {Keys: []KeyBinding{{App: "a", Key: "f9"}}},
	} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUsersExtendTheClassifier(t *testing.T) {
	extended := mustNew(t, Config{
		Words: append(
			files("ours.txt", "\ufeff# Ours\r\n\r\n[Send]\r\nYeet; Archive\r\n[edit]\r\nsend to tray\r\n"),
			files("ko.txt", "version: 1\nlanguage: ko\nverb: last\n[delete]\n삭제\n[decline]\n취소\n")...),
		Editors: []string{"Sketcher"},
		Keys:    []KeyBinding{{App: "Till", Key: "f9", Label: "Pay"}, {App: "till", Key: "alt+q", Label: "Search"}},
	})
	plain := mustNew(t, Config{})
	for _, each := range []struct {
		action        action.Action
		target        target
		before, after action.Operation
	}{
		{click, button("Yeet", ""), "", action.OpSend},
		{click, button("Archive", ""), "", action.OpSend},
		{click, button("Send to tray", ""), action.OpSend, ""},
		{click, button("파일 삭제", ""), action.OpUnknown, action.OpDelete},
		{click, button("취소", ""), action.OpUnknown, ""},
		{click, target{App: "sketcher", Role: "canvas"}, action.OpUnknown, ""},
		{key("F9"), target{App: "till", Role: "table"}, "", action.OpPay},
		{key("alt+q"), target{App: "till", Role: "table"}, action.OpUnknown, ""},
	} {
		before, after := verdict(plain.Classify(each.action, each.target)), verdict(extended.Classify(each.action, each.target))
		if before != each.before || after != each.after {
			t.Errorf("%s %+v: got %q then %q, want %q then %q", each.action.Key, each.target, before, after, each.before, each.after)
		}
	}
}
