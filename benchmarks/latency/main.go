// Command latency measures input and frames through the gate, each by turns with its baselines.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"regexp"
	"time"

	"github.com/rfbgate/rfbgate/benchmarks/internal/bench"
	"github.com/rfbgate/rfbgate/testenv"
)

var (
	clicks = flag.Int("clicks", 100, "clicks to time on each path")
	only   = flag.String("run", "", "measure only what matches this regular expression, as in Xtigervnc/click")
)

func main() {
	flag.Parse()
	err := bench.WithPrograms(func(programs testenv.Programs) {
		ctx := context.Background()
		fmt.Println("| Server | Work | Baseline | Its median / p99 | Gated | Ratio |\n|---|---|---|---|---|---|")
		for _, server := range []testenv.Server{testenv.TigerVNC, testenv.X11VNC} {
			if wanted(server, "click") || wanted(server, "typing") {
				measureInput(ctx, programs, server)
			}
			if wanted(server, "frame") || wanted(server, "video") {
				measureScreen(ctx, programs, server)
			}
		}
		if wanted("QEMU", "frame") {
			measureQEMU(ctx, programs)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
}

func wanted(server any, work string) bool {
	return bench.Must(regexp.MatchString(*only, fmt.Sprint(server, "/", work)))
}

// path is one way of doing the work.
type path struct {
	name  string
	timed func() time.Duration
}

// compare takes the paths by turns, so that all meet the same load. The first goes through the gate.
func compare(server any, work string, rounds int, paths ...path) {
	times := make([][]float64, len(paths))
	for range rounds {
		for index, each := range paths {
			times[index] = append(times[index], bench.Milliseconds(each.timed()))
		}
	}
	figures := func(index int) string {
		return fmt.Sprintf("%.1f / %.1f ms", bench.Percentile(times[index], 50), bench.Percentile(times[index], 99))
	}
	for index := 1; index < len(paths); index++ {
		fmt.Printf("| %s | %s | %s | %s | %s | %.2f |\n", server, work, paths[index].name, figures(index), figures(0),
			bench.Percentile(times[0], 50)/bench.Percentile(times[index], 50))
	}
}
