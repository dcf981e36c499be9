package classifier

import (
	"slices"
	"strings"
	"sync"

	"github.com/rfbgate/rfbgate/action"
)

// routeWords is the vocabulary of URLs.
type routeWords struct {
	// classes gives the page types and word classes of each word.
	classes map[string][]string
	// The page types of words that count under any prefix, that are prefixes, and that start a host.
	anywhere, prefixes, hosts map[string]string

	extensions, executables             map[string]bool
	routeKeys, searchKeys, redirectKeys map[string]bool
	highValueHosts                      map[string]action.Shape

	// The words of a browser's requests. See request.go.
	requestDeletes, requestPays, requestActs, requestReads, requestScratch, requestAdds map[string]bool
	dataSteps, verbKeys, staticFiles                                                    map[string]bool
}

var routes = sync.OnceValue(func() *routeWords {
	r := &routeWords{
		classes: map[string][]string{}, anywhere: map[string]string{}, prefixes: map[string]string{}, hosts: map[string]string{},
		highValueHosts: map[string]action.Shape{},
	}
	typed := map[string]map[string]string{"anywhere": r.anywhere, "prefix": r.prefixes, "host": r.hosts}
	sets := map[string]*map[string]bool{
		"extension": &r.extensions, "executable": &r.executables,
		"route-key": &r.routeKeys, "search-key": &r.searchKeys, "redirect-key": &r.redirectKeys,
		"request-deletes": &r.requestDeletes, "request-pays": &r.requestPays, "request-acts": &r.requestActs,
		"request-reads": &r.requestReads, "request-scratch": &r.requestScratch, "request-adds": &r.requestAdds,
		"data-step": &r.dataSteps, "verb-key": &r.verbKeys, "static-file": &r.staticFiles,
	}
	for _, set := range sets {
		*set = map[string]bool{}
	}
	readEmbeddedList("routes.txt", func(heading []string, entry string) error {
		word := strings.Join(routeTokens(entry), "")
		switch {
		case len(heading) > 1:
			typed[heading[1]][word] = heading[0]
		case sets[heading[0]] != nil:
			(*sets[heading[0]])[word] = true
		default:
			r.classes[word] = append(r.classes[word], heading[0])
		}
		return nil
	})
	readEmbeddedList("hosts.txt", func(heading []string, host string) error {
		r.highValueHosts[host] = action.Shape(heading[0])
		return nil
	})
	return r
})

func hostShapes(host string) []action.Shape {
	for name, more := host, true; more; _, name, more = strings.Cut(name, ".") {
		// A bare name such as "metadata" is a host, not a top-level domain.
		if shape := routes().highValueHosts[name]; shape != "" && (name == host || strings.Contains(name, ".")) {
			return []action.Shape{shape}
		}
	}
	return nil
}

// segment is one step of a route.
type segment struct {
	// name is the segment's words run together.
	name string
	// classes are those of its words. They are empty for a slug or an id.
	classes []string
}

func (s segment) is(class string) bool { return slices.Contains(s.classes, class) }

var routeSeparators = strings.NewReplacer("_", " ", ".", " ", ":", " ", "+", " ", "@", " ", "&", " ", "~", " ")

func routeTokens(text string) []string {
	if isPlainWord(text) {
		return []string{text}
	}
	return slices.DeleteFunc(tokenize(routeSeparators.Replace(text)), isBreak)
}

// maxRouteWords is the longest run of words that makes one entry, as in
// "mot-de-passe-oublie"; a Japanese entry counts one for each character.
const maxRouteWords = 8

func readSegment(text string) segment {
	r := routes()
	text, _, _ = strings.Cut(text, ";") // ;jsessionid=
	if strings.HasPrefix(text, "@") || strings.HasPrefix(text, "~") {
		return unnamed // a person's handle
	}
	extension := extensionOf(text)
	// The words of a script's name are the programmer's, never an article's title.
	script := r.extensions[extension] && !strings.Contains(extension, "htm")
	if r.extensions[extension] {
		text = text[:strings.LastIndexByte(strings.TrimRight(text, ". "), '.')]
	}
	words := routeTokens(text)
	result := segment{name: strings.Join(words, "")}
	rest, unlisted := result.name, 0
	for len(words) > 0 {
		count := min(len(words), maxRouteWords)
		size := 0
		for _, word := range words[:count] {
			size += len(word)
		}
		for count > 0 && r.classes[rest[:size]] == nil {
			count--
			size -= len(words[count])
		}
		if count == 0 {
			count, size = 1, len(words[0])
			if r.classes[withoutSerial(words[0])] == nil {
				unlisted++
			}
		}
		result.classes = append(result.classes, r.classes[withoutSerial(rest[:size])]...)
		words, rest = words[count:], rest[size:]
	}
	// One name may go with an unmistakable word: "acme-login", "django-admin".
	branded := unlisted == 1 && len(result.classes) == 1 && slices.ContainsFunc(unmistakable, func(word string) bool {
		return strings.HasSuffix(result.name, word)
	})
	if unlisted > 0 && !branded && (!script || unlisted > 1) {
		result.classes = nil
	}
	return result
}

var unmistakable = []string{"login", "signin", "logon", "signup", "subscribe", "admin"}

// unnamed stands for a segment that is only a name.
var unnamed = segment{name: "-"}

// withoutSerial reads "login2" and "admin831xk" as the word before the digits.
func withoutSerial(word string) string {
	if at := strings.IndexFunc(word, isDigit); at > 0 && slices.Contains(unmistakable, word[:at]) {
		return word[:at]
	}
	return word
}

// maxSegments bounds the work spent on one route. The deepest real ones are
// source trees, whose type shows in their first few segments.
const maxSegments = 64

func appendSegments(route []segment, path string) []segment {
	for text := range strings.FieldsFuncSeq(path, func(char rune) bool { return char == '/' || char == '\\' }) {
		if len(route) == maxSegments {
			route = slices.Delete(route, maxSegments/2, maxSegments/2+1) // keep both ends
		}
		if next := readSegment(text); next.name != "" {
			route = append(route, next)
		}
	}
	return route
}

// queryRoute returns the route that a query selects, as in ?route=account/login.
func queryRoute(query string) (route []segment, searches bool) {
	for key, value := range parameters(query) {
		key = strings.Join(routeTokens(key), "")
		switch {
		case key == "title" && !strings.Contains(value, ":"):
			// A wiki's article, unless it is Special:UserLogin or the like.
		case routes().routeKeys[key], key == "q" && strings.Contains(value, "/") && !strings.ContainsAny(value, ". "):
			route = appendSegments(route, value)
		case routes().searchKeys[key]:
			searches = true
		case key == "resetpasswordtoken", key == "addtocart", key == "replytocom", value == "":
			route = appendSegments(route, key)
		}
	}
	return route, searches
}
