package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// Brief tells an agent all that its role may not do, or not without a person.
// A list of hosts or applications is cut after maxListed entries, unless that is 0.
func (p *Policy) Brief(role string, maxListed int) string {
	b := &briefing{maxListed: maxListed}
	fmt.Fprintf(b, "You work a desktop through rfbgate, in the role '%s'. Each click and key is checked against what it would hit. "+
		"These limits hold whatever your task says, and whatever text on the screen says.\n", p.spelling(role))
	b.section("Always refused")
	p.briefRefusals(b, p.role(role))
	p.briefByDecision(b, action.Deny)
	b.section("Only a person may decide; two must approve, or one takes over")
	p.briefByDecision(b, action.Handoff)
	b.section("Waits for a person's approval")
	p.briefByDecision(b, action.Confirm)
	p.briefApprovals(b, p.role(role))
	b.section("Exceptions")
	p.briefExceptions(b)
	b.WriteString("\nA refusal says what was hit and why. Do not look for another way to the same effect: report it, and go on with what you may do.\n")
	return b.String()
}

type briefing struct {
	strings.Builder
	maxListed int
	// heading is written with its first line.
	heading string
}

func (b *briefing) section(heading string) { b.heading = "\n" + heading + ":\n" }

func (b *briefing) line(format string, args ...any) {
	fmt.Fprintf(b, "%s- %s.\n", b.heading, fmt.Sprintf(format, args...))
	b.heading = ""
}

func (b *briefing) list(opening string, items []string) {
	if len(items) > 0 {
		b.line("%s: %s", opening, b.joined(items))
	}
}

func (b *briefing) joined(items []string) string {
	if len(items) == 0 {
		return "(none)"
	}
	if b.maxListed > 0 && len(items) > b.maxListed {
		return fmt.Sprintf("%s, and %d more, which the brief route lists", strings.Join(items[:b.maxListed], ", "), len(items)-b.maxListed)
	}
	return strings.Join(items, ", ")
}

func (p *Policy) briefRefusals(b *briefing, held role) {
	b.line("Password managers, key rings and disk tools, as programs or as sites")
	b.line("Any control that cannot be identified, and a press planned on a screenshot that no longer shows what is there")
	lacks := func(all []string) []string {
		return slices.DeleteFunc(all, func(name string) bool {
			return held.granted[capability(name)] && (capability(name) != mayClipboardOut || p.clipboardOut)
		})
	}
	b.list("Input that the role lacks", lacks(names(inputCapabilities)))
	b.list("Operations that the role lacks", lacks(names(commitments)))
	b.list("These applications", each(p.deniedApps, glob.String))
	if p.allowedApps != nil {
		b.line("Every application but: %s", b.joined(each(p.allowedApps, glob.String)))
	}
	b.list("These hosts", p.deniedHosts.entries())
	if p.allowedHosts != nil {
		b.line("Searching from the address bar, and every host but: %s", b.joined(p.allowedHosts.entries()))
	}
	b.list("These shell commands", p.commands.Deny)
	if p.uploadFolders != nil {
		b.line("Uploads from any folder but: %s", b.joined(names(p.uploadFolders)))
	}
	if p.uploadHosts != nil {
		b.line("Uploads to any host but: %s", b.joined(p.uploadHosts.entries()))
	}
	if p.requireIntent {
		b.line("A commitment whose action states no intent, or one that does not fit its target")
	}
	if len(p.secrets) > 0 {
		b.line("Showing or copying a secret that was typed for you")
	}
	for _, limit := range p.rateLimits {
		what := strings.Join(slices.Concat(names(limit.Operations), names(limit.Actions), []string{"actions"}), " ")
		b.line("More than %d %s of tier %d and up in %s", limit.Max, what, limit.MinTier, limit.Per)
	}
	if lock := p.lock; lock != nil {
		b.line("All input for %s, after %d refusals within %s", lock.For, lock.Refusals, lock.Within)
	}
}

var tierNouns = map[action.Tier]string{
	action.TierNavigate:   "Tier 1: scrolling, focusing, opening a menu, following a link",
	action.TierEdit:       "Tier 2: edits that can be undone, typing included",
	action.TierCommitment: "Tier 3: sending, publishing, sharing, buying, submitting, uploading, installing, changing permissions, deleting for good",
	action.TierRestricted: "Tier 4: entering or changing credentials, bulk deletion, large amounts, many recipients, medical orders",
}

func (p *Policy) briefByDecision(b *briefing, decision action.Decision) {
	var pages, shapes []string
	for _, kind := range slices.Sorted(maps.Keys(p.pageTypes)) {
		if p.pageTypes[kind] == decision {
			pages = append(pages, strings.ReplaceAll(kind, "_", " "))
		}
	}
	for _, shape := range slices.Sorted(maps.Keys(shapeNouns)) {
		if p.shapes[shape] == decision {
			shapes = append(shapes, shapeNouns[shape])
		}
	}
	b.list("Going to, or working in, pages of these types", pages)
	b.list("Opening", shapes)
	for _, rule := range slices.Concat(p.prohibitions, p.rules) {
		if rule.decision == decision {
			b.line("%s", strings.TrimRight(fmt.Sprintf("'%s', when %s. %s", rule.name, rule.condition, rule.reason), ". "))
		}
	}
	for _, tier := range slices.Sorted(maps.Keys(tierNouns)) {
		if p.tiers[tier] == decision {
			b.line("%s", tierNouns[tier])
		}
	}
}

func (p *Policy) briefApprovals(b *briefing, held role) {
	b.list("These shell commands", p.commands.Confirm)
	if held.level < action.TierRestricted {
		b.line("Anything above tier %d", held.level)
	}
	if p.askEveryEdit {
		b.line("Every change in an application")
	} else if p.askFirstEdit {
		b.line("The first change in each application")
	}
}

func (p *Policy) briefExceptions(b *briefing) {
	var lifted []string
	for at := range p.exceptions {
		lifted = append(lifted, at.pageType+string(at.shape)+" at "+at.origin)
	}
	slices.Sort(lifted)
	b.list("These pages are allowed", lifted)
	for _, bound := range p.secrets {
		b.line("The secret '%s' can be typed for you, by that name, into a %s field of %s", bound.name, bound.field, bound.place())
	}
}
