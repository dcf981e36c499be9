package action

import "fmt"

// Keyboard follows an agent's key events and turns them into keystrokes.
// The zero Keyboard has no key down.
type Keyboard struct {
	down map[uint32]Modifiers
	// unused holds the modifiers that have been part of no action since they went down.
	unused Modifiers
}

// Event takes one key event, and returns the keystroke that it completes, if
// any. Pressing a keysym that is not on the allow-list is an error.
func (k *Keyboard) Event(keysym uint32, down bool) (key Keystroke, complete bool, err error) {
	if modifier, found := modifierKeys[keysym]; found {
		key, complete = k.modifierEvent(keysym, modifier, down)
		return key, complete, nil
	}
	if !down || levelKeys[keysym] {
		return Keystroke{}, false, nil
	}
	held := k.Use()
	key, allowed := keystrokeOf(keysym)
	if !allowed {
		return Keystroke{}, false, fmt.Errorf("keysym %#x is not on the allow-list", keysym)
	}
	key.Modifiers |= held
	return key.canonical(), true, nil
}

func (k *Keyboard) modifierEvent(keysym uint32, modifier Modifiers, down bool) (Keystroke, bool) {
	if down {
		if k.down == nil {
			k.down = map[uint32]Modifiers{}
		}
		k.unused |= modifier &^ k.Held()
		k.down[keysym] = modifier
		return Keystroke{}, false
	}
	// Alt or Super alone opens a menu bar or an overview. Shift or Ctrl alone
	// does nothing useful, and five taps of Shift would switch sticky keys on.
	tapped := k.Held() == modifier && k.unused&modifier&(Alt|Super) != 0
	delete(k.down, keysym)
	k.unused = 0
	return Keystroke{Modifiers: modifier}, tapped
}

// Held returns the modifiers that are down.
func (k *Keyboard) Held() Modifiers {
	var held Modifiers
	for _, modifier := range k.down {
		held |= modifier
	}
	return held
}

// Use returns the modifiers that are down and makes them part of an action,
// so that letting them go is not a tap.
func (k *Keyboard) Use() Modifiers {
	k.unused = 0
	return k.Held()
}
