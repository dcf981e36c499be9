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
	chord = regexp.MustCompile(`(?i)^(ct[a-z]{1,2}|alt|shift|super|meta|strg)\W*\+|^ctr|^\S+\+\S+$|^F ?[\dIlS]{1,2}$`)
	// These are labels too, so they count as shortcuts only in what is surely a menu.
	keyName = regexp.MustCompile(`(?i)^(del(ete)?|ins(ert)?|esc(ape)?|enter|return|space|tab|home|end|backspace|(page|pg) ?(up|down|dn)|left|right|up|down)$`)
)

// rowOffset is twice the distance from the point to the middle of the row that holds a phrase.
func (p place) rowOffset(text phrase) int {
	return abs(2*p.point.Y + 1 - text.body.Min.Y - text.body.Max.Y)
}

// menuRow finds the label of the menu or list row that the point is in. Such a
// row has its text at the left, and after that at most a shortcut and an arrow.
func (p place) menuRow() (head phrase, found bool, err error) {
	if p.bounds.Dx() > maxMenuWidth || !p.sidesInView() || len(p.phrases) == 0 {
		return phrase{}, false, nil
	}
	nearest := slices.MinFunc(p.phrases, func(a, b phrase) int { return p.rowOffset(a) - p.rowOffset(b) })
	var row, others []phrase
	for _, text := range p.phrases {
		if gapY(text.body, nearest.body) < 0 {
			row = append(row, text)
		} else {
			others = append(others, text)
		}
	}
	slices.SortFunc(row, func(a, b phrase) int { return a.box.Min.X - b.box.Min.X })
	if len(row) > 1 && row[0].box.Dx() <= row[0].box.Dy() {
		row = row[1:] // a narrow icon
	}
	head = row[0]
	size := head.size()
	if len(row) > 3 || p.rowOffset(head) > 7*size/2 || head.box.Min.X-p.bounds.Min.X > 7*size {
		return phrase{}, false, nil
	}
	// Either the row is a surface of its own, being lit or between separators, or it is one of a column.
	inMenu := p.bounds.Dy() <= 4*size
	for _, other := range others {
		if !aligned(other, head) {
			continue
		}
		if p.rowOffset(other) <= p.rowOffset(head)+1 {
			return phrase{}, false, nil // on the line between two rows
		}
		inMenu = inMenu || abs(other.body.Max.Y-head.body.Max.Y) <= 5*size
	}
	if !inMenu || p.rowHoldsControl(head) {
		return phrase{}, false, nil
	}
	tail := slices.DeleteFunc(row[1:], func(text phrase) bool { return p.arrow(text.box, size) })
	switch {
	case len(tail) == 0:
		return head, true, nil
	case len(tail) > 1:
		return phrase{}, false, nil
	case p.point.X < head.box.Max.X+size:
		return head, true, nil
	}
	found, err = p.shortcut(tail[0])
	return head, found, err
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

// shortcut reports whether the text after a row's label names a key.
func (p place) shortcut(tail phrase) (bool, error) {
	if p.bounds.Max.X-tail.box.Max.X > 10*tail.size() {
		return false, nil
	}
	line, _ := p.render(tail)
	words, err := p.reader.recognize(line)
	text := join(words)
	return chord.MatchString(text) || keyName.MatchString(text), err
}
