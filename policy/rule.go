package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/strictyaml"
)

// rule is a rule or a prohibition, which is a rule that denies in an earlier layer.
type rule struct {
	name, id, reason string
	decision         action.Decision
	match            []test
	when             *expression
	expect           *action.Postcondition
	// condition is match and when, as the brief words them.
	condition string
}

type test func(*Request) bool

// firstMatch returns the verdict of the first rule that applies or cannot be evaluated.
func firstMatch(rules []rule, request *Request) (verdict action.Verdict, found bool) {
	for index := range rules {
		rule := &rules[index]
		switch applies, err := rule.appliesTo(request); {
		case err != nil:
			return deny(rule.id, "the condition of '%s' failed: %s", rule.name, plain(err.Error())), true
		case applies:
			return rule.verdict(request), true
		}
	}
	return action.Verdict{}, false
}

func (r *rule) appliesTo(request *Request) (bool, error) {
	for _, passes := range r.match {
		if !passes(request) {
			return false, nil
		}
	}
	if r.when == nil {
		return true, nil
	}
	return r.when.holds(request)
}

var rulings = map[action.Decision]string{
	action.Deny: "forbids", action.Handoff: "leaves to a person", action.Confirm: "wants confirmed",
	action.Announce: "allows", action.Execute: "allows",
}

func (r *rule) verdict(request *Request) action.Verdict {
	reason := r.reason
	if reason == "" {
		reason = fmt.Sprintf("%s, which the rule '%s' %s", request.Risk.Reason, r.name, rulings[r.decision])
	}
	return action.Verdict{Decision: r.decision, Rule: r.id, Reason: reason, Postcondition: r.expect}
}

func (b *builder) rule(list string, section prohibitionSection, decision action.Decision) rule {
	built := rule{
		name: section.Name.Value, id: b.uniqueID(list, section.Name), decision: decision,
		reason: strings.Join(strings.Fields(section.Reason), " "),
	}
	if len(section.Match) == 0 && section.When == nil {
		b.report(section.Name.At, errors.New(`expected "match" or "when"; to cover every action, write when: "true"`))
	}
	var conditions []string
	for _, name := range slices.Sorted(maps.Keys(section.Match)) {
		values := each(section.Match[name], func(value strictyaml.Text) string { return value.Value })
		conditions = append(conditions, string(name)+" is "+strings.Join(values, " or "))
		if len(section.Match[name]) == 0 {
			b.report(section.Name.At, fmt.Errorf("%s has no value to match", name))
		}
		built.match = append(built.match, b.test(name, section.Match[name]))
	}
	if section.When != nil {
		var err error
		built.when, err = compileExpression(section.When.Value)
		b.report(section.When.At, err)
		conditions = append(conditions, strings.Join(strings.Fields(section.When.Value), " "))
	}
	built.condition = strings.Join(conditions, " and ")
	return built
}

// test passes if the field has any one of the values.
func (b *builder) test(name fieldName, values []strictyaml.Text) test {
	fact := fields[string(name)]
	var globs []glob
	var comparisons []func(float64) bool
	for _, value := range values {
		switch fact.sample().(type) {
		case int, float64:
			comparison, err := parseComparison(value.Value)
			comparisons = append(comparisons, comparison)
			b.report(value.At, err)
		default:
			pattern, err := b.pattern(name, value.Value)
			globs = append(globs, newGlob(pattern))
			if strings.HasSuffix(string(name), ".role") && strings.EqualFold(pattern, "button") {
				globs = append(globs, newGlob("push button")) // the log's lines call it a button
			}
			b.report(value.At, err)
		}
	}
	compares := func(number float64) bool {
		return slices.ContainsFunc(comparisons, func(holds func(float64) bool) bool { return holds(number) })
	}
	return func(request *Request) bool {
		switch value := fact.read(request).(type) {
		case int:
			return compares(float64(value))
		case float64:
			return compares(value)
		case string:
			return matchesAny(globs, []string{value})
		case []string:
			return matchesAny(globs, value)
		default:
			return matchesAny(globs, []string{fmt.Sprint(value)})
		}
	}
}

// pattern spells a value as requests do, and refuses one that could never
// match, since a misspelt prohibition would otherwise be silently off.
func (b *builder) pattern(name fieldName, value string) (string, error) {
	fact := fields[string(name)]
	_, isBool := fact.sample().(bool)
	switch {
	case isBool:
		return strictyaml.Choose("value", value, []string{"true", "false"})
	case value == "" || value == "*":
	case fact.choices != nil:
		return strictyaml.Choose("value", value, fact.choices)
	case strings.Contains(value, "*"):
	case name == "role":
		return strictyaml.Choose("role", value, b.policy.roleNames())
	case name == "action.key", name == "action.held":
		key, err := action.ParseKeystroke(value)
		return key.String(), err
	case strings.HasSuffix(string(name), ".origin"):
		var spelled origin
		err := spelled.UnmarshalText([]byte(value))
		return string(spelled), err
	case strings.HasSuffix(string(name), ".host"):
		var spelled hostPattern
		if err := spelled.UnmarshalText([]byte(value)); err != nil || spelled.port != "" || strings.Contains(value, "/") {
			return "", fmt.Errorf("got %.80q, expected a host with no scheme, port or path", value)
		}
		return cmp.Or(spelled.host, spelled.network.Addr().String()), nil
	}
	return value, nil
}

func parseComparison(text string) (func(float64) bool, error) {
	text = strings.TrimSpace(text)
	digits := strings.TrimLeft(text, "<>=")
	operator := text[:len(text)-len(digits)]
	bound, err := strictyaml.Number(strings.TrimSpace(digits))
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"", "<", "<=", ">", ">="}, operator) {
		return nil, fmt.Errorf("got %q before the number, expected nothing, <, <=, > or >=", operator)
	}
	below, above := strings.Contains(operator, "<"), strings.Contains(operator, ">")
	equal := operator == "" || strings.Contains(operator, "=")
	return func(number float64) bool {
		return below && number < bound || above && number > bound || equal && number == bound
	}, nil
}
