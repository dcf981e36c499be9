package agentapi

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rfbgate/rfbgate/internal/secret"
)

// The files of a state folder by which programs on the same machine find the API.
const (
	TokenFile = "api.token"
	URLFile   = "api.url"
)

// Address says where a gateway's API is: by its state folder, or by its URL and a copy of its token.
type Address struct{ StateDir, URL, TokenFile string }

func (a Address) read() (url, token string, err error) {
	if url = a.URL; url == "" {
		if url, err = secret.Read(filepath.Join(a.StateDir, URLFile)); err != nil {
			return "", "", fmt.Errorf("no gateway with --api is running: %w", err)
		}
	}
	if a.TokenFile == "" {
		a.TokenFile = filepath.Join(a.StateDir, TokenFile)
	}
	token, err = secret.Read(a.TokenFile)
	return url, token, err
}

// RoundTrip reads the address each time, so that the bridge outlives a restart on another port.
func (a Address) RoundTrip(request *http.Request) (*http.Response, error) {
	url, token, err := a.read()
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	if request.URL, err = request.URL.Parse(strings.TrimSuffix(strings.TrimSuffix(url, "/"), "/mcp") + "/mcp"); err != nil {
		return nil, err
	}
	request.Host = ""
	request.Header.Set("Authorization", "Bearer "+token)
	return http.DefaultTransport.RoundTrip(request)
}

func (a Address) connect(ctx context.Context) (*mcp.ClientSession, error) {
	transport := &mcp.StreamableClientTransport{Endpoint: "http://rfbgate/", HTTPClient: &http.Client{Transport: a}, MaxRetries: -1, DisableStandaloneSSE: true}
	session, err := mcp.NewClient(implementation, nil).Connect(ctx, transport, nil)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the gateway's API: %w", err)
	}
	return session, nil
}

// Bridge serves a gateway's MCP tools on standard input and output, until that closes.
func Bridge(ctx context.Context, address Address) error {
	if _, _, err := address.read(); err != nil {
		return err
	}
	session, err := address.connect(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	server := mcp.NewServer(implementation, &mcp.ServerOptions{Instructions: session.InitializeResult().Instructions})
	for offered, err := range session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		server.AddTool(offered, address.forward)
	}
	return server.Run(ctx, &mcp.StdioTransport{})
}

// forward connects for each call, since a session does not recover from a failed request.
func (a Address) forward(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	session, err := a.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	params := &mcp.CallToolParams{Name: request.Params.Name}
	if len(request.Params.Arguments) > 0 {
		params.Arguments = request.Params.Arguments
	}
	result, err := session.CallTool(ctx, params)
	if err != nil {
		return nil, err
	}
	return &mcp.CallToolResult{Content: result.Content, StructuredContent: result.StructuredContent, IsError: result.IsError}, nil
}
