package action

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// DefaultPatience is how long a postcondition is awaited.
	DefaultPatience = 5 * time.Second
	// MaxPatience bounds that, since later input waits too.
	MaxPatience = time.Minute
	// maxExpected is a long sentence or address, in characters.
	maxExpected = 2048
)

// Postcondition is what must come to hold after an action. Every part that is set must.
type Postcondition struct {
	// Text shows in some window, whatever its case and spacing.
	Text string `json:"text,omitempty"`
	// Gone is the whole label of a control, or the title of a window, that no longer shows.
	Gone string `json:"gone,omitempty"`
	// URL is the address of the page in front. A star matches anything.
	URL string `json:"url,omitempty"`
	// Seconds is how long it is awaited. Zero is DefaultPatience.
	Seconds float64 `json:"seconds,omitempty"`
}

// Validate returns an error if the postcondition states nothing or breaks a limit.
func (p Postcondition) Validate() error {
	switch {
	case strings.TrimSpace(p.Text+p.Gone+strings.ReplaceAll(p.URL, "*", "")) == "":
		return errors.New(`a postcondition needs "text", "gone" or "url"`)
	case utf8.RuneCountInString(p.Text+p.Gone+p.URL) > maxExpected:
		return fmt.Errorf("a postcondition has at most %d characters", maxExpected)
	case !(p.Seconds >= 0 && p.Seconds <= MaxPatience.Seconds()):
		return fmt.Errorf("got a postcondition of %g seconds, expected at most %g", p.Seconds, MaxPatience.Seconds())
	}
	return nil
}

// Patience is how long the postcondition is awaited.
func (p Postcondition) Patience() time.Duration {
	if p.Seconds == 0 {
		return DefaultPatience
	}
	return time.Duration(p.Seconds * float64(time.Second))
}

func (p Postcondition) String() string {
	var parts []string
	for _, part := range [][2]string{{p.Text, "'%s' shows"}, {p.Gone, "'%s' is gone"}, {p.URL, "the page is %s"}} {
		if part[0] != "" {
			parts = append(parts, fmt.Sprintf(part[1], Plain(part[0], summaryNameLength)))
		}
	}
	return strings.Join(parts, " and ")
}

// Result is what was seen after a relayed action. A nil field does not apply, or was not seen in time.
type Result struct {
	ScreenChanged bool  `json:"screen_changed"`
	DialogClosed  *bool `json:"dialog_closed,omitempty"`
	TextShown     *bool `json:"text_shown,omitempty"`
	// PageURL is the page that the action led to, and PageAsJudged whether that is its Risk.Destination.
	PageURL      string `json:"page_url,omitempty"`
	PageAsJudged *bool  `json:"page_as_judged,omitempty"`
}

// String lists the findings: "the screen changed; the dialog closed".
func (r Result) String() string {
	var parts []string
	say := func(found *bool, yes, no string) {
		if found != nil && *found {
			parts = append(parts, yes)
		} else if found != nil {
			parts = append(parts, no)
		}
	}
	say(&r.ScreenChanged, "the screen changed", "the screen did not change")
	say(r.DialogClosed, "the dialog closed", "the dialog is still open")
	say(r.TextShown, "the text is in the field", "the text is not in the field")
	if r.PageURL != "" {
		parts = append(parts, "the page is "+Plain(r.PageURL, summaryReasonLength))
	}
	say(r.PageAsJudged, "that is the page that was judged", "that is not the page that was judged")
	return strings.Join(parts, "; ")
}

// Remedy is an operator's answer to an Incident.
type Remedy string

// The remedies.
const (
	Undo     Remedy = "undo"
	GoBack   Remedy = "back"
	Revert   Remedy = "revert"
	TakeOver Remedy = "takeover"
	CarryOn  Remedy = "carry_on"
)

// Incident is an action that did not end as it should have: a postcondition failed, or it led to a denied page.
type Incident struct {
	// ID is that of the failed check in the log.
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	// Subject is the action, Reason what is wrong, and Changes what was seen to happen.
	Subject string `json:"subject"`
	Reason  string `json:"reason"`
	Changes string `json:"changes"`
	// Halted is set if the agent was stopped until an operator answers.
	Halted   bool     `json:"halted"`
	Remedies []Remedy `json:"remedies"`
	// Snapshot is the one that Revert goes back to.
	Snapshot string `json:"snapshot,omitempty"`
}
