package shell

import (
	"path"
	"regexp"
	"strings"
)

var dateField = regexp.MustCompile(`%[-_0^]?[a-zA-Z]`)

// output gives examples of what a command prints, for the few whose output
// is commonly made an argument: "$(date +%F)", "ls *.txt | xargs wc".
func (j *judge) output(c *call) []word {
	operands := c.operands
	switch j.program {
	case "whoami", "hostname", "nproc", "id", "seq", "uname", "wc":
		if !c.has("-f") && (j.program != "wc" || len(operands) == 0) {
			return []word{number}
		}
	case "pwd":
		return []word{j.variable("PWD")}
	case "mktemp":
		if len(operands) == 0 && !c.has("-p") {
			return []word{{"/tmp/tmp.0", true}}
		}
	case "date":
		if len(operands) == 0 {
			return []word{number}
		}
		if text := dateField.ReplaceAllString(strings.TrimPrefix(operands[0].text, "+"), "0"); !strings.Contains(operands[0].text, "%n") && !strings.Contains(operands[0].text, "%t") {
			return []word{{text, true}}
		}
	case "echo":
		if text := join(operands, " "); !strings.ContainsAny(text.text, `\'"`) && !strings.HasPrefix(text.text, "-") {
			return j.split(text)
		}
	case "basename":
		if len(operands) > 0 && !c.unlisted {
			return []word{{strings.TrimSuffix(path.Base(operands[0].text), join(operands[1:], "").text), true}}
		}
	case "dirname":
		if len(operands) == 1 && !operands[0].unknown() {
			return []word{{path.Dir(operands[0].text), true}}
		}
	case "realpath", "readlink":
		if len(operands) == 1 && len(j.folders) == 1 {
			return []word{{j.places(operands[0])[0], true}}
		}
	case "which":
		if len(operands) == 1 {
			return []word{{path.Join("/usr/bin", operands[0].text), true}}
		}
	case "ls":
		if len(operands) == 0 || len(operands) == 1 && !operands[0].vague && !c.has("-d") {
			return []word{{"*", true}}
		}
		return operands
	case "git":
		if c.entry == programs()["git"].subcommands["ls-files"] && !c.has("--format") || c.has("--name-only") && !c.has("--format") {
			return []word{{"*", true}}
		}
	case "sort", "uniq", "head", "tail", "tac", "shuf":
		if len(operands) == 0 && j.input != nil && !c.has("-c", "-e") {
			return j.input
		}
	}
	return anything
}

func (j *judge) split(text word) []word {
	var words []word
	for piece := range strings.FieldsSeq(text.text) {
		words = append(words, text.with(piece))
	}
	j.spend(len(words))
	return words
}
