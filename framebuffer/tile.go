package framebuffer

import (
	"image"
	"iter"
	"math"
)

// tileSide is the grain of damage and of history, in pixels. It is small
// enough to tell a button from the spinner beside it.
const tileSide = 16

func tilesAcross(pixels int) int { return (pixels + tileSide - 1) / tileSide }

func tileCount(bounds image.Rectangle) int {
	return tilesAcross(bounds.Dx()) * tilesAcross(bounds.Dy())
}

// tilesOf yields, in reading order, the index of each tile that area touches
// and the part of area within it.
func tilesOf(bounds, area image.Rectangle) iter.Seq2[int, image.Rectangle] {
	return func(yield func(int, image.Rectangle) bool) {
		area, columns := area.Intersect(bounds), tilesAcross(bounds.Dx())
		for top := area.Min.Y; top < area.Max.Y; {
			bottom := min((top/tileSide+1)*tileSide, area.Max.Y)
			for left := area.Min.X; left < area.Max.X; {
				right := min((left/tileSide+1)*tileSide, area.Max.X)
				part := image.Rectangle{Min: image.Pt(left, top), Max: image.Pt(right, bottom)}
				if !yield(top/tileSide*columns+left/tileSide, part) {
					return
				}
				left = right
			}
			top = bottom
		}
	}
}

// tileMask is a set of a tile's pixels, one bit each. Viewers may ask for
// areas that cut through tiles.
type tileMask [tileSide]uint16

func rowBits(part image.Rectangle) uint16 { return (1<<part.Dx() - 1) << (part.Min.X % tileSide) }

func (m *tileMask) rows(part image.Rectangle) []uint16 { return m[part.Min.Y%tileSide:][:part.Dy()] }

var wholeTile = func() (m tileMask) {
	for y := range m {
		m[y] = math.MaxUint16
	}
	return m
}()

func (m *tileMask) add(part image.Rectangle) {
	if part.Size() == image.Pt(tileSide, tileSide) {
		*m = wholeTile
		return
	}
	rows, set := m.rows(part), rowBits(part)
	for y := range rows {
		rows[y] |= set
	}
}

func (m *tileMask) covers(part image.Rectangle) bool {
	if *m == wholeTile {
		return true
	}
	common := rowBits(part)
	for _, row := range m.rows(part) {
		common &= row
	}
	return common == rowBits(part)
}
