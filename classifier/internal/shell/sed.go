package shell

import "strings"

func (j *judge) sed(c *call) []word {
	files, scripts := c.operands, c.given["-e"]
	if scripts == nil && !c.has("-f") && len(files) > 0 {
		files, scripts = files[1:], files[:1]
	}
	if script := join(scripts, "\n"); script.unknown() {
		j.own(dynamicArgument)
	} else if !j.sedScript(script.text) {
		j.own(classes["runs"])
	}
	if !c.has("-i") {
		j.each(files, "read")
		return anything
	}
	// The backup's name can hold a folder, and so lead anywhere.
	if strings.ContainsAny(join(c.given["-i"], "").text, "/*"+hole) {
		j.own(dynamicArgument)
	}
	j.each(files, "write")
	return anything
}

// sedScript judges the files that a script names. It reports false if the script runs a command or cannot be read.
func (j *judge) sedScript(script string) bool {
	for script != "" {
		command, closed := script[0], true
		script = script[1:]
		switch {
		case strings.IndexByte(" \t\n;{}!,$~+0123456789IMdDgGhHlnNpPqQxzF=", command) >= 0:
		case command == '/':
			script, closed = afterDelimiter(script, '/', true)
		case command == '\\' && script != "":
			script, closed = afterDelimiter(script[1:], script[0], true)
		case (command == 's' || command == 'y') && script != "":
			delimiter := script[0]
			if script, closed = afterDelimiter(script[1:], delimiter, command == 's'); closed {
				script, closed = afterDelimiter(script, delimiter, false)
			}
			script = strings.TrimLeft(script, "gpiImM0123456789 ") // the flags e and w are read as the commands
		case strings.IndexByte("aic#", command) >= 0:
			_, script, _ = strings.Cut(strings.TrimPrefix(script, "\\\n"), "\n")
		case strings.IndexByte(":btT", command) >= 0:
			script = strings.TrimLeft(script, " ")
			script = script[strings.IndexAny(script+";", "; \t\n}"):]
		case strings.IndexByte("rRwW", command) >= 0:
			var file string
			file, script, _ = strings.Cut(script, "\n")
			if name := (word{text: strings.TrimSpace(file)}); command == 'r' || command == 'R' {
				j.read(name)
			} else {
				j.write(name)
			}
		default:
			return false
		}
		if !closed {
			return false
		}
	}
	return true
}

// afterDelimiter skips a regular expression, in which brackets hide the delimiter, or plain text.
func afterDelimiter(text string, delimiter byte, brackets bool) (rest string, closed bool) {
	for at := 0; at < len(text); at++ {
		switch {
		case text[at] == delimiter:
			return text[at+1:], true
		case text[at] == '\\':
			at++
		case text[at] == '[' && brackets:
			at += bracketLength(text[at:]) - 1
		}
	}
	return "", false
}

func bracketLength(text string) int {
	at := len(text) - len(strings.TrimPrefix(strings.TrimPrefix(text[1:], "^"), "]"))
	for ; at < len(text) && text[at] != ']'; at++ {
		if text[at] == '[' && at+1 < len(text) && strings.IndexByte(":.=", text[at+1]) >= 0 {
			if end := strings.Index(text[at+2:], text[at+1:at+2]+"]"); end >= 0 {
				at += end + 3
			}
		}
	}
	return at + 1
}
