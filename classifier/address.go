package classifier

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"net/netip"
	neturl "net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/nlnwa/whatwg-url/url"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// maxURLBytes is above what servers accept. Only data: and javascript:
	// addresses are longer in real use, and their scheme says all.
	maxURLBytes = 32 << 10
	// maxWraps bounds redirects within redirects; a mail scanner round a tracker has two.
	maxWraps = 5
)

// Address reads a URL as a browser's address bar does, so the scheme may be
// missing. A search phrase is an error.
func (c *Classifier) Address(rawURL string) (*action.Address, error) {
	typed := typedURL(rawURL, "")
	if typed == "" {
		return nil, fmt.Errorf("got %.80q, expected a URL", rawURL)
	}
	return c.address(typed, "", 0)
}

func (c *Classifier) address(raw, base string, depth int) (*action.Address, error) {
	raw = withoutViewers(cleanURL(raw))
	scheme := schemeOf(raw)
	if len(raw) > maxURLBytes {
		if scheme != "data" && scheme != "javascript" {
			return nil, fmt.Errorf("got a URL of %d bytes, expected at most %d", len(raw), maxURLBytes)
		}
		raw = raw[:maxURLBytes]
	}
	var parsed *url.Url
	var err error
	switch {
	case scheme != "":
		parsed, err = url.Parse(raw)
	case base != "":
		parsed, err = url.ParseRef(base, raw)
	default:
		parsed, err = url.Parse(typedURL(raw, ""))
	}
	if err != nil {
		return nil, fmt.Errorf("got %.80q, expected a URL that a browser accepts", raw)
	}

	address := &action.Address{Scheme: parsed.Scheme(), Path: parsed.Pathname(), PageType: pageOther}
	if parsed.Username() != "" || parsed.Password() != "" {
		address.Shapes = append(address.Shapes, action.ShapeCredentials)
		parsed.SetPassword("") // the address goes into logs
	}
	address.URL = parsed.Href(false)
	address.Host = strings.Trim(strings.TrimRight(strings.ToLower(parsed.Hostname()), "."), "[]")
	if ip, err := netip.ParseAddr(address.Host); err == nil {
		if ip.Is4In6() || ip.Is4() && scheme != "" && writtenHost(raw) != address.Host {
			address.Shapes = append(address.Shapes, action.ShapeDisguisedHost)
		}
		address.Host = ip.Unmap().String()
	}
	if address.Host != "" {
		address.Origin = originOf(address.Scheme, address.Host, parsed.Port())
	}
	if shape := schemeShape(address); shape != "" {
		address.Shapes = append(address.Shapes, shape)
	}
	if !slices.Contains([]string{"http", "https", "ftp", "file"}, address.Scheme) {
		return address, nil
	}

	address.Shapes = append(address.Shapes, hostShapes(address.Host)...)
	if address.Scheme != "file" {
		address.PageType = cmp.Or(c.pages.typeOf(address, parsed.Query(), parsed.Fragment()), pageTypeOf(address, parsed.Query(), parsed.Fragment()))
	}
	if isExecutable(unescape(address.Path)) && !slices.Contains(readingPageTypes, address.PageType) {
		address.Shapes = append(address.Shapes, action.ShapeExecutable)
	}
	if wrapped := wrappedURL(parsed.Query(), address); wrapped != "" {
		if depth == maxWraps {
			return nil, errTooManyWraps
		}
		if address.Wraps, err = c.address(wrapped, address.URL, depth+1); errors.Is(err, errTooManyWraps) {
			return nil, err
		}
	}
	return address, nil
}

var errTooManyWraps = fmt.Errorf("got a URL wrapped more than %d times", maxWraps)

func originOf(scheme, host, port string) string {
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if port != "" {
		host += ":" + port
	}
	return scheme + "://" + host
}

// cleanURL removes what browsers ignore: outer spaces and controls, and inner
// tabs and line breaks.
func cleanURL(raw string) string {
	raw = strings.TrimFunc(raw, func(char rune) bool { return char <= ' ' || unicode.IsSpace(char) || isInvisible(char) })
	if !strings.ContainsAny(raw, "\t\r\n") {
		return raw
	}
	return strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(raw)
}

// withoutViewers strips the schemes that only show another address.
func withoutViewers(raw string) string {
	for {
		scheme := schemeOf(raw)
		if !slices.Contains([]string{"view-source", "blob", "filesystem", "jar"}, scheme) {
			return raw
		}
		raw = strings.TrimSpace(raw[len(scheme)+1:])
	}
}

