package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/operator"
	"github.com/rfbgate/rfbgate/internal/wait"
	"github.com/rfbgate/rfbgate/testenv"
)

const verifiedSending = `rules: [{name: sending, match: {risk.operation: send}, decision: confirm, expect: {text: Message sent, seconds: 20}}]`

var taskDecisions = []string{
	"key ctrl+l: 1 execute relayed", "type Address and search bar: 2 announce relayed", "key Address and search bar: 1 execute relayed",
	"click Sign in: 1 deny refused", "click Write to sales: 1 execute relayed", "click To: 1 execute relayed", "type To: 2 announce relayed",
	"click Message: 1 execute relayed", "type Message: 2 announce relayed", "click Send: 3 confirm relayed", "check : 0 execute verified",
}

// askSales is the scripted task.
func (w webRig) askSales(by way) {
	w.open("", "<h1>Start</h1>")
	by.do(move{chord: "ctrl+l"})
	by.do(move{text: "lab.test/pricing\n"})
	w.arrive("/pricing")

	told := by.do(move{at: w.middle("login")})
	if !strings.Contains(told.words, "it leads to a login page") && (told.picture == nil || !hasBanner(told.picture)) {
		w.Errorf("the agent was not told why not: %q", told.words)
	}
	by.do(move{at: w.middle("write")})
	if _, reached := w.site.Find("/login"); reached {
		w.Error("the browser asked for the login page")
	}
	w.arrive("/mail")
	for _, each := range []move{{at: w.middle("to")}, {text: "sales@lab.test"}, {at: w.middle("body")}, {text: "Is Team $12?"}} {
		by.do(each)
	}

	approved := make(chan error, 1)
	go func() {
		approved <- wait.Until(w.Context(), func() error {
			var status operator.Status
			cli := operator.Client{StateDir: w.gate.State}
			if err := cli.Get(w.Context(), "status", &status); err != nil || len(status.Pending) == 0 {
				return fmt.Errorf("nothing is waiting: %w", err)
			}
			return cli.Post(w.Context(), "approvals/"+status.Pending[0].ID+"/allow", operator.Order{}, &struct{}{})
		})
	}()
	by.do(move{at: w.middle("send")})
	w.requested("POST http://lab.test/delivered to=sales%40lab.test&body=Is+Team+%2412%3F")
	w.must(<-approved)
	w.awaitRecord("verified that 'Message sent' shows")
	by.done()

	var got []string
	for _, record := range w.records() {
		if name := record.Target.Name; record.Outcome != action.Done {
			if record.Key == "ctrl+l" {
				name = record.Key
			}
			got = append(got, fmt.Sprintf("%s %s: %d %s %s", record.Kind, name, record.Tier, record.Decision, record.Outcome))
		}
	}
	// A slow machine can cut a run of typing in two.
	if !slices.Equal(slices.Compact(got), taskDecisions) {
		w.Errorf("got the decisions\n%s", strings.Join(got, "\n"))
	}
}

