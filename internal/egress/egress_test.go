package egress

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/wait"
)

func TestFence(t *testing.T) {
	fence, opens := Fence{}, func(port int) bool { return port == 8000 || port == 5900 }
	for _, address := range []string{":5900", "tcp:192.0.2.7:7000", "wss://192.0.2.8/vnc", "unix:/run/qmp", ""} {
		fence.Close(address)
	}
	for address, want := range map[string]string{
		"127.0.0.1:8000": "", "192.0.2.7:80": "", "192.0.2.9:5900": "",
		"127.0.0.1:5900": "own ports", "0.0.0.0:5900": "own ports", "[::1]:5900": "own ports", "192.0.2.7:7000": "own ports", "192.0.2.8:443": "own ports",
		"127.9.9.9:22": "closed to the guest", "169.254.1.1:80": "link-local", "[fe80::1]:80": "link-local",
	} {
		err := fence.check([]netip.AddrPort{netip.MustParseAddrPort("192.0.2.1:1"), netip.MustParseAddrPort(address)}, opens)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, expected %q", address, err, want)
		}
	}
}

func TestTunnelsAndNames(t *testing.T) {
	var served atomic.Int32
	count := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served.Add(1) })
	secure, plain, own := httptest.NewTLSServer(count), httptest.NewServer(count), httptest.NewServer(count)
	proxy := &Proxy{Fence: &Fence{}, Resolve: func(context.Context, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr("::ffff:127.0.0.1")}, nil
	}}
	proxy.Fence.Close(own.URL)
	proxy.Admit = func(request action.Request, resolve func() ([]netip.AddrPort, error)) action.Record {
		_, err := resolve()
		return action.Record{Relayed: err == nil && !strings.Contains(request.URL, "denied.test")}
	}
	front := httptest.NewServer(proxy.Handler())
	for _, server := range []*httptest.Server{secure, plain, own, front} {
		defer server.Close()
	}
	through, _ := url.Parse(front.URL)
	for name, each := range map[string]struct {
		server *httptest.Server
		hello  string
		passes bool
	}{
		"HTTP": {plain, "", true}, "HTTPS": {secure, "", true}, "a name that leads to the gateway": {own, "", false},
		"a hello for another allowed host": {secure, "other.test", true}, "a hello for a denied host": {secure, "denied.test", false},
	} {
		before := served.Load()
		client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(through), TLSClientConfig: &tls.Config{InsecureSkipVerify: true, ServerName: each.hello}}}
		if response, err := client.Get(strings.Replace(each.server.URL, "127.0.0.1", "site.test", 1)); err == nil {
			response.Body.Close()
		}
		if client.CloseIdleConnections(); (served.Load() > before) != each.passes {
			t.Errorf("%s: expected passing to be %v", name, each.passes)
		}
	}

	before := served.Load()
	conn, err := dial(context.WithValue(t.Context(), checked{}, []netip.AddrPort{netip.MustParseAddrPort(through.Host)}), "", "")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, "CONNECT "+plain.Listener.Addr().String()+" HTTP/1.1\r\nHost: a\r\n\r\nGET /unseen HTTP/1.0\r\n\r\n")
	if answer, _ := io.ReadAll(conn); served.Load() != before || !strings.Contains(string(answer), "established") {
		t.Errorf("plain HTTP in a tunnel got %q", answer)
	}
}

func TestConnectionsBeyondTheLimitAreTurnedAway(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Listener = Limit(server.Listener)
	server.Start()
	defer server.Close()
	connect := func() net.Conn {
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	first := connect()
	for range maxOpen - 1 {
		connect()
	}
	if answer, _ := io.ReadAll(connect()); !strings.Contains(string(answer), "503") {
		t.Errorf("got %q", answer)
	}
	_, _ = io.WriteString(first, "GET / HTTP/1.0\r\n\r\n")
	_, _ = io.ReadAll(first)
	wait.For(t, func() error {
		response, err := http.Get(server.URL)
		if err == nil && response.Body.Close() == nil && response.StatusCode != http.StatusNotFound {
			err = errors.New(response.Status)
		}
		return err
	})
}
