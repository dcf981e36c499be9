package testenv

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rfbgate/rfbgate/internal/process"
)

// Page is a tab of a headless Chromium that reaches only loopback. It is driven over a DevTools pipe.
type Page struct {
	*process.Process
	// Complaints holds the page's uncaught errors and breaches of its content policy.
	Complaints []string

	commands, answers *os.File
	reader            *bufio.Reader
	session           string
	calls             int
}

// OpenPage starts the browser.
func (d *Desktop) OpenPage(flags ...string) (_ *Page, err error) {
	profile, err := os.MkdirTemp(d.Dir, ".headless-")
	if err != nil {
		return nil, err
	}
	command := d.Command(slices.Concat([]string{
		string(Chromium), "--headless", "--remote-debugging-pipe", "--user-data-dir=" + profile, "--no-proxy-server",
	}, quietChromium(), flags)...)
	page := &Page{}
	command.ExtraFiles = make([]*os.File, 2)
	if command.ExtraFiles[0], page.commands, err = os.Pipe(); err != nil {
		return nil, err
	}
	defer command.ExtraFiles[0].Close()
	if page.answers, command.ExtraFiles[1], err = os.Pipe(); err != nil {
		return nil, err
	}
	defer command.ExtraFiles[1].Close()
	page.reader = bufio.NewReader(page.answers)
	if page.Process, err = d.LaunchCommand(command); err != nil {
		return nil, err
	}
	var tab struct{ TargetID, SessionID string }
	if err := page.Call("Target.createTarget", map[string]any{"url": "about:blank"}, &tab); err != nil {
		return nil, err
	}
	if err := page.Call("Target.attachToTarget", map[string]any{"targetId": tab.TargetID, "flatten": true}, &tab); err != nil {
		return nil, err
	}
	page.session = tab.SessionID
	return page, errors.Join(page.Call("Runtime.enable", nil, nil), page.Call("Log.enable", nil, nil))
}

// Call sends a DevTools command and waits for its result, which may be nil.
func (p *Page) Call(method string, params map[string]any, result any) error {
	p.calls++
	request, err := json.Marshal(struct {
		ID      int            `json:"id"`
		Session string         `json:"sessionId,omitempty"`
		Method  string         `json:"method"`
		Params  map[string]any `json:"params,omitempty"`
	}{p.calls, p.session, method, params})
	if err == nil {
		_, err = p.commands.Write(append(request, 0))
	}
	err = errors.Join(err, p.answers.SetReadDeadline(time.Now().Add(startTimeout)))
	for err == nil {
		var line []byte
		var message struct {
			ID                    int
			Method                string
			Params, Result, Error json.RawMessage
		}
		if line, err = p.reader.ReadBytes(0); err == nil {
			err = json.Unmarshal(line[:len(line)-1], &message)
		}
		switch {
		case message.Method == "Runtime.exceptionThrown", message.Method == "Log.entryAdded" && strings.Contains(string(message.Params), `"source":"security"`):
			p.Complaints = append(p.Complaints, string(message.Params))
		case message.ID != p.calls:
		case message.Error != nil:
			err = errors.New(string(message.Error))
		case result == nil:
			return nil
		default:
			return json.Unmarshal(message.Result, result)
		}
	}
	return fmt.Errorf("%s: %w", method, err)
}

// Eval runs a script in the page, awaits it, and returns its value as JSON.
func (p *Page) Eval(script string) (string, error) {
	var reply struct {
		Result           struct{ Value json.RawMessage }
		ExceptionDetails json.RawMessage
	}
	err := p.Call("Runtime.evaluate", map[string]any{"expression": script, "awaitPromise": true, "returnByValue": true}, &reply)
	if reply.ExceptionDetails != nil {
		err = errors.New(string(reply.ExceptionDetails))
	}
	return string(reply.Result.Value), err
}

var virtualKeys = map[string]int{"Tab": 9, "Enter": 13, "Escape": 27, "F8": 119}

// Press taps a named key or a character.
func (p *Page) Press(key string) error {
	event := map[string]any{"type": "keyDown", "key": key, "code": "Key" + strings.ToUpper(key), "text": key}
	if code, named := virtualKeys[key]; named {
		event["code"], event["windowsVirtualKeyCode"], event["text"] = key, code, map[string]string{"Enter": "\r"}[key]
	}
	err := p.Call("Input.dispatchKeyEvent", event, nil)
	event["type"] = "keyUp"
	return errors.Join(err, p.Call("Input.dispatchKeyEvent", event, nil))
}

// Screenshot returns the page as a PNG file.
func (p *Page) Screenshot() ([]byte, error) {
	var reply struct{ Data []byte }
	err := p.Call("Page.captureScreenshot", nil, &reply)
	return reply.Data, err
}

// Close ends the browser.
func (p *Page) Close() {
	p.Stop()
	p.commands.Close()
	p.answers.Close()
}
