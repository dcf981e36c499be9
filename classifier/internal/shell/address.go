package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	scheme      = regexp.MustCompile(`(?i)^([a-z][a-z0-9+.-]*://|(about|javascript|data|file|mailto|view-source|chrome|https?|macro|vnd\.[a-z.]+):)`)
	embeddedURL = regexp.MustCompile(`(?i)\b(https?|ftps?|wss?|ssh|git|sftp|rsync)://[^\s'"<>()\\]+`)
)

func hasScheme(text string) bool { return scheme.MatchString(text) }

func add(list *[]string, item string) {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}

// known reports whether the host in an address can be relied on. A query's "?" makes a word vague, but not its host.
func (j *judge) known(address word) bool {
	_, rest, found := strings.Cut(address.text, "://")
	if !found {
		rest = address.text
	}
	authority, _, _ := strings.Cut(rest, "/")
	// curl has patterns of its own, and reads a backslash as no browser does.
	hidden := strings.ContainsAny(authority, hole+`{*\`) || strings.Index(authority, "[") > strings.Index(authority, "@")+1
	if hidden || address.unknown() {
		j.note(dynamicArgument)
	}
	j.report.Command.UnknownHost = j.report.Command.UnknownHost || hidden
	return !hidden
}

// host judges "name", "user@name:path" or a URL.
func (j *judge) host(operand word) {
	text := operand.text
	if !j.known(operand) {
		return
	}
	if _, rest, found := strings.Cut(text, "://"); found {
		text = rest
	}
	text, _, _ = strings.Cut(text, "/")
	text = text[strings.LastIndexByte(text, '@')+1:]
	switch name, port, _ := strings.Cut(text, ":"); {
	case strings.HasPrefix(text, "["):
		text = text[:strings.IndexByte(text, ']')+1]
	case strings.Count(text, ":") > 1 && strings.Trim(strings.ToLower(text), "0123456789abcdef:.") == "":
		text = "[" + text + "]"
	case port == "" || strings.Trim(port, "0123456789") != "":
		text = name
	}
	// A small number is a port or a count, and dig's settings start with a plus.
	if text != "" && text[0] != '+' && (len(text) > len("65535") || strings.Trim(text, "0123456789.-") != "") {
		add(&j.report.Hosts, text)
	}
}

// url judges what a client fetches. With no scheme it is a web address.
func (j *judge) url(operand word) {
	text := strings.ReplaceAll(operand.text, hole, "")
	switch name, rest, _ := strings.Cut(text, ":"); {
	case strings.EqualFold(name, "file"):
		j.read(operand.with("/" + strings.TrimLeft(rest, "/")))
	case !j.known(operand), text == "", text == "-":
	case !hasScheme(text):
		add(&j.report.URLs, "http://"+text)
	case strings.EqualFold(name, "http"), strings.EqualFold(name, "https"):
		add(&j.report.URLs, text)
	default:
		j.host(operand)
	}
}

// remote judges an operand that is a local file unless it has a host before a colon.
func (j *judge) remote(operand word) {
	if isRemote(operand) {
		j.host(operand)
	} else {
		j.mention(operand)
	}
}

func isRemote(operand word) bool {
	before, _, found := strings.Cut(operand.text, ":")
	return found && !strings.Contains(before, "/") || strings.HasPrefix(operand.text, hole)
}

// page judges what a browser is asked to open.
func (j *judge) page(operand word) {
	text := operand.text
	first, _, nested := strings.Cut(text, "/")
	isFile := first == "" || first[0] == '.' ||
		(!nested || !strings.ContainsAny(first, ".:")) && slices.Contains(names()["pages"], strings.ToLower(path.Ext(text)))
	switch {
	case operand.unknown():
		j.url(operand)
	case strings.HasPrefix(strings.ToLower(text), "macro:"), strings.HasPrefix(strings.ToLower(text), "vnd."):
		j.own(classes["runs"])
	case hasScheme(text):
		if add(&j.report.URLs, text); strings.HasPrefix(strings.ToLower(text), "file:") {
			j.url(operand)
		}
	case isFile:
		j.read(operand)
		for _, place := range j.places(operand) {
			add(&j.report.URLs, "file://"+strings.ReplaceAll(place, hole, ""))
		}
	case !strings.Contains(text, " "):
		j.url(operand)
	}
}

// findURLs looks through the arguments of a command that may do anything with them.
func (j *judge) findURLs(arguments []word) {
	for _, argument := range arguments {
		for _, found := range embeddedURL.FindAllString(argument.text, -1) {
			j.url(argument.with(found))
		}
	}
}
