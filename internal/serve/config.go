package serve

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rfbgate/rfbgate/internal/secret"
	"github.com/rfbgate/rfbgate/internal/strictyaml"
)

const (
	maxConfigBytes = 1 << 20
	maxDesktops    = 1000
	passwordFile   = "vnc.password"
)

// settings has a desktop's flags as its keys.
type settings map[strictyaml.Text][]strictyaml.Text

type configFile struct {
	Version  int                          `json:"version" required:"" range:"1..1"`
	Defaults settings                     `json:"defaults"`
	Desktops map[strictyaml.Text]settings `json:"desktops" required:""`
}

// desktopName is safe as a folder, in a URL and as a label.
var desktopName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,39}$`)

// ReadConfig returns the desktops of a config file, checked. Each gets a folder in state.
func ReadConfig(path, state string) ([]Options, error) {
	file, err := decodeConfig(path)
	if err != nil {
		return nil, err
	}
	if count := len(file.Desktops); count == 0 || count > maxDesktops {
		return nil, fmt.Errorf("%s: got %d desktops, expected 1 to %d", path, count, maxDesktops)
	}
	var desktops []Options
	taken := claims{}
	for _, name := range inOrder(file.Desktops) {
		if !desktopName.MatchString(name.Value) {
			return nil, name.At.Errorf("got the name %.60q, expected up to 40 letters, digits, dots, dashes and underscores", name.Value)
		}
		options, flags := &Options{Name: name.Value}, pflag.NewFlagSet(name.Value, pflag.ContinueOnError)
		options.AddFlags(flags)
		if err := cmp.Or(file.Defaults.apply(flags), file.Desktops[name].apply(flags)); err != nil {
			return nil, err
		}
		options.State = cmp.Or(options.State, filepath.Join(state, name.Value))
		if err := options.complete(taken); err != nil {
			return nil, name.At.Errorf("desktop %s: %w", name.Value, err)
		}
		desktops = append(desktops, *options)
	}
	return desktops, nil
}

func decodeConfig(path string) (decoded configFile, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return decoded, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxConfigBytes+1))
	if len(content) > maxConfigBytes {
		err = errors.New("larger than the limit of 1 MiB")
	}
	text, unclean := strictyaml.Clean(content)
	if err = cmp.Or(err, unclean); err != nil {
		return decoded, fmt.Errorf("%s: %w", path, err)
	}
	return decoded, strictyaml.Decode(path, text, &decoded)
}

func inOrder[Value any](entries map[strictyaml.Text]Value) []strictyaml.Text {
	return slices.SortedFunc(maps.Keys(entries), func(a, b strictyaml.Text) int { return cmp.Or(a.At.Line-b.At.Line, a.At.Column-b.At.Column) })
}

func (s settings) apply(flags *pflag.FlagSet) error {
	var keys []string
	flags.VisitAll(func(flag *pflag.Flag) { keys = append(keys, strictyaml.Fold(flag.Name)) })
	for _, written := range inOrder(s) {
		key, err := strictyaml.Choose("key", written.Value, keys)
		if err != nil {
			return written.At.Errorf("%w", err)
		}
		var values []string
		for _, value := range s[written] {
			values = append(values, valueOf(key, value))
		}
		flag := flags.Lookup(strings.ReplaceAll(key, "_", "-"))
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			err = list.Replace(values)
		} else if len(values) != 1 {
			err = fmt.Errorf("got %d values, expected one", len(values))
		} else if flag.Value.Type() == "bool" {
			err = flag.Value.Set(strings.NewReplacer("yes", "true", "on", "true", "no", "false", "off", "false").Replace(strings.ToLower(values[0])))
		} else {
			err = flag.Value.Set(values[0])
		}
		if err != nil {
			return written.At.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

var (
	pathKey    = regexp.MustCompile(`_(file|cert|key|ca)$|^(state|policy)$`)
	socketPath = regexp.MustCompile(`^(listen:)?unix:`)
)

// valueOf takes paths as relative to the file, and choices in any letter case.
func valueOf(key string, written strictyaml.Text) string {
	prefix, lower := socketPath.FindString(written.Value), strings.ToLower(written.Value)
	switch path := strings.TrimPrefix(written.Value, prefix); {
	case key == "confirm", key == "mode", key == "guest" && lower == NoGuest, key == "policy" && slices.Contains([]string{"default", "strict", "evaluation"}, lower):
		return lower
	case path == "" || filepath.IsAbs(path) || prefix == "" && !pathKey.MatchString(key):
		return written.Value
	default:
		absolute, _ := filepath.Abs(filepath.Join(filepath.Dir(written.At.File), path)) // it fails only with no working folder
		return prefix + absolute
	}
}

// claims maps what only one desktop may have to its name.
type claims map[string]string

// complete checks a desktop against those before it. One that has no password gets
// one, since on loopback any other desktop's agent could connect to it.
func (o *Options) complete(taken claims) error {
	if o.Upstream == "" || o.Guest == "" {
		return errors.New("upstream and guest are required")
	}
	if o.PasswordFile == "" && !o.AllowNoPassword {
		o.PasswordFile = filepath.Join(o.State, passwordFile)
		if err := createPassword(o.PasswordFile); err != nil {
			return err
		}
	}
	password, err := secret.Read(o.PasswordFile)
	if err != nil {
		return err
	}
	for _, claim := range [][2]string{
		{"upstream", o.Upstream}, {"guest", o.Guest}, {"state", o.State}, {"qmp", o.QMP}, {"password", password[:min(len(password), vncPasswordLength)]},
		{"address", o.Listen}, {"address", o.ListenWS}, {"address", o.Console.Address}, {"address", o.Egress},
	} {
		key := claim[0] + " " + claim[1]
		if claim[1] == "" || key == "guest "+NoGuest || claim[0] == "address" && strings.HasSuffix(key, ":0") {
			continue
		}
		if other, found := taken[key]; found && claim[0] == "password" {
			return fmt.Errorf("its password starts with the same 8 bytes as that of %s, so either's agent could reach both", other)
		} else if found {
			return fmt.Errorf("%s has the %s already", other, key)
		}
		taken[key] = o.Name
	}
	return o.Check()
}

func createPassword(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	random := make([]byte, base64.RawURLEncoding.DecodedLen(vncPasswordLength))
	rand.Read(random)
	password := strings.ReplaceAll(base64.RawURLEncoding.EncodeToString(random), "-", ".") // or a command might take it for a flag
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(password+"\n"), 0o600))
}
