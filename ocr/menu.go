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
	seen := p.seen()
	if p.bounds.Dx() > maxMenuWidth || p.bounds.Min.X < seen.Min.X || p.bounds.Max.X > seen.Max.X || len(p.phrases) == 0 {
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
		if abs(other.box.Min.X-head.box.Min.X) > 2 {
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
	if len(row) == 1 || p.point.X < head.box.Max.X+size {
		return head, len(row) == 1 || row[1].box.Min.X-head.box.Max.X > 3*size && p.point.X >= head.box.Min.X-5*size, nil
	}
	found, err = p.shortcut(row[1:])
	return head, found, err
}

// rowHoldsControl reports whether the point may be meant for some other control in the row after its text.
func (p place) rowHoldsControl(head phrase) bool {
	return slices.ContainsFunc(p.objects, func(object image.Rectangle) bool {
		if gapY(object, head.body) >= 0 || object.Max.X <= head.box.Min.X {
			return p.point.In(object) && gapY(object, head.body) >= 0
		}
		arrow := object.Dx() <= head.size() && object.Dx() < object.Dy() && p.bounds.Max.X-object.Max.X <= 3*head.size()
		return !arrow && (object.Dx() > 3*head.size() || p.touches(object))
	})
}

// shortcut reports whether the text after a row's label is a key's name, or a submenu's arrow.
func (p place) shortcut(tail []phrase) (bool, error) {
	last := tail[len(tail)-1]
	if p.bounds.Max.X-last.box.Max.X > 10*last.size() {
		return false, nil
	}
	if len(tail) == 1 && last.box.Dx() <= last.box.Dy() {
		return true, nil
	}
	line, _ := p.render(tail[0])
	words, err := p.reader.recognize(line)
	text := join(words)
	return chord.MatchString(text) || keyName.MatchString(text), err
}
