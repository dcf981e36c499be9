package vm

import (
	"io"
	"net"
	"os"
)

// Pipe joins standard input and output to a unix socket, until the socket's far end closes.
func Pipe(path string) error {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
	if err != nil {
		return err
	}
	defer conn.Close()
	go func() {
		_, _ = io.Copy(conn, os.Stdin) // either way, nothing more will come
		_ = conn.CloseWrite()
	}()
	_, _ = io.Copy(os.Stdout, conn) // standard error is the guest's connection too, so nothing may be printed
	return nil
}
