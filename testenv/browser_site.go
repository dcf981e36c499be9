package testenv

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rfbgate/rfbgate/internal/wait"
)

// maxLoggedBody is more than any test's form.
const maxLoggedBody = 1 << 16

// Site is a loopback web server that logs its requests. It is also the proxy
// of the browsers that StartBrowser starts, so it answers for every host, and
// "http://shop.test/cart" needs no port. It refuses HTTPS until ServeHTTPS.
type Site struct {
	// Address is the server's own host and port.
	Address string

	server   *http.Server
	secure   atomic.Pointer[httptest.Server]
	mutex    sync.Mutex
	requests []Request
}

// Request is one line of a Site's log. That of a refused HTTPS request has only the host.
type Request struct {
	Method, URL, Body string
	Time              time.Time
}

func (r Request) String() string { return strings.TrimSpace(r.Method + " " + r.URL + " " + r.Body) }

// StartSite serves the handler's pages.
func StartSite(handler http.Handler) (*Site, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	site := &Site{Address: listener.Addr().String()}
	site.server = &http.Server{ReadHeaderTimeout: startTimeout, Handler: http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodConnect {
			site.tunnel(reply, request)
			return
		}
		scheme := "http://"
		if request.TLS != nil {
			scheme = "https://"
		}
		body, _ := io.ReadAll(io.LimitReader(request.Body, maxLoggedBody)) // a browser may hang up as it leaves a page
		request.Body = io.NopCloser(strings.NewReader(string(body)))
		site.log(Request{Method: request.Method, URL: scheme + request.Host + request.URL.RequestURI(), Body: string(body), Time: time.Now()})
		reply.Header().Set("Cache-Control", "no-store")
		handler.ServeHTTP(reply, request)
	})}
	go func() { _ = site.server.Serve(listener) }() // it ends with Close
	return site, nil
}

// ServeHTTPS answers for every host over TLS too, with a certificate that no browser trusts.
func (s *Site) ServeHTTPS() {
	server := httptest.NewUnstartedServer(s.server.Handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // browsers open connections that they never use
	server.StartTLS()
	s.secure.Store(server)
}

func (s *Site) tunnel(reply http.ResponseWriter, request *http.Request) {
	secure := s.secure.Load()
	if secure == nil {
		s.log(Request{Method: request.Method, URL: "https://" + request.Host, Time: time.Now()})
		http.Error(reply, "this site has no HTTPS", http.StatusBadGateway)
		return
	}
	inner, err := net.Dial("tcp", secure.Listener.Addr().String())
	if err != nil {
		return
	}
	defer inner.Close()
	outer, _, err := http.NewResponseController(reply).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(outer, "HTTP/1.1 200 OK\r\n\r\n") // any failure ends the copies
	go func() { _, _ = io.Copy(outer, inner); outer.Close() }()
	_, _ = io.Copy(inner, outer)
}

func (s *Site) log(request Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests = append(s.requests, request)
}

// Requests returns the log, oldest first.
func (s *Site) Requests() []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

// Forget empties the log.
func (s *Site) Forget() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests = nil
}

// Find returns the latest request whose String has the part.
func (s *Site) Find(part string) (Request, bool) {
	for _, request := range slices.Backward(s.Requests()) {
		if strings.Contains(request.String(), part) {
			return request, true
		}
	}
	return Request{}, false
}

// Await waits until Find finds a request.
func (s *Site) Await(ctx context.Context, part string) (request Request, _ error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout/2)
	defer cancel()
	err := wait.Until(ctx, func() error {
		var found bool
		if request, found = s.Find(part); !found {
			return fmt.Errorf("expected a request with %q, got %.100q", part, s.Requests())
		}
		return nil
	})
	return request, err
}

// Close stops the server.
func (s *Site) Close() {
	_ = s.server.Close() // its only error is from closing the listener twice
	if secure := s.secure.Load(); secure != nil {
		secure.CloseClientConnections()
		secure.Close()
	}
}
