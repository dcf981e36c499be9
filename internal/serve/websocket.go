package serve

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/coder/websocket"
)

// binaryProtocol is what older noVNC and websockify ask for.
const binaryProtocol = "binary"

func dialWebSocket(ctx context.Context, address string) (net.Conn, error) {
	dialing, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	// The empty transport ignores a proxy in the environment, as a TCP upstream does.
	client := &http.Client{Transport: &http.Transport{}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	socket, _, err := websocket.Dial(dialing, address, &websocket.DialOptions{HTTPClient: client, Subprotocols: []string{binaryProtocol}})
	if err != nil {
		return nil, err
	}
	return streamOf(socket), nil
}

// stream is a WebSocket as a connection.
type stream struct {
	net.Conn
	socket *websocket.Conn
}

func streamOf(socket *websocket.Conn) net.Conn {
	return stream{websocket.NetConn(context.Background(), socket, websocket.MessageBinary), socket}
}

// Close does not wait for the peer's goodbye, which one that has hung would never send.
func (s stream) Close() error { return s.socket.CloseNow() }

// webSockets is a listener for noVNC clients, fed by an HTTP server.
type webSockets struct {
	ctx      context.Context
	address  net.Addr
	origins  []string
	accepted chan net.Conn
}

func newWebSockets(ctx context.Context, address net.Addr, origins []string) *webSockets {
	return &webSockets{ctx: ctx, address: address, origins: origins, accepted: make(chan net.Conn)}
}

// admits goes by the origin alone. Comparing it with the Host header would let in any site that rebinds its name.
func (w *webSockets) admits(origin string) bool {
	page, err := url.Parse(origin)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(page.Hostname()) // a name gives the zero address
	return origin == "" || page.Hostname() == "localhost" || ip.IsLoopback() ||
		slices.ContainsFunc(w.origins, func(listed string) bool { return strings.EqualFold(strings.TrimSuffix(listed, "/"), origin) })
}

func (w *webSockets) ServeHTTP(reply http.ResponseWriter, request *http.Request) {
	if !w.admits(request.Header.Get("Origin")) {
		http.Error(reply, "pages of that origin may not connect; name it with --ws-origin", http.StatusForbidden)
		return
	}
	socket, err := websocket.Accept(reply, request, &websocket.AcceptOptions{Subprotocols: []string{binaryProtocol}, InsecureSkipVerify: true})
	if err != nil {
		return
	}
	select {
	case w.accepted <- streamOf(socket):
	case <-w.ctx.Done():
		_ = socket.CloseNow() // the gateway is stopping
	}
}

func (w *webSockets) Accept() (net.Conn, error) {
	select {
	case conn := <-w.accepted:
		return conn, nil
	case <-w.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (w *webSockets) Close() error   { return nil }
func (w *webSockets) Addr() net.Addr { return w.address }