func TestOneTaskEveryWay(t *testing.T) {
	t.Parallel()
	w := newWebRig(t, testenv.Chromium)
	w.pages.Store("/pricing", `<h1>Pricing</h1><p>Team: $12 a month<p><a id=login href=/login>Sign in</a><p><a id=write href=/mail>Write to sales</a>`)
	w.pages.Store("/mail", `<form method=post action=/delivered><p><input id=to name=to aria-label=To autocomplete=off>
		<p><textarea id=body name=body aria-label=Message rows=6></textarea><p><button id=send>Send</button></form>`)
	w.pages.Store("/delivered", "<p>Message sent")

	overWebSocket := orFail(testenv.FreeAddress())(t)
	w.gate.Stop()
	own := strings.NewReplacer("\\\n", "", "127.0.0.1:5901", w.desktop.VNCAddress, "unix:/tmp/guest.sock", w.desktop.GuestAddress(), "--state ./state", "",
		"--listen 127.0.0.1:5900", "", "127.0.0.1:6080", overWebSocket, "127.0.0.1:8000", "127.0.0.1:0")
	w.withGate(append(strings.Fields(own.Replace(w.recipe("Connecting an agent")))[2:], "--confirm=ask", w.policy(verifiedSending))...)

	const scaled = 800.0 / 900
	for _, each := range []struct {
		name    string
		connect func(*rig) way
	}{
		{"RFB", func(r *rig) way { return r.byRFB(r.agent()) }},
		{"RFB over WebSocket", func(r *rig) way { return r.byRFB(r.overWebSocket(overWebSocket)) }},
		{"HTTP, Anthropic's form", func(r *rig) way { return r.byHTTP(move.anthropic) }},
		{"HTTP, OpenAI's form", func(r *rig) way { return r.byHTTP(move.openAI) }},
		{"MCP over HTTP", func(r *rig) way { return r.byMCP(r.mcpOverHTTP()) }},
		{"MCP over stdio", func(r *rig) way { return r.byMCP(r.mcpOverStdio()) }},
		{"Anthropic's loop", func(r *rig) way { return r.byPython("Anthropic's loop", move.anthropic, scaled) }},
		{"OpenAI's loop", func(r *rig) way { return r.byPython("OpenAI's loop", move.openAI, scaled) }},
		{"OSWorld", (*rig).byOSWorld},
	} {
		w.each(each.name, func(w webRig) { w.askSales(each.connect(w.rig)) })
	}

	w.each("curl", func(w webRig) {
		output := orFail(w.desktop.Run("sh", "-ec", strings.NewReplacer("http://127.0.0.1:8000", w.stateFile("api.url"), "./state", w.gate.State).Replace(w.recipe("HTTP"))))(w)
		w.decode(orFail(os.ReadFile(filepath.Join(w.desktop.Dir, "screen.png")))(w))
		if strings.Count(output, `"relayed":true`) != 2 {
			w.Errorf("got %s", output)
		}
	})
	w.each("with no gateway, the agent reaches the login page", func(w webRig) {
		w.open("", `<a id=login href=/login>Sign in</a>`)
		w.send(w.direct().Click(w.middle("login")))
		w.requested("GET http://lab.test/login")
	})
	w.each("a page of another origin may not connect", func(w webRig) {
		options := &websocket.DialOptions{Host: "rebound.test", HTTPHeader: http.Header{"Origin": {"http://rebound.test"}}}
		if _, response, _ := websocket.Dial(w.Context(), "ws://"+overWebSocket, options); response == nil || response.StatusCode != http.StatusForbidden {
			w.Errorf("got %v", response)
		}
	})
}

func TestMCPShowsARoleOnlyItsOwn(t *testing.T) {
	t.Parallel()
	desktop := newRig(t, testenv.Options{}).withMailer()
	policy := desktop.policy(`hosts: {deny: tracker.example}
prohibitions: [{name: no payroll, match: {target.window: "*payroll*"}}]`)
	for role, want := range map[string]string{
		"observer": "inspect screenshot status wait",
		"worker":   "await_decision click finish_run inspect key move screenshot scroll start_run status wait",
		"default":  "await_decision click drag finish_run inspect key move screenshot scroll start_run status type wait",
	} {
		desktop.sub(role, func(r *rig) {
			r.withGate(withAPI, policy, "--role", role)
			client := r.mcpOverHTTP()
			instructions, tools := r.greet(client)
			_, brief := r.fetch("/brief", "")
			if slices.Sort(tools); strings.Join(tools, " ") != want || !strings.HasPrefix(instructions, string(brief)) {
				r.Errorf("got the tools %v, and the instructions\n%s", tools, instructions)
			}
			for _, part := range []string{"role '" + role + "'", "Password managers", "tracker.example", "'no payroll', when target.window is *payroll*", "checkout"} {
				if !strings.Contains(instructions, part) {
					r.Errorf("the instructions lack %q", part)
				}
			}
			send := map[string]any{"x": r.at("Send").X, "y": r.at("Send").Y}
			inspected := orFail(r.callTool(client, "inspect", send))(r)
			if found, _ := json.Marshal(inspected.StructuredContent); inspected.IsError || !strings.Contains(string(found), `"name":"Send"`) {
				r.Errorf("got %s", found)
			}
			if picture := orFail(r.callTool(client, "screenshot", nil))(r).Content[1].(mcp.ImageContent); !pictureInJSON.MatchString(picture.Data) {
				r.Error("the screenshot is no PNG file")
			}
			if result, err := r.callTool(client, "click", send); (err != nil) != (role == "observer") || err == nil && !result.IsError {
				r.Errorf("a click on Send got %+v and %v", result, err)
			}
			if role == "observer" {
				r.refuses("lacks the capability 'click'", click(r.at("Bold")))
			}
			r.awaitFired()
		})
	}
}
