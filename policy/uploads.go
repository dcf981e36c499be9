package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

// folder is an absolute path in the guest, with no last slash. A star stands for one name.
type folder string

func (f *folder) UnmarshalText(text []byte) error {
	written := strings.TrimSpace(string(text))
	if _, err := path.Match(written, ""); err != nil || !path.IsAbs(written) {
		return fmt.Errorf("got %.80q, expected a folder's whole path, such as /home/*/outbox", written)
	}
	*f = folder(path.Clean(written))
	return nil
}

func (f folder) holds(file string) bool {
	for place := path.Clean(file); path.IsAbs(place) && place != "/"; place = path.Dir(place) {
		if matched, _ := path.Match(string(f), path.Dir(place)); matched { // the pattern was checked on loading
			return true
		}
	}
	return false
}

// uploads reports whether the action hands data to another machine as a file.
func (r *Request) uploads() bool {
	return r.Risk.Operation == action.OpUpload || r.Risk.Command != nil && slices.Contains(r.Risk.Command.Operations, action.OpUpload)
}

func (p *Policy) judgeUpload(request *Request) action.Verdict {
	if !request.uploads() {
		return noObjection
	}
	receivers := []*action.Address{request.Risk.Page}
	command := request.Risk.Command
	if command != nil && len(command.Addresses) > 0 && !command.UnknownHost {
		receivers = command.Addresses
	}
	if p.uploadHosts != nil && slices.ContainsFunc(receivers, func(to *action.Address) bool { return to == nil || !p.uploadHosts.has(to) }) {
		return deny("uploads.hosts", "it uploads to a site that is not among those the policy allows")
	}
	if p.uploadFolders == nil {
		return noObjection
	}
	// A page's own Upload button sends files that were checked when they were picked.
	files := request.Target.Files
	if len(files) == 0 && (command != nil || request.Target.Is(action.Uploads) || request.Action.From != nil) {
		return deny("uploads.folders", "it uploads files whose folder cannot be read")
	}
	for _, file := range files {
		if !slices.ContainsFunc(p.uploadFolders, func(allowed folder) bool { return allowed.holds(file) }) {
			return deny("uploads.folders", "it uploads %s, which is outside the folders that the policy allows", plain(file))
		}
	}
	return noObjection
}

// prepared returns the commitment that the action opens the way to.
func (r Request) prepared() *Request {
	r.Risk.Operation, r.Risk.Prepares, r.Risk.Reason = r.Risk.Prepares, "", "it opens a picker for an upload"
	r.Risk.Consequence, r.Risk.Recoverability, r.Risk.Exposure = action.ConsequenceMajor, action.NoUndo, action.ExposureShared
	return &r
}
