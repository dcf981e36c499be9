package testenv

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rfbgate/rfbgate/internal/wait"
)

// maxLoggedBody is more than any test's form.
const maxLoggedBody = 1 << 16

// Site is a loopback web server that logs its requests. It is also the proxy
// of the browsers that StartBrowser starts, so it answers for every host, and
// "http://shop.test/cart" needs no port. It refuses HTTPS.
type Site struct {
	// Address is the server's own host and port.
	Address string

	server   *http.Server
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
			site.log(Request{Method: request.Method, URL: "https://" + request.Host, Time: time.Now()})
			http.Error(reply, "this site has no HTTPS", http.StatusBadGateway)
			return
		}
		body, _ := io.ReadAll(io.LimitReader(request.Body, maxLoggedBody)) // a browser may hang up as it leaves a page
		request.Body = io.NopCloser(strings.NewReader(string(body)))
		site.log(Request{Method: request.Method, URL: "http://" + request.Host + request.URL.RequestURI(), Body: string(body), Time: time.Now()})
		reply.Header().Set("Cache-Control", "no-store")
		handler.ServeHTTP(reply, request)
	})}
	go func() { _ = site.server.Serve(listener) }() // it ends with Close
	return site, nil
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
func (s *Site) Close() { _ = s.server.Close() } // its only error is from closing the listener twice
