package pyautogui

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

type tokenKind int

const (
	endOfCode tokenKind = iota
	endOfLine
	indent
	dedent
	word
	number
	text
	template // an f-string
	operator
)

type token struct {
	kind  tokenKind
	value string
	line  int
}

var (
	wordPattern     = regexp.MustCompile(`^[\pL_][\pL\pN_]*`)
	numberPattern   = regexp.MustCompile(`^(\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?`)
	quotePattern    = regexp.MustCompile(`^(?i:(rf|fr|[rfu])?)("""|'''|"|')`)
	operatorPattern = regexp.MustCompile(`^(//|\*\*|[-+*]=|[<>=!]=|[-+*/%=()\[\]{},.:;<>])`)
	escapePattern   = regexp.MustCompile(`(?s)\\(x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|[0-7]{1,3}|.)`)
)

// tokenize follows Python's lexical rules, for as much of the language as is translated.
func tokenize(code string) (tokens []token) {
	code = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(code, "\ufeff")) + "\n"
	var margins []int
	line, brackets, lineStart := 1, 0, true
	emit := func(kind tokenKind, value string) { tokens = append(tokens, token{kind, value, line}) }
	for code != "" {
		rest := strings.TrimLeft(code, " \t\f")
		margin := len(strings.ReplaceAll(code[:len(code)-len(rest)], "\t", "        "))
		if code = rest; code[0] == '#' {
			code = code[strings.IndexByte(code, '\n'):]
		}
		if code[0] == '\n' || strings.HasPrefix(code, "\\\n") {
			if code[0] == '\n' && brackets == 0 && !lineStart {
				emit(endOfLine, "")
				lineStart = true
			}
			code, line = code[strings.IndexByte(code, '\n')+1:], line+1
			continue
		}
		if lineStart {
			lineStart = false
			for ; len(margins) > 1 && margin < margins[len(margins)-1]; margins = margins[:len(margins)-1] {
				emit(dedent, "")
			}
			// The first line sets the margin, so that a snippet may be indented as a whole.
			if len(margins) == 0 || margin > margins[len(margins)-1] {
				if margins = append(margins, margin); len(margins) > 1 {
					emit(indent, "")
				}
			}
		}
		kind, value, length := scanToken(code, line)
		emit(kind, value)
		if kind == operator {
			brackets += strings.Count("([{", value) - strings.Count(")]}", value)
		}
		code, line = code[length:], line+strings.Count(code[:length], "\n")
	}
	for range len(margins) - 1 {
		emit(dedent, "")
	}
	emit(endOfCode, "")
	return tokens
}

func scanToken(code string, line int) (_ tokenKind, value string, length int) {
	if opening := quotePattern.FindStringSubmatch(code); opening != nil {
		return scanText(code, strings.ToLower(opening[1]), opening[2], line)
	}
	for index, pattern := range []*regexp.Regexp{wordPattern, numberPattern, operatorPattern} {
		if found := pattern.FindString(code); found != "" {
			return []tokenKind{word, number, operator}[index], found, len(found)
		}
	}
	char, _ := utf8.DecodeRuneInString(code)
	panic(refuse(line, "the character %q is not understood", char))
}

func scanText(code, prefix, quote string, line int) (kind tokenKind, value string, length int) {
	start := len(prefix) + len(quote)
	end := start
	for ; !strings.HasPrefix(code[end:], quote); end++ {
		if code[end] == '\\' {
			end++
		} else if code[end] == '\n' && len(quote) == 1 {
			end = len(code)
		}
		if end >= len(code)-1 {
			panic(refuse(line, "a string is not closed"))
		}
	}
	if kind, value = text, code[start:end]; strings.Contains(prefix, "f") {
		kind = template
	}
	if !strings.Contains(prefix, "r") {
		value = escapePattern.ReplaceAllStringFunc(value, func(escape string) string { return unescape(escape, line) })
	}
	return kind, value, end + len(quote)
}

var escapes = map[byte]string{'\n': "", '\\': `\`, '\'': "'", '"': `"`, 'a': "\a", 'b': "\b", 'f': "\f", 'n': "\n", 'r': "\r", 't': "\t", 'v': "\v"}

func unescape(escape string, line int) string {
	digits, base := escape[2:], 16
	switch letter := escape[1]; {
	case letter >= '0' && letter <= '7':
		digits, base = escape[1:], 8
	case !strings.ContainsRune("xuUN", rune(letter)):
		if meant, known := escapes[letter]; known {
			return meant
		}
		return escape // Python keeps the backslash
	}
	code, err := strconv.ParseInt(digits, base, 32)
	if err != nil || !utf8.ValidRune(rune(code)) {
		panic(refuse(line, `an escape with \%c is not understood`, escape[1]))
	}
	return string(rune(code))
}
