package gateway

import (
	"image"
	"slices"

	"github.com/rfbgate/rfbgate/action"
)

// Any question that makes "Yes" a commitment serves to find out whether a label depends on one.
const probeQuestion = "Permanently delete this file?"

// judgeWithPixels judges the target, and turns to OCR where the guest cannot
// name it or a web page may be lying about it.
func (p *pipeline) judgeWithPixels(deed action.Action, target action.Target) judgement {
	judged := p.judge(deed, target)
	if p.config.Pixels == nil || target.Unresolved != "" {
		return judged
	}
	pressed := deed.Activates || deed.At != nil && deed.Kind != action.Scroll
	switch {
	case pressed && !judged.risk.Resolved():
		p.refresh(p.ctx)
		return p.judge(deed, p.nameFromPixels(deed, target))
	case judged.risk.Command != nil: // what else a terminal shows is no question about the line
	case deed.Kind == action.Key && deed.Key == "Return" && target.Is(action.Opaque) && !target.Bounds.Rectangle().Empty():
		p.refresh(p.ctx)
		target.Context = p.readQuestion(image.Rectangle{}, target.Bounds.Rectangle())
		return p.judge(deed, target)
	case pressed && judged.mayPass() && target.Is(action.InPage) && pressable(target):
		if painted := p.crossCheck(deed, target); painted.verdict.Decision >= min(judged.verdict.Decision, action.Announce) {
			return judged
		}
		// The shadow screen may have been behind the page, so look again before refusing.
		p.refresh(p.ctx)
		return worse(judged, p.crossCheck(deed, target))
	}
	return judged
}

// aim is where on the target the action lands. A key has no point of its own.
func aim(deed action.Action, target action.Target) image.Point {
	if deed.At != nil {
		return image.Point(*deed.At)
	}
	bounds := target.Bounds.Rectangle()
	return bounds.Min.Add(bounds.Size().Div(2))
}

func (p *pipeline) crossCheck(deed action.Action, target action.Target) judgement {
	control, err := p.config.Pixels.Control(p.screen, aim(deed, target), target.Bounds.Rectangle())
	if err != nil {
		target.Unresolved = "OCR failed: " + err.Error()
	}
	target.Painted = control.Label
	return p.judge(deed, target)
}

func (p *pipeline) nameFromPixels(deed action.Action, target action.Target) action.Target {
	within := target.Bounds.Rectangle()
	if deed.At == nil && within.Empty() {
		return target
	}
	control, err := p.config.Pixels.Control(p.screen, aim(deed, target), within)
	switch {
	case err != nil:
		target.Unresolved = "OCR failed: " + err.Error()
	case control.Label != "":
		target.Painted = control.Label
		target.States = append(slices.Clone(target.States), action.FromPixels)
		target.Bounds = action.Rect{X: control.Bounds.Min.X, Y: control.Bounds.Min.Y, Width: control.Bounds.Dx(), Height: control.Bounds.Dy()}
		if target.Context == "" && p.dependsOnQuestion(deed, target) {
			target.Context = p.readQuestion(control.Bounds, within)
		}
	case control.Blank && !pressable(target):
		target.States = append(slices.Clone(target.States), action.FromPixels, action.Inert)
	}
	return target
}

// pressable reports whether the guest knows the target for a control, however empty it looks.
func pressable(target action.Target) bool {
	return target.Is(action.Scripted) || slices.Contains([]string{"push button", "toggle button", "link", "menu item"}, target.Role)
}

// dependsOnQuestion spares most labels the slow reading of a whole dialog.
func (p *pipeline) dependsOnQuestion(deed action.Action, target action.Target) bool {
	alone := p.classify(deed, target)
	target.Context = probeQuestion
	asked := p.classify(deed, target)
	return alone.Operation != asked.Operation || alone.Tier() != asked.Tier()
}

func (p *pipeline) readQuestion(button, within image.Rectangle) string {
	question, err := p.config.Pixels.Question(p.screen, button, within)
	if err != nil {
		p.config.Log.Warn().Err(err).Msg("cannot read a dialog")
	}
	return question
}
