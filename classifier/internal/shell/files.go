package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// transfer judges where sources end up, and returns them.
func (j *judge) transfer(c *call) []word {
	sources, targets := c.operands, c.given["-t"]
	if last := len(sources) - 1; targets == nil && last > 0 {
		sources, targets = sources[:last], sources[last:]
	} else if targets == nil {
		targets = []word{{text: "."}}
	}
	for _, target := range targets {
		j.writeInto(target)
		for _, source := range sources {
			// The target may be a folder, in which the source keeps its name.
			name := path.Base(source.text)
			if c.has("--parents") {
				name = source.text
			}
			if !isStream(target.text) && (!strings.HasPrefix(name, ".") || path.Ext(target.text) == "" || strings.HasSuffix(target.text, ".")) {
				j.write(word{target.text + "/" + name, true})
			}
		}
		if isStream(target.text) && j.program != "cp" {
			j.note(classes["deletes"])
		}
	}
	return sources
}

func (j *judge) cp(c *call) []word {
	if c.has("-s") {
		return j.ln(c)
	}
	for _, source := range j.transfer(c) {
		if j.read(source); source.text == "/dev/null" || source.text == "/dev/zero" {
			j.own(empties)
		}
	}
	for _, mode := range c.given["-m"] {
		j.mode(mode)
	}
	return anything
}

func (j *judge) mv(c *call) []word {
	j.each(j.transfer(c), "move")
	return anything
}

// ln counts as writing to what it links to, since a later line can do that through the link.
func (j *judge) ln(c *call) []word {
	j.each(j.transfer(c), "write")
	return anything
}

func (j *judge) rsync(c *call) []word {
	if !slices.ContainsFunc(c.operands, isRemote) {
		return j.cp(c)
	}
	if isRemote(c.operands[len(c.operands)-1]) {
		j.own(classes["uploads"])
	} else {
		j.own(classes["connects"])
	}
	j.each(c.operands, "remote")
	return anything
}

func (j *judge) rm(c *call) []word {
	for _, file := range c.operands {
		// An unset variable before "/*" leaves the root.
		emptied := file.with(strings.ReplaceAll(file.text, hole, ""))
		if c.has("-r") && emptied.text != "" && j.isVital(emptied) {
			j.note(wipes)
		}
		if j.mention(file); j.allowed {
			j.write(file)
		}
	}
	return anything
}

func (j *judge) dd(c *call) []word {
	for _, operand := range c.operands {
		switch key, value, _ := strings.Cut(operand.text, "="); key {
		case "if":
			j.read(withHome(operand.with(value)))
		case "of":
			j.write(withHome(operand.with(value)))
		}
	}
	return anything
}

func (j *judge) tar(c *call) []word {
	for _, archive := range c.given["-f"] {
		switch {
		case isRemote(archive) && !archive.unknown() && !c.has("--force-local"):
			j.own(classes["uploads"])
			j.host(archive)
		case c.has("-c"):
			j.write(archive)
		default:
			j.read(archive)
		}
	}
	j.maybe(func() []word {
		for _, folder := range c.given["-C"] {
			j.cd(&call{operands: []word{folder}})
		}
		if c.has("-x") && !c.has("-O") {
			j.writeInto(word{text: "."})
			j.each(c.operands, "write")
		} else if c.has("-c") {
			j.each(c.operands, "read")
		}
		return nil
	})
	return anything
}

// openMode fits the modes that set an ID bit or let everyone write.
var openMode = regexp.MustCompile(`^0*[2-7][0-7]{3}$|^[0-7]*[2367]$|[+=][rwxXt]*s|[ao][ugoa]*[+=][rxXt]*[wug]`)

func (j *judge) mode(mode word) {
	if !mode.exact() || openMode.MatchString(mode.text) {
		j.own(classes["grants"])
	}
}

func (j *judge) chmod(c *call) []word {
	files := c.operands
	if !c.unlisted && len(files) > 0 { // otherwise the mode looked like an option: -x
		j.mode(files[0])
		files = files[1:]
	}
	if c.has("-R") && slices.ContainsFunc(files, j.isVital) {
		j.own(classes["grants"])
	}
	j.each(files, "write")
	return anything
}

// convert judges a program that reads its operands, writes the last, and also takes URLs.
func (j *judge) convert(c *call) []word {
	for at, operand := range slices.Concat(c.operands, c.given["-i"]) {
		_, file, prefixed := strings.Cut(operand.text, ":") // png:out, @list
		if !prefixed {
			file = strings.TrimPrefix(operand.text, "@")
		}
		switch {
		case hasScheme(operand.text):
			j.document(operand)
		case at == len(c.operands)-1 && at+len(c.given["-i"]) > 0:
			j.write(withHome(operand.with(file)))
		default:
			j.read(withHome(operand.with(file)))
		}
	}
	return anything
}

// grep's first operand is its pattern, unless an option gave one.
func (j *judge) grep(c *call) []word {
	files := c.operands
	if !c.has("-e", "-f") && len(files) > 0 {
		files = files[1:]
	}
	j.each(files, "read")
	switch {
	case c.has("-l") && len(files) == 0:
		return []word{{"*", true}}
	case c.has("-l"):
		found, _ := foundBy(files, nil)
		return found
	case len(files) == 0 && j.input != nil && !c.has("-o", "-r"):
		return j.input
	}
	return anything
}
