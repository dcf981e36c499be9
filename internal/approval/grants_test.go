package approval

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

func payment(origin string, amount float64, currency string) action.Record {
	return action.Record{Role: "default", Target: action.Target{App: "chromium"}, Risk: action.Risk{
		Operation: action.OpPay, Page: &action.Address{Host: "host", Origin: origin}, Scope: action.Scope{Amount: amount, Currency: currency},
	}}
}

func granted(t *testing.T, dir string, record action.Record, terms Terms) {
	t.Helper()
	if _, err := reopen(t, dir).add(record, "owner", terms); err != nil {
		t.Fatal(err)
	}
}

func reopen(t *testing.T, dir string) *Grants {
	t.Helper()
	grants, err := OpenGrants(dir)
	if err != nil {
		t.Fatal(err)
	}
	return grants
}

func covers(t *testing.T, dir string, record action.Record) bool {
	_, found := reopen(t, dir).use(record)
	return found
}

func TestGrantCoversOnlyItsKind(t *testing.T) {
	dir, shop := t.TempDir(), payment("https://shop.test", 5, "$")
	granted(t, dir, shop, Terms{})
	for name, change := range map[string]func(*action.Record){
		"site":    func(r *action.Record) { r.Risk.Page = &action.Address{Host: "host", Origin: "https://shop.test:8443"} },
		"no site": func(r *action.Record) { r.Risk.Page = nil },
		"destination": func(r *action.Record) {
			r.Risk.Destination = &action.Address{Host: "bank", Origin: "https://bank.test"}
		},
		"application": func(r *action.Record) { r.Target.App = "firefox" },
		"role":        func(r *action.Record) { r.Role = "worker" },
		"operation":   func(r *action.Record) { r.Risk.Operation = action.OpSend },
		"second step": func(r *action.Record) {
			r.Risk.Command = &action.Command{Operations: []action.Operation{action.OpDelete}}
		},
	} {
		other := shop
		if change(&other); covers(t, dir, other) {
			t.Errorf("another %s is covered", name)
		}
	}
	if !covers(t, dir, shop) {
		t.Error("the same payment is not covered")
	}
}

func TestCapsHoldAcrossRestarts(t *testing.T) {
	dir := t.TempDir()
	granted(t, dir, payment("a", 5, "$"), Terms{MaxUses: 3, MaxAmount: 0.9})
	for index, step := range []struct {
		amount   float64
		currency string
		want     bool
	}{{0.1, "$", true}, {0.1, "€", false}, {0, "$", false}, {0.81, "$", false}, {0.2, "$", true}, {0.6, "$", true}, {0.001, "$", false}} {
		if got := covers(t, dir, payment("a", step.amount, step.currency)); got != step.want {
			t.Errorf("step %d: got %t", index, got)
		}
	}
}

func TestRunOfTypingIsOneUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, letter := t.TempDir(), action.Record{Action: action.Action{Kind: action.Type}}
		granted(t, dir, letter, Terms{MaxUses: 1})
		grants := reopen(t, dir)
		for index, pause := range []time.Duration{0, 900 * time.Millisecond, 900 * time.Millisecond, action.RunGap} {
			time.Sleep(pause)
			if _, got := grants.use(letter); got != (pause < action.RunGap) {
				t.Errorf("letter %d: got %t", index, got)
			}
		}
	})
}

func TestGrantExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, shop := t.TempDir(), payment("a", 5, "$")
		granted(t, dir, shop, Terms{Seconds: 60})
		time.Sleep(59 * time.Second)
		early := covers(t, dir, shop)
		time.Sleep(time.Second)
		if !early || covers(t, dir, shop) || len(reopen(t, dir).List()) != 0 {
			t.Errorf("got %t before its end, and %v after it", early, reopen(t, dir).List())
		}
	})
}

func TestBadTermsAndFilesAreNamed(t *testing.T) {
	dir := t.TempDir()
	for want, terms := range map[string]Terms{"366 days": {Seconds: 1e300}, "negative": {MaxUses: -1}, "no amount was read": {MaxAmount: 5}} {
		if _, err := reopen(t, dir).add(payment("a", 0, ""), "owner", terms); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v", terms, err)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, grantsFile), []byte(`{"version": 2, "data": []}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := OpenGrants(dir); err == nil || !strings.Contains(err.Error(), "format version 2") {
		t.Errorf("got %v", err)
	}
}
