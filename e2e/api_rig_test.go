package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/rfbgate/rfbgate/action"
)

const withAPI = "--api=127.0.0.1:0"

// answer is any reply of the API.
type answer struct {
	Status int    `json:"-"`
	Raw    string `json:"-"`

	ID, Action, Decision, Outcome, Reason, Rule, Message, Untyped, Error, State string
	Target                                                                      struct{ App, Role, Name, URL string }
	Tier, Width, Height                                                         int
	Relayed, Replayed                                                           bool
	WouldRelay                                                                  *bool `json:"would_relay"`
	Actions                                                                     []answer
	LastAction                                                                  *answer `json:"last_action"`
	Check                                                                       *struct{ Held bool }
	Incident                                                                    *action.Incident
	Position                                                                    action.Point
	Screenshot                                                                  []byte
	RunStatus                                                                   string `json:"status"`
}

var documented = sync.OnceValue(func() map[string]*jsonschema.Schema {
	compiler, schemas := jsonschema.NewCompiler(), map[string]*jsonschema.Schema{}
	for _, name := range []string{"Request", "Reply", "Status", "Run"} {
		schemas[name] = compiler.MustCompile("../internal/agentapi/openapi.json#/components/schemas/" + name)
	}
	return schemas
})

func (r *rig) fetch(path, body string, header ...string) (int, []byte) {
	r.Helper()
	method := map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == ""]
	request := orFail(http.NewRequestWithContext(r.Context(), method, r.stateFile("api.url")+"/v1/desktops/default"+path, strings.NewReader(body)))(r)
	request.Header.Set("Authorization", "Bearer "+r.stateFile("api.token"))
	if header != nil {
		request.Header.Set(header[0], header[1])
	}
	response := orFail(http.DefaultClient.Do(request))(r)
	defer response.Body.Close()
	return response.StatusCode, orFail(io.ReadAll(response.Body))(r)
}

// api makes a call, and holds both sides of it to the OpenAPI document.
func (r *rig) api(path, body string, header ...string) (got answer) {
	r.Helper()
	status, content := r.fetch(path, body, header...)
	r.must(json.Unmarshal(content, &got))
	if got.Status, got.Raw = status, string(content); status >= http.StatusBadRequest {
		return got
	}
	conforms := func(name, text string) {
		r.must(documented()[name].Validate(orFail(jsonschema.UnmarshalJSON(strings.NewReader(text)))(r)))
	}
	switch {
	case strings.HasPrefix(path, "/runs"):
		conforms("Run", got.Raw)
	case !strings.HasPrefix(path, "/actions"):
		conforms("Status", got.Raw)
	case body != "":
		conforms("Request", body)
		fallthrough
	default:
		conforms("Reply", got.Raw)
	}
	return got
}

// spell writes each point among the values as "x, y", and each string in quotes.
func spell(format string, values ...any) string {
	for index, value := range values {
		switch value := value.(type) {
		case image.Point:
			values[index] = fmt.Sprintf("%d, %d", value.X, value.Y)
		case string:
			quoted, _ := json.Marshal(value)
			values[index] = string(quoted)
		}
	}
	return fmt.Sprintf(format, values...)
}

func (r *rig) act(body string) answer {
	r.Helper()
	return r.api("/actions", body)
}

func (r *rig) relays(body string) answer {
	r.Helper()
	got := r.act(body)
	if !got.Relayed {
		r.Fatalf("%s: expected it relayed, got %s", body, got.Raw)
	}
	return got
}

func (r *rig) refuses(part, body string) answer {
	r.Helper()
	got := r.act(body)
	if got.Status != http.StatusOK || got.Relayed || !strings.Contains(got.Message, part) {
		r.Fatalf("%s: expected a refusal with %q, got %s", body, part, got.Raw)
	}
	return got
}

func click(at image.Point, more ...string) string {
	return spell(`{"action": "left_click", "coordinate": [%v]`, at) + strings.Join(append([]string{""}, more...), ", ") + "}"
}

func (r *rig) decode(file []byte) image.Image { return orFail(png.Decode(bytes.NewReader(file)))(r) }

func (r *rig) observe() image.Image {
	r.Helper()
	_, file := r.fetch("/screenshot", "")
	return r.decode(file)
}

// hasBanner looks for the banner's red in the lowest fifth of a picture.
func hasBanner(picture image.Image) bool {
	size, red := picture.Bounds().Max, 0
	for y := size.Y * 4 / 5; y < size.Y; y++ {
		for x := range size.X {
			if r, g, b, _ := picture.At(x, y).RGBA(); r > 0x8000 && g < 0x4000 && b < 0x4000 {
				red++
			}
		}
	}
	return red > 2000
}

func (r *rig) policy(text string) string {
	return "--policy=" + r.file("policy.yaml", "version: 1\n"+text)
}
