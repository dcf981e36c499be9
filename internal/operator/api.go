package operator

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/gateway"
	"github.com/rfbgate/rfbgate/internal/approval"
)

// MaxBody is far above the largest answer.
const MaxBody = 16 << 10

// Order is the body of a POST. Each route reads the fields that it needs, and an empty body will do.
type Order struct {
	Reason string          `json:"reason,omitempty"`
	Always *approval.Terms `json:"always,omitempty"`
	Permit approval.Permit `json:"permit,omitzero"`
	// Name is a snapshot's. Socket, if set, is the QMP socket of the VM that is meant.
	Name   string `json:"name,omitempty"`
	Socket string `json:"socket,omitempty"`
	// Seconds is how long the request check is suspended.
	Seconds float64 `json:"seconds,omitempty"`
}

// call is an authenticated request. Its handler returns a value for JSON, or a JPEG file.
type call struct {
	*http.Request
	Order
	by action.Decider
}

// API serves the routes under /api/. On the CLI's private socket, no token means the owner.
func (s *Station) API(via action.Via) http.Handler {
	control := func(stopped, takenOver bool) func(call) (any, error) {
		return func(c call) (any, error) {
			err := s.SetControl(c.Context(), gateway.Control{Stopped: stopped, TakenOver: takenOver, By: c.by, Reason: c.Reason})
			return s.status(c.by.Name), err
		}
	}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(call) (any, error){
		"GET /api/status":                 func(c call) (any, error) { return s.status(c.by.Name), nil },
		"POST /api/stop":                  control(true, false),
		"POST /api/takeover":              control(true, true),
		"POST /api/resume":                control(false, false),
		"GET /api/approvals/{id}/picture": func(c call) (any, error) { return s.Desk.Picture(c.PathValue("id")) },
		"POST /api/approvals/{id}/allow":  func(c call) (any, error) { return s.Desk.Allow(c.PathValue("id"), c.by, c.Always) },
		"POST /api/approvals/{id}/deny":   func(c call) (any, error) { return s.Desk.Deny(c.PathValue("id"), c.by, c.Reason) },
		"POST /api/grants/{id}/revoke": func(c call) (any, error) {
			err := Revoke(s.Desk.Grants, s.Store, s.Desktop, c.PathValue("id"), c.by)
			return s.status(c.by.Name), err
		},
		"POST /api/requests/suspend":      s.suspendRequests,
		"POST /api/requests/resume":       s.resumeRequests,
		"GET /api/vm":                     s.machine,
		"POST /api/vm/{verb}":             s.machine,
		"POST /api/permits":               func(c call) (any, error) { return Issue(s.Desk.Grants, s.Store, s.Desktop, c.Permit, c.by) },
		"GET /api/incidents/{id}/picture": func(c call) (any, error) { return s.incidentPicture(c.PathValue("id")) },
		"POST /api/incidents/{id}/{remedy}": func(c call) (any, error) {
			err := s.recover(c.Context(), c.PathValue("id"), action.Remedy(c.PathValue("remedy")), c.by)
			return s.status(c.by.Name), err
		},
		"GET /api/log":               s.searchLog,
		"GET /api/log/{id}/{moment}": s.logPicture,
	} {
		mux.HandleFunc(pattern, func(reply http.ResponseWriter, request *http.Request) {
			c, err := s.admit(reply, request, via)
			var result any
			if err == nil {
				result, err = handle(c)
			}
			Respond(reply, result, err)
		})
	}
	return mux
}

func (s *Station) admit(reply http.ResponseWriter, request *http.Request, via action.Via) (c call, err error) {
	c = call{Request: request, by: action.Decider{Name: Owner, Via: via}}
	if header := request.Header.Get("Authorization"); header != "" || via != action.ViaCLI {
		scheme, token, _ := strings.Cut(header, " ")
		if !strings.EqualFold(scheme, "Bearer") {
			return c, ErrUnknown
		}
		if c.by.Name, err = s.Roster.Identify(token); err != nil {
			return c, err
		}
	}
	return c, Decode(http.MaxBytesReader(reply, request.Body, MaxBody), &c.Order)
}

// Decode reads a JSON body, which may be empty. A misspelt cap must not pass for no cap.
func Decode(body io.Reader, value any) error {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(value); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("the request's body: %w", err)
	}
	return nil
}

type failure struct {
	Error string `json:"error"`
}

// Respond writes a result, or an error with its status.
func Respond(reply http.ResponseWriter, result any, err error) {
	status := http.StatusOK
	switch {
	case errors.Is(err, ErrUnknown):
		reply.Header().Set("WWW-Authenticate", "Bearer")
		status = http.StatusUnauthorized
	case errors.Is(err, approval.ErrGone), errors.Is(err, fs.ErrNotExist):
		status = http.StatusNotFound
	case errors.As(err, new(*fs.PathError)):
		status = http.StatusInternalServerError
	case err != nil:
		status = http.StatusBadRequest
	}
	if err != nil {
		result = failure{err.Error()}
	}
	// A failed write means that the client has gone.
	if file, isPicture := result.([]byte); isPicture {
		reply.Header().Set("Content-Type", "image/jpeg")
		_, _ = reply.Write(file)
		return
	}
	reply.Header().Set("Content-Type", "application/json")
	reply.WriteHeader(status)
	_ = json.NewEncoder(reply).Encode(result)
}
