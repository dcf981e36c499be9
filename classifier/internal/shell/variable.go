package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// usualValues are examples of what every shell has set. Assigning one is a finding, so they can be relied on.
var usualValues = map[string]word{
	"HOME": {someHome, true}, "USER": {"user", true}, "LOGNAME": {"user", true}, "HOSTNAME": {"host", true}, "SHELL": {"/bin/bash", true},
	"TMPDIR": {"/tmp", true}, "RANDOM": number, "UID": number, "PPID": number, "SECONDS": number, "$": number, "?": number, "#": number, "!": number,
}

func listed(list, name string) bool {
	return slices.ContainsFunc(names()[list], func(pattern string) bool { return matches(pattern, name) })
}

func (j *judge) assign(name string, value word) {
	j.checkSubscript(word{text: name})
	j.checkSubscript(value)
	name, _, indexed := strings.Cut(strings.TrimSuffix(name, "+"), "[")
	if _, usual := usualValues[name]; usual || strings.Contains(name, hole) || listed("steering variables", name) && !listed("plain variables", name) {
		j.note(classes["redefines"])
	}
	if j.note(setsVariable); indexed {
		value = unknownWord
	}
	j.variables[name] = value
}

var runningSubscript = regexp.MustCompile("(?s)\\w\\[.*(\\$\\(|`)")

// checkSubscript catches 'a[$(command)]', which bash runs wherever it takes the text for a number or a name.
func (j *judge) checkSubscript(value word) {
	if runningSubscript.MatchString(value.text) {
		j.note(dynamicCommand)
	}
}

func (j *judge) assignment(written *syntax.Assign) {
	value := j.joined(written.Value)
	if written.Index != nil {
		j.embedded(written.Index)
	}
	if written.Array != nil {
		j.embedded(written.Array)
	}
	if written.Append || written.Index != nil || written.Array != nil {
		j.checkSubscript(value)
		value = unknownWord
	}
	j.assign(written.Name.Value, value)
}

// declare judges export, declare and their kin.
func (j *judge) declare(clause *syntax.DeclClause) {
	j.applyRules(clause.Variant.Value, nil)
	for _, each := range clause.Args {
		switch {
		case each.Name == nil:
			for _, argument := range j.words([]*syntax.Word{each.Value}) {
				if !strings.HasPrefix(argument.text, "-") {
					j.setting(argument)
				} else if !argument.exact() || strings.Trim(argument.text, "-aAfFgprx") != "" {
					j.note(classes["redefines"]) // a second name for a variable, or one that changes what it is given
				}
			}
		case !each.Naked:
			j.assignment(each)
		case each.Index != nil:
			j.embedded(each.Index)
		}
	}
}

// setting judges an argument of the form NAME=VALUE.
func (j *judge) setting(argument word) {
	name, value, found := strings.Cut(argument.text, "=")
	if !found {
		value = hole
	}
	j.assign(name, argument.with(value))
}

func (j *judge) variable(name string) word {
	if value, assigned := j.variables[name]; assigned {
		return value
	}
	if value, usual := usualValues[name]; usual {
		return value
	}
	if name == "PWD" && len(j.folders) == 1 {
		return word{j.folders[0], true}
	}
	if listed("secret variables", name) {
		j.note(touchesSecret)
	}
	return unknownWord
}

// parameter expands $name, and the forms of ${name...} that rename files.
func (j *judge) parameter(written *syntax.ParamExp) word {
	if written.Param == nil {
		j.note(unparsed)
		return unknownWord
	}
	value := j.variable(written.Param.Value)
	indexes := []syntax.ArithmExpr{written.Index}
	if written.Slice != nil {
		indexes = append(indexes, written.Slice.Offset, written.Slice.Length)
	}
	for _, index := range indexes {
		if index != nil {
			j.embedded(index)
			value = unknownWord
		}
	}
	if written.Excl {
		value = unknownWord
	}
	switch {
	case written.Length:
		return number
	case written.Repl != nil:
		old, replacement := j.joined(written.Repl.Orig), j.joined(written.Repl.With)
		if !old.exact() || !replacement.exact() || old.text == "" || strings.ContainsAny(old.text[:1], "#%") || strings.ContainsAny(replacement.text, "/&") {
			return unknownWord
		}
		if written.Repl.All {
			return value.with(strings.ReplaceAll(value.text, old.text, replacement.text[:min(len(replacement.text), maxName)]))
		}
		return value.with(strings.Replace(value.text, old.text, replacement.text, 1))
	case written.Exp != nil:
		return j.operate(written.Param.Value, value, written.Exp)
	}
	return value
}

// maxName is the longest name of a file.
const maxName = 255

func (j *judge) operate(name string, value word, operation *syntax.Expansion) word {
	operand := j.joined(operation.Word)
	switch operator := operation.Op.String(); {
	case operator == "@" && operand.text == "P":
		j.note(dynamicCommand) // expands the value as a prompt
	case strings.HasSuffix(operator, "="):
		j.checkSubscript(operand)
		j.assign(name, unknownWord)
	case value.unknown() || operand.unknown() || value.text == "":
	case strings.HasSuffix(operator, "-"), strings.HasSuffix(operator, "?"):
		return value
	case operator == ",," && operand.text == "":
		return value.with(strings.ToLower(value.text))
	case operator == "^^" && operand.text == "":
		return value.with(strings.ToUpper(value.text))
	case (operator[0] == '%' || operator[0] == '#') && len(value.text) <= maxName && len(operand.text) <= maxName:
		return value.with(trimmed(value.text, operand.text, operator))
	}
	return unknownWord
}

// trimmed removes the shortest or longest start or end that fits a pattern.
func trimmed(text, pattern, operator string) string {
	slashless := strings.NewReplacer("/", "\x01") // a star crosses slashes here
	flat, pattern := slashless.Replace(text), slashless.Replace(pattern)
	for step := range len(text) + 1 {
		length := step
		if len(operator) == 2 {
			length = len(text) - step
		}
		if operator[0] == '#' && matches(pattern, flat[:length]) {
			return text[length:]
		} else if operator[0] == '%' && matches(pattern, flat[len(text)-length:]) {
			return text[:len(text)-length]
		}
	}
	return text
}
