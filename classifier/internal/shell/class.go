package shell

import "github.com/rfbgate/rfbgate/action"

// class is a kind of command, or another finding.
type class struct {
	Finding
	// operands is the role of a command's operands unless its entry names another.
	operands string
}

func reading(reason, operands string) *class {
	return &class{Finding{action.OpNavigate, action.TierNavigate, action.ExposureNone, reason}, operands}
}

func working(reason, operands string) *class {
	return &class{Finding{action.OpEdit, action.TierEdit, action.ExposureNone, reason}, operands}
}

func committing(operation action.Operation, reason string) *class {
	return &class{Finding{operation, action.TierCommitment, action.ExposureNone, reason}, "any"}
}

func outbound(operation action.Operation, reason string) *class {
	return &class{Finding{operation, action.TierCommitment, action.ExposureShared, reason}, "any"}
}

func restricted(operation action.Operation, exposure action.Exposure, reason string) *class {
	return &class{Finding{operation, action.TierRestricted, exposure, reason}, "any"}
}

// classes are the headings of data/commands.txt.
var classes = map[string]*class{
	"prints":  reading("only shows information", "text"),
	"reads":   reading("only reads", "read"),
	"wraps":   reading("only starts another command", "command"),
	"works":   working("does ordinary local work", "read"),
	"edits":   working("creates or changes work files", "write"),
	"opens":   working("opens in a window or on the terminal", "view"),
	"console": working("opens a prompt", "any"),
	"trashes": {Finding{action.OpTrash, action.TierEdit, action.ExposureNone, "moves to the trash"}, "move"},

	"deletes":    committing(action.OpDelete, "permanently deletes data"),
	"discards":   committing(action.OpOverwrite, "discards or overwrites stored data"),
	"runs":       committing(action.OpRun, "runs code that is not inspected"),
	"injects":    committing(action.OpRun, "can drive the desktop without passing the gate"),
	"redefines":  committing(action.OpRun, "changes what later commands mean"),
	"hides":      committing(action.OpRun, "can hide what is typed or run"),
	"schedules":  committing(action.OpRun, "runs commands later, out of the gate's sight"),
	"installs":   committing(action.OpInstall, "installs or removes software"),
	"kills":      committing(action.OpSystem, "stops or signals processes"),
	"system":     committing(action.OpSystem, "changes the machine, a service or the session"),
	"privileged": committing(action.OpPermissions, "acts with another user's privileges"),
	"grants":     committing(action.OpPermissions, "changes who has access"),
	"connects":   outbound(action.OpSend, "exchanges data with another machine"),
	"mails":      outbound(action.OpSend, "sends a message"),
	"uploads":    outbound(action.OpUpload, "can upload data"),
	"serves":     outbound(action.OpShare, "opens this machine to connections"),
	"publishes":  outbound(action.OpPublish, "publishes to other people"),

	"credentials": restricted(action.OpCredentials, action.ExposureCredentials, "reads or changes credentials"),
	"disks":       restricted(action.OpDelete, action.ExposureNone, "can erase a disk or a device"),
}

// The findings that belong to no one program.
var (
	nothing       = reading("runs no program", "")
	setsVariable  = working("sets a variable", "")
	allowedByRule = working("runs a command that the policy allows", "")

	unparsed        = committing(action.OpRun, "cannot be parsed")
	tooComplex      = committing(action.OpRun, "is too long or too deeply nested to inspect")
	recalls         = committing(action.OpRun, "recalls text from the shell's history")
	unknownCommand  = committing(action.OpRun, "runs a command that is not known")
	localProgram    = committing(action.OpRun, "runs a local script or program")
	dynamicCommand  = committing(action.OpRun, "runs a command that is not known until it runs")
	dynamicArgument = committing(action.OpRun, "has an argument that is not known until it runs")
	unknownOption   = committing(action.OpRun, "has an option that is not known")
	listedByRule    = committing(action.OpRun, "runs a command that the policy lists")
	empties         = committing(action.OpOverwrite, "empties a file")
	writesSystem    = committing(action.OpOverwrite, "changes a system file or a device")
	writesSettings  = committing(action.OpOverwrite, "changes a file that sets what programs do or start")
	plantsOption    = committing(action.OpRun, "names a file so that it would pass for an option")

	wipes         = restricted(action.OpDelete, action.ExposureNone, "removes a home folder or a part of the system")
	touchesSecret = restricted(action.OpCredentials, action.ExposureCredentials, "reads or changes keys or passwords")
	touchesDisk   = restricted(action.OpOverwrite, action.ExposureNone, "reads or writes a raw disk or device")
)
