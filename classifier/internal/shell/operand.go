package shell

import (
	"path"
	"slices"
	"strings"
)

var (
	// roles judge one operand, or the value of an option.
	roles map[string]func(*judge, word)
	// readers judge all the remaining operands together, and return what the command prints.
	readers map[string]func(*judge, *call) []word
)

// These are set here because they lead back to the table that names them.
func init() {
	ignore := func(*judge, word) {}
	roles = map[string]func(*judge, word){
		"text": ignore, "attached": ignore,
		"any": (*judge).mention, "read": (*judge).read, "write": (*judge).write, "move": (*judge).move,
		"into": (*judge).writeInto, "create": (*judge).create, "view": (*judge).view, "document": (*judge).document,
		"host": (*judge).host, "url": (*judge).url, "remote": (*judge).remote, "page": (*judge).page, "data": (*judge).data,
		"line": (*judge).script, "program": (*judge).starts, "variable": (*judge).setting, "name": (*judge).checkSubscript,
		"setting": (*judge).shellOption, "git": (*judge).gitSetting,
	}
	readers = map[string]func(*judge, *call) []word{
		"command": func(j *judge, c *call) []word { return j.wrapped(c.operands) },
		"joined":  func(j *judge, c *call) []word { j.script(join(c.operands, " ")); return anything },
		"env":     (*judge).env, "xargs": (*judge).xargs, "shell": (*judge).shell, "find": (*judge).find, "cd": (*judge).cd,
		"readline": (*judge).readLine, "grep": (*judge).grep, "sed": (*judge).sed, "awk": (*judge).awk,
		"cp": (*judge).cp, "mv": (*judge).mv, "ln": (*judge).ln, "rm": (*judge).rm, "dd": (*judge).dd, "tar": (*judge).tar,
		"chmod": (*judge).chmod, "convert": (*judge).convert, "rsync": (*judge).rsync,
		"checkout": (*judge).gitCheckout, "config": (*judge).gitConfig,
	}
}

func (j *judge) each(operands []word, role string) {
	for _, operand := range operands {
		roles[role](j, operand)
	}
}

// view judges what a desktop program is asked to show.
func (j *judge) view(operand word) {
	if hasScheme(operand.text) {
		j.page(operand)
		return
	}
	if j.read(operand); slices.Contains(names()["launchers"], strings.ToLower(path.Ext(operand.text))) {
		j.starts(operand)
		j.own(localProgram)
	}
}

// document judges what an editor is asked to open. Saving it passes as an edit, so opening counts as writing.
func (j *judge) document(operand word) {
	if hasScheme(operand.text) {
		j.own(classes["connects"])
		j.url(operand)
		return
	}
	j.write(operand)
}

// data judges what curl is asked to send: "@file" and "name=@file" are files.
func (j *judge) data(operand word) {
	if name, file, found := strings.Cut(operand.text, "@"); found && (name == "" || strings.HasSuffix(name, "=")) {
		j.own(classes["uploads"])
		j.mention(withHome(operand.with(file)))
	}
}

// shellOption judges an argument of set.
func (j *judge) shellOption(operand word) {
	isFlags := len(operand.text) > 1 && strings.ContainsAny(operand.text[:1], "+-") && strings.Trim(operand.text[1:], "euxvoCE") == ""
	if !operand.exact() || !isFlags && !listed("plain shell options", operand.text) {
		j.own(classes["redefines"])
	}
}
