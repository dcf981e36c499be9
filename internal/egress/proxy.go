// Package egress is the guest's HTTP proxy. The gateway decides each request, and logs it.
package egress

import (
	"context"
	"errors"
	"fmt"
	"io"
	stdlog "log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
)

const (
	// HostName is how the guest names the host's loopback, since its own "localhost" never comes to the proxy.
	HostName = "host.internal"

	dialTimeout = 10 * time.Second
	idleTimeout = time.Minute
	// maxURL is as much as servers take.
	maxURL = 16 << 10
)

// Proxy is an http.Handler. Set its fields before the first request.
type Proxy struct {
	// Admit decides and logs. It calls resolve only for a request whose name policy allows.
	Admit func(request action.Request, resolve func() ([]netip.AddrPort, error)) action.Record
	Fence *Fence
	// Opens, if set, closes the host's own addresses but for the ports that it returns true for.
	Opens func(port int) bool
	// Resolve stands in for the system's resolver.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)

	forwarder *httputil.ReverseProxy
}

// checked is the key of the addresses that a request may be sent to.
type checked struct{}

// Handler returns the proxy, ready for use.
func (p *Proxy) Handler() http.Handler {
	if p.Resolve == nil {
		p.Resolve = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	p.forwarder = &httputil.ReverseProxy{
		// The query must reach the server as it was judged, even if Go could not parse it.
		Rewrite:   func(request *httputil.ProxyRequest) { request.Out.URL.RawQuery = request.In.URL.RawQuery },
		Transport: &http.Transport{DialContext: dial, DisableCompression: true, IdleConnTimeout: idleTimeout, MaxIdleConns: maxOpen},
		ErrorLog:  stdlog.New(io.Discard, "", 0), FlushInterval: -1,
		ErrorHandler: func(reply http.ResponseWriter, _ *http.Request, err error) {
			fail(reply, http.StatusBadGateway, err.Error())
		},
	}
	return p
}

// dial goes only to the addresses that were checked, so that a name cannot resolve to another in between.
func dial(ctx context.Context, _, _ string) (conn net.Conn, err error) {
	addresses, _ := ctx.Value(checked{}).([]netip.AddrPort)
	err = errors.New("the name has no address")
	for _, address := range addresses {
		if conn, err = (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address.String()); err == nil {
			break
		}
	}
	return conn, err
}

func fail(reply http.ResponseWriter, status int, reason string) {
	http.Error(reply, "rfbgate: "+action.Plain(reason, 1000), status)
}

func (p *Proxy) ServeHTTP(reply http.ResponseWriter, request *http.Request) {
	asked, port := action.Request{Method: request.Method, URL: request.URL.String()}, request.URL.Port()
	switch {
	case len(asked.URL) > maxURL:
		fail(reply, http.StatusRequestURITooLong, fmt.Sprintf("an address has at most %d bytes", maxURL))
		return
	case request.Method == http.MethodConnect && port != "":
		asked.URL, asked.HostOnly = "https://"+request.URL.Host+"/", true
	case request.URL.Scheme != "http" || request.URL.Hostname() == "":
		fail(reply, http.StatusBadRequest, "this is a proxy: it takes a whole http:// address, or CONNECT with a host and a port")
		return
	case port == "":
		port = "80"
	}
	var addresses []netip.AddrPort
	var unknown error
	record := p.Admit(asked, func() ([]netip.AddrPort, error) {
		if addresses, unknown = p.resolve(request.Context(), request.URL.Hostname(), port); unknown != nil {
			return nil, nil
		}
		return addresses, p.Fence.check(addresses, p.Opens)
	})
	request = request.WithContext(context.WithValue(request.Context(), checked{}, addresses))
	switch {
	case !record.Relayed:
		fail(reply, http.StatusForbidden, "refused, since "+record.Reason)
	case unknown != nil:
		fail(reply, http.StatusBadGateway, unknown.Error())
	case asked.HostOnly:
		p.tunnel(reply, request)
	default:
		p.forwarder.ServeHTTP(reply, request)
	}
}

func (p *Proxy) resolve(ctx context.Context, host, service string) (addresses []netip.AddrPort, _ error) {
	port, err := netip.ParseAddrPort("0.0.0.0:" + service)
	if err != nil {
		return nil, fmt.Errorf("got the port %.20q, expected a number up to 65535", service)
	}
	if strings.EqualFold(strings.TrimSuffix(host, "."), HostName) {
		host = "127.0.0.1"
	}
	literal, err := netip.ParseAddr(host)
	found := []netip.Addr{literal}
	if err != nil {
		ctx, cancel := context.WithTimeout(ctx, dialTimeout)
		defer cancel()
		if found, err = p.Resolve(ctx, host); err != nil {
			return nil, err
		}
	}
	for _, address := range found {
		addresses = append(addresses, netip.AddrPortFrom(address.Unmap().WithZone(""), port.Port()))
	}
	return addresses, nil
}
