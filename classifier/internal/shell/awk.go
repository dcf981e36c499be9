package shell

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	// awkRuns fits a call of system, a pipe, gawk's indirect calls and extensions, and a change of the files to read.
	awkRuns = regexp.MustCompile(`\bsystem\b|(^|[^|])\|([^|]|$)|@|\b(ARGV|SYMTAB)\b`)
	// awkFile fits a redirection once parentheses are gone. Its group is set if the file is one plain string.
	awkFile        = regexp.MustCompile(`\b(?:printf?\b[^;{}>]*>>?|getline\b[^;{}<]*<)\s*(?:"(\d+)"\s*(?:[;})\n]|$))?`)
	awkComparisons = regexp.MustCompile(`\([^()]*\)`)
	awkLineEnd     = regexp.MustCompile(`([^,\\&|\s])[ \t]*\n`)
)

func (j *judge) awk(c *call) []word {
	files, scripts := c.operands, c.given["-e"]
	if scripts == nil && !c.has("-f") && len(files) > 0 {
		files, scripts = files[1:], files[:1]
	}
	for _, file := range files {
		if j.read(file); strings.HasPrefix(file.text, "/inet") {
			j.own(classes["connects"])
		}
	}
	script := join(scripts, "\n")
	code, texts, readable := awkCode(script.text)
	if script.unknown() || !readable || awkRuns.MatchString(code) {
		j.own(classes["runs"])
		return anything
	}
	code = awkLineEnd.ReplaceAllString(code, "$1;")
	for range maxDepth {
		code = awkComparisons.ReplaceAllStringFunc(code, func(group string) string {
			if strings.Contains(group, "getline") {
				return ";" + group[1:len(group)-1] + ";"
			}
			return "_"
		})
	}
	for _, found := range awkFile.FindAllStringSubmatch(code, -1) {
		file := unknownWord
		if index, err := strconv.Atoi(found[1]); err == nil && index < len(texts) && !strings.Contains(texts[index], `\`) && !strings.HasPrefix(texts[index], "/inet") {
			file = word{text: texts[index]}
		}
		if strings.HasPrefix(found[0], "getline") {
			j.read(file)
		} else {
			j.write(file)
		}
	}
	return anything
}

// awkCode returns a program without its comments and regular expressions, and with each string replaced by its index in texts.
func awkCode(script string) (code string, texts []string, readable bool) {
	var kept strings.Builder
	last := byte('{')
	for script != "" {
		char, closed := script[0], true
		script = script[1:]
		switch {
		case char == '#':
			script = script[strings.IndexByte(script+"\n", '\n'):]
			continue
		case char == '"':
			whole := script
			if script, closed = afterDelimiter(script, '"', false); closed {
				kept.WriteString(`"` + strconv.Itoa(len(texts)) + `"`)
				texts = append(texts, whole[:len(whole)-len(script)-1])
			}
		case char == '/' && strings.IndexByte("{}(,;~!&|=\n", last) >= 0:
			script, closed = afterDelimiter(script, '/', true)
			kept.WriteByte('_')
		case char == '/' && strings.ContainsAny(script[:strings.IndexByte(script+"/", '/')], `"#`) && strings.Contains(script, "/") && strings.Contains(script, "system"):
			return "", nil, false // it may start a regular expression, whose quote would hide the rest
		default:
			kept.WriteByte(char)
		}
		if !closed {
			return "", nil, false
		}
		if char != ' ' && char != '\t' {
			last = char
		}
	}
	return kept.String(), texts, true
}
