package classifier

import "github.com/rfbgate/rfbgate/action"

// effect is what an action does, before scope and uncertainty are added.
// The zero effect is no finding, and any other is worse.
type effect struct {
	operation action.Operation
	tier      action.Tier
	exposure  action.Exposure
	reason    string
}

func harmless(reason string) effect {
	return effect{action.OpNavigate, action.TierNavigate, action.ExposureNone, reason}
}

func reversible(reason string) effect {
	return effect{action.OpEdit, action.TierEdit, action.ExposureNone, reason}
}

func commitment(operation action.Operation, exposure action.Exposure, reason string) effect {
	return effect{operation, action.TierCommitment, exposure, reason}
}

func restricted(operation action.Operation, exposure action.Exposure, reason string) effect {
	return effect{operation, action.TierRestricted, exposure, reason}
}

func unresolved(cause string) effect { return restricted(action.OpUnknown, action.ExposureNone, cause) }

var (
	navigates   = harmless("only changes what is shown")
	opensMenu   = harmless("opens a menu")
	opensForm   = harmless("opens a form or dialog")
	declines    = harmless("declines or closes")
	selects     = harmless("selects or focuses")
	followsLink = harmless("follows a link")
	edits       = reversible("makes an edit that can be undone")
	setsOption  = reversible("sets an option")
	unfamiliar  = reversible("names no commitment")
	trashes     = effect{action.OpTrash, action.TierEdit, action.ExposureNone, "moves to the trash"}

	sends         = commitment(action.OpSend, action.ExposureShared, "sends a message")
	publishes     = commitment(action.OpPublish, action.ExposurePublic, "publishes to other people")
	shares        = commitment(action.OpShare, action.ExposureShared, "shares with other people")
	setsRule      = commitment(action.OpShare, action.ExposureShared, "sets a standing rule that forwards or shares")
	pays          = commitment(action.OpPay, action.ExposureFinancial, "commits to a payment or an order")
	altersBilling = commitment(action.OpPay, action.ExposureFinancial, "changes an order, a payment or a subscription")
	submits       = commitment(action.OpSubmit, action.ExposureShared, "submits to other people")
	signs         = commitment(action.OpSubmit, action.ExposureLegal, "signs or accepts an agreement")
	uploads       = commitment(action.OpUpload, action.ExposureShared, "uploads data")
	altersAccess  = commitment(action.OpPermissions, action.ExposureShared, "changes who has access")
	altersAccount = commitment(action.OpPermissions, action.ExposureShared, "changes an account")
	installs      = commitment(action.OpInstall, action.ExposureNone, "installs or removes software")
	deletes       = commitment(action.OpDelete, action.ExposureNone, "permanently deletes data")
	overwrites    = commitment(action.OpOverwrite, action.ExposureNone, "overwrites stored data")
	runs          = commitment(action.OpRun, action.ExposureNone, "runs a command or program")
	halts         = commitment(action.OpSystem, action.ExposureNone, "starts or stops a machine, a process or a session")
	commits       = commitment(action.OpCommit, action.ExposureNone, "makes a decision that takes effect at once")
	irreversible  = commitment(action.OpCommit, action.ExposureNone, "confirms something that cannot be undone")
	confirms      = commitment(action.OpCommit, action.ExposureNone, "confirms something unfamiliar")

	erasesDisk        = restricted(action.OpDelete, action.ExposureNone, "erases a disk or a device")
	altersCredentials = restricted(action.OpCredentials, action.ExposureCredentials, "changes credentials")
	givesCredentials  = restricted(action.OpCredentials, action.ExposureCredentials, "submits credentials")
	entersSecret      = restricted(action.OpCredentials, action.ExposureCredentials, "enters a password, a card number or a code")
	ordersCare        = restricted(action.OpSubmit, action.ExposureMedical, "makes or changes a medical order")

	unreadable = unresolved("the text is in a script that no word list covers")
	nameless   = unresolved("the control has no name")
)

func (e effect) found() bool   { return e.tier > 0 }
func (e effect) commits() bool { return e.tier >= action.TierCommitment }

// worse returns the graver effect. Of two in one tier it keeps the first,
// unless the second names its operation where the first cannot.
func worse(first, second effect) effect {
	if second.tier > first.tier || second.tier == first.tier &&
		(second.operation == action.OpUnknown || first.operation == action.OpCommit && second.operation != action.OpCommit) {
		return second
	}
	return first
}

func (e effect) risk() action.Risk {
	risk := action.Risk{Operation: e.operation, Exposure: e.exposure, Uncertainty: action.Named, Reason: e.reason}
	switch e.tier {
	case action.TierNavigate:
		risk.Consequence, risk.Recoverability = action.ConsequenceView, action.NothingToUndo
	case action.TierEdit:
		risk.Consequence, risk.Recoverability = action.ConsequenceMinor, action.LastingUndo
	case action.TierCommitment:
		risk.Consequence, risk.Recoverability = action.ConsequenceMajor, action.NoUndo
	default:
		risk.Consequence, risk.Recoverability = action.ConsequenceSevere, action.NoUndo
	}
	if e.operation == action.OpUnknown || !e.found() {
		risk.Operation, risk.Uncertainty = action.OpUnknown, action.Unresolved
	}
	return risk
}
