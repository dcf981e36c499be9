package audit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/statefile"
)

const picturesDir = "pictures"

var pictureName = regexp.MustCompile(`^[0-9a-f]{64}$`)

func nameOf(file []byte) string { return fmt.Sprintf("%x", sha256.Sum256(file)) }

func picturePath(stateDir, name string) string {
	return filepath.Join(stateDir, picturesDir, name+".jpg")
}

// AddPictures stores an action's two JPEG files, and chains their names.
func (s *Store) AddPictures(actionID string, before, after []byte) error {
	if err := os.MkdirAll(filepath.Join(s.dir, picturesDir), 0o700); err != nil {
		return err
	}
	for _, file := range [][]byte{before, after} {
		path := picturePath(s.dir, nameOf(file))
		// Retention goes by a picture's last use.
		err := os.Chtimes(path, time.Time{}, time.Now())
		if errors.Is(err, fs.ErrNotExist) {
			err = statefile.Write(path, file)
		}
		if err != nil {
			return err
		}
	}
	return s.append(actionID, addition{ID: actionID, Time: time.Now(), Pictures: action.Pictures{Before: nameOf(before), After: nameOf(after)}}, false)
}

// Picture returns the JPEG file that a record names. The error is fs.ErrNotExist if it is not kept.
func (l *Log) Picture(name string) ([]byte, error) {
	if !pictureName.MatchString(name) {
		return nil, fs.ErrNotExist
	}
	file, err := os.ReadFile(picturePath(l.dir, name))
	if err == nil && nameOf(file) != name {
		return nil, fmt.Errorf("picture %s was edited", name)
	}
	return file, err
}
