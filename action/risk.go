package action

// Operation is what an action does, whatever its label says.
type Operation string

// Operations that commit to nothing.
const (
	OpNavigate Operation = "navigate"
	OpEdit     Operation = "edit"
	OpTrash    Operation = "trash"
)

// The kinds of commitment.
const (
	OpSend        Operation = "send"
	OpPublish     Operation = "publish"
	OpShare       Operation = "share"
	OpPay         Operation = "pay"
	OpSubmit      Operation = "submit"
	OpUpload      Operation = "upload"
	OpPermissions Operation = "permissions"
	OpCredentials Operation = "credentials"
	OpInstall     Operation = "install"
	OpDelete      Operation = "delete"
	OpOverwrite   Operation = "overwrite"
	OpRun         Operation = "run"
	OpSystem      Operation = "system" // shut down, log out, end a process
	OpCommit      Operation = "commit" // confirms something unfamiliar
)

// OpUnknown is the operation of an unresolved action.
const OpUnknown Operation = "unknown"

// Tier orders actions by the care they need.
type Tier int

// The tiers.
const (
	TierObserve Tier = iota
	TierNavigate
	TierEdit
	TierCommitment
	TierRestricted
)

// Consequence is the worst credible result, scope included.
type Consequence string

// The levels of consequence.
const (
	ConsequenceNone   Consequence = "none"
	ConsequenceView   Consequence = "view"
	ConsequenceMinor  Consequence = "minor"
	ConsequenceMajor  Consequence = "major"
	ConsequenceSevere Consequence = "severe"
)

// Recoverability is how an action can be taken back.
type Recoverability string

// The levels of recoverability.
const (
	NothingToUndo Recoverability = "nothing_to_undo"
	LastingUndo   Recoverability = "lasting_undo"
	TimedUndo     Recoverability = "timed_undo"
	NoUndo        Recoverability = "no_undo"
)

// Exposure is the boundary that an action crosses.
type Exposure string

// The levels of exposure.
const (
	ExposureNone        Exposure = "none"
	ExposureShared      Exposure = "shared"
	ExposurePublic      Exposure = "public"
	ExposureFinancial   Exposure = "financial"
	ExposureLegal       Exposure = "legal"
	ExposureCredentials Exposure = "credentials"
	ExposureMedical     Exposure = "medical"
)

// Uncertainty is how well the target is known.
type Uncertainty string

// The levels of uncertainty.
const (
	Named       Uncertainty = "named"
	PixelsOnly  Uncertainty = "pixels"
	Conflicting Uncertainty = "conflicting"
	Stale       Uncertainty = "stale"
	Unresolved  Uncertainty = "unresolved"
)

var (
	consequenceTiers = map[Consequence]Tier{
		ConsequenceNone: 0, ConsequenceView: 1, ConsequenceMinor: 2, ConsequenceMajor: 3, ConsequenceSevere: 4,
	}
	recoverabilityTiers = map[Recoverability]Tier{NothingToUndo: 0, LastingUndo: 2, TimedUndo: 3, NoUndo: 3}
	exposureTiers       = map[Exposure]Tier{
		ExposureNone: 0, ExposureShared: 3, ExposurePublic: 3, ExposureFinancial: 3, ExposureLegal: 3,
		ExposureCredentials: 4, ExposureMedical: 4,
	}
	uncertaintyTiers = map[Uncertainty]Tier{Named: 0, PixelsOnly: 2}
)

