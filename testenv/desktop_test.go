package testenv

import (
	"fmt"
	"os"
	"testing"

	"github.com/rfbgate/rfbgate/internal/wait"
)

func TestCloseLeavesNothingBehind(t *testing.T) {
	for _, server := range []Server{TigerVNC, X11VNC} {
		t.Run(server.String(), func(t *testing.T) {
			desktop, err := Start(t.Context(), Options{Server: server})
			if err != nil {
				t.Fatal(err)
			}
			defer desktop.Close()
			if _, err := desktop.Launch("thunar"); err != nil {
				t.Fatal(err)
			}
			if _, err := desktop.Run("timeout", "30", "xdotool", "search", "--sync", "--onlyvisible", "--class", "thunar"); err != nil {
				t.Fatal(err)
			}
			if running := ProcessesWithin(desktop.Dir); len(running) < 5 {
				t.Fatalf("got only %v on a running desktop", running)
			}
			desktop.Close()
			wait.For(t, func() error {
				if left := ProcessesWithin(desktop.Dir); len(left) > 0 {
					return fmt.Errorf("still running: %v", left)
				}
				return nil
			})
			if _, err := os.Stat(desktop.Dir); err == nil {
				t.Errorf("%s still exists", desktop.Dir)
			}
		})
	}
}
