package approval

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/statefile"
)

const (
	grantsFile = "grants.json"
	// DefaultLife is a working day.
	DefaultLife = 8 * time.Hour
	maxLife     = 366 * 24 * time.Hour
	maxGrants   = 1000
	// halfCent absorbs the rounding of sums of money.
	halfCent = 0.005
)

// Terms limit a grant. A zero field is the default life, or no cap.
type Terms struct {
	Seconds float64 `json:"seconds,omitempty"`
	// MaxUses and MaxAmount count from after the action that was asked about.
	MaxUses   int     `json:"max_uses,omitempty"`
	MaxAmount float64 `json:"max_amount,omitempty"`
}

// Coverage is the kind of action that a grant answers.
type Coverage struct {
	Role string `json:"agent_role"`
	App  string `json:"app"`
	// Site is the page's origin, and Destinations are the other origins that the action goes to.
	Site         string `json:"site,omitempty"`
	Destinations string `json:"destinations,omitempty"`
	// Operation is one operation, or all those of a command line.
	Operation string `json:"operation"`
}

func coverageOf(record action.Record) Coverage {
	risk := record.Risk
	coverage := Coverage{Role: record.Role, App: record.Target.App}
	if risk.Page != nil {
		coverage.Site = originOf(risk.Page)
	}
	operations, addresses := []string{string(risk.Operation)}, []*action.Address{risk.Destination}
	var origins []string
	if command := risk.Command; command != nil {
		for _, operation := range command.Operations {
			operations = append(operations, string(operation))
		}
		if addresses = append(addresses, command.Addresses...); command.UnknownHost {
			origins = append(origins, "an unknown host")
		}
	}
	for _, address := range addresses {
		if address != nil && originOf(address) != coverage.Site {
			origins = append(origins, originOf(address))
		}
	}
	coverage.Operation, coverage.Destinations = listed(operations), listed(origins)
	return coverage
}

func originOf(address *action.Address) string {
	if address.Host == "" {
		return address.Scheme + ":"
	}
	return address.Origin
}

func listed(words []string) string {
	slices.Sort(words)
	return strings.Join(slices.Compact(words), ", ")
}

func (c Coverage) String() string {
	text := c.Operation + " in " + c.App
	if c.Site != "" {
		text += " at " + c.Site
	}
	if c.Destinations != "" {
		text += " to " + c.Destinations
	}
	return action.Plain(text, maxFact)
}

// Grant is a standing approval.
type Grant struct {
	ID string `json:"id"`
	Coverage
	// Permit stands in for Coverage in one that was issued ahead of time.
	Permit *action.Claim `json:"permit,omitempty"`
	// Covers is the coverage in words.
	Covers    string    `json:"covers"`
	By        string    `json:"by"`
	Created   time.Time `json:"created"`
	Expires   time.Time `json:"expires"`
	Uses      int       `json:"uses"`
	MaxUses   int       `json:"max_uses,omitempty"`
	Spent     float64   `json:"spent"`
	MaxAmount float64   `json:"max_amount,omitempty"`
	Currency  string    `json:"currency,omitempty"`
}

func (g Grant) ended() bool {
	return !time.Now().Before(g.Expires) || g.MaxUses > 0 && g.Uses >= g.MaxUses
}

// affords never takes an amount that was not read for a small one.
func (g Grant) affords(scope action.Scope) bool {
	return g.MaxAmount == 0 || scope.Amount > 0 && scope.Currency == g.Currency && g.Spent+scope.Amount < g.MaxAmount+halfCent
}

// Grants keeps the grants of a state folder. A change counts only once it is on disk.
type Grants struct {
	path  string
	mutex sync.Mutex
	all   []Grant
	// typing is the last use, if that was a letter: a run of typing counts once.
	typing typingRun
}

type typingRun struct {
	grant, field string
	at           time.Time
}

// OpenGrants reads the grants of a state folder.
func OpenGrants(stateDir string) (*Grants, error) {
	grants := &Grants{path: filepath.Join(stateDir, grantsFile)}
	return grants, statefile.Load(grants.path, &grants.all)
}

