package framebuffer

import "github.com/rfbgate/rfbgate/internal/caption"

// ShowBanner puts text near the bottom edge of every agent's view, in place of
// any earlier banner. The text may be untrusted and of any length.
func (s *Screen) ShowBanner(text string) {
	s.changeOverlay(func() { s.bannerText = text })
}

// HideBanner takes the banner away.
func (s *Screen) HideBanner() { s.ShowBanner("") }

// Blank turns every agent's view black but for the banner, or back again.
func (s *Screen) Blank(blank bool) {
	s.changeOverlay(func() { s.blank = blank })
}

func (s *Screen) changeOverlay(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text, blank := s.bannerText, s.blank
	if change(); text == s.bannerText && blank == s.blank {
		return
	}
	s.version++
	s.damageOverlay()
	s.drawOverlay()
	s.damageOverlay()
	s.wakeViews()
}

func (s *Screen) drawOverlay() {
	s.overlay = nil
	if canvas := caption.Draw(s.bannerText, s.frame.bounds, caption.Red); canvas != nil {
		swapRedAndBlue(canvas.Pix, canvas.Pix)
		s.overlay = &Frame{bounds: canvas.Rect, pix: canvas.Pix}
	}
	if s.blank {
		black := newFrame(s.frame.bounds)
		if s.overlay != nil {
			black.copyFrom(s.overlay, s.overlay.bounds)
		}
		s.overlay = black
	}
}

func (s *Screen) damageOverlay() {
	if s.overlay == nil {
		return
	}
	for index := range tilesOf(s.frame.bounds, s.overlay.bounds) {
		s.tiles[index].version = s.version
	}
}
