package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// expandsHistory reports whether an interactive shell would put earlier text
// into the line before parsing it: "!!", "!rm", "^old^new".
func expandsHistory(file *syntax.File, line string) bool {
	if !strings.ContainsAny(line, "!^") {
		return false
	}
	literal := make([]bool, len(line))
	mark := func(node syntax.Node) {
		for at := node.Pos().Offset(); at < min(node.End().Offset(), uint(len(line))); at++ {
			literal[at] = true
		}
	}
	closers := map[int]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.SglQuoted, *syntax.Comment:
			mark(node)
		case *syntax.DblQuoted:
			closers[int(node.Right.Offset())] = true
			return false // single quotes protect nothing in here
		case *syntax.Redirect:
			if node.Hdoc != nil && (node.Word.Lit() == "" || strings.Contains(node.Word.Lit(), `\`)) {
				mark(node.Hdoc)
			}
		}
		return true
	})
	for at := 0; at < len(line)-1; at++ {
		before := line[:at]
		switch {
		case literal[at]:
		case line[at] == '\\':
			at++
		case line[at] == '^' && (at == 0 || line[at-1] == '\n'):
			return true
		case line[at] != '!', closers[at+1], strings.ContainsRune(" \t\n=", rune(line[at+1])):
		case !slices.ContainsFunc([]string{"$", "${", "[", "\n#"}, func(end string) bool { return strings.HasSuffix(before, end) }), line[at+1] == '!':
			return true
		}
	}
	return false
}