// List returns the grants in force.
func (g *Grants) List() []Grant {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.inForce()
}

func (g *Grants) inForce() []Grant {
	return slices.DeleteFunc(append([]Grant{}, g.all...), Grant.ended)
}

func (g *Grants) save(all []Grant) error {
	err := statefile.Save(g.path, all)
	if err == nil {
		g.all = all
	}
	return err
}

func (g *Grants) add(record action.Record, by string, terms Terms) (id string, _ error) {
	switch {
	case terms.MaxUses < 0 || terms.MaxAmount < 0:
		return "", fmt.Errorf("got caps of %d uses and an amount of %g, expected no negative one", terms.MaxUses, terms.MaxAmount)
	case terms.MaxAmount > 0 && record.Risk.Scope.Amount == 0:
		return "", fmt.Errorf("got a cap of %g, but no amount was read for this action", terms.MaxAmount)
	}
	coverage := coverageOf(record)
	grant, err := g.store(Grant{
		Coverage: coverage, Covers: coverage.String(), By: by, MaxUses: terms.MaxUses, MaxAmount: terms.MaxAmount, Currency: record.Risk.Scope.Currency,
	}, terms.Seconds, DefaultLife)
	return grant.ID, err
}

// store puts a grant in force for some seconds, or if that is zero, for its usual life.
func (g *Grants) store(grant Grant, seconds float64, life time.Duration) (Grant, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	all := g.inForce()
	switch {
	case seconds < 0 || seconds > maxLife.Seconds():
		return Grant{}, fmt.Errorf("got a life of %g seconds, expected more than 0 and at most 366 days", seconds)
	case len(all) >= maxGrants:
		return Grant{}, fmt.Errorf("there are %d grants, which is the limit; revoke one", maxGrants)
	case seconds > 0:
		life = time.Duration(seconds * float64(time.Second))
	}
	grant.ID, grant.Created, grant.Expires = rand.Text(), time.Now(), time.Now().Add(life)
	return grant, g.save(append(all, grant))
}

// spend counts a use of the first grant that fits. It fails if the count cannot be stored.
func (g *Grants) spend(scope action.Scope, fits func(Grant) bool) (Grant, bool) {
	all := g.inForce()
	index := slices.IndexFunc(all, fits)
	if index < 0 {
		return Grant{}, false
	}
	all[index].Uses++
	all[index].Spent += scope.Amount
	return all[index], g.save(all) == nil
}

// use counts the action against a grant. If that fails, a person is asked instead.
func (g *Grants) use(record action.Record) (action.Decider, bool) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	coverage, scope, run := coverageOf(record), record.Risk.Scope, g.typing
	g.typing = typingRun{}
	index := slices.IndexFunc(g.all, func(grant Grant) bool {
		return grant.ID == run.grant && grant.Coverage == coverage && time.Now().Before(grant.Expires)
	})
	var grant Grant
	used := index >= 0 && record.Kind == action.Type && record.Target.ID == run.field && time.Since(run.at) < action.RunGap
	if used {
		grant = g.all[index]
	} else if grant, used = g.spend(scope, func(grant Grant) bool { return grant.Coverage == coverage && grant.affords(scope) }); !used {
		return action.Decider{}, false
	}
	if record.Kind == action.Type {
		g.typing = typingRun{grant: grant.ID, field: record.Target.ID, at: time.Now()}
	}
	return action.Decider{Name: grant.By, Via: action.ViaGrant, Ref: grant.ID}, true
}

// Revoke ends a grant, even if that cannot be stored.
func (g *Grants) Revoke(id string) (Grant, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	all := g.inForce()
	index := slices.IndexFunc(all, func(grant Grant) bool { return grant.ID == id })
	if index < 0 {
		return Grant{}, fmt.Errorf("grant %.40q: %w", id, ErrGone)
	}
	revoked := all[index]
	g.all = slices.Delete(all, index, index+1)
	if err := g.save(g.all); err != nil {
		return revoked, fmt.Errorf("the grant is revoked, but will be back after a restart: %w", err)
	}
	return revoked, nil
}
