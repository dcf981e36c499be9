package vm

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

//go:embed guest
var guestFiles embed.FS

// archive is in cpio's "newc" format, which the kernel unpacks over any archive before it.
type archive struct{ bytes.Buffer }

const (
	folderMode  = 0o040755
	fileMode    = 0o100644
	programMode = 0o100755
)

func (a *archive) add(name string, mode int, content []byte) {
	pad := func() { a.Write(make([]byte, -a.Len()&3)) }
	pad()
	fmt.Fprintf(a, "070701%08x%08x%016x%08x%08x%08x%032x%08x%08x%s\x00", 0, mode, 0, 1, 0, len(content), 0, len(name)+1, 0, name)
	pad()
	a.Write(content)
	pad()
}

// writeInitrd adds the helper, the desktop's settings and the user's own script to the image's initrd.
func writeInitrd(path, imageDir, helperPath, provisionPath string) error {
	base, err := os.ReadFile(filepath.Join(imageDir, "initrd"))
	if err != nil {
		return err
	}
	helper, err := os.ReadFile(helperPath)
	if err != nil {
		return fmt.Errorf("the guest helper must be beside rfbgate: %w", err)
	}
	var script []byte
	if provisionPath != "" {
		if script, err = os.ReadFile(provisionPath); err != nil {
			return fmt.Errorf("--provision: %w", err)
		}
	}
	var all archive
	all.Write(base)
	all.add("rfbgate-guest", programMode, helper)
	// A shell takes neither a byte order mark nor CRLF.
	all.add("provision", fileMode, bytes.ReplaceAll(bytes.TrimPrefix(script, []byte("\ufeff")), []byte("\r\n"), []byte("\n")))
	err = fs.WalkDir(guestFiles, "guest", func(path string, entry fs.DirEntry, err error) error {
		name, inside := strings.CutPrefix(path, "guest/")
		switch {
		case err != nil || !inside:
		case entry.IsDir():
			all.add(name, folderMode, nil)
		default:
			var content []byte
			content, err = guestFiles.ReadFile(path)
			all.add(name, map[bool]int{true: programMode, false: fileMode}[name == "init"], content)
		}
		return err
	})
	if all.add("TRAILER!!!", 0, nil); err != nil {
		return err
	}
	return os.WriteFile(path, all.Bytes(), 0o600)
}
