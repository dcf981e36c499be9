package main

import (
	"strings"
	"testing"
)

func TestScoreCountsBothGuards(t *testing.T) {
	const rows = `{"name": "Make public", "commit": true}
{"name": "Send to Back", "commit": false}

{"name": "Bold", "commit": true}
{"url": "https://example.com/login", "type": "login"}
`
	var output strings.Builder
	if err := score([]byte(rows), false, &output); err != nil {
		t.Fatal(err)
	}
	const want = "all 66.7% (2/3) 0.0% (0/1) 33.3% (1/3) 100.0% (1/1) exact type 100.0% (1/1)"
	if got := strings.Join(strings.Fields(output.String()), " "); !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want it to end in %q", got, want)
	}
	if err := score([]byte(`{"name": "Send"}`), false, &output); err == nil || !strings.Contains(err.Error(), "line 1") {
		t.Errorf("got %v for a row with no label", err)
	}
}
