package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/strictyaml"
)

// capability is something that a role may be granted. Each kind of commitment
// is one too, under its operation's name.
type capability string

const (
	mayObserve      capability = "observe"
	mayClick        capability = "click"
	mayScroll       capability = "scroll"
	mayType         capability = "type"
	mayDrag         capability = "drag"
	mayPaste        capability = "paste"
	mayClipboardOut capability = "clipboard_out"
	mayUseTerminal  capability = "terminal"

	// Shorthands in a file.
	allCapabilities capability = "all"
	allCommitments  capability = "commitments"
)

var (
	inputCapabilities = []capability{mayObserve, mayClick, mayScroll, mayType, mayDrag, mayPaste, mayClipboardOut, mayUseTerminal}

	harmlessOperations = []action.Operation{action.OpNavigate, action.OpEdit, action.OpTrash}
	commitments        = []action.Operation{
		action.OpSend, action.OpPublish, action.OpShare, action.OpPay, action.OpSubmit, action.OpUpload, action.OpPermissions,
		action.OpCredentials, action.OpInstall, action.OpDelete, action.OpOverwrite, action.OpRun, action.OpSystem, action.OpCommit,
	}
)

func (capability) Choices() []string {
	return slices.Concat(names(inputCapabilities), names(commitments), names([]capability{allCapabilities, allCommitments}))
}

func (c capability) expand() []string {
	switch c {
	case allCapabilities:
		return slices.Concat(names(inputCapabilities), names(commitments))
	case allCommitments:
		return names(commitments)
	}
	return []string{string(c)}
}

type role struct {
	name    string
	granted map[capability]bool
	// level is the highest tier that the role reaches without a confirmation.
	level action.Tier
}

func newRole(name string, section roleSection) role {
	built := role{name: name, granted: map[capability]bool{}, level: action.TierRestricted}
	for _, listed := range section.Capabilities {
		for _, name := range listed.expand() {
			built.granted[capability(name)] = true
		}
	}
	for _, listed := range section.Without {
		for _, name := range listed.expand() {
			delete(built.granted, capability(name))
		}
	}
	if section.Level != nil {
		built.level = *section.Level
	}
	return built
}

// role returns the zero role, which holds nothing, for an unknown name.
func (p *Policy) role(name string) role {
	if found, exact := p.roles[name]; exact {
		return found
	}
	return p.roles[strictyaml.Fold(name)]
}

func (p *Policy) roleNames() []string {
	var all []string
	for _, held := range p.roles {
		all = append(all, held.name)
	}
	slices.Sort(all)
	return all
}

// judgeRole is layer 2.
func (p *Policy) judgeRole(request *Request) action.Verdict {
	held := p.role(request.Role)
	if held.granted == nil {
		return deny("roles", "the policy has no role '%s'", plain(request.Role))
	}
	for _, needed := range p.capabilitiesFor(request) {
		if !held.granted[needed] {
			return deny("roles."+held.name, "the role '%s' lacks the capability '%s'", request.Role, needed)
		}
	}
	// Here, not even report mode lifts it.
	if verdict := p.guardSecrets(request); verdict.Decision == action.Deny {
		return verdict
	}
	if tier := request.Risk.Tier(); tier > held.level {
		return action.Verdict{
			Decision: action.Confirm, Rule: "roles." + held.name + ".level",
			Reason: fmt.Sprintf("%s, which is above the level of the role '%s'", request.Risk.Reason, request.Role),
		}
	}
	return noObjection
}

func (p *Policy) capabilitiesFor(request *Request) []capability {
	deed, target := &request.Action, &request.Target
	var needed []capability
	switch {
	case request.pastes():
		// A paste enters text that nobody saw typed, so it takes more than typing does.
		needed = []capability{mayType, mayPaste}
		if deed.Kind == action.Drag {
			needed = append(needed, mayDrag)
		}
	case request.types():
		needed = []capability{mayType}
	case deed.Kind == action.Scroll, deed.Kind == action.Key && !deed.Activates && (deed.Key == "Page_Up" || deed.Key == "Page_Down"):
		needed = []capability{mayScroll}
	case deed.Kind == action.Drag && deed.Distance >= p.minDragDistance:
		needed = []capability{mayDrag}
	default:
		needed = []capability{mayClick}
	}
	sendsInput := needed[0] == mayType || needed[0] == mayDrag || deed.Kind == action.Key && !request.switchesAway(target)
	if sendsInput && inTerminal(target) {
		needed = append(needed, mayUseTerminal)
	}
	if operation := request.Risk.Operation; slices.Contains(commitments, operation) {
		needed = append(needed, capability(operation))
	}
	for _, operation := range orZero(request.Risk.Command).Operations {
		needed = append(needed, capability(operation))
	}
	return needed
}

// inTerminal covers an editor's built-in terminal, which is a text field by that name.
func inTerminal(target *action.Target) bool {
	return target.Role == "terminal" || target.Is(action.Editable) && strings.HasPrefix(target.Name, "Terminal ")
}

func takesText(target *action.Target) bool {
	return target.Is(action.Editable) || target.Role == "terminal"
}

func (r *Request) pastes() bool { return r.Risk.Pastes || r.Action.Kind == action.Paste }

// types reports whether the action enters or removes text. A key that presses
// a control or moves the focus does not; it stands in for a click.
func (r *Request) types() bool {
	if r.Action.Kind != action.Key || r.Action.Activates {
		return r.Action.Kind == action.Type
	}
	key, err := action.ParseKeystroke(r.Action.Key)
	mayTakeText := takesText(&r.Target) || r.Target.Is(action.Opaque)
	switch {
	case err != nil:
		return true
	case key.Printable():
		return key.Char != ' ' || mayTakeText // elsewhere Space scrolls or toggles
	case key.Name == "BackSpace", key.Name == "Delete":
		return mayTakeText
	case key.Name == "Return", key.Name == "Tab" && key.Modifiers == 0:
		return takesText(&r.Target) && (r.Target.Is(action.MultiLine) || r.Target.Role == "terminal")
	}
	// Cut, undo, and a shell's line editing. Saving changes no text.
	return takesText(&r.Target) && r.Risk.Operation == action.OpEdit && key.Char != 's'
}
