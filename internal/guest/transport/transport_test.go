package transport

import (
	"crypto/tls"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rfbgate/rfbgate/testenv"
)

func endpoint(t *testing.T, address, token string) Endpoint {
	t.Helper()
	parsed, err := Parse(address, func() (string, error) { return strings.Repeat(token, 20), nil })
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestTCPAdmitsOnlyTheToken(t *testing.T) {
	address, _ := testenv.FreeAddress()
	rejections := make(chan error, 8)
	accept, err := endpoint(t, "tcp:"+address, "a").Listen(t.Context(), func(err error) { rejections <- err })
	if err != nil {
		t.Fatal(err)
	}
	silent, _ := net.Dial("tcp", address)
	defer silent.Close()

	stranger := endpoint(t, "tcp:"+address, "b")
	if _, err := stranger.Dial(t.Context()); err == nil || !strings.Contains(err.Error(), "different guest token") {
		t.Errorf("dialling the wrong peer: %v", err)
	}
	<-rejections
	stranger.tls.VerifyConnection = nil
	if conn, err := tls.Dial("tcp", address, stranger.tls); err == nil {
		defer conn.Close()
	}
	if err := <-rejections; !strings.Contains(err.Error(), "different guest token") {
		t.Errorf("admitting the wrong peer: %v", err)
	}

	friend, err := endpoint(t, "tcp:"+address, "a").Dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(friend, "hello")
	friend.Close()
	conn, err := accept(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := io.ReadAll(conn); string(got) != "hello" {
		t.Errorf("got %q", got)
	}
}

func TestUnixSocketIsPrivateAndReplacesOnlyADeadOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	dead, _ := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	dead.SetUnlinkOnClose(false)
	dead.Close()
	if _, err := endpoint(t, "unix:"+path, "").Listen(t.Context(), func(error) {}); err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("got mode %v", info.Mode())
	}
	if _, err := endpoint(t, "unix:"+path, "").Listen(t.Context(), nil); err == nil {
		t.Error("a live socket was replaced")
	}
}

func TestBadAddressesAndShortTokens(t *testing.T) {
	for _, address := range []string{"", "unix:", "/tmp/s", "localhost:1", "tcp:localhost", "tcp:localhost:1"} {
		if _, err := Parse(address, func() (string, error) { return "short", nil }); err == nil {
			t.Errorf("%q was accepted", address)
		}
	}
}
