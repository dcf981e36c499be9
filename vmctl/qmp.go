package vmctl

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

const (
	// greetingTimeout is long for a QEMU that is free. One that serves another client never greets.
	greetingTimeout = 3 * time.Second
	// commandTimeout covers saving many gigabytes of memory.
	commandTimeout = 5 * time.Minute
	// maxAnswers bounds all that one connection reads.
	maxAnswers = 4 << 20
)

// execute runs one command on a connection of its own, since QEMU serves a socket to one client at a time.
func (vm *VM) execute(ctx context.Context, command string, arguments map[string]any, result any) (err error) {
	vm.mutex.Lock()
	defer vm.mutex.Unlock()
	defer func() {
		if err != nil {
			err = fmt.Errorf("QMP %s: %w", command, err)
		}
	}()
	conn, err := (&net.Dialer{Timeout: greetingTimeout}).DialContext(ctx, "unix", vm.socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	in, out := json.NewDecoder(io.LimitReader(conn, maxAnswers)), json.NewEncoder(conn)
	_ = conn.SetDeadline(time.Now().Add(greetingTimeout)) // a closed socket fails the read too
	// What was meant for the last client can come before the greeting.
	for greeting := (struct{ QMP json.RawMessage }{}); greeting.QMP == nil; {
		if err := in.Decode(&greeting); err != nil {
			return fmt.Errorf("no greeting from %s; another client may be using it: %w", vm.socket, err)
		}
	}
	_ = conn.SetDeadline(time.Now().Add(commandTimeout))
	if err := exchange(in, out, "qmp_capabilities", nil, nil); err != nil {
		return err
	}
	return exchange(in, out, command, arguments, result)
}

func exchange(in *json.Decoder, out *json.Encoder, command string, arguments map[string]any, result any) error {
	err := out.Encode(struct {
		Execute   string         `json:"execute"`
		Arguments map[string]any `json:"arguments,omitempty"`
	}{command, arguments})
	for err == nil {
		var answer struct {
			Return json.RawMessage
			Error  *struct{ Desc string }
		}
		switch err = in.Decode(&answer); {
		case answer.Error != nil:
			return fmt.Errorf("%.300q", answer.Error.Desc)
		case answer.Return != nil && result != nil:
			return json.Unmarshal(answer.Return, result)
		case answer.Return != nil:
			return nil
		}
	}
	return err
}

// monitor runs a command of the human monitor, which prints nothing unless it fails.
// Unlike QMP's own snapshot jobs, it needs no list of the VM's disks.
func (vm *VM) monitor(ctx context.Context, line string) error {
	var output string
	err := vm.execute(ctx, "human-monitor-command", map[string]any{"command-line": line}, &output)
	if output = strings.TrimSpace(output); err == nil && output != "" && !strings.HasPrefix(output, "warning") {
		return fmt.Errorf("%s: %.300q", line, output)
	}
	return err
}
