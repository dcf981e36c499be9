package rfb

import (
	"bytes"
	"encoding/hex"
	"errors"
	"image"
	"net"
	"os"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/rfbgate/rfbgate/framebuffer"
)

var small = image.Rect(0, 0, 40, 30)

func TestChallengeMatchesOpenSSL(t *testing.T) {
	// printf 0123456789abcdef | openssl enc -des-ecb -nopad -K 0e86ceceeef64e26 -provider legacy
	const want = "5645abeb5f1e6475e8feb11beb66ea19"
	for _, password := range []string{"password", "password and more"} {
		if got := hex.EncodeToString(answerChallenge([]byte("0123456789abcdef"), password)); got != want {
			t.Errorf("%q: got %s, expected %s", password, got, want)
		}
	}
}

func TestAcceptSaysExactlyThis(t *testing.T) {
	for viewer, want := range map[string]string{
		"RFB 003.003\n\x00":     "\x00\x00\x00\x01",
		"RFB 003.005\n\x01":     "\x00\x00\x00\x01",
		"RFB 003.007\n\x01\x00": "\x01\x01",
		"RFB 003.008\n\x01\x01": "\x01\x01\x00\x00\x00\x00",
		"RFB 003.889\n\x01\x01": "\x01\x01\x00\x00\x00\x00",
	} {
		conn, heard := saying([]byte(viewer)), new(bytes.Buffer)
		conn.heard = heard
		_, err := Accept(conn, ServerConfig{NoPassword: true, Name: "desk", Size: small.Max})
		check(t, err)
		want = "RFB 003.008\n" + want + "\x00\x28\x00\x1e" +
			"\x20\x18\x00\x01\x00\xff\x00\xff\x00\xff\x10\x08\x00\x00\x00\x00" + "\x00\x00\x00\x04desk"
		if heard.String() != want {
			t.Errorf("%q: got %q, expected %q", viewer, heard, want)
		}
	}
}

func TestAcceptRefuses(t *testing.T) {
	open, locked := ServerConfig{NoPassword: true, Size: small.Max}, ServerConfig{Password: "secret", Size: small.Max}
	for _, test := range []struct {
		config        ServerConfig
		viewer, cause string
	}{
		{ServerConfig{}, string(viewerGreeting), "neither Password nor NoPassword"},
		{ServerConfig{NoPassword: true}, string(viewerGreeting), "a screen of 0x0"},
		{ServerConfig{Password: "secret", NoPassword: true, Size: small.Max}, string(viewerGreeting), "security type 1"},
		{locked, string(viewerGreeting), "security type 1"},
		{locked, "RFB 003.007\n\x01\x01", "security type 1"},
		{locked, "RFB 003.003\n\x01", "unexpected EOF"},
		{open, "RFB 003.008\n\x10", "security type 16"}, // Tight, which has file transfer
		{open, "GET / HTTP/1.1\r\n", `"GET / HTTP/1"`},
		{open, "RFB 003.002\n", "3.3 or later"},
		{open, "RFB 00", "unexpected EOF"},
	} {
		_, err := Accept(saying([]byte(test.viewer)), test.config)
		expectError(t, err, test.cause)
	}
}

// announcing makes a server seem to speak another version.
type announcing struct {
	net.Conn
	version string
}

func (c announcing) Write(wire []byte) (int, error) {
	if string(wire) == "RFB 003.008\n" {
		wire = []byte(c.version)
	}
	return c.Conn.Write(wire)
}

func TestBothEndsInEveryVersion(t *testing.T) {
	for _, version := range []string{"RFB 003.003\n", "RFB 003.007\n", "RFB 003.008\n", "RFB 004.001\n"} {
		for _, test := range []struct {
			server, client string
			want           error
		}{{"", "", nil}, {"", "spare", nil}, {"secret", "secret", nil}, {"secret", "Secret", ErrAuthentication}} {
			near, far := net.Pipe()
			served := make(chan error)
			config := ServerConfig{Password: test.server, NoPassword: true, Name: "desk"}
			go func() {
				served <- serve(announcing{far, version}, config, scribbledScreen(small.Max, seeded(1)), nil)
			}()
			client, err := Connect(near, ClientConfig{Password: test.client}, framebuffer.NewScreen())
			if !errors.Is(err, test.want) || err == nil && client.Name() != "desk" {
				t.Errorf("%q %v: Connect gave %v", version, test, err)
			}
			if err == nil {
				client.Close()
			}
			if err := <-served; errors.Is(err, ErrAuthentication) != (test.want != nil) {
				t.Errorf("%q %v: the server gave %v", version, test, err)
			}
		}
	}
}

func TestConnectRefuses(t *testing.T) {
	const version = "RFB 003.008\n"
	nameless := serverGreeting(small.Max)
	nameless = nameless[:len(nameless)-len("....desk")]
	for server, cause := range map[string]string{
		"SSH-2.0-OpenSSH_9\r\n":                           "expected RFB",
		version + "\x00\x00\x00\x00\x05b\x1busy":          `refused the connection: "b\x1busy"`,
		"RFB 003.003\n\x00\x00\x00\x00\x00\x00\x00\x02no": `refused the connection: "no"`,
		"RFB 003.003\n\x00\x00\x01\x01":                   "security types",
		version + "\x00\xff\xff\xff\xff":                  "expected at most 4096",
		version + "\x02\x10\x13":                          "security types [16 19]",
		version + "\x01\x02":                              "wants a password",
		string(serverGreeting(image.Pt(0, 10))):           "a screen of 0x10",
		string(serverGreeting(image.Pt(16384, 16384))):    "a screen of 16384x16384",
		string(nameless) + "\x7f\xff\xff\xff":             "expected at most 4096",
		string(serverGreeting(small.Max)):                 "EOF",
	} {
		_, err := Connect(saying([]byte(server)), ClientConfig{}, framebuffer.NewScreen())
		expectError(t, err, cause)
	}
}

func TestSilentPeersTimeOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, far := net.Pipe()
		_, acceptErr := Accept(far, ServerConfig{NoPassword: true, Size: small.Max})
		_, far = net.Pipe()
		_, connectErr := Connect(far, ClientConfig{}, framebuffer.NewScreen())
		if !errors.Is(acceptErr, os.ErrDeadlineExceeded) || !errors.Is(connectErr, os.ErrDeadlineExceeded) {
			t.Errorf("got %v and %v", acceptErr, connectErr)
		}

		conn, _ := startMock(slices.Concat(serverGreeting(small.Max), update(grey(probeArea, 1))))
		_, err := Connect(conn, ClientConfig{}, framebuffer.NewScreen())
		expectError(t, err, "no whole frame")
	})
}
