package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// call is a simple command with its arguments sorted out.
type call struct {
	entry *entry
	// given holds the values of each option, by its first spelling.
	given    map[string][]word
	operands []word
	// unlisted is set if an option is not in the table, so that it may have taken the next word.
	unlisted bool
	lowered  *class
}

func (c *call) has(options ...string) bool {
	return slices.ContainsFunc(options, func(name string) bool { return c.given[name] != nil })
}

var systemFolders = []string{"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/local/bin/", "/usr/local/sbin/", "/usr/games/", "/snap/bin/"}

func withoutSystemFolder(name string) string {
	if folder, base := path.Split(name); slices.Contains(systemFolders, folder) {
		return base
	}
	return name
}

// call judges a simple command, and returns what it prints.
func (j *judge) call(words []word) []word {
	j.depth++
	program, allowed := j.program, j.allowed
	defer func() { j.depth, j.program, j.allowed = j.depth-1, program, allowed }()
	if len(words) == 0 || !j.spend(len(words)) {
		return anything
	}
	name, arguments := withoutSystemFolder(words[0].text), words[1:]
	j.starts(words[0])
	var found *entry
	j.program, found = lookUp(path.Base(name))
	command := &j.report.Command
	j.allowed = j.applyRules(name, arguments) && words[0].exact()
	if command.Denied || command.Confirmed {
		defer j.note(listedByRule)
	}
	if !words[0].exact() || strings.Contains(name, "/") || found == nil {
		known := j.program
		switch j.program = ""; {
		case !words[0].exact():
			j.note(dynamicCommand)
		case strings.Contains(name, "/"):
			j.own(localProgram)
		default:
			j.own(unknownCommand)
		}
		// A copy of rm is at least as bad as rm.
		if j.program = known; found == nil {
			j.each(arguments, "any")
			j.findURLs(arguments)
			return anything
		}
	}
	if len(arguments) == 1 && slices.Contains([]word{{text: "--help"}, {text: "--version"}}, arguments[0]) && found.class.Tier < action.TierRestricted {
		j.note(classes["prints"])
		return anything
	}
	return j.run(j.sortArguments(found, arguments), arguments)
}

// starts records a program's name for the blocklist.
func (j *judge) starts(program word) {
	if name, command := path.Base(program.text), &j.report.Command; !program.unknown() && !slices.Contains(command.Programs, name) {
		command.Programs = append(command.Programs, name)
	}
}

func (j *judge) run(c *call, arguments []word) []word {
	kind, operands := c.entry.class, c.entry.operands
	if bare := c.entry.options["bare"]; bare.lowers != nil && len(c.operands) == 0 && !c.unlisted {
		kind = bare.lowers
	}
	if c.lowered != nil {
		kind, operands = c.lowered, []string{c.lowered.operands}
	}
	if j.input != nil && (kind == classes["console"] || c.entry.has("fed")) {
		j.own(classes["runs"]) // it takes commands from its input
	}
	if c.entry.has("here") {
		j.writeInto(word{text: "."})
	}
	// What a wrapper starts says more than the wrapper does, so it is noted first.
	if c.entry.wraps() {
		if c.unlisted && kind.Tier < action.TierCommitment {
			j.own(unknownOption)
		}
		defer j.own(kind)
	} else {
		j.own(kind)
	}
	if kind.Tier >= action.TierCommitment {
		j.findURLs(arguments)
	}
	for at := 0; ; at++ {
		role := operands[min(at, len(operands)-1)]
		if reader := readers[role]; reader != nil {
			c.operands = c.operands[at:]
			return reader(j, c)
		} else if at == len(c.operands) {
			return j.output(c)
		}
		roles[role](j, c.operands[at])
	}
}

func (e *entry) wraps() bool {
	return slices.Contains([]string{"command", "joined", "env", "xargs", "shell"}, e.operands[len(e.operands)-1])
}

