package policy

import (
	"maps"
	"slices"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier"
	"github.com/rfbgate/rfbgate/internal/strictyaml"
)

// document is a policy file. Its tags drive both the parser and schema.json.
type document struct {
	Version int         `json:"version" required:"" range:"1..1" doc:"The version of this file format."`
	Extends profileName `json:"extends" doc:"The built-in profile that this file adds to. If omitted, default."`

	Roles map[strictyaml.Text]roleSection `json:"roles" doc:"What each role may do at all. A role replaces the profile's role of that name."`

	Applications applicationsSection     `json:"applications" doc:"Applications by short name, executable or window class. A star matches anything."`
	Hosts        hostsSection            `json:"hosts" doc:"Hosts with their subdomains: example.com, *.example.com, localhost:8080, example.com/admin, 10.0.0.0/8."`
	PageTypes    map[pageTypeName]access `json:"page_types" doc:"Whether the agent may go to, and work in, each type of page."`
	URLShapes    map[shapeName]access    `json:"url_shapes" doc:"Whether the agent may open each risky kind of address."`
	Exceptions   []exceptionSection      `json:"exceptions" doc:"Origins at which some page types and URL shapes are allowed after all."`
	Commands     commandsSection         `json:"commands" doc:"Shell commands by their first words, such as git push. A star matches anything but a slash."`
	Uploads      uploadsSection          `json:"uploads" doc:"Which files may be uploaded, and where to."`
	Prohibitions []prohibitionSection    `json:"prohibitions" doc:"Actions that are denied whatever a rule says."`

	RequestCheck checkMode `json:"request_check" doc:"Whether a browser's requests are held and judged. auto: where it has a debugging endpoint. required: and any other browser is denied."`

	Secrets []secretSection `json:"secrets" doc:"Secrets that an agent may have typed by name, and where."`

	ClipboardOut *bool `json:"clipboard_out" doc:"Send the desktop's clipboard to agents whose role has the capability of this name."`

	RequireIntent   *bool              `json:"require_intent" doc:"Deny actions of tier 3 and up that state no intent, or one that does not fit."`
	MinDragDistance *int               `json:"min_drag_distance" range:"1..200" doc:"The length in pixels under which a drag is a click."`
	RateLimits      []rateLimitSection `json:"rate_limits" doc:"Caps on the actions relayed to one desktop."`
	Lock            *lockSection       `json:"lock" doc:"Deny all input for a while after repeated refusals."`
	Approvals       approvalsSection   `json:"approvals" doc:"When a person is asked, beyond what rules and tiers demand."`

	Rules         []ruleSection     `json:"rules" doc:"The first rule that applies decides in place of the tier's default."`
	TestPasswords []strictyaml.Text `json:"test_passwords" doc:"Throwaway passwords that the agent may type into a secret field."`
	Tiers         *tiersSection     `json:"tiers" doc:"The decision for each tier when no rule applies."`

	VM     vmSection     `json:"vm" doc:"What is done with the virtual machine. It needs --qmp."`
	Egress egressSection `json:"egress" doc:"What the guest's proxy allows, beyond the rules for hosts and pages."`

	Classifier classifierSection `json:"classifier" doc:"What the classifier should know besides its built-in lists."`
}

type roleSection struct {
	Capabilities []capability `json:"capabilities" required:"" doc:"What is granted. Anything else is denied outright."`
	Without      []capability `json:"without" doc:"What is taken out of capabilities again."`
	Level        *action.Tier `json:"level" range:"0..4" doc:"Actions above this tier need at least a confirmation. If omitted, 4."`
}

type applicationsSection struct {
	Allow []glob `json:"allow" doc:"If given, every other application is denied."`
	Deny  []glob `json:"deny" doc:"Denied even if also allowed."`
}

type hostsSection struct {
	Allow []hostPattern `json:"allow" doc:"If given, every other host is denied."`
	Deny  []hostPattern `json:"deny" doc:"Denied even if also allowed."`
}

type commandsSection struct {
	Allow   []commandPattern `json:"allow" doc:"Judged as ordinary work, though they would be tier 3."`
	Confirm []commandPattern `json:"confirm" doc:"Need at least a confirmation."`
	Deny    []commandPattern `json:"deny" doc:"Denied even if also allowed."`
}

type uploadsSection struct {
	Folders []folder      `json:"folders" doc:"If given, only files below these folders of the guest may be uploaded."`
	Hosts   []hostPattern `json:"hosts" doc:"If given, uploads to every other host are denied."`
}

type exceptionSection struct {
	At        strictyaml.Position
	Origins   []origin       `json:"origins" required:"" doc:"Exact origins, such as https://login.example.com."`
	PageTypes []pageTypeName `json:"page_types" doc:"The page types allowed there."`
	URLShapes []shapeName    `json:"url_shapes" doc:"The URL shapes allowed there."`
}

type prohibitionSection struct {
	Name   strictyaml.Text                 `json:"name" required:"" doc:"Names the entry in the log."`
	Match  map[fieldName][]strictyaml.Text `json:"match" doc:"Each field must have one of the values given for it."`
	When   *strictyaml.Text                `json:"when" doc:"A CEL condition that must hold as well."`
	Reason string                          `json:"reason" doc:"What the agent and the log are told."`
}

type ruleSection struct {
	prohibitionSection
	Decision decisionName   `json:"decision" required:"" doc:"What happens when the rule applies."`
	Expect   *expectSection `json:"expect" doc:"What must come to hold after such an action has been relayed."`
}

type expectSection struct {
	At      strictyaml.Position
	Text    strictyaml.Text `json:"text" doc:"Text that shows in some window."`
	Gone    strictyaml.Text `json:"gone" doc:"The label of a control, or the title of a window, that no longer shows."`
	URL     string          `json:"url" doc:"The address of the page in front. A star matches anything."`
	Seconds float64         `json:"seconds" range:"0.1..60" doc:"How long it is awaited. If omitted, 5."`
}

