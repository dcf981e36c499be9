package secret

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secret")
	for content, want := range map[string]string{
		"pw": "pw", "pw\r\n\r\n": "pw", "\ufeffpw\n": "pw", "\xff\xfep\x00w\x00": "pw",
		"\n": "", "a\nb": "", "\xdb\xd8\x3c\xfd": "", strings.Repeat("x", 5000): "",
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(path); got != want || (err != nil) != (want == "") {
			t.Errorf("%.20q: got %q, %v", content, got, err)
		}
	}
}

func TestCreatedTokenIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	first, err := ReadOrCreate(path)
	if second, _ := ReadOrCreate(path); err != nil || len(first) < 26 || first != second {
		t.Errorf("got %q then %q, %v", first, second, err)
	}
}
