package operator

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const (
	socketName = "control.sock"
	// maxSocketPath is the shortest limit among Unix systems.
	maxSocketPath = 103
	// callTimeout covers a snapshot of a large VM.
	callTimeout = 6 * time.Minute
)

// ErrNotRunning says that no gateway is using a state folder.
var ErrNotRunning = errors.New("no gateway is running")

// atSocket calls use with a name for the socket that is short enough, however deep the folder is.
func atSocket(stateDir string, use func(path string) error) error {
	dir, err := os.Open(stateDir)
	if err != nil {
		return err
	}
	defer dir.Close()
	if path := filepath.Join(stateDir, socketName); len(path) <= maxSocketPath {
		return use(path)
	}
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), socketName))
}

// Listen opens the CLI's socket. The caller must hold the folder's lock, since any old socket is replaced.
func Listen(stateDir string) (listener *net.UnixListener, _ error) {
	err := atSocket(stateDir, func(path string) (err error) {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: path}); err != nil {
			return err
		}
		listener.SetUnlinkOnClose(false) // the short name is gone by then
		return os.Chmod(path, 0o600)
	})
	return listener, err
}

// Client calls the gateway of a state folder, as the owner unless it has a token.
type Client struct{ StateDir, Token string }

// Get fills result from a route. A *[]byte gets the body as it is.
func (c Client) Get(ctx context.Context, path string, result any) error {
	return c.do(ctx, http.MethodGet, path, Order{}, result)
}

// Post sends an order.
func (c Client) Post(ctx context.Context, path string, order Order, result any) error {
	return c.do(ctx, http.MethodPost, path, order, result)
}

func (c Client) dial(ctx context.Context, _, _ string) (conn net.Conn, _ error) {
	err := atSocket(c.StateDir, func(path string) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
		if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w in %s", ErrNotRunning, c.StateDir)
		}
		return err
	})
	return conn, err
}

func (c Client) do(ctx context.Context, method, path string, order Order, result any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	body, err := json.Marshal(order)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://gateway/api/"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := (&http.Transport{DialContext: c.dial, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		failed := failure{response.Status}
		_ = json.Unmarshal(body, &failed) // the status stands in for a body that is not ours
		return errors.New(failed.Error)
	}
	if raw, isRaw := result.(*[]byte); isRaw {
		*raw = body
		return nil
	}
	return json.Unmarshal(body, result)
}
