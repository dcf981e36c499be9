package ocr

import (
	"image"
	"regexp"
	"slices"
)

// maxMenuWidth is above the widest menu, and below most documents.
const maxMenuWidth = 560

var (
	// A chord's pattern allows for misreadings of pale text, such as "Ctri+N".
	chord = regexp.MustCompile(`(?i)^(ct[a-z]{1,2}|alt|shift|super|meta|strg)\W*\+|^ctr|^\S{3,}\+\S+$|^F ?[\dIlS]{1,2}$`)
	// These are labels too, so they count as shortcuts only in what is surely a menu.
	keyName = regexp.MustCompile(`(?i)^(del(ete)?|ins(ert)?|esc(ape)?|enter|return|space|tab|home|end|backspace|(page|pg) ?(up|down|dn)|left|right|up|down)$`)
)

// rowOffset is twice the distance from the point to the middle of the row that holds a phrase.
func (p place) rowOffset(text phrase) int {
	return abs(2*p.point.Y + 1 - text.body.Min.Y - text.body.Max.Y)
}

// menuRow is a row of a menu or a list: its text at the left, then at most a shortcut and an arrow.
type menuRow struct {
	head phrase
	tail *phrase // what may be the shortcut
	// siblings counts the other rows whose text starts in the same column.
	siblings int
}

// menuRow finds the row that the point is in, if the surface is laid out as a menu.
func (p place) menuRow() (menuRow, bool) {
	if p.bounds.Dx() > maxMenuWidth || !p.sidesInView() || len(p.phrases) == 0 {
		return menuRow{}, false
	}
	nearest := slices.MinFunc(p.phrases, func(a, b phrase) int { return p.rowOffset(a) - p.rowOffset(b) })
	var texts, others []phrase
	for _, text := range p.phrases {
		if gapY(text.body, nearest.body) >= 0 {
			others = append(others, text)
		} else if !p.arrow(text.box, nearest.size()) {
			texts = append(texts, text)
		}
	}
	slices.SortFunc(texts, func(a, b phrase) int { return a.box.Min.X - b.box.Min.X })
	if len(texts) > 1 && texts[0].box.Dx() <= texts[0].box.Dy() {
		texts = texts[1:] // a narrow icon
	}
	if len(texts) == 0 || len(texts) > 2 {
		return menuRow{}, false
	}
	row, size := menuRow{head: texts[0]}, texts[0].size()
	if len(texts) == 2 {
		row.tail = &texts[1]
	}
	if p.rowOffset(row.head) > 7*size/2 || row.head.box.Min.X-p.bounds.Min.X > 7*size || p.rowHoldsControl(row.head) {
		return menuRow{}, false
	}
	// Either the row is a surface of its own, being lit or between separators, or it is one of a column.
	inMenu := p.bounds.Dy() <= 4*size
	for _, other := range others {
		if !aligned(other, row.head) {
			continue
		}
		if p.rowOffset(other) <= p.rowOffset(row.head)+1 {
			return menuRow{}, false // on the line between two rows
		}
		row.siblings++
		inMenu = inMenu || abs(other.body.Max.Y-row.head.body.Max.Y) <= 5*size
	}
	return row, inMenu
}

// readRow reads a row's label. It reports false if the row turns out to be two controls side by side.
func (p place) readRow(row menuRow) (Control, bool, error) {
	size := row.head.size()
	if row.tail != nil && p.point.X >= row.head.box.Max.X+size {
		onTail := p.point.X >= row.tail.box.Min.X-3*size
		if onTail || row.siblings < 2 {
			text, err := p.rawText(*row.tail)
			if err != nil || !chord.MatchString(text) && !keyName.MatchString(text) {
				return Control{}, false, err
			}
			// "Delete" at a row's end is a key in a menu, and a link in a list of files.
			if onTail && keyName.MatchString(text) {
				if sure, err := p.amongChords(*row.tail); !sure {
					return Control{}, sameHue(p.hue(row.head), p.hue(*row.tail)), err
				}
			}
		}
	}
	bounds := grow(row.head.body, 0, size*2/3)
	bounds.Min.X, bounds.Max.X = p.bounds.Min.X, p.bounds.Max.X
	control, err := p.label(bounds.Intersect(p.bounds).Union(pixelAt(p.point)), row.head)
	return control, true, err
}

// amongChords reports whether one of the next few phrases in the same column is a chord.
func (p place) amongChords(tail phrase) (bool, error) {
	column := slices.DeleteFunc(slices.Clone(p.phrases), func(text phrase) bool {
		return gapX(text.box, tail.box) >= 0 || text.box == tail.box || text.box.Dx() < 2*text.box.Dy()
	})
	slices.SortFunc(column, func(a, b phrase) int { return p.rowOffset(a) - p.rowOffset(b) })
	for _, other := range column[:min(len(column), 3)] {
		if text, err := p.rawText(other); err != nil || chord.MatchString(text) {
			return err == nil, err
		}
	}
	return false, nil
}

// rawText reads a phrase however unsure Tesseract is, as it often is of shortcuts.
func (p place) rawText(text phrase) (string, error) {
	line, _ := p.render(text)
	words, err := p.reader.recognize(line)
	return join(words), err
}

// aligned reports whether two phrases start in one column, though a check mark may stand before either.
func aligned(a, b phrase) bool {
	startsAt := func(text phrase, x int) bool {
		return abs(text.box.Min.X-x) <= 2 || x-text.box.Min.X <= 3*text.size() &&
			slices.ContainsFunc(text.words(), func(w phrase) bool { return abs(w.box.Min.X-x) <= 2 })
	}
	return startsAt(a, b.box.Min.X) || startsAt(b, a.box.Min.X)
}

// arrow reports whether a box at the end of a row holds a submenu's arrow, whose tip is in its middle row.
func (p place) arrow(box image.Rectangle, size int) bool {
	if box.Dx() > box.Dy() || box.Dy() > 2*size || p.bounds.Max.X-box.Max.X > 3*size {
		return false
	}
	tip := func(y int) int {
		x := box.Max.X - 1
		for x > box.Min.X && p.has(x, y) {
			x--
		}
		return x
	}
	top, middle, bottom := tip(box.Min.Y), tip((box.Min.Y+box.Max.Y)/2), tip(box.Max.Y-1)
	return middle > max(top, bottom) && middle >= box.Max.X-2 && abs(top-bottom) <= 1
}

// rowHoldsControl reports whether the point may be meant for some other control in the row after its text.
func (p place) rowHoldsControl(head phrase) bool {
	return slices.ContainsFunc(p.objects, func(object image.Rectangle) bool {
		if gapY(object, head.body) >= 0 || object.Max.X <= head.box.Min.X {
			return p.point.In(object) && gapY(object, head.body) >= 0
		}
		return !p.arrow(object, head.size()) && (object.Dx() > 3*head.size() || p.touches(object))
	})
}
