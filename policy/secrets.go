package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier"
	"github.com/rfbgate/rfbgate/internal/secret"
)

const (
	maskedRole = "password text"
	// minSecretLength keeps ordinary text from being taken for the secret, and blotted out.
	minSecretLength = 4
)

// boundSecret may be typed into one kind of field, at one origin or in one application.
type boundSecret struct {
	name, value, origin, app, field string
}

func (s boundSecret) place() string { return cmp.Or(s.origin, s.app) }

func (b *builder) addSecrets(sections []secretSection) {
	for _, section := range sections {
		b.uniqueID("secrets", section.Name)
		bound := boundSecret{
			name: section.Name.Value, origin: string(section.Origin), app: strings.ToLower(strings.TrimSpace(section.Application)),
			field: cmp.Or(string(section.Field), "password"),
		}
		if (bound.origin == "") == (bound.app == "") || strings.Contains(bound.app, "*") {
			b.report(section.Name.At, errors.New(`expected either "origin" or "application", with no star`))
		}
		// The value stays out of the policy's hash, which every record shows.
		var err error
		if bound.value, err = secret.Read(beside(section.File)); err == nil &&
			(utf8.RuneCountInString(bound.value) < minSecretLength || strings.ContainsFunc(bound.value, func(char rune) bool { return !unicode.IsGraphic(char) })) {
			err = fmt.Errorf("expected a secret of at least %d printable characters in %s", minSecretLength, section.File.Value)
		}
		b.report(section.File.At, err)
		b.policy.secrets = append(b.policy.secrets, bound)
		if bound.origin != "" {
			b.policy.exceptions[exception{origin: bound.origin, pageType: "login"}] = true
		}
	}
}

// Secrets returns the value of each secret, by its name.
func (p *Policy) Secrets() map[string]string {
	if len(p.secrets) == 0 {
		return nil
	}
	values := map[string]string{}
	for _, bound := range p.secrets {
		values[bound.name] = bound.value
	}
	return values
}

// GuardsSecrets reports whether a secret may lie in the target's window, so that Request.Masked is needed.
func (p *Policy) GuardsSecrets(target action.Target) bool {
	return slices.ContainsFunc(p.secrets, func(bound boundSecret) bool {
		return bound.app == target.App && bound.app != "" || bound.origin != "" && (target.PageURL != "" || p.classifier.IsBrowser(target.App))
	})
}

// isAt reports whether a control is in the secret's place. A page is never an application's own.
func (p *Policy) isAt(bound boundSecret, control action.Target) bool {
	if bound.app != "" {
		return control.App == bound.app && control.PageURL == ""
	}
	page, err := p.classifier.Address(control.PageURL)
	return err == nil && page.Origin == bound.origin
}

func (p *Policy) secretNamed(name string) (boundSecret, bool) {
	index := slices.IndexFunc(p.secrets, func(bound boundSecret) bool { return bound.name == name })
	if index < 0 {
		return boundSecret{}, false
	}
	return p.secrets[index], true
}

// guardSecrets denies typing a secret in the wrong place, and whatever may show or copy one.
func (p *Policy) guardSecrets(request *Request) action.Verdict {
	target := request.Target
	if name := request.Action.Secret; name != "" {
		switch bound, found := p.secretNamed(name); {
		case !found:
			return deny("secrets", "the policy has no secret '%s'", plain(name))
		case target.Unresolved != "":
			return noObjection // denied later, with its cause
		case !p.isAt(bound, target):
			return deny("secrets."+name, "the secret '%s' is only for %s, and the focus is elsewhere", name, bound.place())
		case target.Role != maskedRole || !target.Is(action.Editable) || classifier.SecretKind(target) != bound.field:
			return deny("secrets."+name, "the secret '%s' is only for a masked %s field, and none has the focus", name, bound.field)
		}
		return noObjection
	}
	for _, bound := range p.secrets {
		// A browser that offers to save a password shows it among its own controls.
		mayKeep := func(control action.Target) bool {
			return bound.origin != "" && control.PageURL == "" && p.classifier.IsBrowser(control.App)
		}
		if mayKeep(target) && !target.Is(action.AddressBar) && target.Role != "page tab" && !target.Is(action.Inert) && classifier.SecretKind(target) != "" {
			return deny("secrets."+bound.name, "it might show or copy a secret that the browser has kept")
		}
		filled := slices.ContainsFunc(request.Masked, func(field action.Target) bool { return p.isAt(bound, field) || mayKeep(field) })
		if filled && !p.leavesSecretHidden(request) {
			return deny("secrets."+bound.name, "it might show or copy the secret that is in this window; submit or clear that field first")
		}
	}
	return noObjection
}

// formKeys move about a form, edit a field or leave the page.
var formKeys = strings.Fields(`Tab shift+Tab Return Escape BackSpace Delete Home End Left Right Up Down Page_Up Page_Down
	ctrl+a ctrl+l ctrl+w ctrl+t ctrl+r F5 alt+Left alt+Tab ctrl+Tab`)

// leavesSecretHidden is an allow list, since the control that unmasks a field may have any label or none.
func (p *Policy) leavesSecretHidden(request *Request) bool {
	deed, target, risk := request.Action, request.Target, request.Risk
	pressed := deed.Activates || deed.Kind == action.Click || deed.Kind == action.DoubleClick || deed.Kind == action.Release
	switch {
	case deed.Kind == action.Scroll, deed.Kind == action.Type, request.switchesAway(&target):
		return true
	case !pressed:
		return deed.Kind == action.Key && slices.Contains(formKeys, deed.Key)
	case deed.Button != "" && deed.Button != action.Left, target.Role == maskedRole: // toolkits draw the eye inside the field
		return false
	case target.Is(action.AddressBar):
		return risk.Destination == nil || defaultPorts[risk.Destination.Scheme] != ""
	case target.Is(action.Editable), target.Is(action.Submits) && risk.Operation == action.OpCredentials && !p.classifier.MayReveal(target):
		return true
	case target.Is(action.Inert):
		return !target.Is(action.InPage) || target.Role == "document web"
	}
	// Of a browser's own controls, the menu leads to the developer tools.
	return (target.Is(action.InPage) || !p.classifier.IsBrowser(target.App)) && !target.Is(action.Scripted) && !p.classifier.MayReveal(target)
}

// submitsSecret reports whether the action signs in with the secret that the gateway typed, and changes no other.
func (p *Policy) submitsSecret(request *Request) bool {
	bound, found := p.secretNamed(request.Entrusted)
	deed, target := request.Action, request.Target
	return found && p.isAt(bound, target) && len(request.Masked) == 1 && request.Risk.Operation == action.OpCredentials &&
		deed.Kind != action.Type && !request.pastes() && (target.Is(action.Submits) || classifier.SecretKind(target) == "" || target.Role == maskedRole)
}

// allowSecret stands in for tier 4's default, once guardSecrets has found nothing wrong.
func (p *Policy) allowSecret(request *Request) (action.Verdict, bool) {
	verdict := action.Verdict{Decision: min(action.Announce, p.tiers[action.TierEdit])}
	switch {
	case request.Action.Secret != "":
		verdict.Rule, verdict.Reason = "secrets."+request.Action.Secret, "types a secret where the policy binds it"
	case p.submitsSecret(request):
		verdict.Rule, verdict.Reason = "secrets."+request.Entrusted, "signs in with the secret '"+request.Entrusted+"'"
	}
	return verdict, verdict.Rule != ""
}
