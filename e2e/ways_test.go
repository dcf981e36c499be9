package e2e

// The ways in which an agent can connect, each as docs/agents.md has it.

import (
	"bufio"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/coder/websocket"
	mcpclient "github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

// move is a click, or else some text or a chord.
type move struct {
	at          image.Point
	text, chord string
}

// seen is what an agent learns from a move: in words, in a picture, or both.
type seen struct {
	words   string
	picture image.Image
}

// way does a move, and returns once it has been decided. done ends it.
type way struct {
	do   func(move) seen
	done func()
}

// recipe returns the first code block after a heading of the manual.
func (r *rig) recipe(heading string) string {
	manual := orFail(os.ReadFile("../docs/agents.md"))(r)
	return regexp.MustCompile("(?s)# " + heading + "\n.*?```\\w+\n(.*?)```").FindStringSubmatch(string(manual))[1]
}

func (m move) anthropic() string {
	switch {
	case m.text != "":
		return spell(`{"action": "type", "text": %v}`, m.text)
	case m.chord != "":
		return spell(`{"action": "key", "text": %v}`, m.chord)
	}
	return click(m.at)
}

func (m move) openAI() string {
	switch {
	case m.text != "":
		return spell(`{"type": "type", "text": %v}`, m.text)
	case m.chord != "":
		return spell(`{"type": "keypress", "keys": [%v]}`, strings.ToUpper(m.chord))
	}
	return fmt.Sprintf(`{"type": "click", "button": "left", "x": %d, "y": %d}`, m.at.X, m.at.Y)
}

// osWorld goes through the three action spaces.
func (m move) osWorld() string {
	switch {
	case m.text != "":
		return spell("%v", spell("import pyautogui\npyautogui.typewrite(%v, interval=0.05)", m.text))
	case m.chord != "":
		return spell(`{"action_type": "tool_use", "command": %v}`, "pyautogui.hotkey('"+strings.ReplaceAll(m.chord, "+", "', '")+"')")
	}
	return fmt.Sprintf(`{"action_type": "CLICK", "parameters": {"x": %d, "y": %d}}`, m.at.X, m.at.Y)
}

func (r *rig) byRFB(agent *testenv.Agent) way {
	return way{func(m move) seen {
		switch {
		case m.text != "":
			agent.Type(m.text)
		case m.chord != "":
			agent.Chords(m.chord)
		default:
			agent.Click(m.at)
		}
		picture := orFail(agent.Screenshot())(r)
		if hasBanner(picture) {
			r.pause()
		}
		return seen{picture: picture}
	}, func() {}}
}

func (r *rig) overWebSocket(address string) *testenv.Agent {
	socket, _, err := websocket.Dial(r.Context(), "ws://"+address+"/websockify", nil)
	r.must(err)
	r.Cleanup(func() { _ = socket.CloseNow() })
	return orFail(testenv.Connect(websocket.NetConn(context.Background(), socket, websocket.MessageBinary), ""))(r)
}

func (r *rig) byHTTP(form func(move) string) way {
	return way{func(m move) seen { return seen{words: r.act(form(m)).Message} }, func() {}}
}

func (r *rig) mcpOverHTTP() *mcpclient.Client {
	header := transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + r.stateFile("api.token")})
	return orFail(mcpclient.NewStreamableHttpClient(r.stateFile("api.url")+"/mcp", header))(r)
}

func (r *rig) mcpOverStdio() *mcpclient.Client {
	var config struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	r.must(json.Unmarshal([]byte(strings.ReplaceAll(r.recipe("MCP"), "./state", r.gate.State)), &config))
	server := config.MCPServers["desktop"]
	command := filepath.Join(filepath.Dir(programs.Gateway), server.Command)
	return orFail(mcpclient.NewStdioMCPClientWithOptions(command, r.desktop.Env(), server.Args, transport.WithCommandStderrWriter(os.Stderr)))(r)
}

// greet returns the server's instructions and the names of its tools.
func (r *rig) greet(client *mcpclient.Client) (instructions string, tools []string) {
	r.Cleanup(func() { _ = client.Close() })
	r.must(client.Start(r.Context()))
	greeting := orFail(client.Initialize(r.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "test", Version: "1"}}}))(r)
	for _, tool := range orFail(client.ListTools(r.Context(), mcp.ListToolsRequest{}))(r).Tools {
		tools = append(tools, tool.Name)
	}
	return greeting.Instructions, tools
}

