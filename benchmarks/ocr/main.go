// Command ocr measures package ocr on real programs, against what their
// accessibility trees say. docs/ocr.md explains the figures.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"
)

func main() {
	dir := flag.String("frames", "", "keep the captured frames in this `folder`, and reuse those that are there")
	only := flag.String("only", "", "measure only the programs that match this `pattern`")
	seed := flag.Uint64("seed", 1, "seed of the random points")
	misses := flag.Bool("misses", false, "list every wrong reading")
	baseline := flag.Bool("baseline", true, "also run whole-frame OCR on a few frames")
	flag.Parse()
	if err := run(*dir, *only, *seed, *misses, *baseline); err != nil {
		log.Fatal(err)
	}
}

func run(dir, only string, seed uint64, misses, baseline bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if dir == "" {
		if dir, err = os.MkdirTemp("", "rfbgate-ocr-"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var frames []frame
	for _, s := range scenes {
		if !wanted.MatchString(s.name) {
			continue
		}
		for _, theme := range []string{"light", "dark"} {
			more, err := framesOf(ctx, s, theme, dir)
			if err != nil {
				return fmt.Errorf("%s, %s: %w", s.name, theme, err)
			}
			frames = append(frames, more...)
		}
	}
	if len(frames) == 0 {
		return fmt.Errorf("no program matches %q", only)
	}
	stop()
	if err := report(frames, seed, misses); err != nil || !baseline {
		return err
	}
	return compareWithWholeFrame(frames, seed)
}
