package pyautogui

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/rfbgate/rfbgate/internal/call"
)

// runXdotool translates the one program that agents start in order to type: "xdotool type", or "xdotool key".
func runXdotool(m *machine, a arguments) any {
	words := m.texts(a["args"])
	if line, isLine := a["args"].(string); isLine {
		words = plainWords(line)
	}
	if len(words) < 3 || words[0] != "xdotool" || words[1] != "type" && words[1] != "key" {
		panic(m.refuse("running a program is not translated, other than xdotool type and xdotool key"))
	}
	operands := words[2:]
	for len(operands) > 0 && strings.HasPrefix(operands[0], "--") {
		option := operands[0]
		if operands = operands[1:]; option == "--" {
			break
		} else if option == "--delay" && len(operands) > 0 {
			operands = operands[1:]
		} else if option != "--clearmodifiers" && !strings.HasPrefix(option, "--delay=") {
			panic(m.refuse("xdotool's options other than --delay and --clearmodifiers are not translated"))
		}
	}
	m.script.Sleep(m.owed)
	m.owed = 0
	for _, operand := range operands {
		if words[1] == "type" {
			m.script.Add(call.Step{Verb: call.Write, Text: operand})
		} else {
			m.script.Chords(operand)
		}
	}
	return nil
}

// plainWords returns the words of a shell line that is one command with nothing to expand or redirect, and otherwise nil.
func plainWords(line string) (words []string) {
	// The shell's parser recurses, so what no plain command needs many of is turned away first.
	if strings.Count(line, "(")+strings.Count(line, "{") > 10*maxDepth {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	command, plain := file.Stmts[0].Cmd.(*syntax.CallExpr)
	syntax.Walk(file.Stmts[0], func(node syntax.Node) bool {
		switch node.(type) {
		case nil, *syntax.Stmt, *syntax.CallExpr, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		default:
			plain = false
		}
		return plain
	})
	if !plain {
		return nil
	}
	for _, word := range command.Args {
		literal, err := expand.Literal(&expand.Config{}, word)
		if err != nil {
			return nil
		}
		words = append(words, literal)
	}
	return words
}
