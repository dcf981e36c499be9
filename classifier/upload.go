package classifier

import "github.com/rfbgate/rfbgate/action"

// openPicker is the effect of a file input. The commitment comes later, with the files' names.
func (j *judgement) openPicker() effect {
	j.prepares = action.OpUpload
	// A page can dress any button as a file input, so a label that says something else still counts.
	switch found := j.labelsEffect(); found.operation {
	case action.OpUpload, action.OpSend, action.OpSubmit, action.OpShare, action.OpCommit, action.OpCredentials, "":
	default:
		if found.commits() {
			return found
		}
	}
	return harmless("opens a picker for files to upload")
}

// pickFiles is the effect of pressing what may hand a picker's files over.
func (j *judgement) pickFiles() effect {
	switch kind := j.action.Kind; {
	case j.role == roleItem && kind != action.DoubleClick && kind != action.Key, j.target.Is(action.Editable) && kind != action.Key:
		return selects
	case j.role == roleButton && j.labelsEffect() == declines:
		return declines
	}
	return uploads
}
