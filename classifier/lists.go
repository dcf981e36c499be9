package classifier

import (
	"embed"
	"fmt"
	"strings"
	"unicode/utf8"
)

//go:embed data
var embedded embed.FS

// maxFileBytes bounds a user's list or table. It is room for 100,000 pages.
const maxFileBytes = 16 << 20

// text returns the file's content without its byte order mark.
func (f File) text() (string, error) {
	if len(f.Content) > maxFileBytes {
		return "", fmt.Errorf("%s: got %d bytes, expected at most %d", f.Name, len(f.Content), maxFileBytes)
	}
	text := strings.TrimPrefix(string(f.Content), "\ufeff")
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", fmt.Errorf("%s:%d: the text is not UTF-8; save the file as UTF-8", f.Name, number)
		}
	}
	return text, nil
}

// readList calls visit for each line of a list, with the words of the
// "[heading]" above it. Blank lines and "#" comments are skipped.
func readList(file File, visit func(heading []string, line string) error) error {
	text, err := file.text()
	if err != nil {
		return err
	}
	var heading []string
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
			continue
		case line[0] == '[':
			heading = strings.Fields(strings.ToLower(strings.Trim(line, "[]")))
			if len(heading) == 0 || !strings.HasSuffix(line, "]") {
				return fmt.Errorf("%s:%d: got %q, expected a heading such as [send] on a line of its own", file.Name, number, line)
			}
			line = "" // so that a bad heading is reported at its own line
		}
		if err := visit(heading, line); err != nil {
			return fmt.Errorf("%s:%d: %w", file.Name, number, err)
		}
	}
	return nil
}

func embeddedFile(name string) File {
	content, err := embedded.ReadFile("data/" + name)
	mustLoad(err)
	return File{Name: name, Content: content}
}

// readEmbeddedList calls visit for each space-separated entry of a built-in list.
func readEmbeddedList(name string, visit func(heading []string, entry string) error) {
	mustLoad(readList(embeddedFile(name), func(heading []string, line string) error {
		for entry := range strings.FieldsSeq(line) {
			if err := visit(heading, entry); err != nil {
				return err
			}
		}
		return nil
	}))
}

// mustLoad stops on a fault in the embedded data, which any test would meet.
func mustLoad(err error) {
	if err != nil {
		panic("classifier: bad embedded data: " + err.Error())
	}
}
