// Package ocr reads controls and dialogs from a screen's pixels.
//
// Tesseract is quick and accurate on one clean line, and neither on a whole
// screen, so nearly all of the work here is choosing the line:
//
//  1. surface.go floods the even colour that the point lies on.
//  2. ink.go collects the marks that this surface encloses.
//  3. phrase.go groups them into phrases and sets icons aside.
//  4. control.go picks the phrase that belongs to the point, if one does.
//  5. line.go redraws it black on white, reads it and discards junk.
package ocr

import (
	"errors"
	"image"
	"sync"
)

// ErrAbsent is what New returns in a program that was built without cgo.
var ErrAbsent = errors.New("this build has no OCR: install libtesseract-dev and libleptonica-dev, and build with CGO_ENABLED=1")

var errClosed = errors.New("the OCR reader is closed")

// Screen is a source of pixels. A Reader takes one crop for each call, so what
// it reads comes from a single frame, and it never writes to the crop.
type Screen interface {
	Size() image.Point
	// Crop returns the part of the rectangle that is on the screen, in screen coordinates.
	Crop(image.Rectangle) *image.RGBA
}

// Reader reads text from screens. It is safe for concurrent use.
type Reader struct {
	mu     sync.Mutex // held for one line at a time, so a long Question does not stall Control
	engine *engine    // nil once closed
	cache  cache
}

// New loads Tesseract's English model. Call it at start-up: while the model
// loads, gosseract discards what any goroutine writes to standard error.
func New() (*Reader, error) {
	engine, err := newEngine()
	if err != nil {
		return nil, err
	}
	return &Reader{engine: engine}, nil
}

// Close frees the model. Later calls of Control and Question fail.
func (r *Reader) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.engine == nil {
		return nil
	}
	err := r.engine.close()
	r.engine, r.cache = nil, cache{}
	return err
}

func (r *Reader) checkOpen() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.engine == nil {
		return errClosed
	}
	return nil
}

// word is one word as Tesseract read it.
type word struct {
	text        string
	confidence  float64 // 0 to 100
	left, right int     // columns of the line's image
}

// recognize reads one line of black text on white. The result is shared with the cache.
func (r *Reader) recognize(line *image.Gray) ([]word, error) {
	key := keyOf(line)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.engine == nil {
		return nil, errClosed
	}
	if words, found := r.cache.get(key); found {
		return words, nil
	}
	words, err := r.engine.recognize(line)
	if err == nil {
		r.cache.put(key, words)
	}
	return words, err
}
