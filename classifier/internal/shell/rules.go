package shell

import (
	"path"
	"slices"
	"strings"
)

// Rules are a policy's own commands. Each is a program and perhaps some of
// its arguments, in which a star stands for anything but a slash.
type Rules struct{ Allow, Confirm, Deny []string }

// applyRules notes the rules that name a command, and reports whether one allows it.
func (j *judge) applyRules(name string, arguments []word) bool {
	command := &j.report.Command
	mayBe := func(rule string) bool { return mayBeCommand(strings.Fields(rule), name, arguments) }
	denied, confirmed := slices.ContainsFunc(j.rules.Deny, mayBe), slices.ContainsFunc(j.rules.Confirm, mayBe)
	if denied || confirmed {
		command.Denied, command.Confirmed = command.Denied || denied, command.Confirmed || confirmed
		return false
	}
	return slices.ContainsFunc(j.rules.Allow, func(rule string) bool { return isCommand(strings.Fields(rule), name, arguments) })
}

// isCommand is strict, since it loosens: the command must begin with the rule's very words.
func isCommand(rule []string, name string, arguments []word) bool {
	if len(rule) == 0 || len(rule) > len(arguments)+1 || !matches(withoutSystemFolder(rule[0]), name) {
		return false
	}
	for at, pattern := range rule[1:] {
		if !arguments[at].exact() || !matches(pattern, arguments[at].text) {
			return false
		}
	}
	return true
}

// mayBeCommand is generous, since it tightens: "git push" covers "git -C x push" and "git $x".
func mayBeCommand(rule []string, name string, arguments []word) bool {
	if len(rule) == 0 || !matches(path.Base(rule[0]), path.Base(name)) {
		return false
	}
	for _, pattern := range rule[1:] {
		if !slices.ContainsFunc(arguments, func(argument word) bool {
			return argument.unknown() || matches(pattern, argument.text) || argument.vague && matches(argument.text, pattern) ||
				hasLetters(argument.text, pattern)
		}) {
			return false
		}
	}
	return true
}

// hasLetters finds the option "-r" in "-fr".
func hasLetters(cluster, option string) bool {
	isShort := func(text string) bool { return len(text) > 1 && text[0] == '-' && text[1] != '-' }
	return isShort(cluster) && isShort(option) && strings.Trim(option, cluster) == ""
}

func matches(pattern, text string) bool {
	// Most patterns are plain names, or differ from the text in their last character.
	if pattern == text || pattern == "" || firstWildcard(pattern) < 0 {
		return pattern == text
	}
	if last := pattern[len(pattern)-1]; strings.IndexByte("*?]", last) < 0 && (text == "" || text[len(text)-1] != last) {
		return false
	}
	matched, _ := path.Match(pattern, text) // a malformed pattern matches only itself
	return matched
}

func firstWildcard(text string) int {
	for at := range len(text) {
		if char := text[at]; char == '*' || char == '?' || char == '[' {
			return at
		}
	}
	return -1
}
