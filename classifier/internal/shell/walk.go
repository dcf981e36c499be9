package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// statements judges a list, and returns what it prints.
func (j *judge) statements(list []*syntax.Stmt) []word {
	var printed []word
	for _, each := range list {
		printed = append(printed, j.statement(each)...)
		j.folders = j.visited // a cd may have failed
	}
	return printed
}

func (j *judge) statement(statement *syntax.Stmt) []word {
	j.depth++
	input, program, allowed := j.input, j.program, j.allowed
	defer func() { j.depth, j.input, j.program, j.allowed = j.depth-1, input, program, allowed }()
	j.program, j.allowed = "", false
	if !j.spend(1) {
		return anything
	}
	for _, each := range statement.Redirs {
		j.redirect(each, statement.Cmd == nil || printsNothing(statement.Cmd))
	}
	if statement.Background || statement.Negated {
		return j.maybe(func() []word { return j.compound(statement.Cmd) })
	}
	return j.compound(statement.Cmd)
}

// maybe judges what might not run, or runs in a shell of its own. A variable that it changes is unknown afterwards.
func (j *judge) maybe(run func() []word) []word {
	before := maps.Clone(j.variables)
	j.spend(len(before) / 8)
	printed := run()
	for name, value := range j.variables {
		if earlier, known := before[name]; !known || earlier != value && (earlier != number || value != number) {
			j.variables[name] = unknownWord
		}
	}
	for name := range before {
		if _, kept := j.variables[name]; !kept {
			j.variables[name] = unknownWord
		}
	}
	j.folders = j.visited
	return printed
}

func (j *judge) branch(list ...*syntax.Stmt) []word {
	return j.maybe(func() []word { return j.statements(list) })
}

func (j *judge) compound(command syntax.Command) []word {
	switch command := command.(type) {
	case nil:
	case *syntax.CallExpr:
		return j.simple(command)
	case *syntax.BinaryCmd:
		return j.chain(command)
	case *syntax.Block:
		return j.statements(command.Stmts)
	case *syntax.Subshell:
		return j.branch(command.Stmts...)
	case *syntax.IfClause:
		for clause := command; clause != nil; clause = clause.Else {
			j.branch(slices.Concat(clause.Cond, clause.Then)...)
		}
	case *syntax.WhileClause:
		j.repeat(slices.Concat(command.Cond, command.Do))
	case *syntax.ForClause:
		j.loop(command)
	case *syntax.CaseClause:
		j.embedded(command.Word)
		for _, item := range command.Items {
			for _, pattern := range item.Patterns {
				j.embedded(pattern)
			}
			j.branch(item.Stmts...)
		}
	case *syntax.TimeClause:
		if command.Stmt != nil {
			return j.statement(command.Stmt)
		}
	case *syntax.DeclClause:
		j.declare(command)
	case *syntax.FuncDecl:
		j.note(classes["redefines"])
		j.branch(command.Body)
	case *syntax.CoprocClause:
		j.note(classes["hides"])
		j.branch(command.Stmt)
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		j.embedded(command)
	default:
		j.note(unparsed)
	}
	return anything
}

// chain judges a pipeline, or commands joined by && and ||. It is flattened, so that its length is not depth.
func (j *judge) chain(last *syntax.BinaryCmd) []word {
	isPipe := func(link *syntax.BinaryCmd) bool { return link.Op == syntax.Pipe || link.Op == syntax.PipeAll }
	links := []*syntax.BinaryCmd{last}
	for {
		first := links[len(links)-1].X
		inner, joined := first.Cmd.(*syntax.BinaryCmd)
		if !joined || isPipe(inner) != isPipe(last) || first.Negated || len(first.Redirs) > 0 {
			break
		}
		links = append(links, inner)
	}
	slices.Reverse(links)
	if isPipe(last) {
		printed := j.branch(links[0].X)
		for _, link := range links {
			if j.input = printed; len(printed) == 0 {
				j.input = anything
			}
			printed = j.branch(link.Y)
		}
		return printed
	}
	printed := j.statement(links[0].X)
	return j.maybe(func() []word {
		for _, link := range links {
			if link.Op == syntax.OrStmt {
				// Any command before this one may have been skipped.
				j.folders = j.visited
				j.forget(links)
				printed = slices.Concat(printed, j.branch(link.Y))
			} else {
				printed = slices.Concat(printed, j.statement(link.Y))
			}
		}
		return printed
	})
}

