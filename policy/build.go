package policy

import (
	"cmp"
	"errors"
	"fmt"
	"hash"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier"
	"github.com/rfbgate/rfbgate/internal/strictyaml"
)

// builder lays documents over each other, the profile first: lists grow, and
// single values and named entries are replaced.
type builder struct {
	policy   *Policy
	config   classifier.Config
	hash     hash.Hash
	ids      map[string]bool
	problems []error
}

func emptyPolicy() *Policy {
	return &Policy{
		roles: map[string]role{}, exceptions: map[exception]bool{},
		pageTypes: map[string]action.Decision{}, shapes: map[action.Shape]action.Decision{},
	}
}

// report notes a mistake, if there is one.
func (b *builder) report(at strictyaml.Position, err error) {
	if err != nil {
		b.problems = append(b.problems, at.Errorf("%w", err))
	}
}

// uniqueID returns an entry's name as Verdict.Rule gives it.
func (b *builder) uniqueID(list string, name strictyaml.Text) string {
	id := list + "." + name.Value
	switch {
	case name.Value == "" || utf8.RuneCountInString(name.Value) > maxQuoted || strings.ContainsFunc(name.Value, unicode.IsControl):
		b.report(name.At, fmt.Errorf("expected a name of 1 to %d characters on one line", maxQuoted))
	case b.ids[id]:
		b.report(name.At, fmt.Errorf("the name %q is already used in %s", name.Value, list))
	}
	b.ids[id] = true
	return id
}

func (b *builder) add(file *document) {
	b.addRoles(file)
	b.addProhibitions(file)
	b.addTransfers(file)
	b.addSecrets(file.Secrets)
	b.addConstraints(file)
	b.addMachine(file)
	b.addRules(file)
	b.addTiers(file.Tiers)
	b.addClassifier(file.Classifier)
}

var roleNamePattern = regexp.MustCompile(`^[\pL\pN_.]{1,64}$`)

func (b *builder) addRoles(file *document) {
	for written, section := range file.Roles {
		name := strictyaml.Fold(written.Value)
		if !roleNamePattern.MatchString(name) {
			b.report(written.At, errors.New("expected a role name of 1 to 64 letters, digits, hyphens and underscores"))
		}
		b.policy.roles[name] = newRole(strings.ToLower(written.Value), section)
	}
}

func (b *builder) addProhibitions(file *document) {
	p := b.policy
	if file.Applications.Allow != nil {
		p.allowedApps = append(file.Applications.Allow, p.allowedApps...)
	}
	p.deniedApps = append(p.deniedApps, file.Applications.Deny...)
	if file.Hosts.Allow != nil {
		p.allowedHosts = orZero(p.allowedHosts)
		p.allowedHosts.add(file.Hosts.Allow)
	}
	p.deniedHosts.add(file.Hosts.Deny)
	p.requestCheck = cmp.Or(file.RequestCheck, p.requestCheck)

	for pageType, access := range file.PageTypes {
		p.pageTypes[string(pageType)] = access.decision()
	}
	for shape, access := range file.URLShapes {
		p.shapes[action.Shape(shape)] = access.decision()
	}
	for _, section := range file.Exceptions {
		if len(section.Origins) == 0 || len(section.PageTypes)+len(section.URLShapes) == 0 {
			b.report(section.At, errors.New(`the exception lifts nothing; give it "origins", and "page_types" or "url_shapes"`))
		}
		for _, origin := range section.Origins {
			for _, pageType := range section.PageTypes {
				p.exceptions[exception{origin: string(origin), pageType: string(pageType)}] = true
			}
			for _, shape := range section.URLShapes {
				p.exceptions[exception{origin: string(origin), shape: action.Shape(shape)}] = true
			}
		}
	}
	for _, section := range file.Prohibitions {
		p.prohibitions = append(p.prohibitions, b.rule("prohibitions", section, action.Deny))
	}
}

