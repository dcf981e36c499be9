package main

import (
	"context"
	"encoding/json"
	"image"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"slices"
)

// frame is one screenshot with the truth about it. It is an ocr.Screen.
type frame struct {
	name     string
	scene    scene
	theme    string
	pixels   *image.RGBA
	controls []control
}

func (f frame) Size() image.Point { return f.pixels.Rect.Size() }

// Crop copies, as a live framebuffer must.
func (f frame) Crop(box image.Rectangle) *image.RGBA {
	crop := image.NewRGBA(box.Intersect(f.pixels.Rect))
	draw.Draw(crop, crop.Rect, f.pixels, crop.Rect.Min, draw.Src)
	return crop
}

// framesOf loads a scene's frames from dir, capturing them first if any is missing.
func framesOf(ctx context.Context, s scene, theme, dir string) ([]frame, error) {
	var frames []frame
	for _, view := range append([]string{"window"}, s.menus...) {
		f := frame{name: s.name + "." + theme + "." + view, scene: s, theme: theme}
		path := filepath.Join(dir, f.name)
		if _, err := os.Stat(path + ".json"); err != nil {
			if err := capture(ctx, s, theme, dir); err != nil {
				return nil, err
			}
		}
		if err := f.load(path); err != nil {
			return nil, err
		}
		frames = append(frames, f)
	}
	return frames, nil
}

func (f *frame) load(path string) error {
	encoded, err := os.ReadFile(path + ".json")
	if err != nil {
		return err
	}
	var controls []control
	if err := json.Unmarshal(encoded, &controls); err != nil {
		return err
	}
	// A label counts once in a frame, so that the reader's cache never answers.
	for _, c := range controls {
		if !slices.ContainsFunc(f.controls, func(o control) bool { return o.Box == c.Box || c.Label != "" && o.Label == c.Label }) {
			f.controls = append(f.controls, c)
		}
	}
	file, err := os.Open(path + ".png")
	if err != nil {
		return err
	}
	defer file.Close()
	picture, err := png.Decode(file)
	if err != nil {
		return err
	}
	f.pixels = image.NewRGBA(picture.Bounds())
	draw.Draw(f.pixels, f.pixels.Rect, picture, image.Point{}, draw.Src)
	return nil
}
