package vm

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rfbgate/rfbgate/action"
	"github.com/rfbgate/rfbgate/internal/guest/service"
	"github.com/rfbgate/rfbgate/internal/process"
	"github.com/rfbgate/rfbgate/internal/wait"
)

const (
	// maxSocketPath is what a unix socket's address holds.
	maxSocketPath = 107
	// proxyAddress is where the guest finds the gateway's proxy, as guest/files/etc/environment says.
	proxyAddress = "10.0.2.100:3128"
	downTimeout  = time.Minute
	// PipeCommand is the hidden subcommand that QEMU starts for each connection to the proxy.
	PipeCommand = "pipe"
)

// Machine describes a VM of the image.
type Machine struct {
	Image
	// Accelerator is auto, kvm or tcg.
	Accelerator    string
	Screen         image.Point
	MemoryMB, CPUs int
	// Provision is a script that root runs in the guest at boot.
	Provision string
	QEMUArgs  []string
}

// Folder holds all that a running VM has: its disk and its sockets. Only its owner can enter it.
type Folder string

// FolderIn returns the VM's folder in a state folder.
func FolderIn(stateDir string) (Folder, error) {
	dir, err := filepath.Abs(filepath.Join(stateDir, "vm"))
	if err == nil && len(dir+"/egress.sock") > maxSocketPath {
		err = fmt.Errorf("the path of the state folder is too long for sockets; give --state one under %d bytes", maxSocketPath-len("/vm/egress.sock"))
	}
	return Folder(dir), err
}

// Socket returns the address of "vnc", "qmp", "guest" or "egress".
func (f Folder) Socket(name string) string { return "unix:" + f.path(name+".sock") }

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// claim takes the folder's lock. If another process has it, that is returned instead.
// The kernel names the holder of this kind of lock, so no stale process id is ever signalled.
func (f Folder) claim() (lock *os.File, holder int, err error) {
	if lock, err = os.OpenFile(f.path("lock"), os.O_CREATE|os.O_RDWR, 0o600); err != nil {
		return nil, 0, err
	}
	for {
		whole := unix.Flock_t{Type: unix.F_WRLCK}
		if err = unix.FcntlFlock(lock.Fd(), unix.F_SETLK, &whole); err == nil {
			return lock, 0, nil
		}
		if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EACCES) {
			return nil, 0, errors.Join(err, lock.Close())
		}
		if err = unix.FcntlFlock(lock.Fd(), unix.F_GETLK, &whole); err != nil || whole.Type != unix.F_UNLCK {
			if whole.Pid <= 0 {
				err = errors.New("the VM is up in another container")
			}
			return nil, int(whole.Pid), errors.Join(err, lock.Close())
		}
	}
}

// Down ends the VM of a folder and its gateway, and removes the folder. It reports whether one was up.
func (f Folder) Down(ctx context.Context) (wasUp bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, downTimeout)
	defer cancel()
	err := wait.Until(ctx, func() error {
		lock, holder, err := f.claim()
		switch {
		case errors.Is(err, os.ErrNotExist):
			return nil
		case err != nil:
			cancel()
			return err
		case lock != nil: // only a killed `vm up` leaves its folder
			return errors.Join(os.RemoveAll(string(f)), lock.Close())
		case !wasUp:
			wasUp, err = true, syscall.Kill(holder, syscall.SIGTERM)
		}
		return errors.Join(fmt.Errorf("process %d is still running", holder), err)
	})
	return wasUp, err
}

// Run boots the VM and calls serve, whose context ends if QEMU does. Then it leaves nothing behind but the cached image.
func (m Machine) Run(ctx context.Context, folder Folder, serve func(context.Context) error) error {
	accelerator, err := m.accelerator()
	if err == nil {
		err = findPrograms(map[string]string{"qemu-system-x86_64": "qemu-system-x86", "qemu-img": "qemu-utils"})
	}
	if err == nil {
		err = os.MkdirAll(string(folder), 0o700)
	}
	if err != nil {
		return err
	}
	lock, holder, err := folder.claim()
	if lock == nil {
		return errors.Join(err, fmt.Errorf("a VM is up in that state folder already, as process %d", holder))
	}
	defer lock.Close()
	defer os.RemoveAll(string(folder))
	qemu, err := m.start(ctx, folder, accelerator)
	if err != nil {
		return err
	}
	defer qemu.Stop()
	running, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		<-qemu.Done()
		stop()
	}()
	err = wait.Until(running, func() error { return unix.Access(folder.path("qmp.sock"), unix.W_OK) })
	if err == nil {
		err = serve(running)
	}
	if running.Err() != nil && ctx.Err() == nil {
		return fmt.Errorf("the VM has ended:\n%s", folder.lastWords())
	}
	return err
}

