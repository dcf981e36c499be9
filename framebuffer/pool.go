package framebuffer

import (
	"math/bits"
	"slices"
	"sync"
)

// maxSpares is how many idle buffers the process keeps at hand: one for an update, one for a viewer or a picture.
// sync.Pool alone would come to hold one for every core that a desktop has run on.
const maxSpares = 2

// buffer is screen-sized memory shared by all desktops. It comes with its last
// user's pixels, so whoever takes it overwrites whatever may be shown.
type buffer struct {
	bytes []byte
	tiles []viewTile // if a view has used it
}

var idle struct {
	sync.Mutex
	spares []*buffer
	// surplus has a pool for each power of two.
	surplus [bits.UintSize]sync.Pool
}

func sizeClass(size int) int { return bits.Len(uint(size)) }

func takeBuffer(size int) *buffer {
	b := takeSpare(size)
	if b == nil {
		b, _ = idle.surplus[sizeClass(size)].Get().(*buffer)
	}
	if b == nil || cap(b.bytes) < size {
		return &buffer{bytes: make([]byte, size)}
	}
	b.bytes = b.bytes[:size]
	return b
}

func takeSpare(size int) *buffer {
	idle.Lock()
	defer idle.Unlock()
	for index, b := range slices.Backward(idle.spares) {
		if cap(b.bytes) >= size && sizeClass(cap(b.bytes)) == sizeClass(size) {
			idle.spares = slices.Delete(idle.spares, index, index+1)
			return b
		}
	}
	return nil
}

func (b *buffer) recycle() {
	if b == nil {
		return
	}
	idle.Lock()
	defer idle.Unlock()
	if len(idle.spares) == maxSpares {
		oldest := idle.spares[0]
		idle.surplus[sizeClass(cap(oldest.bytes))].Put(oldest)
		idle.spares = slices.Delete(idle.spares, 0, 1)
	}
	idle.spares = append(idle.spares, b)
}
