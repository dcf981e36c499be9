package classifier

import (
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

func TestFieldsThatTakeSecrets(t *testing.T) {
	c := classifierWith(t, Config{})
	field := func(name string, hints ...string) action.Target {
		return action.Target{App: "chromium", Role: "entry", Name: name, Hints: hints, States: []action.State{action.Editable, action.InPage}}
	}
	digit := field("Digit 2")
	digit.Within = []action.Ancestor{{Role: "panel", Name: "Enter the verification code"}}
	for secret, targets := range map[bool][]action.Target{
		true: {
			field("Card number"), field("CVV"), field("One-time code"), field("Enter the 6-digit code"), field("PIN:"), field("Password"),
			field("Kartennummer"), field("Numéro de carte"), field("Код подтверждения"), field("カード番号"), field("请输入验证码"),
			field("Number", "cc-number"), field("", "cardNumber"), field("Code", "user_otp"), field("", "1234 5678 9012 3456"), digit,
		},
		false: {
			field("Name on card"), field("Phone number"), field("Postal code"), field("Promo code"), field("Search passwords"),
			field("Password hint"), field("Token name", "token"), field("Shipping"), field("Library card number"), field(""),
		},
	} {
		for _, target := range targets {
			for _, deed := range []action.Action{{Kind: action.Type}, {Kind: action.Paste}, pressed("ctrl+v"), {Kind: action.Click, Button: action.Middle}} {
				if tier := c.Classify(deed, target).Tier(); tier == action.TierRestricted != secret {
					t.Errorf("%s in %q %q: got tier %d", deed.Kind, target.Name, target.Hints, tier)
				}
			}
			if MarkSecrets(target).Is(action.Secret) != secret {
				t.Errorf("%q %q: expected the mark to be %t", target.Name, target.Hints, secret)
			}
		}
	}
}

func TestValuesOfSecretFieldsAreDropped(t *testing.T) {
	form := &action.Form{Fields: []action.Field{{Name: "Card number", Role: "entry", Value: "4111"}, {Name: "City", Role: "entry", Value: "Oslo"}}}
	fields := MarkSecrets(action.Target{Form: form}).Form.Fields
	if fields[0].Value != "" || !fields[0].Secret || fields[1].Value != "Oslo" {
		t.Errorf("got %+v", fields)
	}
}
