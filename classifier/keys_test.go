package classifier

import (
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

func key(chord string) action.Action { return action.Action{Kind: action.Key, Key: chord} }

func TestKeys(t *testing.T) {
	focus := func(app, role, name string, all ...action.State) target {
		return target{App: app, Role: role, Name: name, States: all}
	}
	var (
		text     = focus("mousepad", "text", "", action.Editable, action.MultiLine)
		cell     = focus("soffice", "table cell", "A1", action.Editable)
		files    = focus("thunar", "panel", "")
		mails    = focus("thunderbird", "tree item", "Hello")
		draft    = focus("thunderbird", "document web", "", action.Editable, action.MultiLine, action.InPage)
		shell    = focus("xfce4-terminal", "terminal", "", action.Editable, action.MultiLine)
		xterm    = focus("xterm", "", "", action.Opaque)
		unseen   = focus("app", "", "", action.Opaque)
		comment  = focus("firefox-esr", "entry", "Comment", action.Editable, action.MultiLine, action.InPage)
		password = focus("chromium", "password text", "", action.Editable, action.Secret, action.InPage)
		asking   = target{App: "app", States: states{action.Opaque}, Context: "Open the file?", Painted: "Yes"}
	)
	checkRows(t, []row{
		{key("Return"), text, ""},
		{key("ctrl+s"), text, ""},
		{key("shift+Delete"), text, ""},
		{key("ctrl+shift+End"), unseen, ""},
		{key("alt+Tab"), unseen, ""},
		{key("Return"), cell, ""},
		{key("ctrl+Return"), cell, ""},
		{key("ctrl+alt+shift+F7"), text, action.OpUnknown},
		{key("ctrl+alt+F2"), text, action.OpUnknown},
		{key("ctrl+alt+Delete"), text, action.OpUnknown},
		{key("ctrl+alt+BackSpace"), text, action.OpUnknown},
		{key("alt+Print"), text, action.OpUnknown},
		{key("alt+p"), action.Target{App: "libreoffice", Role: "text", States: []action.State{action.Editable, action.InDialog}}, ""},
		{key("nonsense"), text, action.OpUnknown},
		{key("Delete"), files, ""},
		{key("shift+Delete"), files, action.OpDelete},
		{key("Delete"), target{App: "thunar", Role: "panel", Window: "Trash"}, action.OpDelete},
		{key("Return"), files, ""},
		{key("Return"), focus("thunar", "table cell", "Delete everything.txt"), ""},
		{key("Return"), focus("thunar", "table cell", "setup.AppImage"), action.OpRun},
		{key("r"), files, ""},
		{key("Delete"), mails, ""},
		{key("shift+Delete"), mails, action.OpDelete},
		{key("Return"), draft, ""},
		{key("ctrl+Return"), draft, action.OpSend},
		{key("alt+s"), draft, action.OpSend},
		{key("Return"), comment, ""},
		{key("ctrl+Return"), comment, action.OpSubmit},
		{key("Return"), focus("chromium", "entry", "Type a message", action.Editable, action.MultiLine, action.InPage), action.OpSend},
		{key("Return"), focus("chromium", "entry", "Search products", action.Editable, action.InPage), ""},
		{key("Return"), focus("chromium", "entry", "Amount", action.Editable, action.InPage), action.OpSubmit},
		{key("Return"), focus("mousepad", "text", "", action.Editable), ""},
		{key("Return"), target{App: "chromium", Role: "entry", PageURL: "devtools://devtools/a", States: comment.States}, action.OpRun},
		{key("Return"), focus("chromium", "entry", "Terminal input", comment.States...), action.OpRun},
		{key("Return"), password, action.OpCredentials},
		{key("ctrl+v"), password, action.OpCredentials},
		{action.Action{Kind: action.Type}, password, action.OpCredentials},
		{action.Action{Kind: action.Type}, xterm, ""},
		{key("ctrl+c"), shell, ""},
		{key("Return"), shell, action.OpRun},
		{key("shift+Return"), xterm, action.OpRun},
		{key("ctrl+j"), xterm, action.OpRun},
		{key("ctrl+m"), shell, action.OpRun},
		{key("ctrl+o"), shell, action.OpRun},
		{key("ctrl+shift+v"), shell, action.OpRun},
		{key("shift+Insert"), xterm, action.OpRun},
		{action.Action{Kind: action.Click, Button: action.Middle}, xterm, action.OpRun},
		{action.Action{Kind: action.Paste}, shell, action.OpRun},
		{key("Return"), unseen, action.OpCommit},
		{key("Return"), asking, ""},
		{key("space"), button("Send", ""), action.OpSend},
		{key("Tab"), button("Send", ""), ""},
		{action.Action{Kind: action.Key, Key: "alt+s", Activates: true}, button("Send", ""), action.OpSend},
	})
}

func TestDrags(t *testing.T) {
	from := func(source target) action.Action {
		return action.Action{Kind: action.Drag, Button: action.Left, From: &source}
	}
	file := target{App: "thunar", Role: "table cell", Name: "a.txt", ID: "1"}
	page := target{App: "chromium", Role: "section", States: states{action.InPage}, ID: "2"}
	send := target{App: "app", Role: "push button", Name: "Send", ID: "3"}
	checkRows(t, []row{
		{from(file), target{App: "thunar", Role: "table cell", Name: "Documents"}, ""},
		{from(file), page, action.OpUpload},
		{from(target{App: "openbox", States: states{action.Inert}}), page, ""},
		{from(page), page, ""},
		{from(target{App: "app", Role: "text"}), send, ""},
		{from(send), send, action.OpSend},
		{from(file), target{App: "thunar", Role: "menu item", Name: "Empty Trash"}, action.OpDelete},
	})
	trash := target{App: "thunar", Role: "table cell", Name: "Trash"}
	if risk := mustNew(t, Config{}).Classify(from(file), trash); risk.Operation != action.OpTrash {
		t.Errorf("got %+v for a drop on the trash", risk)
	}
}
