package ocr

import (
	"encoding/binary"
	"fmt"
	"image"
)

// colour is 0xBBGGRR.
type colour uint32

func (c colour) channels() [3]int { return [3]int{int(c & 255), int(c >> 8 & 255), int(c >> 16)} }

// distance is the greatest difference in any one channel.
func (c colour) distance(other colour) int {
	return max(abs(int(c&255)-int(other&255)), abs(int(c>>8&255)-int(other>>8&255)), abs(int(c>>16)-int(other>>16)))
}

// contrast weighs the channels as the eye does, which evens out subpixel fringes.
func (c colour) contrast(other colour) int {
	return (2*abs(int(c&255)-int(other&255)) + 5*abs(int(c>>8&255)-int(other>>8&255)) + abs(int(c>>16)-int(other>>16))) / 8
}

func (c colour) lightness() int { return c.contrast(0) }

// picture is the part of the screen that one call looks at, in screen coordinates.
type picture struct {
	// rect is the crop with a margin of one pixel, so that text which touches
	// the limit of the search is still enclosed by its ground.
	rect image.Rectangle
	// limit is where the search must end: the screen, or the caller's box.
	limit image.Rectangle
	pix   []colour
	// owner numbers the flood that took each pixel; 0 is none yet.
	owner  []uint16
	floods uint16
}

// takePicture crops the part of wanted that is on the screen and, unless that is empty, inside within.
func takePicture(screen Screen, wanted, within image.Rectangle) (*picture, error) {
	limit := image.Rectangle{Max: screen.Size()}
	if !within.Empty() {
		limit = limit.Intersect(within)
	}
	wanted = wanted.Intersect(limit)
	if wanted.Empty() {
		return nil, fmt.Errorf("nothing to read: the place is outside the screen %v or the box %v", screen.Size(), within)
	}
	crop := screen.Crop(wanted)
	if crop == nil || !wanted.In(crop.Rect) {
		return nil, fmt.Errorf("the screen no longer holds %v", wanted)
	}
	p := &picture{rect: wanted.Inset(-1), limit: limit}
	p.pix = make([]colour, area(p.rect))
	p.owner = make([]uint16, area(p.rect))
	for y := wanted.Min.Y; y < wanted.Max.Y; y++ {
		source, row := crop.Pix[crop.PixOffset(wanted.Min.X, y):], p.pix[p.index(wanted.Min.X, y):][:wanted.Dx()]
		for x := range row {
			row[x] = colour(binary.LittleEndian.Uint32(source[4*x:]) & 0xffffff)
		}
	}
	p.paintMargin(wanted)
	return p, nil
}

// oneLine reports whether the search is limited to a box that may hug its letters, as a link's does.
func (p *picture) oneLine() bool { return p.limit.Dy() <= maxTextHeight }

// paintMargin repeats the crop's outermost pixels, or round a box of one line, paints the box's commonest colour.
func (p *picture) paintMargin(crop image.Rectangle) {
	paint := func(x, y int) colour {
		return p.at(min(max(x, crop.Min.X), crop.Max.X-1), min(max(y, crop.Min.Y), crop.Max.Y-1))
	}
	if p.oneLine() && crop.Dy() > 1 {
		ground, repeat := p.commonest(crop), paint
		paint = func(x, y int) colour {
			// A border or a rounded end runs out to the margin's corners, so that it is not enclosed like a letter.
			corner := (x < crop.Min.X || x >= crop.Max.X) && (y < crop.Min.Y || y >= crop.Max.Y)
			if corner && min(repeat(x, crop.Min.Y+1).distance(ground), repeat(x, crop.Max.Y-2).distance(ground)) > maxStep {
				return repeat(x, y)
			}
			return ground
		}
	}
	for x := p.rect.Min.X; x < p.rect.Max.X; x++ {
		for _, y := range [2]int{p.rect.Min.Y, crop.Max.Y} {
			p.pix[p.index(x, y)] = paint(x, y)
		}
	}
	for y := crop.Min.Y; y < crop.Max.Y; y++ {
		for _, x := range [2]int{p.rect.Min.X, crop.Max.X} {
			p.pix[p.index(x, y)] = paint(x, y)
		}
	}
}

func (p *picture) commonest(box image.Rectangle) colour {
	counts := map[colour]int{}
	var best colour
	most := 0
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for _, c := range p.pix[p.index(box.Min.X, y):][:box.Dx()] {
			if counts[c]++; counts[c] > most {
				best, most = c, counts[c]
			}
		}
	}
	return best
}

func (p *picture) index(x, y int) int { return (y-p.rect.Min.Y)*p.rect.Dx() + x - p.rect.Min.X }

func (p *picture) at(x, y int) colour { return p.pix[p.index(x, y)] }

// seen is the box that holds every edge which is really there: whatever
// reaches beyond it was cut off by the crop, and may go on.
func (p *picture) seen() image.Rectangle {
	seen, outer := p.rect.Inset(1), p.limit.Inset(-1)
	if p.rect.Min.X == outer.Min.X {
		seen.Min.X--
	}
	if p.rect.Min.Y == outer.Min.Y {
		seen.Min.Y--
	}
	if p.rect.Max.X == outer.Max.X {
		seen.Max.X++
	}
	if p.rect.Max.Y == outer.Max.Y {
		seen.Max.Y++
	}
	return seen
}

func abs(n int) int { return max(n, -n) }

func area(box image.Rectangle) int { return box.Dx() * box.Dy() }

func pixelAt(at image.Point) image.Rectangle { return image.Rect(at.X, at.Y, at.X+1, at.Y+1) }

func grow(box image.Rectangle, x, y int) image.Rectangle {
	return image.Rect(box.Min.X-x, box.Min.Y-y, box.Max.X+x, box.Max.Y+y)
}

// gapX and gapY measure the space between two boxes; an overlap is negative.
func gapX(a, b image.Rectangle) int { return max(a.Min.X, b.Min.X) - min(a.Max.X, b.Max.X) }
func gapY(a, b image.Rectangle) int { return max(a.Min.Y, b.Min.Y) - min(a.Max.Y, b.Max.Y) }

// offCentreX and offCentreY measure the distance between two boxes' centres.
func offCentreX(a, b image.Rectangle) int { return abs(a.Min.X+a.Max.X-b.Min.X-b.Max.X) / 2 }
func offCentreY(a, b image.Rectangle) int { return abs(a.Min.Y+a.Max.Y-b.Min.Y-b.Max.Y) / 2 }
