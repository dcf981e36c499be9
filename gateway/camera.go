package gateway

import (
	"image"
	"slices"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/framebuffer"
	"github.com/rfbgate/rfbgate/internal/picture"
)

const (
	// effectTime is the pause after which an action's effect is taken to show.
	effectTime = 700 * time.Millisecond
	// veilTime is how long a window with a secret in it may stay in sight after the last action there.
	veilTime = 5 * time.Minute
)

// Picture is the screen at one moment. Equal pictures show the same.
type Picture struct {
	frame *framebuffer.Still
	// veiled is set if a secret may be legible outside sharp.
	veiled bool
	sharp  image.Rectangle
}

// Image returns a copy, in which nothing that may be a secret is legible.
func (p Picture) Image() *image.RGBA { return p.veil(p.frame.Image()) }

// JPEG returns Image as a file, without allocating a screenful.
func (p Picture) JPEG() (file []byte, err error) {
	p.frame.Lend(func(screen *image.RGBA) { file, err = picture.Encode(p.veil(screen)) })
	return file, err
}

func (p Picture) veil(screen *image.RGBA) *image.RGBA {
	if p.veiled {
		picture.Veil(screen, p.sharp)
	}
	return screen
}

// camera takes the pictures of the log. Card numbers and codes show in their
// fields, which can scroll anywhere, so after one is entered whole pictures are veiled.
type camera struct {
	screen *framebuffer.Screen
	album  Album
	// off is set during a takeover.
	off bool

	// actionID is the action whose effect is awaited until timer fires.
	actionID string
	before   Picture
	timer    *time.Timer

	// secretAt is the last action on the page of the field secretIn.
	secretIn action.Target
	secretAt time.Time
}

// begin is called as an action is refused, or just after it is written, when the shadow screen cannot yet show its effect.
func (c *camera) begin(actionID string, judged judgement) {
	target := judged.target
	if judged.relayed && target.Is(action.Secret) && target.Role != "terminal" && judged.risk.Operation == action.OpCredentials {
		c.veilAfter(target)
	} else if target.WindowID != "" && target.WindowID == c.secretIn.WindowID {
		if c.secretAt = time.Now(); target.PageURL != "" && target.PageURL != c.secretIn.PageURL {
			c.secretIn, c.secretAt = action.Target{}, time.Time{}
		}
	}
	if c.album == nil || c.off {
		return
	}
	if actionID != c.actionID {
		c.finish()
		c.actionID, c.before = actionID, c.take(judged)
	}
	c.timer.Reset(effectTime)
}

// veilAfter notes that a secret went into a field, or with the zero Target, that one may have gone anywhere.
func (c *camera) veilAfter(field action.Target) { c.secretIn, c.secretAt = field, time.Now() }

// finish hands over the pictures of the last action.
func (c *camera) finish() {
	if c.actionID != "" {
		after := c.take(judgement{})
		after.veiled = after.veiled || c.before.veiled
		c.album.Keep(c.actionID, c.before, after)
	}
	c.actionID, c.before = "", Picture{}
}

func (c *camera) take(judged judgement) Picture {
	target := judged.target
	taken := Picture{frame: c.screen.Still(), veiled: time.Since(c.secretAt) < veilTime || judged.secretInSight || showsSecret(target)}
	if taken.veiled && pressable(target) && !target.Is(action.Scripted) {
		taken.sharp = target.Bounds.Rectangle()
	}
	return taken
}

// showsSecret reports whether the target is, or stands beside, a secret field that does not mask its text.
func showsSecret(target action.Target) bool {
	const masked = "password text"
	return target.Is(action.Secret) && target.Role != masked && target.Role != "terminal" ||
		target.Form != nil && slices.ContainsFunc(target.Form.Fields, func(field action.Field) bool { return field.Secret && field.Role != masked })
}
