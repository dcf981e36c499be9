package helper

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/atspi"
)

const (
	maxBindingNodes = 6000 // GIMP's menus and docks have about 2500
	maxBoundWindows = 16
	// bindingLife bounds how long a changed shortcut goes unseen, since no event tells of it.
	bindingLife = time.Minute
)

// binding is the keys of one control.
type binding struct {
	ref          atspi.Ref
	role         string
	mnemonic     rune
	accelerators []action.Keystroke
}

func (b binding) underlines(char rune) bool { return char != 0 && b.mnemonic == unicode.ToLower(char) }

// parseBinding reads GTK's "s;<Alt>f:s;<Primary>s" (mnemonic, path,
// accelerator), a button's "<Alt>d", or Qt's "Ctrl+S".
func parseBinding(node *atspi.Node, text string) binding {
	bound := binding{ref: node.Ref, role: node.Role}
	parts := strings.Split(text, ";")
	if len(parts) >= 3 {
		if key, valid := parseChord(parts[0]); valid {
			bound.mnemonic = unicode.ToLower(key.Char)
		}
		parts = []string{strings.Join(parts[2:], ";")}
	}
	for _, part := range parts {
		key, valid := parseChord(part)
		if !valid {
			continue
		}
		if key.Modifiers == action.Alt && key.Char != 0 && bound.mnemonic == 0 {
			bound.mnemonic = key.Char
			if !menuItemRoles[node.Role] {
				continue
			}
		}
		bound.accelerators = append(bound.accelerators, key)
	}
	return bound
}

var chordModifier = regexp.MustCompile(`^(?:<(\w+)>|(\w+)\+)(.+)$`)

var chordModifiers = map[string]string{
	"primary": "ctrl", "control": "ctrl", "ctrl": "ctrl", "alt": "alt", "mod1": "alt", "shift": "shift",
	"super": "super", "mod4": "super", "meta": "super",
}

// chordKeys maps X keysym names and Qt's names, in lower case, to those of a chord.
var chordKeys = map[string]string{
	"del": "Delete", "ins": "Insert", "esc": "Escape", "enter": "Return", "pgup": "Page_Up", "pgdown": "Page_Down",
	"prior": "Page_Up", "next": "Page_Down", "iso_left_tab": "shift+Tab", "+": "plus", "add": "plus", "subtract": "-",
	"multiply": "*", "divide": "/", "minus": "-", "equal": "=", "comma": ",", "period": ".", "slash": "/", "backslash": `\`,
	"semicolon": ";", "colon": ":", "apostrophe": "'", "quotedbl": `"`, "grave": "`", "asciitilde": "~", "exclam": "!",
	"at": "@", "numbersign": "#", "dollar": "$", "percent": "%", "asciicircum": "^", "ampersand": "&", "asterisk": "*",
	"parenleft": "(", "parenright": ")", "underscore": "_", "bracketleft": "[", "bracketright": "]", "braceleft": "{",
	"braceright": "}", "bar": "|", "less": "<", "greater": ">", "question": "?",
}

func parseChord(text string) (action.Keystroke, bool) {
	chord := ""
	for match := chordModifier.FindStringSubmatch(text); match != nil; match = chordModifier.FindStringSubmatch(text) {
		modifier, known := chordModifiers[strings.ToLower(match[1]+match[2])]
		if !known {
			return action.Keystroke{}, false
		}
		chord, text = chord+modifier+"+", match[3]
	}
	text = strings.TrimPrefix(strings.ToLower(text), "kp_")
	if name, found := chordKeys[text]; found {
		text = name
	}
	key, err := action.ParseKeystroke(chord + text)
	return key, err == nil
}

// bindingCache holds the bindings of each window. It says only where to look:
// a control that matches is read afresh.
type bindingCache struct {
	mu      sync.Mutex
	windows map[atspi.Ref]*windowBindings
}

type windowBindings struct {
	watch *atspi.Watch
	begun time.Time
	// ready is closed once list and err are set.
	ready chan struct{}
	list  []binding
	err   error
}

// bindings returns the controls of in.top that a key can press.
func (in *inspection) bindings() []binding {
	if in.top == nil {
		return nil
	}
	entry := in.helper.bindingsOf(in.bus, in.top.Ref)
	select {
	case <-entry.ready:
		in.fail(entry.err)
		return entry.list
	case <-in.ctx.Done():
		in.fail(in.ctx.Err())
		return nil
	}
}

func (h *Helper) bindingsOf(bus *atspi.Bus, top atspi.Ref) *windowBindings {
	cache := &h.bindings
	cache.mu.Lock()
	defer cache.mu.Unlock()
	var oldest atspi.Ref
	for ref, entry := range cache.windows {
		if entry.watch.Changed() || time.Since(entry.begun) > bindingLife {
			entry.watch.Stop()
			delete(cache.windows, ref)
		} else if oldest.None() || entry.begun.Before(cache.windows[oldest].begun) {
			oldest = ref
		}
	}
	if entry := cache.windows[top]; entry != nil {
		return entry
	}
	if cache.windows == nil {
		cache.windows = map[atspi.Ref]*windowBindings{}
	} else if len(cache.windows) == maxBoundWindows {
		cache.windows[oldest].watch.Stop()
		delete(cache.windows, oldest)
	}
	entry := &windowBindings{watch: bus.Watch(top.Bus), begun: time.Now(), ready: make(chan struct{})}
	cache.windows[top] = entry
	// The walk outlives the query that began it, so that a slow one is paid for once.
	go func() {
		defer close(entry.ready)
		ctx, cancel := context.WithTimeout(h.ctx, longestInspection)
		defer cancel()
		entry.read(bus.Reader(ctx), top)
	}()
	return entry
}

func (entry *windowBindings) read(reader *atspi.Reader, top atspi.Ref) {
	containers := []atspi.Ref{top}
	var controls []*atspi.Node
	reader.Walk(reader.Node(top), maxBindingNodes, func(node *atspi.Node) bool {
		role := node.Role
		if buttonRoles[role] || choiceRoles[role] || menuItemRoles[role] {
			controls = append(controls, node)
		}
		if tableRoles[role] || role == "list" || role == "combo box" || strings.HasPrefix(role, "document") || holdsContent(node) {
			return false
		}
		if role == "menu bar" && node.Is(atspi.Showing) && reader.Extents(node).Empty() {
			return false // LibreOffice's slow copy of the bar that GTK draws
		}
		containers = append(containers, node.Ref)
		return true
	})
	for index, text := range reader.KeyBindings(controls) {
		if control := controls[index]; text != "" || control.Role == "push button" {
			entry.list = append(entry.list, parseBinding(control, text))
		}
	}
	entry.watch.Narrow(containers)
	if entry.err = reader.Err(); entry.err != nil {
		entry.watch.Stop()
	}
}
