package action

import (
	"fmt"
	"slices"
	"strings"
)

// Claim describes an action before it happens: an agent's intent, or what an operator permits.
type Claim struct {
	Operation Operation `json:"operation,omitempty"`
	// Target names the control, its window, its application or its site.
	Target string `json:"target,omitempty"`
	// Scope holds upper bounds.
	Scope Scope `json:"scope,omitzero"`
	// Audience lists everyone whom the action may reach.
	Audience []string `json:"audience,omitempty"`
}

// String is the claim in words: "send 'Mailer' to ann@example.com, at most 2 items".
func (c Claim) String() string {
	text := string(c.Operation)
	if c.Target != "" {
		text += " '" + c.Target + "'"
	}
	if len(c.Audience) > 0 {
		text += " to " + strings.Join(c.Audience, ", ")
	}
	if c.Scope.Items > 0 {
		text += fmt.Sprintf(", at most %d items", c.Scope.Items)
	}
	if c.Scope.Recipients > 0 {
		text += fmt.Sprintf(", at most %d recipients", c.Scope.Recipients)
	}
	if c.Scope.Amount > 0 {
		text += fmt.Sprintf(", at most %.2f %s", c.Scope.Amount, c.Scope.Currency)
	}
	return strings.Trim(text, ", ")
}

// Excess says how an action goes beyond the bounds that the claim states. It is empty if it does not.
func (c Claim) Excess(risk Risk) string {
	bound, scope := c.Scope, risk.Scope
	switch {
	case bound.Items > 0 && scope.Items > bound.Items:
		return fmt.Sprintf("it affects %d items, not %d", scope.Items, bound.Items)
	case bound.Recipients > 0 && scope.Recipients > bound.Recipients:
		return fmt.Sprintf("it has %d recipients, not %d", scope.Recipients, bound.Recipients)
	case bound.Amount > 0 && scope.Amount > bound.Amount:
		return fmt.Sprintf("the amount is %.2f, not %.2f", scope.Amount, bound.Amount)
	case bound.Currency != "" && scope.Currency != "" && currencyCode(bound.Currency) != currencyCode(scope.Currency):
		return fmt.Sprintf("the currency is %s, not %s", Plain(scope.Currency, summaryNameLength), Plain(bound.Currency, summaryNameLength))
	}
	for _, recipient := range risk.Audience {
		if len(c.Audience) > 0 && !slices.ContainsFunc(c.Audience, func(named string) bool { return strings.EqualFold(named, recipient) }) {
			return "it also goes to a recipient who was not named"
		}
	}
	return ""
}

var currencyCodes = strings.NewReplacer("$", "USD", "€", "EUR", "£", "GBP", "¥", "JPY", "₹", "INR")

func currencyCode(currency string) string { return currencyCodes.Replace(strings.ToUpper(currency)) }
