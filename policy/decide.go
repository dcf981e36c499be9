package policy

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

// Request is one classified action, and the circumstances that policy looks at.
type Request struct {
	Action action.Action
	Target action.Target
	Risk   action.Risk
	// Role is the agent's role. One that the policy lacks, "" included, may do nothing.
	Role string
	Time time.Time
	// History is only read. Nil means that nothing has happened yet.
	History *History
	// Blind says that there is no guest helper, so that no application is ever
	// identified. Otherwise an unidentified application is denied.
	Blind bool
	// Typed is the whole run of typing so far, or the pasted text, for an action in a secret
	// field. It is compared with the test passwords and used for nothing else.
	Typed string `json:"-"`
	// Permitted says that an operator's permit covers the action, which stands in for a stated intent.
	Permitted bool
	// Masked are the filled-in masked fields of the target's window, where GuardsSecrets holds.
	Masked []action.Target
	// Entrusted is the name of the secret that the gateway has typed into one of them.
	Entrusted string
	// DebugPorts are as in action.Reading.
	DebugPorts []int
}

// The values of Verdict.Layer.
const (
	layerBlocklist    = "blocklist"
	layerRole         = "role"
	layerProhibitions = "prohibitions"
	layerConstraints  = "constraints"
	layerRules        = "rules"
	// layerGate marks the gateway's own records, which no policy decided.
	layerGate = "gate"
)

var layers = [...]struct {
	name  string
	judge func(*Policy, *Request) action.Verdict
}{
	{layerBlocklist, (*Policy).judgeBlocklist},
	{layerRole, (*Policy).judgeRole},
	{layerProhibitions, (*Policy).judgeProhibitions},
	{layerConstraints, (*Policy).judgeConstraints},
	{layerRules, (*Policy).judgeRules},
}

// Decide returns the strictest verdict of the five layers, so that none can
// loosen another. Of equally strict ones it returns the earliest.
func (p *Policy) Decide(request Request) action.Verdict {
	request.Role = p.spelling(request.Role)
	verdict := noObjection
	for index := range layers {
		next := p.judgeLayer(index, &request)
		if verdict = stricter(verdict, next); verdict.Decision == action.Deny {
			break
		}
		verdict.Postcondition = next.Postcondition // rules come last
	}
	return verdict
}

// Explain returns what each layer by itself says of a request, in order. A
// layer with no objection gives Execute and no Rule.
func (p *Policy) Explain(request Request) []action.Verdict {
	request.Role = p.spelling(request.Role)
	verdicts := make([]action.Verdict, len(layers))
	for index := range layers {
		verdicts[index] = p.judgeLayer(index, &request)
	}
	return verdicts
}

// spelling gives a role's name as conditions know it.
func (p *Policy) spelling(role string) string { return cmp.Or(p.role(role).name, role) }

func (p *Policy) judgeLayer(index int, request *Request) action.Verdict {
	verdict := layers[index].judge(p, request)
	// What would be denied in the end is denied at once. Anything less waits, so that nobody is asked twice.
	if request.Risk.Prepares != "" && layers[index].name != layerConstraints {
		if later := layers[index].judge(p, request.prepared()); later.Decision == action.Deny {
			verdict = stricter(verdict, later)
		}
	}
	// A rule can name the intent, but the agent's own word never loosens anything.
	if request.Action.Intent != "" && layers[index].name != layerConstraints {
		silent := *request
		silent.Action.Intent = ""
		if unstated := p.judgeLayer(index, &silent); unstated.Decision < verdict.Decision {
			verdict = unstated
		}
	}
	verdict.Layer = layers[index].name
	absolute := verdict.Decision == action.Deny && (verdict.Layer == layerBlocklist || verdict.Layer == layerRole)
	verdict.Waivable = !verdict.Decision.Allows() && !absolute
	return verdict
}

var noObjection = action.Verdict{Decision: action.Execute}

func stricter(first, second action.Verdict) action.Verdict {
	if second.Decision < first.Decision || first.Decision == action.Execute {
		return second
	}
	return first
}

func deny(rule, format string, args ...any) action.Verdict {
	return action.Verdict{Decision: action.Deny, Rule: rule, Reason: fmt.Sprintf(format, args...)}
}

// maxQuoted is how much of a guest's text a reason repeats.
const maxQuoted = 80

func plain(text string) string { return action.Plain(text, maxQuoted) }

// judgeProhibitions is layer 3.
func (p *Policy) judgeProhibitions(request *Request) action.Verdict {
	verdict := stricter(p.judgeApplications(request), stricter(p.judgeLink(request), p.judgeWeb(request)))
	verdict = stricter(verdict, stricter(p.judgeCommand(request), p.judgeUpload(request)))
	if prohibited, found := firstMatch(p.prohibitions, request); found {
		verdict = stricter(prohibited, verdict)
	}
	return verdict
}

// judgeRules is layer 5.
func (p *Policy) judgeRules(request *Request) action.Verdict {
	risk := request.Risk
	if !risk.Resolved() {
		return deny("unresolved", "%s", cmp.Or(risk.Reason, "the target is unknown"))
	}
	if verdict, found := firstMatch(p.rules, request); found {
		return verdict
	}
	if verdict, found := p.allowSecret(request); found {
		return verdict
	}
	if p.typesTestPassword(request) {
		return action.Verdict{Decision: min(action.Announce, p.tiers[action.TierEdit]), Rule: ruleTestPasswords, Reason: "types a declared test password"}
	}
	return action.Verdict{Decision: p.tiers[risk.Tier()], Rule: tierRules[risk.Tier()], Reason: risk.Reason}
}

const ruleTestPasswords = "test_passwords"

var tierRules = [...]string{"tiers.navigate", "tiers.navigate", "tiers.edit", "tiers.commitment", "tiers.restricted"}

// typesTestPassword passes a prefix too, since typing is judged as it arrives.
func (p *Policy) typesTestPassword(request *Request) bool {
	if request.Action.Kind != action.Type && request.Action.Kind != action.Paste || request.Risk.Operation != action.OpCredentials || request.Typed == "" {
		return false
	}
	for _, password := range p.testPasswords {
		if strings.HasPrefix(password, request.Typed) {
			return true
		}
	}
	return false
}
