package agentapi

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type (
	arguments map[string]any
	schema    = map[string]any
)

// tool is an MCP tool. Most are an action of the HTTP API under another name.
type tool struct {
	name, description string
	// needs lists the capabilities of which the role must hold one.
	needs string
	// A property whose name ends in "?" is optional.
	properties schema
	// acts is set if it sends input, and so takes an intent and a postcondition.
	acts bool
	run  func(context.Context, *Desktop, arguments) (any, error)
}

const anyInput = "click scroll type drag"

func typed(kind, description string) schema { return schema{"type": kind, "description": description} }

func oneOf(values ...string) schema { return schema{"type": "string", "enum": values} }

var (
	pixel        = typed("integer", "In pixels of the screenshot")
	heldKeys     = typed("string", "Modifiers to hold, such as ctrl or ctrl+shift")
	expectSchema = schema{
		"type": "object", "description": "What must come to hold afterwards. It is awaited, and a failure is reported.", "additionalProperties": false,
		"properties": schema{
			"text": typed("string", "Text that shows"), "gone": typed("string", "The label of a control that no longer shows"),
			"url": typed("string", "The page's address; a star matches anything"), "seconds": typed("number", "How long to wait; 5 if omitted"),
		},
	}
	actingProperties = schema{
		"intent?": typed("string", "What you expect this to do, with its recipients, count or amount. State it for anything that cannot be undone."),
		"expect?": expectSchema, "screenshot?": typed("boolean", "Also return the screen once it has settled"),
		"idempotency_key?": typed("string", "A call that repeats the key is answered as the first was, and not done again"),
	}
)

