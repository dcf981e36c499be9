package approval

import (
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

func TestWhatAPermitCovers(t *testing.T) {
	commitment := func(operation action.Operation, scope action.Scope, audience ...string) action.Record {
		return action.Record{Target: action.Target{App: "thunar", Name: "Go"}, Risk: action.Risk{Operation: operation, Scope: scope, Audience: audience}}
	}
	inPage := commitment(action.OpDelete, action.Scope{})
	inPage.Risk.Page = &action.Address{Host: "other.example"}
	mail := action.Claim{Operation: action.OpSend, Audience: []string{"ann@example.com"}}
	files := action.Claim{Operation: action.OpDelete, Target: "Thunar", Scope: action.Scope{Items: 3}}
	money := action.Claim{Operation: action.OpPay, Target: "go", Scope: action.Scope{Amount: 50, Currency: "usd"}}
	one := action.Claim{Operation: action.OpDelete, Target: "Go"}
	for index, row := range []struct {
		claim  action.Claim
		record action.Record
		want   bool
	}{
		{mail, commitment(action.OpSend, action.Scope{Recipients: 1}, "ANN@example.com"), true},
		{mail, commitment(action.OpSend, action.Scope{}), false},
		{mail, commitment(action.OpSend, action.Scope{Recipients: 40}, "ann@example.com"), false},
		{mail, commitment(action.OpShare, action.Scope{Recipients: 1}, "ann@example.com"), false},
		{files, commitment(action.OpDelete, action.Scope{Items: 3}), true},
		{files, commitment(action.OpDelete, action.Scope{Items: 4}), false},
		{files, commitment(action.OpDelete, action.Scope{}), false},
		{money, commitment(action.OpPay, action.Scope{Amount: 50, Currency: "$"}), true},
		{money, commitment(action.OpPay, action.Scope{Amount: 5, Currency: "€"}), false},
		{money, commitment(action.OpPay, action.Scope{}), false},
		{one, commitment(action.OpDelete, action.Scope{Items: 1}), true},
		{one, commitment(action.OpDelete, action.Scope{Items: 2}), false},
		{one, inPage, false},
	} {
		dir := t.TempDir()
		open := func() *Grants {
			grants, err := OpenGrants(dir)
			if err != nil {
				t.Fatal(err)
			}
			return grants
		}
		if _, err := open().Issue(Permit{Claim: row.claim}, "owner"); err != nil {
			t.Fatal(err)
		}
		_, asGrant := open().use(row.record)
		if _, used := open().UsePermit(row.record); used != row.want || asGrant || open().Permits(row.record) {
			t.Errorf("row %d: used is %v, or it served as a grant, or it outlasts its count", index, used)
		}
	}
}

func TestAPermitExpires(t *testing.T) {
	grants, _ := OpenGrants(t.TempDir())
	record := action.Record{Target: action.Target{App: "mailer"}, Risk: action.Risk{Operation: action.OpSend}}
	if _, err := grants.Issue(Permit{Claim: action.Claim{Operation: "Send", Target: "mailer"}}, "owner"); err != nil || !grants.Permits(record) {
		t.Fatal(err)
	}
	if grants.all[0].Expires = time.Now(); grants.Permits(record) {
		t.Error("it still covers the action")
	}
}
