package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/image/draw"
)

const (
	baselineFrames = 8
	baselineScale  = 2
)

// compareWithWholeFrame runs Tesseract on whole frames, and the reader on the
// same ones. The baseline is told each control's true box to pick its words.
func compareWithWholeFrame(frames []frame, seed uint64) error {
	var controls, wholeExact, wholeContains, ourExact int
	var wholeTimes, ourTimes []time.Duration
	for i := 0; i < len(frames); i += (len(frames)-1)/baselineFrames + 1 {
		words, took, err := readWholeFrame(frames[i])
		if err != nil {
			return err
		}
		wholeTimes = append(wholeTimes, took)
		readings, err := readFrame(&frames[i], aims[0], seed)
		if err != nil {
			return err
		}
		for _, ours := range slices.DeleteFunc(readings, func(r reading) bool { return r.truth.Label == "" }) {
			whole := reading{truth: ours.truth}
			for _, w := range words {
				if w.centre.In(ours.truth.bounds()) {
					whole.got.Label += w.text
				}
			}
			controls++
			ourTimes = append(ourTimes, ours.took)
			wholeExact, wholeContains, ourExact = wholeExact+one(whole.exact()), wholeContains+one(whole.contains()), ourExact+one(ours.exact())
		}
	}
	share := func(n int) float64 { return 100 * float64(n) / float64(controls) }
	whole, ours := percentile(wholeTimes, 50), percentile(ourTimes, 50)
	fmt.Printf("\n%d frames, %d labelled controls\n", len(wholeTimes), controls)
	fmt.Printf("whole frame: %.1f%% exact, %.1f%% contain the label, median %.0f ms\n", share(wholeExact), share(wholeContains), whole)
	fmt.Printf("own control: %.1f%% exact, median %.1f ms, %.0f times as fast\n", share(ourExact), ours, whole/ours)
	return nil
}

func one(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

type placedWord struct {
	text   string
	centre image.Point
}

// readWholeFrame uses settings that suit a screen: grey, enlarged, sparse text, a local threshold and one thread.
func readWholeFrame(f frame) ([]placedWord, time.Duration, error) {
	grey := image.NewGray(image.Rectangle{Max: f.Size().Mul(baselineScale)})
	draw.BiLinear.Scale(grey, grey.Rect, f.pixels, f.pixels.Rect, draw.Src, nil)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, grey); err != nil {
		return nil, 0, err
	}
	command := exec.Command("tesseract", "-", "-", "--psm", "11", "-c", "thresholding_method=2", "tsv")
	command.Stdin, command.Env = &encoded, append(os.Environ(), "OMP_THREAD_LIMIT=1")
	start := time.Now()
	output, err := command.Output()
	took := time.Since(start)
	if err != nil {
		return nil, 0, fmt.Errorf("the baseline needs the tesseract program (package tesseract-ocr): %w", err)
	}
	var words []placedWord
	for line := range strings.Lines(string(output)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) < 12 || fields[0] != "5" { // level 5 is a word
			continue
		}
		var box [4]int
		for i := range box {
			if box[i], err = strconv.Atoi(fields[6+i]); err != nil {
				return nil, 0, err
			}
		}
		words = append(words, placedWord{fields[11], image.Pt(box[0]+box[2]/2, box[1]+box[3]/2).Div(baselineScale)})
	}
	return words, took, nil
}
