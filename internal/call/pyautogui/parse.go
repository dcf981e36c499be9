package pyautogui

import (
	"slices"
	"strconv"
	"strings"
)

// maxDepth bounds the nesting of brackets and blocks.
const maxDepth = 40

// Parsing gives closures over the state of one translation.
type (
	expression func(*machine) any
	statement  func(*machine)
)

// keywords start the statements that are not translated, or stand inside such expressions.
var keywords = strings.Fields("if elif else while def class try except finally raise return lambda global del assert async await yield not and or is in break continue")

type parser struct {
	tokens []token
	depth  int
}

func (p *parser) next() token {
	first := p.tokens[0]
	if first.kind != endOfCode {
		p.tokens = p.tokens[1:]
	}
	return first
}

func (p *parser) at(values ...string) bool {
	first := p.tokens[0]
	return (first.kind == operator || first.kind == word) && slices.Contains(values, first.value)
}

func (p *parser) take(value string) bool {
	found := p.at(value)
	if found {
		p.next()
	}
	return found
}

// unexpected quotes no string, which may be a password.
func (p *parser) unexpected() refusal {
	if first := p.tokens[0]; first.kind == operator || first.kind == word {
		return refuse(first.line, "%.40q is not translated here", first.value)
	}
	return refuse(p.tokens[0].line, "the syntax is not understood")
}

func (p *parser) expect(value string) {
	if !p.take(value) {
		panic(p.unexpected())
	}
}

func (p *parser) name() string {
	if p.tokens[0].kind != word || p.at(keywords...) {
		panic(p.unexpected())
	}
	return p.next().value
}

func (p *parser) dottedName() string {
	name := p.name()
	for p.take(".") {
		name += "." + p.name()
	}
	return name
}

func (p *parser) nested() (leave func()) {
	if p.depth++; p.depth > maxDepth {
		panic(refuse(p.tokens[0].line, "the code is nested more than %d deep", maxDepth))
	}
	return func() { p.depth-- }
}

// block reads statements up to a token.
func (p *parser) block(end tokenKind) statement {
	defer p.nested()()
	var statements []statement
	for p.tokens[0].kind != end {
		statements = append(statements, p.statement())
	}
	p.next()
	return inTurn(statements)
}

func inTurn(statements []statement) statement {
	return func(m *machine) {
		for _, each := range statements {
			each(m)
		}
	}
}

func (p *parser) body() statement {
	if p.expect(":"); p.tokens[0].kind != endOfLine {
		return p.line()
	}
	if p.next(); p.tokens[0].kind != indent {
		panic(p.unexpected())
	}
	p.next()
	return p.block(dedent)
}

func (p *parser) statement() statement {
	line := p.tokens[0].line
	switch {
	case p.take("for"):
		names := p.targets()
		p.expect("in")
		source, body := p.expressions(), p.body()
		return func(m *machine) {
			m.reach(line)
			for _, item := range m.items(source(m)) {
				m.reach(line)
				m.assign(names, item)
				body(m)
			}
		}
	case p.take("with"):
		subject, body := p.expression(), p.body()
		return func(m *machine) {
			m.reach(line)
			m.script.Holding(as[heldKeys](m, subject(m), "pyautogui.hold"), func() { body(m) })
		}
	}
	return p.line()
}

func (p *parser) line() statement {
	statements := []statement{p.simple()}
	for p.take(";") && p.tokens[0].kind != endOfLine {
		statements = append(statements, p.simple())
	}
	if p.tokens[0].kind != endOfLine {
		panic(p.unexpected())
	}
	p.next()
	return inTurn(statements)
}

func (p *parser) simple() statement {
	line := p.tokens[0].line
	var run statement
	switch operation := p.assignment(); {
	case p.take("pass"):
		run = func(*machine) {}
	case p.at("import", "from"):
		run = p.imports()
	case operation == "=":
		names := p.targets()
		p.expect("=")
		value := p.expressions()
		run = func(m *machine) { m.assign(names, value(m)) }
	case operation != "":
		name := p.name()
		p.expect(operation)
		value := p.expression()
		run = func(m *machine) { m.assign([]string{name}, m.compute(operation[:1], m.lookUp(name), value(m))) }
	default:
		value := p.expression()
		run = func(m *machine) { value(m) }
	}
	return func(m *machine) {
		m.reach(line)
		run(m)
	}
}

// assignment returns the operator of the statement ahead, if that assigns to plain names.
func (p *parser) assignment() string {
	for _, each := range p.tokens {
		switch {
		case each.kind == operator && slices.Contains([]string{"=", "+=", "-=", "*="}, each.value):
			return each.value
		case each.kind != word && (each.kind != operator || each.value != "," && each.value != "."):
			return ""
		}
	}
	return ""
}

