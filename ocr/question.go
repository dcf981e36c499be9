package ocr

import (
	"fmt"
	"image"
	"slices"
	"strings"
)

const (
	// A dialog's edges are looked for this far from its button.
	dialogReachX = 900
	dialogReachY = 600

	// On a page with no dialog box, the question is the text this near to the button.
	inlineReachX = 400
	inlineReachY = 120

	// maxPanelGap is the thickest rule between a dialog's title, body and footer.
	maxPanelGap = 4

	// maxQuestionWidth bounds the time of one call to a few seconds. It is the
	// summed width of the text in letter heights: about 6000 characters, or three full terminals.
	maxQuestionWidth = 4000

	// maxSurfaceCover bounds the search for text: the surfaces' boxes may cover the window this many times.
	maxSurfaceCover = 32
)

// Question reads the dialog that a button is in, a line of text to a line,
// without the row of buttons. The dialog is within, or if that is empty, the
// box that the pixels show round the button. If button is empty, Question
// reads all the text of the window within.
func (r *Reader) Question(screen Screen, button, within image.Rectangle) (string, error) {
	if err := r.checkOpen(); err != nil {
		return "", err
	}
	wanted := within
	if within.Empty() {
		if button.Empty() {
			return "", fmt.Errorf("got an empty button %v and an empty window %v, expected at least one", button, within)
		}
		wanted = grow(button, dialogReachX, dialogReachY)
	}
	p, err := takePicture(screen, wanted, within)
	if err != nil {
		return "", err
	}
	dialog := p.rect
	if within.Empty() {
		dialog = p.dialogRound(button)
		clear(p.owner)
		p.floods = 0
	}
	phrases, err := p.phrasesIn(dialog, button)
	if err != nil {
		return "", err
	}
	var lines []string
	for _, row := range readingOrder(phrases) {
		var words []word
		for _, text := range row {
			more, err := r.read(p, text)
			if err != nil {
				return "", err
			}
			words = append(words, more...)
		}
		if len(words) > 0 {
			lines = append(lines, join(words))
		}
	}
	return strings.Join(lines, "\n"), nil
}

// dialogRound finds the panel that a button stands on or under, with the panels of the same width stacked above it.
func (p *picture) dialogRound(button image.Rectangle) image.Rectangle {
	panel := p.panelOf(button)
	if panel == nil {
		return image.Rectangle{}
	}
	wide := panel.bounds.Dx() >= p.limit.Dx() && panel.bounds.Dy() > dialogReachY/2
	if !panel.closed() || wide {
		return grow(button, inlineReachX, inlineReachY).Intersect(panel.bounds)
	}
	dialog := panel.bounds
	for y := dialog.Min.Y - 1; y >= dialog.Min.Y-maxPanelGap-1; y-- {
		for _, x := range [3]int{dialog.Min.X + dialog.Dx()/8, dialog.Min.X + dialog.Dx()/2, dialog.Max.X - dialog.Dx()/8} {
			s := p.flood(image.Pt(x, y))
			if s != nil && s.roomy() && abs(s.bounds.Min.X-dialog.Min.X) <= 2 && abs(s.bounds.Max.X-dialog.Max.X) <= 2 {
				dialog = dialog.Union(s.bounds)
				y = dialog.Min.Y
				break
			}
		}
	}
	return dialog
}

// panelOf floods upward from the middle of a button, or of its label, to the first surface that is more than the button.
func (p *picture) panelOf(button image.Rectangle) *surface {
	x := (button.Min.X + button.Max.X) / 2
	for y := (button.Min.Y + button.Max.Y) / 2; y >= button.Min.Y-maxTextHeight; y-- {
		if !p.even(image.Pt(x, y)) {
			continue
		}
		s := p.flood(image.Pt(x, y))
		if s == nil || !s.roomy() || s.bounds.Dx() < button.Dx() {
			continue
		}
		if s.bounds.Dy() > button.Dy()+maxTextHeight/2 || s.bounds.Dx() > button.Dx()+2*maxTextHeight {
			return s
		}
	}
	return nil
}

// phrasesIn collects the text of every surface in a box, but for the buttons in one button's row.
func (p *picture) phrasesIn(box, button image.Rectangle) ([]phrase, error) {
	var phrases []phrase
	width, cover := 0, 0
	inner := box.Inset(1)
	for y := inner.Min.Y; y < inner.Max.Y; y += 2 {
		for x := inner.Min.X; x < inner.Max.X; x += minSurfaceWidth / 3 {
			if p.owner[p.index(x, y)] != 0 || !p.even(image.Pt(x-1, y)) || !p.even(image.Pt(x+1, y)) {
				continue
			}
			s := p.flood(image.Pt(x, y))
			if s == nil || !s.roomy() {
				continue
			}
			if cover += area(s.bounds); cover > maxSurfaceCover*area(p.rect) || p.floods == 1<<16-1 {
				return nil, fmt.Errorf("the picture in %v is too intricate to search for text", box)
			}
			if sibling := s.bounds.Dy() <= button.Dy()+maxTextHeight/2 && s.bounds.Dx() <= 3*max(button.Dx(), maxTextHeight) &&
				offCentreY(s.bounds, button) <= 3; sibling && !button.Empty() {
				continue
			}
			for _, text := range s.layout().phrases {
				if text.box.Overlaps(box) && !text.box.Overlaps(button) && text.box.Dx() > text.box.Dy()/3 {
					phrases = append(phrases, text)
					width += text.box.Dx()/text.size() + 1
				}
			}
			if width > maxQuestionWidth {
				return nil, fmt.Errorf("there is too much text in %v to be a question", box)
			}
		}
	}
	return phrases, nil
}

// readingOrder sorts phrases into rows from the top down, each from left to right.
func readingOrder(phrases []phrase) [][]phrase {
	slices.SortStableFunc(phrases, func(a, b phrase) int { return a.body.Max.Y - b.body.Max.Y })
	var rows [][]phrase
	for _, text := range phrases {
		if n := len(rows); n > 0 && -2*gapY(rows[n-1][0].body, text.body) >= text.size() {
			rows[n-1] = append(rows[n-1], text)
		} else {
			rows = append(rows, []phrase{text})
		}
	}
	for _, row := range rows {
		slices.SortStableFunc(row, func(a, b phrase) int { return a.box.Min.X - b.box.Min.X })
	}
	return rows
}
