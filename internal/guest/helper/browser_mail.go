package helper

import (
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

// maxComposeNodes covers the headers of a compose window with a few hundred recipients.
const maxComposeNodes = 1000

// sendButtons returns the Send button of a compose window.
func (b *browser) sendButtons(in *inspection) []*atspi.Node {
	return filter(b.search(in, in.top, maxButtons, 0, buttonRoleNumber), func(button *atspi.Node) bool { return b.sends(in, button) })
}

func (*browser) sends(in *inspection, node *atspi.Node) bool {
	id := in.Attributes(node)["id"]
	return id == "button-send" || strings.HasPrefix(id, "menu-item-send-")
}

// describeMail gives the controls that send a message its recipients and subject.
func (b *browser) describeMail(in *inspection, node *atspi.Node, target *action.Target) {
	if node.Role != "push button" && node.Role != "menu item" || !b.sends(in, node) {
		return
	}
	lineage := b.lineage(in, node)
	var recipients []string
	var subject string
	in.Walk(lineage[len(lineage)-1], maxComposeNodes, func(each *atspi.Node) bool {
		if each.Role == "entry" && b.marked(in, each, "class", "address-input") {
			recipients = append(recipients, in.Text(each, maxFieldValue))
		} else if each.Role == "entry" && in.Attributes(each)["id"] == "msgSubject" {
			subject = in.Text(each, maxFieldValue)
		} else if strings.Contains(each.Name, "@") && b.marked(in, each, "class", "address-pill") {
			recipients = append(recipients, addressWord.FindString(each.Name[strings.LastIndexAny(each.Name[:strings.Index(each.Name, "@")], " <")+1:]))
			return false
		}
		return each.Is(atspi.Showing) && !menuRoles[each.Role] && each.Role != "combo box" && !editable(each)
	})
	target.Form = &action.Form{Fields: []action.Field{
		{Name: "Recipients", Role: "entry", Value: tidy(strings.Join(recipients, " "))}, {Name: "Subject", Role: "entry", Value: subject},
	}}
}