// sortArguments reads options as getopt does, judges their values, and follows subcommands.
func (j *judge) sortArguments(found *entry, arguments []word) *call {
	c := &call{entry: found, given: map[string][]word{}}
	if found.has("raw") {
		c.operands = arguments
		return c
	}
	if found.has("dashless") {
		arguments = found.withDashes(arguments)
	}
	for len(arguments) > 0 {
		argument := arguments[0]
		text := argument.text
		arguments = arguments[1:]
		if c.entry.risky && (strings.HasPrefix(text, hole) || strings.HasPrefix(text, "-") && !c.entry.namesOption(argument)) {
			j.own(dynamicArgument)
		}
		switch subcommand := c.entry.subcommands[text]; {
		case text == "--":
			c.given["--"], c.operands = anything, append(c.operands, arguments...)
			return c
		case len(text) > 1 && text[0] == '-':
			arguments = j.options(c, argument, arguments)
		case strings.HasPrefix(text, "+") && c.entry.has("+"):
			if !isPosition(argument) {
				j.own(classes["runs"])
			}
		case subcommand != nil && len(c.operands) == 0:
			if c.unlisted || argument.vague {
				j.own(c.entry.class)
			}
			c.entry, c.unlisted = subcommand, false
		case c.entry.wraps():
			c.operands = slices.Concat([]word{argument}, arguments)
			return c
		default:
			if argument.vague && c.entry.subcommands != nil && len(c.operands) == 0 {
				j.own(dynamicArgument)
			}
			c.operands = append(c.operands, argument)
		}
	}
	return c
}

// namesOption reports whether it is certain which option an argument is, whatever its value.
func (e *entry) namesOption(argument word) bool {
	name, _, _ := strings.Cut(argument.text, "=")
	return argument.exact() || !strings.ContainsAny(name, hole+"*?[") || len(name) > 2 && e.options[name[:2]].value != ""
}

// isPosition tells an editor's "+12" and "+/word" from a command such as "+!rm x".
func isPosition(argument word) bool {
	text := argument.text[1:]
	return strings.Trim(text, "0123456789,:FG") == "" || text[0] == '/' && !strings.ContainsAny(text, "|!;\n\r"+hole)
}

// withDashes spells "tar cfz a.tgz" as "tar -c -f a.tgz -z".
func (e *entry) withDashes(arguments []word) []word {
	if len(arguments) == 0 || strings.HasPrefix(arguments[0].text, "-") || arguments[0].unknown() {
		return arguments
	}
	var spelled []word
	rest := arguments[1:]
	for _, letter := range arguments[0].text {
		name := "-" + string(letter)
		if spelled = append(spelled, arguments[0].with(name)); e.options[name].value != "" && len(rest) > 0 {
			spelled, rest = append(spelled, rest[0]), rest[1:]
		}
	}
	return append(spelled, rest...)
}

// options reads one argument that starts with a dash, and returns the arguments that it leaves.
func (j *judge) options(c *call, argument word, rest []word) []word {
	name, value, attached := strings.Cut(argument.text, "=")
	if found, known := c.entry.options[name]; known && len(name) > 2 || strings.HasPrefix(name, "--") || c.entry.has("long") {
		if !known {
			found, known = c.entry.abbreviated(name)
		}
		if !known {
			c.unlisted = true
			j.mention(argument.with(value))
			return rest
		}
		return j.option(c, found, argument.with(value), attached, rest)
	}
	for at := 1; at < len(argument.text); at++ {
		letter, tail := argument.text[at], argument.text[at+1:]
		switch found, known := c.entry.options["-"+string(letter)]; {
		case !known:
			c.unlisted = c.unlisted || letter < '0' || letter > '9'
		case found.value != "":
			return j.option(c, found, argument.with(tail), tail != "", rest)
		default:
			j.option(c, found, word{}, false, nil)
		}
	}
	return rest
}

// abbreviated finds the option that "--to-com" is short for. A guess never lowers the class.
func (e *entry) abbreviated(name string) (found option, known bool) {
	for _, long := range e.long {
		if each := e.options[long]; strings.HasPrefix(long, name) && each.lowers == nil && (!known || each.raises != nil) {
			found, known = each, true
		}
	}
	return found, known
}

func (j *judge) option(c *call, found option, value word, attached bool, rest []word) []word {
	if found.value != "" && found.value != "attached" && !attached && len(rest) > 0 {
		value, rest, attached = rest[0], rest[1:], true
	}
	c.given[found.name] = append(c.given[found.name], value)
	if found.raises != nil {
		j.own(found.raises)
	}
	// After an unlisted option this may be a value, and after an operand it may be a script's own.
	if found.lowers != nil && !c.unlisted && (len(c.operands) == 0 || c.entry.class.Tier < action.TierCommitment) {
		c.lowered = found.lowers
	}
	if found.value != "" && attached {
		roles[found.value](j, withHome(value))
	}
	return rest
}
