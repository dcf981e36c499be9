package framebuffer

import (
	"bytes"
	"image"
	"image/draw"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

func woken(view *View) bool {
	select {
	case <-view.Changed():
		return true
	default:
		return false
	}
}

func TestUpdateReturnsOnlyDamage(t *testing.T) {
	screen := sizedScreen(100, 70)
	view := screen.NewView()
	defer view.Close()
	expect := func(wake bool, area image.Rectangle, incremental bool, want ...image.Rectangle) {
		t.Helper()
		if woken(view) != wake {
			t.Errorf("expected woken to be %v", wake)
		}
		if _, got := view.Update(area, incremental); !slices.Equal(got, want) {
			t.Errorf("got %v, expected %v", got, want)
		}
	}
	expect(true, everywhere, true, image.Rect(0, 0, 100, 70))
	expect(false, everywhere, true)
	expect(false, image.Rect(3, 4, 500, 6), false, image.Rect(3, 4, 100, 6))
	expect(false, image.Rect(200, 0, 300, 9), false)

	paint(screen, image.Rect(0, 0, 100, 70), 0)
	expect(false, everywhere, true)
	paint(screen, image.Rect(20, 20, 40, 40), 1)
	paint(screen, image.Rect(99, 69, 100, 70), 1)
	expect(true, everywhere, true, image.Rect(16, 16, 48, 48), image.Rect(96, 64, 100, 70))

	paint(screen, image.Rect(0, 0, 16, 16), 2)
	expect(true, image.Rect(0, 0, 5, 5), true, image.Rect(0, 0, 5, 5))
	expect(false, image.Rect(0, 0, 5, 5), true)
	expect(false, everywhere, true, image.Rect(0, 0, 16, 16))

	resize(screen, 50, 80)
	expect(true, image.Rect(0, 0, 1, 1), true, image.Rect(0, 0, 50, 80))
}

func TestScatteredDamageBecomesOneRectangle(t *testing.T) {
	screen := sizedScreen(1024, 1024)
	view := screen.NewView()
	defer view.Close()
	view.Update(everywhere, false)
	for index := range 32 * 32 {
		paint(screen, image.Rect(0, 0, 1, 1).Add(image.Pt(index%32*32, index/32*32)), 1)
	}
	if _, got := view.Update(everywhere, true); !slices.Equal(got, []image.Rectangle{image.Rect(0, 0, 1008, 1008)}) {
		t.Errorf("got %v", got)
	}
}

// TestViewerEndsUpWithTheScreen plays a viewer that asks for odd areas while
// the screen and the banner change.
func TestViewerEndsUpWithTheScreen(t *testing.T) {
	size := image.Pt(130, 90)
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		screen := sizedScreen(size.X, size.Y)
		view := screen.NewView()
		shown, bare := image.NewRGBA(image.Rectangle{Max: size}), image.NewRGBA(image.Rectangle{Max: size})
		for step := range 30 {
			paint(screen, randomArea(random, size), byte(step))
			screen.ShowBanner([]string{"", "", "no", "a longer refusal"}[random.IntN(4)])
			asked := randomArea(random, size)
			frame, areas := view.Update(asked, random.IntN(4) > 0)
			for _, area := range areas {
				if !area.In(asked) {
					t.Fatalf("seed %d: got %v for %v", seed, area, asked)
				}
				draw.Draw(shown, area, frame, area.Min, draw.Src)
				draw.Draw(bare, area, screen.Crop(area), area.Min, draw.Src)
			}
			newcomer := screen.NewView()
			want, _ := newcomer.Update(everywhere, false)
			if !samePicture(cropOf(shown, asked), want.Crop(asked)) {
				t.Fatalf("seed %d: %v is stale at step %d", seed, asked, step)
			}
			newcomer.Close()

			area := randomArea(random, size)
			got, sent := view.Crop(area), cropOf(bare, area)
			if complete := !area.Empty() && sent.Opaque(); complete != (got != nil) || complete && !samePicture(got, sent) {
				t.Fatalf("seed %d: wrong crop of %v at step %d", seed, area, step)
			}
		}
		view.Close()
	}
}

func cropOf(picture *image.RGBA, area image.Rectangle) *image.RGBA {
	crop := image.NewRGBA(area.Intersect(picture.Rect))
	draw.Draw(crop, area, picture, area.Min, draw.Src)
	return crop
}

func TestRecycledMemoryShowsNothingOfAnotherDesktop(t *testing.T) {
	private := sizedScreen(64, 64)
	paint(private, image.Rect(0, 0, 64, 64), 7)
	view := private.NewView()
	if view.memory != nil || view.Crop(everywhere) != nil {
		t.Error("a new view has pixels")
	}
	view.Update(everywhere, false)
	memory := view.memory
	view.Close()
	view.Close()
	if _, areas := view.Update(everywhere, false); len(areas) > 0 || view.Crop(everywhere) != nil || len(private.views) > 0 {
		t.Error("a closed view lives on")
	}

	next := sizedScreen(64, 64).NewView()
	defer next.Close()
	frame, _ := next.Update(image.Rect(0, 0, 1, 1), false)
	if next.memory != memory {
		t.Error("the memory was not used again")
	}
	if bytes.Contains(frame.Crop(everywhere).Pix, []byte{7}) || next.Crop(everywhere) != nil {
		t.Error("the other desktop shows through")
	}
}

func TestViewersNeverSeeATornUpdate(t *testing.T) {
	screen := sizedScreen(64, 64)
	var group sync.WaitGroup
	group.Go(func() {
		painter := screen.NewPainter()
		for level := range byte(255) {
			stage(painter, image.Rect(0, 0, 64, 32), level+1, 0, 0, 0)
			stage(painter, image.Rect(0, 32, 64, 64), level+1, 0, 0, 0)
			painter.Commit()
		}
	})
	for range 3 {
		view := screen.NewView()
		defer view.Close()
		group.Go(func() { view.Crop(everywhere); screen.Restless(everywhere) })
		group.Go(func() {
			for range view.Changed() {
				frame, _ := view.Update(everywhere, true)
				if frame.At(0, 0) != frame.At(63, 63) {
					t.Errorf("got %v above %v", frame.At(0, 0), frame.At(63, 63))
				}
				if _, _, blue, _ := frame.At(0, 0).RGBA(); blue == 0xffff {
					return
				}
			}
		})
	}
	group.Wait()
}
