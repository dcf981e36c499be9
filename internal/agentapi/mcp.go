package agentapi

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/program"
	"github.com/rfbgate/rfbgate/policy"
)

// maxBriefed keeps a long list of hosts from filling a model's context.
const maxBriefed = 200

var implementation = &mcp.Implementation{Name: "rfbgate", Version: program.Version()}

// mcpHandler keeps no sessions, so a reloaded policy shows in the next request.
func (d *Desktop) mcpHandler() http.Handler {
	var mutex sync.Mutex
	var server *mcp.Server
	var builtFor *policy.Policy
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server {
		mutex.Lock()
		defer mutex.Unlock()
		if inForce := d.Gateway.Policy(); inForce != builtFor {
			server, builtFor = d.mcpServer(inForce), inForce
		}
		return server
		// The token is what keeps a rebound name out, and a proxy in front sets its own Host.
	}, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxBody, DisableLocalhostProtection: true})
}

func (d *Desktop) mcpServer(inForce *policy.Policy) *mcp.Server {
	server := mcp.NewServer(implementation, &mcp.ServerOptions{
		Instructions: inForce.Brief(d.Role, maxBriefed) + "Coordinates are pixels of the latest screenshot.\n",
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	holds := func(capability string) bool { return inForce.Holds(d.Role, capability) }
	for _, each := range tools {
		if slices.ContainsFunc(strings.Fields(each.needs), holds) && (each.name != "type_secret" || holds("credentials") && inForce.Secrets() != nil) {
			// The SDK checks the arguments against the schema.
			mcp.AddTool(server, each.describe(), func(ctx context.Context, _ *mcp.CallToolRequest, given arguments) (*mcp.CallToolResult, any, error) {
				result, err := each.run(ctx, d, given)
				if err != nil {
					return nil, nil, err
				}
				return toolResult(result), nil, nil
			})
		}
	}
	return server
}

// toolResult words a reply for the model, and gives programs the same JSON as HTTP does.
func toolResult(result any) *mcp.CallToolResult {
	answer, isReply := result.(reply)
	if !isReply {
		text, _ := json.Marshal(result) // it is one of our own structs
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}, StructuredContent: result}
	}
	content := []mcp.Content{&mcp.TextContent{Text: answer.Message}}
	if answer.Outcome == action.Pending {
		content[0] = &mcp.TextContent{Text: fmt.Sprintf("%s Call await_decision with the id %s.", answer.Message, answer.ID)}
	}
	if answer.Screenshot != nil {
		content = append(content, &mcp.ImageContent{MIMEType: "image/png", Data: answer.Screenshot})
	}
	answer.Screenshot = nil
	refused := !answer.Relayed && answer.WouldRelay == nil && answer.Outcome != action.Pending
	return &mcp.CallToolResult{Content: content, StructuredContent: answer, IsError: refused || answer.Check != nil && !answer.Check.Held}
}
