package testenv

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// RerunUnprivileged runs this program again with other arguments, and as the user "nobody" if this is root.
func RerunUnprivileged(output io.Writer, args ...string) error {
	// The build folder is private, but an open file can be run through /proc.
	binary, err := os.Open("/proc/self/exe")
	if err != nil {
		return err
	}
	defer binary.Close()
	command := exec.Command("/proc/self/fd/3", args...)
	command.ExtraFiles, command.Stdout, command.Stderr = []*os.File{binary}, output, output
	if os.Geteuid() == 0 {
		const nobody = 65534
		command.Dir, command.Env = "/", []string{"PATH=" + os.Getenv("PATH")}
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return command.Run()
}
