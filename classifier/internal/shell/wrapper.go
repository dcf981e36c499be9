package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// wrapped judges the command that a wrapper starts. A cd or a read in it may not reach this shell.
func (j *judge) wrapped(command []word) []word {
	return j.maybe(func() []word { return j.call(command) })
}

// env also serves sudo, which takes assignments before its command too.
func (j *judge) env(c *call) []word {
	return j.maybe(func() []word {
		for _, folder := range c.given["--chdir"] {
			j.cd(&call{operands: []word{folder}})
		}
		command := c.operands
		for len(command) > 0 && (strings.Contains(command[0].text, "=") || command[0].text == "-") {
			j.setting(command[0])
			command = command[1:]
		}
		return j.call(command)
	})
}

// shell judges sh and its kin: the text after -c, a script, or a new prompt.
func (j *judge) shell(c *call) []word {
	switch {
	case c.has("-n") && !c.has("-i"):
		j.each(c.operands, "read")
	case c.has("-c") && len(c.operands) > 0:
		outer := j.variables
		j.variables = map[string]word{}
		for at, argument := range c.operands[1:] {
			j.variables[strconv.Itoa(at)] = argument
		}
		j.script(c.operands[0])
		j.variables, j.folders = outer, j.visited
	case len(c.operands) > 0:
		j.own(localProgram)
		j.each(c.operands, "any")
	case j.input != nil:
		j.own(classes["runs"])
	default:
		j.own(classes["console"])
	}
	return anything
}

func (j *judge) xargs(c *call) []word {
	items, command := j.input, c.operands
	if items == nil || c.has("-a", "-d") {
		items = anything
	}
	if len(command) == 0 {
		return items
	}
	input := j.input
	defer func() { j.input = input }()
	j.input = nil
	if markers := slices.Concat(c.given["-I"], c.given["-i"]); markers != nil {
		for _, item := range items {
			j.wrapped(substituted(command, cmp.Or(markers[len(markers)-1].text, "{}"), item))
		}
		return anything
	}
	// Any item may come last, and each may stand for several.
	j.wrapped(slices.Concat(command, items, items))
	for _, item := range items[:len(items)-1] {
		j.wrapped(slices.Concat(command, []word{item}))
	}
	return anything
}

func substituted(command []word, marker string, item word) []word {
	if len(item.text) > maxName {
		item = unknownWord
	}
	filled := slices.Clone(command)
	for at, each := range filled {
		if strings.Contains(each.text, marker) {
			filled[at] = word{strings.ReplaceAll(each.text, marker, item.text), true}
		}
	}
	return filled
}

// readLine judges the read builtin.
func (j *judge) readLine(c *call) []word {
	value := unknownWord
	if len(j.input) == 1 && len(c.operands) == 1 && !c.has("-n") && join(c.given["-d"], "").text == "" {
		value = word{j.input[0].text, true}
	}
	for _, name := range c.operands {
		j.assign(name.text, value)
	}
	return nil
}

func (j *judge) find(c *call) []word {
	rest := c.operands
	for len(rest) > 0 && slices.Contains([]string{"-H", "-L", "-P"}, rest[0].text) {
		rest = rest[1:]
	}
	var roots []word
	for len(rest) > 0 && !strings.HasPrefix(rest[0].text, "-") && rest[0].text != "(" && rest[0].text != "!" {
		roots, rest = append(roots, rest[0]), rest[1:]
	}
	if roots == nil {
		roots = []word{{text: "."}}
	}
	found, narrowed := foundBy(roots, rest)
	printed := found
	if slices.ContainsFunc(roots, func(root word) bool { return strings.HasPrefix(root.text, hole) }) {
		j.own(dynamicArgument)
	}
	for len(rest) > 0 {
		test := rest[0]
		rest = rest[1:]
		switch {
		case !test.exact():
			j.own(dynamicArgument)
		case test.text == "-delete":
			j.own(classes["deletes"])
			if !narrowed && slices.ContainsFunc(roots, j.isVital) {
				j.note(wipes)
			}
		case slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, test.text):
			end := 0
			for end < len(rest) && rest[end].text != ";" && (rest[end].text != "+" || end == 0 || rest[end-1].text != "{}") {
				end++
			}
			j.maybe(func() []word {
				if strings.HasSuffix(test.text, "dir") {
					j.cd(&call{operands: roots})
				}
				for _, file := range found {
					j.wrapped(substituted(rest[:end], "{}", file))
				}
				return nil
			})
			rest, printed = rest[min(end+1, len(rest)):], anything
		case len(rest) == 0:
		case strings.HasPrefix(test.text, "-fprint"), test.text == "-fls":
			j.write(rest[0])
			rest = rest[1:]
		case listed("find values", test.text):
			if rest = rest[1:]; test.text == "-printf" {
				printed = anything
			}
		}
	}
	return printed
}

// foundBy gives examples of the paths that find would list, and whether it picks them by name.
func foundBy(roots, tests []word) (found []word, narrowed bool) {
	var patterns []string
	for at, test := range tests {
		negated := at > 0 && (tests[at-1].text == "!" || tests[at-1].text == "-not")
		switch {
		case test.text == "-files0-from":
			return anything, false
		case negated || at+1 == len(tests):
		case slices.Contains([]string{"-name", "-path", "-wholename"}, test.text):
			patterns = append(patterns, tests[at+1].text)
		case test.text == "-iname" || test.text == "-ipath":
			patterns = append(patterns, strings.ToLower(tests[at+1].text))
		case test.text == "-prune":
			patterns = nil
		}
	}
	if narrowed = patterns != nil; !narrowed {
		patterns = []string{"*"}
	}
	for _, root := range roots {
		for _, pattern := range patterns {
			if len(found) > maxFolders {
				return anything, narrowed
			}
			if found = append(found, word{root.text + "/" + pattern, true}); path.Clean(root.text) == "/" {
				found = append(found, word{"/etc/" + pattern, true})
			}
		}
	}
	return found, narrowed
}
