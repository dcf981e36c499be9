package call

import (
	"image"
	"math"
)

// Scale maps between the screen and the smaller picture of it that an agent works with.
type Scale struct{ Screen, Shown image.Point }

// Fit keeps the screen's shape within a size, of which a zero side sets no bound. It never enlarges.
func Fit(screen, within image.Point) Scale {
	factor := 1.0
	if within.X > 0 && screen.X > 0 {
		factor = min(factor, float64(within.X)/float64(screen.X))
	}
	if within.Y > 0 && screen.Y > 0 {
		factor = min(factor, float64(within.Y)/float64(screen.Y))
	}
	return Scale{Screen: screen, Shown: image.Pt(max(1, round(float64(screen.X)*factor)), max(1, round(float64(screen.Y)*factor)))}
}

func round(value float64) int { return int(math.Round(value)) }

// ToScreen maps a place in the picture, which may lie outside it, to the nearest pixel of the screen.
func (s Scale) ToScreen(x, y float64) image.Point {
	along := func(place float64, shown, screen int) int {
		return int(max(0, min((place+0.5)*float64(screen)/float64(shown), float64(screen-1))))
	}
	return image.Pt(along(x, s.Shown.X, s.Screen.X), along(y, s.Shown.Y, s.Screen.Y))
}

// ToShown maps a pixel of the screen into the picture.
func (s Scale) ToShown(at image.Point) image.Point {
	return image.Pt((2*at.X+1)*s.Shown.X/max(2*s.Screen.X, 1), (2*at.Y+1)*s.Shown.Y/max(2*s.Screen.Y, 1))
}

// Place is ToScreen for a place that must be in the picture. The far edges count, since models name them.
func (s *Script) Place(scale Scale, x, y float64) image.Point {
	if x < 0 || y < 0 || x > float64(scale.Shown.X) || y > float64(scale.Shown.Y) {
		s.Fail("the point %g,%g is outside the %dx%d screenshot", x, y, scale.Shown.X, scale.Shown.Y)
	}
	return scale.ToScreen(x, y)
}
