package policy

import (
	"maps"
	"slices"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/classifier"
)

// field is a fact about a request that both match and CEL can name.
type field struct {
	// read returns a string, []string, int, float64 or bool; always the same one.
	read func(*Request) any
	// choices holds every value, where there is a fixed set.
	choices []string
}

var (
	kinds = []action.Kind{
		action.Click, action.DoubleClick, action.Release, action.Drag, action.Scroll, action.Type, action.Key, action.Paste,
	}
	operations = slices.Concat(harmlessOperations, commitments, []action.Operation{action.OpUnknown})
	buttons    = []action.Button{action.Left, action.Middle, action.Right, action.WheelUp, action.WheelDown, action.WheelLeft, action.WheelRight}
	states     = []action.State{
		action.Editable, action.MultiLine, action.Secret, action.Focused, action.Default, action.Disabled, action.Checked,
		action.Selected, action.OpensMenu, action.InDialog, action.InPage, action.AddressBar, action.Submits, action.Scripted,
		action.Inert, action.Launcher, action.Opaque, action.FromPixels, action.FileInput, action.Uploads, action.Pastes,
		action.Invisible, action.Covers, action.RequestsHeld, action.LinkLost,
	}
	consequences = []action.Consequence{
		action.ConsequenceNone, action.ConsequenceView, action.ConsequenceMinor, action.ConsequenceMajor, action.ConsequenceSevere,
	}
	recoverabilities = []action.Recoverability{action.NothingToUndo, action.LastingUndo, action.TimedUndo, action.NoUndo}
	exposures        = []action.Exposure{
		action.ExposureNone, action.ExposureShared, action.ExposurePublic, action.ExposureFinancial, action.ExposureLegal,
		action.ExposureCredentials, action.ExposureMedical,
	}
	uncertainties = []action.Uncertainty{action.Named, action.PixelsOnly, action.Conflicting, action.Stale, action.Unresolved}
)

func names[Name ~string](values []Name) []string {
	return each(values, func(value Name) string { return string(value) })
}

func each[Item any](items []Item, text func(Item) string) []string {
	texts := make([]string, len(items))
	for index, item := range items {
		texts[index] = text(item)
	}
	return texts
}

// orZero lets a condition read through what is absent: no page has the host "".
func orZero[Value any](pointer *Value) *Value {
	if pointer == nil {
		return new(Value)
	}
	return pointer
}

var fields = func() map[string]field {
	all := map[string]field{
		"role": {read: func(r *Request) any { return r.Role }},

		"action.kind":      {func(r *Request) any { return string(r.Action.Kind) }, names(kinds)},
		"action.button":    {func(r *Request) any { return string(r.Action.Button) }, names(buttons)},
		"action.held":      {read: func(r *Request) any { return r.Action.Held }},
		"action.key":       {read: func(r *Request) any { return r.Action.Key }},
		"action.activates": {read: func(r *Request) any { return r.Action.Activates }},
		"action.distance":  {read: func(r *Request) any { return r.Action.Distance }},
		"action.length":    {read: func(r *Request) any { return r.Action.Length }},
		"action.intent":    {read: func(r *Request) any { return r.Action.Intent }},
		"action.method":    {read: func(r *Request) any { return r.Action.Method }},
		"action.x":         {read: func(r *Request) any { return orZero(r.Action.At).X }},
		"action.y":         {read: func(r *Request) any { return orZero(r.Action.At).Y }},

		"risk.operation":      {func(r *Request) any { return string(r.Risk.Operation) }, names(operations)},
		"risk.tier":           {read: func(r *Request) any { return int(r.Risk.Tier()) }},
		"risk.consequence":    {func(r *Request) any { return string(r.Risk.Consequence) }, names(consequences)},
		"risk.recoverability": {func(r *Request) any { return string(r.Risk.Recoverability) }, names(recoverabilities)},
		"risk.exposure":       {func(r *Request) any { return string(r.Risk.Exposure) }, names(exposures)},
		"risk.uncertainty":    {func(r *Request) any { return string(r.Risk.Uncertainty) }, names(uncertainties)},
		"risk.reason":         {read: func(r *Request) any { return r.Risk.Reason }},
		"risk.items":          {read: func(r *Request) any { return r.Risk.Scope.Items }},
		"risk.recipients":     {read: func(r *Request) any { return r.Risk.Scope.Recipients }},
		"risk.amount":         {read: func(r *Request) any { return r.Risk.Scope.Amount }},
		"risk.pastes":         {read: func(r *Request) any { return r.Risk.Pastes }},
		"risk.programs":       {read: func(r *Request) any { return orZero(r.Risk.Command).Programs }},
		"risk.currency":       {read: func(r *Request) any { return r.Risk.Scope.Currency }},
	}
	addTargetFields(all, "target.", func(r *Request) *action.Target { return &r.Target })
	addTargetFields(all, "from.", func(r *Request) *action.Target { return orZero(r.Action.From) })
	addAddressFields(all, "destination.", func(r *Request) *action.Address { return orZero(r.Risk.Destination) })
	addAddressFields(all, "page.", func(r *Request) *action.Address { return orZero(r.Risk.Page) })
	return all
}()

