package gateway

import (
	"net/url"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/policy"
)

// secretState follows the policy's secrets on the desktop.
type secretState struct {
	// name is the last one that was typed, and field where it went.
	name  string
	field action.Target
	// surveyed holds the window's masked fields, until the next reading.
	surveyed *action.Reading
}

func (p *pipeline) judgeSecret(name string) judgement {
	found := p.resolve(action.Query{})
	if found.MenuOpen && found.Target.Unresolved == "" {
		found.Target.Unresolved = "a menu is open, and would get the keys"
	}
	return p.judgeKey(action.Action{Kind: action.Type, Secret: name}, found)
}

// writeSecret types a secret in one write, straight after the check of the focus. Not even its length is logged.
func (p *pipeline) writeSecret(name string) {
	deed := action.Action{Kind: action.Type, Secret: name}
	if obstacle := p.obstacle(deed); obstacle == "" && (p.door.buttons != 0 || p.keyboard.Held() != 0) {
		p.refuse(deed, "a button or a modifier is held")
		return
	}
	for _, char := range p.policy.Load().Secrets()[name] {
		if p.lacksKey(deed, action.Keystroke{Char: char}) {
			return
		}
	}
	p.finishTyping()
	p.journal.endRun()
	defer p.journal.endRun()
	var judged judgement
	var value string
	relayed := p.perform(deed, func() judgement {
		judged, value = p.judgeSecret(name), p.policy.Load().Secrets()[name]
		return judged
	}, func(permit permit, _ action.Modifiers) (err error) {
		for _, char := range value {
			if err == nil {
				err = p.door.tap(permit, action.Keystroke{Char: char}, 0)
			}
		}
		return err
	})
	if !relayed {
		return
	}
	p.secret.name, p.secret.field = name, judged.target
	for _, char := range value {
		if char > unicode.MaxASCII && p.confirmMapped(char) != nil {
			p.retract("the desktop's keyboard lacks a character of the secret")
			return
		}
	}
}

// withSecrets tells the policy where its secrets may be. It returns the cause if that is unknown.
func (p *pipeline) withSecrets(inForce *policy.Policy, request *policy.Request) (unresolved string) {
	kind, target := request.Action.Kind, request.Target
	if kind == action.Type || kind == action.Scroll || !inForce.GuardsSecrets(target) {
		return ""
	}
	if p.secret.surveyed == nil {
		reading := p.survey(action.Query{Survey: action.Secrets, At: request.Action.At})
		p.secret.surveyed = &reading
	}
	if p.secret.surveyed.Survey == nil {
		return p.secret.surveyed.Target.Unresolved
	}
	request.Masked = p.secret.surveyed.Survey.Masked
	if field := p.secret.field; field.App == target.App && field.WindowID == target.WindowID && field.PageURL == target.PageURL {
		request.Entrusted = p.secret.name
	}
	return ""
}

// blotter returns nil if the policy has no secrets.
func (g *Gateway) blotter() *strings.Replacer {
	var pairs []string
	for _, value := range g.policy.Load().Secrets() {
		// A form that is sent by GET puts it in the page's address.
		for _, spelling := range []string{value, url.QueryEscape(value), url.PathEscape(value), strings.ReplaceAll(url.QueryEscape(value), "%2A", "*")} {
			pairs = append(pairs, spelling, "[secret]")
		}
	}
	if pairs == nil {
		return nil
	}
	return strings.NewReplacer(pairs...)
}

func (g *Gateway) blot(text string) string { return blotted(g, text) }

// blotted returns a copy of a value in which no text holds a secret, should a program have shown one.
func blotted[Value any](g *Gateway, value Value) Value {
	if blotter := g.blotter(); blotter != nil {
		blotAll(blotter, reflect.ValueOf(&value).Elem())
	}
	return value
}

func blotAll(blotter *strings.Replacer, value reflect.Value) {
	switch kind := value.Kind(); {
	case !value.CanSet() || value.IsZero():
	case value.Type() == reflect.TypeFor[string]():
		value.SetString(blotter.Replace(value.String()))
	case kind == reflect.Struct:
		for index := range value.NumField() {
			// These are the gateway's and the policy's own words, which a weak secret could match.
			if !slices.Contains([]string{"ID", "Role", "App", "Secret", "Rule", "Desktop"}, value.Type().Field(index).Name) {
				blotAll(blotter, value.Field(index))
			}
		}
	case kind == reflect.Pointer:
		own := reflect.New(value.Type().Elem())
		own.Elem().Set(value.Elem())
		blotAll(blotter, own.Elem())
		value.Set(own)
	case kind == reflect.Slice:
		value.Set(reflect.AppendSlice(reflect.Zero(value.Type()), value))
		for index := range value.Len() {
			blotAll(blotter, value.Index(index))
		}
	}
}
