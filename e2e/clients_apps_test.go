//go:build apps

package e2e

import (
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

var viewedDesktop = testenv.Options{Width: 1000, Height: 700}

// pictureIn waits until the watcher's screen shows the mailer's row of buttons, and returns where the desktop's corner is on it.
func (r *rig) pictureIn(watcher *rig) (origin image.Point) {
	r.Helper()
	row, desktop := r.at("Bold").Sub(image.Pt(30, 0)), r.screenshot(r.desktop.VNCAddress)
	strip := string(desktop.Pix[desktop.PixOffset(row.X, row.Y):][:4*400])
	wait.For(r, func() error {
		seen := r.screenshot(watcher.address)
		index := strings.Index(string(seen.Pix), strip)
		if origin = image.Pt(index%seen.Stride/4, index/seen.Stride).Sub(row); index < 0 {
			return errNotYet
		}
		return nil
	})
	return origin
}

func TestGtkVNC(t *testing.T) {
	r, watcher := newRig(t, viewedDesktop).withMailer().withGate(), newRig(t, testenv.Options{})
	var port int
	orFail(fmt.Sscanf(r.address, "127.0.0.1:%d", &port))(t)
	watcher.launch("rfbgate", "gvncviewer", fmt.Sprint("127.0.0.1:", port-5900))
	r.workThrough(watcher, r.pictureIn(watcher))
}

func TestNoVNC(t *testing.T) {
	socket := orFail(testenv.FreeAddress())(t)
	r, watcher := newRig(t, viewedDesktop).withMailer().withGate("--listen-ws", socket), newRig(t, testenv.Options{})
	files := httptest.NewServer(http.FileServer(http.Dir("/usr/share/novnc")))
	defer files.Close()
	orFail(watcher.desktop.LaunchLoopbackChromium(files.URL + "/vnc_lite.html?host=127.0.0.1&port=" + strings.Split(socket, ":")[1]))(t)
	r.workThrough(watcher, r.pictureIn(watcher))
}

func TestLibVNCClient(t *testing.T) {
	for _, secured := range []bool{false, true} {
		t.Run(fmt.Sprint("TLS ", secured), func(t *testing.T) {
			r := newRig(t, viewedDesktop).withMailer()
			cert, key := r.certify("gate")
			if secured {
				r.withGate("--listen-cert", cert, "--listen-key", key)
			} else {
				r.withGate()
			}
			orFail(r.desktop.Run("cc", "-o", "client", orFail(filepath.Abs("testdata/libvncclient.c"))(t), "-lvncclient"))(t)
			bold, send, desktop := r.at("Bold"), r.at("Send"), r.screenshot(r.desktop.VNCAddress)
			pixel := orFail(r.desktop.Run("./client", cert, strings.Split(r.address, ":")[1], fmt.Sprint(bold.X), fmt.Sprint(send.X), fmt.Sprint(bold.Y)))(t)
			if want := desktop.RGBAAt(send.X, send.Y); pixel != fmt.Sprintf("%02x%02x%02x", want.R, want.G, want.B) {
				t.Errorf("got the pixel %s, expected %v", pixel, want)
			}
			r.awaitRecord("refused click on button 'Send'")
			r.awaitBody("Hi!")
			r.awaitFired("Bold")
		})
	}
}
