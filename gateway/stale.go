package gateway

import (
	"image"
	"regexp"
	"slices"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/framebuffer"
)

// hoverTime is how long the pixels from before a move stand in for the present ones.
const hoverTime = 500 * time.Millisecond

// The part of a control that is compared, as offsets from the point.
var (
	labelArea = image.Rect(-200, -24, 200, 24)
	iconArea  = image.Rect(-32, -32, 32, 32)
	// rowArea reaches the text at the other end of a list's row.
	rowArea = image.Rect(-720, -24, 720, 24)
)

var clockFace = regexp.MustCompile(`^\PL*\d:\d\d|\d:\d\d(\PL*|\s*[AaPp][Mm])$`)

// sight is what the agent has seen of the screen.
type sight struct {
	// photographer took the last screenshot, which stands for agents that press
	// on a connection of its own. Its view stays open after it has gone.
	photographer     *viewer
	photographerGone bool
	// actedAt is when a press or key was last relayed. After that the agent expects changes.
	actedAt time.Time
	// unhovered is the screen round the pointer, from just before the pointer got there.
	unhovered   *image.RGBA
	unhoveredAt time.Time
}

func (s *sight) photographed(by *viewer) {
	if by == s.photographer {
		return
	}
	if s.photographerGone {
		s.photographer.view.Close()
	}
	s.photographer, s.photographerGone = by, false
}

func (s *sight) departed(who *viewer) {
	if who == s.photographer {
		s.photographerGone = true
	} else {
		who.view.Close()
	}
}

// planned returns the frame that the agent's next press is planned on, if there is one.
func (s *sight) planned(agent *viewer) (*framebuffer.View, time.Time) {
	at, following := agent.lastFrame()
	if at.IsZero() && s.photographer != nil {
		agent = s.photographer
		at, following = agent.lastFrame()
	}
	if following || !at.After(s.actedAt) {
		return nil, at
	}
	return agent.view, at
}

func (s *sight) beforeHover(screen *framebuffer.Screen, agent *viewer, to image.Point) {
	s.unhovered = nil
	if view, _ := s.planned(agent); view != nil {
		s.unhovered, s.unhoveredAt = screen.Crop(rowArea.Union(iconArea).Add(to)), time.Now()
	}
}

// stale reports whether the target is not what the agent's last frame showed at the point.
func (p *pipeline) stale(at image.Point, target action.Target, found finding) bool {
	view, seenAt := p.sight.planned(p.event.from)
	if view == nil || clockFace.MatchString(target.Name) {
		return false
	}
	area := iconArea.Add(at)
	if target.Name != "" || target.Painted != "" {
		area = labelArea.Add(at)
	}
	// What content shows is no part of what it is, so only a new window changes it.
	newWindow := found.WindowAgeMS > 0 && time.Duration(found.WindowAgeMS)*time.Millisecond < time.Since(seenAt)
	if newWindow {
		area = labelArea.Add(at)
	} else if isContent(target) {
		return false
	} else if bounds := target.Bounds.Rectangle(); at.In(bounds) {
		area = area.Intersect(bounds)
	}
	if p.changedSince(view, area) && (newWindow || !p.screen.Restless(area)) {
		return true
	}
	// Each row has the same button. Its words are compared a few at a time, since most of them may be alike too.
	const wordsWidth = 120
	row := rowArea.Add(at)
	for row.Min.Y, row.Max.Y = area.Min.Y, area.Max.Y; target.Row != "" && row.Min.X < row.Max.X; row.Min.X += wordsWidth {
		if words := image.Rect(row.Min.X, row.Min.Y, row.Min.X+wordsWidth, row.Max.Y); p.changedSince(view, words) && !p.screen.Restless(words) {
			return true
		}
	}
	return false
}

// changedSince reports whether an area differs from the agent's frame, other than by the pointer's own arrival.
func (p *pipeline) changedSince(view *framebuffer.View, area image.Rectangle) bool {
	seen := view.Crop(area)
	if seen == nil || !framebuffer.Differ(seen, p.screen.Crop(area)) {
		return false
	}
	before := p.sight.unhovered
	return before == nil || time.Since(p.sight.unhoveredAt) >= hoverTime || framebuffer.Differ(seen, before)
}

func isContent(target action.Target) bool {
	return target.Is(action.Inert) || target.Is(action.Editable) ||
		slices.Contains([]string{"terminal", "canvas", "drawing area", "video", "slider", "progress bar"}, target.Role) && target.Painted == ""
}
