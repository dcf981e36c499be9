package classifier

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

// The four values have 700 combinations, so all of them are tried.
func TestRaisingOneValueNeverLowersTheTier(t *testing.T) {
	consequences := []action.Consequence{"none", "view", "minor", "major", "severe"}
	recoverabilities := []action.Recoverability{"nothing_to_undo", "lasting_undo", "timed_undo", "no_undo"}
	exposures := []action.Exposure{"none", "shared", "public", "financial", "legal", "credentials", "medical"}
	uncertainties := []action.Uncertainty{"named", "pixels", "conflicting", "stale", "unresolved"}
	sizes := [4]int{len(consequences), len(recoverabilities), len(exposures), len(uncertainties)}
	tier := func(at [4]int) action.Tier {
		return action.Risk{
			Consequence: consequences[at[0]], Recoverability: recoverabilities[at[1]],
			Exposure: exposures[at[2]], Uncertainty: uncertainties[at[3]],
		}.Tier()
	}
	for number := range sizes[0] * sizes[1] * sizes[2] * sizes[3] {
		var levels [4]int
		for value, size := range sizes {
			levels[value], number = number%size, number/size
		}
		for value, size := range sizes {
			raised := levels
			if raised[value]++; raised[value] < size && tier(raised) < tier(levels) {
				t.Errorf("raising value %d of %v lowers the tier", value, levels)
			}
		}
	}
}

func listedPhrases() []phrase {
	var all []phrase
	for _, phrases := range builtInLexicon().exact {
		all = append(all, phrases...)
	}
	slices.SortFunc(all, func(a, b phrase) int {
		if order := slices.Compare(a.words, b.words); order != 0 {
			return order
		}
		return a.language - b.language
	})
	return all
}

// A word of one language must not hide another language's commitment.
func TestEveryCommittingVerbIsCaughtAlone(t *testing.T) {
	judge := mustNew(t, Config{})
	for _, listed := range listedPhrases() {
		label := strings.Join(listed.words, " ")
		if listed.verb.commits() && verdict(judge.Classify(click, button(label, ""))) == "" {
			t.Errorf("%s: %q is harmless", builtInLanguages[listed.language], label)
		}
	}
}

func TestMoreEvidenceNeverLowersTheTier(t *testing.T) {
	judge, phrases, random := mustNew(t, Config{}), listedPhrases(), rand.New(rand.NewPCG(1, 2))
	text := func(most int) string {
		var words []string
		for range 1 + random.IntN(most) {
			words = append(words, phrases[random.IntN(len(phrases))].words...)
		}
		return strings.Join(words, " ")
	}
	roles := []string{"push button", "menu item", "link", "check box", "section", "table cell"}
	for range 3000 {
		base := target{App: "app", Role: roles[random.IntN(len(roles))], Name: text(3), States: states{action.InPage}}
		if random.IntN(2) == 0 {
			base.Context = text(8) + "?"
		}
		withText, withPixels, withMore := base, base, base
		withText.Text, withPixels.Painted, withMore.Selected = text(3), text(3), random.IntN(100)
		floor := judge.Classify(click, base).Tier()
		for _, richer := range []target{withText, withPixels, withMore} {
			if got := judge.Classify(click, richer).Tier(); got < floor {
				t.Fatalf("%+v: got tier %d, below %d", richer, got, floor)
			}
		}
	}
}

func TestConcurrentCallsAgree(t *testing.T) {
	judge, asked := mustNew(t, Config{}), button("Yes", "Delete 30 files?")
	asked.PageURL = "https://example.com/admin?next=/login"
	want := judge.Classify(click, asked)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if got := judge.Classify(click, asked); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
	group.Wait()
}

func FuzzClassify(f *testing.F) {
	f.Add("Pay $1,000", "Delete 'a' 9e999 万?", "http://a:b@0x7f.1/%zz/.php?url=//b#/c", "ctrl+Return")
	f.Add("\xff_", strings.Repeat("9", 400)+"万 €", "view-source:", "+")
	judge := mustNew(f, Config{})
	f.Fuzz(func(t *testing.T, name, context, url, chord string) {
		for _, each := range []target{
			{App: name, Role: "push button", Name: name, Context: context, Window: context, PageURL: url},
			{App: "app", Role: "link", Painted: name, URL: url, PageURL: context},
			{App: "app", URL: url, States: states{action.AddressBar}},
			button("Pay", context),
		} {
			for _, act := range []action.Action{click, key(chord), {Kind: action.Drag, From: &each}} {
				risk := judge.Classify(act, each)
				if _, err := json.Marshal(risk); err != nil || risk.Reason == "" || risk.Tier() < action.TierNavigate {
					t.Errorf("got %+v, %v", risk, err)
				}
			}
		}
	})
}
