package agentapi

import (
	"cmp"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/call"
	"github.com/rfbgate/rfbgate/internal/runs"
)

const (
	// maxBody holds the longest text, even if JSON escapes every character.
	maxBody     = 2 << 20
	bodyTimeout = 30 * time.Second
)

//go:embed openapi.json
var openAPI []byte

var (
	errToken       = errors.New("expected the header Authorization: Bearer, with the token from api.token")
	errUnavailable = errors.New("the gateway cannot serve that now")
)

// exchange is an authenticated request. Its handler returns a value for JSON, or a file.
type exchange struct {
	*http.Request
	body []byte
	view viewing
}

type file struct {
	kind    string
	content []byte
}

type runOrder struct {
	Label  string                `json:"label"`
	Expect *action.Postcondition `json:"expect"`
}

// routes holds each pattern after /v1/desktops/{desktop}.
func (d *Desktop) routes() map[string]func(exchange) (any, error) {
	onRun := func(change func(exchange, runOrder) (runs.Tally, error)) func(exchange) (any, error) {
		return func(x exchange) (any, error) {
			order, err := parseRunOrder(x.body)
			if err != nil {
				return nil, err
			}
			return change(x, order)
		}
	}
	return map[string]func(exchange) (any, error){
		"GET ":              func(x exchange) (any, error) { return d.status(x.Context(), x.view), nil },
		"POST /actions":     d.postAction,
		"GET /actions/{id}": func(x exchange) (any, error) { return d.result(x.Context(), x.PathValue("id"), x.view) },
		"GET /screenshot": func(x exchange) (any, error) {
			picture, err := d.screenshot(x.Context(), image.Rectangle{Max: x.view.scale.Screen}, x.view.scale.Shown, x.URL.Query().Get("settle") == "true")
			return file{"image/png", picture}, err
		},
		"GET /brief": func(exchange) (any, error) {
			return file{"text/plain; charset=utf-8", []byte(d.Gateway.Policy().Brief(d.Role, 0))}, nil
		},
		"POST /runs": onRun(func(_ exchange, order runOrder) (runs.Tally, error) { return d.Runs.Start(order.Label, order.Expect) }),
		"POST /runs/{id}/label": onRun(func(x exchange, order runOrder) (runs.Tally, error) {
			return d.Runs.Relabel(x.PathValue("id"), order.Label)
		}),
		"POST /runs/{id}/finish": onRun(func(x exchange, order runOrder) (runs.Tally, error) {
			return d.Runs.Finish(x.Context(), x.PathValue("id"), order.Expect)
		}),
	}
}

func parseRunOrder(body []byte) (order runOrder, err error) {
	if len(body) > 0 {
		err = decodeStrictly(body, &order)
	}
	if err == nil && order.Expect != nil {
		err = order.Expect.Validate()
	}
	return order, err
}

func (d *Desktop) postAction(x exchange) (any, error) {
	asked, err := parseRequest(x.body)
	if err != nil {
		return nil, fmt.Errorf("the request's body: %w", err)
	}
	asked.IdempotencyKey = cmp.Or(x.Header.Get("Idempotency-Key"), asked.IdempotencyKey)
	return d.act(x.Context(), asked, x.body, x.view)
}

// Handler serves the API and MCP to whoever has the token.
func (d *Desktop) Handler(token string) http.Handler {
	guarded := http.NewServeMux()
	for route, handle := range d.routes() {
		method, path, _ := strings.Cut(route, " ")
		guarded.HandleFunc(method+" /v1/desktops/{desktop}"+path, func(out http.ResponseWriter, in *http.Request) {
			x, err := d.admit(out, in)
			var result any
			if err == nil {
				result, err = handle(x)
			}
			respond(out, result, err)
		})
	}
	guarded.Handle("/mcp", d.mcpHandler())
	return http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		out.Header().Set("X-Content-Type-Options", "nosniff")
		out.Header().Set("Cache-Control", "no-store")
		switch scheme, given, _ := strings.Cut(in.Header.Get("Authorization"), " "); {
		case in.Method == http.MethodGet && in.URL.Path == "/v1/openapi.json":
			respond(out, file{"application/json", openAPI}, nil)
		case !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(strings.TrimSpace(given)), []byte(token)) != 1:
			out.Header().Set("WWW-Authenticate", "Bearer")
			respond(out, nil, errToken)
		default:
			guarded.ServeHTTP(out, in)
		}
	})
}

func (d *Desktop) admit(out http.ResponseWriter, in *http.Request) (x exchange, err error) {
	x = exchange{Request: in, view: d.defaults()}
	if name := in.PathValue("desktop"); name != d.Name {
		return x, fmt.Errorf("no desktop %.40q: %w", name, fs.ErrNotExist)
	}
	for name, values := range in.URL.Query() {
		switch name {
		case "size":
			size, err := ParseSize(values[0])
			if x.view.scale = call.Fit(d.Gateway.Size(), size); err != nil {
				return x, err
			}
		case "wait":
			seconds, err := strconv.ParseFloat(values[0], 64)
			if x.view.patience = time.Duration(seconds * float64(time.Second)); err != nil || !(seconds >= 0 && seconds <= maxPatience.Seconds()) {
				return x, fmt.Errorf("got wait=%.40q, expected 0 to %g seconds", values[0], maxPatience.Seconds())
			}
		case "settle":
		default:
			return x, fmt.Errorf("got the parameter %.40q, expected size, wait or settle", name)
		}
	}
	// A server that cannot set deadlines leaves only the limit on size.
	control := http.NewResponseController(out)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
	x.body, err = io.ReadAll(http.MaxBytesReader(out, in.Body, maxBody))
	_ = control.SetReadDeadline(time.Time{})
	return x, err
}

// ParseSize reads "1280x800".
func ParseSize(text string) (size image.Point, _ error) {
	// Below minSide, one pixel of the picture would span several controls.
	const minSide = 64
	width, height, _ := strings.Cut(strings.ToLower(text), "x")
	size.X, _ = strconv.Atoi(width) // a failure gives 0
	size.Y, _ = strconv.Atoi(height)
	if min(size.X, size.Y) < minSide {
		return size, fmt.Errorf("got the size %.40q, expected one such as 1280x800, with no side under %d", text, minSide)
	}
	return size, nil
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, errToken):
		return http.StatusUnauthorized
	case errors.Is(err, errBlind):
		return http.StatusForbidden
	case errors.As(err, new(*fs.PathError)), errors.Is(err, errUnavailable):
		return http.StatusServiceUnavailable
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, runs.ErrNotOpen):
		return http.StatusNotFound
	case errors.Is(err, errKeyReused):
		return http.StatusConflict
	case errors.As(err, new(*http.MaxBytesError)):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, errBusy):
		return http.StatusTooManyRequests
	}
	return http.StatusBadRequest
}

// respond ignores a failed write, which means that the client has gone.
func respond(out http.ResponseWriter, result any, err error) {
	if content, isFile := result.(file); isFile && err == nil {
		out.Header().Set("Content-Type", content.kind)
		_, _ = out.Write(content.content)
		return
	}
	out.Header().Set("Content-Type", "application/json")
	if answer, isReply := result.(reply); err != nil {
		out.WriteHeader(statusOf(err))
		result = map[string]string{"error": err.Error()}
	} else if isReply && answer.Outcome == action.Pending {
		out.WriteHeader(http.StatusAccepted)
	}
	_ = json.NewEncoder(out).Encode(result)
}
