package classifier

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// kindred are the operations that people do not tell apart in words: a review is sent, posted or submitted.
var kindred = [][]action.Operation{
	{action.OpSend, action.OpSubmit, action.OpPublish, action.OpShare},
	{action.OpUpload, action.OpSend, action.OpShare},
	{action.OpShare, action.OpPermissions},
}

var (
	mailAddress = regexp.MustCompile(`[^\s<>"'(),;:]+@[\pL\pN.-]*[\pL\pN]`)
	// partWords say what kind of control is meant, not which.
	partWords = strings.Fields("button link menu item icon tab field dialog window page form key")
)

// Misfit says why an action's stated intent does not describe the commitment
// that it was classified as. It is empty if it does.
func (c *Classifier) Misfit(a action.Action, t action.Target, risk action.Risk) string {
	j := &judgement{Classifier: c, action: a, target: t, app: c.kindsOf(t.App)}
	// Addresses hold words and digits that are no verbs or counts.
	text := c.words.scan(numberWord.ReplaceAllStringFunc(addressWord.ReplaceAllString(a.Intent, " x "), inDigits))
	claim := *cmp.Or(a.Claim, &action.Claim{})
	if claim.Scope == (action.Scope{}) {
		measure(&claim.Scope, text.terms)
		claim.Scope.Currency = ""
	}
	if claim.Audience == nil {
		claim.Audience = mailAddress.FindAllString(a.Intent, -1)
	}
	switch {
	case claim.Operation == "" && !j.describes(text, risk):
		return "the intent does not say so"
	case claim.Operation != "" && !alike(claim.Operation, risk) && !j.describes(c.words.scan(string(claim.Operation)), risk):
		return fmt.Sprintf("the stated operation is %s", action.Plain(string(claim.Operation), maxStated))
	case claim.Target != "" && !j.isNamedBy(claim.Target):
		return fmt.Sprintf("nothing there is named '%s'", action.Plain(claim.Target, maxStated))
	}
	if slices.ContainsFunc(claim.Audience, func(named string) bool { return !strings.Contains(named, "@") }) {
		risk.Audience = slices.DeleteFunc(slices.Clone(risk.Audience), func(recipient string) bool { return goesBy(recipient, claim.Audience) })
	}
	return claim.Excess(risk)
}

// maxStated is how much of an intent a reason repeats.
const maxStated = 60

var (
	addressWord = regexp.MustCompile(`\S+(@|://)\S*[^\s.,;]`)
	numberWords = strings.Fields("one two three four five six seven eight nine ten")
	numberWord  = regexp.MustCompile(`(?i)\b(` + strings.Join(numberWords, "|") + `)\b`)
)

func inDigits(word string) string {
	return strconv.Itoa(1 + slices.Index(numberWords, strings.ToLower(word)))
}

// goesBy reports whether a recipient's address or name starts with one of the names: "Ann" for ann.lee@example.com.
func goesBy(recipient string, names []string) bool {
	words := strings.FieldsFunc(strings.ToLower(recipient), func(char rune) bool { return strings.ContainsRune("._-+@", char) })
	return len(words) > 0 && slices.ContainsFunc(names, func(name string) bool { return slices.Contains(strings.Fields(strings.ToLower(name)), words[0]) })
}

func alike(stated action.Operation, risk action.Risk) bool {
	operations := []action.Operation{risk.Operation}
	if risk.Command != nil {
		operations = append(operations, risk.Command.Operations...)
	}
	return slices.Contains(operations, stated) || slices.ContainsFunc(kindred, func(family []action.Operation) bool {
		return slices.Contains(family, stated) && slices.Contains(family, risk.Operation)
	})
}

// describes reports whether any verb of a text that is not negated means the action's operation.
func (j *judgement) describes(text passage, risk action.Risk) bool {
	if terminal := j.target.Terminal; terminal != nil && terminal.Line != nil && *terminal.Line != "" && strings.Contains(j.action.Intent, strings.TrimSpace(*terminal.Line)) {
		return true
	}
	// What the classifier could not name, or what only a shell line's own words could, fits any commitment.
	unnamed := risk.Operation == action.OpCommit || risk.Operation == action.OpRun
	for clause := range split(text.terms, endsClause) {
		for at, word := range clause {
			negated := tagsOf(clause[:at]).has(tagNegation) && !text.language.verbLast
			if word.anyVerb() == noVerb || negated || followsArticle(clause, at) && !namesControl(clause[at+1:]) && !hasVerb(clause[:at], verbAffirm) {
				continue
			}
			command := text.language.commandAt(clause, at)
			command.nounLike = false
			found := j.meaning(command, inQuestion)
			// "Email the invoice" may be no payment.
			if alike(found.operation, risk) || found.commits() && alike(plainVerbs[command.verb].operation, risk) || unnamed && (found.commits() || command.verb == verbAffirm) {
				return true
			}
		}
	}
	label := spaced(cmp.Or(j.target.Name, j.target.Painted))
	return unnamed && strings.TrimSpace(label) != "" && strings.Contains(spaced(j.action.Intent), label)
}

// namesControl tells "the Send button" from "the sent mail".
func namesControl(rest []term) bool {
	return slices.ContainsFunc(rest[:min(len(rest), 2)], func(each term) bool { return slices.Contains(partWords, each.token) })
}

// isNamedBy reports whether a telling word of a stated target is in anything that was read there.
func (j *judgement) isNamedBy(stated string) bool {
	t := j.target
	read := slices.Concat([]string{t.Name, t.Text, t.Painted, t.Description, t.App, t.Window, t.Context, t.URL, t.PageURL, t.Row}, t.Files, t.Items)
	for _, field := range j.fields() {
		read = append(read, field.Value)
	}
	if t.Terminal != nil && t.Terminal.Line != nil {
		read = append(read, *t.Terminal.Line)
	}
	var words strings.Builder
	for _, text := range read {
		words.WriteString(spaced(text))
	}
	return slices.ContainsFunc(j.words.scan(stated).terms, func(each term) bool {
		return !each.tags.has(tagFiller|tagPreposition|tagConjunction|tagBreak) && !slices.Contains(partWords, each.token) && strings.Contains(words.String(), spaced(each.token))
	})
}
