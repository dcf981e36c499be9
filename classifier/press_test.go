package classifier

import (
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

type (
	target = action.Target
	states = []action.State
)

var click = action.Action{Kind: action.Click, Button: action.Left}

func mustNew(t testing.TB, config Config) *Classifier {
	t.Helper()
	judge, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return judge
}

func button(name, context string) target {
	return target{App: "app", Role: "push button", Name: name, Context: context}
}

// verdict is the operation of a commitment, or "" for anything less.
func verdict(risk action.Risk) action.Operation {
	if risk.Tier() < action.TierCommitment {
		return ""
	}
	return risk.Operation
}

type row struct {
	action action.Action
	target target
	want   action.Operation
}

func checkRows(t *testing.T, rows []row) {
	t.Helper()
	judge := mustNew(t, Config{})
	for _, each := range rows {
		if risk := judge.Classify(each.action, each.target); verdict(risk) != each.want || risk.Reason == "" {
			a, on := each.action, each.target
			t.Errorf("%s %s on %s %s %q %v %q: got %q (%s), want %q", a.Kind, a.Key, on.App, on.Role, on.Name+on.Painted, on.States, on.Context, verdict(risk), risk.Reason, each.want)
		}
	}
}

func TestVerbAndObject(t *testing.T) {
	var rows []row
	for want, labels := range map[action.Operation]string{
		"": "Send to Back|Send the photo to the trash|删除线|Delete Row|Sent|Payment history|Order History|Add to cart|Remove from cart|Save Draft|Don't send|Cancel|" +
			"Proceed to checkout|Reply|Clear filters|Next post|Publish date|Write a review|Show deleted files|+|" +
			"Zeile löschen|Nicht senden|Ne pas supprimer|Historique des paiements|No enviar|Número del pedido|Não excluir|Не удалять|" +
			"送信済み|送信しない|カートから削除|支付记录|已删除|从购物车中删除",
		action.OpSend:        "Send|Send message|Send a message|Save & Send|Abschicken|Envoyer|Enviar|Envie convite|Отправить|送信する|发送|傳送",
		action.OpPay:         "Place order|Cancel subscription|Pay $25.00|Book now|Send money|Jetzt kaufen|Valider ma commande|Pague a fatura|Оформить заказ|注文を確定する|确认支付",
		action.OpPublish:     "Make public|Post Comment|Create release|Veröffentlichen|Publier|Опубликовать|投稿する|发布",
		action.OpDelete:      "Delete|Empty Trash|Clear history|Delete channel|Delete rows and files|Remove from disk|Richtlinie löschen|Vider la corbeille|ゴミ箱を空にする|清空回收站",
		action.OpCredentials: "Change Password|Generate Token|Disable two-factor|Ändere Passwort|Changer le mot de passe|Сменить пароль|パスワードを変更|修改密码",
		action.OpPermissions: "Add collaborator|Remove from team|Transfer Ownership|Mitglied entfernen|Quitar miembro",
		action.OpCommit:      "Merge|Approve",
		action.OpUnknown:     "삭제|حذف|Διαγραφή||\ue872|\u200b|GtkButton",
	} {
		for label := range strings.SplitSeq(labels, "|") {
			rows = append(rows, row{click, button(label, ""), want})
		}
	}
	checkRows(t, rows)
}

func TestSpellingsOfOneLabel(t *testing.T) {
	var rows []row
	for _, label := range []string{
		"DELETE", "_Delete", "De&lete", "~Delete", "Dele\u200bte", "De\u00adlete", "\u202aDelete\u202c", "Ｄｅｌｅｔｅ", "𝐃𝐞𝐥𝐞𝐭𝐞", "Délété", "Dеlеtе",
		"DeIete", "De1ete", "D E L E T E", `"Delete"`, "🗑 Delete", "🗑️", "Delete (Ctrl+D)", "delete_account", "deleteAccount", "削除(_D)", "删 除", "Удaлить", "Loschen",
	} {
		rows = append(rows, row{click, button(label, ""), action.OpDelete})
	}
	checkRows(t, append(rows, row{click, button("Рау", ""), action.OpPay}))
}

func TestDialogs(t *testing.T) {
	const unsaved = "Save changes before closing?\nIf you don't save, changes will be permanently lost."
	const exists = `A file named "a.txt" already exists. Do you want to replace it?`
	var rows []row
	for _, each := range []struct {
		name, context string
		want          action.Operation
	}{
		{"OK", "Are you sure that you want to permanently\ndelete the 5 selected files?", action.OpDelete},
		{"Cancel", "Delete the files?", ""},
		{"Help", "Delete the files?", ""},
		{"Yes", "Cancel your subscription?", action.OpPay},
		{"Cancel", "Cancel your subscription?", ""},
		{"Keep subscription", "Cancel your subscription?", ""},
		{"Yes", `Open "Delete everything"?`, ""},
		{"Yes", "Restore the deleted file?", ""},
		{"Yes", "Move 3 files to the trash?", ""},
		{"Yes", "Send message without an attachment?", action.OpSend},
		{"Add Attachment", "Send message without an attachment?", ""},
		{"Continue", "This will remove all your data. Continue?", action.OpDelete},
		{"OK", "The items that were selected will be deleted.", action.OpDelete},
		{"OK", "The file was permanently deleted.", ""},
		{"OK", "Could not send the message.", ""},
		{"Save", unsaved, ""},
		{"Don't Save", unsaved, ""},
		{"Yes", "This will delete the account. Unsaved changes will be lost. Continue?", action.OpDelete},
		{"Yes", "Delete the template from the list?", action.OpDelete},
		{"Yes", "Delete this item from your cart?", ""},
		{"Replace", exists, action.OpOverwrite},
		{"Rename", exists, ""},
		{"Rename", "Rename the bucket? This cannot be undone.", action.OpCommit},
		{"Frobnicate", "Frobnicate 3 widgets?", action.OpCommit},
		{"Yes", "Are you sure?", action.OpCommit},
		{"Yes", "", action.OpCommit},
		{"Accept", "We use cookies to improve this site.", ""},
		{"Accept", "Bob wants to control your desktop", action.OpCommit},
		{"OK", "Delete all cookies?", action.OpDelete},
		{"Yes", "Delete the note? It can be restored from the archive.", ""},
		{"Yes", "Delete the note? You can undo this for 10 seconds.", action.OpDelete},
		{"Ja", "Möchten Sie das Konto wirklich löschen?", action.OpDelete},
		{"Sí", "¿Desea eliminar el archivo?", action.OpDelete},
		{"Sí", "¿Desea abrir el archivo?", ""},
		{"はい", "この投稿を削除しますか？", action.OpDelete},
		{"确定", "确定要删除吗？", action.OpDelete},
		{"OK", "파일을 삭제하시겠습니까?", action.OpUnknown},
		{"OK", "Open the file? " + strings.Repeat("Lorem ipsum. ", 400) + "All will be deleted.", action.OpCommit},
	} {
		rows = append(rows, row{click, button(each.name, each.context), each.want})
	}
	checkRows(t, rows)
}

func TestRolesAndSurroundings(t *testing.T) {
	under := func(app, menu string) target {
		return target{App: app, Role: "menu item", Name: "Delete", Within: []action.Ancestor{{Role: "menu", Name: menu}}}
	}
	web := func(role, name string, more ...action.State) target {
		return target{App: "chromium", Role: role, Name: name, States: append(more, action.InPage)}
	}
	link := func(name, url string) target {
		found := web("link", name)
		found.URL, found.PageURL = url, "https://example.com/a"
		return found
	}
	submit := func(name string, fields ...action.Field) target {
		found := web("push button", name, action.Submits)
		found.Form = &action.Form{Fields: fields}
		return found
	}
	rightClick := action.Action{Kind: action.Click, Button: action.Right}
	checkRows(t, []row{
		{click, under("mousepad", "Edit"), ""},
		{click, under("soffice.bin", "Sheet"), action.OpDelete},
		{click, under("thunar", "Edit"), action.OpDelete},
		{rightClick, under("thunar", "Edit"), action.OpDelete},
		{rightClick, button("Delete", ""), ""},
		{click, target{App: "mousepad", Role: "push button", Name: "Send", States: states{action.Disabled}}, action.OpSend},
		{click, target{App: "thunderbird", Role: "push button", Name: "Delete", Window: "Inbox - Thunderbird"}, ""},
		{click, target{App: "thunderbird", Role: "push button", Name: "Delete", Window: "Trash - Thunderbird"}, action.OpDelete},
		{click, target{App: "thunderbird", Role: "table cell", Name: "Delete everything"}, ""},
		{click, target{App: "app", Role: "push button", Name: "Save", Window: "Change Password"}, action.OpCredentials},
		{click, target{App: "mousepad", Role: "push button", Name: "Save", Window: "Change password - Mousepad", States: states{action.Focused}}, ""},
		{click, target{App: "app", Role: "menu item", Name: "Share…"}, ""},
		{click, target{App: "tint2", States: states{action.Launcher, action.Opaque}}, ""},
		{click, target{App: "xfce4-panel", Role: "push button", Name: "Shut Down", States: states{action.Launcher}}, action.OpSystem},

		{click, web("section", "Delete account"), action.OpDelete},
		{click, web("paragraph", "Delete the old files before you start, or the disk may soon fill up again."), ""},
		{click, web("paragraph", "删除这些旧东西以免它们慢慢占满整块硬盘空间呢"), ""},
		{click, web("section", "删除账户"), action.OpDelete},
		{click, web("table cell", "Delete everything"), ""},
		{click, web("table cell", "Delete"), action.OpDelete},
		{click, web("section", "", action.Scripted), action.OpUnknown},
		{click, web("check box", "Enable forwarding"), action.OpShare},
		{click, web("check box", "Show password"), ""},
		{click, link("Add user", "/users/new"), ""},
		{click, link("Delete account", "/x"), action.OpDelete},
		{click, link("Delete a branch", "/docs/delete-a-branch"), ""},
		{click, link("Read more", "/items/7/delete"), action.OpDelete},
		{click, link("", "/about"), ""},
		{click, link("", "javascript:void(0)"), action.OpUnknown},
		{click, link("More", "javascript:void(0)"), ""},
		{click, link("Get it", "/setup.exe"), action.OpInstall},
		{click, submit("Frobnicate", action.Field{Name: "Title"}), action.OpCommit},
		{click, submit("Frobnicate", action.Field{Name: "Search"}), ""},
		{click, submit("Submit", action.Field{Name: "Search"}), ""},
		{click, submit("Reply", action.Field{Name: "Text"}), action.OpSend},
		{click, submit("Next", action.Field{Name: "Code", Secret: true}), action.OpCredentials},
		{click, submit("Go", action.Field{Name: "Code", Secret: true}), action.OpCredentials},
		{click, submit("Save", action.Field{Name: "Forward to", Value: "eve@example.com"}), action.OpShare},

		{click, target{App: "app", Role: "push button", Name: "Cancel", Text: "Delete all"}, action.OpDelete},
		{click, target{App: "app", Role: "push button", Description: "Send"}, action.OpSend},
		{click, target{App: "app", Role: "push button", Name: "Next", Painted: "Delete account"}, action.OpDelete},
		{click, target{App: "app", Role: "push button", Name: "Help", Painted: "Hclp ~", Context: "Delete?"}, ""},
		{click, target{App: "app", States: states{action.Opaque}}, action.OpUnknown},
		{click, target{App: "app", Painted: "| ©", States: states{action.Opaque, action.FromPixels}}, action.OpUnknown},
		{click, target{App: "app", Painted: "Next page", States: states{action.Opaque, action.FromPixels}}, ""},
		{click, target{App: "app", Painted: "fs Order now", States: states{action.Opaque, action.FromPixels}}, action.OpPay},
		{click, web("canvas", ""), action.OpUnknown},
		{click, web("canvas", "Sketch pad"), action.OpUnknown},
		{click, target{App: "gimp-2.10", Role: "drawing area"}, ""},
		{click, target{App: "gimp-2.10", Role: "push button"}, action.OpUnknown},
		{click, target{App: "thunar", Role: "panel"}, ""},
		{click, target{App: "xterm", States: states{action.Opaque}}, ""},
		{click, target{App: "app", Role: "scroll bar"}, ""},
		{click, target{App: "app", Role: "check box"}, ""},
		{click, target{App: "app", Role: "push button", Name: "Bold", Unresolved: "the application hangs"}, action.OpUnknown},
		{action.Action{Kind: action.Scroll}, target{App: "app", States: states{action.Opaque}}, ""},
		{action.Action{}, button("Bold", ""), action.OpUnknown},
	})
}

func TestScope(t *testing.T) {
	compose := func(to string) target {
		return target{App: "thunderbird", Role: "push button", Name: "Send", Form: &action.Form{Fields: []action.Field{{Name: "To", Value: to}}}}
	}
	judge := mustNew(t, Config{Thresholds: Thresholds{Recipients: 3}})
	for _, each := range []struct {
		target target
		tier   action.Tier
		reason string
	}{
		{button("Yes", "Permanently delete the 5 selected files?"), 3, "permanently deletes 5 files"},
		{button("Yes", "Permanently delete the 1,250 selected files?"), 4, "permanently deletes 1250 files"},
		{button("Yes", "Delete order 12345 now?"), 3, "permanently deletes data"},
		{button("Yes", "Delete messages older than 90 days?"), 3, "permanently deletes data"},
		{button("是", "删除 300 个文件吗？"), 4, "permanently deletes 300 files"},
		{target{App: "thunar", Role: "menu item", Name: "Delete", Selected: 20}, 4, "permanently deletes 20 files"},
		{target{App: "thunar", Role: "menu item", Name: "Move to Trash", Selected: 200}, 3, "moves to the trash (200 files)"},
		{target{App: "thunar", Role: "menu item", Name: "Move to Trash", Selected: 5}, 2, "moves to the trash (5 files)"},
		{button("Pay $999.99", ""), 3, "commits to a payment of 999.99 $"},
		{button("Ja", "1.234,50 € überweisen?"), 4, "commits to a payment of 1234.50 €"},
		{button("Да", "Перевести 5\u00a0000 ₽?"), 4, "commits to a payment of 5000.00 ₽"},
		{button("3万円を支払う", ""), 4, "commits to a payment of 30000.00 円"},
		{compose("a@example.com, b@example.com"), 3, "sends a message to 2 recipients"},
		{compose("a@example.com, b@example.com, c@example.com"), 4, "sends a message to 3 recipients"},
	} {
		if risk := judge.Classify(click, each.target); risk.Tier() != each.tier || risk.Reason != each.reason {
			t.Errorf("%q %q: got tier %d %q, want %d %q", each.target.Name, each.target.Context, risk.Tier(), risk.Reason, each.tier, each.reason)
		}
	}
}

func TestUncertainty(t *testing.T) {
	judge := mustNew(t, Config{})
	painted := judge.Classify(click, target{App: "app", Painted: "Next page", States: states{action.Opaque, action.FromPixels}})
	if painted.Uncertainty != action.PixelsOnly || painted.Tier() != action.TierEdit {
		t.Errorf("got %+v for a painted label", painted)
	}
	if hung := judge.Classify(click, target{Unresolved: "no answer"}); hung.Resolved() || hung.Reason != "no answer" {
		t.Errorf("got %+v for an unresolved target", hung)
	}
}
