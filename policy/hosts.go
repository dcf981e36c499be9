package policy

import (
	"cmp"
	"fmt"
	"net/netip"
	neturl "net/url"
	"path"
	"slices"
	"strings"

	"github.com/nlnwa/whatwg-url/url"

	"github.com/rfbgate/rfbgate/action"
)

// defaultPorts holds the schemes that reach a host over the network.
var defaultPorts = map[string]string{"http": "80", "https": "443", "ftp": "21", "ws": "80", "wss": "443"}

// hostPattern is one entry of a host list: a network, or [*.]host[:port][/path].
type hostPattern struct {
	network        netip.Prefix
	host           string
	subdomainsOnly bool
	port, path     string
}

func (h *hostPattern) UnmarshalText(text []byte) error {
	written := strings.TrimSpace(string(text))
	address, _, hasBits := strings.Cut(written, "/")
	if ip, err := netip.ParseAddr(address); err == nil && !hasBits {
		h.network = netip.PrefixFrom(ip.Unmap(), ip.Unmap().BitLen())
		return nil
	} else if bits := written[len(address):]; err == nil && len(bits) > 1 && strings.Trim(bits[1:], "0123456789") == "" {
		if h.network, err = netip.ParsePrefix(written); err != nil {
			return fmt.Errorf("got %.80q, expected a network such as 10.0.0.0/8", written)
		}
		return nil
	}
	if _, rest, hasScheme := strings.Cut(written, "://"); hasScheme {
		return fmt.Errorf("got %.80q, expected no scheme, since an entry covers them all; did you mean %.80q?", written, strings.TrimSuffix(rest, "/"))
	}
	rest, wildcard := strings.CutPrefix(written, "*.")
	rest = strings.TrimSuffix(rest, "/*")
	// This scheme has the same rules for hosts as http, and hides only port 21.
	parsed, err := url.Parse("ftp://" + rest)
	if err != nil || strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, "/") || strings.ContainsAny(rest, "*?#@,; \t\n") {
		return fmt.Errorf("got %.80q, expected one host such as example.com, *.example.com, localhost:8080, example.com/admin or 10.0.0.0/8", written)
	}
	*h = hostPattern{host: hostOf(parsed), subdomainsOnly: wildcard, port: parsed.Port(), path: comparablePath(parsed.Pathname())}
	if authority, _, _ := strings.Cut(rest, "/"); strings.HasSuffix(authority, ":21") {
		h.port = "21"
	}
	return nil
}

// hostOf spells a host as action.Address does.
func hostOf(parsed *url.Url) string {
	return strings.Trim(strings.TrimRight(parsed.Hostname(), "."), "[]")
}

// comparablePath undoes the spellings that servers take for the same path, and ends it with a slash.
func comparablePath(written string) string {
	if decoded, err := neturl.PathUnescape(written); err == nil {
		written = decoded
	}
	steps := strings.Split(strings.ToLower(strings.ReplaceAll(written, `\`, "/")), "/")
	for index := range steps {
		steps[index], _, _ = strings.Cut(steps[index], ";")
	}
	return strings.TrimSuffix(path.Clean("/"+strings.Join(steps, "/")), "/") + "/"
}

// plainPath is a path as conditions see it: "/%41dmin//" is "/admin".
func plainPath(written string) string {
	if written == "" {
		return ""
	}
	return path.Clean(comparablePath(written))
}

// hostList is looked up by name, so a long one costs no more than a short one.
type hostList struct {
	byName   map[string][]hostPattern
	networks []netip.Prefix
}

func (l *hostList) add(patterns []hostPattern) {
	if l.byName == nil {
		l.byName = map[string][]hostPattern{}
	}
	for _, pattern := range patterns {
		if pattern.network.IsValid() {
			l.networks = append(l.networks, pattern.network)
		} else {
			l.byName[pattern.host] = append(l.byName[pattern.host], pattern)
		}
	}
}

// entries returns the list as it could be written, in order.
func (l *hostList) entries() []string {
	entries := each(l.networks, netip.Prefix.String)
	for _, patterns := range l.byName {
		for _, pattern := range patterns {
			entry := strings.TrimSuffix(pattern.host+":"+pattern.port, ":") + strings.TrimSuffix(pattern.path, "/")
			if pattern.subdomainsOnly {
				entry = "*." + entry
			}
			entries = append(entries, entry)
		}
	}
	slices.Sort(entries)
	return entries
}

func (l *hostList) has(address *action.Address) bool {
	if len(l.networks) > 0 {
		ip, err := netip.ParseAddr(address.Host)
		if err == nil && slices.ContainsFunc(l.networks, func(network netip.Prefix) bool { return network.Contains(ip) }) {
			return true
		}
	}
	for name := address.Host; name != ""; _, name, _ = strings.Cut(name, ".") {
		for _, pattern := range l.byName[name] {
			if (!pattern.subdomainsOnly || name != address.Host) && (pattern.port == "" || pattern.port == portOf(address)) &&
				strings.HasPrefix(comparablePath(address.Path), pattern.path) {
				return true
			}
		}
	}
	return false
}

// pathAt returns a path that the list has at an address's host, or else the address's own.
func (l *hostList) pathAt(address *action.Address) string {
	for name := address.Host; name != ""; _, name, _ = strings.Cut(name, ".") {
		for _, pattern := range l.byName[name] {
			if there := (action.Address{Scheme: address.Scheme, Host: address.Host, Origin: address.Origin, Path: pattern.path}); l.has(&there) {
				return pattern.path
			}
		}
	}
	return address.Path
}

func portOf(address *action.Address) string {
	afterHost := address.Origin[max(strings.LastIndex(address.Origin, "]"), strings.LastIndex(address.Origin, "/"))+1:]
	_, port, _ := strings.Cut(afterHost, ":")
	return cmp.Or(port, defaultPorts[address.Scheme])
}

// origin is spelled as action.Address spells it.
type origin string

func (o *origin) UnmarshalText(text []byte) error {
	written := strings.TrimSpace(string(text))
	parsed, err := url.Parse(written)
	if err != nil || defaultPorts[parsed.Scheme()] == "" || strings.ContainsAny(written, "*@,; ") {
		return fmt.Errorf("got %.80q, expected one origin with its scheme and no wildcard, such as https://login.example.com", written)
	}
	*o = origin(parsed.Scheme() + "://" + strings.TrimRight(parsed.Hostname(), "."))
	if parsed.Port() != "" {
		*o += origin(":" + parsed.Port())
	}
	if parsed.Pathname() != "/" || parsed.Query() != "" || parsed.Fragment() != "" {
		return fmt.Errorf("got %.80q, expected an origin, which has no path; did you mean %q?", written, *o)
	}
	return nil
}
