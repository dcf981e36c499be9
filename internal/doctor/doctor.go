// Package doctor checks what a gateway depends on, and says how to mend it.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/framebuffer"
	"github.com/rfbgate/rfbgate/internal/guest/client"
	"github.com/rfbgate/rfbgate/internal/guest/wire"
	"github.com/rfbgate/rfbgate/internal/secret"
	"github.com/rfbgate/rfbgate/internal/serve"
	"github.com/rfbgate/rfbgate/ocr"
	"github.com/rfbgate/rfbgate/rfb"
)

const (
	checkTimeout = 10 * time.Second
	// maxProblems and maxProblemLength bound what a guest can make us print.
	maxProblems      = 50
	maxProblemLength = 400
)

type report struct {
	out      io.Writer
	failures int
}

func (r *report) line(outcome, part, finding, mend string) {
	fmt.Fprintf(r.out, "%-4s  %-13s  %s\n", outcome, part, action.Plain(finding, maxProblemLength))
	if mend != "" {
		fmt.Fprintf(r.out, "%21s%s\n", "", "To mend: "+action.Plain(mend, maxProblemLength))
	}
}

func (r *report) pass(part, finding string)       { r.line("ok", part, finding, "") }
func (r *report) warn(part, finding, mend string) { r.line("warn", part, finding, mend) }
func (r *report) fail(part, finding, mend string) { r.failures++; r.line("FAIL", part, finding, mend) }

// Run prints a line for each check. It is an error if the gateway could not work.
func Run(ctx context.Context, out io.Writer, link serve.Link) error {
	r := &report{out: out}
	size, isQEMU := checkUpstream(ctx, r, link)
	var places map[string]action.KeyPlace
	if link.Guest == serve.NoGuest {
		r.warn("helper", "none: applications are not identified, so the blocklist is off", "run rfbgate-guest in the desktop session")
	} else {
		places = checkHelper(ctx, r, link, size)
	}
	if isQEMU {
		checkLayout(r, places)
	}
	checkOCR(r, link.Guest == serve.NoGuest)
	if r.failures > 0 {
		return fmt.Errorf("%d of the checks failed", r.failures)
	}
	return nil
}

func checkUpstream(ctx context.Context, r *report, link serve.Link) (size image.Point, isQEMU bool) {
	screen := framebuffer.NewScreen()
	upstream, err := connectUpstream(ctx, link, screen)
	switch {
	case errors.Is(err, rfb.ErrAuthentication):
		r.fail("upstream", err.Error(), "put the VNC server's password in a file, as plain text, and give it with --upstream-password-file")
	case err != nil:
		r.fail("upstream", err.Error(), "start the desktop's VNC server with security type None or VncAuth, and give its address with --upstream HOST:PORT")
	case upstream.Relative():
		r.fail("upstream", "the VM's pointer is relative", "give the VM a tablet device, such as -device virtio-tablet-pci")
	default:
		r.pass("upstream", fmt.Sprintf("%s at %s, %dx%d", upstream.Name(), link.Upstream, screen.Size().X, screen.Size().Y))
	}
	checkOpenUpstream(r, link, err == nil && upstream.Open())
	return screen.Size(), err == nil && upstream.QEMU()
}

func connectUpstream(ctx context.Context, link serve.Link, screen *framebuffer.Screen) (*rfb.ClientConn, error) {
	password, err := secret.Read(link.UpstreamPasswordFile)
	if err != nil {
		return nil, err
	}
	secured, err := link.UpstreamTLS()
	if err != nil {
		return nil, err
	}
	dial, err := link.UpstreamDialer()
	if err != nil {
		return nil, err
	}
	network, err := dial(ctx)
	if err != nil {
		return nil, err
	}
	defer network.Close()
	return rfb.Connect(network, rfb.ClientConfig{Password: password, TLS: secured}, screen)
}

func checkHelper(ctx context.Context, r *report, link serve.Link, size image.Point) map[string]action.KeyPlace {
	status, err := askHelper(ctx, link)
	if err != nil {
		r.fail("helper", err.Error(), "in the desktop session, run rfbgate-guest --listen unix:PATH, and give that address with --guest; over TCP both sides need the same token")
		return nil
	}
	if seen := image.Point(status.Screen); size != (image.Point{}) && seen != size {
		r.fail("helper", fmt.Sprintf("its screen is %dx%d and the VNC server's is %dx%d", seen.X, seen.Y, size.X, size.Y),
			"run the helper on the display that the VNC server shows, and turn the server's scaling and clipping off")
	} else {
		r.pass("helper", "answers at "+link.Guest)
	}
	if status.Accessibility {
		r.pass("accessibility", "the bus is up and switched on")
	} else {
		r.fail("accessibility", "the desktop has no accessibility bus", "install dbus and at-spi2-core, and start the desktop with rfbgate-guest run -- COMMAND")
	}
	checkGuestPorts(r, status.Ports)
	for _, problem := range status.Problems[:min(len(status.Problems), maxProblems)] {
		r.warn("accessibility", problem.What, problem.Mend)
	}
	return status.Places
}

// checkLayout matters on QEMU alone, which presses keys by their place.
func checkLayout(r *report, places map[string]action.KeyPlace) {
	var missing []rune
	for char := ' '; char <= '~'; char++ {
		if _, placed := places[string(char)]; !placed {
			missing = append(missing, char)
		}
	}
	switch {
	case places == nil:
		r.warn("keyboard", "the guest's layout is unknown, and taken to be the US one; any other types the wrong characters", "run the helper, or set the guest's layout to us")
	case missing != nil:
		r.warn("keyboard", "the guest's layout has no plain key for "+string(missing)+", so typing those is refused", "set the guest's layout to us")
	default:
		r.pass("keyboard", "every ASCII character can be typed; leave QEMU's own -k at en-us")
	}
}

func askHelper(ctx context.Context, link serve.Link) (wire.Status, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	connect, err := link.GuestConnector(ctx)
	if err != nil {
		return wire.Status{}, err
	}
	network, err := connect(ctx)
	if err != nil {
		return wire.Status{}, err
	}
	return client.Status(ctx, network)
}

func checkOCR(r *report, needed bool) {
	reader, err := ocr.New()
	if err == nil {
		reader.Close()
		r.pass("OCR", "Tesseract is ready")
		return
	}
	note := r.warn
	if needed {
		note = r.fail
	}
	note("OCR", err.Error(), "install libtesseract-dev, libleptonica-dev and tesseract-ocr-eng, and run make build")
}
