// Package process runs child programs so that none outlives its owner.
package process

import (
	"fmt"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// gracePeriod is how long a program has to end by itself before it is killed.
const gracePeriod = 2 * time.Second

// Process is a running program, in a process group of its own.
type Process struct {
	Pid  int
	done chan struct{}
	err  error
	stop sync.Once
}

// Start starts the command.
func Start(command *exec.Cmd) (*Process, error) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	process := &Process{done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The kernel sends Pdeathsig when the forking thread ends, so keep that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := command.Start()
		started <- err
		if err == nil {
			process.err = command.Wait()
			close(process.done)
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s: %w", command.Args[0], err)
	}
	process.Pid = command.Process.Pid
	return process, nil
}

// Done is closed once the program has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for the program to end, and returns what exec.Cmd.Wait did.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Signal signals the program and its children.
func (p *Process) Signal(signal syscall.Signal) error { return syscall.Kill(-p.Pid, signal) }

// Stop ends the program and its children.
func (p *Process) Stop() {
	p.stop.Do(func() {
		// Signals fail only when the group has already gone.
		_ = p.Signal(syscall.SIGTERM)
		_ = p.Signal(syscall.SIGCONT)
		select {
		case <-p.done:
		case <-time.After(gracePeriod):
		}
		_ = p.Signal(syscall.SIGKILL)
		<-p.done
	})
}
