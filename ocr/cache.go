package ocr

import (
	"crypto/sha256"
	"image"
)

// cacheGeneration is half of the most lines that are remembered. It is several
// screens full of text, and the whole cache stays near a megabyte.
const cacheGeneration = 1024

// lineKey identifies a line by its pixels. The guest chooses those, so the hash resists collisions.
type lineKey struct {
	width int
	sum   [sha256.Size]byte
}

func keyOf(line *image.Gray) lineKey {
	return lineKey{line.Rect.Dx(), sha256.Sum256(line.Pix)}
}

// cache remembers the lines used in this generation and the one before.
type cache struct {
	young, old map[lineKey][]word
}

func (c *cache) get(key lineKey) ([]word, bool) {
	if words, found := c.young[key]; found {
		return words, true
	}
	words, found := c.old[key]
	if found {
		c.put(key, words)
	}
	return words, found
}

func (c *cache) put(key lineKey, words []word) {
	if c.young == nil || len(c.young) >= cacheGeneration {
		c.old, c.young = c.young, map[lineKey][]word{}
	}
	c.young[key] = words
}
