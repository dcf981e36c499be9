package policy

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// commandPattern is a program and perhaps some of its arguments.
type commandPattern string

func (c *commandPattern) UnmarshalText(text []byte) error {
	words := strings.Fields(string(text))
	if len(words) == 0 {
		return errors.New(`got nothing, expected a command such as "git push"`)
	}
	for _, word := range words {
		if _, err := path.Match(word, ""); err != nil || strings.ContainsAny(word, "|;&<>$`'\"") {
			return fmt.Errorf(`got %.80q, expected one command in plain words, such as "git push"`, text)
		}
	}
	*c = commandPattern(strings.Join(words, " "))
	return nil
}

// judgeCommand applies the lists of commands, applications and hosts to a shell line.
func (p *Policy) judgeCommand(request *Request) action.Verdict {
	command := request.Risk.Command
	switch {
	case command == nil:
		return noObjection
	case command.Denied:
		return deny("commands.deny", "the line runs a command that the policy denies")
	case command.UnknownHost && p.allowedHosts != nil:
		return deny("hosts.allow", "the line goes to a host that cannot be checked against the allowed hosts")
	}
	for _, program := range command.Programs {
		if listsApplication(p.deniedApps, &action.Target{App: strings.ToLower(program)}) {
			return deny("applications.deny", "the line starts an application that the policy denies")
		}
	}
	verdict := noObjection
	if command.Confirmed {
		verdict = action.Verdict{Decision: action.Confirm, Rule: "commands.confirm", Reason: "the line runs a command that needs approval"}
	}
	for _, address := range command.Addresses {
		for ; address != nil; address = address.Wraps {
			verdict = stricter(verdict, p.judgeAddress(address, "the line goes to ", func(action.Shape) bool { return true }))
		}
	}
	return verdict
}
