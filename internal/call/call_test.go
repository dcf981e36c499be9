package call

import (
	"image"
	"strings"
	"testing"
)

func keysOf(script *Script) string {
	var chords []string
	for _, step := range script.Steps {
		chords = append(chords, step.Key.String())
	}
	return strings.Join(chords, " ")
}

func TestKeysAsModelsSpellThem(t *testing.T) {
	for text, want := range map[string]string{
		"ctrl+s": "ctrl+s", "Control_L+Shift_L+T": "ctrl+shift+T", "Page_Down": "Page_Down", "KP_Enter": "Return", "ctrl++": "ctrl+plus", "ctrl+minus": "ctrl+-",
		"+": "plus", " ": "space", "_": "_", "super": "super", "Down Down Return": "Down Down Return", "ctrl + a": "ctrl+a", "ISO_Left_Tab": "shift+Tab", "KP_7": "7",
	} {
		var script Script
		if script.Chords(text); keysOf(&script) != want || script.Err != nil {
			t.Errorf("%q: got %q and %v, want %q", text, keysOf(&script), script.Err, want)
		}
	}
	for keys, want := range map[string]string{"CTRL A": "ctrl+a", "A": "a", "ARROWLEFT": "Left", "CMD SPACE": "super+space", "CTRL+L": "ctrl+l", "ESC": "Escape"} {
		var script Script
		if (OpenAI{Type: "keypress", Keys: strings.Fields(keys)}).AddTo(&script, Scale{}, nil); keysOf(&script) != want || script.Err != nil {
			t.Errorf("%q: got %q and %v, want %q", keys, keysOf(&script), script.Err, want)
		}
	}
}

func TestAScaledPointLandsUnderItsPixel(t *testing.T) {
	for _, within := range []int{64, 1024, 1366, 1919, 4000} {
		scale := Fit(image.Pt(1920, 1080), image.Pt(within, 0))
		for x := range scale.Shown.X {
			shown := image.Pt(x, x%scale.Shown.Y)
			if at := scale.ToScreen(float64(shown.X), float64(shown.Y)); scale.ToShown(at) != shown {
				t.Fatalf("%+v: %v lands at %v, which shows at %v", scale, shown, at, scale.ToShown(at))
			}
		}
	}
}
