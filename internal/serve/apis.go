package serve

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"strings"
	"sync"

	"github.com/rfbgate/rfbgate/internal/throttle"
)

// apis are the API listeners of a process. Desktops that name one address share it, and a token reaches only its own desktop.
type apis struct {
	ctx     context.Context
	logins  *throttle.Throttle
	serving sync.WaitGroup

	mutex sync.Mutex
	open  map[Web]*api
}

type api struct {
	url string
	// desktops maps the hash of a token to a handler.
	desktops sync.Map
	// stranger answers every other token, as any desktop's handler does.
	stranger http.Handler
}

func (a *apis) offer(web Web, token string, handler http.Handler) (url string, withdraw func(), _ error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	shared := a.open[web]
	if shared == nil {
		listener, url, err := web.listen(a.ctx, "API")
		if err != nil {
			return "", nil, err
		}
		shared = &api{url: url, stranger: handler}
		a.open[web] = shared
		a.serving.Go(func() { serveHTTP(a.ctx, listener, a.logins.Slow(shared)) })
	}
	key := sha256.Sum256([]byte(token))
	if known, found := shared.desktops.Swap(key, &handler); found && known != &unavailable {
		shared.desktops.Store(key, known)
		return "", nil, errors.New("another desktop has the same api.token")
	}
	return shared.url, func() { shared.desktops.Store(key, &unavailable) }, nil
}

var unavailable http.Handler = http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
	http.Error(reply, `{"error": "the desktop's gateway has stopped"}`, http.StatusServiceUnavailable)
})

func (a *api) ServeHTTP(reply http.ResponseWriter, request *http.Request) {
	_, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	handler := a.stranger
	if own, found := a.desktops.Load(sha256.Sum256([]byte(strings.TrimSpace(token)))); found {
		handler = *own.(*http.Handler)
	}
	handler.ServeHTTP(reply, request)
}
