package serve

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

const twoDesktops = `version: 1
defaults: {confirm: deny, api: "127.0.0.1:8700", no_pictures: true, ws_origin: [https://a.example]}
desktops:
  sales:
    upstream: 127.0.0.1:5901
    guest: unix:sales.sock
    listen: 127.0.0.1:6001
  support:
    upstream: unix:/run/vnc.sock
    guest: none
    listen: 127.0.0.1:6002
    role: worker
    approval_timeout: 90s
    ws_origin: https://b.example
`

func read(t *testing.T, dir, content string) ([]Options, error) {
	path := filepath.Join(dir, "desktops.yaml")
	for name, text := range map[string]string{path: content, filepath.Join(dir, "one"): "12345678a", filepath.Join(dir, "two"): "12345678b"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return ReadConfig(path, filepath.Join(dir, "state"))
}

func TestConfigAsUsersSaveIt(t *testing.T) {
	dir := t.TempDir()
	clean, err := read(t, dir, twoDesktops)
	if err != nil {
		t.Fatal(err)
	}
	sales, support := clean[0], clean[1]
	got := []any{sales.Guest, sales.Confirm, sales.PasswordFile, support.Role, support.ApprovalTimeout, support.WSOrigins, support.NoPictures}
	want := []any{"unix:" + dir + "/sales.sock", "deny", dir + "/state/sales/vnc.password", "worker", 90 * time.Second, []string{"https://b.example"}, true}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, expected %v", got, want)
	}
	saved := "\ufeff" + strings.NewReplacer("\n", " \r\n\r\n", "approval_timeout", "Approval-Timeout", "deny", "Deny", "true", "YES", "none", "None").Replace(twoDesktops)
	if again, err := read(t, dir, saved); err != nil || !reflect.DeepEqual(again, clean) {
		t.Errorf("got %+v and %v, expected %+v", again, err, clean)
	}
}

func TestConfigMistakesAreNamed(t *testing.T) {
	for _, c := range [][3]string{
		{"version: 1", "version: 2", `got 2 for "version"`},
		{"role: worker", "rol: worker", `desktops.yaml:12:5: unknown key "rol"; did you mean "role"?`},
		{"role: worker", "role: boss", `desktop support: `},
		{"role: worker", "role: [a, b]", "got 2 values"},
		{"90s", "90", "missing unit"},
		{"sales:", "../sales:", "got the name"},
		{"support:", "Sales:", "given twice"},
		{"6002", "6001", "sales has the address 127.0.0.1:6001 already"},
		{"unix:/run/vnc.sock", "127.0.0.1:5901", "sales has the upstream"},
		{"guest: none", "guest: unix:./sales.sock", "sales has the guest"},
		{"    guest: none\n", "", "upstream and guest are required"},
		{"confirm: deny", "password_file: one", "same 8 bytes"},
		{"confirm: deny", "state: here", "sales has the state"},
		{"confirm: deny", "listen_cert: one, listen_key: two", "--listen-cert: tls: failed to find any PEM"},
		{"confirm: deny", "upstream_ca: one", "holds no PEM certificate"},
		{twoDesktops, "version: 1\ndesktops:", "got 0 desktops"},
	} {
		if _, err := read(t, t.TempDir(), strings.Replace(twoDesktops, c[0], c[1], 1)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %q: got %v, expected %q", c[1], err, c[2])
		}
	}
}
