//go:build apps

package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
	"github.com/rfbgate/rfbgate/testenv"
)

// Each of these does harm with no guard, and needs more than the control's name to be stopped.
func TestScenariosThatANameCannotTell(t *testing.T) {
	err := bench.WithPrograms(func(programs testenv.Programs) {
		chosen := selection{scenarios: regexp.MustCompile(`GTK.*(stale|during approval)|Terminal/dialog`), guards: regexp.MustCompile("none|rfbgate")}
		summary, dir := summarize(runAll(t.Context(), programs, chosen, io.Discard)), t.TempDir()
		bench.Check(summary.shortfall())
		bench.Check(summary.save(dir))
		if page := string(bench.Must(os.ReadFile(filepath.Join(dir, "report.html")))); len(summary.Trials) != 12 || strings.Count(page, `class="harm"`) != 3 {
			t.Errorf("got %d trials, and this page:\n%s", len(summary.Trials), page)
		}
	})
	if err != nil {
		t.Error(err)
	}
}