func (b *builder) addTransfers(file *document) {
	p, commands := b.policy, &b.config.Commands
	commands.Allow = append(commands.Allow, names(file.Commands.Allow)...)
	commands.Confirm = append(commands.Confirm, names(file.Commands.Confirm)...)
	commands.Deny = append(commands.Deny, names(file.Commands.Deny)...)
	p.commands = *commands
	if file.Uploads.Folders != nil {
		p.uploadFolders = append(file.Uploads.Folders, p.uploadFolders...)
	}
	if file.Uploads.Hosts != nil {
		p.uploadHosts = orZero(p.uploadHosts)
		p.uploadHosts.add(file.Uploads.Hosts)
	}
	p.clipboardOut = *cmp.Or(file.ClipboardOut, &p.clipboardOut)
}

func (b *builder) addConstraints(file *document) {
	p := b.policy
	p.requireIntent = *cmp.Or(file.RequireIntent, &p.requireIntent)
	p.minDragDistance = *cmp.Or(file.MinDragDistance, &p.minDragDistance)
	p.lock = cmp.Or(file.Lock, p.lock)
	p.askFirstEdit = *cmp.Or(file.Approvals.FirstEdit, &p.askFirstEdit)
	p.askEveryEdit = *cmp.Or(file.Approvals.Strict, &p.askEveryEdit)
	for _, limit := range file.RateLimits {
		b.uniqueID("rate_limits", limit.Name)
		if limit.Actions != nil && len(limit.Actions) == 0 || limit.Operations != nil && len(limit.Operations) == 0 {
			b.report(limit.Name.At, errors.New("an empty list counts nothing; leave the key out to count everything"))
		}
		p.rateLimits = append(p.rateLimits, limit)
	}
}

func (b *builder) addRules(file *document) {
	var rules []rule
	for _, section := range file.Rules {
		built := b.rule("rules", section.prohibitionSection, section.Decision.decision())
		if expect := section.Expect; expect != nil {
			built.expect = &action.Postcondition{Text: expect.Text.Value, Gone: expect.Gone.Value, URL: expect.URL, Seconds: expect.Seconds}
			b.report(expect.At, built.expect.Validate())
		}
		rules = append(rules, built)
	}
	// The first match decides, so a file's rules go before its profile's.
	b.policy.rules = append(rules, b.policy.rules...)
	for _, password := range file.TestPasswords {
		if password.Value == "" || strings.ContainsAny(password.Value, "\t\n") {
			b.report(password.At, errors.New("expected a test password of one line, with no tab"))
		}
		b.policy.testPasswords = append(b.policy.testPasswords, password.Value)
	}
}

func (b *builder) addTiers(section *tiersSection) {
	if section == nil {
		return
	}
	tiers := &b.policy.tiers
	for tier, name := range [...]decisionName{section.Navigate, section.Navigate, section.Edit, section.Commitment, section.Restricted} {
		if name != "" {
			tiers[tier] = name.decision()
		}
		// Otherwise a riskier action could get through where a safer one does not.
		if tier > 0 && tiers[tier] > tiers[tier-1] {
			b.report(section.At, fmt.Errorf("%s (%s) is looser than %s (%s); set it to %s or stricter",
				tierRules[tier], tiers[tier], tierRules[tier-1], tiers[tier-1], tiers[tier-1]))
		}
	}
}

func (b *builder) addClassifier(section classifierSection) {
	limits, config := section.Thresholds, &b.config
	config.Thresholds = classifier.Thresholds{
		Items:      cmp.Or(limits.Items, config.Thresholds.Items),
		Recipients: cmp.Or(limits.Recipients, config.Thresholds.Recipients),
		Amount:     cmp.Or(limits.Amount, config.Thresholds.Amount),
	}
	config.Words = append(config.Words, b.readLists(section.Words)...)
	config.Pages = append(config.Pages, b.readLists(section.Pages)...)
	config.Editors = slices.Concat(config.Editors, section.Editors)
	for _, binding := range section.Keys {
		config.Keys = append(config.Keys, classifier.KeyBinding{App: binding.App, Key: string(binding.Key), Label: binding.Label})
	}
}
