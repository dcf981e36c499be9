// Package statefile reads and writes the small files of a state folder, so that a crash leaves each one whole.
package statefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const formatVersion = 1

type envelope struct {
	Version int             `json:"version"`
	Data    json.RawMessage `json:"data"`
}

// Load fills value from a file that Save wrote. A missing file leaves it as it is.
func Load(path string, value any) error {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var file envelope
	if err == nil {
		err = json.Unmarshal(content, &file)
	}
	if err == nil && file.Version != formatVersion {
		err = fmt.Errorf("got format version %d, expected %d", file.Version, formatVersion)
	}
	if err == nil {
		err = json.Unmarshal(file.Data, value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Save stores value as JSON with a format version.
func Save(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	content, err := json.MarshalIndent(envelope{formatVersion, data}, "", "  ")
	if err != nil {
		return err
	}
	if err := Write(path, append(content, '\n')); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Write replaces a file in one step. Only its owner can read it.
func Write(path string, content []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
