package approval

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// maxFact is above all that the helper sends for one.
const maxFact = 20 << 10

// Fact is one thing that was read from the screen. Both parts are on one line, with nothing hidden.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Field is set if the guest chose the name too.
	Field bool `json:"field,omitempty"`
}

// FactsOf lists the real arguments of an action, for a person.
func FactsOf(record action.Record) []Fact {
	facts := []Fact{}
	add := func(name, value string) {
		if value != "" {
			facts = append(facts, Fact{Name: name, Value: action.Plain(value, maxFact)})
		}
	}
	count := func(name string, number int) {
		if number > 0 {
			add(name, strconv.Itoa(number))
		}
	}
	target, scope := record.Target, record.Risk.Scope
	if label := cmp.Or(target.Name, target.Description); label != "" {
		add("Control", fmt.Sprintf("%s '%s'", target.Role, label))
	}
	if shown := cmp.Or(target.Text, target.Painted); shown != target.Name {
		add("Shown as", shown)
	}
	add("Application", target.App)
	add("Window", target.Window)
	add("Page", target.PageURL)
	add("Leads to", target.URL)
	if form := target.Form; form != nil && form.Action != "" {
		add("Submits to", form.Method+" "+form.Action)
	}
	add("Question", target.Context)
	if terminal := target.Terminal; terminal != nil {
		add("Program", terminal.Program)
		add("Folder", terminal.Folder)
		if terminal.Line != nil {
			for line := range strings.Lines(*terminal.Line) {
				add("Command", line)
			}
		}
	}
	if from := record.From; from != nil {
		add("Dragged from", fmt.Sprintf("%s '%s' in %s", from.Role, from.Name, from.App))
	}
	add("In the row", target.Row)
	for _, item := range target.Items {
		add("Selected", item)
	}
	for _, file := range target.Files {
		add("File", file)
	}
	count("Items", max(scope.Items, target.Selected))
	count("Recipients", scope.Recipients)
	if scope.Amount > 0 {
		add("Amount", strings.TrimSpace(fmt.Sprintf("%.2f %s", scope.Amount, scope.Currency)))
	}
	add("Typed", record.Text)
	add("Secret", record.Secret)
	add("Agent's intent", record.Intent)
	if record.Result != nil {
		add("Afterwards", record.Result.String())
	}
	if target.Form != nil {
		for _, field := range target.Form.Fields {
			if field.Secret {
				field.Value = "(secret)"
			}
			if field.Value != "" {
				facts = append(facts, Fact{Name: action.Plain(cmp.Or(field.Name, field.Role), maxFact), Value: action.Plain(field.Value, maxFact), Field: true})
			}
		}
	}
	return facts
}