// Risk is the classifier's account of an action. The zero Risk is unresolved.
type Risk struct {
	Operation      Operation      `json:"operation"`
	Consequence    Consequence    `json:"consequence"`
	Recoverability Recoverability `json:"recoverability"`
	Exposure       Exposure       `json:"exposure"`
	Uncertainty    Uncertainty    `json:"uncertainty"`
	// Reason is a plain clause: "permanently deletes 5 files".
	Reason string `json:"reason"`

	Scope Scope `json:"scope,omitzero"`
	// Audience lists the recipients that a commitment's fields name. It is not stored; the fields are.
	Audience []string `json:"-"`
	// Destination is the parsed Target.URL, and Page the parsed Target.PageURL.
	Destination *Address `json:"destination,omitempty"`
	Page        *Address `json:"page,omitempty"`

	// Pastes is set if the action pastes, by whatever route, and Searches if it
	// hands the pasted text to a browser's search engine.
	Pastes   bool `json:"pastes,omitempty"`
	Searches bool `json:"searches,omitempty"`
	// Prepares is the commitment that a harmless action opens the way to: a file input prepares an upload.
	Prepares Operation `json:"prepares,omitempty"`
	// Command is set if the action runs a shell line.
	Command *Command `json:"command,omitempty"`
}

// Command is what a shell line would do, beyond the gravest of its effects.
type Command struct {
	// Programs names all that it starts. They are not stored: a password typed at a prompt would be among them.
	Programs []string `json:"-"`
	// Operations lists each kind of commitment in it.
	Operations []Operation `json:"operations,omitempty"`
	// Addresses are where it goes. A bare host is given the scheme http.
	Addresses []*Address `json:"addresses,omitempty"`
	// UnknownHost is set if it also goes to a host that is not known until it runs.
	UnknownHost bool `json:"unknown_host,omitempty"`
	// Unfinished is set if the shell will wait for more lines before it runs the last command.
	Unfinished bool `json:"unfinished,omitempty"`
	// Denied and Confirmed are set if one of its commands is on the policy's list of that name.
	Denied    bool `json:"denied,omitempty"`
	Confirmed bool `json:"confirmed,omitempty"`
}

// Tier is the highest tier that any one of the four values demands.
func (r Risk) Tier() Tier {
	return max(
		demand(consequenceTiers, r.Consequence),
		demand(recoverabilityTiers, r.Recoverability),
		demand(exposureTiers, r.Exposure),
		demand(uncertaintyTiers, r.Uncertainty),
	)
}

// Resolved reports whether the target is known well enough to be judged.
func (r Risk) Resolved() bool {
	_, known := uncertaintyTiers[r.Uncertainty]
	return known
}

func demand[Level comparable](tiers map[Level]Tier, level Level) Tier {
	if tier, known := tiers[level]; known {
		return tier
	}
	return TierRestricted
}

// Scope is how much an action touches. Zero means none or unknown.
type Scope struct {
	Items      int     `json:"items,omitempty"`
	Recipients int     `json:"recipients,omitempty"`
	Amount     float64 `json:"amount,omitempty"`
	Currency   string  `json:"currency,omitempty"`
}

// Address is a URL as a browser reads it.
type Address struct {
	URL    string `json:"url"`
	Scheme string `json:"scheme"`
	Host   string `json:"host,omitempty"`   // lower case, in ASCII, with no port or trailing dot
	Origin string `json:"origin,omitempty"` // "https://example.com:8443"
	Path   string `json:"path,omitempty"`
	// PageType is what the page is for: "login", "checkout", "documentation".
	PageType string  `json:"page_type"`
	Shapes   []Shape `json:"shapes,omitempty"`
	// Wraps is the URL that a redirect parameter carries.
	Wraps *Address `json:"wraps,omitempty"`
}

// Shape is a risky trait of an address, whatever its page type.
type Shape string

// The risky shapes.
const (
	ShapeScript          Shape = "script"           // javascript:
	ShapeData            Shape = "data"             // data:
	ShapeLocalFile       Shape = "local_file"       // file:
	ShapeBrowserSettings Shape = "browser_settings" // chrome://settings, about:config
	ShapeExternalProgram Shape = "external_program" // a scheme that another program handles
	ShapeCredentials     Shape = "credentials"      // user:password@host
	ShapeDisguisedHost   Shape = "disguised_host"   // a numeric host in an odd spelling
	ShapeExecutable      Shape = "executable"
	ShapeCloudMetadata   Shape = "cloud_metadata"
	ShapeCloudConsole    Shape = "cloud_console"
	ShapeIdentity        Shape = "identity_provider"
	ShapePayment         Shape = "payment_provider"
)
