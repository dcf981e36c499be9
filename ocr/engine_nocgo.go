//go:build !cgo

package ocr

import "image"

type engine struct{}

func newEngine() (*engine, error) { return nil, ErrAbsent }

func (*engine) recognize(*image.Gray) ([]word, error) { return nil, ErrAbsent }

func (*engine) close() error { return nil }
