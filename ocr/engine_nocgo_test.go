//go:build !cgo

package ocr

import (
	"errors"
	"testing"
)

func TestAbsentWithoutCgo(t *testing.T) {
	if _, err := New(); !errors.Is(err, ErrAbsent) {
		t.Errorf("got error %v, expected ErrAbsent", err)
	}
}
