package main

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

//go:embed truth.py pages
var files embed.FS

const (
	screenWidth, screenHeight = 1600, 1000
	viewTimeout               = 2 * time.Minute
)

// control is what the accessibility tree says of one control. An icon has no label.
type control struct {
	Label string
	Role  string
	Box   [4]int // x, y, width, height
	Popup bool
}

func (c control) bounds() image.Rectangle {
	return image.Rect(c.Box[0], c.Box[1], c.Box[0]+c.Box[2], c.Box[1]+c.Box[3])
}

// capture saves a scene's frames in dir: a picture and a list of controls for each.
func capture(ctx context.Context, s scene, theme, dir string) error {
	desktop, err := testenv.Start(ctx, testenv.Options{Width: screenWidth, Height: screenHeight})
	if err != nil {
		return err
	}
	defer desktop.Close()
	if err := os.CopyFS(desktop.Dir, files); err != nil {
		return err
	}
	if _, err := desktop.Run("xdotool", "mousemove", "0", strconv.Itoa(screenHeight-1)); err != nil {
		return err
	}
	command := desktop.Command("sh", "-c", s.command)
	command.Env = append(command.Env, "THEME="+theme, "GTK_THEME=Adwaita:"+theme)
	if _, err := desktop.LaunchCommand(command); err != nil {
		return err
	}
	path := filepath.Join(dir, s.name+"."+theme+".window")
	window, err := captureView(ctx, desktop, path, false, s.controls)
	if err == nil && s.nudge {
		if _, err = desktop.Run("xdotool", "mousemove", "700", "600", "mousemove", "710", "610", "click", "1"); err == nil {
			window, err = captureView(ctx, desktop, path, false, s.controls)
		}
	}
	if err != nil {
		return err
	}
	for _, title := range s.menus {
		index := slices.IndexFunc(window, func(c control) bool { return c.Label == title })
		if index < 0 {
			return fmt.Errorf("there is no menu %q", title)
		}
		at := window[index].bounds().Min.Add(window[index].bounds().Size().Div(2))
		if _, err := desktop.Run("xdotool", "mousemove", strconv.Itoa(at.X), strconv.Itoa(at.Y), "click", "1"); err != nil {
			return err
		}
		if _, err := captureView(ctx, desktop, filepath.Join(dir, s.name+"."+theme+"."+title), true, 2); err != nil {
			return err
		}
		if _, err := desktop.Run("xdotool", "key", "Escape"); err != nil {
			return err
		}
	}
	return nil
}

// captureView waits until the tree is the same before and after a screenshot, and saves both.
func captureView(ctx context.Context, desktop *testenv.Desktop, path string, popup bool, atLeast int) ([]control, error) {
	ctx, cancel := context.WithTimeout(ctx, viewTimeout)
	defer cancel()
	var last []control
	err := wait.Until(ctx, func() error {
		output, err := desktop.Run("/usr/bin/python3", "truth.py")
		if err != nil {
			return err
		}
		var controls []control
		if err := json.Unmarshal([]byte(output), &controls); err != nil {
			return err
		}
		controls = slices.DeleteFunc(controls, func(c control) bool {
			return c.Popup != popup || c.Box[2] < 8 || c.Box[3] < 8 || !c.bounds().In(image.Rect(0, 0, screenWidth, screenHeight))
		})
		if len(controls) < atLeast {
			return fmt.Errorf("got %d controls, expected %d or more", len(controls), atLeast)
		}
		if slices.Equal(controls, last) {
			return nil
		}
		last = controls
		if _, err := desktop.Run("import", "-silent", "-window", "root", "PNG24:"+path+".png"); err != nil {
			return err
		}
		return errors.New("the controls are still changing")
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", filepath.Base(path), err, desktop.Output())
	}
	log.Printf("captured %s: %d controls", filepath.Base(path), len(last))
	encoded, err := json.Marshal(last)
	if err != nil {
		return nil, err
	}
	return last, os.WriteFile(path+".json", encoded, 0o644)
}
