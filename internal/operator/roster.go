package operator

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rfbgate/rfbgate/internal/secret"
	"github.com/rfbgate/rfbgate/internal/statefile"
)

const (
	// Owner is whoever can read the state folder: the holder of console.token, and the CLI with no token.
	Owner = "owner"

	rosterFile     = "operators.json"
	ownerTokenFile = "console.token"
	maxOperators   = 1000
)

// Names are lower-case ASCII, so that two that look alike are one.
var operatorName = regexp.MustCompile(`^[a-z0-9][a-z0-9._@-]{0,63}$`)

// ErrUnknown says that a token or a name is no operator's.
var ErrUnknown = errors.New("not an operator")

// Roster is the operators of a state folder. It is read at each use, so a change needs no restart.
type Roster struct{ StateDir string }

func hashOf(token string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(token))) }

// load returns the hash of each operator's token, by name.
func (r Roster) load() (map[string]string, error) {
	hashes := map[string]string{}
	return hashes, statefile.Load(filepath.Join(r.StateDir, rosterFile), &hashes)
}

// OwnerToken returns console.token, which it creates if need be.
func (r Roster) OwnerToken() (string, error) {
	return secret.ReadOrCreate(filepath.Join(r.StateDir, ownerTokenFile))
}

// Names lists the operators, the owner first.
func (r Roster) Names() ([]string, error) {
	hashes, err := r.load()
	return append([]string{Owner}, slices.Sorted(maps.Keys(hashes))...), err
}

// Add enrols an operator, and returns a token of which only the hash is kept.
func (r Roster) Add(name string) (token string, _ error) {
	name = strings.ToLower(name)
	hashes, err := r.load()
	switch {
	case err != nil:
		return "", err
	case !operatorName.MatchString(name):
		return "", fmt.Errorf("got the name %.80q, expected 1 to 64 ASCII letters, digits and . _ @ -", name)
	case name == Owner || hashes[name] != "":
		return "", fmt.Errorf("there is an operator named %s already", name)
	case len(hashes) >= maxOperators:
		return "", fmt.Errorf("there are %d operators, which is the limit", maxOperators)
	}
	if err := os.MkdirAll(r.StateDir, 0o700); err != nil {
		return "", err
	}
	token = rand.Text()
	hashes[name] = hashOf(token)
	return token, statefile.Save(filepath.Join(r.StateDir, rosterFile), hashes)
}

// Remove ends an operator's token.
func (r Roster) Remove(name string) error {
	name = strings.ToLower(name)
	hashes, err := r.load()
	switch {
	case err != nil:
		return err
	case name == Owner:
		return fmt.Errorf("the owner stays; delete %s to change its token", ownerTokenFile)
	case hashes[name] == "":
		return fmt.Errorf("%w: %.80q", ErrUnknown, name)
	}
	delete(hashes, name)
	return statefile.Save(filepath.Join(r.StateDir, rosterFile), hashes)
}

// Identify returns the name of a token's operator.
func (r Roster) Identify(token string) (string, error) {
	hashes, err := r.load()
	if err != nil {
		return "", err
	}
	owners, err := r.OwnerToken()
	if err != nil {
		return "", err
	}
	hashes[Owner] = hashOf(owners)
	for name, hash := range hashes {
		if subtle.ConstantTimeCompare([]byte(hash), []byte(hashOf(token))) == 1 {
			return name, nil
		}
	}
	return "", ErrUnknown
}
