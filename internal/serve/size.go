package serve

import (
	"errors"
	"math"

	"github.com/dustin/go-humanize"
)

// byteSize is a flag for a limit on stored data.
type byteSize int64

func (b *byteSize) Type() string { return "size" }

func (b *byteSize) String() string {
	if *b == 0 {
		return "0"
	}
	return humanize.Bytes(uint64(*b))
}

// Set refuses a tiny size, since a forgotten unit would empty the log.
func (b *byteSize) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size > math.MaxInt64 || size > 0 && size < humanize.MByte {
		return errors.New("expected 0, or a size of at least 1MB with its unit")
	}
	*b = byteSize(size)
	return nil
}
