package helper

import "strings"

// browser reads programs that are built on Chromium or Gecko.
type browser struct{ generic }

// browserOf returns the toolkit of a browser, or nil for any other program.
// name is the toolkit's own name and version, in lower case.
func browserOf(_ program, name string) toolkit {
	if strings.HasPrefix(name, "chromium") || strings.HasPrefix(name, "gecko") {
		return browser{}
	}
	return nil
}
