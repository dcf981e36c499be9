package egress

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

// helloTimeout covers a connection that a browser opens ahead of need.
const helloTimeout = time.Minute

// tunnel carries only TLS, and judges the name that it asks for. Otherwise plain HTTP
// could pass with its address unseen, and a denied site be reached by its number.
func (p *Proxy) tunnel(reply http.ResponseWriter, request *http.Request) {
	server, err := dial(request.Context(), "", "")
	if err != nil {
		fail(reply, http.StatusBadGateway, err.Error())
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(reply).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	// Failures from here on end the copies below.
	_, _ = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
	_ = client.SetReadDeadline(time.Now().Add(helloTimeout))
	var opening bytes.Buffer
	name, isTLS := serverName(client, io.TeeReader(buffered, &opening))
	if opening.Len() == 0 {
		return
	}
	if !isTLS || name != "" && !strings.EqualFold(name, strings.TrimSuffix(request.URL.Hostname(), ".")) {
		asked := action.Request{Method: request.Method, URL: "https://" + request.URL.Host + "/", HostOnly: true}
		if isTLS {
			asked.URL = "https://" + net.JoinHostPort(name, request.URL.Port()) + "/"
		}
		record := p.Admit(asked, func() ([]netip.AddrPort, error) { return nil, map[bool]error{false: errNotTLS}[isTLS] })
		if !record.Relayed {
			return
		}
	}
	_ = client.SetReadDeadline(time.Time{})
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		_, _ = io.Copy(server, io.MultiReader(&opening, buffered))
		_ = server.(*net.TCPConn).CloseWrite()
		_ = server.SetReadDeadline(time.Now().Add(idleTimeout))
	}()
	_, _ = io.Copy(client, server)
	client.Close()
	<-sent
}

var errNotTLS = errors.New("the tunnel does not carry TLS")

// eavesdropper lets a TLS server read a client's hello, and answer nothing.
type eavesdropper struct {
	net.Conn
	from io.Reader
}

func (e eavesdropper) Read(data []byte) (int, error) { return e.from.Read(data) }
func (eavesdropper) Write([]byte) (int, error)       { return 0, io.ErrClosedPipe }

func serverName(client net.Conn, from io.Reader) (name string, isTLS bool) {
	_ = tls.Server(eavesdropper{client, from}, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		name, isTLS = hello.ServerName, true
		return nil, io.EOF
	}}).Handshake() // it is meant to fail
	return name, isTLS
}
