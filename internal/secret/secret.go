// Package secret reads passwords and tokens from files, so that they appear on
// no command line.
package secret

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileSize = 4096

// Read returns the one line in the file, without the space around it. An empty
// path gives an empty secret.
func Read(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxFileSize+1))
	if err != nil {
		return "", err
	}
	line := strings.TrimSpace(string(content))
	if line == "" || len(content) > maxFileSize || strings.ContainsAny(line, "\r\n\ufffd") {
		return "", fmt.Errorf("%s must hold one line of plain text, of at most %d bytes", path, maxFileSize)
	}
	return line, nil
}

// ReadOrCreate is Read that first fills a missing file with a random token.
func ReadOrCreate(path string) (string, error) {
	token, err := Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		token = rand.Text()
		err = os.WriteFile(path, []byte(token+"\n"), 0o600)
	}
	return token, err
}
