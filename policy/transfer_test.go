package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

func TestCommandsUploadsAndPastes(t *testing.T) {
	loaded, err := Load("testdata/transfers.yaml")
	if err != nil {
		t.Fatal(err)
	}
	results, err := loaded.Test("testdata/transfers.test.yaml")
	if err != nil || len(results) == 0 {
		t.Fatal(err)
	}
	for _, result := range results {
		if result.Failure != "" {
			t.Errorf("%s: %s", result.Name, result.Failure)
		}
	}
	for role, want := range map[string]bool{"default": true, "observer": false} {
		if loaded.MayReadClipboard(role, action.Target{App: "mousepad"}) != want || loaded.MayReadClipboard(role, action.Target{App: "keepassxc"}) {
			t.Errorf("%s: expected the clipboard to go out: %t, and never from a password manager", role, want)
		}
	}
}

func TestBadCommandsAndFoldersAreNamed(t *testing.T) {
	for text, cause := range map[string]string{
		`commands: {allow: ["make && make install"]}`: "one command in plain words",
		`commands: {deny: [""]}`:                      "expected a command",
		`uploads: {folders: [outbox]}`:                "whole path",
	} {
		path := filepath.Join(t.TempDir(), "policy.yaml")
		if err := os.WriteFile(path, []byte("version: 1\n"+text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, expected %q", text, err, cause)
		}
	}
}