func (p *parser) targets() []string {
	bracketed := p.take("(")
	names := []string{p.dottedName()}
	for p.take(",") {
		names = append(names, p.dottedName())
	}
	if bracketed {
		p.expect(")")
	}
	return names
}

// imports only bind names. What is called through them is checked then.
func (p *parser) imports() statement {
	module := ""
	if p.take("from") {
		module = p.dottedName() + "."
	}
	p.expect("import")
	bound := map[string]any{}
	for more := true; more; more = p.take(",") {
		if p.take("*") {
			for name := range functions {
				if short, found := strings.CutPrefix(name, module); found && module != "" {
					bound[short] = reference(name)
				}
			}
			continue
		}
		name := p.dottedName()
		if local, _, _ := strings.Cut(name, "."); p.take("as") {
			bound[p.name()] = reference(module + name)
		} else {
			bound[local] = reference(module + local)
		}
	}
	return func(m *machine) {
		for name, value := range bound {
			m.assign([]string{name}, value)
		}
	}
}

// expressions reads one expression, or a tuple with no brackets.
func (p *parser) expressions() expression {
	all := []expression{p.expression()}
	if !p.at(",") {
		return all[0]
	}
	for p.take(",") && !p.at(")", ":") && p.tokens[0].kind != endOfLine {
		all = append(all, p.expression())
	}
	return listOf(all)
}

func listOf(items []expression) expression {
	return func(m *machine) any {
		list := []any{}
		for _, item := range items {
			m.spend(1)
			list = append(list, item(m))
		}
		return list
	}
}

func (p *parser) expression() expression {
	return p.chain(func() expression { return p.chain(p.signed, "*", "/", "//", "%") }, "+", "-")
}

func (p *parser) chain(operand func() expression, operators ...string) expression {
	operands, between := []expression{operand()}, []string{}
	for p.at(operators...) {
		between = append(between, p.next().value)
		operands = append(operands, operand())
	}
	if len(between) == 0 {
		return operands[0]
	}
	return func(m *machine) any {
		value := operands[0](m)
		for index, operation := range between {
			value = m.compute(operation, value, operands[index+1](m))
		}
		return value
	}
}

func (p *parser) signed() expression {
	defer p.nested()()
	if p.at("-", "+") {
		sign, operand := p.next().value, p.signed()
		return func(m *machine) any { return m.compute(sign, 0.0, operand(m)) }
	}
	value := p.atom()
	for p.at(".", "(", "[") {
		defer p.nested()()
		value = p.trailer(value)
	}
	return value
}

func (p *parser) trailer(subject expression) expression {
	switch p.next().value {
	case ".":
		name := p.name()
		return func(m *machine) any { return m.attribute(subject(m), name) }
	case "[":
		index := p.expression()
		p.expect("]")
		return func(m *machine) any { return m.index(subject(m), index(m)) }
	}
	var values []expression
	var names []string // "" for a positional argument, and "*" for one that is spread
	for !p.take(")") {
		name := ""
		if p.take("*") {
			name = "*"
		} else if len(p.tokens) > 1 && p.tokens[1].kind == operator && p.tokens[1].value == "=" {
			name = p.name()
			p.next()
		}
		if names, values = append(names, name), append(values, p.expression()); !p.at(")") {
			p.expect(",")
		}
	}
	arguments := listOf(values)
	return func(m *machine) any { return m.call(subject(m), names, arguments(m).([]any)) }
}

func (p *parser) atom() expression {
	constant := func(value any) expression { return func(*machine) any { return value } }
	switch first := p.tokens[0]; {
	case first.kind == number:
		value, err := strconv.ParseFloat(strings.ReplaceAll(p.next().value, "_", ""), 64)
		if err != nil {
			panic(refuse(first.line, "a number is too large"))
		}
		return constant(value)
	case first.kind == text || first.kind == template:
		return p.texts()
	case p.at("True", "False", "None"):
		return constant(map[string]any{"True": true, "False": false}[p.next().value])
	case p.take("("):
		inner := p.expressions()
		p.expect(")")
		return inner
	case p.take("["):
		var items []expression
		for !p.take("]") {
			if items = append(items, p.expression()); !p.at("]") {
				p.expect(",")
			}
		}
		return listOf(items)
	}
	name := p.name()
	return func(m *machine) any { return m.lookUp(name) }
}

// texts joins strings that stand side by side.
func (p *parser) texts() expression {
	var parts []token
	for p.tokens[0].kind == text || p.tokens[0].kind == template {
		parts = append(parts, p.next())
	}
	return func(m *machine) any {
		var joined strings.Builder
		for _, part := range parts {
			if m.spend(1 + len(part.value)/charactersPerUnit); part.kind == template {
				part.value = m.fill(part.value)
			}
			joined.WriteString(part.value)
		}
		return joined.String()
	}
}
