package atspi

import (
	"image"
	"slices"
)

// Extents returns a node's place on the screen, which is empty if it has none.
func (r *Reader) Extents(node *Node) image.Rectangle {
	if node == nil {
		return image.Rectangle{}
	}
	if r.Reported(node).Empty() {
		return image.Rectangle{}
	}
	return node.extents.Add(r.originOf(node.Ref))
}

// Reported returns a node's extents as its toolkit gives them, uncorrected.
func (r *Reader) Reported(node *Node) image.Rectangle {
	r.Measure(node)
	return *node.extents
}

func (r *Reader) originOf(ref Ref) image.Point {
	if r.Shift == nil {
		return r.Origin
	}
	return r.Origin.Add(r.Shift(ref))
}

// Measure reads the extents of several nodes in one round trip.
func (r *Reader) Measure(nodes ...*Node) {
	for part := range slices.Chunk(nodes, batch) {
		calls := make([]Pending, len(part))
		for index, node := range part {
			if node.extents == nil {
				calls[index] = r.Call(node.Ref, "Component.GetExtents", r.bus.coordinates(node.Ref))
			}
		}
		for index, node := range part {
			if node.extents == nil {
				extents := calls[index].rectangle()
				node.extents = &extents
			}
		}
	}
}

func (p Pending) rectangle() image.Rectangle {
	box, _ := p.first().([]any)
	if len(box) != 4 {
		return image.Rectangle{}
	}
	x, y, width, height := intOf(box[0]), intOf(box[1]), intOf(box[2]), intOf(box[3])
	if width <= 0 || height <= 0 || x < -maxExtent || y < -maxExtent {
		return image.Rectangle{}
	}
	return image.Rect(x, y, x+width, y+height)
}

// ChildAt asks the toolkit which descendant of an object is at a point.
func (r *Reader) ChildAt(parent Ref, at image.Point) Ref {
	at = at.Sub(r.originOf(parent))
	child := r.Call(parent, "Component.GetAccessibleAtPoint", int32(at.X), int32(at.Y), r.bus.coordinates(parent)).Ref()
	if child == parent {
		return Ref{}
	}
	// One that is not expected to be searched is likely to be the control itself.
	if f := r.forecast; f != nil && f.ahead[question{child, getAtPoint}].call == nil {
		r.askAhead(question{child, getExtents})
	}
	return child
}
