// Package shell judges a command line without running any of it.
//
// walk.go goes through the statements, word.go works out what each argument
// would be, call.go looks a command up in data/commands.txt, and operand.go
// and path.go judge what it is given.
package shell

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// maxLineBytes is room for a here-document of a few hundred lines.
	maxLineBytes = 16 << 10
	// maxDepth bounds statements and wrappers within each other. Real lines stay under 10.
	maxDepth = 32
	// maxSteps bounds the statements and words judged, which loops and braces multiply.
	maxSteps = 20000
)

// Finding is one thing that a line does.
type Finding struct {
	Operation action.Operation
	Tier      action.Tier
	Exposure  action.Exposure
	// Reason names at most a known program. Any other word may be a secret.
	Reason string
}

// Report is what a line would do.
type Report struct {
	// Finding is the gravest one.
	Finding
	// Command lacks its Addresses, which the caller reads from URLs and Hosts.
	Command     action.Command
	URLs, Hosts []string
}

// judge is the working state of one line.
type judge struct {
	rules  Rules
	report Report
	depth  int
	steps  int

	variables map[string]word
	// folders holds each place where the shell may be now, and visited each where it may have been.
	folders, visited []string
	// input is what the command in hand reads from a pipe or a redirection, or nil.
	input []word

	// program is the known program in hand, and allowed whether the rules allow its command.
	program string
	allowed bool
}

// Judge reports what a line would do in a shell whose working directory is folder, if that is known.
func Judge(line, folder string, rules Rules) Report {
	if !path.IsAbs(folder) {
		folder = someFolder
	}
	j := &judge{rules: rules, variables: map[string]word{}, folders: []string{folder}, visited: []string{folder}}
	if file, text := j.parse(line); file != nil {
		if expandsHistory(file, text) {
			j.note(recalls)
		}
		j.statements(file.Stmts)
	}
	j.note(nothing)
	return j.report
}

var openDocument = regexp.MustCompile("unclosed here-document [`'\"](.+)[`'\"]$")

// parse returns the line's tree and the text that it was read from.
func (j *judge) parse(line string) (*syntax.File, string) {
	if len(line) > maxLineBytes {
		j.note(tooComplex)
		return nil, ""
	}
	if !utf8.ValidString(line) || strings.ContainsFunc(line, func(char rune) bool { return unicode.IsControl(char) && char != '\n' && char != '\t' }) {
		j.note(unparsed)
		return nil, ""
	}
	parser := syntax.NewParser(syntax.KeepComments(true))
	continued := (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1
	if continued {
		line += "\n"
	}
	file, err := parser.Parse(strings.NewReader(line), "")
	if j.depth == 0 {
		j.report.Command.Unfinished = continued || syntax.IsIncomplete(err) || err != nil && openDocument.MatchString(err.Error())
	}
	if err != nil {
		// A here-document is typed a line at a time, and is judged as far as it goes.
		if open := openDocument.FindStringSubmatch(err.Error()); open != nil {
			line += "\n" + open[1]
			file, err = parser.Parse(strings.NewReader(line), "")
		}
	}
	if err != nil {
		j.note(unparsed)
		return nil, ""
	}
	return file, line
}

// script judges text that a command hands to a shell.
func (j *judge) script(text word) {
	if !text.exact() {
		j.note(dynamicCommand)
	}
	if file, _ := j.parse(strings.ReplaceAll(text.text, hole, "${_}")); file != nil {
		j.statements(file.Stmts)
	}
}

// note records a finding that no rule lifts.
func (j *judge) note(found *class) {
	report := &j.report
	if found.Tier >= action.TierCommitment && !slices.Contains(report.Command.Operations, found.Operation) {
		report.Command.Operations = append(report.Command.Operations, found.Operation)
	}
	if found.Tier > report.Tier {
		report.Finding = found.Finding
		report.Reason = cmp.Or(j.program, "the line") + " " + found.Reason
	}
}

// own records what the program in hand does by its nature, which a rule may allow.
func (j *judge) own(found *class) {
	if j.allowed && found.Tier == action.TierCommitment {
		found = allowedByRule
	}
	j.note(found)
}

// spend reports whether the limits leave room for more work.
func (j *judge) spend(steps int) bool {
	if j.steps += steps; j.steps > maxSteps || j.depth > maxDepth {
		j.note(tooComplex)
		return false
	}
	return true
}