// forget makes the variables that the links assign unknown.
func (j *judge) forget(links []*syntax.BinaryCmd) {
	j.spend(len(links) / 8)
	for _, link := range links {
		if call, simple := link.Y.Cmd.(*syntax.CallExpr); simple {
			for _, each := range call.Assigns {
				j.variables[each.Name.Value] = unknownWord
			}
		}
	}
}

// repeat goes round twice, since the second time sees what the first one changed.
func (j *judge) repeat(body []*syntax.Stmt) {
	j.branch(body...)
	j.branch(body...)
}

func (j *judge) loop(clause *syntax.ForClause) {
	list, overWords := clause.Loop.(*syntax.WordIter)
	if !overWords {
		j.embedded(clause.Loop)
		j.repeat(clause.Do)
		return
	}
	values := j.words(list.Items)
	if len(values) == 0 {
		values = anything
	}
	j.maybe(func() []word {
		for _, value := range values {
			j.assign(list.Name.Value, value)
			if j.branch(clause.Do...); !value.exact() {
				j.branch(clause.Do...)
			}
		}
		return nil
	})
}

// embedded judges what runs or is assigned inside an expression whose value does not matter.
func (j *judge) embedded(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Word:
			j.checkSubscript(j.joined(node))
			return false
		case *syntax.BinaryArithm:
			operator := node.Op.String()
			if name, plain := node.X.(*syntax.Word); plain && strings.HasSuffix(operator, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, operator) {
				j.assign(j.joined(name).text, number)
			}
		}
		return true
	})
}

func (j *judge) simple(call *syntax.CallExpr) []word {
	words := j.words(call.Args)
	assign := func() []word {
		for _, each := range call.Assigns {
			j.assignment(each)
		}
		return nil
	}
	if len(words) == 0 {
		return assign()
	}
	if len(call.Assigns) > 0 {
		// IFS for one read changes no other command.
		if len(call.Assigns) > 1 || call.Assigns[0].Name.Value != "IFS" || words[0].text != "read" {
			j.maybe(assign)
		} else if value := call.Assigns[0].Value; value != nil {
			j.embedded(value)
		}
	}
	return j.call(words)
}

func printsNothing(command syntax.Command) bool {
	call, simple := command.(*syntax.CallExpr)
	if !simple {
		return false
	}
	var words []string
	for _, each := range call.Args {
		words = append(words, each.Lit())
	}
	return slices.Contains([]string{":", "true", "cat /dev/null"}, strings.Join(words, " "))
}

func (j *judge) redirect(redirect *syntax.Redirect, silent bool) {
	if redirect.N != nil && strings.HasPrefix(redirect.N.Value, "{") {
		j.assign(strings.Trim(redirect.N.Value, "{}"), number)
	}
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if j.input = anything; redirect.Hdoc != nil {
			j.joined(redirect.Hdoc)
		}
		return
	case syntax.WordHdoc:
		j.joined(redirect.Word)
		j.input = anything
		return
	}
	for _, file := range j.words([]*syntax.Word{redirect.Word}) {
		duplicates := redirect.Op == syntax.DplIn || redirect.Op == syntax.DplOut
		if strings.HasPrefix(redirect.Op.String(), "<") {
			j.input = anything
		}
		switch {
		case duplicates && file.exact() && strings.Trim(file.text, "0123456789-") == "":
		case redirect.Op == syntax.RdrIn:
			j.read(file)
		default:
			if j.write(file); silent && !strings.Contains(redirect.Op.String(), ">>") && !isStream(file.text) {
				j.note(empties)
			}
		}
	}
}
