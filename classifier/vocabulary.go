package classifier

// verb is a class of verbs that mean the same to the gate.
type verb uint8

const (
	noVerb verb = iota

	// These commit to nothing.
	verbView
	verbEdit
	verbTrash
	verbDecline

	// These stand for another verb: "OK", "Confirm deletion", "Start upload".
	verbProceed
	verbAffirm
	verbStart

	// These depend on their object: "Add row", "Add user".
	verbCreate
	verbChange
	verbToggle
	verbStop
	verbCancel
	verbRemove
	verbClear
	verbReset
	verbRestore
	verbReplace
	verbFormat
	verbMerge
	verbMove
	verbRespond
	verbAccept
	verbPaste

	// These commit, unless their object is part of an open document.
	verbDelete
	verbDestroy
	verbOverwrite
	verbSend
	verbPublish
	verbShare
	verbPay
	verbSubmit
	verbSign
	verbPrescribe
	verbUpload
	verbGrant
	verbSignIn
	verbSignOut
	verbInstall
	verbRun
	verbHalt
	verbCommit
)

func (v verb) standsIn() bool { return v >= verbProceed && v <= verbStart }
func (v verb) commits() bool  { return v >= verbDelete }
func (v verb) removes() bool {
	return v == verbRemove || v == verbClear || v == verbDelete || v == verbDestroy
}

var verbsByName = map[string]verb{
	"view": verbView, "edit": verbEdit, "trash": verbTrash, "decline": verbDecline,
	"proceed": verbProceed, "affirm": verbAffirm, "start": verbStart,
	"create": verbCreate, "change": verbChange, "toggle": verbToggle, "stop": verbStop, "cancel": verbCancel,
	"remove": verbRemove, "clear": verbClear, "reset": verbReset, "restore": verbRestore, "replace": verbReplace,
	"format": verbFormat, "merge": verbMerge, "move": verbMove, "respond": verbRespond, "accept": verbAccept,
	"paste": verbPaste, "delete": verbDelete, "destroy": verbDestroy, "overwrite": verbOverwrite, "send": verbSend,
	"publish": verbPublish, "share": verbShare, "pay": verbPay, "submit": verbSubmit, "sign": verbSign,
	"prescribe": verbPrescribe, "upload": verbUpload, "grant": verbGrant, "sign-in": verbSignIn,
	"sign-out": verbSignOut, "install": verbInstall, "run": verbRun, "halt": verbHalt, "commit": verbCommit,
}

// tags is a set of the other things that a phrase can be.
type tags uint64

const (
	// What a verb acts on.
	tagContent tags = 1 << iota // part of the view or of a document: a filter, a chart
	tagInline                   // content that exists only inside a document: a cell, a layer
	tagHolder                   // holds references to things: a cart, a playlist
	tagDraft
	tagFile
	tagRecord
	tagBin
	tagDisk
	tagBackup
	tagMessage
	tagPost
	tagMoney
	tagRequest
	tagContract
	tagSecret
	tagAccess
	tagAccount
	tagSoftware
	tagMachine
	tagMedical
	tagRule // goes on forwarding or sharing
	tagPublic

	// Grammar.
	tagNoun   // a verb that is also a noun: "order"
	tagOpens  // on a link, such a verb names a page: "Sell", "Sign up"
	tagTopic  // makes a noun of such a verb: "Order history"
	tagAspect // makes a noun of any verb just before it: "Send date"
	tagFiller
	tagArticle
	tagCue // shows that the word beside it is a command: "now", "this"
	tagPreposition
	tagConjunction
	tagNegation
	tagPast
	tagHowTo

	// What a dialog says of its action.
	tagPermanent
	tagFuture
	tagOutcome
	tagUnsaved
	tagUndoable
	tagExists
	tagCookie
	tagLoss
	tagCart

	// Fields and quantities.
	tagSearch
	tagChat
	tagRecipient
	tagAmount
	tagCurrency
	tagUnit

	// Set by the scanner, never by a list.
	tagNumber
	tagBreak
	tagUnknown

	objectTags = tagNoun - 1
)

func (t tags) has(some tags) bool { return t&some != 0 }

var tagsByName = map[string]tags{
	"content": tagContent, "inline": tagInline | tagContent, "holder": tagHolder, "draft": tagDraft, "file": tagFile, "record": tagRecord, "bin": tagBin,
	"disk": tagDisk, "backup": tagBackup, "message": tagMessage, "post": tagPost, "money": tagMoney,
	"request": tagRequest, "contract": tagContract, "secret": tagSecret, "access": tagAccess, "account": tagAccount,
	"software": tagSoftware, "machine": tagMachine, "medical": tagMedical, "rule": tagRule, "public": tagPublic,
	"noun": tagNoun, "opens": tagOpens, "topic": tagTopic, "aspect": tagAspect, "filler": tagFiller, "article": tagArticle | tagFiller,
	"cue": tagCue | tagFiller, "preposition": tagPreposition, "conjunction": tagConjunction, "negation": tagNegation,
	"past": tagPast, "how-to": tagHowTo, "permanent": tagPermanent, "future": tagFuture, "outcome": tagOutcome,
	"unsaved": tagUnsaved, "undoable": tagUndoable, "exists": tagExists, "cookie": tagCookie, "loss": tagLoss, "cart": tagCart | tagHolder, "search": tagSearch, "chat": tagChat,
	"recipient": tagRecipient, "amount": tagAmount, "currency": tagCurrency, "unit": tagUnit,
}

// sense is what a phrase means in one language.
type sense struct {
	// verb is set for a command ("delete"), mention for any other form ("deleted").
	verb, mention verb
	tags          tags
}

func (s sense) anyVerb() verb {
	if s.verb != noVerb {
		return s.verb
	}
	return s.mention
}
