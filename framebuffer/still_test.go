package framebuffer

import (
	"image"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestStillsMatchTheScreenAndNeverChange(t *testing.T) {
	random, screen := rand.New(rand.NewPCG(1, 0)), NewScreen()
	painter := screen.NewPainter()
	var last *Still
	var was *image.RGBA
	for round := range 200 {
		if round%50 == 0 {
			painter.Resize(image.Pt(40+round, 70+round/7))
		}
		corner := image.Pt(random.IntN(30), random.IntN(60))
		pixels := painter.Paint(image.Rectangle{Min: corner, Max: corner.Add(image.Pt(1+random.IntN(10), 1+random.IntN(10)))})
		for index := range pixels {
			pixels[index] = byte(random.Uint32())
		}
		painter.Commit()
		still, now := screen.Still(last), screen.Crop(image.Rectangle{Max: screen.Size()})
		if !reflect.DeepEqual(still.Image(), now) || last != nil && !reflect.DeepEqual(last.Image(), was) || screen.Still(still) != still {
			t.Fatalf("round %d: a still differs from its screen, or an unchanged screen was copied", round)
		}
		last, was = still, now
	}
}