func (m Machine) accelerator() (string, error) {
	usable := unix.Access("/dev/kvm", unix.R_OK|unix.W_OK) == nil
	switch {
	case !slices.Contains([]string{"auto", "kvm", "tcg"}, m.Accelerator):
		return "", fmt.Errorf("got --accel %q, expected auto, kvm or tcg", m.Accelerator)
	case m.Accelerator != "auto":
		return m.Accelerator, nil
	case usable:
		return "kvm:tcg", nil // QEMU goes on to the second if the first fails
	}
	return "tcg", nil
}

func (m Machine) start(ctx context.Context, folder Folder, accelerator string) (*process.Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	imageDir, err := m.Ensure(ctx, os.Stderr)
	if err == nil {
		imageDir, err = filepath.Abs(imageDir)
	}
	if err == nil {
		err = writeInitrd(folder.path("initrd"), imageDir, filepath.Join(filepath.Dir(self), "rfbgate-guest"), m.Provision)
	}
	if err != nil {
		return nil, err
	}
	// Under these names, no path of the user's needs quoting in QEMU's options.
	for name, target := range map[string]string{"image": imageDir, "rfbgate": self} {
		if err := errors.Join(os.RemoveAll(folder.path(name)), os.RemoveAll(folder.path("qmp.sock")), os.Symlink(target, folder.path(name))); err != nil {
			return nil, err
		}
	}
	overlay := exec.CommandContext(ctx, "qemu-img", "create", "-q", "-f", "qcow2", "-F", "qcow2", "-b", "image/disk.qcow2", "disk.qcow2")
	overlay.Dir = string(folder)
	if output, err := overlay.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("qemu-img: %s", output)
	}
	output, err := os.Create(folder.path("qemu.log"))
	if err != nil {
		return nil, err
	}
	defer output.Close()
	qemu := exec.Command("qemu-system-x86_64", append(m.arguments(accelerator), m.QEMUArgs...)...)
	qemu.Dir, qemu.Stdout, qemu.Stderr = string(folder), output, output
	fmt.Fprintf(os.Stderr, "Booting the guest, with %s.\n", map[bool]string{true: "software emulation", false: "KVM"}[accelerator == "tcg"])
	return process.Start(qemu)
}

func (m Machine) arguments(accelerator string) []string {
	return []string{
		"-nodefaults", "-no-user-config", "-machine", "pc,vmport=off,i8042=off,accel=" + accelerator, "-m", fmt.Sprint(m.MemoryMB), "-smp", fmt.Sprint(m.CPUs),
		// A guest that panics would otherwise burn a processor for ever.
		"-no-reboot", "-kernel", "image/vmlinuz", "-initrd", "initrd", "-append", "console=ttyS0 quiet panic=-1 net.ifnames=0 rw",
		"-serial", "file:console.log", "-drive", "file=disk.qcow2,if=virtio,cache=unsafe",
		// Unlike the standard card, this one keeps the cursor out of the pixels.
		"-device", fmt.Sprintf("virtio-vga,xres=%d,yres=%d", m.Screen.X, m.Screen.Y),
		"-device", "virtio-tablet-pci", "-device", "virtio-keyboard-pci", "-device", "virtio-rng-pci", "-vnc", "unix:vnc.sock",
		"-device", "virtio-serial-pci", "-chardev", "socket,id=guest,path=guest.sock,server=on,wait=off",
		"-device", "virtserialport,chardev=guest,name=" + service.PortName,
		// With restrict, this one forwarded address is all that the guest can reach.
		"-netdev", "user,id=net,restrict=on,ipv6=off,guestfwd=tcp:" + proxyAddress + "-cmd:./rfbgate vm " + PipeCommand + " egress.sock",
		"-device", "virtio-net-pci,netdev=net,romfile=", "-qmp", "unix:qmp.sock,server=on,wait=off",
	}
}

// lastWords returns the end of what QEMU and the guest's console printed.
func (f Folder) lastWords() string {
	const maxLines, maxLine = 45, 200
	var lines []string
	for _, name := range []string{"console.log", "qemu.log"} {
		content, _ := os.ReadFile(f.path(name)) // QEMU may have ended before it made one
		for line := range strings.Lines(string(content)) {
			lines = append(lines, action.Plain(line, maxLine))
		}
	}
	return strings.Join(lines[max(0, len(lines)-maxLines):], "\n")
}
