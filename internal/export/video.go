package export

import (
	"context"
	"errors"
	"image"
	"image/draw"
	"time"

	"github.com/icza/mjpeg"
	xdraw "golang.org/x/image/draw"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/audit"
	"github.com/rfbgate/rfbgate/internal/caption"
	"github.com/rfbgate/rfbgate/internal/picture"
)

// A commitment or a refusal stays for this many frames, at one a second, so that its caption can be read.
const notableFrames = 3

// film shows each action as the screen before it and after it, captioned with the decision.
type film struct {
	path string
	file mjpeg.AviWriter
	// screen is the latest picture, which also stands for actions that have none.
	screen *image.RGBA
}

func writeVideo(ctx context.Context, log *audit.Log, path string) error {
	video := film{path: path}
	err := log.Each(ctx, func(record action.Record) error {
		before, after, err := picturesOf(log, record)
		frames := 1
		if notable(record) {
			frames = notableFrames
		}
		if err == nil {
			err = video.show(before, record, frames)
		}
		if err == nil && after != nil {
			err = video.show(after, record, 1)
		}
		return err
	})
	if video.file == nil {
		return errors.Join(err, errors.New("the log has no pictures to make a video of"))
	}
	return errors.Join(err, video.file.Close())
}

func (f *film) show(file []byte, record action.Record, frames int) error {
	if file != nil {
		if err := f.load(file); err != nil {
			return err
		}
	}
	if f.screen == nil {
		return nil
	}
	colour := caption.Red
	if record.Outcome == action.Done || record.Outcome == action.Pending {
		colour = caption.Amber
	} else if record.Relayed {
		colour = caption.Green
	}
	frame := image.NewRGBA(f.screen.Rect)
	copy(frame.Pix, f.screen.Pix)
	if text := caption.Draw(record.Time.Local().Format(time.TimeOnly)+" "+record.Summary(), frame.Rect, colour); text != nil {
		draw.Draw(frame, text.Rect, text, text.Rect.Min, draw.Src)
	}
	encoded, err := picture.Encode(frame)
	for ; frames > 0 && err == nil; frames-- {
		err = f.file.AddFrame(encoded)
	}
	return err
}

// load keeps to the first picture's size, since a desktop can be resized and a video cannot.
func (f *film) load(file []byte) error {
	next, err := picture.Decode(file)
	switch {
	case err != nil:
	case f.screen == nil:
		f.screen = next
		f.file, err = mjpeg.New(f.path, int32(next.Rect.Dx()), int32(next.Rect.Dy()), 1)
	case next.Rect == f.screen.Rect:
		f.screen = next
	default:
		xdraw.ApproxBiLinear.Scale(f.screen, f.screen.Rect, next, next.Rect, draw.Src, nil)
	}
	return err
}
