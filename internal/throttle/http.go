package throttle

import (
	"net/http"
	"time"

	"github.com/rfbgate/rfbgate/internal/wait"
)

// refusalDelay is how long a source that is locked out waits for each 401.
const refusalDelay = time.Second

// Slow delays the handler's refusals of a source that keeps failing. A right token
// always passes: it is too long to guess, and nobody may lock an operator out of Stop.
func (t *Throttle) Slow(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		handler.ServeHTTP(&slowed{reply, request, t}, request)
	})
}

type slowed struct {
	http.ResponseWriter
	request  *http.Request
	throttle *Throttle
}

func (s *slowed) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func (s *slowed) WriteHeader(status int) {
	if status == http.StatusUnauthorized && s.throttle.Attempt(s.request.RemoteAddr, false, time.Now()) != nil {
		s.Header().Set("Connection", "close")
		wait.Sleep(s.request.Context(), refusalDelay)
	}
	s.ResponseWriter.WriteHeader(status)
}