var fieldNames = slices.Sorted(maps.Keys(fields))

func addTargetFields(all map[string]field, prefix string, of func(*Request) *action.Target) {
	for name, read := range map[string]func(*action.Target) any{
		"app":         func(t *action.Target) any { return t.App },
		"exe":         func(t *action.Target) any { return t.Exe },
		"class":       func(t *action.Target) any { return t.Class },
		"window":      func(t *action.Target) any { return t.Window },
		"role":        func(t *action.Target) any { return t.Role },
		"name":        func(t *action.Target) any { return t.Name },
		"description": func(t *action.Target) any { return t.Description },
		"text":        func(t *action.Target) any { return t.Text },
		"painted":     func(t *action.Target) any { return t.Painted },
		"context":     func(t *action.Target) any { return t.Context },
		"buttons":     func(t *action.Target) any { return t.Buttons },
		"url":         func(t *action.Target) any { return t.URL },
		"page_url":    func(t *action.Target) any { return t.PageURL },
		"selected":    func(t *action.Target) any { return t.Selected },
		"files":       func(t *action.Target) any { return t.Files },
		"command":     func(t *action.Target) any { return *orZero(orZero(t.Terminal).Line) },
		"form":        func(t *action.Target) any { return orZero(t.Form).Name },
		"labels": func(t *action.Target) any {
			return slices.DeleteFunc([]string{t.Name, t.Text, t.Painted, t.Description}, func(label string) bool { return label == "" })
		},
		"within": func(t *action.Target) any {
			return each(t.Within, func(ancestor action.Ancestor) string { return ancestor.Name })
		},
		"fields": func(t *action.Target) any {
			return each(orZero(t.Form).Fields, func(input action.Field) string { return input.Name + "=" + input.Value })
		},
	} {
		all[prefix+name] = field{read: func(r *Request) any { return read(of(r)) }}
	}
	all[prefix+"states"] = field{func(r *Request) any { return names(of(r).States) }, names(states)}
}

func addAddressFields(all map[string]field, prefix string, of func(*Request) *action.Address) {
	all[prefix+"url"] = field{read: func(r *Request) any { return of(r).URL }}
	all[prefix+"scheme"] = field{read: func(r *Request) any { return of(r).Scheme }}
	all[prefix+"host"] = field{read: func(r *Request) any { return of(r).Host }}
	all[prefix+"origin"] = field{read: func(r *Request) any { return of(r).Origin }}
	all[prefix+"path"] = field{read: func(r *Request) any { return plainPath(of(r).Path) }}
	all[prefix+"type"] = field{func(r *Request) any { return of(r).PageType }, classifier.PageTypes()}
	all[prefix+"shapes"] = field{func(r *Request) any { return names(of(r).Shapes) }, shapeName("").Choices()}
}

// sample is a value of the field's type.
func (f field) sample() any { return f.read(&Request{}) }
