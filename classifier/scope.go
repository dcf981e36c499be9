package classifier

import (
	"fmt"
	"math"
	netmail "net/mail"
	"strconv"
	"strings"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
)

// scope finds how much a commitment touches, in its label, dialog and form.
// Where they differ, the largest figure counts.
func (j *judgement) scope(found effect) action.Scope {
	var scope action.Scope
	if found.operation == action.OpDelete || found.operation == action.OpTrash || !j.target.Is(action.InPage) {
		scope.Items = max(j.target.Selected, 0)
	}
	if from := j.action.From; from != nil && found == trashes {
		scope.Items = max(from.Selected, 0) // what is selected where they land is beside the point
	}
	if files := len(j.target.Files); files > 0 || j.target.Is(action.Uploads) {
		return action.Scope{Items: files}
	}
	for _, label := range j.labels {
		measure(&scope, label.terms)
	}
	measure(&scope, j.dialogText().terms)

	addressed := 0
	for _, field := range j.fields() {
		if field.Value == "" {
			continue
		}
		switch name := j.words.scan(field.Name).terms; {
		case namesRecipients(name, field.Value):
			addressed += max(1, strings.Count(field.Value, "@"))
		case tagsOf(name).has(tagAmount):
			for _, each := range j.words.scan(field.Value).terms {
				if each.tags.has(tagNumber) {
					scope.Amount = max(scope.Amount, numberOf(each.token))
				}
			}
			measure(&scope, j.words.scan(field.Value).terms)
		}
	}
	scope.Recipients = max(scope.Recipients, addressed)
	return scope
}

func namesRecipients(name []term, value string) bool {
	return tagsOf(name).has(tagRecipient) || len(name) > 0 && name[0].tags.has(tagPreposition) && strings.Contains(value, "@")
}

// audience lists the recipients in the form. Any word of a field that does not parse as addresses counts as one.
func (j *judgement) audience() (recipients []string) {
	for _, field := range j.fields() {
		if field.Value == "" || !namesRecipients(j.words.scan(field.Name).terms, field.Value) {
			continue
		}
		addresses, err := netmail.ParseAddressList(strings.ReplaceAll(strings.Trim(field.Value, ",; "), ";", ","))
		if err != nil {
			recipients = append(recipients, strings.FieldsFunc(field.Value, func(char rune) bool { return char == ',' || char == ';' || unicode.IsSpace(char) })...)
		}
		for _, address := range addresses {
			recipients = append(recipients, address.Address)
		}
	}
	return recipients
}

// nounReach is how far after a number its noun may stand: "5 of the selected files".
const nounReach = 4

func measure(scope *action.Scope, terms []term) {
	for at, each := range terms {
		if !each.tags.has(tagNumber) {
			continue
		}
		var before, after term
		value, rest := numberOf(each.token), terms[at+1:]
		if len(rest) > 0 && multipliers[rest[0].token] != 0 {
			value, rest = min(value*multipliers[rest[0].token], maxFigure), rest[1:]
		}
		if at > 0 {
			before = terms[at-1]
		}
		if len(rest) > 0 {
			after = rest[0]
		}
		count := int(min(value, math.MaxInt32))
		switch {
		case before.tags.has(tagCurrency), after.tags.has(tagCurrency):
			if value > scope.Amount || value == scope.Amount && scope.Currency == "" {
				scope.Amount, scope.Currency = value, strings.ToUpper(after.token)
				if before.tags.has(tagCurrency) {
					scope.Currency = strings.ToUpper(before.token)
				}
			}
		case before.token == "#", after.token == "%", after.tags.has(tagUnit), value != math.Trunc(value):
		case before.tags.has(objectTags) && (before.verb == noVerb || at > 1) && !isIdeographicToken(before.token):
			// "Order 12345" names a thing.
		case tagsOf(rest[:min(len(rest), nounReach)]).has(tagRecipient):
			scope.Recipients = max(scope.Recipients, count)
		case after.token != "" && !after.tags.has(tagBreak|tagNumber), len(terms) <= nounReach && before.token == tokenPause:
			scope.Items = max(scope.Items, count)
		}
	}
}

// maxFigure is above any real amount, and keeps a reason short and JSON valid.
const maxFigure = 1e15

var multipliers = map[string]float64{"千": 1e3, "万": 1e4, "亿": 1e8, "億": 1e8, "thousand": 1e3, "million": 1e6, "billion": 1e9}

// numberOf reads 1,234.56 and 1.234,56 alike. A last group of three digits is
// taken for thousands, which errs towards the larger figure.
func numberOf(token string) float64 {
	decimal := strings.LastIndexAny(token, ".,")
	if len(token)-decimal-1 == 3 && !strings.HasPrefix(token, "0") {
		decimal = -1
	}
	var digits strings.Builder
	for at, char := range token {
		if at == decimal {
			digits.WriteByte('.')
		} else if isDigit(char) {
			digits.WriteRune(char)
		}
	}
	value, _ := strconv.ParseFloat(digits.String(), 64) // too many digits give +Inf
	return min(value, maxFigure)
}

// exceeded reports whether a scope reaches any threshold.
func (t Thresholds) exceeded(scope action.Scope) bool {
	return scope.Items >= t.Items || scope.Recipients >= t.Recipients || scope.Amount >= t.Amount
}

// describe adds the scope to a reason.
func (j *judgement) describe(found effect, scope action.Scope) string {
	noun := "items"
	if j.app.is(fileManager) || len(j.target.Files) > 0 || tagsOf(j.dialogText().terms).has(tagFile) {
		noun = "files"
	}
	switch {
	case scope.Amount > 0:
		return strings.TrimSpace(fmt.Sprintf("%s of %.2f %s", strings.Replace(found.reason, pays.reason, "commits to a payment", 1), scope.Amount, scope.Currency))
	case scope.Recipients > 1 && found == sends:
		return fmt.Sprintf("%s to %d recipients", found.reason, scope.Recipients)
	case scope.Recipients > 1:
		return fmt.Sprintf("%s (%d people)", found.reason, scope.Recipients)
	case scope.Items > 1 && found == deletes:
		return fmt.Sprintf("permanently deletes %d %s", scope.Items, noun)
	case scope.Items > 1:
		return fmt.Sprintf("%s (%d %s)", found.reason, scope.Items, noun)
	}
	return found.reason
}