var tools = []tool{
	{name: "screenshot", needs: "observe", description: "See the screen, or one region of it in full detail.",
		properties: schema{"region?": schema{"type": "array", "items": pixel, "minItems": 4, "maxItems": 4, "description": "Left, top, right, bottom"}},
		run: acting(func(a arguments) arguments {
			if a["region"] != nil {
				return arguments{"action": "zoom", "region": a["region"]}
			}
			return arguments{"action": "screenshot"}
		})},
	{name: "inspect", needs: "observe", description: "Say what is at a point, and what a click there would be decided as. Nothing is sent.",
		properties: schema{"x": pixel, "y": pixel},
		run: acting(func(a arguments) arguments {
			return arguments{"type": "click", "x": a["x"], "y": a["y"], "dry_run": true}
		})},
	{name: "wait", needs: "observe", description: "Wait, and then see the screen.", properties: schema{"seconds": typed("number", "At most 120")},
		run: acting(func(a arguments) arguments { return arguments{"action": "wait", "duration": a["seconds"]} })},
	{name: "click", needs: "click", acts: true, description: "Click at a point. The reply names the control that was hit.",
		properties: schema{"x": pixel, "y": pixel, "kind?": oneOf("left", "right", "middle", "double", "triple"), "hold?": heldKeys},
		run: acting(func(a arguments) arguments {
			return arguments{"action": cmp.Or(a.text("kind"), "left") + "_click", "coordinate": []any{a["x"], a["y"]}, "key": a["hold"]}
		})},
	{name: "move", needs: "click scroll drag", acts: true, description: "Move the pointer, to hover.", properties: schema{"x": pixel, "y": pixel},
		run: acting(func(a arguments) arguments { return arguments{"type": "move", "x": a["x"], "y": a["y"]} })},
	{name: "drag", needs: "drag", acts: true, description: "Drag with the left button from one point to another.",
		properties: schema{"from_x": pixel, "from_y": pixel, "to_x": pixel, "to_y": pixel, "hold?": heldKeys},
		run: acting(func(a arguments) arguments {
			return arguments{"action": "left_click_drag", "start_coordinate": []any{a["from_x"], a["from_y"]}, "coordinate": []any{a["to_x"], a["to_y"]}, "key": a["hold"]}
		})},
	{name: "scroll", needs: "scroll", acts: true, description: "Turn the wheel at a point.",
		properties: schema{"x": pixel, "y": pixel, "direction": oneOf("up", "down", "left", "right"), "notches": typed("integer", "One is about 100 pixels"), "hold?": heldKeys},
		run: acting(func(a arguments) arguments {
			return arguments{"action": "scroll", "coordinate": []any{a["x"], a["y"]}, "scroll_direction": a["direction"], "scroll_amount": a["notches"], "key": a["hold"]}
		})},
	{name: "type", needs: "type", acts: true, description: "Type text where the focus is. A newline presses Return.", properties: schema{"text": typed("string", "Any text")},
		run: acting(func(a arguments) arguments { return arguments{"action": "type", "text": a["text"]} })},
	{name: "key", needs: "click type", acts: true, description: "Press a key or a chord.", properties: schema{"keys": typed("string", "Such as Return, ctrl+s or Page_Down")},
		run: acting(func(a arguments) arguments { return arguments{"action": "key", "text": a["keys"]} })},
	{name: "type_secret", needs: "type", acts: true, description: "Have a secret typed into the masked field that has the focus. You never see it.",
		properties: schema{"name": typed("string", "As the server's instructions list it")},
		run:        acting(func(a arguments) arguments { return arguments{"secret": a["name"]} })},
	{name: "await_decision", needs: anyInput, description: "Wait for a person's answer to an action that is pending.", properties: schema{"id": typed("string", "The pending action's")},
		run: func(ctx context.Context, d *Desktop, a arguments) (any, error) {
			return d.result(ctx, a.text("id"), d.defaults())
		}},
	{name: "status", needs: "observe " + anyInput, description: "Say whether the desktop takes input, the screenshot's size, and the last action that was relayed.",
		run: func(ctx context.Context, d *Desktop, _ arguments) (any, error) {
			return d.status(ctx, d.defaults()), nil
		}},
	{name: "start_run", needs: anyInput, description: "Group the actions that follow under a task.", properties: schema{"label": typed("string", "The task"), "expect?": expectSchema},
		run: func(_ context.Context, d *Desktop, a arguments) (any, error) {
			order, err := parseRunOrder(a.encoded())
			if err != nil {
				return nil, err
			}
			return d.Runs.Start(order.Label, order.Expect)
		}},
	{name: "finish_run", needs: anyInput, description: "End a run. It counts as completed only if it had postconditions and they held.",
		properties: schema{"id": typed("string", "The run's"), "expect?": expectSchema},
		run: func(ctx context.Context, d *Desktop, a arguments) (any, error) {
			order, err := parseRunOrder(arguments{"expect": a["expect"]}.encoded())
			if err != nil {
				return nil, err
			}
			return d.Runs.Finish(ctx, a.text("id"), order.Expect)
		}},
}

func (a arguments) text(name string) string {
	text, _ := a[name].(string)
	return text
}

func (a arguments) encoded() []byte {
	body, _ := json.Marshal(a) // it all came from JSON
	return body
}

// acting makes a tool of the HTTP action that its arguments stand for.
func acting(spell func(arguments) arguments) func(context.Context, *Desktop, arguments) (any, error) {
	return func(ctx context.Context, d *Desktop, given arguments) (any, error) {
		spelled := spell(given)
		for option := range actingProperties {
			name := strings.TrimSuffix(option, "?")
			spelled[name] = given[name]
		}
		asked, err := parseRequest(spelled.encoded())
		if err != nil {
			return nil, err
		}
		return d.act(ctx, asked, spelled.encoded(), d.defaults())
	}
}

func (t tool) describe() *mcp.Tool {
	all, properties, required := schema{}, schema{}, []string{}
	if maps.Copy(all, t.properties); t.acts {
		maps.Copy(all, actingProperties)
	}
	for _, written := range slices.Sorted(maps.Keys(all)) {
		name, optional := strings.CutSuffix(written, "?")
		if properties[name] = all[written]; !optional {
			required = append(required, name)
		}
	}
	return &mcp.Tool{
		Name: t.name, Description: t.description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: !t.acts && !strings.HasSuffix(t.name, "_run")},
		InputSchema: schema{"type": "object", "properties": properties, "required": required, "additionalProperties": false},
	}
}
