package devtools

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

var (
	//go:embed script/nodes.js
	nodesScript string
	//go:embed script/words.js
	wordsScript string
	//go:embed script/describe.js
	describeScript string
	//go:embed script/steps.js
	stepsScript string
)

// world names the script world that only the helper runs in. The page shares its DOM, but none of its objects.
const world = "rfbgate"

// install defines the steps in a world. runStep answers "missing" until then.
var install = "function() {" + nodesScript + wordsScript + describeScript + stepsScript + "globalThis.rfbgateSteps = steps; return steps.view();}"

const runStep = `function(step, ...values) { return Object.hasOwn(globalThis, "rfbgateSteps") ? rfbgateSteps[step](...values) : "missing"; }`

// frame is one document, for the length of one reading.
type frame struct {
	browser     *Browser
	id, session string
	context     int
	// group holds the reading's handles, which would keep their nodes alive.
	group string
	view  view
	// place is its own, and rootPlace that of the outermost frame in its process.
	place, rootPlace placement
}

// handle is a node in the helper's world.
type handle string

// enter opens a frame, which is in its parent's process unless it is a target of its own.
func (b *Browser) enter(ctx context.Context, parent *frame, id string) (_ *frame, err error) {
	f := &frame{browser: b, id: id, group: world + strconv.FormatUint(b.lastID.Add(1), 10)}
	if parent != nil && b.target(id).ID == "" {
		f.session = parent.session
	} else if f.session, err = b.attach(ctx, id); err != nil {
		return nil, err
	}
	// The same name gives the same world. Its number is not kept, since another process may give it to a page's own.
	var created struct{ ExecutionContextID int }
	if err := f.call(ctx, "Page.createIsolatedWorld", params{"frameId": id, "worldName": world}, &created); err != nil {
		return nil, err
	}
	f.context = created.ExecutionContextID
	result, err := f.invoke(ctx, runStep, true, "view")
	if err == nil && string(result.Value) == `"missing"` {
		result, err = f.invoke(ctx, install, true)
	}
	if err != nil {
		return nil, err
	}
	return f, json.Unmarshal(result.Value, &f.view)
}

func (f *frame) call(ctx context.Context, method string, arguments params, result any) error {
	return f.browser.call(ctx, f.session, method, arguments, result)
}

func (f *frame) release() {
	f.browser.tell(f.session, "Runtime.releaseObjectGroup", params{"objectGroup": f.group})
}

type remoteObject struct {
	ObjectID handle
	Value    json.RawMessage
}

func (f *frame) invoke(ctx context.Context, function string, byValue bool, values ...any) (remoteObject, error) {
	arguments := []params{}
	for _, value := range values {
		if node, isNode := value.(handle); isNode && node != "" {
			arguments = append(arguments, params{"objectId": node})
		} else {
			arguments = append(arguments, params{"value": value})
		}
	}
	var reply struct {
		Result           remoteObject
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	err := f.call(ctx, "Runtime.callFunctionOn", params{
		"functionDeclaration": function, "executionContextId": f.context, "arguments": arguments,
		"returnByValue": byValue, "objectGroup": f.group, "silent": true,
	}, &reply)
	if err == nil && reply.ExceptionDetails != nil {
		err = fmt.Errorf("%w: %.200s", ErrUnreadable, reply.ExceptionDetails.Exception.Description)
	}
	return reply.Result, err
}

// ErrUnreadable says that a page answers, but cannot be made sense of.
var ErrUnreadable = errors.New("the page cannot be read")

// value runs a step of script/steps.js that gives data.
func (f *frame) value(ctx context.Context, result any, step ...any) error {
	object, err := f.invoke(ctx, runStep, true, step...)
	if err != nil {
		return err
	}
	return json.Unmarshal(object.Value, result)
}

// node runs a step that gives a node, or none.
func (f *frame) node(ctx context.Context, step ...any) (handle, error) {
	object, err := f.invoke(ctx, runStep, false, step...)
	return object.ObjectID, err
}

func (f *frame) resolve(ctx context.Context, backendID int) (handle, error) {
	var reply struct{ Object remoteObject }
	err := f.call(ctx, "DOM.resolveNode", params{"backendNodeId": backendID, "executionContextId": f.context, "objectGroup": f.group}, &reply)
	return reply.Object.ObjectID, err
}

// inside is what an element holds that no script can see.
type inside struct {
	NodeName, FrameID string
	ShadowRoots       []struct {
		BackendNodeID  int
		ShadowRootType string
	}
}

func (f *frame) lookInside(ctx context.Context, element handle) (inside, error) {
	var reply struct{ Node inside }
	err := f.call(ctx, "DOM.describeNode", params{"objectId": element, "depth": 0, "pierce": true}, &reply)
	return reply.Node, err
}

// maxListening bounds the elements with a click handler that are told to the script.
const maxListening = 16

// listening returns the elements at and round one that have a click handler, in any world.
func (f *frame) listening(ctx context.Context, element handle) (elements []any, _ error) {
	holder, err := f.node(ctx, "holder", element)
	if err != nil || holder == "" {
		return nil, err
	}
	var reply struct {
		Listeners []struct {
			Type          string
			BackendNodeID int
		}
	}
	const levels = 6
	if err := f.call(ctx, "DOMDebugger.getEventListeners", params{"objectId": holder, "depth": levels, "pierce": true}, &reply); err != nil {
		return nil, err
	}
	var seen []int
	for _, listener := range reply.Listeners {
		if !slices.Contains([]string{"click", "mousedown", "mouseup", "pointerdown", "pointerup"}, listener.Type) || slices.Contains(seen, listener.BackendNodeID) {
			continue
		}
		if seen = append(seen, listener.BackendNodeID); len(seen) > maxListening {
			return []any{element}, nil
		}
		found, err := f.resolve(ctx, listener.BackendNodeID)
		if err != nil {
			return nil, err
		}
		elements = append(elements, found)
	}
	return elements, nil
}

// child enters the frame that an element shows.
func (f *frame) child(ctx context.Context, element handle, id string) (*frame, error) {
	var reply struct{ Model struct{ Content [8]float64 } }
	if err := f.call(ctx, "DOM.getBoxModel", params{"objectId": element}, &reply); err != nil {
		return nil, err
	}
	inner, err := f.browser.enter(ctx, f, id)
	if err != nil {
		return nil, err
	}
	var flat bool
	if inner.place, flat = f.rootPlace.filling(reply.Model.Content, max(inner.view.Width, 1), max(inner.view.Height, 1)); !flat {
		return nil, fmt.Errorf("%w: a frame is drawn in perspective, or has no size", ErrUnreadable)
	}
	if inner.rootPlace = inner.place; inner.session == f.session {
		inner.rootPlace = f.rootPlace
	}
	return inner, nil
}