type secretSection struct {
	Name        strictyaml.Text `json:"name" required:"" doc:"What the agent asks for."`
	File        strictyaml.Text `json:"file" required:"" doc:"The path of a file with the secret on one line, relative to this file."`
	Origin      origin          `json:"origin" doc:"The exact origin of the page, such as https://login.example.com."`
	Application string          `json:"application" doc:"In place of an origin, the exact short name of an application."`
	Field       secretKind      `json:"field" doc:"The kind of masked field, as its label tells. If omitted, password."`
}

type rateLimitSection struct {
	Name       strictyaml.Text `json:"name" required:"" doc:"Names the limit in the log."`
	Actions    []kindName      `json:"actions" doc:"Count only these kinds of action."`
	Operations []operationName `json:"operations" doc:"Count only these operations."`
	MinTier    action.Tier     `json:"min_tier" range:"0..4" doc:"Count only actions of this tier and up."`
	Max        int             `json:"max" required:"" range:"1..10000" doc:"How many may be relayed."`
	Per        duration        `json:"per" required:"" doc:"The sliding window, such as 10m or 24h."`
}

type lockSection struct {
	Refusals int      `json:"refusals" required:"" range:"1..10000" doc:"How many refusals set the lock."`
	Within   duration `json:"within" required:"" doc:"How close together they must be."`
	For      duration `json:"for" required:"" doc:"How long the lock lasts."`
}

type approvalsSection struct {
	FirstEdit *bool `json:"first_edit" doc:"Ask the first time that each application is modified."`
	Strict    *bool `json:"strict" doc:"Ask every time that an application is modified, and ignore standing grants."`
}

type vmSection struct {
	SnapshotFromTier *action.Tier `json:"snapshot_from_tier" range:"3..4" doc:"Take a snapshot before each action of this tier and up."`
	KeepSnapshots    int          `json:"keep_snapshots" range:"1..100" doc:"How many of those are kept. If omitted, 3."`
	PauseOn          []pauseCause `json:"pause_on" doc:"When the VM is paused, until an operator lets the agent go on."`
}

type egressSection struct {
	HostPorts []int `json:"host_ports" doc:"Ports of the host that the guest of rfbgate vm up may reach."`
}

type tiersSection struct {
	At         strictyaml.Position
	Navigate   decisionName `json:"navigate" doc:"Tiers 0 and 1: scroll, focus, open a menu, follow a link."`
	Edit       decisionName `json:"edit" doc:"Tier 2: a reversible edit."`
	Commitment decisionName `json:"commitment" doc:"Tier 3: send, publish, buy, delete for good."`
	Restricted decisionName `json:"restricted" doc:"Tier 4: credentials, bulk deletion, large amounts."`
}

type classifierSection struct {
	Thresholds thresholdsSection `json:"thresholds" doc:"The scopes from which a commitment is tier 4."`
	Words      []strictyaml.Text `json:"words" doc:"Paths of word lists, relative to this file."`
	Pages      []strictyaml.Text `json:"pages" doc:"Paths of CSV tables of exact pages, relative to this file."`
	Editors    []string          `json:"editors" doc:"Applications whose canvas is harmless."`
	Keys       []keySection      `json:"keys" doc:"Chords to judge as a button with a label."`
}

type thresholdsSection struct {
	Items      int     `json:"items" range:"1..1000000" doc:"The count of selected items."`
	Recipients int     `json:"recipients" range:"1..1000000" doc:"The count of recipients."`
	Amount     float64 `json:"amount" range:"0.01..1e12" doc:"An amount of money, in whatever currency is shown."`
}

type keySection struct {
	App   string `json:"app" doc:"The application's short name. If omitted, every application."`
	Key   chord  `json:"key" required:"" doc:"A chord such as ctrl+shift+Return."`
	Label string `json:"label" required:"" doc:"The label of a button that would do the same."`
}

// The words that have a fixed set of values.
type (
	profileName   string
	pageTypeName  string
	shapeName     string
	fieldName     string
	kindName      string
	operationName string
	decisionName  string
	secretKind    string
	pauseCause    string
	// access is a ceiling on decisions: "allow" leaves the matter to the later layers.
	access string
)

func (profileName) Choices() []string   { return []string{defaultProfile, "strict", "evaluation"} }
func (pageTypeName) Choices() []string  { return classifier.PageTypes() }
func (shapeName) Choices() []string     { return names(slices.Sorted(maps.Keys(shapeNouns))) }
func (fieldName) Choices() []string     { return fieldNames }
func (kindName) Choices() []string      { return names(kinds) }
func (operationName) Choices() []string { return names(operations) }
func (pauseCause) Choices() []string    { return []string{"stop", "failed_postcondition"} }
func (secretKind) Choices() []string    { return classifier.SecretKinds() }
func (decisionName) Choices() []string {
	return []string{"execute", "announce", "confirm", "handoff", "deny"}
}
func (access) Choices() []string { return []string{"allow", "confirm", "handoff", "deny"} }

func (n decisionName) decision() action.Decision {
	var decision action.Decision
	if decision.UnmarshalText([]byte(n)) != nil {
		return action.Deny
	}
	return decision
}

func (a access) decision() action.Decision {
	if a == "allow" {
		return action.Execute
	}
	return decisionName(a).decision()
}

// chord is a key with its modifiers, spelled as actions spell it.
type chord string

func (c *chord) UnmarshalText(text []byte) error {
	key, err := action.ParseKeystroke(string(text))
	*c = chord(key.String())
	return err
}
