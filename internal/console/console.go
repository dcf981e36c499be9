// Package console serves the operators' web page, its API and the live screen.
//
// The page keeps its token in sessionStorage and sends it in a header. There
// is no cookie, which another site, or another port of this host, could use.
package console

import (
	"context"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/rs/zerolog"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/operator"
	"github.com/rfbgate/rfbgate/internal/wait"
)

//go:embed web
var files embed.FS

const (
	// noVNC draws its cursor from a data: URL, and pictures are fetched with the token and shown as blobs.
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
	// tokenProtocol prefixes the token, in hex, among a WebSocket's protocols, since a page can set no header there.
	tokenProtocol = "token."
	// maxScreens bounds the live screens, each of which has a copy of the pixels.
	maxScreens = 32
	// recheckInterval is how soon a removed operator loses the live screen.
	recheckInterval = 2 * time.Second
)

// Handler serves the console. answers may be nil.
func Handler(station *operator.Station, answers http.Handler) http.Handler {
	page, _ := fs.Sub(files, "web") // it fails only for a malformed name
	mux := http.NewServeMux()
	mux.Handle("GET /{file}", http.FileServerFS(page))
	mux.Handle("GET /{$}", http.FileServerFS(page))
	mux.Handle("GET /novnc/{file}", http.FileServerFS(page))
	mux.Handle("/api/", station.API(action.ViaConsole))
	mux.Handle("GET /api/screen", &screens{station: station, slots: make(chan struct{}, maxScreens)})
	if answers != nil {
		mux.Handle("POST /webhook", answers)
	}
	guarded := http.NewCrossOriginProtection().Handler(mux)
	return http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": contentPolicy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer",
			"Cache-Control": "no-store", "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin",
		} {
			reply.Header().Set(name, value)
		}
		guarded.ServeHTTP(reply, request)
	})
}

// screens serves RFB over WebSockets.
type screens struct {
	station *operator.Station
	slots   chan struct{}
}

func (s *screens) ServeHTTP(reply http.ResponseWriter, request *http.Request) {
	_, encoded, _ := strings.Cut(request.Header.Get("Sec-WebSocket-Protocol"), tokenProtocol)
	decoded, _ := hex.DecodeString(encoded) // a malformed token is a wrong one
	token := string(decoded)
	name, err := s.station.Roster.Identify(token)
	if err != nil {
		operator.Respond(reply, nil, err)
		return
	}
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	default:
		http.Error(reply, "too many live screens are open", http.StatusServiceUnavailable)
		return
	}
	// Accept refuses a page from another origin.
	socket, err := websocket.Accept(reply, request, &websocket.AcceptOptions{Subprotocols: []string{"binary"}})
	if err != nil {
		return
	}
	ctx, cancel := context.WithCancel(request.Context())
	defer cancel()
	go func() {
		defer cancel()
		for wait.Sleep(ctx, recheckInterval) {
			if _, err := s.station.Roster.Identify(token); err != nil {
				return
			}
		}
	}()
	err = s.station.Gateway.ServeOperator(ctx, websocket.NetConn(ctx, socket, websocket.MessageBinary), name)
	zerolog.Ctx(ctx).Debug().Err(err).Str("operator", name).Msg("live screen closed")
}
