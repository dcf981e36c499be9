// Package picture prepares pictures of the screen for people: it marks an
// action's target, hides what may be secret, and encodes them.
package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// quality keeps small text legible.
	quality = 75
	// veilCell is larger than the digits of a form's field.
	veilCell = 32
	// pointReach is half the side of the mark round a point whose control has no known bounds.
	pointReach = 14
)

// markColour is rare on desktops.
var markColour = color.RGBA{R: 0xff, B: 0x90, A: 0xff}

// Encode returns the picture as a JPEG file.
func Encode(screen *image.RGBA) ([]byte, error) {
	var file bytes.Buffer
	err := jpeg.Encode(&file, screen, &jpeg.Options{Quality: quality})
	return file.Bytes(), err
}

// Decode reads a file that Encode made.
func Decode(file []byte) (*image.RGBA, error) {
	decoded, err := jpeg.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	screen := image.NewRGBA(decoded.Bounds())
	draw.Draw(screen, screen.Rect, decoded, screen.Rect.Min, draw.Src)
	return screen, nil
}

// Place is the area that an action aims at. It is empty if that is unknown.
func Place(record action.Record) image.Rectangle {
	bounds := record.Target.Bounds.Rectangle()
	if at := record.At; at != nil && (!image.Point(*at).In(bounds) || record.Target.Is(action.Inert) || record.Target.Is(action.Opaque)) {
		return image.Rectangle{Min: image.Point(*at), Max: image.Point(*at)}.Inset(-pointReach)
	}
	return bounds
}

// Mark draws a frame round the action's place.
func Mark(screen *image.RGBA, record action.Record) {
	place := Place(record).Intersect(screen.Rect.Inset(8))
	if !place.Empty() {
		drawFrame(screen, place.Inset(-8), 6, color.White)
		drawFrame(screen, place.Inset(-7), 4, markColour)
	}
}

// Marked is Mark for an encoded picture.
func Marked(file []byte, record action.Record) ([]byte, error) {
	screen, err := Decode(file)
	if err != nil {
		return nil, err
	}
	Mark(screen, record)
	return Encode(screen)
}

func drawFrame(screen *image.RGBA, outer image.Rectangle, width int, colour color.Color) {
	inner := outer.Inset(width)
	for _, side := range []image.Rectangle{
		image.Rect(outer.Min.X, outer.Min.Y, outer.Max.X, inner.Min.Y), image.Rect(outer.Min.X, inner.Max.Y, outer.Max.X, outer.Max.Y),
		image.Rect(outer.Min.X, outer.Min.Y, inner.Min.X, outer.Max.Y), image.Rect(inner.Max.X, outer.Min.Y, outer.Max.X, outer.Max.Y),
	} {
		draw.Draw(screen, side, image.NewUniform(colour), image.Point{}, draw.Src)
	}
}

// Veil leaves only the layout of a picture, outside one area. Each cell takes
// the colour of one pixel, since averages can be matched against candidate digits.
func Veil(screen *image.RGBA, sharp image.Rectangle) {
	kept := image.NewRGBA(sharp.Intersect(screen.Rect))
	draw.Draw(kept, kept.Rect, screen, kept.Rect.Min, draw.Src)
	for y := screen.Rect.Min.Y; y < screen.Rect.Max.Y; y += veilCell {
		for x := screen.Rect.Min.X; x < screen.Rect.Max.X; x += veilCell {
			draw.Draw(screen, image.Rect(x, y, x+veilCell, y+veilCell), image.NewUniform(screen.At(x, y)), image.Point{}, draw.Src)
		}
	}
	draw.Draw(screen, kept.Rect, kept, kept.Rect.Min, draw.Src)
}
