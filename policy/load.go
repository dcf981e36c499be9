package policy

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rfbgate/rfbgate/classifier"
	"github.com/rfbgate/rfbgate/internal/strictyaml"
)

const (
	defaultProfile = "default"
	// maxPolicyBytes holds some 40,000 hosts; the parser needs a hundred times as much memory.
	maxPolicyBytes = 1 << 20
	// maxListBytes holds a page table of some 200,000 rows.
	maxListBytes = 16 << 20
	// hashBytes keeps records short, and collisions out of anyone's reach.
	hashBytes = 16
)

//go:embed profiles/*.yaml
var profiles embed.FS

//go:embed schema.json
var schema string

// Schema returns the JSON Schema of a policy file.
func Schema() string { return schema }

// Default returns the policy that applies when the user names none.
func Default() *Policy { return defaultPolicy() }

var defaultPolicy = sync.OnceValue(func() *Policy {
	built, err := Load(defaultProfile)
	if err != nil {
		panic(fmt.Sprintf("the built-in policy is broken: %v", err))
	}
	return built
})

// Load reads a policy file, or the profile "default", "strict" or "evaluation".
// The error has one line for each mistake, beginning with its place in the file.
func Load(pathOrProfile string) (*Policy, error) {
	b := newBuilder()
	var err error
	if profileNames := profileName("").Choices(); slices.Contains(profileNames, pathOrProfile) {
		err = b.addProfile(profileName(pathOrProfile))
	} else if err = b.addFile(pathOrProfile); errors.Is(err, fs.ErrNotExist) {
		if near := strictyaml.Nearest(pathOrProfile, profileNames); near != "" {
			err = fmt.Errorf("%w; did you mean the profile %q?", err, near)
		}
	}
	if err != nil {
		return nil, err
	}
	if len(b.problems) > 0 {
		return nil, strictyaml.Join(b.problems)
	}
	if b.policy.classifier, err = classifier.New(b.config); err != nil {
		return nil, fmt.Errorf("%s: %w", pathOrProfile, err)
	}
	b.policy.hash = hex.EncodeToString(b.hash.Sum(nil)[:hashBytes])
	return b.policy, nil
}

func newBuilder() *builder {
	return &builder{policy: emptyPolicy(), hash: sha256.New(), ids: map[string]bool{}}
}

func (b *builder) addFile(path string) error {
	text, err := readText(path)
	if err != nil {
		return err
	}
	return b.addText(path, text, defaultProfile)
}

func (b *builder) addProfile(name profileName) error {
	content, err := profiles.ReadFile("profiles/" + string(name) + ".yaml")
	if err != nil {
		return err
	}
	return b.addText("profile "+string(name), string(content), "")
}

// addText adds a document after the profile that it extends, which is base unless it names one.
func (b *builder) addText(name, text string, base profileName) error {
	file := document{Extends: base}
	if err := strictyaml.Decode(name, text, &file); err != nil {
		return err
	}
	if file.Extends != "" {
		if err := b.addProfile(file.Extends); err != nil {
			return err
		}
	}
	b.cover([]byte(text))
	b.add(&file)
	return nil
}

// cover adds content to the hash. The length keeps one file from running into the next.
func (b *builder) cover(content []byte) {
	fmt.Fprintf(b.hash, "%d:%s", len(content), content)
}

// readLists reads the files that a policy names, which lie relative to it.
func (b *builder) readLists(paths []strictyaml.Text) []classifier.File {
	var files []classifier.File
	for _, written := range paths {
		path := beside(written)
		content, err := readFile(path, maxListBytes)
		b.report(written.At, err)
		b.cover(content)
		files = append(files, classifier.File{Name: path, Content: content})
	}
	return files
}

func beside(written strictyaml.Text) string {
	if filepath.IsAbs(written.Value) {
		return written.Value
	}
	return filepath.Join(filepath.Dir(written.At.File), written.Value)
}

func readText(path string) (string, error) {
	content, err := readFile(path, maxPolicyBytes)
	if err != nil {
		return "", err
	}
	text, err := strictyaml.Clean(content)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

func readFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB", path, limit>>20)
	}
	return content, err
}
