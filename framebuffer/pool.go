package framebuffer

import (
	"math/bits"
	"sync"
)

// buffer is screen-sized memory shared by all desktops. It comes with its last
// user's pixels, so whoever takes it overwrites whatever may be shown.
type buffer struct{ bytes []byte }

// buffers holds a pool for each power of two.
var buffers [bits.UintSize]sync.Pool

func takeBuffer(size int) *buffer {
	if b, ok := buffers[bits.Len(uint(size))].Get().(*buffer); ok && cap(b.bytes) >= size {
		b.bytes = b.bytes[:size]
		return b
	}
	return &buffer{bytes: make([]byte, size)}
}

func (b *buffer) recycle() {
	if b != nil {
		buffers[bits.Len(uint(cap(b.bytes)))].Put(b)
	}
}
