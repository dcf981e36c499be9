package shell

import (
	"path"
	"strings"
	"unicode"
)

// gitSetting judges a key that is being set. Many of git's keys name a program to run.
func (j *judge) gitSetting(setting word) {
	key, value, _ := strings.Cut(strings.ToLower(setting.text), "=")
	if !listed("plain git settings", key) && (key != "core.pager" || value != "cat") || strings.Contains(key, hole) {
		j.own(classes["redefines"])
	}
}

func (j *judge) gitConfig(c *call) []word {
	operands := c.operands
	if len(operands) > 0 && operands[0].text == "set" {
		operands = operands[1:]
	}
	if len(operands) > 1 && operands[0].text != "get" || len(operands) == 1 && (c.has("--unset") || operands[0].text == "edit") {
		j.gitSetting(operands[0])
	}
	return anything
}

// gitCheckout tells switching to a branch from putting files back, which loses their changes.
func (j *judge) gitCheckout(c *call) []word {
	restores := c.has("--") || len(c.operands) > 1
	for _, operand := range c.operands {
		extension := path.Ext(operand.text)
		isFile := len(extension) > 2 && !strings.ContainsFunc(extension[1:], func(char rune) bool { return !unicode.IsLetter(char) })
		restores = restores || isFile || !operand.exact() || strings.HasPrefix(operand.text, ".") || strings.HasSuffix(operand.text, "/") ||
			len(extension) == 2 && strings.Contains("chrm", extension[1:])
	}
	if restores {
		j.own(classes["discards"])
	}
	return anything
}
