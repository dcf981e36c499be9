package helper

import (
	"context"
	"fmt"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/helper/x11"
	"github.com/rfbgate/rfbgate/internal/guest/wire"
)

// probeTimeout keeps one hung application from using up a status query's time.
const probeTimeout = 700 * time.Millisecond

const (
	chromiumMend = "start it with ACCESSIBILITY_ENABLED=1 and --force-renderer-accessibility"
	geckoMend    = "start it with GNOME_ACCESSIBILITY=1"
	generalMend  = "restart it inside `rfbgate-guest run`, which sets the switches of GTK (GTK_MODULES=gail:atk-bridge, " +
		"NO_AT_BRIDGE unset, GSK_RENDERER=cairo) and Qt (QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1); a program with neither is read by OCR"
)

var mends = map[string]string{
	"chromium": chromiumMend, "chrome": chromiumMend, "code": chromiumMend, "electron": chromiumMend,
	"firefox": geckoMend, "thunderbird": geckoMend,
	"libreoffice": "install libreoffice-gtk3 and start it with SAL_USE_VCLPLUGIN=gtk3",
	"gimp":        "install libgail-common and libatk-adaptor, and start it with GTK_MODULES=gail:atk-bridge",
	"vlc":         "start it with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1",
}

// Status reports what can be read, for `rfbgate doctor`.
func (h *Helper) Status(ctx context.Context) wire.Status {
	status, err := within(ctx, func() (wire.Status, error) {
		size, err := h.display.Size()
		status := wire.Status{Screen: action.Point{X: size.X, Y: size.Y}, Accessibility: h.bus.Load() != nil, Ports: openPorts()}
		keymap, _ := h.Keymap(ctx, "") // then there is no layout to report
		status.Places = keymap.Places
		seen := map[int]bool{}
		var probes []chan *wire.Problem
		for _, window := range h.display.Windows() {
			if window.Managed && (window.Kind == x11.Normal || window.Kind == x11.Dialog) && !seen[window.PID] {
				seen[window.PID] = true
				result := make(chan *wire.Problem, 1)
				probes = append(probes, result)
				go func() { result <- h.probe(ctx, window) }()
			}
		}
		for _, result := range probes {
			if problem := <-result; problem != nil && len(status.Problems) < maxOthers {
				problem.What = clip(problem.What, maxName)
				status.Problems = append(status.Problems, *problem)
			}
		}
		return status, err
	})
	if err != nil {
		status.Problems = []wire.Problem{{What: "the X server is not responding", Mend: "restart the desktop"}}
	}
	return status
}

func (h *Helper) probe(ctx context.Context, window x11.Window) *wire.Problem {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	in := h.newInspection(ctx, action.Query{})
	in.enter(window)
	root, name := in.findRoot(), in.program.name
	mend, known := mends[name]
	switch {
	case name == "":
		return &wire.Problem{What: fmt.Sprintf("the program of window %q cannot be identified", window.Title), Mend: "run the helper on the same machine and in the same PID namespace as the applications"}
	case ctx.Err() != nil:
		return &wire.Problem{What: name + " is not responding", Mend: "wait for it, or restart it"}
	case root != nil && len(in.Children(root)) > 0:
		return nil
	case in.opaque().Role == "terminal":
		mend = "no switch exists; use a terminal that has a tree, such as xfce4-terminal"
	case !known:
		mend = generalMend
	}
	return &wire.Problem{What: name + " shows no accessibility tree", Mend: mend}
}

// within gives a deadline to X calls, which take none.
func within[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, fmt.Errorf("the X server is not responding: %w", ctx.Err())
	}
}
