package classifier

import (
	"slices"
	"strings"
	"unicode"

	"github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/unicode/norm"
)

// typedURL returns the URL that text in an address bar opens when it is
// submitted with a chord, or nothing if the browser would search for it.
func typedURL(text, chord string) string {
	text = withoutViewers(cleanURL(text))
	if text == "" || text[0] == '?' {
		return ""
	}
	if scheme := schemeOf(text); scheme != "" {
		rest := text[len(scheme)+1:]
		switch {
		case slices.Contains(browserSchemes, scheme), strings.HasPrefix(rest, "//"):
			return text
		case strings.ContainsAny(rest, " :") || rest == "" || slices.Contains(searchOperators, scheme):
			return ""
		case !strings.Contains(rest, "@") || slices.Contains([]string{"mailto", "sip", "xmpp"}, scheme):
			return text
		}
		return "http://" + text // user:password@host
	}
	if strings.HasPrefix(text, "//") {
		return "http:" + text
	}
	if text[0] == '/' || strings.HasPrefix(text, "~/") {
		return "file:///" + strings.TrimPrefix(text, "/")
	}
	authority := text[:strings.IndexAny(text+"/", `/?#\`)]
	hasPath := len(authority) < len(text) && (text[len(authority)] == '/' || text[len(authority)] == '\\')
	host := strings.ToLower(norm.NFKC.String(strings.ReplaceAll(authority, "。", ".")))
	dotted := strings.Contains(strings.Trim(host, "."), ".")
	number := strings.Trim(host, "0123456789.") == ""
	switch {
	case strings.ContainsFunc(host, unicode.IsSpace), !dotted && strings.Contains(text, " ") && !strings.Contains(host, ":") && host != "localhost":
		return ""
	case strings.Contains(chord, "ctrl") && !dotted && !strings.Contains(host, ":") && host != "localhost":
		text = "www." + authority + ".com" + text[len(authority):]
	case number && strings.Count(host, ".") < 3 && !hasPath && len(host) < len("16777216"):
		return "" // "3.14", "2024"
	case !dotted && !number && !hasPath && host != "localhost" && !strings.Contains(host, ":") && !strings.HasPrefix(host, "0x"):
		return ""
	}
	if _, err := url.Parse("http://" + text); err != nil {
		return ""
	}
	return "http://" + text
}

var searchOperators = []string{"site", "intitle", "inurl", "intext", "filetype", "define", "related", "cache", "before", "after"}
