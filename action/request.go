package action

import "net/http"

// Request is something that the guest wants to fetch or send. A proxy knows only the first three fields.
type Request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	// HostOnly is set if the URL's path is unknown, as it is for HTTPS through a proxy.
	HostOnly bool `json:"-"`

	Type     RequestType `json:"type,omitempty"`
	Redirect bool        `json:"redirect,omitempty"`
	// Late is set if it began before the link to the browser was made, so that it can only be cut short.
	Late bool `json:"late,omitempty"`
	// WantsData is set if it asks for JSON.
	WantsData bool `json:"wants_data,omitempty"`
	// Verbs are the words by which its body names an operation: "delete" for action=delete.
	Verbs []string `json:"verbs,omitempty"`
	// DebugPorts are as in Reading.
	DebugPorts []int `json:"debug_ports,omitempty"`
}

// RequestType is what a browser wants a request for.
type RequestType string

// The types.
const (
	Navigation   RequestType = "navigation" // a tab's page, a popup or a form post
	Frame        RequestType = "frame"
	Fetch        RequestType = "fetch" // a script's request, or a beacon
	Asset        RequestType = "asset" // an image, script, style, font or video
	OtherRequest RequestType = "other" // a download, a prefetch or an icon
)

// Writes reports whether the method is one that may change something.
func (r Request) Writes() bool {
	return r.Method != http.MethodGet && r.Method != http.MethodHead && r.Method != http.MethodOptions
}
