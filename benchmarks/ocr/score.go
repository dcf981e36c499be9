package main

import (
	"fmt"
	"hash/fnv"
	"image"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/rfbgate/rfbgate/ocr"
)

// aim is a way of choosing the point in a control.
type aim struct {
	name string
	// area is the part of the control's box that the point is drawn from.
	area func(image.Rectangle) image.Rectangle
	// ownBox passes the control's box as the limit of the search, as a cross-check does.
	ownBox bool
}

// middle is the central half of a box's width and height, where an agent aims.
func middle(box image.Rectangle) image.Rectangle {
	margin := box.Size().Div(4)
	return image.Rectangle{Min: box.Min.Add(margin), Max: box.Max.Sub(margin)}
}

func anywhere(box image.Rectangle) image.Rectangle { return box.Inset(2) }

var aims = []aim{{"middle", middle, false}, {"anywhere", anywhere, false}, {"own box", anywhere, true}}

// reading is one control and what was read in it.
type reading struct {
	frame *frame
	truth control
	at    image.Point
	got   ocr.Control
	took  time.Duration
	cpu   time.Duration
}

// cpuTime is what the process has used. A busy machine inflates it far less than the clock.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// plain drops case, spaces and punctuation.
func plain(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, text)
}

func (r reading) exact() bool { return plain(r.got.Label) == plain(r.truth.Label) }

func (r reading) contains() bool { return strings.Contains(plain(r.got.Label), plain(r.truth.Label)) }

// wrong reports whether text was read from somewhere else, or is another control's label.
func (r reading) wrong() bool {
	if r.got.Label == "" || r.exact() {
		return false
	}
	return !r.got.Bounds.Min.Add(r.got.Bounds.Size().Div(2)).In(r.truth.bounds()) && !r.contains() ||
		slices.ContainsFunc(r.frame.controls, func(c control) bool { return c.Label != "" && plain(c.Label) == plain(r.got.Label) })
}

// readFrame reads each control once, with a new reader so that nothing is cached.
func readFrame(f *frame, a aim, seed uint64) ([]reading, error) {
	reader, err := ocr.New()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	name := fnv.New64()
	name.Write([]byte(f.name))
	random := rand.New(rand.NewPCG(seed, name.Sum64()))
	var readings []reading
	for _, c := range f.controls {
		area, within := a.area(c.bounds()), image.Rectangle{}
		if a.ownBox {
			within = c.bounds()
		}
		at := area.Min.Add(image.Pt(random.IntN(area.Dx()), random.IntN(area.Dy())))
		start, startCPU := time.Now(), cpuTime()
		got, err := reader.Control(f, at, within)
		if err != nil {
			return nil, err
		}
		readings = append(readings, reading{f, c, at, got, time.Since(start), cpuTime() - startCPU})
	}
	return readings, nil
}

func report(frames []frame, seed uint64, misses bool) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "point\tprograms\tlabelled\texact\tcontains\tunread\twrong control\ttext on icons\tcalled blank\tmedian ms\tp95 ms\tmedian CPU ms")
	for _, a := range aims {
		groups := map[string][]reading{}
		order := []string{"all", "tuned on", "held out", "light", "dark"}
		for i := range frames {
			f := &frames[i]
			readings, err := readFrame(f, a, seed)
			if err != nil {
				return err
			}
			set := "tuned on"
			if f.scene.heldOut {
				set = "held out"
			}
			for _, group := range []string{"all", set, f.theme, f.scene.name} {
				groups[group] = append(groups[group], readings...)
			}
			if a.name == aims[0].name && !slices.Contains(order, f.scene.name) {
				order = append(order, f.scene.name)
			}
			for _, r := range readings {
				if misses && (!r.exact() || r.got.Blank) {
					fmt.Printf("%s: %s %v in %v: got %q (wrong control: %t, blank: %t), expected %q\n",
						a.name, f.name, r.at, r.truth.bounds(), r.got.Label, r.wrong(), r.got.Blank, r.truth.Label)
				}
			}
		}
		for _, group := range order {
			if len(groups[group]) > 0 {
				fmt.Fprintf(table, "%s\t%s\t%s\n", a.name, group, summary(groups[group]))
			}
		}
	}
	return table.Flush()
}

// summary gives shares and times over the labelled controls, and counts over the rest.
func summary(readings []reading) string {
	var exact, contains, unread, wrong, icons, junk, blank int
	var times, cpu []time.Duration
	for _, r := range readings {
		blank += one(r.got.Blank)
		if r.truth.Label == "" {
			icons++
			junk += one(r.got.Label != "")
			continue
		}
		times, cpu = append(times, r.took), append(cpu, r.cpu)
		exact += one(r.exact())
		contains += one(r.contains())
		unread += one(r.got.Label == "")
		wrong += one(r.wrong())
	}
	share := func(n int) string { return fmt.Sprintf("%.1f%%", 100*float64(n)/float64(len(times))) }
	return fmt.Sprintf("%d\t%s\t%s\t%s\t%s\t%d of %d\t%d\t%.1f\t%.1f\t%.1f", len(times), share(exact), share(contains), share(unread),
		share(wrong), junk, icons, blank, percentile(times, 50), percentile(times, 95), percentile(cpu, 50))
}

func percentile(times []time.Duration, percent int) (milliseconds float64) {
	if len(times) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(times))[len(times)*percent/100].Seconds() * 1000
}
