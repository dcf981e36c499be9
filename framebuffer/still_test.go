package framebuffer

import (
	"image"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"
)

func TestStillsMatchTheScreenAndNeverChange(t *testing.T) {
	random, screen := rand.New(rand.NewPCG(1, 0)), NewScreen()
	painter := screen.NewPainter()
	kept := map[*Still]*image.RGBA{screen.Still(): image.NewRGBA(image.Rectangle{})}
	for round := range 200 {
		if round%50 == 0 {
			painter.Resize(image.Pt(40+round, 70+round/7))
		}
		corner := image.Pt(random.IntN(30), random.IntN(60))
		area := image.Rectangle{Min: corner, Max: corner.Add(image.Pt(1+random.IntN(10), 1+random.IntN(10)))}
		if round%3 == 2 {
			painter.Copy(area, image.Pt(random.IntN(30), random.IntN(60)))
		} else {
			pixels := painter.Paint(area)
			for index := range pixels {
				pixels[index] = byte(random.Uint32())
			}
		}
		painter.Commit()
		still := screen.Still()
		if screen.Still() != still {
			t.Fatalf("round %d: an unchanged screen gave another still", round)
		}
		if round%10 == 0 {
			runtime.GC() // of the stills that were dropped
		}
		if random.IntN(3) == 0 {
			kept[still] = screen.Crop(image.Rectangle{Max: screen.Size()})
		}
	}
	for still, was := range kept {
		if !reflect.DeepEqual(still.Image(), was) {
			t.Fatalf("a still of %v differs from the screen that it was taken of", was.Rect)
		}
		still.Lend(func(lent *image.RGBA) {
			if !reflect.DeepEqual(lent, was) {
				t.Fatalf("a lent still of %v differs from the screen that it was taken of", was.Rect)
			}
		})
	}
}

func TestAStillTakesMemoryOnlyForWhatChanges(t *testing.T) {
	screen := NewScreen()
	painter := screen.NewPainter()
	painter.Resize(image.Pt(64, 10*tileSide))
	painter.Commit()
	still := screen.Still()
	copy(painter.Paint(image.Rect(0, 3*tileSide, 1, 3*tileSide+1)), "new!")
	painter.Commit()
	for row, band := range still.bands {
		if shared := &band.pix[0] == &screen.frame.pix[screen.frame.offset(0, row*tileSide)]; shared == (row == 3) {
			t.Errorf("band %d shares the screen's memory: %v", row, shared)
		}
	}
}