func (r *rig) callTool(client *mcpclient.Client, name string, arguments map[string]any) (*mcp.CallToolResult, error) {
	return client.CallTool(r.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: arguments}})
}

func (r *rig) byMCP(client *mcpclient.Client) way {
	r.greet(client)
	return way{func(m move) seen {
		name, arguments := "click", map[string]any{"x": m.at.X, "y": m.at.Y}
		if m.text != "" {
			name, arguments = "type", map[string]any{"text": m.text}
		} else if m.chord != "" {
			name, arguments = "key", map[string]any{"keys": m.chord}
		}
		return seen{words: orFail(r.callTool(client, name, arguments))(r).Content[0].(mcp.TextContent).Text}
	}, func() {}}
}

var pictureInJSON = regexp.MustCompile(`iVBORw0KGgo[\w+/=]+`)

// byPython runs a recipe, and plays its model. A picture's coordinates are the screen's times scale.
func (r *rig) byPython(heading string, form func(move) string, scale float64, env ...string) way {
	script := strings.ReplaceAll(r.recipe(heading), "./state", r.gate.State)
	command := r.desktop.Command(testenv.SystemPython, "-B", "-c", script)
	path := orFail(filepath.Abs("testdata/python"))(r) + ":" + orFail(filepath.Abs("../integrations/python"))(r)
	command.Env = append(append(command.Env, env...), "PYTHONPATH="+path, "PATH="+filepath.Dir(programs.Gateway)+":"+os.Getenv("PATH"))
	answers, shown := orFail(command.StdinPipe())(r), bufio.NewReader(orFail(command.StdoutPipe())(r))
	running := orFail(r.desktop.LaunchCommand(command))(r)
	r.Cleanup(running.Stop)
	next := func() (got seen) {
		for !strings.HasSuffix(got.words, "}\n") {
			line, err := shown.ReadString('\n')
			if got.words += line; err != nil {
				r.Fatalf("%v:\n%s", err, r.desktop.Output())
			}
		}
		if encoded := pictureInJSON.FindString(got.words); encoded != "" {
			got.picture = r.decode(orFail(base64.StdEncoding.DecodeString(encoded))(r))
		}
		got.words = pictureInJSON.ReplaceAllString(got.words, "")
		return got
	}
	if first := next().words; scale != 1 && (strings.Count(first, `"type": "computer`) != 1 || strings.Contains(first, "bash") || !strings.Contains(first, "Always refused")) {
		r.Errorf("the model was given %s", first)
	}
	return way{func(m move) seen {
		m.at = image.Pt(int(float64(m.at.X)*scale), int(float64(m.at.Y)*scale))
		orFail(fmt.Fprintln(answers, form(m)))(r)
		return next()
	}, func() {
		r.must(answers.Close())
		<-running.Done()
	}}
}

// byOSWorld reaches the desktop as OSWorld publishes it: through websockify, and a server that runs commands.
func (r *rig) byOSWorld() way {
	address := orFail(testenv.FreeAddress())(r)
	r.Cleanup(orFail(r.desktop.Launch("websockify", address, r.desktop.VNCAddress))(r).Stop)
	wait.For(r, func() error {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
		}
		return err
	})
	wrapped := r.byPython("OSWorld", move.osWorld, 1, "NOVNC_PORT="+address[strings.LastIndex(address, ":")+1:])
	r.gate, r.earlier = &testenv.Gate{State: orFail(filepath.Glob(r.desktop.Dir + "/rfbgate-runs/*"))(r)[0]}, 0
	return way{wrapped.do, func() {
		wrapped.done()
		setUp, _ := os.ReadFile(filepath.Join(r.desktop.Dir, "set-up"))
		if report := r.cli("report"); string(setUp) != "1\n" || !r.exists("evaluated") || !regexp.MustCompile(`ask-sales +1 +0 `).MatchString(report) {
			r.Errorf("set-up saw %q, the evaluator ran: %v, and the report is\n%s", setUp, r.exists("evaluated"), report)
		}
		r.awaitRecord("suspended the request check")
		r.awaitRecord("resumed the request check")
	}}
}
