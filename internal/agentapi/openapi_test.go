package agentapi

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
)

// The end-to-end tests hold each request and reply to the document's schemas.
func TestDocumentHasEveryRoute(t *testing.T) {
	var document struct{ Paths map[string]map[string]any }
	if err := json.Unmarshal(openAPI, &document); err != nil {
		t.Fatal(err)
	}
	var documented []string
	for path, methods := range document.Paths {
		for method := range methods {
			documented = append(documented, strings.ToUpper(method)+" "+strings.TrimPrefix(path, "/v1/desktops/{desktop}"))
		}
	}
	if slices.Sort(documented); !slices.Equal(documented, slices.Sorted(maps.Keys(new(Desktop).routes()))) {
		t.Errorf("the document has %q", documented)
	}
}
