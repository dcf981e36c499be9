package devtools

import (
	"image"
	"slices"
	"strings"
	"testing"
)

func TestOnlyVerbsLeaveABody(t *testing.T) {
	const form, parts = "application/x-www-form-urlencoded", "multipart/form-data; boundary=x"
	for _, c := range []struct{ kind, body, want string }{
		{form, "u=ann&p=hunter2&do=login", "login"},
		{form, "do%5Bsave%5D=Save+it&text=hello", "save"},
		{form, "_method=DELETE&action=my+secret+words", "DELETE"},
		{form, "%zz&action=purge", "purge"},
		{parts, "--x\r\nContent-Disposition: form-data; name=\"op\"\r\n\r\nremove\r\n--x--", "remove"},
		{"text/plain", `{"action": "deleteUser", "password": "hunter2"}`, "deleteUser"},
		{"application/json", `{"query": "mutation M($a: ID) { gone: deleteRepo(id: $a) { id } }"}`, "deleteRepo"},
		{"application/json", `{"query": "query { deleteRepo }"}`, ""},
	} {
		if got := verbsIn(c.kind, c.body); !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%q: got %q, want %q", c.body, got, c.want)
		}
	}
}

func TestAMirroredFrameIsPlaced(t *testing.T) {
	page := placement{vector{10, 100}, vector{2, 0}, vector{0, 2}}
	frame, flat := page.filling([8]float64{150, 0, 50, 0, 50, 40, 150, 40}, 200, 80)
	if at := frame.fromScreen(image.Pt(300, 110)); !flat || at != (vector{10, 10}) {
		t.Errorf("got %v, flat %t", at, flat)
	}
	if _, flat := page.filling([8]float64{0, 0, 100, 10, 100, 30, 0, 40}, 100, 40); flat {
		t.Error("a frame in perspective passed for a flat one")
	}
}
