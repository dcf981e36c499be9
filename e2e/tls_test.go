package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"image"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/rfbgate/rfbgate/testenv"
)

// certify writes a self-signed certificate for loopback, and its key.
func (r *rig) certify(name string) (certFile, keyFile string) {
	key := orFail(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(r)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "127.0.0.1"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, DNSNames: []string{"localhost"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	write := func(suffix, kind string, data []byte) string {
		return r.file(name+suffix, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data})))
	}
	return write(".crt", "CERTIFICATE", orFail(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))(r)),
		write(".key", "PRIVATE KEY", orFail(x509.MarshalPKCS8PrivateKey(key))(r))
}

// workThrough clicks and types in a viewer whose picture of the desktop starts at a point of the watcher's screen.
func (r *rig) workThrough(watcher *rig, origin image.Point) {
	r.Helper()
	hand := watcher.agent()
	watcher.send(hand.Click(r.at("Body").Add(origin)))
	r.awaitRecord("relayed click on text 'Body'") // only now has the viewer's canvas the focus
	watcher.send(hand.Type("Hi, (you)_>"))
	r.awaitBody("Hi, (you)_>")
	watcher.send(hand.Click(r.at("Bold").Add(origin)))
	r.awaitFired("Bold")
	watcher.send(hand.Click(r.at("Send").Add(origin)))
	r.awaitRecord("refused click on button 'Send'")
	r.awaitFired("Bold")
	r.keepPicture(watcher.address)
}

// TigerVNC is at both far ends.
func TestVeNCryptOnBothSides(t *testing.T) {
	t.Parallel()
	keys := newBareRig(t)
	serverCert, serverKey := keys.certify("server")
	gateCert, gateKey := keys.certify("gate")
	r := newRig(t, testenv.Options{Width: 1000, Height: 700, Password: "letmein", Cert: serverCert, Key: serverKey}).withMailer()

	password := r.file("password", "letmein")
	for cause, flags := range map[string][]string{"wants TLS": nil, "unknown authority": {"--upstream-ca", gateCert}} {
		said, _ := r.desktop.Run(append([]string{programs.Gateway, "doctor", "--upstream", r.desktop.VNCAddress, "--upstream-password-file", password, "--guest", "none"}, flags...)...)
		expectParts(t, said, cause)
	}
	watcher := newRig(t, testenv.Options{})
	said, _ := r.desktop.Run(programs.Gateway, "doctor", "--upstream", watcher.address, "--upstream-ca", serverCert, "--guest", "none")
	expectParts(t, said, "TLS is required")

	r.withGate("--upstream-ca", serverCert, "--listen-cert", gateCert, "--listen-key", gateKey, "--password-file", password)
	if _, err := testenv.Dial(r.address, "letmein"); err == nil {
		t.Error("an agent got in with no TLS")
	}
	watcher.desktop.Setenv("VNC_PASSWORD", "letmein")
	watcher.launch("rfbgate", "xtigervncviewer", "-SecurityTypes", "X509Vnc", "-X509CA", gateCert, "-RemoteResize=0", strings.Replace(r.address, ":", "::", 1))
	r.workThrough(watcher, watcher.awaitWindow("rfbgate").Min)
}
