package devtools

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"

	"github.com/coder/websocket"
)

// listener is where a browser takes a debugger.
type listener struct {
	endpoint string
	// path is empty if the browser must be asked for it. That takes a starting browser about as long as its first page does.
	path string
}

// Chromium rewrites its arguments as one string.
var (
	portFlag    = regexp.MustCompile(`[\x00 ]--remote-debugging-port=(\d+)`)
	profileFlag = regexp.MustCompile(`[\x00 ]--user-data-dir=(.*?)(\x00| --| \w+://|$)`)
	childFlag   = regexp.MustCompile(`[\x00 ]--type=`)
)

// activePort is the file in which Chromium names a port of its own choice.
var activePort = regexp.MustCompile(`^(\d+)\n(/devtools/browser/[\w-]+)`)

// listenerOf reads a browser's arguments. The listener is empty while a port of the browser's own choice is not open.
func listenerOf(pid int) (_ listener, has bool) {
	arguments, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	flag := portFlag.FindSubmatch(arguments)
	if flag == nil || childFlag.Match(arguments) {
		return listener{}, false
	}
	if endpoint := onLoopback(flag[1]); portOf(endpoint) != 0 {
		return listener{endpoint: endpoint}, true
	}
	if profile := profileFlag.FindSubmatch(arguments); profile != nil {
		content, _ := os.ReadFile(filepath.Join(string(profile[1]), "DevToolsActivePort"))
		if active := activePort.FindSubmatch(content); active != nil {
			return listener{endpoint: onLoopback(active[1]), path: string(active[2])}, true
		}
	}
	return listener{}, true
}

func onLoopback(port []byte) string { return net.JoinHostPort("127.0.0.1", string(port)) }

// direct uses no proxy, and follows no redirect.
var direct = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (l listener) dial(ctx context.Context) (_ *websocket.Conn, err error) {
	if l.path == "" {
		if l.path, err = l.askForPath(ctx); err != nil {
			return nil, err
		}
	}
	socket, _, err := websocket.Dial(ctx, "ws://"+l.endpoint+l.path, &websocket.DialOptions{HTTPClient: direct})
	return socket, err
}

func (l listener) askForPath(ctx context.Context) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+l.endpoint+"/json/version", nil)
	if err != nil {
		return "", err
	}
	response, err := direct.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var version struct{ WebSocketDebuggerURL string }
	if err := json.NewDecoder(io.LimitReader(response.Body, maxMessage)).Decode(&version); err != nil {
		return "", fmt.Errorf("%s is no debugging endpoint: %w", l.endpoint, err)
	}
	address, err := url.Parse(version.WebSocketDebuggerURL)
	if err != nil {
		return "", err
	}
	return address.Path, nil
}