// schemeOf returns the scheme in lower case, or nothing for "host:8080".
func schemeOf(raw string) string {
	scheme, rest, found := strings.Cut(raw, ":")
	if !found || scheme == "" || isDigit(rune(scheme[0])) || strings.ContainsFunc(scheme, func(char rune) bool {
		return char > unicode.MaxASCII || !unicode.IsLetter(char) && !isDigit(char) && char != '+' && char != '-' && char != '.'
	}) {
		return ""
	}
	scheme = strings.ToLower(scheme)
	port := rest[:strings.IndexAny(rest+"/", `/?#\`)]
	if !slices.Contains(browserSchemes, scheme) && scheme != "tel" &&
		(port != "" && strings.Trim(port, "0123456789") == "" || strings.Contains(scheme, ".") && !strings.HasPrefix(rest, "//")) {
		return ""
	}
	return scheme
}

var (
	settingsSchemes = []string{
		"about", "chrome", "chrome-untrusted", "chrome-extension", "moz-extension", "devtools", "resource", "edge", "brave", "opera", "vivaldi",
	}
	browserSchemes = slices.Concat(settingsSchemes, []string{"http", "https", "ftp", "file", "data", "javascript", "vbscript"})
	// Built-in pages that change nothing.
	blankPages = []string{
		"", "blank", "newtab", "new-tab-page", "home", "srcdoc", "welcome", "privatebrowsing", "neterror", "reader", "version",
		"history", "downloads", "bookmarks", "print", "omnibox-popup.top-chrome", "tab-search.top-chrome",
		"mhjfbmdgcfjbbpaeojofohoefgiehjai", // Chromium's PDF viewer
	}
)

func schemeShape(address *action.Address) action.Shape {
	switch scheme := address.Scheme; {
	case scheme == "http", scheme == "https", scheme == "chrome-error", scheme == "chrome-search":
		return ""
	case scheme == "javascript", scheme == "vbscript":
		return action.ShapeScript
	case scheme == "data":
		return action.ShapeData
	case scheme == "file":
		return action.ShapeLocalFile
	case !slices.Contains(settingsSchemes, scheme):
		return action.ShapeExternalProgram
	case slices.Contains(blankPages, cmp.Or(address.Host, strings.ToLower(strings.Trim(address.Path, "/")))):
		return ""
	}
	return action.ShapeBrowserSettings
}

// writtenHost is the host as the URL spells it.
func writtenHost(raw string) string {
	_, rest, _ := strings.Cut(raw, ":")
	rest = strings.TrimLeft(rest, `/\`)
	authority := rest[:strings.IndexAny(rest+"/", `/?#\`)]
	host, _, _ := strings.Cut(authority[strings.LastIndexByte(authority, '@')+1:], ":")
	return host
}

// unescape undoes percent-encoding, and leaves a malformed escape as it is.
func unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	parts := strings.Split(text, "%")
	for at, part := range parts[1:] {
		parts[at+1] = "%" + part
		if decoded, err := neturl.PathUnescape("%" + part[:min(2, len(part))]); err == nil {
			parts[at+1] = decoded + part[2:]
		}
	}
	return strings.Join(parts, "")
}

// parameters yields a query's decoded pairs, with keys in lower case.
func parameters(query string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for pair := range strings.FieldsFuncSeq(query, func(char rune) bool { return char == '&' || char == ';' }) {
			key, value, _ := strings.Cut(pair, "=")
			if !yield(strings.ToLower(unescape(key)), unescape(strings.ReplaceAll(value, "+", " "))) {
				return
			}
		}
	}
}

// wrappedURL returns the address that a redirect parameter carries. A search
// for a URL goes nowhere, and a login page's way back is not where it leads.
func wrappedURL(query string, outer *action.Address) string {
	var fallback string
	for key, value := range parameters(query) {
		if lower := strings.ToLower(value); strings.HasPrefix(lower, "http%3a") || strings.HasPrefix(lower, "https%3a") {
			value = unescape(value)
		}
		value = cleanURL(value)
		redirects := routes().redirectKeys[strings.NewReplacer("_", "", "-", "").Replace(key)]
		absolute := slices.Contains(browserSchemes, schemeOf(value)) || strings.HasPrefix(value, "//")
		switch {
		case redirects && (absolute || strings.HasPrefix(value, "/")):
			return value
		case absolute && fallback == "" && outer.PageType != pageSearch && !strings.Contains(key, "ref") && !strings.HasPrefix(key, "utm"):
			fallback = value
		}
	}
	return fallback
}

func isExecutable(name string) bool { return routes().executables[extensionOf(name)] }

// launchesWhenOpened reports whether a file manager would run or install the
// file. Scripts open in an editor, and launchers are how a desktop starts programs.
func launchesWhenOpened(name string) bool {
	return slices.Contains([]string{"appimage", "run", "exe", "msi", "jar"}, extensionOf(name))
}

func extensionOf(name string) string {
	return strings.ToLower(strings.TrimPrefix(path.Ext(strings.TrimRight(name, ". ")), "."))
}
