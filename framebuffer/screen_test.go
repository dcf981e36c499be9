package framebuffer

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var everywhere = image.Rect(-10, -10, 9999, 9999)

func sizedScreen(width, height int) *Screen {
	screen := NewScreen()
	resize(screen, width, height)
	return screen
}

func resize(screen *Screen, width, height int) {
	painter := screen.NewPainter()
	painter.Resize(image.Pt(width, height))
	painter.Commit()
}

func stage(painter *Painter, area image.Rectangle, pixel ...byte) {
	copy(painter.Paint(area), bytes.Repeat(pixel, area.Dx()*area.Dy()))
}

func paint(screen *Screen, area image.Rectangle, grey byte) {
	painter := screen.NewPainter()
	stage(painter, area, grey, grey, grey, 0)
	painter.Commit()
}

func samePicture(a, b *image.RGBA) bool { return a.Rect == b.Rect && bytes.Equal(a.Pix, b.Pix) }

func randomArea(random *rand.Rand, size image.Point) image.Rectangle {
	return image.Rect(random.IntN(size.X+1), random.IntN(size.Y+1), random.IntN(size.X+1), random.IntN(size.Y+1))
}

func TestCropIsClippedOpaqueAndInScreenCoordinates(t *testing.T) {
	screen := sizedScreen(40, 30)
	painter := screen.NewPainter()
	stage(painter, image.Rect(35, 25, 36, 26), 1, 2, 3, 0)
	painter.Commit()
	crop := screen.Crop(image.Rect(30, 20, 99, 99))
	if crop.Rect != image.Rect(30, 20, 40, 30) || crop.RGBAAt(35, 25) != (color.RGBA{3, 2, 1, 255}) || !crop.Opaque() {
		t.Errorf("got %v with %v", crop.Rect, crop.RGBAAt(35, 25))
	}
	if !screen.Crop(image.Rect(50, 50, 60, 60)).Rect.Empty() || !NewScreen().Crop(everywhere).Rect.Empty() {
		t.Error("got pixels from off the screen")
	}
}

func TestPainterMatchesImageDraw(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		screen, model := NewScreen(), &image.RGBA{}
		painter, view := screen.NewPainter(), screen.NewView()
		for step := range 40 {
			area := randomArea(random, model.Rect.Max)
			switch choice := random.IntN(10); {
			case choice == 0 || step == 0:
				old := model
				model = image.NewRGBA(image.Rect(0, 0, 1+random.IntN(90), 1+random.IntN(90)))
				draw.Draw(model, model.Rect, image.Black, image.Point{}, draw.Src)
				draw.Draw(model, old.Rect, old, image.Point{}, draw.Src)
				painter.Resize(model.Rect.Max)
			case choice < 4:
				from := image.Pt(random.IntN(model.Rect.Dx()-area.Dx()+1), random.IntN(model.Rect.Dy()-area.Dy()+1))
				draw.Draw(model, area, model, from, draw.Src)
				painter.Copy(area, from)
			default:
				level := byte(random.IntN(4))
				draw.Draw(model, area, image.NewUniform(color.RGBA{level, 2, 1, 255}), image.Point{}, draw.Src)
				stage(painter, area, 1, 2, level, byte(step))
			}
			if random.IntN(3) == 0 {
				painter.Commit()
				frame, _ := view.Update(everywhere, true)
				if !samePicture(screen.Crop(everywhere), model) || !samePicture(frame.Crop(everywhere), model) {
					t.Fatalf("seed %d: wrong after step %d", seed, step)
				}
			}
		}
	}
}

func TestPainterShowsALongUpdateInParts(t *testing.T) {
	screen := sizedScreen(100, 100)
	painter := screen.NewPainter()
	for index := range 100 * 100 {
		stage(painter, image.Rect(0, 0, 1, 1).Add(image.Pt(index%100, index/100)), 255, 255, 255, 0)
		if len(painter.edits) > maxEdits {
			t.Fatalf("got %d edits", len(painter.edits))
		}
	}
	painter.Commit()
	if crop := screen.Crop(everywhere); bytes.Count(crop.Pix, []byte{255}) != len(crop.Pix) {
		t.Error("some pixels were lost")
	}
}

func TestOnlyRealChangesCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		screen, start := sizedScreen(64, 64), time.Now()
		time.Sleep(time.Second)
		painter := screen.NewPainter()
		stage(painter, image.Rect(0, 0, 64, 60), 0, 0, 0, 0xff)
		stage(painter, image.Rect(20, 20, 21, 21), 0, 0, 1, 0)
		painter.Commit()
		for area, want := range map[image.Rectangle]time.Time{
			everywhere: time.Now(), image.Rect(16, 16, 17, 17): time.Now(),
			image.Rect(0, 0, 64, 16): start, image.Rect(32, 0, 64, 64): start, image.Rect(64, 0, 70, 9): {},
		} {
			if got := screen.ChangedAt(area); !got.Equal(want) {
				t.Errorf("%v: got %v, expected %v", area, got, want)
			}
		}
	})
}

func TestRestless(t *testing.T) {
	const ms = time.Millisecond
	for name, test := range map[string]struct {
		changes  int
		gap, ago time.Duration
		same     bool
		want     bool
	}{
		"video":              {changes: 30, gap: 33 * ms, want: true},
		"long video":         {changes: 900, gap: 33 * ms, want: true},
		"slow spinner":       {changes: 9, gap: 200 * ms, ago: 190 * ms, want: true},
		"one repaint":        {changes: 1},
		"two repaints":       {changes: 2, gap: 800 * ms},
		"caret":              {changes: 20, gap: 500 * ms},
		"fade":               {changes: 25, gap: 16 * ms},
		"video that stopped": {changes: 90, gap: 33 * ms, ago: 400 * ms},
		"video long ago":     {changes: 90, gap: 33 * ms, ago: time.Hour},
		"pixels sent again":  {changes: 90, gap: 33 * ms, same: true},
	} {
		for phase := time.Duration(0); phase < slotLength; phase += 9 * ms {
			synctest.Test(t, func(t *testing.T) {
				screen := sizedScreen(96, 32)
				time.Sleep(time.Minute + phase)
				for index := range test.changes {
					time.Sleep(test.gap)
					if test.same {
						index = 0
					}
					paint(screen, image.Rect(0, 0, 4, 4).Add(image.Pt(index%3*tileSide, 0)), byte(index+1))
				}
				time.Sleep(test.ago)
				if got := screen.Restless(image.Rect(0, 0, 48, 16)); got != test.want || screen.Restless(image.Rect(48, 0, 96, 32)) {
					t.Errorf("%s at phase %v: got %v", name, phase, got)
				}
			})
		}
	}
}
