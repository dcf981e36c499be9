package helper

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// maxSelection, in bytes, is four times the longest line that is judged.
	maxSelection = 64 << 10
	// maxFileList, in bytes, holds a thousand paths.
	maxFileList = 128 << 10
)

var selectionNames = map[action.Selection]string{action.Clipboard: "CLIPBOARD", action.Primary: "PRIMARY", action.Dragged: "XdndSelection"}

func (in *inspection) readSelection() (*action.Content, error) {
	name, known := selectionNames[in.query.Selection]
	if !known {
		return nil, fmt.Errorf("got the selection %.40q, expected clipboard, primary or dragged", in.query.Selection)
	}
	offer, err := in.helper.display.Offer(in.ctx, name)
	if err != nil {
		return nil, err
	}
	content := &action.Content{}
	if offer.PID != 0 {
		content.App = programOf(offer.PID).name
	}
	uris, err := offer.URIs(in.ctx, maxFileList)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(uris) {
		if uri, err := url.Parse(strings.Trim(line, "\r\n\x00")); err == nil && uri.Scheme == "file" {
			content.Files = append(content.Files, realPath(uri.Path))
		}
	}
	if !in.query.FilesOnly {
		content.Text, content.Partial, err = offer.Text(in.ctx, maxSelection)
	}
	return content, err
}

// realPath follows links, since a policy limits where a file really is.
func realPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return filepath.Clean(path)
}
