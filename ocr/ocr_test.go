//go:build cgo

package ocr

import (
	"errors"
	"image"
	"strings"
	"sync"
	"testing"
)

var testButton = image.Rect(100, 100, 240, 130)

func TestMissingDataNamesThePackage(t *testing.T) {
	t.Setenv("TESSDATA_PREFIX", t.TempDir())
	if _, err := New(); err == nil || !strings.Contains(err.Error(), "tesseract-ocr-eng") {
		t.Errorf("got error %v, expected one that names the package", err)
	}
}

func TestPlacesOffTheScreenAreErrors(t *testing.T) {
	c := newCanvas(white)
	for at, within := range map[image.Point]image.Rectangle{{-1, 5}: unbounded, {900, 5}: unbounded, {5, 5}: testButton} {
		if got, err := reader(t).Control(c, at, within); err == nil {
			t.Errorf("at %v within %v got %+v, expected an error", at, within, got)
		}
	}
	for _, within := range []image.Rectangle{unbounded, image.Rect(1000, 0, 1100, 100)} {
		if got, err := reader(t).Question(c, unbounded, within); err == nil {
			t.Errorf("within %v got %q, expected an error", within, got)
		}
	}
}

// shrunk is a screen that was resized between Size and Crop.
type shrunk struct{ *canvas }

func (shrunk) Size() image.Point { return image.Pt(2000, 2000) }

func TestResizedScreenIsAnError(t *testing.T) {
	if got, err := reader(t).Control(shrunk{newCanvas(white)}, image.Pt(890, 590), unbounded); err == nil {
		t.Errorf("got %+v, expected an error", got)
	}
}

func TestOneCropForEachCall(t *testing.T) {
	c := newCanvas(white)
	c.crops = new(int)
	c.button(testButton, "Yes", pale, black)
	c.expect(t, centre(testButton), "Yes")
	expectQuestion(t, c, testButton, unbounded, "")
	if *c.crops != 2 {
		t.Errorf("got %d crops for two calls", *c.crops)
	}
}

func TestCacheFollowsPixels(t *testing.T) {
	r, c := reader(t), newCanvas(white)
	r.cache = cache{}
	c.button(testButton, "Next page", pale, black)
	c.expect(t, centre(testButton), "Next page")
	moved := c.button(testButton.Add(image.Pt(300, 300)), "Next page", pale, black)
	c.expect(t, moved.Min.Add(image.Pt(3, 3)), "Next page")
	if len(r.cache.young) != 1 {
		t.Errorf("got %d cached lines for the same pixels twice", len(r.cache.young))
	}
	c.button(testButton, "Delete account", pale, black)
	c.expect(t, centre(testButton), "Delete account")
}

func TestCacheIsBoundedAndKeepsWhatIsUsed(t *testing.T) {
	var c cache
	c.put(lineKey{}, nil)
	for i := 1; i < 5*cacheGeneration; i++ {
		c.put(lineKey{width: i}, nil)
		if _, found := c.get(lineKey{}); !found || len(c.young)+len(c.old) > 2*cacheGeneration {
			t.Fatalf("after %d lines: found is %t, with %d lines held", i, found, len(c.young)+len(c.old))
		}
	}
}

func TestConcurrentUseAndClose(t *testing.T) {
	r, err := New()
	if err != nil {
		t.Fatal(err)
	}
	var started, finished sync.WaitGroup
	for _, label := range []string{"Open", "Save", "Print", "Close"} {
		c := newCanvas(white)
		c.button(testButton, label, pale, black)
		started.Add(1)
		finished.Go(func() {
			for start := sync.OnceFunc(started.Done); ; {
				got, err := r.Control(c, centre(testButton), unbounded)
				start()
				if errors.Is(err, errClosed) {
					return
				}
				if err != nil || got.Label != label {
					t.Errorf("got %+v and error %v, expected %q", got, err, label)
					return
				}
			}
		})
	}
	started.Wait()
	if err := errors.Join(r.Close(), r.Close()); err != nil {
		t.Error(err)
	}
	finished.Wait()
}
