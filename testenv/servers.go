package testenv

import (
	"bufio"
	"context"
	"crypto/des"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rfbgate/rfbgate/internal/process"
	"github.com/rfbgate/rfbgate/internal/wait"
)

// Server is a kind of VNC server.
type Server int

// The servers.
const (
	TigerVNC Server = iota // Xtigervnc
	X11VNC                 // Xvfb with x11vnc
)

func (s Server) String() string { return [...]string{"Xtigervnc", "x11vnc"}[s] }

// Ports come in turn from below the range that the kernel hands out, since
// it may give a port out again before the server that is meant to have it starts.
const firstPort, portCount = 20000, 12000

var (
	portOffset = rand.IntN(portCount)
	portsTaken atomic.Int32
)

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress() (address string, err error) {
	for range portCount {
		address = fmt.Sprint("127.0.0.1:", firstPort+(portOffset+int(portsTaken.Add(1)))%portCount)
		var listener net.Listener
		if listener, err = net.Listen("tcp", address); err == nil {
			return address, listener.Close()
		}
	}
	return "", err
}

func (d *Desktop) startServers(ctx context.Context) (err error) {
	if d.VNCAddress, err = FreeAddress(); err != nil {
		return err
	}
	if err := d.writePasswordFile(); err != nil {
		return err
	}
	size := fmt.Sprintf("%dx%d", d.options.Width, d.options.Height)
	if d.options.Server == X11VNC {
		if _, err := d.startX(ctx, "Xvfb", "-screen", "0", size+"x24"); err != nil {
			return err
		}
		return d.StartX11VNC(ctx)
	}
	security := "None"
	if d.options.Password != "" {
		security = "VncAuth"
	}
	if d.options.Cert != "" {
		security = "X509Vnc"
	}
	d.vnc, err = d.startX(ctx, "Xtigervnc", "-geometry", size, "-depth", "24", "-rfbport", d.port(), "-localhost",
		"-AlwaysShared", "-UseBlacklist=0", "-SecurityTypes", security, "-PasswordFile", d.passwordFile(), "-X509Cert="+d.options.Cert, "-X509Key="+d.options.Key)
	return err
}

// startX lets the X server pick a free display, which it names once it is ready.
func (d *Desktop) startX(ctx context.Context, argv ...string) (*process.Process, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	command := d.Command(append(argv, "-displayfd", "3", "-nolisten", "tcp", "-noreset")...)
	command.ExtraFiles = []*os.File{writer}
	server, err := d.LaunchCommand(command)
	writer.Close()
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { reader.Close() })()
	number, err := bufio.NewReader(reader).ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("%s did not start: %w", argv[0], err)
	}
	d.Display = ":" + strings.TrimSpace(number)
	d.env = append(d.env, "DISPLAY="+d.Display)
	return server, nil
}

// StopVNC ends the VNC server. Only x11vnc's desktop survives that.
func (d *Desktop) StopVNC() { d.vnc.Stop() }

// StartX11VNC starts x11vnc again after StopVNC, on the same address.
func (d *Desktop) StartX11VNC(ctx context.Context) (err error) {
	argv := []string{"x11vnc", "-display", d.Display, "-rfbport", d.port(), "-localhost", "-no6", "-forever", "-shared", "-quiet", "-speeds", "lan"}
	// Or it would leave the clipboard alone for its first seconds, in case a display manager is running.
	argv = append(argv, "-env", "X11VNC_AVOID_WINDOWS=never")
	if d.options.Password == "" {
		argv = append(argv, "-nopw")
	} else {
		argv = append(argv, "-rfbauth", d.passwordFile())
	}
	if d.vnc, err = d.Launch(argv...); err != nil {
		return err
	}
	return wait.Until(ctx, func() error { return Greets(d.VNCAddress) })
}

// Greets checks that an RFB server answers at the address.
func Greets(address string) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(startTimeout)); err != nil {
		return err
	}
	_, err = io.ReadFull(conn, make([]byte, len("RFB 003.008\n")))
	return err
}

func (d *Desktop) port() string {
	_, port, _ := strings.Cut(d.VNCAddress, ":")
	return port
}

func (d *Desktop) passwordFile() string { return filepath.Join(d.Dir, ".vncpasswd") }

// writePasswordFile stores the password as both servers read it: eight bytes under VNC's fixed DES key.
func (d *Desktop) writePasswordFile() error {
	cipher, err := des.NewCipher([]byte{0xe8, 0x4a, 0xd6, 0x60, 0xc4, 0x72, 0x1a, 0xe0})
	if err != nil {
		return err
	}
	block := make([]byte, des.BlockSize)
	copy(block, d.options.Password)
	cipher.Encrypt(block, block)
	return os.WriteFile(d.passwordFile(), block, 0o600)
}
